//! Setting up, and a seat's turn: Draft, Move and Delve.
//!
//! Each room, offer and roll has a generator of its own, so a change of rule or of player leaves
//! the rest of a seed's luck where it was.

use std::array;

use fairweight_core::{Rng, Trace, trace};

use super::params::{Abilities, Stat};
use super::state::{Action, FLOORS, Marker, OFFERS, Offer, Party, Phase, ROOMS, Room, SEATS, Seat, State, Tally};
use super::{Deepfall, at_least, round};

/// A Claim adds a real number below this to its edge.
pub(super) const ROLL: f64 = 10.0;

fn index_below(count: usize, rng: &mut Rng) -> usize {
    rng.int(0, count as i64 - 1) as usize
}

impl Deepfall {
    pub(super) fn set_up(&self, rng: &Rng, trace: &mut Trace) -> State {
        trace!(trace, "DEEPFALL (a reconstruction)");
        let mut field = rng.fork("field", 0);
        let state = State {
            round: 1,
            turn: 0,
            phase: Phase::Draft,
            frontier: FLOORS,
            maw: 0.0,
            floors: array::from_fn(|above| self.deal_floor(above + 1, rng, trace)),
            market: array::from_fn(|number| self.deal_offer(number as u64, rng)),
            offers_dealt: OFFERS as u64,
            seats: array::from_fn(|_| Seat {
                dealt_bot: index_below(self.params.bots.len(), &mut field),
                ..Seat::default()
            }),
            focal_seat: self.focal.as_ref().map(|_| index_below(SEATS, &mut field)),
            tally: Tally::default(),
        };
        if trace.is_on() {
            self.introduce(&state, trace);
        }
        state
    }

    fn deal_floor(&self, floor: usize, rng: &Rng, trace: &mut Trace) -> [Room; ROOMS] {
        let (cards, mut rng) = (&self.params.rooms, rng.fork("rooms", floor as u64));
        let drawn: [usize; ROOMS] = array::from_fn(|_| index_below(cards.len(), &mut rng));
        let rooms = drawn.map(|card| Room {
            stat: cards[card].stat,
            threat: cards[card].threat + self.params.threat_per_floor * (floor - 1) as f64,
            value: round(cards[card].glory * self.depth_factors[floor - 1]),
            marker: None,
        });
        let label = |at: usize| format!("{} worth {}", cards.keys()[drawn[at]], rooms[at].value);
        trace!(trace, "floor {floor}: {}", array::from_fn::<_, ROOMS, _>(label).join(", "));
        rooms
    }

    fn deal_offer(&self, number: u64, rng: &Rng) -> Offer {
        Offer { combo: index_below(self.combos.len(), &mut rng.fork("market", number)), coins: 0.0 }
    }

    fn introduce(&self, state: &State, trace: &mut Trace) {
        for (seat, player) in self.params.seats.iter().enumerate() {
            let is_focal = state.focal_seat == Some(seat);
            if is_focal {
                trace!(trace, "seat {} is the focal seat", seat + 1);
            }
            if player == super::MIXED {
                let dealt = &self.params.bots.keys()[state.seats[seat].dealt_bot];
                trace!(trace, "seat {} plays as {}", seat + 1, if is_focal { &self.params.focal_bot } else { dealt });
            }
        }
    }

    #[inline]
    pub(super) fn abilities(&self, party: &Party) -> &Abilities {
        &self.combos[party.combo].abilities
    }

    /// What the party loses when it should lose this share of its haul.
    pub(super) fn loss(&self, party: &Party, share: f64) -> f64 {
        party.haul * share * (1.0 - self.abilities(party).escape)
    }

    /// What a Cash-Out pays on top of the haul.
    pub(super) fn dividend(&self, party: &Party) -> f64 {
        (self.params.dividend + self.abilities(party).lore) * party.floor as f64
    }

    /// The mover's mettle less a room's target, counting the Dread that a Press would add.
    #[inline]
    pub(super) fn edges(&self, state: &State) -> impl Fn(&Room) -> f64 + use<'_> {
        let abilities = self.abilities(state.party());
        let owned = ROOMS - state.claimable().count();
        let dread = state.party().dread + f64::from(state.is_pressing());
        let spirit = abilities.pack * owned as f64 + (abilities.dread_to_mettle - 1.0) * dread;
        move |room| {
            let skill = match room.stat {
                Stat::Warrior => abilities.warrior,
                Stat::Cunning => abilities.cunning,
                Stat::Faith => abilities.faith,
            };
            let held = room.marker.map_or(0.0, |marker| marker.strength);
            skill + spirit - room.threat * (1.0 - abilities.ignore_threat) - held * (1.0 - abilities.phase)
        }
    }

    pub(super) fn begin_turn(&self, state: &mut State, trace: &mut Trace) {
        if state.turn == 0 {
            trace!(trace, "round {}: the frontier is floor {}", state.round, state.frontier);
        }
        let seat = state.mover();
        state.phase = Phase::Move;
        match (&mut state.seats[seat].party, &self.focal) {
            (Some(party), _) => party.dread = (party.dread - self.abilities(party).calm).max(0.0),
            (None, Some(focal)) if state.focal_seat == Some(seat) => self.enter(state, focal.combo, trace),
            (None, _) => state.phase = Phase::Draft,
        }
    }

    pub(super) fn act(&self, state: &mut State, action: Action, rng: &Rng, trace: &mut Trace) {
        match action {
            Action::Draft(position) => self.draft(state, position, rng, trace),
            Action::Stay | Action::Descend | Action::Ascend => walk(state, action),
            Action::CashOut => {
                self.cash_out(state, trace);
                self.end_turn(state, trace);
            }
            Action::Claim(position) => match (self.claim(state, position, rng, trace), state.phase) {
                (true, Phase::Delve { attempts }) => state.phase = Phase::Delve { attempts: attempts + 1 },
                _ => self.end_turn(state, trace),
            },
            Action::Stop => self.end_turn(state, trace),
        }
    }

    fn end_turn(&self, state: &mut State, trace: &mut Trace) {
        state.turn += 1;
        match state.phase {
            Phase::LastStand => self.offer_last_stand(state, trace),
            _ if state.turn < SEATS => self.begin_turn(state, trace),
            _ => self.feed_maw(state, trace),
        }
    }

    fn draft(&self, state: &mut State, position: usize, rng: &Rng, trace: &mut Trace) {
        let (taken, cost) = (state.market[position], self.params.draft_cost);
        state.seats[state.mover()].score += taken.coins - position as f64 * cost;
        state.market[..position].iter_mut().for_each(|passed| passed.coins += cost);
        state.market.copy_within(position + 1.., position);
        state.market[OFFERS - 1] = self.deal_offer(state.offers_dealt, rng);
        state.offers_dealt += 1;
        self.enter(state, taken.combo, trace);
    }

    fn enter(&self, state: &mut State, combo: usize, trace: &mut Trace) {
        let floor = if self.params.reentry_deep && state.round > 1 { (state.frontier - 1).max(1) } else { 1 };
        let mover = state.mover();
        let seat = &mut state.seats[mover];
        seat.party = Some(Party { combo, floor, dread: 0.0, haul: 0.0, drafted_in: state.round });
        seat.first_combo.get_or_insert(combo);
        state.phase = Phase::Move;
        let combo = &self.combos[combo];
        trace!(trace, "  seat {}'s {} {} enters on floor {floor}", mover + 1, combo.lineage, combo.calling);
    }

    fn cash_out(&self, state: &mut State, trace: &mut Trace) {
        let (seat, party) = (state.mover(), state.party());
        let banked = party.haul + self.dividend(party);
        state.seats[seat].score += banked;
        state.seats[seat].cash_outs += 1;
        self.retire(state, seat);
        trace!(trace, "  banks {banked:.1}");
    }

    /// The party leaves, and its markers become Fallen.
    pub(super) fn retire(&self, state: &mut State, seat: usize) {
        state.seats[seat].party = None;
        let markers = state.floors[..state.frontier].iter_mut().flatten().filter_map(|room| room.marker.as_mut());
        for marker in markers.filter(|marker| marker.seat == seat && !marker.fallen) {
            marker.strength *= self.params.fallen_strength;
            marker.fallen = true;
        }
    }

    /// True if the Claim succeeds.
    fn claim(&self, state: &mut State, position: usize, rng: &Rng, trace: &mut Trace) -> bool {
        let edge = self.edges(state)(&state.rooms()[position]);
        let excess = edge + ROLL * rng.fork("claims", roll_number(state)).float();
        let is_press = state.is_pressing();
        if is_press {
            state.party_mut().dread += 1.0;
            state.maw += self.params.press_dread_push;
        }
        let succeeds = at_least(excess, 0.0);
        let party = state.party_mut();
        if succeeds {
            self.take_room(state, position, excess);
        } else {
            party.dread += self.params.fail_dread;
            party.haul -= if is_press { self.loss(party, self.params.rout_loss) } else { 0.0 };
        }
        let Party { floor, haul, dread, .. } = state.party();
        let (kind, verb) = (if is_press { "Press" } else { "Claim" }, if succeeds { "succeeds" } else { "fails" });
        trace!(trace, "  the {kind} on floor {floor} {verb} by {:.1}: haul {haul:.1}, Dread {dread:.1}", excess.abs());
        succeeds
    }

    fn take_room(&self, state: &mut State, position: usize, excess: f64) {
        let (seat, party, params) = (state.mover(), *state.party(), &self.params);
        let abilities = self.abilities(&party);
        let strength = (params.marker_base + abilities.marker_bonus + excess.min(params.overflow_cap))
            * (1.0 + abilities.marker_mult);
        let room = &mut state.floors[party.floor - 1][position];
        room.marker = Some(Marker { seat, strength, r#yield: abilities.r#yield, fallen: false });
        state.party_mut().haul += room.value * (params.loot_share + abilities.loot);
        state.tally.claims[party.floor - 1] += 1;
        state.tally.round1_claims[party.floor - 1] += u32::from(party.drafted_in == 1);
    }
}

fn walk(state: &mut State, action: Action) {
    if action == Action::Descend {
        state.party_mut().floor += 1;
        state.seats[state.mover()].dives += 1;
    } else if action == Action::Ascend {
        state.party_mut().floor -= 1;
    }
    state.phase = Phase::Delve { attempts: 0 };
}

/// Different for every roll of a game: a turn has at most one attempt a room, and one Last Stand.
fn roll_number(state: &State) -> u64 {
    let attempt = if let Phase::Delve { attempts } = state.phase { attempts } else { ROOMS as u64 };
    (state.round * SEATS + state.mover()) as u64 * (ROOMS as u64 + 1) + attempt
}
