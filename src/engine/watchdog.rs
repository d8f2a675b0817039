//! Kills a child that overstays, which frees the thread that is blocked on its pipes.
//!
//! This way a worker talks to its child with plain blocking calls: no polling, and no other thread
//! between it and an answer.

use std::io;
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::ChildWrapper;

use crate::watch::Watch;

const TICK: Duration = Duration::from_millis(25);

/// Why the watchdog killed its child.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bite {
    TimedOut,
    CalledOff,
}

struct Post {
    child: Box<dyn ChildWrapper>,
    /// What is being waited under, and for how long so far.
    armed: Option<(Watch, Duration)>,
    bite: Option<Bite>,
    ended: Option<io::Result<ExitStatus>>,
}

/// Owns the child. Dropping it kills the child and all that the child started.
pub struct Watchdog(Arc<Mutex<Post>>);

impl Watchdog {
    pub fn new(child: Box<dyn ChildWrapper>) -> io::Result<Self> {
        let dog = Self(Arc::new(Mutex::new(Post { child, armed: None, bite: None, ended: None })));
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

    /// Runs `wait` under `watch`, and tells whether the child was killed meanwhile.
    pub fn guard<T>(&self, watch: &Watch, wait: impl FnOnce() -> T) -> Result<T, Bite> {
        lock(&self.0).armed = Some((watch.clone(), Duration::ZERO));
        let result = wait();
        let mut post = lock(&self.0);
        post.armed = None;
        post.bite.map_or(Ok(result), Err)
    }

    /// Kills the child, if it is still there, and returns how it ended.
    pub fn end(&self) -> Option<ExitStatus> {
        lock(&self.0).end()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.end();
    }
}

impl Post {
    fn tick(&mut self, elapsed: Duration) {
        let Some((watch, waited)) = &mut self.armed else { return };
        // The first tick may come at once, so it is not counted before the limit is checked.
        let timed_out = (*waited >= watch.timeout + TICK).then_some(Bite::TimedOut);
        *waited += elapsed;
        self.bite = self.bite.or(watch.is_called_off().then_some(Bite::CalledOff)).or(timed_out);
        if self.bite.is_some() {
            self.end();
        }
    }

    /// The kill comes before the only wait, so it can never reach a process that took over the id.
    fn end(&mut self) -> Option<ExitStatus> {
        let ended = self.ended.get_or_insert_with(|| {
            let _ = self.child.start_kill();
            self.child.wait()
        });
        ended.as_ref().ok().copied()
    }
}

fn lock(post: &Mutex<Post>) -> MutexGuard<'_, Post> {
    post.lock().unwrap_or_else(PoisonError::into_inner)
}
