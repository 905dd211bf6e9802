//! What each command shows.

pub mod check;
pub mod compare;
pub mod dice;
pub mod doctor;
pub mod groups;
pub mod run;
pub mod table;
pub mod trace;
pub mod tune;
pub mod verdicts;
