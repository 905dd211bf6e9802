//! Jobs that keep results whole, for the few trials that are looked at one by one.

use std::ops::Range;
use std::sync::Arc;

use fairweight_core::value::Value;

use super::{Arm, Engine, Job, Lane, Record, Task};
use crate::error::{Error, Result};

/// One game and its result.
#[derive(Debug, Clone, PartialEq)]
pub struct Played {
    pub seed: u32,
    pub order: usize,
    pub result: Value,
}

/// A traced game. It has told part of its story even if it then failed.
#[derive(Debug, Clone)]
pub struct Traced {
    pub events: Vec<Value>,
    pub result: Result<Value>,
}

struct Collect {
    arm: Arc<Arm>,
    seeds: Vec<u32>,
}

impl Job for Collect {
    type Batch = Vec<Played>;
    type Total = Vec<Played>;

    fn arm(&self) -> &Arc<Arm> {
        &self.arm
    }

    fn play(&self, lane: &mut Lane<'_>, indices: Range<u64>) -> Result<Vec<Played>> {
        let seeds = &self.seeds[indices.start as usize..indices.end as usize];
        let mut games = Vec::new();
        lane.play(&self.arm, seeds, &mut Record::default(), |at, order, record| {
            games.push((at, Played { seed: seeds[at], order, result: record.to_value() }));
            Ok(())
        })?;
        games.sort_by_key(|(at, _)| *at);
        Ok(games.into_iter().map(|(_, played)| played).collect())
    }

    fn absorb(&self, total: &mut Vec<Played>, batch: Vec<Played>) -> Result<()> {
        total.extend(batch);
        Ok(())
    }
}

struct Retell {
    arm: Arc<Arm>,
    order: usize,
    seed: u32,
}

impl Job for Retell {
    type Batch = Traced;
    type Total = Option<Traced>;

    fn arm(&self) -> &Arc<Arm> {
        &self.arm
    }

    fn play(&self, lane: &mut Lane<'_>, _: Range<u64>) -> Result<Traced> {
        let mut events = Vec::new();
        let result = lane.trace(&self.arm, self.order, self.seed, &mut events).map(|record| record.to_value());
        Ok(Traced { events, result })
    }

    fn absorb(&self, total: &mut Option<Traced>, batch: Traced) -> Result<()> {
        *total = Some(batch);
        Ok(())
    }
}

impl Arm {
    pub fn seeds_at(&self, indices: Range<u64>) -> Vec<u32> {
        indices.map(|index| self.seeds.at(index)).collect()
    }
}

impl Engine {
    /// Every game of these seeds, in their order, and within a seed by seat order.
    pub fn results(&self, arm: &Arc<Arm>, seeds: Vec<u32>) -> Result<Vec<Played>> {
        let indices = 0..seeds.len() as u64;
        let task = Task { job: Arc::new(Collect { arm: arm.clone(), seeds }), indices, total: Vec::new() };
        Ok(self.run(vec![task])?.concat())
    }

    pub fn trace(&self, arm: &Arc<Arm>, order: usize, seed: u32) -> Result<Traced> {
        let task = Task { job: Arc::new(Retell { arm: arm.clone(), order, seed }), indices: 0..1, total: None };
        self.run(vec![task])?.pop().flatten().ok_or(Error::Interrupted)
    }
}
