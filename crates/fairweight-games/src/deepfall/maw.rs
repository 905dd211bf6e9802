//! The end of a round: the Maw advances, and the frontier may fall.

use fairweight_core::{Trace, trace};

use super::state::{FLOORS, Phase, ROOMS, SEATS, State};
use super::{Deepfall, at_least};

impl Deepfall {
    /// How far the Maw would advance if the round ended now. At 1, a floor falls.
    pub(super) fn maw_step(&self, state: &State) -> f64 {
        let dread: f64 = state.seats.iter().filter_map(|seat| seat.party.as_ref()).map(|party| party.dread).sum();
        let params = &self.params;
        params.maw_base + params.maw_hunger * (FLOORS - state.frontier) as f64 + params.maw_dread_push * dread
    }

    pub(super) fn feed_maw(&self, state: &mut State, trace: &mut Trace) {
        state.maw += self.maw_step(state);
        trace!(trace, "the Maw reaches {:.2}", state.maw);
        if at_least(state.maw, 1.0) {
            (state.phase, state.turn) = (Phase::LastStand, 0);
            self.offer_last_stand(state, trace);
        } else {
            self.begin_round(state, trace);
        }
    }

    /// To the next party on the frontier. Once each has had its own, the floor falls.
    pub(super) fn offer_last_stand(&self, state: &mut State, trace: &mut Trace) {
        while state.turn < SEATS {
            if state.is_on_frontier(state.mover()) {
                trace!(trace, "seat {} is offered a Last Stand", state.mover() + 1);
                return;
            }
            state.turn += 1;
        }
        self.collapse(state, true, trace);
        while !self.params.one_collapse && state.frontier > 0 && at_least(state.maw, 1.0) {
            self.collapse(state, false, trace);
        }
        if state.frontier == 0 {
            state.phase = Phase::Over;
        } else {
            self.begin_round(state, trace);
        }
    }

    fn begin_round(&self, state: &mut State, trace: &mut Trace) {
        (state.round, state.turn) = (state.round + 1, 0);
        self.begin_turn(state, trace);
    }

    fn collapse(&self, state: &mut State, after_last_stands: bool, trace: &mut Trace) {
        trace!(trace, "floor {} collapses{}", state.frontier, if after_last_stands { "" } else { " too" });
        for position in 0..ROOMS {
            self.pay_out(state, position, after_last_stands, trace);
        }
        for seat in 0..SEATS {
            self.take_party(state, seat, after_last_stands, trace);
        }
        state.frontier -= 1;
        state.maw -= 1.0;
    }

    /// Pays a falling room's owner, and sends some of its value up to the room above.
    fn pay_out(&self, state: &mut State, position: usize, after_last_stands: bool, trace: &mut Trace) {
        let (params, floor) = (&self.params, state.frontier);
        let room = state.floors[floor - 1][position];
        let mut rise = if params.refugee_plunder && floor > 1 { params.refugee_fraction * room.value } else { 0.0 };
        if let Some(marker) = room.marker {
            rise *= 1.0 - params.hold_share;
            let mut pay = room.value * (params.hold_share + marker.r#yield);
            let worthy = state.seats[marker.seat].party.filter(|party| after_last_stands && party.floor == floor);
            if let Some(party) = &worthy {
                pay = pay * (params.worthy_factor + self.abilities(party).worthy_bonus) + params.denial_cut * rise;
                rise = 0.0;
            }
            state.seats[marker.seat].score += pay;
            let salted = if worthy.is_some() { ", and is salted" } else { "" };
            trace!(trace, "  room {} pays seat {} {pay:.1}{salted}", position + 1, marker.seat + 1);
        }
        if floor > 1 {
            state.floors[floor - 2][position].value += rise;
        }
    }

    fn take_party(&self, state: &mut State, seat: usize, after_last_stands: bool, trace: &mut Trace) {
        let Some(party) = state.seats[seat].party.filter(|party| party.floor == state.frontier) else { return };
        let mut kept = party.haul - self.loss(&party, self.params.taken_loss);
        if after_last_stands {
            kept += self.params.worthy_depth_pay * f64::from(state.seats[seat].dives);
            state.seats[seat].worthy_ends += 1;
            trace!(trace, "  seat {} meets a Worthy End, and scores {kept:.1}", seat + 1);
        } else {
            state.tally.feel_bads += 1;
            trace!(trace, "  feel-bad: seat {} is Taken with no Last Stand, and scores {kept:.1}", seat + 1);
        }
        state.seats[seat].score += kept;
        self.retire(state, seat);
    }
}
