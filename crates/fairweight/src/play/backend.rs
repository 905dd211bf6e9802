//! The one interface behind which a Rust game, a script, a child process and a cluster all sit.

use std::any::Any;
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fairweight_core::value::Value;

use super::Record;
use crate::error::{Fault, InputError};

/// A way to play one game.
pub trait Backend: Send + Sync {
    /// Called on the thread that will use the worker. A worker that has returned an error is dropped.
    fn worker(&self) -> Result<Box<dyn Worker>, PlayError>;

    /// Text that changes when the game's code does, and holds no path.
    fn fingerprint(&self) -> String;

    /// The top-level parameters that the game reads, if it can tell.
    fn parameter_names(&self) -> Option<Vec<String>> {
        None
    }

    /// The bounds of a field that fairweight makes itself, such as a seat's `win`.
    fn known_range(&self, _table: Option<&str>, _field: &str) -> Option<(f64, f64)> {
        None
    }

    /// What the output must say about the trials played so far.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    fn pacing(&self) -> Pacing {
        Pacing::default()
    }

    /// Ends whatever is running, from another thread, and for good: on Ctrl-C, and when the engine is dropped.
    fn stop(&self) {}
}

/// How the engine should hand out work. It never affects an answer.
#[derive(Debug, Clone, Copy)]
pub struct Pacing {
    /// How long one call of [`Worker::play`] should take, to hide its fixed cost.
    pub batch: Duration,
    /// How many workers to run at once, where that is not the number of cores.
    pub workers: Option<usize>,
    /// Whether the backend stops a hung trial itself. If not, the engine gives up on the worker.
    pub keeps_time: bool,
}

impl Default for Pacing {
    fn default() -> Self {
        Self { batch: Duration::from_millis(2), workers: None, keeps_time: false }
    }
}

/// One thread's copy of the game.
pub trait Worker {
    /// For each seed in order: clears `record`, writes the result into it and calls `done`.
    /// Stops early, with `Ok`, if `done` breaks.
    fn play(
        &mut self,
        setup: &Setup,
        seeds: &[u32],
        record: &mut Record,
        done: &mut dyn FnMut(&Record) -> ControlFlow<()>,
    ) -> Result<(), PlayError>;

    /// Plays one trial with tracing on. `events` keeps what was told before a fault, too.
    fn trace(
        &mut self,
        setup: &Setup,
        seed: u32,
        record: &mut Record,
        events: &mut Vec<Value>,
    ) -> Result<(), PlayError>;
}

#[derive(Debug, Clone)]
pub enum PlayError {
    /// The game cannot start: a missing program, or a script that does not parse.
    Input(InputError),
    /// The game refuses these parameters.
    Rejected(String),
    Fault(Fault),
}

impl PlayError {
    pub fn fault(seed: u32, cause: impl Into<String>) -> Self {
        Self::Fault(Fault { seed: Some(seed), cause: cause.into(), ..Fault::default() })
    }
}

/// How many values of parameters all setups together keep prepared. A game has its own copy of
/// every table, so ten thousand cells of a large one would not fit in memory.
const MOST_VALUES_KEPT: usize = 10_000_000;
static VALUES_KEPT: AtomicUsize = AtomicUsize::new(0);

type Prepared = Result<Arc<dyn Any + Send + Sync>, PlayError>;

thread_local! {
    /// The id of the last setup past that limit that this thread played, and what was made of it.
    static LATEST: RefCell<Option<(u64, Prepared)>> = const { RefCell::new(None) };
}

/// The parameters of a run of trials: one cell in one seat order.
#[derive(Debug)]
pub struct Setup {
    /// Unique in this process, so that a worker can cache what it makes of the parameters.
    pub id: u64,
    /// Always a map.
    pub params: Value,
    /// With its share of [`VALUES_KEPT`]; `None` if there was no room.
    kept: OnceLock<Option<(Prepared, usize)>>,
}

impl Setup {
    pub fn new(params: Value) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), params, kept: OnceLock::new() }
    }

    /// What `prepare` makes of the parameters. While there is room, it is made once and shared by all workers.
    pub fn prepared<T: Any + Send + Sync>(
        &self,
        prepare: impl Fn(&Value) -> Result<T, PlayError>,
    ) -> Result<Arc<T>, PlayError> {
        let make = || -> Prepared { Ok(Arc::new(prepare(&self.params)?)) };
        let shared = match self.kept.get_or_init(|| self.reserve().map(|values| (make(), values))) {
            Some((shared, _)) => shared.clone(),
            None => {
                let latest = LATEST.take().filter(|(id, _)| *id == self.id);
                let shared = latest.map_or_else(make, |(_, shared)| shared);
                LATEST.set(Some((self.id, shared.clone())));
                shared
            }
        };
        shared?.downcast().or_else(|_| prepare(&self.params).map(Arc::new))
    }

    fn reserve(&self) -> Option<usize> {
        let values = self.params.size();
        let with_these = |kept| (kept < MOST_VALUES_KEPT).then_some(kept + values);
        VALUES_KEPT.fetch_update(Ordering::Relaxed, Ordering::Relaxed, with_these).ok().map(|_| values)
    }
}

impl Drop for Setup {
    fn drop(&mut self) {
        if let Some(Some((_, values))) = self.kept.get() {
            VALUES_KEPT.fetch_sub(*values, Ordering::Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setup_with_no_room_is_prepared_again_only_after_another() {
        let crowded_out = |number| {
            let setup = Setup::new(Value::Int(number));
            setup.kept.get_or_init(|| None);
            setup
        };
        let prepared = |setup: &Setup| setup.prepared(|params| Ok(params.clone())).unwrap();
        let (one, two) = (crowded_out(1), crowded_out(2));
        let first = prepared(&one);
        assert!(Arc::ptr_eq(&first, &prepared(&one)));
        assert_eq!(*prepared(&two), Value::Int(2));
        assert_eq!(Arc::strong_count(&first), 1);
        assert_eq!(*prepared(&one), Value::Int(1));
    }
}
