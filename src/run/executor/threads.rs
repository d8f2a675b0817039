//! Plays pairs on this process's workers.
//!
//! There is no coordinating thread: a worker that ends a pair takes the lock, stores the pair, and
//! picks its own next one from the [`PairQueue`].

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Instant;

use super::queue::PairQueue;
use crate::analysis::Tally;
use crate::cancel::{Cancellation, lock};
use crate::error::{Error, ErrorKind, Result};
use crate::run::recorder::Recorder;
use crate::run::workers::Workers;
use crate::run::{Event, Observer, PairRunner};
use crate::store::journal;

/// Plays until every tally has ended.
pub fn play(
    pairs: &PairRunner,
    workers: &Workers,
    tallies: &mut [Tally],
    recorder: &mut Recorder,
    observe: Observer,
) -> Result<()> {
    let cancellations: Vec<_> = tallies.iter().map(|_| workers.cancellation()).collect();
    let queue = PairQueue::new(pairs, recorder, &cancellations, workers.count() as u64, tallies);
    let shared = Shared {
        pairs,
        cancellations: &cancellations,
        observe,
        queue: Mutex::new(queue),
        queue_changed: Condvar::new(),
    };

    let has_driver = pairs.spec.driver().is_some();
    let began = Instant::now();
    let slow_after = workers.cancellation().slow_answer();
    let mut may_report_slow_driver = has_driver;
    let tick = || {
        let mut queue = lock(&shared.queue);
        if let Err(error) = queue.recorder.flush_if_due() {
            queue.fail(error);
            shared.queue_changed.notify_all();
        } else if may_report_slow_driver
            && queue.recorder.games == 0
            && began.elapsed() >= slow_after
        {
            may_report_slow_driver = false;
            observe(Event::DriverIsSlow);
        }
    };
    let started = workers.each(|| shared.work(), tick);

    let error = shared.queue.into_inner().unwrap_or_else(PoisonError::into_inner).into_error();
    if error.is_none() && started.is_ok() {
        recorder.half_pairs.clear();
    }
    // Syncing finds a changed input file. That error comes first, since it may be why a program failed.
    recorder.sync()?;
    started?;
    match error {
        None => Ok(()),
        Some(error) if has_driver && recorder.has_folder() => Err(say_games_are_kept(error)),
        Some(error) => Err(error),
    }
}

/// Adds to the advice for a broken driver that its games are not lost.
fn say_games_are_kept(error: Error) -> Error {
    match error.advice() {
        Some(advice) if error.kind() == ErrorKind::Broken => {
            let help = format!("{advice}. The games so far are kept");
            error.help(help)
        }
        _ => error,
    }
}

/// What all workers share.
struct Shared<'a, 'r> {
    pairs: &'a PairRunner<'a>,
    /// For each pairing, what abandons its games in progress.
    cancellations: &'a [Cancellation],
    observe: Observer<'a>,
    queue: Mutex<PairQueue<'a, 'r>>,
    /// Wakes the workers that found no pair to start.
    queue_changed: Condvar,
}

impl Shared<'_, '_> {
    /// The loop of one worker. It holds the lock except while it plays or waits.
    fn work(&self) {
        let mut last_pairing = None;
        let mut line = Vec::new();
        let mut queue = lock(&self.queue);
        while !queue.is_over() {
            let Some(started) = queue.start_next(last_pairing) else {
                queue.idle_workers += 1;
                queue = self.queue_changed.wait(queue).unwrap_or_else(PoisonError::into_inner);
                queue.idle_workers -= 1;
                continue;
            };
            let pairing = started.pairing;
            let key = (pairing, self.pairs.index(pairing, started.nth));
            let first_game = queue.recorder.half_pairs.get(&key).cloned();
            drop(queue);

            last_pairing = Some(pairing);
            let cancel = &self.cancellations[pairing];
            let result = self.pairs.play_rest(key, first_game, cancel, self.observe);

            // Encoding before the lock is taken keeps the other workers from waiting.
            line.clear();
            if let Ok(record) = &result {
                journal::encode(&mut line, record);
            }

            queue = lock(&self.queue);
            queue.finish(started, result, &line);
            if queue.idle_workers > 0 {
                self.queue_changed.notify_all();
            }
        }
    }
}
