//! The one place that knows the bundled games and starters by name.

mod games;
mod starters;

use fairweight_games::StudyFiles;
pub use games::{BundledGame, FromGame};
use starters::STARTERS;

/// The path and text of each file that `init` writes.
pub type Files = Vec<(&'static str, String)>;

/// All that `init --from` takes.
pub fn template_names() -> Vec<&'static str> {
    STARTERS.iter().map(|starter| starter.name).chain(BundledGame::names()).collect()
}

pub fn template(name: &str) -> Option<Files> {
    let from_game = || BundledGame::named(name).map(|game| owned(game.study()));
    STARTERS.iter().find(|starter| starter.name == name).map(|starter| (starter.files)()).or_else(from_game)
}

fn owned(files: StudyFiles) -> Files {
    files.iter().map(|(path, text)| (*path, (*text).to_owned())).collect()
}
