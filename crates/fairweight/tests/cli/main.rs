//! Drives the real program, as a user would. One binary, so that it is linked once.

mod formats;
mod dice;
mod support;
mod table;
