//! Which levers can touch which cells.
//!
//! A lever on one row of a table probably leaves alone the cells that name another row. That guess is
//! tested on shared seeds. A wrong one would slow the search, but cannot mislead the proof.

use std::sync::Arc;

use indexmap::IndexSet;

use super::space::{Dial, Space};
use crate::error::{Error, Result};
use crate::play::Arm;
use crate::session::Session;
use crate::study::{Cell, paths};

const TEST_CELLS: usize = 2;
const TEST_SEEDS: u64 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tie {
    Direct,
    /// The lever is on another row than the cell's, as a rival's is.
    Indirect,
}

/// For each cell, the dials that touch it.
pub type Wiring = Vec<Vec<(usize, Tie)>>;

/// Also returns how many games the test took, which is at most `allowance`.
pub fn trace(session: &Session, space: &Space, arms: &[Arc<Arm>], allowance: u64) -> Result<(Wiring, u64)> {
    let ties = |arm: &Arc<Arm>| space.dials.iter().map(|dial| guess(&arm.cell, dial)).enumerate().collect();
    let mut wiring: Wiring = arms.iter().map(ties).collect();
    let table = |dial: usize| paths::root(&space.dials[dial].path);
    let mut games = 0;
    let families: IndexSet<(usize, &str)> = (arms.iter().zip(&wiring))
        .flat_map(|(arm, ties)| ties.iter().map(move |tie| (arm.cell.scenario, *tie)))
        .filter(|(_, (_, tie))| *tie == Tie::Indirect)
        .map(|(scenario, (dial, _))| (scenario, table(dial)))
        .collect();
    for (scenario, name) in families {
        let is_suspect = |(dial, tie): &(usize, Tie)| *tie == Tie::Indirect && table(*dial) == name;
        let cells: Vec<usize> = (0..arms.len())
            .filter(|cell| arms[*cell].cell.scenario == scenario && wiring[*cell].iter().any(is_suspect))
            .collect();
        let mut is_apart = true;
        for &cell in cells.iter().step_by(cells.len().div_ceil(TEST_CELLS)) {
            let suspects: Vec<usize> = wiring[cell].iter().filter(|tie| is_suspect(tie)).map(|tie| tie.0).collect();
            let cost = 2 * TEST_SEEDS * arms[cell].orders() as u64;
            is_apart &= games + cost <= allowance;
            if is_apart {
                games += cost;
                is_apart = is_untouched(session, space, &arms[cell], &suspects)?;
            }
        }
        for cell in cells.into_iter().filter(|_| is_apart) {
            wiring[cell].retain(|tie| !is_suspect(tie));
        }
    }
    Ok((wiring, games))
}

fn guess(cell: &Cell, dial: &Dial) -> Tie {
    let mut steps = dial.path.split('.');
    let (Some(table), Some(row)) = (steps.next().and_then(|name| cell.params.child(name)), steps.next()) else {
        return Tie::Direct;
    };
    let named: Vec<String> = cell.axes.values().map(ToString::to_string).collect();
    let names_a_row = named.iter().any(|name| table.child(name).is_some());
    if names_a_row && !named.iter().any(|name| name == row) { Tie::Indirect } else { Tie::Direct }
}

/// Whether the cell's results stay the same when all of these dials go to their far ends.
fn is_untouched(session: &Session, space: &Space, arm: &Arc<Arm>, dials: &[usize]) -> Result<bool> {
    let mut point = space.home();
    for &at in dials {
        let dial = &space.dials[at];
        point[at] = if dial.home - dial.min > dial.max - dial.home { dial.min } else { dial.max };
    }
    let play = |arm: &Arc<Arm>| session.engine()?.results(arm, arm.seeds_at(0..TEST_SEEDS));
    let moved = session.arms(&[arm.cell.scenario], &space.setting(&point)).and_then(|stages| {
        let twin = stages.iter().flat_map(|(_, arms)| arms).find(|twin| twin.cell.axes == arm.cell.axes);
        twin.map(play).transpose()
    });
    match moved {
        Ok(moved) => Ok(moved == Some(play(arm)?)),
        Err(Error::Input(_) | Error::Rejected(_)) => Ok(false),
        Err(error) => Err(error),
    }
}
