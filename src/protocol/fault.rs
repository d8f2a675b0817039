//! The ways in which a child process can fail to answer.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::error::Error;

/// Why a process gave no usable answer. The process cannot be used again.
#[derive(Debug)]
pub enum Fault {
    /// The process exited, or closed its stdout.
    Ended(Option<ExitStatus>),
    /// The process gave no answer in this time, and had stopped writing.
    Silent(Duration),
    /// The process kept writing output for this long without giving an answer.
    Endless(Duration),
    /// The process refused a command or broke the protocol. The text describes how.
    Refused(String),
    /// The program does not support a setting that the user gave.
    Unsupported(Error),
    /// The run was stopped while the process was at work.
    Cancelled,
}

impl Fault {
    /// The fault of an engine that does not support what the user asks of it.
    pub(super) fn unsupported(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Unsupported(Error::input(message).help(help))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ended(Some(status)) => write!(f, "it ended without an answer ({status})"),
            Self::Ended(None) => write!(f, "it ended without an answer"),
            Self::Silent(limit) => write!(f, "it gave no answer in {} s", seconds(*limit)),
            Self::Endless(limit) => {
                write!(f, "it wrote for {} s and gave no answer", seconds(*limit))
            }
            Self::Refused(words) => f.write_str(words),
            Self::Unsupported(error) => f.write_str(error.message()),
            Self::Cancelled => write!(f, "it was stopped"),
        }
    }
}

/// `time` in seconds, rounded down to the millisecond.
fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1e3
}
