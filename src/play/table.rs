//! A thread that carries out one browser's requests in order.
//!
//! The thread keeps that game's position and its engine between requests. No other browser waits for
//! it, however long the engine takes.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::game::{Answer, GameHost, PlayTest, Thinking};
use super::request::{Action, Turn};
use super::secret::BrowserId;
use crate::cancel::lock;
use crate::error::{Error, Result};

/// The most requests of one browser that may wait. Twice as many may if they end the search that the
/// others wait for.
const MAX_WAITING: usize = 8;

/// After this long without a request, a game's engine goes back to the pool for others to use.
const IDLE_TIME: Duration = Duration::from_secs(30 * 60);

pub struct Table {
    browser: BrowserId,
    jobs: Sender<Job>,
    shared: Arc<Shared>,
    thread: JoinHandle<()>,
}

struct Job {
    browser: BrowserId,
    seen: Turn,
    action: Action,
    /// Whether this job has interrupted the table's thinking, and must let it resume.
    interrupts: bool,
    reply_to: Sender<Answer>,
}

/// What the table's thread shares with those that send it jobs.
#[derive(Default)]
struct Shared {
    thinking: Thinking,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The jobs that have been sent and not answered.
    unanswered: usize,
    /// The game after the latest job.
    latest: Option<Answer>,
}

impl Table {
    pub fn new(test: Arc<PlayTest>, browser: BrowserId) -> Result<Self> {
        let (jobs, received) = mpsc::channel();
        let shared = Arc::new(Shared::default());
        let of_thread = Arc::clone(&shared);
        let thread = thread::Builder::new()
            .spawn(move || work(&test, &of_thread, &received))
            .map_err(|cause| Error::broken(format!("No thread can be started: {cause}.")))?;
        Ok(Self { browser, jobs, shared, thread })
    }

    pub fn browser(&self) -> &BrowserId {
        &self.browser
    }

    pub fn is_idle(&self) -> bool {
        lock(&self.shared.progress).unanswered == 0
    }

    /// Makes an idle table that of another browser.
    pub fn give_to(&mut self, browser: BrowserId) {
        self.browser = browser;
        lock(&self.shared.progress).latest = None;
    }

    /// Sends an action, and returns where its answer will come. If the action `interrupts`, any
    /// search ends at once.
    pub fn send(&self, seen: Turn, action: Action, interrupts: bool) -> Result<Receiver<Answer>> {
        let (reply_to, answer) = mpsc::channel();
        let mut progress = lock(&self.shared.progress);

        // A page that is loaded while the level thinks is shown the game at once.
        if let (Action::Show, Some(latest)) = (&action, &progress.latest)
            && progress.unanswered > 0
            && !self.shared.thinking.is_interrupted()
        {
            let _ = reply_to.send(latest.clone());
            return Ok(answer);
        }

        let limit = if interrupts { 2 * MAX_WAITING } else { MAX_WAITING };
        if progress.unanswered >= limit {
            return Err(Error::broken("Too many requests of this browser are waiting."));
        }
        progress.unanswered += 1;
        if interrupts {
            self.shared.thinking.interrupt();
        }
        // If the thread has gone, the job is dropped, and so the wait for its answer fails.
        let _ = self.jobs.send(Job {
            browser: self.browser.clone(),
            seen,
            action,
            interrupts,
            reply_to,
        });
        Ok(answer)
    }

    /// Ends any search, and lets no other begin.
    pub fn stop_thinking(&self) {
        self.shared.thinking.interrupt();
    }

    /// Waits until the jobs that were sent are done.
    pub fn close(self) {
        drop(self.jobs);
        let _ = self.thread.join();
    }
}

/// The table's thread.
fn work(test: &PlayTest, shared: &Shared, jobs: &Receiver<Job>) {
    let mut current: Option<GameHost> = None;
    loop {
        let job = match jobs.recv_timeout(IDLE_TIME) {
            Ok(job) => job,
            Err(RecvTimeoutError::Timeout) => {
                current = None;
                continue;
            }
            Err(RecvTimeoutError::Disconnected) => return,
        };
        current.take_if(|host| *host.browser() != job.browser);
        let host =
            current.get_or_insert_with(|| GameHost::new(test, &shared.thinking, job.browser));

        let has_latest = lock(&shared.progress).latest.is_some();
        if job.action.may_think() && !has_latest {
            let before = host.answer(&job.seen, Action::Show);
            lock(&shared.progress).latest = Some(before);
        }
        let answer = host.answer(&job.seen, job.action);

        let mut progress = lock(&shared.progress);
        progress.unanswered -= 1;
        progress.latest = Some(Answer { problem: None, ..answer.clone() });
        if job.interrupts {
            shared.thinking.resume();
        }
        drop(progress);
        // The page may have been closed meanwhile.
        let _ = job.reply_to.send(answer);
    }
}
