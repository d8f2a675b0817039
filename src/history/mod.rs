//! The strength of a repository's commits: all of them on one scale, or the one that lost some.
//!
//! `search/` chooses a batch of games from the results so far. The [`HistorySession`] builds its two commits,
//! plays it as an ordinary match in a folder of its own, and notes the results in the `BatchLedger`. A choice
//! depends only on the ledger, so a later call goes on where the last one stopped.

mod ledger;
mod range;
mod report;
mod results;
mod search;
mod session;
mod stored_players;

pub use range::{Range, Selection};
pub use report::HistoryOutcome;
pub use search::drops::Goal;
pub use session::{HistoryEvent, HistoryRequest, HistorySession, Task};

/// The limit on the games of a search for a drop, unless the user sets one.
pub const DEFAULT_MAX_GAMES: u64 = 40_000;

/// The games of each commit that is rated, unless the user sets them.
pub const DEFAULT_GAMES: u64 = 1000;
