//! The game's own players. They share one procedure, differ by their row of `bots`, and roll no dice.

use super::params::{Bot, WhenDoomed};
use super::state::{Action, Phase, SEATS, State};
use super::turn::ROLL;
use super::{Deepfall, at_least};

/// The coins that a bot would pay for one more point of Warrior, Cunning or Faith.
const COINS_A_STAT: f64 = 3.0;

impl Bot {
    pub(super) fn choose(&self, game: &Deepfall, state: &State) -> Action {
        match state.phase {
            Phase::Draft => Action::Draft(best_offer(game, state).unwrap_or(0)),
            Phase::Move => Some(self.wanted_move(game, state)).filter(|it| state.can_move(*it)).unwrap_or(Action::Stay),
            _ => self.best_room(game, state).map_or(Action::Stop, Action::Claim),
        }
    }

    fn wanted_move(&self, game: &Deepfall, state: &State) -> Action {
        let presses_to_come = game.params.press_dread_push * (SEATS - state.turn) as f64;
        let doom = at_least(state.maw + game.maw_step(state) + presses_to_come, 1.0);
        let party = state.party();
        match (doom, state.frontier - party.floor, self.when_doomed) {
            (true, 0, WhenDoomed::Flee) => Action::Ascend,
            (true, 0, WhenDoomed::Bank) => Action::CashOut,
            (true, 0, WhenDoomed::Compare) if banking_pays_more(game, state) => Action::CashOut,
            (true, 0, _) => Action::Stay,
            (true, 1, WhenDoomed::Stand) => Action::Descend,
            _ if at_least(party.dread, self.quit_dread) && state.can_move(Action::CashOut) => Action::CashOut,
            (true, 2.., _) | (false, 1.., _) => Action::Descend,
            _ => Action::Stay,
        }
    }

    fn best_room(&self, game: &Deepfall, state: &State) -> Option<usize> {
        let edge = game.edges(state);
        first_best(state.claimable().filter_map(|(position, room)| {
            let chance = (1.0 + edge(room) / ROLL).clamp(0.0, 1.0);
            let gain = chance * room.value;
            let worth_a_press = at_least(chance, self.press_chance) && at_least(gain, self.min_gain);
            (worth_a_press || !state.is_pressing()).then_some((position, gain))
        }))
    }
}

fn best_offer(game: &Deepfall, state: &State) -> Option<usize> {
    first_best(state.market.iter().enumerate().map(|(position, offer)| {
        let abilities = &game.combos[offer.combo].abilities;
        let stats = abilities.warrior + abilities.cunning + abilities.faith;
        (position, COINS_A_STAT * stats + offer.coins - position as f64 * game.params.draft_cost)
    }))
}

/// Whether a Cash-Out beats a Worthy End that holds one more room.
fn banking_pays_more(game: &Deepfall, state: &State) -> bool {
    let (party, params) = (state.party(), &game.params);
    let owned: f64 = state.rooms().iter().filter(|room| room.is_owned_by(state.mover())).map(|room| room.value).sum();
    let richest = state.claimable().map(|(_, room)| room.value).fold(0.0, f64::max);
    let bonus = params.worthy_factor + game.abilities(party).worthy_bonus - 1.0;
    !at_least(params.hold_share * (owned + richest) * bonus, game.loss(party, params.taken_loss) + game.dividend(party))
}

/// The position with the most merit. Ties go to the lowest.
fn first_best(merits: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    merits.reduce(|best, next| if at_least(best.1, next.1) { best } else { next }).map(|(position, _)| position)
}
