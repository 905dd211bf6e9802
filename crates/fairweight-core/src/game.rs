use std::fmt;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Rng, Trace};

/// A game that plays itself from start to end.
pub trait Game: Sized + Send + Sync + 'static {
    /// The study's parameters and tables. Field names match in any case. A table with a key
    /// arrives as a map in file order, and any other as a list.
    type Params: DeserializeOwned;

    /// One trial's result: a struct of numbers, booleans, strings, unit enums and `Option`s of
    /// them. A `Vec` of such structs is a child table.
    type Outcome: Serialize;

    /// Checks the parameters and works out whatever all trials share. Called once a cell.
    fn new(params: Self::Params) -> Result<Self, ParamError>;

    /// Plays one trial. The outcome must depend on nothing but the parameters and `rng`.
    fn play(&self, rng: &mut Rng, trace: &mut Trace) -> Self::Outcome;
}

/// Why a game refuses its parameters. Name the parameter, and say what to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParamError(String);

impl From<String> for ParamError {
    fn from(message: String) -> Self {
        Self(message)
    }
}

impl From<&str> for ParamError {
    fn from(message: &str) -> Self {
        Self(message.to_owned())
    }
}

impl fmt::Display for ParamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ParamError {}
