//! Plays trials. Each way to reach a game is a [`Backend`]; the engine spreads seeds over its workers.

mod arm;
mod backend;
mod cluster;
mod difference;
mod engine;
pub mod interrupt;
mod luau;
mod open;
mod panics;
mod process;
mod record;
mod record_writer;
mod rust_game;
mod seeds;
mod turns;
mod whole_results;

pub use arm::Arm;
pub use backend::{Backend, Pacing, PlayError, Setup, Worker};
pub use cluster::Cluster;
pub use difference::difference;
pub use engine::{Engine, Job, Lane, Progress, STACK_BYTES, Task};
pub use luau::Luau;
pub use open::{CompiledGame, open};
pub use process::{Process, Server};
pub use record::{Datum, Layout, Record, Slot};
pub use rust_game::RustGame;
pub use seeds::Seeds;
pub use turns::RustTurnGame;
pub use whole_results::{Played, Traced};
