//! What each command shows.

pub mod check;
pub mod groups;
pub mod run;
pub mod trace;
pub mod verdicts;
