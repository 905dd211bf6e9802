//! A fight during a run, in which the adventurer may drink, flee or die.

use fairweight_core::{Rng, trace};

use super::amount::Amount;
use super::descent::{Alive, Death, Descent};
use super::foe::{Foe, Swing};
use super::outcome::Cause;
use super::turns::Activity;

impl<'a> Descent<'a> {
    pub fn fight(&mut self, rng: &mut Rng) -> Alive<'a> {
        let mut foe = Foe::appear(self.depth, self.params, rng);
        let threat = foe.threat();
        self.counts.fights += 1;
        trace!(
            self.trace,
            "  fights {}, {} HP{}",
            foe.monster.name,
            foe.hp,
            if self.is_dark() { ", in the dark" } else { "" }
        );
        if self.is_dark() {
            self.monster_phase(&mut foe, rng)?;
        }
        for _ in 0..self.params.max_rounds {
            let got_away = self.act(&mut foe, threat, rng);
            if foe.is_dead() {
                self.counts.kills += 1;
                self.gain_xp(foe.monster.xp);
            } else if got_away {
                self.counts.fled += 1;
            } else {
                self.monster_phase(&mut foe, rng)?;
            }
            self.pass(1, Activity::Fight)?;
            if foe.is_dead() || got_away {
                return Ok(());
            }
        }
        self.counts.fled += 1;
        trace!(self.trace, "    the rounds run out");
        Ok(())
    }

    /// Attacks, drinks or flees, and says whether the adventurer got away.
    fn act(&mut self, foe: &mut Foe, threat: f64, rng: &mut Rng) -> bool {
        if !self.is_in_danger(threat) {
            self.attack(foe, rng);
            return false;
        }
        if let Some(dose) = self.choose_dose(threat) {
            self.drink(dose);
            return false;
        }
        let got_away = rng.chance(self.params.flee_chance * 10.0 / foe.monster.speed as f64);
        trace!(self.trace, "    the adventurer {}", if got_away { "flees" } else { "fails to flee" });
        got_away
    }

    fn is_in_danger(&self, threat: f64) -> bool {
        let (params, hp) = (self.params, self.hp as f64);
        threat > 0.0 && (100.0 * hp <= params.danger_pct * self.max_hp as f64 || hp <= params.danger_rounds * threat)
    }

    fn attack(&mut self, foe: &mut Foe, rng: &mut Rng) {
        let params = self.params;
        let weakness = if self.hunger < params.weak_below { params.weak_penalty } else { 0 };
        let darkness = if self.is_dark() { params.dark_penalty } else { 0 };
        let to_hit = self.level - weakness - darkness;
        let swing = Swing { to_hit, weapon: self.pack.weapon, bonus: self.pack.weapon_bonus - weakness };
        let drawn = foe.suffer(&swing, rng, self.trace);
        if self.pack.vampire_ring {
            self.vampire_pool += params.vampire_share * drawn;
            let earned = self.vampire_pool.take_all(Amount::whole(100));
            self.heal(earned);
        }
    }

    fn monster_phase(&mut self, foe: &mut Foe<'a>, rng: &mut Rng) -> Alive<'a> {
        let cause = if self.is_dark() { Cause::Darkness } else { Cause::Combat };
        for damage in (0..foe.start_phase()).filter_map(|_| foe.attack(rng)) {
            self.counts.damage_taken += damage;
            trace!(self.trace, "    {} deals {damage}: adventurer {}", foe.monster.name, (self.hp - damage).max(0));
            self.hurt(damage, Death { cause, killer: Some(foe.monster) })?;
        }
        Ok(())
    }

    fn gain_xp(&mut self, xp: i64) {
        self.xp += xp;
        while self.xp >= self.xp_for_next_level() {
            self.xp -= self.xp_for_next_level();
            self.level += 1;
            self.max_hp += self.params.level_hp.roll(&mut self.seed.fork("level", self.level as u64)).max(0);
            self.hp = self.max_hp;
            trace!(self.trace, "  reaches level {}: {} HP", self.level, self.hp);
        }
    }

    fn xp_for_next_level(&self) -> i64 {
        self.params.xp_factor * self.level * (self.level + 1)
    }
}
