//! An adventurer goes down 26 depths of a roguelike, spending potions, food and light to stay alive.
//!
//! `mode` picks the experiment: a whole `run`, some item `spawn`s, or one `combat`.

mod amount;
mod depth;
mod descent;
mod fight;
mod foe;
mod items;
mod outcome;
mod pack;
mod params;
mod recovery;
mod samples;
mod tables;
#[cfg(test)]
mod tests;
mod turns;

use fairweight_core::{Game, ParamError, Rng, Trace};
pub use outcome::Outcome;
pub use params::Params;

use crate::StudyFiles;
use depth::Depth;
use descent::Descent;
use items::Catalog;
use outcome::ByMode;
use params::Mode;

/// The bundled study. It holds every default, so [`Params`] has none of its own.
pub const STUDY: StudyFiles = &[
    ("balance.toml", include_str!("../../studies/healing/balance.toml")),
    ("potions.csv", include_str!("../../studies/healing/potions.csv")),
    ("monsters.csv", include_str!("../../studies/healing/monsters.csv")),
    ("weapons.csv", include_str!("../../studies/healing/weapons.csv")),
    ("stated.csv", include_str!("../../studies/healing/stated.csv")),
    ("typical.csv", include_str!("../../studies/healing/typical.csv")),
];

const DEEPEST: i64 = 26;

/// One economy of potions, regeneration and supplies.
#[derive(Debug)]
pub struct Healing {
    params: Params,
    catalog: Catalog,
    /// From depth 1 to [`DEEPEST`].
    depths: Vec<Depth>,
    /// The most uneventful turns that pass in one go. Tests set it to 1, to show that it changes nothing.
    longest_stretch: i64,
}

impl Game for Healing {
    type Params = Params;
    type Outcome = Outcome;

    fn new(params: Params) -> Result<Self, ParamError> {
        params.check()?;
        let catalog = Catalog::new(&params)?;
        let depths = (1..=DEEPEST).map(|number| Depth::new(number, &params, &catalog)).collect::<Result<_, _>>()?;
        Ok(Self { params, catalog, depths, longest_stretch: 1_000_000 })
    }

    fn play(&self, rng: &mut Rng, trace: &mut Trace) -> Outcome {
        let sampled = &self.depths[self.params.at_depth as usize - 1];
        Outcome(match self.params.mode {
            Mode::Run => ByMode::Run(Descent::new(self, rng, trace).play()),
            Mode::Spawn => ByMode::Spawn(self.sample_spawns(sampled, rng, trace)),
            Mode::Combat => ByMode::Combat(self.sample_combat(sampled, rng, trace)),
        })
    }
}
