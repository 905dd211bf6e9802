//! The two small experiments at one depth: some spawns, and one fight.

use fairweight_core::{Rng, Trace, trace};

use super::Healing;
use super::depth::Depth;
use super::foe::{Foe, Swing};
use super::outcome::{Combat, Spawns};

impl Healing {
    pub(super) fn sample_spawns(&self, depth: &Depth, rng: &mut Rng, trace: &mut Trace) -> Spawns {
        let kinds = &self.catalog.kinds;
        let mut counts: Vec<_> = kinds.iter().map(|kind| (kind.name.clone(), 0)).collect();
        let mut first = None;
        for _ in 0..self.params.spawns {
            let kind = depth.spawn_item(rng);
            trace!(trace, "Depth {} spawns {}", depth.number, kinds[kind].name);
            counts[kind].1 += 1;
            first.get_or_insert_with(|| kinds[kind].name.clone());
        }
        let healing = counts[..self.params.potions.len()].iter().map(|(_, count)| count).sum();
        Spawns { item: first.unwrap_or_default(), healing, counts }
    }

    /// The adventurer attacks every round, and cannot die.
    pub(super) fn sample_combat(&self, depth: &Depth, rng: &mut Rng, trace: &mut Trace) -> Combat {
        let params = &self.params;
        let level = if params.fight_level == 0 { depth.number } else { params.fight_level };
        let swing = Swing { to_hit: level, weapon: &params.fight_weapon, bonus: 0 };
        let mut foe = Foe::appear(depth, params, rng);
        trace!(trace, "Depth {}: level {level} against {}, {} HP", depth.number, foe.monster.name, foe.hp);

        let (mut rounds, mut hits_taken, mut damage_taken) = (0, 0, 0);
        while rounds < params.max_rounds {
            rounds += 1;
            foe.suffer(&swing, rng, trace);
            if foe.is_dead() {
                break;
            }
            for damage in (0..foe.start_phase()).filter_map(|_| foe.attack(rng)) {
                hits_taken += 1;
                damage_taken += damage;
                trace!(trace, "    {} deals {damage}", foe.monster.name);
            }
        }

        let potion_roll = self.sample_potion(depth, &mut rng.fork("potion", 0));
        trace!(trace, "The fight cost {damage_taken} HP, and a potion would heal {potion_roll}");
        let covered = potion_roll >= damage_taken;
        let coverage = if covered { 1.0 } else { potion_roll as f64 / damage_taken as f64 };
        let rng = &mut rng.fork("typical", 0);
        let note_damage = (0..rng.int(params.note_hits_min, params.note_hits_max)).map(|_| foe.damage(rng)).sum();
        Combat { rounds, hits_taken, damage_taken, potion_roll, covered, coverage, note_damage }
    }

    fn sample_potion(&self, depth: &Depth, rng: &mut Rng) -> i64 {
        let row = depth.pick_potion(&self.params, rng);
        row.map_or(0, |row| self.catalog.doses[row].dice.scaled(self.params.heal_power_scale, rng))
    }
}
