//! Everything that can be found.

use fairweight_core::{ParamError, Rng};
use smol_str::SmolStr;

use super::Params;
use super::tables::{Economy, Rarity, Roll, Weapon};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Item {
    /// Its row in `potions`.
    Potion(usize),
    Food,
    Torch,
    Oil,
    Lantern,
    Weapon,
    RegenRing,
    Wand,
    VampireRing,
    SustenanceRing,
    WarmCloak,
    Other,
}

/// In the order in which they spawn, after the potions.
const NOT_POTIONS: [(&str, Item); 11] = [
    ("food", Item::Food),
    ("torch", Item::Torch),
    ("oil", Item::Oil),
    ("lantern", Item::Lantern),
    ("weapon", Item::Weapon),
    ("regen_ring", Item::RegenRing),
    ("wand", Item::Wand),
    ("vampire_ring", Item::VampireRing),
    ("sustenance_ring", Item::SustenanceRing),
    ("warm_cloak", Item::WarmCloak),
    ("other", Item::Other),
];

const RARITIES: [(&str, Rarity); 3] =
    [("common", Rarity::Common), ("uncommon", Rarity::Uncommon), ("rare", Rarity::Rare)];

#[derive(Debug, Clone)]
pub struct Kind {
    pub name: SmolStr,
    pub item: Item,
}

/// One drink of a potion, or one charge of the wand.
#[derive(Debug)]
pub struct Dose {
    pub name: SmolStr,
    pub dice: Roll,
    /// What it heals on average.
    pub strength: f64,
}

#[derive(Debug)]
pub struct Catalog {
    /// In spawn order.
    pub kinds: Vec<Kind>,
    /// One for each row of `potions`, and then the wand's.
    pub doses: Vec<Dose>,
    /// By rarity.
    weapons: Vec<Vec<Weapon>>,
}

impl Catalog {
    pub fn new(params: &Params) -> Result<Self, ParamError> {
        let reserved = NOT_POTIONS.map(|(name, _)| name).into_iter().chain(["item", "healing"]);
        if let Some(name) = reserved.into_iter().find(|name| params.potions.contains_key(*name)) {
            return Err(
                format!("a potion cannot be called '{name}', which names a field of the result; rename it").into()
            );
        }
        let potions = params.potions.keys().enumerate().map(|(row, name)| (name.as_str(), Item::Potion(row)));
        let doses = params.potions.iter().map(|(name, potion)| (name.as_str(), &potion.dice));
        let dose = |(name, dice): (&str, &Roll)| Dose {
            name: name.into(),
            dice: dice.clone(),
            strength: params.heal_power_scale * dice.mean,
        };
        Ok(Self {
            kinds: potions.chain(NOT_POTIONS).map(|(name, item)| Kind { name: name.into(), item }).collect(),
            doses: doses.chain([("wand", &params.wand_dice)]).map(dose).collect(),
            weapons: RARITIES.into_iter().map(|rarity| weapons_of(rarity, params)).collect::<Result<_, _>>()?,
        })
    }

    /// A weapon and its bonus. Both get better with depth.
    pub fn roll_weapon(&self, depth: i64, rng: &mut Rng) -> (&Weapon, i64) {
        let d = depth as f64;
        let rarity =
            rng.weighted(&[(70.0 - 1.54 * d).max(30.0), (25.0 + 0.58 * d).min(40.0), (5.0 + 0.96 * d).min(30.0)]);
        let weapon = rng.pick(&self.weapons[rarity]);
        let rare = i64::from(weapon.rarity == Rarity::Rare);
        (weapon, rng.int(depth / 9 + rare, (5 * depth / 26 + rare).min(5)))
    }
}

fn weapons_of((name, rarity): (&str, Rarity), params: &Params) -> Result<Vec<Weapon>, ParamError> {
    let weapons: Vec<Weapon> = params.weapons.values().filter(|weapon| weapon.rarity == rarity).cloned().collect();
    if weapons.is_empty() {
        return Err(format!("the table `weapons` has no {name} weapon; add a row of that rarity").into());
    }
    Ok(weapons)
}

impl Item {
    /// The percent of spawns at this depth that are this item. `Other` gets whatever is left over.
    pub fn percent_at(self, depth: i64, params: &Params) -> f64 {
        let supply =
            |percent: f64, slope: f64| if params.new_supplies { percent + depth as f64 * slope } else { percent };
        let from = |first_depth: i64, percent: f64| if depth >= first_depth { percent } else { 0.0 };
        let economy = if params.new_potions { Economy::Redesign } else { Economy::Before };
        match self {
            Self::Potion(row) if params.potions[row].economy == economy => {
                params.heal_rate_scale * params.potions[row].percent_at(depth)
            }
            Self::Potion(_) | Self::Other => 0.0,
            Self::Food => supply(params.food_pct, params.food_slope),
            Self::Torch => supply(params.torch_pct, params.torch_slope),
            Self::Oil => supply(params.oil_pct, params.oil_slope),
            Self::Lantern if depth < params.lantern_late_depth => from(params.lantern_depth, params.lantern_early_pct),
            Self::Lantern => from(params.lantern_depth, params.lantern_late_pct),
            Self::Weapon => params.weapon_pct,
            Self::RegenRing => from(params.regen_ring_depth, params.regen_ring_pct),
            Self::Wand => from(params.wand_depth, params.wand_pct),
            Self::VampireRing => from(params.vampire_ring_depth, params.vampire_ring_pct),
            Self::SustenanceRing => from(params.sustenance_ring_depth, params.sustenance_ring_pct),
            Self::WarmCloak => from(params.warm_cloak_depth, params.warm_cloak_pct),
        }
    }

    pub fn is_held_at_start(self, params: &Params) -> bool {
        match self {
            Self::RegenRing => params.regen_ring_start,
            Self::Wand => params.wand_start,
            Self::VampireRing => params.vampire_ring_start,
            Self::SustenanceRing => params.sustenance_ring_start,
            Self::WarmCloak => params.warm_cloak_start,
            _ => false,
        }
    }
}
