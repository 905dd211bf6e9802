//! Dice: rolled for a game, and worked out exactly for a designer.
//!
//! Every mention of dice is a roll of its own, so the parts of an expression are independent and
//! its distribution is built from theirs.

mod budget;
mod combine;
mod counts;
mod distribution;
mod lookup;
mod roll;
mod solver;
mod statistic;
mod sum;
mod tally;
mod term;

pub use distribution::{Cut, Distribution, Row};
pub use roll::{Dice, DiceError};
pub use solver::distribution;
pub(crate) use statistic::statistic;
pub use statistic::{Analysis, analyse};
