//! The passing of time: hunger, light and regeneration.
//!
//! A run has thousands of turns, and in nearly all of them some counters merely tick. Such turns pass
//! a stretch at a time, with exactly the result of passing them one by one.

use fairweight_core::trace;

use super::Params;
use super::amount::Amount;
use super::descent::{Alive, Death, Descent};
use super::outcome::Cause;
use super::pack::Pack;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Explore,
    Rest,
    Fight,
}

#[derive(Clone, Copy)]
struct Cost {
    hunger: Amount,
    fuel: Amount,
}

/// What one turn takes and gives, with the rings and cloak that are worn.
pub struct Upkeep {
    moving: Cost,
    resting: Cost,
    regen: Amount,
}

impl Upkeep {
    pub fn new(params: &Params, pack: &Pack) -> Self {
        let (regen, ring_hunger) = if pack.regen_ring {
            (params.regen_ring_gain, params.regen_ring_hunger)
        } else {
            (Amount::ONE, Amount::ZERO)
        };
        let (hunger, fuel) = (params.hunger_rate + ring_hunger, params.fuel_rate);
        let resting = Cost {
            hunger: if pack.sustenance_ring { hunger.scaled(params.sustenance_factor) } else { hunger },
            fuel: if pack.warm_cloak { fuel.scaled(params.cloak_factor) } else { fuel },
        };
        Self { moving: Cost { hunger, fuel }, resting, regen }
    }

    fn cost(&self, activity: Activity) -> Cost {
        if activity == Activity::Rest { self.resting } else { self.moving }
    }
}

impl<'a> Descent<'a> {
    pub fn walk(&mut self, mut steps: i64) -> Alive<'a> {
        while steps > 0 && !self.is_dark() {
            steps -= self.explore_for_up_to(steps)?;
        }
        // Only a pickup ends the dark, so every step that is left is a slow one.
        let mut turns = steps * self.params.dark_step_turns;
        while turns > 0 {
            turns -= self.explore_for_up_to(turns)?;
        }
        Ok(())
    }

    fn explore_for_up_to(&mut self, most: i64) -> Alive<'a, i64> {
        let turns = self.stretch(most, Activity::Explore);
        self.pass(turns, Activity::Explore).map(|()| turns)
    }

    /// How many turns, up to `most`, can pass before hunger or light reaches a point where something
    /// happens. If that is the very next turn, it passes alone.
    pub fn stretch(&self, most: i64, activity: Activity) -> i64 {
        let (params, cost) = (self.params, self.upkeep.cost(activity));
        let next_meal = if self.pack.rations > 0 { params.eat_at } else { Amount::ZERO };
        let regen_stops = if self.can_regenerate() { params.regen_hunger } else { Amount::ZERO };
        let lasts = |spare: Amount, rate: Amount| if spare > rate * most { most } else { spare.outlasts(rate) };
        let fed = lasts(self.hunger - next_meal.max(regen_stops), cost.hunger);
        let lit = if self.is_dark() { most } else { lasts(self.fuel, cost.fuel) };
        fed.min(lit).clamp(1, self.game.longest_stretch)
    }

    /// Passes one turn, or a [`stretch`](Self::stretch) of them.
    #[inline]
    pub fn pass(&mut self, turns: i64, activity: Activity) -> Alive<'a> {
        let cost = self.upkeep.cost(activity);
        self.counts.turns += turns;
        self.grow_hungry(cost.hunger * turns)?;
        if self.is_dark() {
            self.counts.dark_turns += turns;
        } else {
            self.burn(cost.fuel * turns);
        }
        if activity == Activity::Fight || !self.can_regenerate() {
            self.regen_counter = Amount::ZERO;
        } else if self.hp < self.max_hp {
            self.regenerate(turns);
        }
        Ok(())
    }

    #[inline]
    fn grow_hungry(&mut self, amount: Amount) -> Alive<'a> {
        self.counts.hunger_spent += self.hunger.take(amount);
        if self.hunger <= self.params.eat_at && self.pack.rations > 0 {
            self.eat();
        }
        if self.hunger > Amount::ZERO {
            return Ok(());
        }
        self.counts.starved_turns += 1;
        let starved = self.hurt(self.params.starve_damage, Death { cause: Cause::Starvation, killer: None });
        if self.counts.starved_turns == 1 {
            trace!(self.trace, "  is starving, and loses {} HP a turn", self.params.starve_damage);
        }
        starved
    }

    #[inline]
    fn burn(&mut self, amount: Amount) {
        self.counts.fuel_spent += self.fuel.take(amount);
        if self.is_dark() {
            trace!(self.trace, "  the light goes out");
            self.relight();
        }
    }

    pub fn can_regenerate(&self) -> bool {
        self.hunger > self.params.regen_hunger
    }

    fn regenerate(&mut self, turns: i64) {
        // The counter stops when the wounds are gone.
        self.regen_counter += self.upkeep.regen * turns.min(self.turns_to_heal_to(self.max_hp));
        let earned = self.regen_counter.take_all(self.depth.turns_per_hp);
        self.counts.hp_from_regen += self.heal(earned);
    }

    /// At least 1.
    pub fn turns_to_heal_to(&self, hp: i64) -> i64 {
        (self.depth.turns_per_hp * (hp - self.hp) - self.regen_counter).outlasts(self.upkeep.regen) + 1
    }
}
