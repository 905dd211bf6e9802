//! Ctrl-C, as a flag that long work looks at.

use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Asks for a stop, and says whether one was asked for already.
pub fn request() -> bool {
    REQUESTED.swap(true, Ordering::SeqCst)
}

pub fn is_requested() -> bool {
    REQUESTED.load(Ordering::SeqCst)
}
