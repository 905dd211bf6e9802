//! What each command works out, as plain data.

pub mod run;
pub mod table;
pub mod trace;
