//! What the adventurer carries: picking it up, and using it.

use fairweight_core::{Rng, trace};

use super::Healing;
use super::amount::Amount;
use super::descent::Descent;
use super::items::{Item, Kind};
use super::tables::Roll;
use super::turns::Upkeep;

pub struct Pack<'a> {
    pub weapon: &'a Roll,
    pub weapon_bonus: i64,
    pub rations: i64,
    pub regen_ring: bool,
    pub vampire_ring: bool,
    pub sustenance_ring: bool,
    pub warm_cloak: bool,
    /// How many are held of each of the catalog's doses.
    doses: Vec<i64>,
    torches: i64,
    lanterns: i64,
    flasks: i64,
    has_lantern: bool,
}

impl<'a> Pack<'a> {
    pub fn new(game: &'a Healing) -> Self {
        Self {
            weapon: &game.params.start_weapon,
            weapon_bonus: 0,
            rations: game.params.start_rations,
            regen_ring: false,
            vampire_ring: false,
            sustenance_ring: false,
            warm_cloak: false,
            doses: vec![0; game.catalog.doses.len()],
            torches: game.params.start_torches,
            lanterns: 0,
            flasks: 0,
            has_lantern: false,
        }
    }

    pub fn dose_count(&self) -> i64 {
        self.doses.iter().sum()
    }
}

impl Descent<'_> {
    pub fn pick_up(&mut self, kind: &Kind, rng: &mut Rng) {
        let (pack, counts) = (&mut self.pack, &mut self.counts);
        match kind.item {
            Item::Potion(row) => pack.doses[row] += 1,
            Item::Wand => pack.doses[self.params.potions.len()] += self.params.wand_charges,
            Item::Food => pack.rations += 1,
            Item::Torch => pack.torches += 1,
            Item::Oil => pack.flasks += 1,
            Item::Lantern => (pack.lanterns, pack.has_lantern) = (pack.lanterns + 1, true),
            Item::RegenRing => pack.regen_ring = true,
            Item::VampireRing => pack.vampire_ring = true,
            Item::SustenanceRing => pack.sustenance_ring = true,
            Item::WarmCloak => pack.warm_cloak = true,
            Item::Weapon | Item::Other => {}
        }
        counts.potions_found += i64::from(matches!(kind.item, Item::Potion(_)));
        counts.food_found += i64::from(kind.item == Item::Food);
        counts.light_found += i64::from(matches!(kind.item, Item::Torch | Item::Oil | Item::Lantern));
        match kind.item {
            Item::Other => {}
            Item::Weapon => self.try_weapon(rng),
            Item::Potion(_) => trace!(self.trace, "  finds a potion: {}", kind.name),
            _ => trace!(self.trace, "  finds {}", kind.name),
        }
        if matches!(kind.item, Item::RegenRing | Item::SustenanceRing | Item::WarmCloak) {
            self.upkeep = Upkeep::new(self.params, &self.pack);
        }
        if self.is_dark() {
            self.relight();
        }
    }

    fn try_weapon(&mut self, rng: &mut Rng) {
        let (weapon, bonus) = self.game.catalog.roll_weapon(self.depth.number, rng);
        let is_better = weapon.dice.mean + bonus as f64 > self.pack.weapon.mean + self.pack.weapon_bonus as f64;
        if is_better {
            (self.pack.weapon, self.pack.weapon_bonus) = (&weapon.dice, bonus);
        }
        let verb = if is_better { "wields" } else { "leaves" };
        trace!(self.trace, "  {verb} {} ({}{bonus:+})", weapon.name, weapon.dice);
    }

    pub fn eat(&mut self) {
        let meals_so_far = self.totals.rations_eaten + self.counts.rations_eaten;
        let ration = self.seed.fork("meal", meals_so_far as u64).int(self.params.ration_min, self.params.ration_max);
        self.hunger = self.params.hunger_max.min(self.hunger + Amount::whole(ration));
        self.pack.rations -= 1;
        self.counts.rations_eaten += 1;
        trace!(self.trace, "  eats a ration: hunger {:.0}", self.hunger);
    }

    pub fn relight(&mut self) {
        let (pack, params) = (&mut self.pack, self.params);
        let (held, fuel, name) = match pack {
            Pack { torches: held @ 1.., .. } => (held, params.torch_fuel, "a torch"),
            Pack { lanterns: held @ 1.., .. } => (held, params.lantern_fuel, "a lantern"),
            Pack { flasks: held @ 1.., has_lantern: true, .. } => (held, params.oil_fuel, "a flask of oil"),
            _ => return,
        };
        *held -= 1;
        self.fuel = fuel;
        self.counts.lights_used += 1;
        trace!(self.trace, "  lights {name}");
    }

    /// Of the held doses that would heal more than `must_beat`: the weakest that would heal the
    /// adventurer fully, or else the strongest.
    pub fn choose_dose(&self, must_beat: f64) -> Option<usize> {
        let missing = (self.max_hp - self.hp) as f64;
        let strength = |dose: &usize| self.game.catalog.doses[*dose].strength;
        let eligible = (0..self.pack.doses.len())
            .filter(|dose| self.pack.doses[*dose] > 0 && strength(dose).min(missing) > must_beat);
        // `min_by` keeps the first of equals, both times.
        let weakest_enough = eligible
            .clone()
            .filter(|dose| strength(dose) >= missing)
            .min_by(|a, b| strength(a).total_cmp(&strength(b)));
        weakest_enough.or_else(|| eligible.min_by(|a, b| strength(b).total_cmp(&strength(a))))
    }

    pub fn drink(&mut self, index: usize) {
        let dose = &self.game.catalog.doses[index];
        let rng = &mut self.seed.fork("dose", (self.totals.doses_used + self.counts.doses_used) as u64);
        let gained = self.heal(dose.dice.scaled(self.params.heal_power_scale, rng));
        self.pack.doses[index] -= 1;
        self.counts.doses_used += 1;
        self.counts.hp_from_doses += gained;
        trace!(self.trace, "    a dose of {} heals {gained}: adventurer {}", dose.name, self.hp);
    }
}
