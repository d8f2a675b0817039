//! What cutechess-cli does in a way of its own: its schedule, its rulings, its PGN and its results.

mod columns;
pub mod ending;
mod figures;
pub mod pgn;
mod reporter;
pub mod schedule;
mod standings;

pub use self::columns::result_format_help;
pub use self::reporter::CutechessReporter;
