//! After a fight: drinking, resting, and the monsters that wander in meanwhile.

use fairweight_core::{Rng, trace};

use super::Params;
use super::descent::{Alive, Descent};
use super::turns::Activity;

/// The wandering monsters of one depth. Each grows likelier with every turn of rest since the last.
pub struct Wanderers {
    rng: Rng,
    clock: f64,
    count: u64,
}

impl Wanderers {
    pub fn new(seed: &Rng, depth: i64) -> Self {
        Self { rng: seed.fork("wanderers", depth as u64), clock: 0.0, count: 0 }
    }

    /// Which of the next `turns` turns of rest, counting from 1, is the first to bring one.
    fn first_arrival(&mut self, turns: i64, params: &Params) -> Option<i64> {
        for turn in 1..=turns {
            if self.count >= params.wander_max {
                break;
            }
            self.clock += 1.0;
            if self.rng.chance((params.wander_base + params.wander_step * self.clock).min(params.wander_cap)) {
                self.clock = 0.0;
                self.count += 1;
                if self.rng.chance(params.meet_chance) {
                    return Some(turn);
                }
            }
        }
        None
    }
}

impl<'a> Descent<'a> {
    pub fn recover(&mut self) -> Alive<'a> {
        while 100.0 * (self.hp as f64) < self.params.rest_below_pct * self.max_hp as f64 {
            if let Some(dose) = self.spare_dose() {
                self.drink(dose);
                self.pass(1, Activity::Explore)?;
            } else if !self.can_regenerate() {
                trace!(self.trace, "  is too hungry to rest");
                break;
            } else if self.rest()? {
                self.counts.wanderers += 1;
                self.fight(&mut self.wanderers.rng.fork("fight", self.wanderers.count))?;
            }
        }
        Ok(())
    }

    fn spare_dose(&self) -> Option<usize> {
        (self.pack.dose_count() > self.params.dose_reserve).then(|| self.choose_dose(f64::NEG_INFINITY))?
    }

    /// One session, and whether a wanderer ended it.
    fn rest(&mut self) -> Alive<'a, bool> {
        let goal = (self.params.rest_until_pct * self.max_hp as f64 / 100.0).ceil() as i64;
        let turns_before = self.counts.rest_turns;
        self.counts.rests += 1;
        let disturbed = loop {
            let stretch = self.stretch(self.turns_to_heal_to(goal), Activity::Rest);
            let arrival = self.wanderers.first_arrival(stretch, self.params);
            let turns = arrival.unwrap_or(stretch);
            self.counts.rest_turns += turns;
            self.pass(turns, Activity::Rest)?;
            if arrival.is_some() || self.hp >= goal || !self.can_regenerate() {
                break arrival.is_some();
            }
        };
        let (turns, ending) =
            (self.counts.rest_turns - turns_before, if disturbed { ", until a wanderer comes" } else { "" });
        trace!(self.trace, "  rests for {turns} turns{ending}: {} HP, hunger {:.0}", self.hp, self.hunger);
        Ok(disturbed)
    }
}
