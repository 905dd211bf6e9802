//! One run, depth by depth.
//!
//! Each depth, fight, item spot, meal and level forks its own generator, so two economies played on
//! one seed meet the same dungeon.

use fairweight_core::{Rng, Trace, trace};
use smol_str::SmolStr;

use super::amount::Amount;
use super::depth::Depth;
use super::outcome::{Cause, Counts, DepthRow, Run};
use super::pack::Pack;
use super::recovery::Wanderers;
use super::tables::Monster;
use super::turns::Upkeep;
use super::{Healing, Params};

pub struct Descent<'a> {
    pub game: &'a Healing,
    pub params: &'a Params,
    /// Never drawn from, only forked.
    pub seed: &'a Rng,
    pub trace: &'a mut Trace,

    pub level: i64,
    pub xp: i64,
    pub hp: i64,
    pub max_hp: i64,
    /// Counts down: 0 is starving.
    pub hunger: Amount,
    pub fuel: Amount,
    pub regen_counter: Amount,
    pub vampire_pool: Amount,
    pub pack: Pack<'a>,
    pub upkeep: Upkeep,

    pub depth: &'a Depth,
    pub wanderers: Wanderers,
    /// For this depth.
    pub counts: Counts,
    /// For the depths before it.
    pub totals: Counts,
}

#[derive(Clone, Copy)]
pub struct Death<'a> {
    pub cause: Cause,
    pub killer: Option<&'a Monster>,
}

/// `?` stops the run the moment that the adventurer dies.
pub type Alive<'a, T = ()> = Result<T, Death<'a>>;

impl<'a> Descent<'a> {
    pub fn new(game: &'a Healing, seed: &'a Rng, trace: &'a mut Trace) -> Self {
        let params = &game.params;
        let pack = Pack::new(game);
        Self {
            game,
            params,
            seed,
            trace,
            level: 1,
            xp: 0,
            hp: params.start_hp,
            max_hp: params.start_hp,
            hunger: params.start_hunger,
            fuel: params.start_fuel,
            regen_counter: Amount::ZERO,
            vampire_pool: Amount::ZERO,
            upkeep: Upkeep::new(params, &pack),
            pack,
            depth: &game.depths[0],
            wanderers: Wanderers::new(seed, 1),
            counts: Counts::default(),
            totals: Counts::default(),
        }
    }

    pub fn play(mut self) -> Run {
        let Healing { params, catalog, depths, .. } = self.game;
        for kind in catalog.kinds.iter().filter(|kind| kind.item.is_held_at_start(params)) {
            self.pick_up(kind, &mut self.seed.fork("start", 0));
        }
        let depths = &depths[..params.last_depth as usize];
        let mut rows = Vec::with_capacity(depths.len());
        let death = depths.iter().find_map(|depth| {
            let (level, max_hp) = (self.level, self.max_hp);
            let death = self.explore(depth).err();
            rows.push(self.close_row(level, max_hp, death));
            death
        });
        self.finish(death, rows)
    }

    fn explore(&mut self, depth: &'a Depth) -> Alive<'a> {
        let params = self.params;
        self.enter(depth);
        let rng = &mut self.seed.fork("depth", depth.number as u64);
        let steps = rng.int(params.steps_min, params.steps_max);
        let mut spots = rng.int(params.items_min, params.items_max);
        let present = (params.monsters_base + params.monsters_per_depth * depth.number).min(params.monsters_max);
        let mut monsters = (0..present).map(|_| i64::from(rng.chance(params.meet_chance))).sum::<i64>();

        let events = monsters + spots;
        let stride = steps / (events + 1);
        for events_left in (1..=events).rev() {
            self.walk(stride)?;
            // Drawing from what is left shuffles the events without a list.
            if rng.int(1, events_left) <= monsters {
                monsters -= 1;
                self.fight(&mut rng.fork("fight", monsters as u64))?;
                self.recover()?;
            } else {
                spots -= 1;
                self.search(&mut rng.fork("spot", spots as u64));
            }
        }
        self.walk(steps - stride * events)
    }

    fn enter(&mut self, depth: &'a Depth) {
        self.depth = depth;
        self.wanderers = Wanderers::new(self.seed, depth.number);
        trace!(
            self.trace,
            "Depth {}: level {}, {} of {} HP, hunger {:.0}, fuel {:.0}, rations {}, doses {}",
            depth.number,
            self.level,
            self.hp,
            self.max_hp,
            self.hunger,
            self.fuel,
            self.pack.rations,
            self.pack.dose_count()
        );
    }

    fn search(&mut self, rng: &mut Rng) {
        if rng.chance(if self.is_dark() { self.params.dark_find_chance } else { self.params.find_chance }) {
            self.pick_up(&self.game.catalog.kinds[self.depth.spawn_item(rng)], rng);
        }
    }

    pub fn is_dark(&self) -> bool {
        self.fuel == Amount::ZERO
    }

    /// Heals up to `max_hp`, and says how much that was.
    pub fn heal(&mut self, amount: i64) -> i64 {
        let gained = amount.min(self.max_hp - self.hp);
        self.hp += gained;
        gained
    }

    pub fn hurt(&mut self, damage: i64, death: Death<'a>) -> Alive<'a> {
        self.hp -= damage;
        if self.hp <= 0 { Err(death) } else { Ok(()) }
    }

    fn close_row(&mut self, level: i64, max_hp: i64, death: Option<Death>) -> DepthRow {
        let counts = std::mem::take(&mut self.counts);
        self.totals.add(&counts);
        DepthRow {
            depth: self.depth.number,
            level,
            max_hp,
            died: death.is_some(),
            death_cause: death.map_or(Cause::None, |death| death.cause),
            damage_per_fight: (counts.fights > 0).then(|| counts.damage_taken as f64 / counts.fights as f64),
            counts,
        }
    }

    fn finish(self, death: Option<Death>, depths: Vec<DepthRow>) -> Run {
        let (depth, turns) = (self.depth.number, self.totals.turns);
        let death_cause = death.map_or(Cause::None, |death| death.cause);
        let killer = death.and_then(|death| death.killer).map_or(SmolStr::new_static("none"), |foe| foe.name.clone());
        match death_cause {
            Cause::None => trace!(self.trace, "Won, after {turns} turns"),
            Cause::Starvation => trace!(self.trace, "Starved at depth {depth}, after {turns} turns"),
            Cause::Combat => trace!(self.trace, "Killed by {killer} at depth {depth}, after {turns} turns"),
            Cause::Darkness => {
                trace!(self.trace, "Killed in the dark by {killer} at depth {depth}, after {turns} turns")
            }
        }
        Run {
            won: death.is_none(),
            depth,
            death_cause,
            death_depth: death.map(|_| depth),
            killer,
            level: self.level,
            max_hp: self.max_hp,
            totals: self.totals,
            depths,
        }
    }
}
