//! Engines and drivers as child processes, with a file for each engine protocol.

mod child;
#[cfg(all(test, unix))]
mod fuzz;
mod gomocup;
mod options;
mod pipes;
mod pool;
mod process;
mod protocol;
mod ucci;
mod uci;
mod watchdog;
mod xboard;

pub use pool::{EngineSetup, Lease, Pool};
pub use process::{Fault, Process};
pub use protocol::{Answer, Go};
pub use uci::shift_ranks;

use crate::clock::{Clock, Timing};
use crate::program::Program;
use crate::spec::EngineOptions;
