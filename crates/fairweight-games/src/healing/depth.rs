//! Everything that depends on the depth alone, worked out once.

use fairweight_core::{ParamError, Rng};

use super::Params;
use super::amount::Amount;
use super::items::Catalog;
use super::params::Mode;
use super::tables::Monster;

/// Forgives the rounding of formulas whose exact value lies on a boundary.
const SLACK: f64 = 1e-9;

#[derive(Debug)]
pub struct Depth {
    pub number: i64,
    pub turns_per_hp: Amount,
    /// The percent of spawns that each of the catalog's kinds takes.
    percents: Vec<f64>,
    monsters: Vec<Monster>,
    monster_weights: Vec<f64>,
}

impl Depth {
    pub fn new(number: i64, params: &Params, catalog: &Catalog) -> Result<Self, ParamError> {
        let monsters = monsters_at(number, params)?;
        Ok(Self {
            number,
            turns_per_hp: turns_per_hp(number, params)?,
            percents: spawn_percents(number, params, catalog)?,
            monster_weights: monsters.iter().map(|monster| monster.weight).collect(),
            monsters,
        })
    }

    /// An index into the catalog's kinds, of which the last is `other`.
    pub fn spawn_item(&self, rng: &mut Rng) -> usize {
        let draw = 100.0 * rng.float();
        let mut sum = 0.0;
        let passes_draw = |percent: &f64| {
            sum += percent;
            sum > draw
        };
        self.percents.iter().position(passes_draw).unwrap_or(self.percents.len() - 1)
    }

    /// A row of `potions`, in proportion to its rate, if any spawns here.
    pub fn pick_potion(&self, params: &Params, rng: &mut Rng) -> Option<usize> {
        let percents = &self.percents[..params.potions.len()];
        percents.iter().any(|percent| *percent > 0.0).then(|| rng.weighted(percents))
    }

    pub fn pick_monster(&self, rng: &mut Rng) -> &Monster {
        &self.monsters[rng.weighted(&self.monster_weights)]
    }
}

fn turns_per_hp(depth: i64, params: &Params) -> Result<Amount, ParamError> {
    let quicker_by = Amount::from((depth as f64 * params.regen_slope + SLACK).floor());
    let turns = if params.new_regen { params.regen_min.max(params.regen_base - quicker_by) } else { params.regen_base };
    if turns < Amount::ONE {
        let mend = if params.new_regen { "regen_min" } else { "regen_base" };
        return Err(format!("1 HP would take {turns} turns at depth {depth}; make `{mend}` at least 1").into());
    }
    Ok(turns)
}

fn spawn_percents(depth: i64, params: &Params, catalog: &Catalog) -> Result<Vec<f64>, ParamError> {
    let mut percents = Vec::new();
    for kind in &catalog.kinds {
        let (name, percent) = (&kind.name, kind.item.percent_at(depth, params));
        if percent < -SLACK {
            let mend = format!("raise `{name}_pct` or `{name}_slope`");
            return Err(format!("{name} would be {percent:.2}% of spawns at depth {depth}; {mend}").into());
        }
        percents.push(percent);
    }
    let sum: f64 = percents.iter().sum();
    if sum > 100.0 + SLACK {
        let mend = "lower `heal_rate_scale` or an item's `_pct`";
        return Err(format!("spawn rates add up to {sum:.2}% at depth {depth}, which is over 100%; {mend}").into());
    }
    Ok(percents)
}

fn monsters_at(depth: i64, params: &Params) -> Result<Vec<Monster>, ParamError> {
    let (lowest, highest) = (depth - params.rank_below, depth + params.rank_above);
    let lives_here = |monster: &&Monster| monster.weight > 0.0 && (lowest..=highest).contains(&monster.rank);
    let monsters: Vec<Monster> = params.monsters.values().filter(lives_here).cloned().collect();
    let is_fought_in = match params.mode {
        Mode::Run => depth <= params.last_depth,
        Mode::Combat => depth == params.at_depth,
        Mode::Spawn => false,
    };
    if is_fought_in && monsters.is_empty() {
        let cause = format!("depth {depth} has no monster: none of rank {lowest} to {highest} has a weight above 0");
        return Err(format!("{cause}; add one to `monsters`, or raise `rank_below` or `rank_above`").into());
    }
    Ok(monsters)
}
