//! Dice: rolled for a game, and worked out exactly for a designer.

mod roll;
mod sum;

pub use roll::{Dice, DiceError};
