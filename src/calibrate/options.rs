//! The options of a calibration, as the library and the command line take them.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::search::TOLERANCE;
use crate::stats::lock::DEFAULT_MARGIN;

/// The most rungs that a calibration places.
pub const MAX_RUNGS: usize = 100;

/// The tolerances that a user may give, in Elo.
pub const TOLERANCES: RangeInclusive<f64> = 1.0..=1000.0;

/// The tolerance that suits a lock with a margin of `within` Elo.
pub fn retuning_tolerance(within: f64) -> f64 {
    within * TOLERANCE / DEFAULT_MARGIN
}

/// What to calibrate a ladder for. The default places as many even rungs as clear the bar.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CalibrateOptions {
    /// How many evenly spaced rungs to place, from 2 to 100.
    pub rungs: Option<usize>,
    /// The ratings to place rungs at instead. The file's lowest rung is rated 0, unless a rung has an
    /// `anchor`. With several anchors, the ratings are on the scale between them.
    pub elo: Vec<f64>,
    /// Whether to name each rung by its rating in `elo`.
    pub name_by_elo: bool,
    /// An older ladder file, whose levels the new rungs are to be even with instead.
    pub like: Option<PathBuf>,
    /// The margin of the lock that confirms the rungs of `like`, from 10 to 400 Elo. It should be at
    /// least two and a half times `tolerance`.
    pub within: f64,
    /// The file's rungs by name, with their ratings against people. The new rungs are then evenly spaced
    /// on that scale, and by default are as many as the old.
    pub people: Vec<(String, f64)>,
    /// The one setting to vary, such as `nodes` or `option.NAME`. By default, all numbers that
    /// differ between neighbouring rungs vary together.
    pub dial: Option<String>,
    /// Also search below the lowest rung, by making up to this share of its moves random.
    pub random_moves: Option<f64>,
    /// Search until the predicted error is this many Elo, from 1 to 1,000.
    pub tolerance: f64,
    /// Have the confirmation prove that each step is within this many Elo of the designed one, from
    /// 10 to 400. It lowers `tolerance` to a third of itself, if that is less.
    pub prove_even: Option<f64>,
    /// Stop the search after this many games.
    pub max_games: Option<u64>,
    /// Stop the search after about this many nodes.
    pub max_nodes: Option<u64>,
    /// A seed in place of the file's.
    pub seed: Option<u64>,
    /// A limit on forfeits and restarts in place of the file's.
    pub max_forfeits: Option<f64>,
    /// Whether to overwrite the new ladder file even if a user wrote or edited it.
    pub force: bool,
}

impl Default for CalibrateOptions {
    fn default() -> Self {
        Self {
            rungs: None,
            elo: Vec::new(),
            name_by_elo: false,
            like: None,
            within: DEFAULT_MARGIN,
            people: Vec::new(),
            dial: None,
            random_moves: None,
            tolerance: TOLERANCE,
            prove_even: None,
            max_games: None,
            max_nodes: None,
            seed: None,
            max_forfeits: None,
            force: false,
        }
    }
}
