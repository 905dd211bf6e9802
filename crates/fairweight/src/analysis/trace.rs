//! Replays one trial.

use std::sync::Arc;

use crate::error::{Replay, Result};
use crate::play::{Arm, Traced};
use crate::session::Session;

#[derive(Debug, Clone)]
pub struct Story {
    pub seed: u32,
    pub replay: Replay,
    pub traced: Traced,
    pub warnings: Vec<String>,
}

/// `seats` takes the place of the first seat order.
pub fn trace(session: &Session, seed: u32, seats: &[String]) -> Result<Story> {
    let arms = session.chosen_arms(&[])?;
    let mut warnings = Vec::new();
    if let [first, _, ..] = &arms[..] {
        let scenario =
            session.study.scenarios[first.cell.scenario].name.iter().map(|name| format!("--scenario {name}"));
        let flags: Vec<String> =
            scenario.chain(first.cell.axes.iter().map(|(axis, value)| format!("--cell {axis}={value}"))).collect();
        // A top level with no matrix has no flag to name it, so its replay commands have none either.
        if !flags.is_empty() {
            let (count, which) = (arms.len(), flags.join(" "));
            warnings.push(format!(
                "this is the first of {count} cells ({which}); choose another with --cell or --scenario"
            ));
        }
    }
    let mut cell = arms[0].cell.clone();
    if !seats.is_empty() {
        cell.orders = Arc::new(vec![seats.to_vec()]);
    }
    let arm = Arc::new(Arm::new(cell, session.study.seed));
    let traced = session.engine()?.trace(&arm, 0, seed)?;
    warnings.extend(session.warnings());
    Ok(Story { seed, replay: arm.replay(0), traced, warnings })
}
