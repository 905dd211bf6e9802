//! Reads a study and checks it, once, at the edge.

pub mod apply;
pub mod sheet;
pub mod text;
