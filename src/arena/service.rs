//! A service is a driver or an outside referee: a program that answers each line of JSON with one of
//! its own, and is no player.
//!
//! A service keeps nothing that matters between requests, so if it fails it is restarted and asked
//! again.

use std::io;
use std::sync::Arc;

use super::processes::{Processes, RunningService};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::outside::{Connection, Reply, Restart};
use crate::option::MOVE_TIMEOUT;
use crate::program::Program;
use crate::protocol::{Fault, Process};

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

/// Why one attempt at a request gave no reply.
enum Failure {
    NotStarted(io::Error),
    NoAnswer(Fault),
    /// The answer could not be read as a reply, for this reason.
    Malformed(String),
    WrongId {
        asked: u64,
        answered: u64,
    },
}

impl Service {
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

    /// Starts a process that belongs to no pool.
    pub fn start(&self) -> io::Result<Process> {
        Process::start(&self.program, None, self.processes.log_for(self.role))
    }

    /// Sends `request`, whose id is `id`, and returns the reply. `read` turns a line into the id that
    /// it answers and the reply. Each restart that this takes is added to `restarts`.
    pub fn request<T>(
        &self,
        id: u64,
        request: &str,
        cancel: &Cancellation,
        restarts: &mut Vec<Restart>,
        read: impl Fn(&str) -> Result<(u64, T), String>,
    ) -> Result<T> {
        let mut loan = self.processes.services.lend(|idle| idle.program == self.program);
        let mut attempts = 0;
        while !cancel.is_cancelled() {
            attempts += 1;
            let failure = match self.attempt(&mut loan.member, id, request, cancel, &read) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            // Taking the process out of the loan keeps it from going back into the pool.
            let failed_process = loan.member.take().map(|service| service.process);
            if let Failure::NoAnswer(Fault::Cancelled) = failure {
                break;
            }
            if attempts == ATTEMPTS {
                return Err(self.gave_up(&failure, failed_process, request));
            }
            let heading = format!("The {} failed, and was restarted: {failure}.", self.role);
            let traffic = failed_process.map(Process::into_transcript).unwrap_or_default();
            restarts.push((heading, traffic));
        }
        Err(Error::interrupted())
    }

    /// Sends `request` once, to the process in `slot`. If the slot is empty, starts a process in it.
    fn attempt<T>(
        &self,
        slot: &mut Option<Box<RunningService>>,
        id: u64,
        request: &str,
        cancel: &Cancellation,
        read: impl Fn(&str) -> Result<(u64, T), String>,
    ) -> Result<T, Failure> {
        let service = match slot {
            Some(service) => service,
            None => {
                let process = self.start().map_err(Failure::NotStarted)?;
                let program = Arc::clone(&self.program);
                slot.insert(Box::new(RunningService { process, program }))
            }
        };
        let line = service.process.ask(request, cancel).map_err(Failure::NoAnswer)?;
        let (answered, reply) = read(&line).map_err(Failure::Malformed)?;
        if answered != id {
            return Err(Failure::WrongId { asked: id, answered });
        }
        Ok(reply)
    }

    /// The error for a request whose last attempt ended in `failure`.
    fn gave_up(&self, failure: &Failure, process: Option<Process>, request: &str) -> Error {
        let help = match failure {
            Failure::NotStarted(_) => {
                "check that `cmd` runs by hand; a script needs a #! line".to_owned()
            }
            Failure::NoAnswer(Fault::Silent(_) | Fault::Endless(_)) => format!(
                "if a reply takes this long, raise {MOVE_TIMEOUT}; if not, flush stdout after each \
                 reply"
            ),
            Failure::NoAnswer(_) => {
                "send it that request by hand to see what goes wrong".to_owned()
            }
            Failure::Malformed(_) => self.reply_help.to_owned(),
            Failure::WrongId { .. } => {
                "answer each request once, with the request's `id`".to_owned()
            }
        };
        let role = self.role;
        let path = self.program.path.display();
        let last_output = process.map(|process| process.last_output()).unwrap_or_default();
        let request = request.trim_end();
        Error::broken(format!(
            "the {role} {path} failed {ATTEMPTS} times: {failure}. {last_output}\n\
             The request: {request}"
        ))
        .help(help)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::NotStarted(cause) => write!(f, "it could not be started: {cause}"),
            Self::NoAnswer(fault) => write!(f, "{fault}"),
            Self::Malformed(cause) => write!(f, "its answer is not a reply: {cause}"),
            Self::WrongId { asked, answered } => {
                write!(f, "it answered with id {answered} to id {asked}")
            }
        }
    }
}

impl Connection for Service {
    fn cancellation(&self) -> &Cancellation {
        &self.processes.cancel
    }

    fn ask(
        &self,
        id: u64,
        request: &str,
        cancel: &Cancellation,
        restarts: &mut Vec<Restart>,
    ) -> Result<Reply> {
        self.request(id, request, cancel, restarts, Reply::read)
    }
}
