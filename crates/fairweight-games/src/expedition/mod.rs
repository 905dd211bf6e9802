//! A hero tries to last a fortnight in one zone of a dungeon crawl, against monsters, rising threat
//! and dwindling supplies.
//!
//! This is the example to copy. [`Game::new`] checks the parameters and looks up every name, once a
//! cell; [`Game::play`] then does nothing but roll dice, and allocates nothing.

mod abilities;
mod fight;
mod hero;
mod journey;
mod outcome;
mod params;
mod roster;
mod supplies;
mod tables;
#[cfg(test)]
mod tests;

use fairweight_core::{Game, ParamError, Rng, Trace};
pub use outcome::Outcome;
pub use params::Params;

use crate::StudyFiles;
use crate::limits::look_up;
use hero::Hero;
use journey::Journey;
use roster::Roster;
use tables::{Tier, Zone};

/// The bundled study. It holds every default, so [`Params`] has none of its own.
pub const STUDY: StudyFiles = &[
    ("balance.toml", include_str!("../../studies/expedition/balance.toml")),
    ("zones.csv", include_str!("../../studies/expedition/zones.csv")),
    ("tiers.csv", include_str!("../../studies/expedition/tiers.csv")),
    ("classes.csv", include_str!("../../studies/expedition/classes.csv")),
    ("rosters.csv", include_str!("../../studies/expedition/rosters.csv")),
    ("monsters.csv", include_str!("../../studies/expedition/monsters.csv")),
];

/// One class of hero in one zone.
#[derive(Debug)]
pub struct Expedition {
    params: Params,
    zone: Zone,
    tier: Tier,
    hero: Hero,
    roster: Roster,
}

impl Game for Expedition {
    type Params = Params;
    type Outcome = Outcome;

    fn new(params: Params) -> Result<Self, ParamError> {
        params.check()?;
        let zone = *look_up("zone", &params.zone, "zones", &params.zones)?;
        let tier = *look_up(format_args!("zones.{}.tier", params.zone), &zone.tier, "tiers", &params.tiers)?;
        let class = look_up("class", &params.class, "classes", &params.classes)?;
        let hero = Hero::new(&params, class, tier.level);
        let roster = Roster::new(&params, &zone)?;
        Ok(Self { params, zone, tier, hero, roster })
    }

    fn play(&self, rng: &mut Rng, trace: &mut Trace) -> Outcome {
        Journey::new(self, trace).travel(rng)
    }
}
