//! Lists that count the ways to roll each of a run of whole numbers. Adding two rolls multiplies
//! their lists as polynomials.

use num_bigint::BigUint;

use super::budget::{STEPS_A_NUMBER, product_steps, words};

pub(super) type Counts = Vec<BigUint>;

/// The sum of `dice` plain dice, from its lowest value up.
///
/// For P = ((1 - x^s) / (1 - x))^n, the identity (1 - x)(1 - x^s) P' = n (1 - s x^(s-1) + (s-1) x^s) P
/// gives each count from three earlier ones. The second half mirrors the first.
pub(super) fn plain_sum(dice: usize, sides: usize) -> Counts {
    let last = dice * (sides - 1);
    let mut counts = Vec::with_capacity(last + 1);
    counts.push(BigUint::from(1u8));
    for k in 0..last / 2 {
        let mut next = &counts[k] * (k + dice);
        if let Some(back) = k.checked_sub(sides) {
            next += &counts[back] * (last - back);
        }
        if let Some(back) = (k + 1).checked_sub(sides) {
            next -= &counts[back] * (dice * sides - back);
        }
        counts.push(next / (k + 1));
    }
    for k in counts.len()..=last {
        counts.push(counts[last - k].clone());
    }
    counts
}

/// Adds one plain die, in place: each count becomes the sum of a window of the old ones.
pub(super) fn add_plain_die(counts: &mut Counts, sides: usize) {
    counts.resize(counts.len() + sides - 1, BigUint::ZERO);
    for at in 1..counts.len() {
        let (before, after) = counts.split_at_mut(at);
        after[0] += &before[at - 1];
    }
    for at in (sides..counts.len()).rev() {
        let (before, after) = counts.split_at_mut(at);
        after[0] -= &before[at - sides];
    }
}

/// The sum of two rolls, none of whose counts has more than `bits`.
///
/// Each list is packed into one long number, so that a single fast multiplication does all the work.
pub(super) fn add(a: &[BigUint], b: &[BigUint], bits: u64) -> Counts {
    unpack(&(pack(a, bits) * pack(b, bits)), a.len() + b.len() - 1, bits)
}

/// The sum of `dice` rolls of one die.
pub(super) fn repeat(die: &[BigUint], dice: u32, bits: u64) -> Counts {
    unpack(&pack(die, bits).pow(dice), (die.len() - 1) * dice as usize + 1, bits)
}

/// What [`add`] costs for lists of these lengths.
pub(super) fn add_steps(a: f64, b: f64, bits: f64) -> f64 {
    product_steps(a * words(bits), b * words(bits)) + 2.0 * (a + b) * STEPS_A_NUMBER
}

fn digits_a_count(bits: u64) -> usize {
    (bits / 32 + 1) as usize
}

fn pack(counts: &[BigUint], bits: u64) -> BigUint {
    let width = digits_a_count(bits);
    let mut digits = Vec::with_capacity(counts.len() * width);
    for count in counts {
        let end = digits.len() + width;
        digits.extend(count.iter_u32_digits());
        digits.resize(end, 0);
    }
    BigUint::new(digits)
}

fn unpack(packed: &BigUint, length: usize, bits: u64) -> Counts {
    let mut counts: Counts = packed.to_u32_digits().chunks(digits_a_count(bits)).map(BigUint::from_slice).collect();
    counts.resize(length, BigUint::ZERO);
    counts
}
