//! Makes a change smaller: fewer levers first, and then shorter moves.

use fairweight_core::Rng;

use super::goal::{ROOM, Standing};
use super::model::{Model, Region};
use super::rig::{Outlook, Rig, Searched};
use super::search::{Climb, Trail, is_better, seems_better};
use super::space::{self, Point};

/// What a unit of change costs once a passing setting is in hand.
const THRIFT: f64 = 0.2;
/// Doing without a lever is tried if no promise is predicted to fall further short of its room than this.
const HOPE: f64 = 0.1;
const MAX_PULLS: usize = 20;

/// From a setting where every promise has its room to a smaller one where that is still so.
pub fn trim(rig: &mut Rig<'_>, trail: &mut Trail) -> Searched<()> {
    for round in 0..2 {
        let cost = rig.space.cost(&trail.best);
        let mut moved = rig.space.moved(&trail.best);
        let distance = |at: &usize| rig.space.dials[*at].cost(trail.best[*at]);
        moved.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        for dial in moved.into_iter().map(Some).chain([None]) {
            if dial.is_none_or(|dial| trail.best[dial] != rig.space.dials[dial].home) {
                do_without(rig, trail, dial, round == 0)?;
            }
        }
        if rig.space.cost(&trail.best) > cost - 0.5 {
            break;
        }
    }
    rig.space.moved(&trail.best).into_iter().try_for_each(|dial| pull_back(rig, trail, dial))
}

/// Puts one dial back, or none, and lets the others make up for it. With `may_swap`, an unmoved one may step in.
fn do_without(rig: &mut Rig<'_>, trail: &mut Trail, dial: Option<usize>, may_swap: bool) -> Searched<()> {
    let here = rig.learn(&trail.best);
    let from = dial.map_or_else(|| here.point.clone(), |dial| rig.space.without(&here.point, dial));
    let is_free = (0..from.len()).map(|at| may_swap && Some(at) != dial || from[at] != rig.space.dials[at].home);
    let mut region = Region { radius: 1.0, thrift: THRIFT, is_free: is_free.collect(), fences: Vec::new() };
    let (mut rng, cost) = (Rng::new(rig.rng.bits()), rig.space.cost(&here.point));
    let model = Model::new(rig, &here);
    let is_hopeful = |point: &Point| {
        let has_hope = |standing: &Standing| standing.depth > rig.need(standing.goal) - HOPE;
        rig.space.cost(point) < cost - 0.02 && model.predict(point).iter().all(has_hope)
    };
    let mut candidates = vec![model.optimum(&from, &region, Some(&mut rng))];
    if !is_hopeful(&candidates[0]) {
        (0..from.len()).for_each(|at| region.is_free[at] = from[at] != rig.space.dials[at].home);
        candidates = vec![model.optimum(&from, &region, Some(&mut rng))];
    }
    let Some(start) = candidates.into_iter().find(is_hopeful) else { return Ok(()) };
    let wanted = rig.wanted(&here, 1.0, u64::MAX);
    if !rig.look(&start, &wanted)? {
        return Ok(());
    }
    let is_free = start.iter().zip(&rig.space.dials).map(|(value, dial)| *value != dial.home).collect();
    let region = Region { radius: 0.3, thrift: THRIFT / 2.0, is_free, ..region };
    let climb = Climb { region, patience: 2.0, max_steps: 5, seeds: f64::from(u32::MAX) };
    let (end, is_good) = climb.run(rig, start, &mut |_, _| {})?;
    if is_good && rig.space.cost(&end) < cost {
        trail.push(rig, &end);
    }
    Ok(())
}

/// Takes a dial back by whole steps, for as long as that leaves room.
fn pull_back(rig: &mut Rig<'_>, trail: &mut Trail, at: usize) -> Searched<()> {
    let dial = &rig.space.dials[at];
    for _ in 0..if dial.is_ordered && dial.has_step { MAX_PULLS } else { 0 } {
        let (here, value) = (rig.assess(&trail.best), trail.best[at]);
        let stride = dial.step.max(dial.span() / 100.0).min((dial.home - value).abs());
        let point = space::with(&here.point, at, dial.snap(value + stride.copysign(dial.home - value)));
        if point == here.point || !leaves_room(rig, &here, &Model::new(rig, &here).predict(&point)) {
            break;
        }
        let wanted = rig.wanted(&here, 2.0, u64::MAX);
        if !rig.look(&point, &wanted)? || !rig.settle(&point, 0.0)? {
            break;
        }
        trail.push(rig, &point);
    }
    Ok(())
}

/// A setting on the very edge of its room is slow to prove, and an aim is not given up for a shorter move.
fn leaves_room(rig: &Rig<'_>, here: &Outlook, predicted: &[Standing]) -> bool {
    predicted.iter().zip(&here.standings).all(|(then, now)| {
        let has_aim = rig.goal(then.goal).is_some_and(|goal| goal.row.band.aim.is_some());
        then.penalty <= now.penalty + 0.01 || !has_aim && then.depth >= 1.8 * ROOM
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
    let model = Model::new(rig, &here);
    let loss_without = |dial| model.predict(&rig.space.without(&nearest, dial)).iter().map(|each| each.penalty).sum();
    let mut dials: Vec<(usize, f64)> = rig.space.moved(&nearest).into_iter().map(|at| (at, loss_without(at))).collect();
    dials.sort_by(|a, b| a.1.total_cmp(&b.1));
    let wanted = rig.wanted(&here, 4.0, rig.session.study.trials.max(1_000));
    for (dial, predicted) in dials {
        let point = rig.space.without(&trail.best, dial);
        let is_worth_a_look = predicted < 1.5 * here.loss() + 1.0;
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
