//! From results to numbers. A [`Plan`] says which measures are wanted of which cells, and a
//! [`Sample`] plays them. Results are never kept: each streams into its cell's [`Tally`].

mod compile;
mod missing;
mod node;
mod observer;
mod plan;
mod planner;
mod probe;
mod reading;
mod sample;
mod slips;
mod tally;

pub use observer::{Batch, Observer};
pub use plan::{Part, Plan, Question, Request};
pub use reading::{Estimate, Reading};
pub use sample::{Group, Sample};
pub use tally::{Tally, Witness};
