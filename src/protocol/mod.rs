//! Engines and drivers as child processes, with a file for each engine protocol.

pub mod affinity;
mod child;
#[cfg(all(test, unix))]
mod fuzz;
mod gomocup;
mod gtp;
mod json;
mod lease;
mod log;
mod options;
mod pipes;
mod pool;
mod process;
mod protocol;
mod running;
mod ucci;
mod uci;
mod usi;
mod watchdog;
mod xboard;

pub use lease::Lease;
pub use log::{ProcessLog, ProtocolLog};
pub use options::{DeclaredOptions, TRUE_FALSE};
pub use pool::Pool;
pub use process::{Fault, Process};
pub use protocol::{Answer, Ban, Claim, EngineInfo, GameLimits, Go, View};
pub use running::EngineSetup;
pub use uci::shift_ranks;

use crate::clock::{Clock, Timing};
use crate::program::Program;
