//! DEEPFALL: four players send parties into a dungeon that the Maw eats from the bottom up.
//!
//! This is **a reconstruction**. The real game's rules are not public, so the formulas and numbers
//! are ours, built around its designer's published findings. `RULES.md` in the study gives them.
//!
//! It is also the large example of a [`TurnGame`]: the state is plain arrays, which are cheap to
//! copy, and the game brings four bots of its own.

mod bots;
mod maw;
mod outcome;
mod params;
mod state;
mod turn;

use fairweight_core::{ParamError, Rng, Trace, TurnGame};
pub use params::Params;
use serde::Serialize;
pub use state::{Action, State};

use crate::StudyFiles;
use crate::limits::look_up;
use params::{Abilities, Bot};
use state::Phase;

/// The bundled study. It holds every default, so [`Params`] has none of its own.
pub const STUDY: StudyFiles = &[
    ("balance.toml", include_str!("../../studies/deepfall/balance.toml")),
    ("lineages.csv", include_str!("../../studies/deepfall/lineages.csv")),
    ("callings.csv", include_str!("../../studies/deepfall/callings.csv")),
    ("rooms.csv", include_str!("../../studies/deepfall/rooms.csv")),
    ("bots.csv", include_str!("../../studies/deepfall/bots.csv")),
    ("RULES.md", include_str!("../../studies/deepfall/RULES.md")),
];

/// The player who is dealt a random bot, or `focal_bot` in the focal seat.
const MIXED: &str = "Mixed";

/// A reconstruction of DEEPFALL.
#[derive(Debug)]
pub struct Deepfall {
    params: Params,
    /// Every Lineage with every Calling.
    combos: Vec<Combo>,
    /// What each floor multiplies a room's glory by, top floor first.
    depth_factors: [f64; state::FLOORS],
    focal: Option<Focal>,
}

#[derive(Debug)]
struct Combo {
    lineage: String,
    calling: String,
    abilities: Abilities,
}

/// The combo under test, which one seat gets at every draft.
#[derive(Debug)]
struct Focal {
    combo: usize,
    bot: Bot,
}

impl TurnGame for Deepfall {
    type Params = Params;
    type State = State;
    type Action = Action;

    fn new(params: Params) -> Result<Self, ParamError> {
        params.check()?;
        let mut combos = Vec::new();
        for (lineage, born) in &params.lineages {
            combos.extend(params.callings.iter().map(|(calling, learnt)| Combo {
                lineage: lineage.clone(),
                calling: calling.clone(),
                abilities: born.plus(learnt),
            }));
        }
        let depth_factors = std::array::from_fn(|above| libm::pow((above + 1) as f64, params.depth_exp));
        Ok(Self { focal: Focal::new(&params, &combos)?, params, combos, depth_factors })
    }

    fn start(&self, rng: &mut Rng, trace: &mut Trace) -> State {
        let mut state = self.set_up(rng, trace);
        self.begin_turn(&mut state, trace);
        state
    }

    #[inline]
    fn to_move(&self, state: &State) -> Option<usize> {
        (state.phase != Phase::Over).then(|| state.mover())
    }

    fn actions(&self, state: &State, actions: &mut Vec<Action>) {
        match state.phase {
            Phase::Draft => actions.extend((0..state.market.len()).map(Action::Draft)),
            Phase::Move => {
                let moves = [Action::Stay, Action::Descend, Action::Ascend, Action::CashOut];
                actions.extend(moves.into_iter().filter(|action| state.can_move(*action)));
            }
            Phase::Delve { .. } | Phase::LastStand => {
                actions.push(Action::Stop);
                actions.extend(state.claimable().map(|(position, _)| Action::Claim(position)));
            }
            Phase::Over => {}
        }
    }

    fn apply(&self, state: &mut State, action: &Action, rng: &mut Rng, trace: &mut Trace) {
        self.act(state, *action, rng, trace);
    }

    fn scores(&self, state: &State) -> impl IntoIterator<Item = f64> {
        state.scores()
    }

    /// Nothing is hidden.
    fn redeal(&self, _: &mut State, _: usize, _: &mut Rng) -> bool {
        true
    }

    fn result(&self, state: &State) -> impl Serialize {
        self.outcome(state)
    }

    fn players(&self) -> Vec<String> {
        self.params.bots.keys().cloned().chain([MIXED.to_owned()]).collect()
    }

    fn choose(&self, player: usize, state: &State, _: &[Action], _: &mut Rng) -> Action {
        let (bots, seat) = (&self.params.bots, state.mover());
        let bot = match &self.focal {
            _ if player < bots.len() => &bots[player],
            Some(focal) if state.focal_seat == Some(seat) => &focal.bot,
            _ => &bots[state.seats[seat].dealt_bot],
        };
        bot.choose(self, state)
    }
}

impl Focal {
    fn new(params: &Params, combos: &[Combo]) -> Result<Option<Self>, ParamError> {
        let (lineage, calling) = match (&params.lineage, &params.calling) {
            (None, None) => return Ok(None),
            (Some(lineage), Some(calling)) => (lineage, calling),
            _ => return Err("a focal combo needs both `lineage` and `calling`; set the other one too".into()),
        };
        look_up("lineage", lineage, "lineages", &params.lineages)?;
        look_up("calling", calling, "callings", &params.callings)?;
        let bot = *look_up("focal_bot", &params.focal_bot, "bots", &params.bots)?;
        let combo = combos.iter().position(|combo| combo.lineage == *lineage && combo.calling == *calling);
        Ok(combo.map(|combo| Self { combo, bot }))
    }
}

/// Quantities this close are equal, so that no rule hangs on a rounding error.
const TOLERANCE: f64 = 1e-9;

#[inline]
fn at_least(a: f64, b: f64) -> bool {
    a >= b - TOLERANCE
}

/// Halves go up.
#[inline]
fn round(value: f64) -> f64 {
    (value + 0.5 + TOLERANCE).floor()
}
