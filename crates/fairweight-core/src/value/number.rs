//! Between floats, decimals as written and exact fractions.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Rational, Value};

/// Past what a float can hold, and small enough that the power of ten is cheap.
const MAX_EXPONENT: u32 = 400;

impl Value {
    /// An `Int` if the number is whole, else a `Float`; `Null` if it is not finite.
    pub fn number(number: f64) -> Self {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        if !number.is_finite() {
            Self::Null
        } else if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT {
            Self::Int(number as i64)
        } else {
            Self::Float(number)
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(*value as f64),
            Self::Float(value) => Some(*value),
            Self::Ratio(value) => value.to_f64(),
            _ => None,
        }
    }

    /// The number, if it is whole: 3.0 is 3.
    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(*value),
            Self::Float(value) => match Self::number(*value) {
                Self::Int(whole) => Some(whole),
                _ => None,
            },
            _ => None,
        }
    }

    /// The number exactly: the float 0.29 is 29/100.
    pub fn as_rational(&self) -> Option<Rational> {
        match self {
            Self::Int(value) => Some(Rational::from_integer((*value).into())),
            Self::Float(value) => parse_decimal(&format!("{value:e}")),
            Self::Ratio(value) => Some(Rational::clone(value)),
            _ => None,
        }
    }
}

impl From<Rational> for Value {
    fn from(number: Rational) -> Self {
        match number.is_integer().then(|| number.numer().to_i64()).flatten() {
            Some(whole) => Self::Int(whole),
            None => Self::Ratio(Arc::new(number)),
        }
    }
}

/// Reads `12`, `-0.29`, `.5` or `1.5e-3` exactly.
pub fn parse_decimal(text: &str) -> Option<Rational> {
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.parse::<i32>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let unsigned = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    if !unsigned.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let shift = exponent.checked_sub(i32::try_from(fraction.len()).ok()?)?;
    if shift.unsigned_abs() > MAX_EXPONENT || unsigned.len() > MAX_EXPONENT as usize {
        return None;
    }
    let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
    let scale = BigInt::from(10).pow(shift.unsigned_abs());
    Some(if shift >= 0 { Rational::from_integer(digits * scale) } else { Rational::new(digits, scale) })
}
