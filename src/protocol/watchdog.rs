//! Kills a child that exceeds its time limit, which unblocks the thread that waits on its pipes.
//!
//! This lets a worker use plain blocking I/O with its child. The worker needs no polling, and no
//! answer has to pass through another thread.

use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::child::Group;
use crate::cancel::{Cancellation, lock};

/// How often the watchdog's thread looks at the time and at the cancellation flags.
const TICK: Duration = Duration::from_millis(25);

/// A longer gap between two ticks means that this process was not running: it was stopped with
/// Ctrl-Z, or the machine slept or stalled. Such a gap is not charged to the child.
const SUSPENDED: Duration = Duration::from_millis(75);

/// Why the watchdog killed its child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KillReason {
    TimedOut,
    Cancelled,
}

/// The owner of a child. Dropping the watchdog kills the child and its descendants.
pub struct Watchdog(Arc<Mutex<WatchdogState>>);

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

impl Watchdog {
    /// Starts the watchdog's thread, which ends once the watchdog is dropped.
    pub fn new(group: Group, interrupt_read: impl Fn() + Send + 'static) -> io::Result<Self> {
        let state = WatchdogState {
            group,
            cancel: Cancellation::default(),
            time_left: None,
            awake_at: Instant::now(),
            waited: Duration::ZERO,
            kill_reason: None,
            interrupt_read: Box::new(interrupt_read),
        };
        let watchdog = Self(Arc::new(Mutex::new(state)));
        let weak_state = Arc::downgrade(&watchdog.0);
        thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(TICK);
                let Some(state) = weak_state.upgrade() else { break };
                lock(&state).tick();
            }
        })?;
        Ok(watchdog)
    }

    /// Begins a wait. The child is killed if the wait exceeds `limit` or is cancelled.
    pub fn arm(&self, cancel: &Cancellation, limit: Duration) {
        let mut state = lock(&self.0);
        if !state.cancel.has_same_flags(cancel) {
            state.cancel = cancel.clone();
        }
        state.awake_at = Instant::now();
        state.waited = Duration::ZERO;
        state.time_left = Some(limit);
    }

    /// Ends the wait. If the watchdog has killed the child, returns why.
    pub fn disarm(&self) -> Option<KillReason> {
        let mut state = lock(&self.0);
        state.time_left = None;
        state.update_waited();
        state.kill_reason
    }

    /// How long the latest wait took, less any time for which this process was suspended.
    pub fn waited(&self) -> Duration {
        lock(&self.0).waited
    }

    /// The ids of the child and of its descendants.
    pub fn process_ids(&self) -> Vec<u32> {
        lock(&self.0).group.process_ids()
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
    /// Adds the time since `awake_at` to `waited`, and returns it. If this process was suspended in
    /// that time, adds nothing and returns `None`.
    fn update_waited(&mut self) -> Option<Duration> {
        let now = Instant::now();
        let elapsed = now - self.awake_at;
        self.awake_at = now;
        if elapsed > SUSPENDED {
            return None;
        }
        self.waited += elapsed;
        Some(elapsed)
    }

    fn tick(&mut self) {
        let Some(time_left) = self.time_left else { return };
        // A suspension counts as one tick, so that a hang times out even on an overloaded machine.
        let elapsed = self.update_waited().unwrap_or(TICK);
        self.time_left = Some(time_left.saturating_sub(elapsed));

        if self.cancel.is_cancelled() {
            self.kill_reason.get_or_insert(KillReason::Cancelled);
        } else if time_left.is_zero() {
            // The time was up at the previous tick. The delay lets a pending answer be read first.
            self.kill_reason.get_or_insert(KillReason::TimedOut);
        }
        if self.kill_reason.is_some() {
            self.group.kill();
            (self.interrupt_read)();
        }
    }
}
