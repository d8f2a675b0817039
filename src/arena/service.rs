//! A driver or an outside referee: a program that answers a line of JSON for each, and is no player.
//!
//! It keeps nothing that matters between requests, so if it fails it is restarted and asked again.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use super::Processes;
use crate::cancel::{Cancellation, lock};
use crate::error::{Error, Result};
use crate::game_api::outside::{Connection, Reply, Restart};
use crate::option::MOVE_TIMEOUT;
use crate::program::Program;
use crate::protocol::{Fault, Process, ProcessLog};

/// How many times a request is sent before the run stops with an error.
const ATTEMPTS: u32 = 3;

pub struct Service {
    pub program: Arc<Program>,
    /// `driver` or `referee`.
    pub role: &'static str,
    /// What a reply looks like, for a user whose program writes something else.
    pub reply_help: &'static str,
    pub processes: Arc<Processes>,
}

/// A process between two requests.
pub struct Idle {
    pub process: Process,
    program: Arc<Program>,
    /// That thread gets it again if possible. The system then keeps the two on one core.
    last_thread: ThreadId,
}

impl Service {
    fn take_idle(&self) -> Option<Box<Idle>> {
        let thread = thread::current().id();
        let mut idle = lock(&self.processes.idle_services);
        let suits = |it: &Idle| it.program == self.program && it.process.suits_this_thread();
        let matching = idle.iter().enumerate().filter(|(_, it)| suits(it));
        let (at, _) = matching.max_by_key(|(_, it)| it.last_thread == thread)?;
        let mut taken = idle.swap_remove(at);
        taken.last_thread = thread;
        Some(taken)
    }

    pub fn start(&self) -> std::io::Result<Box<Idle>> {
        let log = self.processes.engines.log.as_ref().map(|log| ProcessLog::new(log, self.role));
        let (process, program) =
            (Process::start(&self.program, None, log)?, Arc::clone(&self.program));
        Ok(Box::new(Idle { process, program, last_thread: thread::current().id() }))
    }

    /// The reply to `request`, which `read` returns with its `id`. Returns an interruption error if it
    /// is cancelled.
    pub fn request<T>(
        &self,
        (id, request): (u64, &str),
        cancel: &Cancellation,
        restarts: &mut Vec<Restart>,
        read: impl Fn(&str) -> Result<(u64, T), String>,
    ) -> Result<T> {
        for attempt in (1..).take_while(|_| !cancel.is_cancelled()) {
            let idle = (attempt == 1).then(|| self.take_idle()).flatten();
            let mut started = idle.map_or_else(|| self.start(), Ok);
            let (problem, help) = match started
                .as_mut()
                .map(|it| it.process.ask(request, cancel, &read))
            {
                Ok(Ok(Ok((answered, reply)))) if answered == id => {
                    lock(&self.processes.idle_services).extend(started);
                    return Ok(reply);
                }
                Ok(Ok(Ok((answered, _)))) => (
                    format!("it answered with id {answered} to id {id}"),
                    "answer each request once, with the request's `id`".to_owned(),
                ),
                Ok(Ok(Err(cause))) => {
                    (format!("its answer is not a reply: {cause}"), self.reply_help.to_owned())
                }
                Ok(Err(Fault::Cancelled)) => break,
                Ok(Err(fault @ (Fault::Silent(_) | Fault::Endless(_)))) => (
                    fault.to_string(),
                    format!(
                        "if a reply takes this long, raise {MOVE_TIMEOUT}; if not, flush stdout after each reply"
                    ),
                ),
                Ok(Err(fault)) => (
                    fault.to_string(),
                    "send it that request by hand to see what goes wrong".to_owned(),
                ),
                Err(cause) => (
                    format!("it could not be started: {cause}"),
                    "check that `cmd` runs by hand; a script needs a #! line".to_owned(),
                ),
            };
            let (role, process) = (self.role, started.ok().map(|it| it.process));
            if attempt == ATTEMPTS {
                return Err(Error::broken(format!(
                    "the {role} {} failed {ATTEMPTS} times: {problem}. {}\nThe request: {}",
                    self.program.path.display(),
                    process.map(|it| it.last_output()).unwrap_or_default(),
                    request.trim_end(),
                ))
                .help(help));
            }
            let traffic = process.map(|it| it.transcript()).unwrap_or_default();
            restarts.push((format!("The {role} failed, and was restarted: {problem}."), traffic));
        }
        Err(Error::interrupted())
    }

    pub fn referee(program: Program, processes: &Arc<Processes>) -> Self {
        let reply_help = "write only replies to stdout, such as {\"id\":0,\"turn\":0,\"position\":\"17\",\
                          \"legal_moves\":[\"1\",\"2\"]} or {\"id\":0,\"scores\":[1,0]}, and logs to stderr";
        Self {
            program: program.into(),
            role: "referee",
            reply_help,
            processes: Arc::clone(processes),
        }
    }
}

impl Connection for Service {
    fn ask(
        &self,
        id: u64,
        request: &str,
        cancel: &Cancellation,
        restarts: &mut Vec<Restart>,
    ) -> Result<Reply> {
        self.request((id, request), cancel, restarts, Reply::read)
    }
}
