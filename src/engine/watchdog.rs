//! Kills a child that overstays, which frees the thread that is blocked on its pipes.
//!
//! This way a worker talks to its child with plain blocking calls: no polling, and no other thread
//! between it and an answer.

use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::child::Group;
use crate::cancel::{Cancellation, lock};

const TICK: Duration = Duration::from_millis(25);

/// A longer gap between two ticks means that this process was not running: it was stopped with
/// Ctrl-Z, or the machine slept or stalled. That time is not charged to the child.
const SUSPENDED: Duration = Duration::from_millis(75);

/// Why the watchdog killed its child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KillReason {
    TimedOut,
    Cancelled,
}

struct WatchdogState {
    group: Group,
    /// What the latest wait was under. It is kept, since every thread would contend for a clone.
    cancel: Cancellation,
    /// How much longer the present wait may take.
    armed: Option<Duration>,
    /// The latest tick, or the start of the present wait if that is later.
    awake_at: Instant,
    /// How much of the present wait this process has been running for.
    waited: Duration,
    bite: Option<KillReason>,
    /// Ends the wait. It is called only while armed, when the pipes are sure to be open.
    cut: Box<dyn Fn() + Send>,
}

/// Owns the child. Dropping it kills the child and all that the child started.
pub struct Watchdog(Arc<Mutex<WatchdogState>>);

impl Watchdog {
    pub fn new(group: Group, cut: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (cancel, cut) = (Cancellation::default(), Box::new(cut));
        let (awake_at, waited) = (Instant::now(), Duration::ZERO);
        let post = WatchdogState { group, cancel, armed: None, awake_at, waited, bite: None, cut };
        let dog = Self(Arc::new(Mutex::new(post)));
        let post = Arc::downgrade(&dog.0);
        thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(TICK);
                let Some(post) = post.upgrade() else { break };
                lock(&post).tick();
            }
        })?;
        Ok(dog)
    }

    /// Runs `wait` for up to `limit`, and tells whether the child was killed meanwhile.
    pub fn guard<T>(
        &self,
        cancel: &Cancellation,
        limit: Duration,
        wait: impl FnOnce() -> T,
    ) -> Result<T, KillReason> {
        lock(&self.0).arm(cancel, limit);
        let result = wait();
        let mut post = lock(&self.0);
        post.armed = None;
        post.note_time();
        post.bite.map_or(Ok(result), Err)
    }

    /// How long the latest wait took, less any time for which this process was suspended.
    pub fn waited(&self) -> Duration {
        lock(&self.0).waited
    }

    /// Kills the child, if it is still there, and returns how it ended.
    pub fn end(&self) -> Option<ExitStatus> {
        lock(&self.0).group.end()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.end();
    }
}

impl WatchdogState {
    fn arm(&mut self, cancel: &Cancellation, limit: Duration) {
        if !self.cancel.has_same_flags(cancel) {
            self.cancel = cancel.clone();
        }
        (self.awake_at, self.waited) = (Instant::now(), Duration::ZERO);
        self.armed = Some(limit);
    }

    /// Adds the time since it was last noted to `waited`, and returns it, unless we were suspended.
    fn note_time(&mut self) -> Option<Duration> {
        let now = Instant::now();
        let elapsed = Some(now - std::mem::replace(&mut self.awake_at, now));
        elapsed.filter(|&elapsed| elapsed <= SUSPENDED).inspect(|&elapsed| self.waited += elapsed)
    }

    fn tick(&mut self) {
        let Some(left) = self.armed else { return };
        // The kill comes a tick after the time is up, so an answer that is waiting is read first.
        // A gap still takes a tick off, so that a hang ends even on an overloaded machine.
        let timed_out = left.is_zero().then_some(KillReason::TimedOut);
        self.armed = Some(left.saturating_sub(self.note_time().unwrap_or(TICK)));
        let called_off = self.cancel.is_cancelled().then_some(KillReason::Cancelled);
        self.bite = self.bite.or(called_off).or(timed_out);
        if self.bite.is_some() {
            self.group.end();
            (self.cut)();
        }
    }
}
