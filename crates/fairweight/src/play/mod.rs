//! Plays trials. Each way to reach a game is a [`Backend`]; the engine spreads seeds over its workers.

mod backend;
mod luau;
mod panics;
mod process;
mod record;
mod record_writer;
mod rust_game;
mod turns;

pub use backend::{Backend, Pacing, PlayError, Setup, Worker};
pub use luau::Luau;
pub use process::Process;
pub use record::{Datum, Layout, Record, Slot};
pub use rust_game::RustGame;
pub use turns::RustTurnGame;
