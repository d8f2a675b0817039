//! The lines in which fastchess reports results, with a type for each format of its `-output`.

mod cutechess;
mod fastchess;
mod figures;
mod format;
mod ranking;
mod reporter;

pub use self::reporter::FastchessReporter;
