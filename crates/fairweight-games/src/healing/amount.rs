//! Hunger, fuel and regeneration, counted in whole millionths.
//!
//! Whole numbers make a hundred turns at once cost exactly what they would cost one by one, and a
//! rate such as 0.3 reach zero on the turn that it should.

use std::fmt;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

use serde::{Deserialize, Serialize};

const PARTS: f64 = 1e6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "f64", into = "f64")]
pub struct Amount(i64);

impl Amount {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self::whole(1);

    pub const fn whole(number: i64) -> Self {
        Self(number * PARTS as i64)
    }

    pub fn scaled(self, factor: f64) -> Self {
        (f64::from(self) * factor).into()
    }

    /// How many times `step` can be taken off while leaving more than zero.
    pub fn outlasts(self, step: Self) -> i64 {
        match (self.0, step.0) {
            (..=0, _) => 0,
            (_, 0) => i64::MAX,
            (amount, step) => (amount - 1) / step,
        }
    }

    /// Takes off as many of `unit` as it holds, and says how many that was.
    pub fn take_all(&mut self, unit: Self) -> i64 {
        let count = self.0 / unit.0;
        self.0 %= unit.0;
        count
    }

    /// Takes off `wanted`, or all that there is, and says how much that was.
    pub fn take(&mut self, wanted: Self) -> Self {
        let taken = wanted.min(*self);
        *self -= taken;
        taken
    }
}

impl From<f64> for Amount {
    fn from(number: f64) -> Self {
        Self((number * PARTS).round() as i64)
    }
}

impl From<Amount> for f64 {
    fn from(amount: Amount) -> Self {
        amount.0 as f64 / PARTS
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f64::from(*self).fmt(f)
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Amount {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<i64> for Amount {
    type Output = Self;

    fn mul(self, times: i64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Amount {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
