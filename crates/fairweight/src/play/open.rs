//! From a study's `[game]` to the backend that plays it.

use std::path::Path;
use std::sync::Arc;

use super::{Backend, Luau, Process};
use crate::error::InputError;
use crate::study::{Route, Study};

/// Makes the backend of a game that is compiled in.
pub type CompiledGame = fn() -> Arc<dyn Backend>;

/// `own` is the game of a user's program. It takes the place of a `command`, which is how the plain
/// `fairweight` reaches that same game.
pub fn open(study: &Study, own: Option<CompiledGame>) -> Result<Option<Arc<dyn Backend>>, InputError> {
    let folder = study.origin.folder().unwrap_or(Path::new("."));
    let Some((route, place)) = &study.game.route else { return Ok(own.map(|game| game())) };
    let placed = |error: InputError| if error.place.is_some() { error } else { error.at(place) };
    Ok(Some(match (route, own) {
        (Route::Builtin(builtin), _) => (builtin.backend)(),
        (Route::Command(_), Some(game)) => game(),
        (Route::Command(command), None) => {
            Arc::new(Process::open(command, folder, study.game.timeout).map_err(placed)?)
        }
        (Route::Script(script), _) => {
            Arc::new(Luau::open(&folder.join(script), folder, study.game.timeout).map_err(placed)?)
        }
    }))
}
