//! Lists that count the ways to roll each of a run of whole numbers. Adding two rolls multiplies
//! their lists as polynomials.

use num_bigint::BigUint;

use super::budget::{STEPS_A_NUMBER, product_steps, words};

pub(super) type Counts = Vec<BigUint>;

/// The sum of `dice` rolls of one die, whose first face is possible.
///
/// P = F^n satisfies F P' = n F' P, which gives each count from earlier ones. Multiplying both sides
/// by (1 - x)^2 cancels every run of equal faces, so a plain die needs only three of them.
pub(super) fn repeat(faces: &[u64], dice: usize) -> Counts {
    let face = |at: i128| usize::try_from(at).ok().and_then(|at| faces.get(at)).map_or(0, |ways| i128::from(*ways));
    let second_difference = |of: &dyn Fn(i128) -> i128, at: i128| of(at) - 2 * of(at - 1) + of(at - 2);
    let terms: Vec<(usize, i128, i128)> = (1..faces.len() as i128 + 2)
        .map(|back| {
            let slope = dice as i128 * second_difference(&|at| at * face(at), back);
            (back as usize, slope, second_difference(&face, back))
        })
        .filter(|(_, slope, level)| (*slope, *level) != (0, 0))
        .collect();
    let last = dice * (faces.len() - 1);
    let symmetric = faces.iter().eq(faces.iter().rev());
    let mut counts = Vec::with_capacity(last + 1);
    counts.push(BigUint::from(faces[0]).pow(dice as u32));
    for at in 1..=last {
        if symmetric && at > last / 2 {
            counts.push(counts[last - at].clone());
            continue;
        }
        let [mut gained, mut lost] = [BigUint::ZERO; 2];
        for (back, slope, level) in terms.iter().take_while(|(back, ..)| *back <= at) {
            let factor = slope - level * (at - back) as i128;
            *(if factor > 0 { &mut gained } else { &mut lost }) += &counts[at - back] * factor.unsigned_abs();
        }
        counts.push((gained - lost) / (u128::from(faces[0]) * at as u128));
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
