//! The `fairweight` command.

fn main() {}
