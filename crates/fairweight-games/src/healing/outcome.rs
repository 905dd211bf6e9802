//! A trial's result in each mode. Each field's name is what a study's measures call it.

use serde::{Serialize, Serializer};
use smol_str::SmolStr;

use super::amount::Amount;

/// How one trial went. Its fields depend on `mode`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Outcome(pub(super) ByMode);

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ByMode {
    Run(Run),
    Spawn(Spawns),
    Combat(Combat),
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Run {
    pub won: bool,
    pub depth: i64,
    pub death_cause: Cause,
    pub death_depth: Option<i64>,
    pub killer: SmolStr,
    pub level: i64,
    pub max_hp: i64,
    #[serde(flatten)]
    pub totals: Counts,
    pub depths: Vec<DepthRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DepthRow {
    pub depth: i64,
    /// On entering, as is `max_hp`.
    pub level: i64,
    pub max_hp: i64,
    pub died: bool,
    pub death_cause: Cause,
    pub damage_per_fight: Option<f64>,
    #[serde(flatten)]
    pub counts: Counts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    None,
    Combat,
    Starvation,
    Darkness,
}

/// Declares the counts once, along with the way to add them up.
macro_rules! counts {
    ($($name:ident: $type:ty,)+) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
        pub struct Counts {
            $(pub $name: $type,)+
        }

        impl Counts {
            pub fn add(&mut self, other: &Self) {
                $(self.$name += other.$name;)+
            }
        }
    };
}

counts! {
    potions_found: i64,
    food_found: i64,
    light_found: i64,
    doses_used: i64,
    hp_from_doses: i64,
    hp_from_regen: i64,
    rests: i64,
    turns: i64,
    rest_turns: i64,
    starved_turns: i64,
    dark_turns: i64,
    rations_eaten: i64,
    lights_used: i64,
    hunger_spent: Amount,
    fuel_spent: Amount,
    fights: i64,
    wanderers: i64,
    kills: i64,
    fled: i64,
    damage_taken: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Spawns {
    /// The first one's kind.
    pub item: SmolStr,
    pub healing: i64,
    /// A field for each kind.
    #[serde(flatten, serialize_with = "as_fields")]
    pub counts: Vec<(SmolStr, i64)>,
}

fn as_fields<S: Serializer>(counts: &[(SmolStr, i64)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counts.iter().map(|(name, count)| (name, count)))
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Combat {
    pub rounds: i64,
    pub hits_taken: i64,
    pub damage_taken: i64,
    pub potion_roll: i64,
    pub covered: bool,
    pub coverage: f64,
    /// The design note's idea of a typical combat: a few of this monster's hits.
    pub note_damage: i64,
}
