//! Makes a change smaller: fewer levers first, and then shorter moves.

use fairweight_core::Rng;

use super::goal::{ROOM, Standing};
use super::model::{Model, Region};
use super::rig::{GLANCE, Outlook, Rig, Searched};
use super::search::{Climb, Trail, is_better, seems_better};
use super::space::{self, Point};

/// What a unit of change costs once a passing setting is in hand.
const THRIFT: f64 = 0.2;
/// Doing without a lever is tried if no promise is predicted to fall further short of its room than this.
const HOPE: f64 = 0.1;
/// Reworking stops once it has cost this many times the games of the search.
const EFFORT: u64 = 8;
const MAX_PULLS: usize = 8;

/// From a setting where every promise has its room to a smaller one where that is still so.
pub fn trim(rig: &mut Rig<'_>, trail: &mut Trail) -> Searched<()> {
    let allowance = rig.games + (EFFORT * rig.games).clamp(20_000, 500_000);
    for _ in 0..2 {
        let cost = rig.space.cost(&trail.best);
        for dial in least_needed_first(rig, &trail.best) {
            if trail.best[dial] != rig.space.dials[dial].home {
                do_without(rig, trail, dial, rig.games < allowance)?;
            }
        }
        if rig.space.cost(&trail.best) > cost - 0.5 {
            break;
        }
    }
    let here = rig.learn(&trail.best);
    rework(rig, trail, &here, None)?;
    rig.space.moved(&trail.best).into_iter().try_for_each(|dial| pull_back(rig, trail, dial))
}

fn least_needed_first(rig: &mut Rig<'_>, point: &[f64]) -> Vec<usize> {
    let here = rig.learn(point);
    let model = Model::new(rig, &here);
    let loss_without = |dial| model.predict(&rig.space.without(point, dial)).iter().map(|each| each.penalty).sum();
    let mut dials: Vec<(usize, f64)> = rig.space.moved(point).into_iter().map(|at| (at, loss_without(at))).collect();
    dials.sort_by(|a, b| a.1.total_cmp(&b.1));
    dials.into_iter().map(|(dial, _)| dial).collect()
}

/// Puts one dial back. If it is missed, the others may make up for it.
fn do_without(rig: &mut Rig<'_>, trail: &mut Trail, dial: usize, may_rework: bool) -> Searched<()> {
    let point = rig.space.without(&trail.best, dial);
    if !rig.look(&point, &vec![2 * GLANCE; rig.orders.len()])? {
        return Ok(());
    }
    if rig.settle(&point, 1.5)? {
        trail.push(rig, &point);
    } else if may_rework {
        let there = rig.learn(&point);
        rework(rig, trail, &there, Some(dial))?;
    }
    Ok(())
}

/// Looks for a passing setting near `from` that costs less than the best, and leaves the `banned` dial alone.
fn rework(rig: &mut Rig<'_>, trail: &mut Trail, from: &Outlook, banned: Option<usize>) -> Searched<()> {
    let (mut rng, cost) = (Rng::new(rig.rng.bits()), rig.space.cost(&trail.best));

    let region = |is_free, radius| Region { radius, thrift: THRIFT, is_free, fences: Vec::new() };
    let model = Model::new(rig, from);
    let is_hopeful = |point: &Point| {
        let has_hope = |standing: &Standing| standing.room > rig.need(standing.goal) - HOPE;
        rig.space.cost(point) < cost - 0.02 && model.predict(point).iter().all(has_hope)
    };
    let freedoms = [rig.space.is_moved(&from.point), (0..from.point.len()).map(|at| Some(at) != banned).collect()];
    let optimum = |is_free| model.optimum(&from.point, &region(is_free, 1.0), Some(&mut rng));
    let Some(start) = freedoms.into_iter().map(optimum).find(is_hopeful) else { return Ok(()) };
    let region = Region { thrift: THRIFT / 2.0, ..region(rig.space.is_moved(&start), 0.3) };
    if !rig.look(&start, &vec![2 * GLANCE; rig.orders.len()])? {
        return Ok(());
    }
    let climb = Climb { region, patience: 2.0, max_steps: 5, seeds: 4.0 * GLANCE as f64 };
    let (end, is_good) = climb.run(rig, start, &mut |_, _| {})?;
    if is_good && rig.space.cost(&end) < cost {
        trail.push(rig, &end);
    }
    Ok(())
}

/// Makes sure of the best setting, and mends it if need be with the levers that it already moves.
pub fn secure(rig: &mut Rig<'_>, trail: &mut Trail) -> Searched<bool> {
    let region = Region { radius: 0.2, is_free: rig.space.is_moved(&trail.best), ..Climb::new(rig).region };
    let climb = Climb { region, patience: 3.0, max_steps: 8, seeds: 16.0 * GLANCE as f64 };
    let (end, is_good) = climb.run(rig, trail.best.clone(), &mut |_, _| {})?;
    if is_good {
        trail.push(rig, &end);
    }
    Ok(is_good)
}

/// Takes a dial back as far as leaves room, by halving.
fn pull_back(rig: &mut Rig<'_>, trail: &mut Trail, at: usize) -> Searched<()> {
    let dial = &rig.space.dials[at];
    let mut too_far = dial.home;
    for _ in 0..if dial.is_ordered { MAX_PULLS } else { 0 } {
        let (here, middle) = (rig.assess(&trail.best), dial.snap((trail.best[at] + too_far) / 2.0));
        let value = if dial.has_step { middle } else { dial.rounded(middle) };
        if value == too_far || value == trail.best[at] {
            break;
        }
        let point = space::with(&here.point, at, value);
        let is_hopeful = leaves_room(rig, &here, &Model::new(rig, &here).predict(&point));
        if is_hopeful && rig.look(&point, &vec![2 * GLANCE; rig.orders.len()])? && rig.settle(&point, 1.0)? {
            trail.push(rig, &point);
        } else {
            too_far = value;
        }
    }
    Ok(())
}

/// A setting on the very edge of its room is slow to prove, and an aim is not given up for a shorter move.
fn leaves_room(rig: &Rig<'_>, here: &Outlook, predicted: &[Standing]) -> bool {
    predicted.iter().zip(&here.standings).all(|(then, now)| {
        let has_aim = rig.goal(then.goal).is_some_and(|goal| goal.row.band.aim.is_some());
        then.penalty <= now.penalty + 0.01 || !has_aim && then.depth >= ROOM + 0.03
    })
}

/// From the nearest setting to one as near, without the levers that are not shown to help.
pub fn prune(rig: &mut Rig<'_>, trail: &mut Trail) -> Searched<()> {
    let (nearest, home) = (trail.best.clone(), rig.space.home());
    if !is_better(rig, &nearest, &home, 3.0)? {
        trail.push(rig, &home);
        return Ok(());
    }
    let here = rig.learn(&nearest);
    let wanted = rig.wanted(&here, 4.0, rig.session.study.trials.max(1_000));
    for dial in least_needed_first(rig, &nearest) {
        let point = rig.space.without(&trail.best, dial);
        let is_worth_a_look =
            rig.look(&point, &vec![2 * GLANCE; wanted.len()])? && !seems_better(rig, &nearest, &point, 4.0);
        if is_worth_a_look && rig.look(&point, &wanted)? && !seems_better(rig, &nearest, &point, 1.5) {
            let there = rig.assess(&point);
            let is_kept = |then: &Standing| then.depth > 0.0 || here.of(then.goal).is_none_or(|now| now.depth <= 0.0);
            if there.standings.iter().all(is_kept) {
                trail.push(rig, &point);
            }
        }
    }
    Ok(())
}
