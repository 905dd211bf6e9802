//! Noughts and crosses, and connect four, on bitboards.

use std::sync::atomic::{AtomicU64, Ordering};

use fairweight::{ParamError, Rng, Trace, TurnGame};
use serde::Deserialize;

pub type NoughtsAndCrosses = InARow<3, 3, 3, false>;
pub type ConnectFour = InARow<6, 7, 4, true>;

/// Scores are asked for once a simulation, and once at the end of a game.
pub static TIMES_SCORED: AtomicU64 = AtomicU64::new(0);

/// An action is a column if pieces fall, and else a square, counted along the rows.
#[derive(Deserialize)]
pub struct InARow<const ROWS: usize, const COLUMNS: usize, const TO_WIN: usize, const FALLS: bool> {}

#[derive(Clone)]
pub struct Board<const ROWS: usize, const COLUMNS: usize> {
    /// A bit a square, bottom row first. A spare bit after each row keeps lines from wrapping.
    sides: [u64; 2],
    winner: Option<usize>,
    /// The actions so far, in the first `moves` places.
    played: [[u8; COLUMNS]; ROWS],
    moves: usize,
}

impl<const ROWS: usize, const COLUMNS: usize> Board<ROWS, COLUMNS> {
    const STRIDE: usize = COLUMNS + 1;
    const FIRST_COLUMN: u64 = ((1 << (ROWS * Self::STRIDE)) - 1) / ((1 << Self::STRIDE) - 1);
    const SQUARES: u64 = Self::FIRST_COLUMN * ((1 << COLUMNS) - 1);

    fn empty(&self) -> u64 {
        Self::SQUARES & !(self.sides[0] | self.sides[1])
    }
}

impl<const ROWS: usize, const COLUMNS: usize, const TO_WIN: usize, const FALLS: bool> TurnGame
    for InARow<ROWS, COLUMNS, TO_WIN, FALLS>
{
    type Params = Self;
    type State = Board<ROWS, COLUMNS>;
    type Action = usize;

    fn new(params: Self) -> Result<Self, ParamError> {
        Ok(params)
    }

    fn start(&self, _: &mut Rng, _: &mut Trace) -> Self::State {
        Board { sides: [0; 2], winner: None, played: [[0; COLUMNS]; ROWS], moves: 0 }
    }

    fn to_move(&self, board: &Self::State) -> Option<usize> {
        (board.winner.is_none() && board.moves < ROWS * COLUMNS).then_some(board.moves % 2)
    }

    fn actions(&self, board: &Self::State, actions: &mut Vec<usize>) {
        let stride = Self::State::STRIDE;
        let mut open = if FALLS { board.empty() >> ((ROWS - 1) * stride) } else { board.empty() };
        actions.extend((0..open.count_ones()).map(|_| {
            let bit = open.trailing_zeros() as usize;
            open &= open - 1;
            bit - bit / stride
        }));
    }

    fn apply(&self, board: &mut Self::State, action: &usize, _: &mut Rng, _: &mut Trace) {
        let (side, stride) = (board.moves % 2, Self::State::STRIDE);
        let lowest_in_column = (board.empty() & (Self::State::FIRST_COLUMN << action)).trailing_zeros() as usize;
        board.sides[side] |= 1 << if FALLS { lowest_in_column } else { action + action / COLUMNS };
        board.played.as_flattened_mut()[board.moves] = *action as u8;
        board.moves += 1;
        let own = board.sides[side];
        let lines = [1, stride - 1, stride, stride + 1].map(|step| (1..TO_WIN).fold(own, |run, _| own & (run >> step)));
        board.winner = (lines != [0; 4]).then_some(side);
    }

    fn scores(&self, board: &Self::State) -> impl IntoIterator<Item = f64> {
        TIMES_SCORED.fetch_add(1, Ordering::Relaxed);
        [0, 1].map(|side| f64::from(board.winner == Some(side)))
    }

    fn redeal(&self, _: &mut Self::State, _: usize, _: &mut Rng) -> bool {
        true
    }

    fn players(&self) -> Vec<String> {
        vec!["outside".to_owned()]
    }

    /// Another program's move: prints the actions so far, and reads the next.
    fn choose(&self, _: usize, board: &Self::State, _: &[usize], _: &mut Rng) -> usize {
        println!("{:?}", &board.played.as_flattened()[..board.moves]);
        let line = std::io::stdin().lines().next().and_then(Result::ok);
        line.and_then(|line| line.parse().ok()).expect("an action on standard input")
    }
}
