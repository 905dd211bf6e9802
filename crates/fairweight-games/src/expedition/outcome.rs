//! A trial's result. Each field's name is what a study's measures call it.

use serde::Serialize;
use smol_str::SmolStr;

use super::Params;
use super::supplies::SupplyState;

/// How one expedition went.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    pub(super) outcome: Ending,
    pub(super) days: u64,
    pub(super) threat: i64,
    pub(super) band: ThreatBand,
    pub(super) worst_supply: SupplyState,
    pub(super) encounters: u32,
    pub(super) xp: i64,
    pub(super) coin: f64,
    // These are `None` unless the hero died, so measures that use them count only deaths.
    pub(super) killer: Option<SmolStr>,
    pub(super) killer_elite: Option<bool>,
    pub(super) night_retreat: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Complete,
    Death,
    Starved,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreatBand {
    Quiet,
    Stirring,
    Alert,
    Hostile,
    Siege,
}

impl ThreatBand {
    pub fn of(threat: i64, params: &Params) -> Self {
        match threat {
            _ if threat >= params.siege_at => Self::Siege,
            _ if threat >= params.hostile_at => Self::Hostile,
            _ if threat >= params.alert_at => Self::Alert,
            _ if threat >= params.stirring_at => Self::Stirring,
            _ => Self::Quiet,
        }
    }
}
