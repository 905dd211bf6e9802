//! One worker's child, kept warm from batch to batch.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use fairweight_core::value::Value;

use super::child::Child;
use super::errand::{Errand, SUSPICIOUS};
use super::program::Program;
use super::protocol::{self, Reply};
use crate::error::Fault;
use crate::play::{PlayError, Record, Setup, Worker};

pub struct Player {
    program: Arc<Program>,
    child: Option<Child>,
    slowest_request: Duration,
}

impl Player {
    pub fn new(program: Arc<Program>) -> Self {
        Self { program, child: None, slowest_request: Duration::ZERO }
    }

    /// Replies for a start of `seeds`, in order. Only the last can be an error.
    fn replies(&mut self, setup: &Setup, seeds: &[u32], trace: bool) -> Result<Vec<Reply>, PlayError> {
        let (mut child, seeds) = match self.child.take() {
            Some(child) => (child, protocol::distinct(seeds)),
            // One seed shows whether the game speaks the protocol at all.
            None => (self.program.start()?, &seeds[..1]),
        };
        let patience = (10 * self.slowest_request).max(SUSPICIOUS).min(self.program.timeout);
        let replayed = &RefCell::default();
        let replies = Errand { program: &self.program, setup, trace, patience, replayed }.run(&mut child, seeds)?;
        self.slowest_request = self.slowest_request.max(child.asked.elapsed());
        if let Some(Reply { seed: Some(seed), result: Ok(_), .. }) = replies.last() {
            self.program.answered.get_or_init(|| (Setup::new(setup.params.clone()), *seed));
            self.child = child.life.is_listening().then_some(child);
        }
        Ok(replies)
    }

    /// A result of the wrong shape comes to light only as it is written, and needs its log too.
    fn with_log(&mut self, error: PlayError) -> PlayError {
        match (error, self.child.take()) {
            (PlayError::Fault(fault), Some(child)) => PlayError::Fault(Fault { log: child.last_words(), ..fault }),
            (error, _) => error,
        }
    }
}

impl Worker for Player {
    fn play(
        &mut self,
        setup: &Setup,
        mut seeds: &[u32],
        record: &mut Record,
        done: &mut dyn FnMut(&Record) -> ControlFlow<()>,
    ) -> Result<(), PlayError> {
        while !seeds.is_empty() {
            let replies = self.replies(setup, seeds, false)?;
            if protocol::deliver(&replies, record, done).map_err(|error| self.with_log(error))?.is_break() {
                break;
            }
            seeds = &seeds[replies.len()..];
        }
        Ok(())
    }

    fn trace(
        &mut self,
        setup: &Setup,
        seed: u32,
        record: &mut Record,
        events: &mut Vec<Value>,
    ) -> Result<(), PlayError> {
        for mut reply in self.replies(setup, &[seed], true)? {
            events.append(&mut reply.trace);
            reply.write(record).map_err(|error| self.with_log(error))?;
        }
        Ok(())
    }
}
