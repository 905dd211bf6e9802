//! A monster in a fight, and the rolls to hit that both sides make.

use fairweight_core::{Rng, Trace, trace};

use super::Params;
use super::depth::Depth;
use super::tables::{Monster, Roll};

const ENERGY_PER_ATTACK: i64 = 100;

pub struct Foe<'a> {
    pub monster: &'a Monster,
    pub hp: i64,
    energy: i64,
    params: &'a Params,
}

/// The adventurer's attack, with its penalties already taken off.
pub struct Swing<'a> {
    pub to_hit: i64,
    pub weapon: &'a Roll,
    pub bonus: i64,
}

impl<'a> Foe<'a> {
    pub fn appear(depth: &'a Depth, params: &'a Params, rng: &mut Rng) -> Self {
        let monster = depth.pick_monster(rng);
        Self { monster, hp: monster.hp.roll(rng), energy: rng.int(0, ENERGY_PER_ATTACK - 1), params }
    }

    pub fn is_dead(&self) -> bool {
        self.hp <= 0
    }

    /// The damage that it deals in an average round.
    pub fn threat(&self) -> f64 {
        let hitting_faces = (21 - self.die_needed()).clamp(0, 20);
        (hitting_faces * self.monster.speed) as f64 * self.monster.damage.mean * self.params.monster_damage_scale
            / 200.0
    }

    fn die_needed(&self) -> i64 {
        self.params.hit_target + self.params.defence - self.monster.level
    }

    /// Gains a phase's energy, and says how many attacks that pays for.
    pub fn start_phase(&mut self) -> i64 {
        let energy = self.energy + 10 * self.monster.speed;
        self.energy = energy % ENERGY_PER_ATTACK;
        energy / ENERGY_PER_ATTACK
    }

    /// The damage of one attack, if it hits.
    pub fn attack(&self, rng: &mut Rng) -> Option<i64> {
        (rng.int(1, 20) >= self.die_needed()).then(|| self.damage(rng))
    }

    pub fn damage(&self, rng: &mut Rng) -> i64 {
        self.monster.damage.scaled(self.params.monster_damage_scale, rng)
    }

    /// Is attacked once, and says how many HP it lost.
    pub fn suffer(&mut self, swing: &Swing, rng: &mut Rng, trace: &mut Trace) -> i64 {
        if rng.int(1, 20) + swing.to_hit - self.monster.defence < self.params.hit_target {
            trace!(trace, "    the adventurer misses");
            return 0;
        }
        let damage = (swing.weapon.roll(rng) + swing.bonus + self.params.strength_bonus).max(0);
        let lost = damage.min(self.hp).max(0);
        self.hp -= damage;
        trace!(trace, "    the adventurer deals {damage}: {} {}", self.monster.name, self.hp.max(0));
        lost
    }
}
