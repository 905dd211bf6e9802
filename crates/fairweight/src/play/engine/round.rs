//! One call of the engine: deals out batches, and puts their outcomes back in order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::lane::{Lane, Shared};
use super::{Job, MAX_BATCH, Task};
use crate::error::{Error, Result};
use crate::play::lock::lock;

/// The first batch of an arm that has not been timed, since arms can differ a thousandfold in speed.
const UNTIMED_BATCH: u64 = 32;
/// How far, in batches for each lane, the round may run ahead of its slowest batch. This bounds memory.
const MOST_AHEAD: u64 = 8;

pub(super) struct Round<J: Job> {
    shared: Arc<Shared>,
    tasks: Vec<Ledger<J>>,
    board: Mutex<Board>,
    settled: Condvar,
    /// Batches with a later ticket are given up: an earlier one has failed.
    last_wanted: AtomicU64,
}

struct Ledger<J: Job> {
    job: Arc<J>,
    indices: Range<u64>,
    books: Mutex<Books<J>>,
}

struct Books<J: Job> {
    total: J::Total,
    next_index: u64,
    /// Batches that came before their turn, by first index, each with its last.
    early: BTreeMap<u64, (u64, J::Batch)>,
}

#[derive(Default)]
struct Board {
    task: usize,
    /// How many of that task's seeds have been dealt.
    dealt: u64,
    seeds_left: u64,
    games_played: u64,
    last_ticket: u64,
    in_flight: BTreeSet<u64>,
    failure: Option<(u64, Error)>,
}

impl Board {
    fn is_settled(&self) -> bool {
        match &self.failure {
            Some((ticket, _)) => self.in_flight.first().is_none_or(|earliest| earliest > ticket),
            None => self.seeds_left == 0 && self.in_flight.is_empty(),
        }
    }
}

impl<J: Job> Round<J> {
    pub fn new(tasks: Vec<Task<J>>, shared: Arc<Shared>) -> Self {
        let seeds_left = tasks.iter().map(|task| task.indices.end - task.indices.start).sum();
        let ledger = |Task { job, indices, total }: Task<J>| {
            let books = Mutex::new(Books { total, next_index: indices.start, early: BTreeMap::new() });
            Ledger { job, indices, books }
        };
        Self {
            shared,
            tasks: tasks.into_iter().map(ledger).collect(),
            board: Mutex::new(Board { seeds_left, ..Board::default() }),
            settled: Condvar::new(),
            last_wanted: AtomicU64::new(u64::MAX),
        }
    }

    /// A lane's whole part in the round.
    pub fn work(&self, lane: usize) {
        let (backend, pulse) = (&*self.shared.backend, &self.shared.pulses[lane]);
        while let Some((ticket, task, indices)) = self.deal() {
            let seeds = indices.end - indices.start;
            let games = seeds * task.job.arm().orders() as u64;
            let started = Instant::now();
            let batch =
                task.job.play(&mut Lane { backend, pulse, ticket, last_wanted: &self.last_wanted }, indices.clone());
            let nanos = u64::try_from(started.elapsed().as_nanos()).unwrap_or(u64::MAX);
            task.job.arm().pace.store((nanos / seeds).max(1), Ordering::Relaxed);
            self.shared.pace.store((nanos / games).max(1), Ordering::Relaxed);
            self.shared.quickest.fetch_min(nanos / games, Ordering::Relaxed);
            self.finish(ticket, games, batch.and_then(|batch| task.deposit(indices, batch)));
        }
    }

    fn deal(&self) -> Option<(u64, &Ledger<J>, Range<u64>)> {
        let lanes = self.shared.pulses.len() as u64;
        let mut board = lock(&self.board);
        loop {
            if board.seeds_left == 0 || self.last_wanted.load(Ordering::Relaxed) < u64::MAX {
                return None;
            }
            let task = &self.tasks[board.task];
            let start = task.indices.start + board.dealt;
            if start == task.indices.end {
                (board.task, board.dealt) = (board.task + 1, 0);
            } else if board.in_flight.first().is_some_and(|oldest| board.last_ticket - oldest > MOST_AHEAD * lanes)
                && task.is_backed_up(MOST_AHEAD * lanes)
            {
                drop(board);
                std::thread::sleep(Duration::from_micros(200));
                board = lock(&self.board);
            } else {
                let size = self.batch_size(task, board.seeds_left.div_ceil(lanes)).min(task.indices.end - start);
                board.dealt += size;
                board.seeds_left -= size;
                board.last_ticket += 1;
                let ticket = board.last_ticket;
                board.in_flight.insert(ticket);
                return Some((ticket, task, start..start + size));
            }
        }
    }

    /// Long enough to hide a batch's fixed cost, and shorter towards the end so that the lanes finish together.
    fn batch_size(&self, task: &Ledger<J>, fair_share: u64) -> u64 {
        let arm = task.job.arm();
        let wanted = u64::try_from(self.shared.pacing.batch.as_nanos()).unwrap_or(u64::MAX);
        let by_time = match (arm.pace.load(Ordering::Relaxed), self.shared.pace.load(Ordering::Relaxed)) {
            (0, 0) => 1,
            (0, other) => (wanted / other / arm.orders() as u64).min(UNTIMED_BATCH),
            (own, _) => wanted / own,
        };
        let tapered = if self.shared.pulses.len() == 1 { fair_share } else { fair_share.div_ceil(2).max(by_time / 16) };
        by_time.min(tapered).min(MAX_BATCH / arm.orders() as u64).max(1)
    }

    fn finish(&self, ticket: u64, games: u64, outcome: Result<()>) {
        let mut board = lock(&self.board);
        board.in_flight.remove(&ticket);
        match outcome {
            Ok(()) => board.games_played += games,
            Err(error) if board.failure.as_ref().is_none_or(|(earlier, _)| ticket < *earlier) => {
                self.shared.has_failed.store(true, Ordering::SeqCst);
                self.last_wanted.fetch_min(ticket, Ordering::Relaxed);
                board.failure = Some((ticket, error));
            }
            Err(_) => {}
        }
        if board.is_settled() {
            self.settled.notify_one();
        }
    }

    /// The round's outcome, if it comes within `patience`.
    pub fn wait(&self, patience: Duration) -> Option<Result<Vec<J::Total>>> {
        let waited = self.settled.wait_timeout_while(lock(&self.board), patience, |board| !board.is_settled());
        let (board, _) = waited.unwrap_or_else(PoisonError::into_inner);
        board.is_settled().then(|| match &board.failure {
            Some((_, error)) => Err(error.clone()),
            None => Ok(self.tasks.iter().map(|task| std::mem::take(&mut lock(&task.books).total)).collect()),
        })
    }

    pub fn abandon(&self) {
        self.shared.has_failed.store(true, Ordering::SeqCst);
        self.last_wanted.store(0, Ordering::Relaxed);
    }

    pub fn games_played(&self) -> u64 {
        lock(&self.board).games_played
    }
}

impl<J: Job> Ledger<J> {
    fn deposit(&self, indices: Range<u64>, batch: J::Batch) -> Result<()> {
        let books = &mut *lock(&self.books);
        books.early.insert(indices.start, (indices.end, batch));
        while let Some((end, batch)) = books.early.remove(&books.next_index) {
            self.job.absorb(&mut books.total, batch)?;
            books.next_index = end;
        }
        Ok(())
    }

    fn is_backed_up(&self, most: u64) -> bool {
        lock(&self.books).early.len() as u64 > most
    }
}
