//! What each monster's special ability does when it fires.

use std::ops::ControlFlow::Continue;

use fairweight_core::trace;
use serde::Deserialize;

use super::fight::{Fight, Step};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    None,
    Stun,
    Foresee,
    Advantage,
    Parry,
    Jab,
    Blast,
    Execute,
    Leech,
    Drain,
    Heal,
    Regenerate,
    Rally,
    Weaken,
    Expose,
    Undying,
    Thorns,
}

/// What abilities have done so far in this fight.
#[derive(Debug, Default)]
pub struct Effects {
    /// This round the hero makes no attack.
    pub hero_stunned: bool,
    /// This round the hero keeps the lower of two d20.
    pub hero_foreseen: bool,
    /// This round the monster makes no attack.
    pub monster_busy: bool,
    /// The monster keeps the higher of two d20.
    pub advantage: bool,
    /// The monster has a second, even chance to block.
    pub parrying: bool,
    /// The monster heals at the end of each round.
    pub regenerating: bool,
    /// The next killing hit leaves the monster at 1 HP.
    pub undying: bool,
    /// Each hit costs the hero half its damage.
    pub thorns: bool,
    /// Added to the monster's attack.
    pub rally: i64,
    /// Taken from the hero's damage.
    pub weakness: i64,
    /// Taken from the hero's armor.
    pub exposure: i64,
}

impl Effects {
    pub fn start_round(&mut self) {
        self.hero_stunned = false;
        self.hero_foreseen = false;
        self.monster_busy = false;
    }
}

impl Fight<'_> {
    pub fn use_ability(&mut self) -> Step {
        let (monster, max_hp) = (self.monster, self.hero.max_hp);
        if monster.ability != Ability::None {
            trace!(self.trace, "    {} uses {:?}", monster.id, monster.ability);
        }
        let effects = &mut self.effects;
        match monster.ability {
            Ability::None => {}
            Ability::Stun => effects.hero_stunned = true,
            Ability::Foresee => effects.hero_foreseen = true,
            Ability::Advantage => effects.advantage = true,
            Ability::Parry => effects.parrying = true,
            Ability::Regenerate => effects.regenerating = true,
            Ability::Undying => effects.undying = true,
            Ability::Thorns => effects.thorns = true,
            Ability::Rally => effects.rally = (effects.rally + self.rng.int(2, 4)).min(15),
            Ability::Weaken => effects.weakness = (effects.weakness + self.rng.int(2, 4)).min(12),
            Ability::Expose => effects.exposure = (effects.exposure + self.rng.int(1, 2)).min(6),
            Ability::Jab => self.strike(6, "the jab")?,
            Ability::Blast => self.strike(7, "the blast")?,
            Ability::Execute => self.strike(if self.hero_hp * 10 < max_hp * 3 { 13 } else { 5 }, "the stroke")?,
            Ability::Leech => {
                effects.monster_busy = true;
                let damage = self.blow(monster.attack);
                self.hurt_hero(damage, "the bite")?;
                self.heal_monster(damage / 2);
            }
            Ability::Drain => {
                let damage = max_hp / 10 + self.roll_below(max_hp / 20);
                self.hurt_hero(damage, "the drain")?;
            }
            Ability::Heal => {
                let amount = monster.hp / 5 + self.roll_below(monster.hp / 10);
                self.heal_monster(amount);
            }
        }
        Continue(())
    }

    /// A blow at some tenths of the monster's attack, which needs no attack roll.
    fn strike(&mut self, tenths: i64, name: &str) -> Step {
        let damage = self.blow((self.monster.attack * tenths / 10).max(1));
        self.hurt_hero(damage, name)
    }

    fn roll_below(&mut self, bound: i64) -> i64 {
        self.rng.int(0, bound.max(1) - 1)
    }
}
