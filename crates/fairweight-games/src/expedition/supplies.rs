//! What the hero eats, and how bad the shortage is.

use serde::Serialize;

use super::Expedition;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SupplyState {
    Normal,
    Rationing,
    Severe,
    Starving,
}

impl Expedition {
    /// The supplies that one day uses up.
    pub(super) fn meal(&self, threat: i64, under_siege: bool) -> f64 {
        let params = &self.params;
        let harsh = if params.harsh_burn { self.tier.harsh_mult } else { 1.0 };
        let factor = if under_siege {
            harsh.max(params.siege_burn)
        } else if threat >= params.hostile_at {
            harsh
        } else {
            1.0
        };
        self.tier.burn * factor * params.burn_pct / 100.0
    }

    pub(super) fn supply_state(&self, left: f64) -> SupplyState {
        // Half a millionth of slack rounds to six decimals: ten meals of 0.1 leave nothing, not 1e-16.
        const SLACK: f64 = 0.000_000_5;
        let is_below = |percent: f64| left + SLACK < self.params.supplies * percent / 100.0;
        if left < SLACK {
            SupplyState::Starving
        } else if is_below(self.params.severe_pct) {
            SupplyState::Severe
        } else if is_below(self.params.rationing_pct) {
            SupplyState::Rationing
        } else {
            SupplyState::Normal
        }
    }
}

impl SupplyState {
    /// How the trace remarks on it.
    pub fn remark(self) -> &'static str {
        match self {
            Self::Normal => "",
            Self::Rationing => " (rationing)",
            Self::Severe => " (severe: no rest)",
            Self::Starving => " (starving)",
        }
    }
}
