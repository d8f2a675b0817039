//! Kills a child that exceeds its time limit, which unblocks the thread that waits on its pipes.
//!
//! This lets a worker use plain blocking I/O with its child. It needs no polling, and no answer has
//! to pass through another thread.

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
    /// The cancellation flags of the latest wait. They are cached here, because cloning them for
    /// every wait would make all threads contend for the same reference counts.
    cancel: Cancellation,
    /// How much longer the current wait may take. `None` between waits.
    time_left: Option<Duration>,
    /// The latest tick, or the start of the current wait if that is later.
    awake_at: Instant,
    /// How long the current wait has taken, less any time for which this process was suspended.
    waited: Duration,
    kill_reason: Option<KillReason>,
    /// Interrupts the blocked read. It is called only during a wait, when the pipes are still open.
    interrupt_read: Box<dyn Fn() + Send>,
}

/// Owns the child. Dropping it kills the child and its descendants.
pub struct Watchdog(Arc<Mutex<WatchdogState>>);

impl Watchdog {
    pub fn new(group: Group, interrupt_read: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (cancel, interrupt_read) = (Cancellation::default(), Box::new(interrupt_read));
        let (awake_at, waited) = (Instant::now(), Duration::ZERO);
        let state = WatchdogState {
            group,
            cancel,
            time_left: None,
            awake_at,
            waited,
            kill_reason: None,
            interrupt_read,
        };
        let watchdog = Self(Arc::new(Mutex::new(state)));
        let state = Arc::downgrade(&watchdog.0);
        thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(TICK);
                let Some(state) = state.upgrade() else { break };
                lock(&state).tick();
            }
        })?;
        Ok(watchdog)
    }

    /// Runs `wait`. If it exceeds `limit` or is cancelled, kills the child and returns the reason.
    pub fn run_with_timeout<T>(
        &self,
        cancel: &Cancellation,
        limit: Duration,
        wait: impl FnOnce() -> T,
    ) -> Result<T, KillReason> {
        lock(&self.0).arm(cancel, limit);
        let result = wait();
        let mut state = lock(&self.0);
        state.time_left = None;
        state.update_waited();
        state.kill_reason.map_or(Ok(result), Err)
    }

    /// How long the latest wait took, less any time for which this process was suspended.
    pub fn waited(&self) -> Duration {
        lock(&self.0).waited
    }

    /// Kills the child, if it is still running, and returns its exit status.
    pub fn kill(&self) -> Option<ExitStatus> {
        lock(&self.0).group.kill()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill();
    }
}

impl WatchdogState {
    fn arm(&mut self, cancel: &Cancellation, limit: Duration) {
        if !self.cancel.has_same_flags(cancel) {
            self.cancel = cancel.clone();
        }
        (self.awake_at, self.waited) = (Instant::now(), Duration::ZERO);
        self.time_left = Some(limit);
    }

    /// Adds the time since `awake_at` to `waited`, and returns it. If this process was suspended in
    /// that time, adds nothing and returns `None`.
    fn update_waited(&mut self) -> Option<Duration> {
        let now = Instant::now();
        let elapsed = Some(now - std::mem::replace(&mut self.awake_at, now));
        elapsed.filter(|&elapsed| elapsed <= SUSPENDED).inspect(|&elapsed| self.waited += elapsed)
    }

    fn tick(&mut self) {
        let Some(left) = self.time_left else { return };
        // The kill comes one tick after the time is up, so that a pending answer is read first. A
        // suspension counts as one tick, so that a hang times out even on an overloaded machine.
        let timed_out = left.is_zero().then_some(KillReason::TimedOut);
        self.time_left = Some(left.saturating_sub(self.update_waited().unwrap_or(TICK)));
        let cancelled = self.cancel.is_cancelled().then_some(KillReason::Cancelled);
        self.kill_reason = self.kill_reason.or(cancelled).or(timed_out);
        if self.kill_reason.is_some() {
            self.group.kill();
            (self.interrupt_read)();
        }
    }
}
