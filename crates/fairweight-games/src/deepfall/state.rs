//! What is on the table. Floors count from 1 at the top; seats and positions count from 0.

use std::fmt;

use super::params::Stat;
use super::round;

pub(super) const SEATS: usize = 4;
pub(super) const FLOORS: usize = 6;
pub(super) const ROOMS: usize = 5;
pub(super) const OFFERS: usize = 3;

/// One choice in DEEPFALL.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Take the offer at this position of the market.
    Draft(usize),
    /// Delve on this floor.
    Stay,
    /// Delve one floor down.
    Descend,
    /// Delve one floor up.
    Ascend,
    /// Bank the haul, and retire the party.
    CashOut,
    /// Try for the room at this position of the party's floor.
    Claim(usize),
    /// Try for no more rooms.
    Stop,
}

impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Draft(position) => write!(f, "Draft offer {}", position + 1),
            Self::Stay => f.write_str("Stay"),
            Self::Descend => f.write_str("Descend"),
            Self::Ascend => f.write_str("Ascend"),
            Self::CashOut => f.write_str("Cash-Out"),
            Self::Claim(position) => write!(f, "Claim room {}", position + 1),
            Self::Stop => f.write_str("Stop"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Draft,
    Move,
    Delve { attempts: u64 },
    LastStand,
    Over,
}

/// One game of DEEPFALL in play.
#[derive(Debug, Clone)]
pub struct State {
    pub(super) round: usize,
    /// How many seats have had their turn, or their Last Stand, this round.
    pub(super) turn: usize,
    pub(super) phase: Phase,
    /// The deepest floor left.
    pub(super) frontier: usize,
    pub(super) maw: f64,
    pub(super) floors: [[Room; ROOMS]; FLOORS],
    pub(super) market: [Offer; OFFERS],
    pub(super) offers_dealt: u64,
    pub(super) seats: [Seat; SEATS],
    pub(super) focal_seat: Option<usize>,
    pub(super) tally: Tally,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Room {
    pub stat: Stat,
    pub threat: f64,
    pub value: f64,
    pub marker: Option<Marker>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Marker {
    pub seat: usize,
    pub strength: f64,
    pub r#yield: f64,
    pub fallen: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Offer {
    pub combo: usize,
    pub coins: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Seat {
    pub score: f64,
    pub party: Option<Party>,
    pub dives: u32,
    pub worthy_ends: u32,
    pub cash_outs: u32,
    pub first_combo: Option<usize>,
    /// Who plays for `Mixed`.
    pub dealt_bot: usize,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Party {
    pub combo: usize,
    pub floor: usize,
    pub dread: f64,
    pub haul: f64,
    pub drafted_in: usize,
}

/// What only the result needs.
#[derive(Debug, Clone, Default)]
pub(super) struct Tally {
    pub claims: [u32; FLOORS],
    /// Those made by parties that were drafted in round 1.
    pub round1_claims: [u32; FLOORS],
    pub feel_bads: u32,
}

impl Room {
    #[inline]
    pub fn is_owned_by(&self, seat: usize) -> bool {
        self.marker.is_some_and(|marker| marker.seat == seat)
    }
}

impl State {
    /// The first seat moves on by one each round.
    #[inline]
    pub(super) fn mover(&self) -> usize {
        (self.round - 1 + self.turn) % SEATS
    }

    /// The mover's party.
    #[inline]
    pub(super) fn party(&self) -> &Party {
        self.seats[self.mover()].party.as_ref().expect("a seat has a party after its draft")
    }

    #[inline]
    pub(super) fn party_mut(&mut self) -> &mut Party {
        self.seats[self.mover()].party.as_mut().expect("a seat has a party after its draft")
    }

    /// The rooms of the mover's floor.
    #[inline]
    pub(super) fn rooms(&self) -> &[Room; ROOMS] {
        &self.floors[self.party().floor - 1]
    }

    /// Those that the mover does not own, with their positions.
    #[inline]
    pub(super) fn claimable(&self) -> impl Iterator<Item = (usize, &Room)> {
        let seat = self.mover();
        self.rooms().iter().enumerate().filter(move |(_, room)| !room.is_owned_by(seat))
    }

    /// Whether a Claim now would be a Press.
    #[inline]
    pub(super) fn is_pressing(&self) -> bool {
        matches!(self.phase, Phase::Delve { attempts: 1.. })
    }

    #[inline]
    pub(super) fn can_move(&self, action: Action) -> bool {
        let party = self.party();
        match action {
            Action::Descend => party.floor < self.frontier,
            Action::Ascend => party.floor > 1,
            Action::CashOut => party.drafted_in < self.round,
            _ => action == Action::Stay,
        }
    }

    #[inline]
    pub(super) fn is_on_frontier(&self, seat: usize) -> bool {
        self.seats[seat].party.is_some_and(|party| party.floor == self.frontier)
    }

    pub(super) fn scores(&self) -> [f64; SEATS] {
        self.seats.each_ref().map(|seat| round(seat.score))
    }
}
