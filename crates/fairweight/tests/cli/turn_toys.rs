//! Small turn-based games whose right answers are known.

use fairweight::{ParamError, Rng, Trace, TurnGame};
use serde::{Deserialize, Serialize};

/// Seat 1 makes one bet. It may name one of four cards, or with `odds` choose between a tie and a gamble.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bet {
    luck: Luck,
    odds: Option<f64>,
}

#[derive(Deserialize, PartialEq)]
enum Luck {
    /// Dealt at the start, and redealt.
    Hidden,
    /// Dealt at the start, with no `redeal`.
    Exposed,
    /// Drawn after the bet, in each of the three ways.
    Rolled,
    Streamed,
    Forked,
}

#[derive(Clone, Serialize)]
pub struct Wager {
    draw: f64,
    /// Above 0 if seat 1 has won.
    lead: Option<f64>,
}

impl TurnGame for Bet {
    type Params = Self;
    type State = Wager;
    type Action = u8;

    fn new(params: Self) -> Result<Self, ParamError> {
        Ok(params)
    }

    fn start(&self, rng: &mut Rng, _: &mut Trace) -> Wager {
        Wager { draw: rng.float(), lead: None }
    }

    fn to_move(&self, wager: &Wager) -> Option<usize> {
        wager.lead.is_none().then_some(0)
    }

    fn actions(&self, _: &Wager, actions: &mut Vec<u8>) {
        actions.extend(0..if self.odds.is_some() { 2 } else { 4 });
    }

    fn apply(&self, wager: &mut Wager, bet: &u8, rng: &mut Rng, _: &mut Trace) {
        if self.odds.is_some() && *bet == 0 {
            wager.lead = Some(0.0);
            return;
        }
        wager.draw = match self.luck {
            Luck::Hidden | Luck::Exposed => wager.draw,
            Luck::Rolled => rng.float(),
            Luck::Streamed => rng.stream("cards").float(),
            Luck::Forked => rng.fork("card", 1).float(),
        };
        let won = self.odds.map_or((wager.draw * 4.0) as u8 == *bet, |odds| wager.draw < odds);
        wager.lead = Some(if won { 1.0 } else { -1.0 });
    }

    fn scores(&self, wager: &Wager) -> impl IntoIterator<Item = f64> {
        [wager.lead.unwrap_or(0.0), 0.0]
    }

    fn redeal(&self, wager: &mut Wager, _: usize, rng: &mut Rng) -> bool {
        if self.luck == Luck::Hidden {
            wager.draw = rng.float();
        }
        self.luck != Luck::Exposed
    }

    fn result(&self, wager: &Wager) -> impl Serialize {
        wager
    }

    fn players(&self) -> Vec<String> {
        vec!["Bold".to_owned(), "Rash".to_owned()]
    }

    fn choose(&self, _: usize, _: &Wager, _: &[u8], rng: &mut Rng) -> u8 {
        rng.bits();
        1
    }
}

/// Take one to three stones, and win by taking the last. It can be given a flaw.
#[derive(Deserialize)]
pub struct Nim {
    seats: Vec<String>,
    stones: usize,
    flaw: Option<Flaw>,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
enum Flaw {
    Endless,
    NoAction,
    NoSuchSeat,
    OneScore,
    NanScore,
    BadRedeal,
    Panic,
}

#[derive(Clone)]
pub struct Pile {
    stones: usize,
    moves: usize,
}

impl Nim {
    fn has(&self, flaw: Flaw) -> bool {
        self.flaw == Some(flaw)
    }
}

impl TurnGame for Nim {
    type Params = Self;
    type State = Pile;
    type Action = usize;

    fn new(params: Self) -> Result<Self, ParamError> {
        Ok(params)
    }

    fn start(&self, _: &mut Rng, _: &mut Trace) -> Pile {
        Pile { stones: self.stones, moves: 0 }
    }

    fn to_move(&self, pile: &Pile) -> Option<usize> {
        (pile.stones > 0).then_some(if self.has(Flaw::NoSuchSeat) { pile.moves } else { pile.moves % self.seats.len() })
    }

    fn actions(&self, pile: &Pile, actions: &mut Vec<usize>) {
        actions.extend((1..=pile.stones.min(3)).filter(|_| !self.has(Flaw::NoAction)));
    }

    fn apply(&self, pile: &mut Pile, taken: &usize, _: &mut Rng, _: &mut Trace) {
        assert!(!self.has(Flaw::Panic), "the pile fell over");
        pile.moves += 1;
        // Whoever takes one stone from an endless pile at the first move ends the game.
        match (self.has(Flaw::Endless), pile.moves, taken) {
            (true, 1, 1) => pile.stones = 0,
            (true, ..) => {}
            (false, ..) => pile.stones -= taken,
        }
    }

    fn scores(&self, pile: &Pile) -> impl IntoIterator<Item = f64> {
        let count = if self.has(Flaw::OneScore) { 1 } else { self.seats.len() };
        let others = if self.has(Flaw::NanScore) { f64::NAN } else { 0.0 };
        (0..count).map(move |seat| if pile.stones == 0 && (pile.moves - 1) % count == seat { 1.0 } else { others })
    }

    fn redeal(&self, pile: &mut Pile, _: usize, _: &mut Rng) -> bool {
        if self.has(Flaw::BadRedeal) {
            pile.stones = 1;
        }
        true
    }

    fn players(&self) -> Vec<String> {
        vec!["Grabber".to_owned()]
    }

    fn choose(&self, _: usize, _: &Pile, _: &[usize], _: &mut Rng) -> usize {
        4
    }
}
