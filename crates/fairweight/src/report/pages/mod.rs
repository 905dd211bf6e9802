//! What each command shows.

pub mod check;
pub mod compare;
pub mod dice;
pub mod doctor;
pub mod explain;
mod explain_words;
mod frontier;
pub mod groups;
pub mod history;
pub mod run;
pub mod sweep;
mod sweep_charts;
pub mod table;
pub mod trace;
pub mod tune;
pub mod verdicts;
