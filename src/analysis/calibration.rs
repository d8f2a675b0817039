//! A calibration's results. These types are `calibration.json`.

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::stats::bar::Bar;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub format: u64,
    pub name: String,
    pub game: String,
    pub seed: u64,
    pub bar: Bar,
    /// The key that was turned: `nodes`, `depth` or `option.NAME`, for example.
    pub dial: String,
    /// What was asked for, in words: `6 evenly spaced rungs`.
    pub goal: String,
    pub outcome: Ending,
    /// What came of the search, and what to do next.
    pub explanation: String,
    /// What else there is to know of the curve.
    pub notes: Vec<Note>,
    /// Where the goal cannot be met, how many rungs should clear the bar between the two ends.
    pub capacity: Option<usize>,
    /// The root mean square of how far the rungs are expected to be from the goal, in Elo.
    pub predicted_error: f64,
    /// The settings that were placed, weakest first.
    pub rungs: Vec<Point>,
    /// Every setting that could have been, weakest first.
    pub curve: Vec<Point>,
    pub rounds: Vec<Round>,
    pub search: Cost,
    /// The id of the run that confirms the rungs, if they were worth confirming.
    pub confirmation_id: Option<String>,
    /// What that run cost, once it has ended.
    pub confirmation: Option<Cost>,
}

/// How a search ended. Only after `Placed` is there a confirmation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Placed,
    AllowanceSpent,
    OpeningsSpent,
    /// The dial makes too little difference for a single step.
    Flat,
    /// Strength rises and then falls again before the highest rung.
    Peak,
    /// Strength falls after the lowest rung, and then rises.
    Trough,
    /// Strength comes in jumps that no rung can stand between.
    Stepped,
    TooManyRungs,
    /// The steps would be over the bar's ceiling.
    TooFewRungs,
    /// A target is beyond an end of the curve.
    OutOfRange,
}

impl Ending {
    /// Whether the goal cannot be met, so that no ladder file is written.
    pub fn is_unmet(self) -> bool {
        !matches!(self, Self::Placed | Self::AllowanceSpent | Self::OpeningsSpent)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub code: String,
    pub message: String,
}

/// One setting of the dial.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The dial's value.
    pub budget: Number,
    pub random_moves: f64,
    /// The setting in words: `400 nodes, 20% random`.
    pub label: String,
    /// Where it lies between the ends, from 0 to 1, on the scale that the curve is drawn on.
    pub position: f64,
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub error: f64,
    /// The search's games at this very setting.
    pub games: u64,
}

impl Point {
    /// The rating with its error: `440 ± 36`.
    pub fn rating(&self) -> String {
        let error = (self.error >= 0.5).then(|| format!(" ± {:.0}", self.error));
        format!("{:.0}{}", self.elo.round() + 0.0, error.unwrap_or_default())
    }
}

/// Where the search stood after a round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// Of this round and all before it.
    #[serde(flatten)]
    pub cost: Cost,
    /// The dial's value at each rung.
    pub budgets: Vec<Number>,
    pub predicted_error: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub games: u64,
    /// A player that reports none is taken to use its budget.
    pub nodes: u64,
}
