//! The best setting that the fitted lines can see, within a region where they are trusted.

use fairweight_core::Rng;
use libm::{hypot, sqrt};

use super::goal::{GoalId, Standing, penalty};
use super::rig::{Outlook, Rig};
use super::space::{Dial, Point};

/// What changing a dial from the centre costs, so that the search does not churn.
const FRICTION: f64 = 0.01;
/// How much the chance that a slope is wrong counts against a move.
const CAUTION: f64 = 0.3;
const MAX_PASSES: usize = 8;
/// How many times one dial is pushed uphill to see whether the others can make more than good.
const KICKS: usize = 24;

/// Where a step may go.
#[derive(Debug, Clone)]
pub struct Region {
    /// As a share of each dial's range; one step is always allowed.
    pub radius: f64,
    /// What a unit of change costs, against the penalties.
    pub thrift: f64,

    pub is_free: Vec<bool>,
    /// A dial, and a value that it must stop short of.
    pub fences: Vec<(usize, f64)>,
}

#[derive(Clone)]
struct State {
    point: Point,
    /// Of each gauge, on its fitted scale and on its own.
    levels: Vec<f64>,
    values: Vec<f64>,
    /// Of each sampled goal.
    penalties: Vec<f64>,
    exact: f64,
    /// All penalties and costs, less what they were at the centre.
    merit: f64,
}

/// What one dial reaches.
#[derive(Default, Clone)]
struct Reach {
    /// Gauges, each with the position of a term.
    terms: Vec<(usize, usize)>,
    goals: Vec<usize>,
    is_exact: bool,
    /// How far its goals may be from where the lines say, in widths, after a move across its whole range.
    doubt: f64,
}

pub struct Model<'r, 'a> {
    rig: &'r Rig<'a>,
    centre: &'r Outlook,
    reaches: Vec<Reach>,
    /// The one promise that counts, if not all do.
    only: Option<GoalId>,
}

impl<'r, 'a> Model<'r, 'a> {
    pub fn new(rig: &'r Rig<'a>, centre: &'r Outlook) -> Self {
        let mut reaches = vec![Reach::default(); rig.space.dials.len()];
        for standing in &centre.standings {
            let GoalId::Sampled(goal) = standing.goal else { continue };
            let of = &rig.ledger.goals[goal];
            for gauge in of.gauges() {
                let (scale, line) = (rig.ledger.gauges[gauge].scale, &centre.lines[gauge]);
                let widths = scale.stretch(scale.natural(line.level)) / of.width / of.gauges().count() as f64;
                for (at, term) in rig.ledger.gauges[gauge].terms.iter().enumerate() {
                    let (reach, (slope, variance)) = (&mut reaches[term.dial], line.slopes[at]);
                    let error = widths * sqrt((variance + 0.02 * slope * slope) * of.pools.len() as f64);
                    reach.doubt = hypot(reach.doubt, error);
                    reach.terms.push((gauge, at));
                    reach.goals.extend((reach.goals.last() != Some(&goal)).then_some(goal));
                }
            }
        }
        rig.exact.dials.iter().for_each(|dial| reaches[*dial].is_exact = true);
        Self { rig, centre, reaches, only: None }
    }

    /// Cares for one promise alone.
    pub fn only(mut self, goal: GoalId) -> Self {
        for reach in &mut self.reaches {
            reach.goals.retain(|at| GoalId::Sampled(*at) == goal);
            reach.is_exact &= matches!(goal, GoalId::Exact(_));
        }
        Self { only: Some(goal), ..self }
    }

    /// How every promise would fare at a point.
    pub fn predict(&self, point: &[f64]) -> Vec<Standing> {
        let values = self.state(point).values;
        self.rig.standings(point, &values, &vec![0.0; values.len()])
    }

    fn state(&self, point: &[f64]) -> State {
        let levels: Vec<f64> = self.centre.lines.iter().map(|line| line.level).collect();
        let natural = self.rig.ledger.gauges.values().zip(&levels).map(|(gauge, level)| gauge.scale.natural(*level));
        let values: Vec<f64> = natural.collect();
        let penalties = self.rig.ledger.goals.values().map(|goal| goal.judge(&values).2).collect();
        let mut state = State { point: self.centre.point.clone(), levels, values, penalties, exact: 0.0, merit: 0.0 };
        point.iter().enumerate().for_each(|(dial, value)| self.shift(&mut state, dial, *value, None));
        State { exact: self.exact_penalty(point), merit: 0.0, ..state }
    }

    fn exact_penalty(&self, point: &[f64]) -> f64 {
        let counts = |standing: &&Standing| {
            Some(standing.goal) != self.rig.muted && self.only.is_none_or(|only| only == standing.goal)
        };
        let sum = |all: std::rc::Rc<[Standing]>| all.iter().filter(counts).map(|standing| standing.penalty).sum();
        self.rig.exact.standings(point).map_or(1e9, sum)
    }

    /// Sets one dial, and brings all but the exact promises up to date.
    fn shift(&self, state: &mut State, at: usize, value: f64, region: Option<&Region>) {
        let (old, ledger) = (state.point[at], &self.rig.ledger);
        if old == value {
            return;
        }
        for &(gauge, place) in &self.reaches[at].terms {
            let (slope, term) = (self.centre.lines[gauge].slopes[place].0, &ledger.gauges[gauge].terms[place]);
            state.levels[gauge] += slope * (term.input(value) - term.input(old));
            state.values[gauge] = ledger.gauges[gauge].scale.natural(state.levels[gauge]);
        }
        for &goal in &self.reaches[at].goals {
            let penalty = ledger.goals[goal].judge(&state.values).2;
            state.merit += penalty - std::mem::replace(&mut state.penalties[goal], penalty);
        }
        state.merit += region.map_or(0.0, |region| self.cost(at, value, region) - self.cost(at, old, region));
        state.point[at] = value;
    }

    fn cost(&self, at: usize, value: f64, region: &Region) -> f64 {
        let dial = &self.rig.space.dials[at];
        let distance = dial.distance(self.centre.point[at], value);
        let friction = if distance > 0.0 { FRICTION * (1.0 + distance) } else { 0.0 };
        region.thrift * dial.cost(value) + friction + CAUTION * penalty(distance * self.reaches[at].doubt)
    }

    /// Sets one dial, and gives the merit. Exact promises are slow, so they are skipped if it cannot beat `bar`.
    fn try_value(&self, state: &mut State, at: usize, value: f64, region: &Region, bar: f64) -> f64 {
        self.shift(state, at, value, Some(region));
        if !self.reaches[at].is_exact {
            return state.merit;
        }
        if state.merit - state.exact >= bar {
            return f64::INFINITY;
        }
        let exact = self.exact_penalty(&state.point);
        state.merit += exact - std::mem::replace(&mut state.exact, exact);
        state.merit
    }

    fn options(&self, at: usize, from: f64, region: &Region) -> Vec<f64> {
        let (dial, centre): (&Dial, _) = (&self.rig.space.dials[at], self.centre.point[at]);
        let mut options = vec![centre, dial.home];
        if dial.is_ordered {
            let reach = (region.radius * dial.span()).max(dial.step);
            let strides = std::iter::successors(Some(reach), |stride| Some(stride / 2.5));
            let strides = strides.take_while(|stride| *stride > dial.step).take(16).chain([dial.step]);
            let wanted = strides.flat_map(|stride| [from - stride, from + stride]);
            options.extend(wanted.map(|value| dial.snap(value.clamp(centre - reach, centre + reach))));
            options.extend((!dial.has_step).then(|| dial.rounded(from)));
            // From outside its range, the nearer end is one step away.
            let nearest = centre.clamp(dial.min, dial.max);
            options.push(dial.snap(nearest));
            options.retain(|value| (value - nearest).abs() <= reach + dial.step / 2.0 || *value == centre);
        } else {
            options.extend((0..=dial.max as usize).map(|choice| choice as f64));
        }
        let is_past =
            |value: f64, fence: f64| value == fence || dial.is_ordered && (value - centre) / (fence - centre) > 0.75;
        let is_fenced = |value: f64| region.fences.iter().any(|fence| fence.0 == at && is_past(value, fence.1));
        options.retain(|value| *value != from && !is_fenced(*value));
        options.sort_by(f64::total_cmp);
        options.dedup();
        options
    }

    /// The value of one dial that helps most, and by how much.
    fn best_move(&self, state: &mut State, at: usize, region: &Region) -> Option<(f64, f64)> {
        let (from, merit, exact) = (state.point[at], state.merit, state.exact);
        let mut best = (from, merit - 1e-6);
        for value in self.options(at, from, region) {
            let tried = self.try_value(state, at, value, region, best.1);
            if tried < best.1 {
                best = (value, tried);
            }
        }
        self.shift(state, at, from, Some(region));
        (state.merit, state.exact) = (merit, exact);
        (best.0 != from).then_some((best.0, merit - best.1))
    }

    /// Moves one dial at a time, the most helpful first, so that few are used.
    fn descend(&self, state: &mut State, dials: &[usize], region: &Region, passes: usize) {
        for _ in 0..passes {
            let gain = |at: &usize| Some((*at, self.best_move(state, *at, region)?.1));
            let mut helpful: Vec<(usize, f64)> = dials.iter().filter_map(gain).collect();
            if helpful.is_empty() {
                return;
            }
            helpful.sort_by(|a, b| b.1.total_cmp(&a.1));
            for (at, _) in helpful {
                if let Some((value, _)) = self.best_move(state, at, region) {
                    self.try_value(state, at, value, region, f64::INFINITY);
                }
            }
        }
    }

    /// The best point found from `from`. With an `rng`, it also tries moves that need several dials at once.
    pub fn optimum(&self, from: &[f64], region: &Region, rng: Option<&mut Rng>) -> Point {
        let free: Vec<usize> = (0..from.len()).filter(|at| region.is_free[*at]).collect();
        let mut state = self.state(from);
        self.descend(&mut state, &free, region, MAX_PASSES);
        let Some(rng) = rng.filter(|_| free.len() > 1) else { return state.point };
        for _ in 0..KICKS.min(3 * free.len()) {
            let matters = |at: &usize| {
                let reach = &self.reaches[*at];
                reach.is_exact && state.exact > 0.0 || reach.goals.iter().any(|goal| state.penalties[*goal] > 0.1)
            };
            let mut suspects: Vec<usize> = free.iter().copied().filter(matters).collect();
            suspects.extend(free.iter().filter(|at| state.point[**at] != self.centre.point[**at]));
            if suspects.is_empty() {
                break;
            }
            let kicked = *rng.pick(&suspects);
            let options = self.options(kicked, state.point[kicked], region);
            if options.is_empty() {
                continue;
            }
            let mut trial = state.clone();
            self.try_value(&mut trial, kicked, *rng.pick(&options), region, f64::INFINITY);
            let others: Vec<usize> = free.iter().copied().filter(|at| self.are_linked(*at, kicked)).collect();
            self.descend(&mut trial, &others, region, 2);
            if trial.merit < state.merit {
                state = trial;
            }
        }
        self.descend(&mut state, &free, region, MAX_PASSES);
        state.point
    }

    fn are_linked(&self, one: usize, other: usize) -> bool {
        let (a, b) = (&self.reaches[one], &self.reaches[other]);
        one != other && (a.is_exact && b.is_exact || a.goals.iter().any(|goal| b.goals.contains(goal)))
    }
}
