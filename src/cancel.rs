//! Cancelling the games that are in progress, and the timeouts of programs.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// How long a first answer may take before the user is told that it is slow.
const SLOW_ANSWER: Duration = Duration::from_secs(5);

/// Stops a run from another thread. Its clones share one flag.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Asks the run to stop. The run returns as interrupted once the searches in progress have
    /// finished.
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How long an engine or a driver may take. Built-in bots have no timeouts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timeouts {
    /// The time to get ready for a game.
    pub start: Duration,
    /// The time to give one answer, unless the program plays under a time limit.
    pub answer: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        Self { start: Duration::from_secs(10), answer: Duration::from_secs(60) }
    }
}

/// What may end a game early: two cancellation flags, and the timeouts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cancellation {
    /// The user's flag, for the whole run.
    pub run: Stop,
    /// The runner's flag, for games whose results are no longer needed.
    pub unneeded: Stop,
    pub timeouts: Timeouts,
}

impl Cancellation {
    pub fn is_cancelled(&self) -> bool {
        self.run.is_requested() || self.unneeded.is_requested()
    }

    /// Waits for up to `delay`, and returns whether the game has been cancelled.
    pub fn is_cancelled_within(&self, delay: Duration) -> bool {
        const POLL: Duration = Duration::from_millis(10);
        for _ in 0..delay.as_millis() / POLL.as_millis() {
            if self.is_cancelled() {
                break;
            }
            thread::sleep(POLL);
        }
        self.is_cancelled()
    }

    /// How long a first answer may take before the user is told that it is slow.
    pub fn slow_answer(&self) -> Duration {
        SLOW_ANSWER.min(self.timeouts.answer / 2)
    }

    /// Runs `work`. If it takes longer than [`Self::slow_answer`], calls `on_slow` from another
    /// thread.
    pub fn if_slow<T>(&self, on_slow: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
        let wait = self.slow_answer();
        thread::scope(|scope| {
            // Dropping the sender, when `work` returns, wakes the watching thread.
            let (_working, done) = mpsc::channel::<()>();
            // If the thread cannot be spawned, `on_slow` is never called.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                if done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    on_slow();
                }
            });
            work()
        })
    }

    /// Whether the two are cancelled by the very same flags.
    pub fn has_same_flags(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.run.0, &other.run.0) && Arc::ptr_eq(&self.unneeded.0, &other.unneeded.0)
    }
}

/// Locks a mutex and ignores poisoning. The panic that poisoned it is reported by its own thread.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
