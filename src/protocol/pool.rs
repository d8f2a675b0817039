//! A pool that keeps processes alive between uses: engines between games, and drivers and referees
//! between requests.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use super::process::Process;
use crate::cancel::lock;

/// How many processes a pool may keep in addition to the peak number in use at once.
const SPARE_PROCESSES: usize = 2;

/// A process, with whatever must be kept with it in a [`Pool`].
pub trait Pooled {
    fn process(&self) -> &Process;

    /// Tells the program to exit, if closing its stdin is not enough, and gives up the process.
    fn quit(self) -> Process;
}

/// The idle processes of one kind. Dropping the pool kills them.
pub struct Pool<T> {
    state: Mutex<PoolState<T>>,
}

struct PoolState<T> {
    /// The longest idle first.
    idle: Vec<Idle<T>>,
    on_loan: usize,
    peak_on_loan: usize,
}

struct Idle<T> {
    /// Boxed, because it is large and may move twice for each request.
    member: Box<T>,
    /// The thread that used the process last. That thread gets it again if possible, so that the
    /// system keeps the two on one core, whose cache is still warm.
    last_thread: ThreadId,
}

/// The right to run one process. Dropping the loan puts its `member` into the pool.
pub struct Loan<'a, T> {
    pool: &'a Pool<T>,
    /// `None` if the pool had no suitable process. The borrower then starts one and stores it here.
    /// A process that has failed must be taken out.
    pub member: Option<Box<T>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { state: Mutex::new(PoolState { idle: Vec::new(), on_loan: 0, peak_on_loan: 0 }) }
    }
}

impl<T: Pooled> Pool<T> {
    /// Lends an idle process that `suits` the caller. If there is none, the loan is empty, and
    /// surplus idle processes are shut down to make room for a new one.
    pub fn lend(&self, suits: impl Fn(&T) -> bool) -> Loan<'_, T> {
        let this_thread = thread::current().id();
        let mut state = lock(&self.state);
        state.on_loan += 1;
        state.peak_on_loan = state.peak_on_loan.max(state.on_loan);

        let is_usable =
            |idle: &Idle<T>| suits(&idle.member) && idle.member.process().suits_this_thread();
        let usable = state.idle.iter().enumerate().filter(|(_, idle)| is_usable(idle));
        let best = usable.max_by_key(|(_, idle)| idle.last_thread == this_thread);
        if let Some((index, _)) = best {
            return Loan { pool: self, member: Some(state.idle.remove(index).member) };
        }

        let alive = state.idle.len() + state.on_loan;
        let surplus = alive.saturating_sub(state.peak_on_loan + SPARE_PROCESSES);
        let evicted = state.idle.drain(..surplus).collect();
        // Shutting down may take a second, for which other threads must not wait.
        drop(state);
        shut_down(evicted);
        Loan { pool: self, member: None }
    }

    /// Ends every process that is not on loan.
    pub fn shut_down(&self) {
        let idle = std::mem::take(&mut lock(&self.state).idle);
        shut_down(idle);
    }
}

fn shut_down<T: Pooled>(idle: Vec<Idle<T>>) {
    Process::shut_down(idle.into_iter().map(|idle| idle.member.quit()).collect());
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        let last_thread = thread::current().id();
        let mut state = lock(&self.pool.state);
        state.on_loan -= 1;
        if let Some(member) = self.member.take() {
            state.idle.push(Idle { member, last_thread });
        }
    }
}
