//! The child processes that stay alive between games and between runs.

use std::sync::{Arc, Mutex};

use crate::cancel::{Cancellation, lock};
use crate::program::Program;
use crate::protocol::{Pool, Pooled, Process, ProcessLog, ProtocolLog, RunningEngine};
use crate::spec::{ProgramSpec, RunSpec};

/// The engine, driver and referee processes that are alive. They outlive a game, and may outlive a
/// run. Dropping this shuts them down.
#[derive(Default)]
pub(crate) struct Processes {
    pub(super) engines: Pool<RunningEngine>,
    /// A worker borrows one for each request, so there are about as many as workers.
    pub(super) services: Pool<RunningService>,
    /// Whether each game's record is to have the log of its engines' searches.
    pub(super) keeps_searches: bool,
    /// What ends a wait for a referee outside any game, as while a book is checked.
    pub(super) cancel: Cancellation,
    log: Option<Arc<ProtocolLog>>,
    /// The programs of the spec that was last given to [`Self::keep_only_if_unchanged`].
    programs: Mutex<Vec<ProgramSpec>>,
}

/// The process of a driver or of an outside referee.
pub(super) struct RunningService {
    pub process: Process,
    pub program: Arc<Program>,
}

impl Pooled for RunningService {
    fn process(&self) -> &Process {
        &self.process
    }

    /// Gives up the process without sending anything: a service exits when its stdin closes.
    fn quit(self) -> Process {
        self.process
    }
}

impl Processes {
    pub fn new(log: Option<Arc<ProtocolLog>>, keeps_searches: bool) -> Self {
        Self {
            engines: Pool::default(),
            services: Pool::default(),
            keeps_searches,
            cancel: Cancellation::default(),
            log,
            programs: Mutex::default(),
        }
    }

    /// Makes every wait for a referee obey the timeouts and the flags of `cancel`, also outside a game.
    pub fn obeying(mut self, cancel: &Cancellation) -> Arc<Self> {
        self.cancel = cancel.clone();
        Arc::new(self)
    }

    /// The log for a process that works under `name`, if the run keeps a log.
    pub(super) fn log_for(&self, name: &str) -> Option<ProcessLog> {
        self.log.as_ref().map(|log| ProcessLog::new(log, name))
    }

    /// Ends every process, unless the programs of `spec` and their files are among those of the spec
    /// before it.
    pub fn keep_only_if_unchanged(&self, spec: &RunSpec) {
        let programs = spec.programs().cloned().collect();
        let earlier = std::mem::replace(&mut *lock(&self.programs), programs);
        if !spec.programs().all(|program| earlier.contains(program)) {
            self.shut_down();
        }
    }

    /// Ends every process that is not in a game. Later games start new ones.
    pub fn shut_down(&self) {
        self.engines.shut_down();
        self.services.shut_down();
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.shut_down();
    }
}
