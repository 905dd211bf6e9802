//! The one place that knows the bundled games and starters by name.

mod programs;
mod scripts;

use std::sync::Arc;

use fairweight_games::{StudyFiles, deepfall, expedition, healing};

use crate::play::{CompiledGame, RustGame, RustTurnGame};

#[derive(Debug)]
pub struct BundledGame {
    pub name: &'static str,
    pub study: StudyFiles,
    pub backend: CompiledGame,
}

pub static GAMES: &[BundledGame] = &[
    BundledGame {
        name: "expedition",
        study: expedition::STUDY,
        backend: || Arc::new(RustGame::<expedition::Expedition>::default()),
    },
    BundledGame {
        name: "healing",
        study: healing::STUDY,
        backend: || Arc::new(RustGame::<healing::Healing>::default()),
    },
    BundledGame {
        name: "deepfall",
        study: deepfall::STUDY,
        backend: || Arc::new(RustTurnGame::<deepfall::Deepfall>::default()),
    },
];

/// A small game to start one's own from.
pub struct Starter {
    pub name: &'static str,
    /// The path and text of each file that `init` writes.
    pub files: fn() -> Vec<(&'static str, String)>,
}

pub static STARTERS: &[Starter] = &[
    Starter { name: "luau", files: scripts::luau },
    Starter { name: "luau-turns", files: scripts::luau_turns },
    Starter { name: "python", files: programs::python },
    Starter { name: "node", files: programs::node },
    Starter { name: "rust", files: programs::rust },
];

pub fn game(name: &str) -> Option<&'static BundledGame> {
    GAMES.iter().find(|game| game.name == name)
}

pub fn game_names() -> Vec<&'static str> {
    GAMES.iter().map(|game| game.name).collect()
}

/// All that `init --from` takes.
pub fn template_names() -> Vec<&'static str> {
    STARTERS.iter().map(|starter| starter.name).chain(game_names()).collect()
}

/// The files that `init --from NAME` writes.
pub fn template(name: &str) -> Option<Vec<(&'static str, String)>> {
    let from_game = || game(name).map(|game| owned(game.study));
    STARTERS.iter().find(|starter| starter.name == name).map(|starter| (starter.files)()).or_else(from_game)
}

fn owned(files: StudyFiles) -> Vec<(&'static str, String)> {
    files.iter().map(|(path, text)| (*path, (*text).to_owned())).collect()
}
