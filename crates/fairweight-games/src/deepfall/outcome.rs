//! The game's own fields of a result.

use serde::Serialize;

use super::Deepfall;
use super::state::{FLOORS, SEATS, State};

/// The floors from here down are deep.
const FIRST_DEEP_FLOOR: usize = 5;

#[derive(Serialize)]
pub(super) struct Outcome<'a> {
    rounds: usize,
    /// The winner's lead, as a share of the winner's score.
    margin: f64,
    /// Parties Taken without a Last Stand.
    feel_bads: u32,
    deep_claims: u32,
    deep_claims_round1: u32,
    focal_win: Option<f64>,
    floors: [FloorRow; FLOORS],
    seats: [SeatRow<'a>; SEATS],
}

#[derive(Serialize)]
struct FloorRow {
    floor: usize,
    claims: u32,
}

#[derive(Serialize)]
struct SeatRow<'a> {
    worthy_ends: u32,
    cash_outs: u32,
    /// Of the seat's first party.
    lineage: Option<&'a str>,
    calling: Option<&'a str>,
}

impl Deepfall {
    pub(super) fn outcome(&self, state: &State) -> Outcome<'_> {
        let scores = state.scores();
        let mut ranked = scores;
        ranked.sort_by(|a, b| b.total_cmp(a));
        let [top, second, ..] = ranked;
        let winners = scores.iter().filter(|score| **score == top).count();
        let is_over = state.frontier == 0;
        Outcome {
            rounds: state.round,
            margin: if top > 0.0 { (top - second) / top } else { 0.0 },
            feel_bads: state.tally.feel_bads,
            deep_claims: state.tally.claims[FIRST_DEEP_FLOOR - 1..].iter().sum(),
            deep_claims_round1: state.tally.round1_claims[FIRST_DEEP_FLOOR - 1..].iter().sum(),
            focal_win: state.focal_seat.filter(|_| is_over).map(|seat| f64::from(scores[seat] == top) / winners as f64),
            floors: std::array::from_fn(|above| FloorRow { floor: above + 1, claims: state.tally.claims[above] }),
            seats: state.seats.each_ref().map(|seat| {
                let combo = seat.first_combo.map(|combo| &self.combos[combo]);
                SeatRow {
                    worthy_ends: seat.worthy_ends,
                    cash_outs: seat.cash_outs,
                    lineage: combo.map(|combo| combo.lineage.as_str()),
                    calling: combo.map(|combo| combo.calling.as_str()),
                }
            }),
        }
    }
}
