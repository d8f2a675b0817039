//! Programs that play for us, as child processes, with a file for each protocol.

mod child;
mod clock;
#[cfg(all(test, unix))]
mod fuzz;
mod gomocup;
mod options;
mod pipes;
mod pool;
mod process;
mod program;
mod protocol;
mod ucci;
mod uci;
mod watchdog;
mod xboard;

pub use clock::{Clock, Overruns, TimeControl, Timing};
pub use pool::{Lease, Pool, Setup};
pub use process::{Fault, Process};
pub use program::Program;
pub use protocol::{Answer, EngineOptions, Go, History, Protocol};
pub use uci::shift_ranks;
