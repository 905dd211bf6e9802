//! Plays trials. Each way to reach a game is a [`Backend`]; the engine spreads seeds over its workers.

mod arm;
mod backend;
mod cluster;
mod difference;
mod engine;
mod fingerprint;
mod in_process;
mod lock;
mod protocol;
mod setup;
mod survey;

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
pub use backend::{Backend, Done, Pacing, PlayError, Worker};
pub use cluster::Cluster;
pub use difference::difference;
pub use engine::{Engine, Job, Lane, Progress, STACK_BYTES, Task};
pub use open::{CompiledGame, open};
pub use process::Process;
pub use protocol::Server;
pub use record::{Datum, Layout, Record, Slot};
pub use seeds::Seeds;
pub use setup::Setup;
pub use survey::{FieldKind, Survey};
pub use whole_results::{Played, Traced};
