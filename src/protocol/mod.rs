//! Other programs as child processes, and our end of each engine protocol.
//!
//! From the bottom up: a `process` has `pipes` and a `watchdog`. Each protocol implements `client`
//! over those pipes, and `handshake` has the table of protocols. A `running` engine is a process
//! with its client. It waits in a `pool` between games, and a game holds a `lease` on it.

pub mod affinity;
mod child;
mod client;
mod fault;
#[cfg(feature = "cli")]
mod feeder;
#[cfg(all(test, unix))]
mod fuzz;
mod gomocup;
mod gtp;
mod handshake;
mod json;
mod lease;
mod log;
mod older_traffic;
mod options;
mod pipes;
mod pool;
mod process;
mod reply;
mod running;
mod search;
mod setup;
mod traffic;
mod ucci;
mod uci;
mod usi;
mod watchdog;
mod xboard;

pub use child::{Group, guard_starting_children};
pub use client::EngineInfo;
pub use fault::Fault;
#[cfg(feature = "cli")]
pub use feeder::Feeder;
pub use handshake::ProtocolEntry;
pub use lease::Lease;
pub use log::{ProcessLog, ProtocolLog};
pub use older_traffic::EXTENDED;
pub use options::{DeclaredOptions, Kind as OptionKind, TRUE_FALSE};
pub use pool::{Pool, Pooled};
pub use process::Process;
pub use reply::Reply;
pub use running::RunningEngine;
pub use search::{Answer, Ban, Claim, GameLimits, Go, ScoredMove, View};
pub use setup::EngineSetup;
pub use traffic::{INPUT_GAP, RECEIVED, SENT};
pub use uci::info::InfoLine;
pub use uci::shift_ranks;
