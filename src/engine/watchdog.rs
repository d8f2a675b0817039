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
use crate::watch::{Watch, lock};

const TICK: Duration = Duration::from_millis(25);

/// Why the watchdog killed its child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bite {
    TimedOut,
    CalledOff,
}

struct Post {
    group: Group,
    /// What the latest wait was under. It is kept, since every thread would contend for a clone.
    watch: Watch,
    /// How much longer the present wait may take.
    armed: Option<Duration>,
    bite: Option<Bite>,
    /// Ends the wait. It is called only while armed, when the pipes are sure to be open.
    cut: Box<dyn Fn() + Send>,
}

/// Owns the child. Dropping it kills the child and all that the child started.
pub struct Watchdog(Arc<Mutex<Post>>);

impl Watchdog {
    pub fn new(group: Group, cut: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (watch, cut) = (Watch::default(), Box::new(cut));
        let dog = Self(Arc::new(Mutex::new(Post { group, watch, armed: None, bite: None, cut })));
        let post = Arc::downgrade(&dog.0);
        thread::Builder::new().spawn(move || {
            loop {
                let before = Instant::now();
                thread::sleep(TICK);
                let Some(post) = post.upgrade() else { break };
                // A long gap means that we were suspended, which is not the child's fault.
                lock(&post).tick(before.elapsed().min(10 * TICK));
            }
        })?;
        Ok(dog)
    }

    /// Runs `wait` for up to `limit`, and tells whether the child was killed meanwhile.
    pub fn guard<T>(
        &self,
        watch: &Watch,
        limit: Duration,
        wait: impl FnOnce() -> T,
    ) -> Result<T, Bite> {
        lock(&self.0).arm(watch, limit);
        let result = wait();
        let mut post = lock(&self.0);
        post.armed = None;
        post.bite.map_or(Ok(result), Err)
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

impl Post {
    fn arm(&mut self, watch: &Watch, limit: Duration) {
        if !self.watch.has_switches_of(watch) {
            self.watch = watch.clone();
        }
        // The first tick may come at once, so it is given back.
        self.armed = Some(limit.saturating_add(TICK));
    }

    fn tick(&mut self, elapsed: Duration) {
        let Some(left) = &mut self.armed else { return };
        let timed_out = left.is_zero().then_some(Bite::TimedOut);
        *left = left.saturating_sub(elapsed);
        let called_off = self.watch.is_called_off().then_some(Bite::CalledOff);
        self.bite = self.bite.or(called_off).or(timed_out);
        if self.bite.is_some() {
            self.group.end();
            (self.cut)();
        }
    }
}
