//! One measure in one group, pooled over the group's cells.

use fairweight_core::value::Value;
use indexmap::IndexMap;

use super::probe::Probe;
use super::tally::Accumulator;
use crate::stats::{Evidence, Histogram, Interval, Looks, Moments};
use crate::study::Summary;

/// A number with its interval. An end that the data cannot bound is infinite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug, Clone)]
pub struct Reading<'a> {
    /// For `shares`, the value whose share this is.
    pub share_of: Option<Value>,
    /// The seeds that gave it a value.
    pub trials: u64,
    source: Source<'a>,
}

#[derive(Debug, Clone)]
enum Source<'a> {
    Sums(Option<Evidence>),
    Quantile { cells: Vec<&'a Histogram>, level: f64, seeds: f64 },
}

impl<'a> Reading<'a> {
    pub(super) fn empty() -> Self {
        Self { share_of: None, trials: 0, source: Source::Sums(None) }
    }

    /// One reading; for `shares`, one for each value.
    pub(super) fn pool(probe: &Probe, cells: &[&'a Accumulator]) -> Vec<Self> {
        let trials = cells.iter().map(|cell| cell.moments.count()).sum();
        let sums = |moments: &dyn Fn(&Accumulator) -> Moments| {
            let evidence: Vec<Evidence> = cells.iter().filter_map(|cell| moments(cell).evidence(probe.shape)).collect();
            Source::Sums(Evidence::pool(&evidence))
        };
        match probe.summary {
            Summary::Quantile(level) => {
                let fewest = cells.iter().map(|cell| cell.moments.least_worth()).fold(f64::INFINITY, f64::min);
                let histograms = cells.iter().map(|cell| &cell.histogram).collect();
                let source = Source::Quantile { cells: histograms, level, seeds: fewest * cells.len() as f64 };
                vec![Self { share_of: None, trials, source }]
            }
            Summary::Shares => {
                let mut values: IndexMap<_, _> =
                    cells.iter().flat_map(|cell| &cell.shares).map(|(bytes, (value, _))| (bytes, value)).collect();
                values.sort_by(|a_bytes, a, b_bytes, b| a.sort_order(b).then(a_bytes.cmp(b_bytes)));
                let absent = Moments::default();
                let share = |(bytes, value): (&Vec<u8>, &Value)| {
                    let source =
                        sums(&|cell| cell.shares.get(bytes).map_or(&absent, |(_, part)| part).share_of(&cell.moments));
                    Self { share_of: Some(value.clone()), trials, source }
                };
                values.into_iter().map(share).collect()
            }
            _ => vec![Self { share_of: None, trials, source: sums(&|cell| cell.moments.clone()) }],
        }
    }

    /// The sums behind it, unless it is a quantile or has no data.
    pub fn evidence(&self) -> Option<Evidence> {
        match self.source {
            Source::Sums(evidence) => evidence,
            Source::Quantile { .. } => None,
        }
    }

    /// `None` if no trial gave a value.
    pub fn estimate(&self, alpha: f64, looks: Looks) -> Option<Estimate> {
        self.projected(alpha, looks, 1.0)
    }

    /// The estimate as it would be if `factor` times the trials showed the same picture.
    pub fn projected(&self, alpha: f64, looks: Looks, factor: f64) -> Option<Estimate> {
        let (value, Interval { low, high }) = match &self.source {
            Source::Sums(evidence) => {
                evidence.map(|evidence| (evidence.estimate, evidence.scaled(factor).interval(alpha, looks)))?
            }
            Source::Quantile { cells, level, seeds } => {
                Histogram::quantile(cells, *level, seeds * factor, alpha, looks)
            }
        };
        Some(Estimate { value, low, high })
    }

    /// False for a mean with no range whose samples are all equal, or that hangs on a few.
    pub fn is_steady(&self) -> bool {
        self.evidence().is_none_or(|evidence| evidence.is_steady())
    }

    /// Whether a quantile met too many different values to keep them exactly.
    pub fn is_rounded(&self) -> bool {
        matches!(&self.source, Source::Quantile { cells, .. } if cells.iter().any(|cell| cell.is_rounded()))
    }
}
