//! The fairweight lab.
#![allow(dead_code, unused_imports)]

mod error;
mod play;
mod report;
mod study;
mod verdict;
