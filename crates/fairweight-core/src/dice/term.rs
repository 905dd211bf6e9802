//! The distribution and the mean of one term, such as `4d6kh3` or `3d6!`.

use num_bigint::BigUint;
use num_traits::Zero;

use super::Distribution;
use super::budget::{Budget, STEPS_A_NUMBER, product_steps, words};
use super::counts::{self, Counts};
use crate::expr::{DiceTerm, ExprError, Keep};
use crate::value::{Rational, Value};

/// An exploding die is followed until the odds against its going on are this long.
const ODDS_AT_THE_CUT: u64 = 1_000_000_000_000;

/// The true mean, for a term that keeps all of its dice.
pub(super) fn closed_mean(term: &DiceTerm) -> Option<Rational> {
    let (count, sides) = (i64::from(term.count), i64::from(term.sides));
    let (rolls, per) = if term.explodes { (sides, sides - 1) } else { (1, 1) };
    (kept(term) == term.count).then(|| Rational::new((count * (sides + 1) * rolls).into(), (2 * per).into()))
}

fn kept(term: &DiceTerm) -> u32 {
    match term.keep {
        Keep::All => term.count,
        Keep::Highest(kept) | Keep::Lowest(kept) => kept,
    }
}

pub(super) fn distribution(term: &DiceTerm, budget: &mut Budget) -> Result<Distribution, ExprError> {
    let (die, kept) = (Die::of(term), kept(term));
    if kept == 0 {
        return Ok(Distribution::certain(Value::Int(0)));
    }
    let values = f64::from(kept) * f64::from(die.top() - 1) + 1.0;
    let bits = f64::from(term.count) * libm::log2(die.ways() as f64);
    budget.hold(values, bits)?;
    budget.spend(steps(term, die, values, bits))?;

    let total = BigUint::from(die.ways()).pow(term.count);
    let counts = match kept == term.count {
        true => counts::repeat(&die.faces(), kept as usize),
        false => Pool::new(term, total.bits()).keep(&die.faces(), matches!(term.keep, Keep::Lowest(_))),
    };
    let mut distribution = Distribution::of_run(kept.into(), counts, total);
    if term.explodes {
        distribution.cut.add_dice(term.sides, die.rolls, f64::from(term.count) / die.ways() as f64);
    }
    Ok(distribution)
}

fn steps(term: &DiceTerm, die: Die, values: f64, bits: f64) -> f64 {
    let (faces, kept, width) = (f64::from(die.top()), f64::from(kept(term)), words(bits));
    if kept == f64::from(term.count) {
        let products = if term.explodes { 3.0 * f64::from(die.rolls) + 2.0 } else { 2.5 };
        return values * products * (STEPS_A_NUMBER + 2.0 * width);
    }
    // On average a list is a quarter of the final length, and half of the faces are above.
    let add_a_die = match term.explodes {
        true => counts::add_steps(values / 3.0, faces / 2.0, bits),
        false => values / 4.0 * (STEPS_A_NUMBER + 2.0 * width) + faces * STEPS_A_NUMBER / 2.0,
    };
    faces * ((kept - 1.0) * add_a_die + (kept + 4.0) * (4.0 * STEPS_A_NUMBER + product_steps(width, width) / 4.0))
}

/// One die, rolled at most `rolls` times: once, unless it explodes.
#[derive(Clone, Copy)]
struct Die {
    sides: u32,
    rolls: u32,
}

impl Die {
    fn of(term: &DiceTerm) -> Self {
        let rolls = if term.explodes { (ODDS_AT_THE_CUT - 1).ilog(term.sides.into()) + 1 } else { 1 };
        Self { sides: term.sides, rolls }
    }

    fn top(self) -> u32 {
        self.sides * self.rolls
    }

    fn ways(self) -> u64 {
        u64::from(self.sides).pow(self.rolls)
    }

    /// The ways to show 1, 2, 3 and so on. On the last roll the top face stands.
    fn faces(self) -> Vec<u64> {
        let ways = |face: u32| match face.is_multiple_of(self.sides) && face < self.top() {
            true => 0,
            false => u64::from(self.sides).pow(self.rolls - face.div_ceil(self.sides)),
        };
        (1..=self.top()).map(ways).collect()
    }
}

/// Like dice, of which only some are kept.
struct Pool {
    dice: u32,
    kept: u32,
    /// Whether every face counts once.
    plain: bool,
    bits: u64,
    /// The ways to choose 0, 1, 2 and so on of the dice, up to one fewer than are kept.
    choices: Counts,
}

impl Pool {
    fn new(term: &DiceTerm, bits: u64) -> Self {
        let (dice, kept) = (term.count, kept(term));
        let mut choices = vec![BigUint::from(1u8)];
        for chosen in 1..kept {
            choices.push(&choices[chosen as usize - 1] * (dice + 1 - chosen) / chosen);
        }
        Self { dice, kept, plain: !term.explodes, bits, choices }
    }

    /// The lowest dice are the highest of the same die upside down.
    fn keep(&self, faces: &[u64], lowest: bool) -> Counts {
        let mut faces: Counts = faces.iter().map(|ways| BigUint::from(*ways)).collect();
        if !lowest {
            return self.keep_highest(&faces);
        }
        faces.reverse();
        self.keep_highest(&faces).into_iter().rev().collect()
    }

    /// Splits the rolls by the face of the lowest die that is kept.
    fn keep_highest(&self, faces: &[BigUint]) -> Counts {
        let kept = self.kept as usize;
        let mut sums = vec![BigUint::ZERO; kept * (faces.len() - 1) + 1];
        let mut below = BigUint::ZERO;
        for (face, ways) in faces.iter().enumerate().filter(|(_, ways)| !ways.is_zero()) {
            let excess = self.excess_over_face(&below, ways, &faces[face + 1..]);
            for (sum, count) in sums[kept * face..].iter_mut().zip(excess) {
                *sum += count;
            }
            below += ways;
        }
        sums
    }

    /// Counts the rolls whose lowest kept die shows one face, by how far the kept dice exceed it in all.
    ///
    /// With j dice above the face, the other m must be at or below it, with no more below it than
    /// are dropped. Horner's rule sums over j, adding one die from `above` at each turn.
    fn excess_over_face(&self, below: &BigUint, at: &BigUint, above: &[BigUint]) -> Counts {
        let dropped = self.dice - self.kept;
        let at_or_below = below + at;
        let mut allowed = at_or_below.pow(dropped);
        let mut one_too_many_below = below.pow(dropped + 1);
        let mut excess = Counts::new();
        for (others, choices) in (dropped + 1..).zip(self.choices.iter().rev()) {
            allowed = allowed * &at_or_below - &one_too_many_below;
            one_too_many_below = one_too_many_below * at * others / (others - dropped);
            match above.len() {
                0 => excess.clear(),
                _ if excess.is_empty() => {}
                sides if self.plain => counts::add_plain_die(&mut excess, sides),
                _ => excess = counts::add(&excess, above, self.bits),
            }
            excess.insert(0, choices * &allowed);
        }
        excess
    }
}
