//! A trial's result in each mode. Each field's name is what a study's measures call it.

use serde::ser::SerializeStruct;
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

#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    pub won: bool,
    pub depth: i64,
    pub death_cause: Cause,
    pub death_depth: Option<i64>,
    pub killer: SmolStr,
    pub level: i64,
    pub max_hp: i64,
    pub totals: Counts,
    pub depths: Vec<DepthRow>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct DepthRow {
    pub depth: i64,
    /// On entering, as is `max_hp`.
    pub level: i64,
    pub max_hp: i64,
    pub died: bool,
    pub death_cause: Cause,
    pub damage_per_fight: Option<f64>,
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

/// Declares the counts once, along with the ways to add them up and to write them out.
macro_rules! counts {
    ($($name:ident: $type:ty,)+) => {
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub struct Counts {
            $(pub $name: $type,)+
        }

        impl Counts {
            const FIELDS: usize = [$(stringify!($name)),+].len();

            fn write<S: SerializeStruct>(&self, record: &mut S) -> Result<(), S::Error> {
                $(record.serialize_field(stringify!($name), &self.$name)?;)+
                Ok(())
            }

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

// These two are written out because `#[serde(flatten)]` would copy some 700 field names a run.

impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Run", 8 + Counts::FIELDS)?;
        record.serialize_field("won", &self.won)?;
        record.serialize_field("depth", &self.depth)?;
        record.serialize_field("death_cause", &self.death_cause)?;
        record.serialize_field("death_depth", &self.death_depth)?;
        record.serialize_field("killer", &self.killer)?;
        record.serialize_field("level", &self.level)?;
        record.serialize_field("max_hp", &self.max_hp)?;
        self.totals.write(&mut record)?;
        record.serialize_field("depths", &self.depths)?;
        record.end()
    }
}

impl Serialize for DepthRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("DepthRow", 6 + Counts::FIELDS)?;
        record.serialize_field("depth", &self.depth)?;
        record.serialize_field("level", &self.level)?;
        record.serialize_field("max_hp", &self.max_hp)?;
        record.serialize_field("died", &self.died)?;
        record.serialize_field("death_cause", &self.death_cause)?;
        record.serialize_field("damage_per_fight", &self.damage_per_fight)?;
        self.counts.write(&mut record)?;
        record.end()
    }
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
