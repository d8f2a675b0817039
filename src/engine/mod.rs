//! Programs that play for us, as child processes.

mod process;
mod program;
mod watchdog;

pub use process::{Fault, Process};
pub use program::Program;
