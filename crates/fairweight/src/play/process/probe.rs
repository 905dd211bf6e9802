//! Tells a game that sits on its reply, or skips a seed, from one that is still at work.
//!
//! A probe is a copy of the game that is asked for the silent seed and then sees its input end.
//! Whatever it has buffered comes out as it exits.

use std::time::{Duration, Instant};

use super::child::{Child, Death, State};
use super::errand::{Errand, SUSPICIOUS};
use crate::play::PlayError;

#[derive(Clone, Copy, PartialEq)]
pub enum Finding {
    Answered,
    /// The game exited as it should, with no reply.
    Skipped,
}

pub struct Probe {
    pub child: Child,
    /// Another copy, asked for a seed that the game does answer. Some games drop their work when
    /// their input ends, and only if this one does not can a missing reply be believed at once.
    control: Option<Child>,
    started: Instant,
    patience: Duration,
    /// What was found, and how long that took.
    found: Option<(Finding, Duration)>,
}

impl Probe {
    pub fn start(errand: &Errand<'_>, seed: u32) -> Result<Self, PlayError> {
        let ask = |errand: &Errand<'_>, seed| {
            let mut child = errand.program.start()?;
            errand.ask(&mut child, &[seed])?;
            child.life.close_input();
            Ok(child)
        };
        let control = errand.program.answered.get().map(|(setup, seed)| ask(&Errand { setup, ..*errand }, *seed));
        // Well short of the timeout, so that a trial which is merely too slow is not taken for a withheld one.
        let patience = (errand.program.timeout / 2).min(SUSPICIOUS);
        let (child, control) = (ask(errand, seed)?, control.transpose()?);
        Ok(Self { child, control, started: Instant::now(), patience, found: None })
    }

    /// Whether the silent copy has had so much longer than the probe needed that it will never answer.
    pub fn is_conclusive(&mut self) -> bool {
        if self.found.is_none() {
            self.found = finding(self.child.state()).map(|finding| (finding, self.started.elapsed()));
        }
        let Some((finding, took)) = self.found else { return false };
        let believed = match finding {
            // A game that has answered before does flush.
            Finding::Answered => self.control.is_none(),
            Finding::Skipped => matches!(self.control.as_mut().map(Child::state), Some(State::Settled)),
        };
        believed && self.started.elapsed() > 4 * took + SUSPICIOUS / 2
    }

    /// What there is to be found in a short while.
    pub fn finding(&mut self) -> Option<Finding> {
        self.found.map(|(finding, _)| finding).or_else(|| finding(self.child.wait(self.patience)))
    }
}

fn finding(state: State) -> Option<Finding> {
    match state {
        State::Settled => Some(Finding::Answered),
        State::Gone(Death::Exited(status)) if status.success() => Some(Finding::Skipped),
        _ => None,
    }
}
