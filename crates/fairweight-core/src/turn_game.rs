use std::fmt::Debug;

use serde::{Serialize, de::DeserializeOwned};

use crate::{ParamError, Rng, Trace};

/// A game that gives only its rules, and leaves the choices to whoever takes the seats: the
/// built-in players `random`, `greedy` and `mcts(N)`, or [its own](Self::players).
///
/// Seats count from 0 here, and from 1 in results and traces. A game for any number of players
/// reads that number from the parameter `seats`, the list of their names.
///
/// ```
/// use fairweight_core::{ParamError, Rng, Trace, TurnGame, trace};
///
/// /// Take one to three stones. Whoever takes the last one wins.
/// #[derive(serde::Deserialize)]
/// struct Nim { stones: u32 }
///
/// #[derive(Clone)]
/// struct Pile { stones: u32, seat: usize }
///
/// impl TurnGame for Nim {
///     type Params = Self;
///     type State = Pile;
///     type Action = u32;
///
///     fn new(params: Self) -> Result<Self, ParamError> {
///         Ok(params)
///     }
///
///     fn start(&self, _: &mut Rng, _: &mut Trace) -> Pile {
///         Pile { stones: self.stones, seat: 0 }
///     }
///
///     fn to_move(&self, pile: &Pile) -> Option<usize> {
///         (pile.stones > 0).then_some(pile.seat)
///     }
///
///     fn actions(&self, pile: &Pile, actions: &mut Vec<u32>) {
///         actions.extend(1..=pile.stones.min(3));
///     }
///
///     fn apply(&self, pile: &mut Pile, taken: &u32, _: &mut Rng, trace: &mut Trace) {
///         *pile = Pile { stones: pile.stones - taken, seat: 1 - pile.seat };
///         trace!(trace, "{} left", pile.stones);
///     }
///
///     fn scores(&self, pile: &Pile) -> impl IntoIterator<Item = f64> {
///         [0, 1].map(|seat| f64::from(pile.stones == 0 && seat != pile.seat))
///     }
/// }
///
/// let (nim, mut rng) = (Nim { stones: 2 }, Rng::new(1));
/// let mut pile = nim.start(&mut rng, &mut Trace::off());
/// nim.apply(&mut pile, &2, &mut rng, &mut Trace::off());
/// assert!(nim.scores(&pile).into_iter().eq([1.0, 0.0]));
/// ```
pub trait TurnGame: Sized + Send + Sync + 'static {
    /// The study's parameters and tables, as for [`Game`](crate::Game::Params).
    type Params: DeserializeOwned;

    /// Everything that changes in play. Players copy it to look ahead, so keep no [`Rng`] in it.
    type State: Clone;

    /// One choice. A trace shows its `Debug` form.
    type Action: Clone + PartialEq + Debug;

    /// Checks the parameters and works out whatever all trials share.
    fn new(params: Self::Params) -> Result<Self, ParamError>;

    /// Sets up one game.
    fn start(&self, rng: &mut Rng, trace: &mut Trace) -> Self::State;

    /// The seat that chooses next, or `None` at the end. A seat may choose many times running.
    fn to_move(&self, state: &Self::State) -> Option<usize>;

    /// Adds that seat's legal actions, at least one, to the empty list.
    fn actions(&self, state: &Self::State, actions: &mut Vec<Self::Action>);

    /// Plays a legal action, and all that follows by rule or by chance until the next choice.
    /// While a player looks ahead, `rng` is not the real game's and `trace` is off.
    fn apply(&self, state: &mut Self::State, action: &Self::Action, rng: &mut Rng, trace: &mut Trace);

    /// One number a seat. The highest wins, and ties split the win. Players that look ahead ask
    /// before the end, too.
    fn scores(&self, state: &Self::State) -> impl IntoIterator<Item = f64>;

    /// Redraws what `seat` cannot see, such as other hands and the order of a deck, and returns
    /// `true`. A game that hides nothing just returns `true`.
    ///
    /// The default returns `false`: built-in players then see the whole state, and the output says so.
    fn redeal(&self, _state: &mut Self::State, _seat: usize, _rng: &mut Rng) -> bool {
        false
    }

    /// The game's own fields, shaped like an [`Outcome`](crate::Game::Outcome). The result gains
    /// `turns`, `tie`, `unfinished`, and `seats` rows of `seat`, `player`, `score` and `win`,
    /// which join any `seats` rows given here.
    fn result(&self, _state: &Self::State) -> impl Serialize {
        NoFields {}
    }

    /// The names of the game's own players, for whom it must [`choose`](Self::choose).
    fn players(&self) -> Vec<String> {
        Vec::new()
    }

    /// One of `actions`, as chosen by the player at this index of [`players`](Self::players).
    /// `rng` is the seat's own, so a draw from it changes no deal.
    fn choose(&self, _player: usize, _state: &Self::State, _actions: &[Self::Action], _rng: &mut Rng) -> Self::Action {
        panic!("it names its own players, so it must implement `TurnGame::choose` too")
    }
}

#[derive(Serialize)]
struct NoFields {}
