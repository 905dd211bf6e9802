//! Plays a Luau script, in one sandboxed VM a thread.
//!
//! The script loads once in each VM. `snapshot.luau` then makes every trial start from that moment, so
//! nothing that one trial does can reach the next.

mod contract;
mod data;
mod limits;
mod log;
mod natives;
mod rng;
mod snapshots;
mod sources;
mod stack;
#[cfg(test)]
mod tests;
mod turn_rules;
mod vm;
mod worker;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use self::sources::Sources;
use self::worker::LuauWorker;
use super::in_process::InProcess;
use super::turns::{self, Peeking};
use super::{Backend, Pacing, PlayError, Worker};
use crate::error::InputError;

pub struct Luau {
    sources: Arc<Sources>,
    /// For one trial.
    timeout: Duration,
    stopped: Arc<AtomicBool>,
    turn_based: bool,
    peeking: Peeking,
}

impl Luau {
    /// Loads the script once, to see that it is a game. It may require the files in `folder`.
    pub fn open(script: &Path, folder: &Path, timeout: Duration) -> Result<Self, InputError> {
        let sources = Arc::new(Sources::open(script, folder)?);
        let luau = Self { sources, timeout, stopped: Arc::default(), turn_based: false, peeking: Peeking::default() };
        Ok(Self { turn_based: LuauWorker::new(&luau)?.is_turn_based(), ..luau })
    }
}

impl Backend for Luau {
    fn worker(&self) -> Result<Box<dyn Worker>, PlayError> {
        Ok(Box::new(InProcess(LuauWorker::new(self).map_err(PlayError::Input)?)))
    }

    fn fingerprint(&self) -> String {
        self.sources.fingerprint()
    }

    fn known_range(&self, table: Option<&str>, field: &str) -> Option<(f64, f64)> {
        turns::known_range(table, field).filter(|_| self.turn_based)
    }

    fn warnings(&self) -> Vec<String> {
        self.peeking.warnings()
    }

    fn pacing(&self) -> Pacing {
        Pacing { keeps_time: true, ..Pacing::default() }
    }

    fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }
}
