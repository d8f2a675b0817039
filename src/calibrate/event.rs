//! The progress that a calibration reports while it runs.

use std::path::Path;

use super::outcome::Calibration;
use crate::run::Event;

/// A progress event of a calibration.
pub(crate) enum CalibrationEvent<'a> {
    /// The search is about to begin, or to resume, in this folder.
    Searching(&'a Path),
    /// A round of this many games is next.
    Round { number: usize, games: u64, games_per_pair: u64 },
    /// An event from the current round of the search.
    InRound(Event<'a>),
    /// A round has ended, and these are the results so far.
    Assessed(&'a Calibration),
    /// The new ladder file has overwritten a different one.
    Replaced(&'a Path),
    /// The confirmation run is about to begin.
    Confirming(&'a Calibration),
    /// An event from the confirmation run or its folder.
    InConfirmation(Event<'a>),
}

pub(crate) type Observer<'a> = &'a (dyn Fn(CalibrationEvent) + Sync);
