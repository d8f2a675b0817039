//! What a play-test keeps: `play.json` with the games in progress, and `games.csv` with the results.

mod folder;
mod game;
mod games_csv;
mod ledger;
mod saved;

pub use self::game::{CountDoubt, GameEnding, GameResult, OfferedCount, SavedGame};
pub use self::games_csv::sample_games;
pub use self::ledger::Ledger;
pub use self::saved::ResultCounts;
