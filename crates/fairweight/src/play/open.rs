//! From a study's `[game]` to the backend that plays it.

use std::sync::Arc;

use fairweight_core::{Game, TurnGame};

use super::luau::Luau;
use super::rust_game::RustGame;
use super::turns::RustTurnGame;
use super::{Backend, Process};
use crate::bundled::FromGame;
use crate::error::InputError;
use crate::study::{Route, Study};

/// Makes the backend of a game that is compiled in.
pub type CompiledGame = fn() -> Arc<dyn Backend>;

impl FromGame for CompiledGame {
    fn of_game<G: Game>() -> Self {
        || Arc::new(RustGame::<G>::default())
    }

    fn of_turn_game<G: TurnGame>() -> Self {
        || Arc::new(RustTurnGame::<G>::default())
    }
}

/// `own` is the game of a user's program. It takes the place of a `command`, which is how the plain
/// `fairweight` reaches that same game.
pub fn open(study: &Study, own: Option<CompiledGame>) -> Result<Option<Arc<dyn Backend>>, InputError> {
    let folder = study.origin.folder();
    let Some((route, place)) = &study.game.route else { return Ok(own.map(|game| game())) };
    let placed = |error: InputError| error.or_at(place);
    Ok(Some(match (route, own) {
        (Route::Builtin(builtin), _) => builtin.code::<CompiledGame>()(),
        (Route::Command(_), Some(game)) => game(),
        (Route::Command(command), None) => {
            Arc::new(Process::open(command, folder, study.game.timeout).map_err(placed)?)
        }
        (Route::Script(script), _) => {
            Arc::new(Luau::open(&folder.join(script), folder, study.game.timeout).map_err(placed)?)
        }
    }))
}
