//! A calibration's results. These types are `calibration.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::analysis::Summary;
use crate::stats::bar::Bar;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    pub format: u64,
    pub name: String,
    pub game: String,
    pub seed: u64,
    pub bar: Bar,
    /// What the search varied: `depth`, `option.NAME` or `nodes and temperature`, for example.
    pub dial: String,
    /// What was asked for, in words: `6 rungs, aiming at even steps`.
    pub goal: String,
    pub outcome: Ending,
    /// The result of the search, and what to do next.
    pub explanation: String,
    /// Further observations about the curve.
    pub notes: Vec<Note>,
    /// If the goal cannot be met, how many rungs fit between the weakest and the strongest setting
    /// with every step expected to clear the bar.
    pub capacity: Option<usize>,
    /// The root mean square of how far the rungs are expected to be from the goal, in Elo.
    pub predicted_error: f64,
    /// The settings chosen as rungs, weakest first.
    pub rungs: Vec<Point>,
    /// Every candidate setting, weakest first.
    pub curve: Vec<Point>,
    pub rounds: Vec<Round>,
    pub search: Cost,
    /// The id of the run that confirms the rungs, if they were worth confirming.
    pub confirmation_id: Option<String>,
    /// What that run cost, once it has ended.
    pub confirmation: Option<Cost>,
    /// The limits that the confirmation holds each step to, if it is to prove them even.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
}

/// A bar and a ceiling around the designed step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Proof {
    /// The designed step, and how far from it a true step may be, in Elo.
    pub step: f64,
    pub margin: f64,
    pub score: f64,
    pub max_score: f64,
    /// The forecast for all steps together.
    pub expected_games: u64,
    /// The cap of each step.
    pub max_games: u64,
}

impl Calibration {
    /// The summary of its confirmation, with the search's ratings if the search played more games.
    pub fn rate(&self, confirmation: &Summary) -> Summary {
        let mut summary = confirmation.clone();
        let games: u64 = summary.pairings.iter().map(|step| step.figures.games).sum();
        if summary.players.len() == self.rungs.len() && self.search.games > games {
            for (player, rung) in summary.players.iter_mut().zip(&self.rungs) {
                (player.elo, player.elo_error) = (rung.elo, rung.error);
                (player.elo_is_bound, player.group) = (false, 1);
            }
            summary.is_rated_by_search = true;
        }
        summary
    }
}

/// How a search ended. A confirmation run follows only `Placed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Placed,
    #[serde(rename = "allowance-spent")]
    SearchBudgetSpent,
    OpeningsSpent,
    /// The dial makes too little difference for a single step.
    Flat,
    /// Strength rises and then falls again before the highest rung.
    Peak,
    /// Strength falls after the lowest rung, and then rises.
    Trough,
    /// Strength rises in jumps, with no setting in between to use as a rung.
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
        !matches!(self, Self::Placed | Self::SearchBudgetSpent | Self::OpeningsSpent)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub code: String,
    pub message: String,
}

/// One setting of the dials.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The first dial's value.
    pub budget: Number,
    /// If there are several dials, the value of each that this setting sets.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, Number>,
    pub random_moves: f64,
    /// The setting in words: `400 nodes, 20% random`.
    pub label: String,
    /// Where it lies between the ends, from 0 to 1, on the scale that the curve is drawn on.
    pub position: f64,
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub error: f64,
    /// The search's games at exactly this setting.
    pub games: u64,
}

impl Point {
    /// The rating with its error: `440 ± 36`.
    pub fn rating(&self) -> String {
        let error = (self.error >= 0.5).then(|| format!(" ± {:.0}", self.error));
        format!("{:.0}{}", self.elo.round() + 0.0, error.unwrap_or_default())
    }
}

/// The state of the search after a round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// The total cost of this round and all earlier ones.
    #[serde(flatten)]
    pub cost: Cost,
    /// The first dial's value at each rung.
    pub budgets: Vec<Number>,
    pub predicted_error: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub games: u64,
    /// A player that reports no node count is assumed to use its whole budget.
    pub nodes: u64,
}
