//! Every result of a roll, with the number of ways to get it.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

use super::counts::Counts;
use crate::value::{Rational, Value};

#[derive(Debug, Clone)]
pub struct Distribution {
    /// In rising [`order`], with no repeats and no zero weights. Never empty.
    pub(super) outcomes: Vec<(Value, BigUint)>,
    /// The sum of the weights.
    pub(super) total: BigUint,
    pub(super) cut: Cut,
}

/// Where exploding dice stop being followed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cut {
    /// For each size of exploding die, the roll on which its top face stands.
    pub rolls_by_sides: BTreeMap<u32, u32>,
    /// At most this much probability lies past the cut, so no chance is out by more.
    pub probability: f64,
}

impl Cut {
    pub(super) fn add_dice(&mut self, sides: u32, rolls: u32, probability: f64) {
        self.rolls_by_sides.insert(sides, rolls);
        self.probability += probability;
    }

    pub(super) fn of<'a>(parts: impl IntoIterator<Item = &'a Distribution>) -> Self {
        parts.into_iter().fold(Self::default(), |mut cut, part| {
            cut.rolls_by_sides.extend(&part.cut.rolls_by_sides);
            cut.probability += part.cut.probability;
            cut
        })
    }
}

/// One result, with the floats nearest to its exact chances.
#[derive(Debug, Clone)]
pub struct Row {
    pub value: Value,
    pub probability: f64,
    pub at_least: f64,
}

impl Distribution {
    pub(super) fn certain(value: Value) -> Self {
        Self { outcomes: vec![(value, 1u8.into())], total: 1u8.into(), cut: Cut::default() }
    }

    /// `outcomes` are in order, and may have zero weights.
    pub(super) fn new(mut outcomes: Vec<(Value, BigUint)>, total: BigUint, cut: Cut) -> Self {
        outcomes.retain(|(_, weight)| !weight.is_zero());
        Self { outcomes, total, cut }
    }

    /// The counts of `lowest` and of each whole number after it.
    pub(super) fn of_run(lowest: i64, counts: Counts, total: BigUint) -> Self {
        let outcomes = counts.into_iter().zip(0..).map(|(count, step)| (Value::Int(lowest + step), count));
        Self::new(outcomes.collect(), total, Cut::default())
    }

    /// Each result in rising order, and the ways to roll it.
    pub fn outcomes(&self) -> &[(Value, BigUint)] {
        &self.outcomes
    }

    /// The ways to roll anything.
    pub fn total(&self) -> &BigUint {
        &self.total
    }

    /// `None` unless dice explode.
    pub fn cut(&self) -> Option<&Cut> {
        (!self.cut.rolls_by_sides.is_empty()).then_some(&self.cut)
    }

    pub fn rows(&self) -> Vec<Row> {
        let total = BigInt::from(self.total.clone());
        let share = |ways: &BigUint| Rational::new_raw(ways.clone().into(), total.clone()).to_f64().unwrap_or(0.0);
        let mut left = self.total.clone();
        let row = |(value, ways): &(Value, BigUint)| {
            let at_least = share(&left);
            left -= ways;
            Row { value: value.clone(), probability: share(ways), at_least }
        };
        self.outcomes.iter().map(row).collect()
    }

    /// The chance of true, if every result is true or false.
    pub fn chance(&self) -> Option<Rational> {
        self.all(|value| matches!(value, Value::Bool(_))).then(|| {
            let ways = self.outcomes.iter().find(|(value, _)| matches!(value, Value::Bool(true)));
            self.share(ways.map_or(BigUint::ZERO, |(_, ways)| ways.clone()))
        })
    }

    fn share(&self, ways: BigUint) -> Rational {
        Rational::new(ways.into(), self.total.clone().into())
    }

    /// The lowest result that at least this share of rolls do not exceed.
    pub fn quantile(&self, share: &Rational) -> &Value {
        let needed = Rational::new_raw(share.numer() * BigInt::from(self.total.clone()), share.denom().clone());
        let needed = needed.ceil().to_integer().into_parts().1;
        let mut seen = BigUint::ZERO;
        let reached = self.outcomes.iter().position(|(_, ways)| {
            seen += ways;
            seen >= needed
        });
        &self.outcomes[reached.unwrap_or(self.outcomes.len() - 1)].0
    }

    pub(super) fn only_value(&self) -> Option<&Value> {
        if let [(value, _)] = &self.outcomes[..] { Some(value) } else { None }
    }

    pub(super) fn all(&self, test: impl Fn(&Value) -> bool) -> bool {
        self.outcomes.iter().all(|(value, _)| test(value))
    }

    pub(super) fn size(&self) -> f64 {
        self.outcomes.len() as f64
    }

    pub(super) fn bits(&self) -> f64 {
        self.total.bits() as f64
    }
}

pub(super) fn is_number(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Float(_) | Value::Ratio(_))
}

/// Numbers by their exact size, then everything else by its description.
pub(super) fn order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.cmp(b),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Float(a), Value::Float(b)) => a.total_cmp(b),
        _ if is_number(a) && is_number(b) => a.as_rational().cmp(&b.as_rational()),
        _ => a.sort_order(b).then_with(|| a.describe().cmp(&b.describe())),
    }
}
