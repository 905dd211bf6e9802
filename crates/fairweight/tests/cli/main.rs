//! Drives the real program, as a user would. One binary, so that it is linked once.

mod dice;
mod formats;
mod support;
mod table;
