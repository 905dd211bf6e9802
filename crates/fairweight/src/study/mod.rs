//! Reads a study and checks it, once, at the edge.
