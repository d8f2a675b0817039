//! A calibration's results. These types are `calibration.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::stats::bar::Bar;
use crate::stats::elo::{rounded, to_score};

/// All that a calibration found.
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
    /// What all the rounds cost.
    pub search: Cost,
    /// The id of the run that confirms the rungs, if they were worth confirming.
    pub confirmation_id: Option<String>,
    /// What the confirmation run cost, once it has ended.
    pub confirmation: Option<Cost>,
    /// The limits that the confirmation holds each step to, if it is to prove them even.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// The ratings that the rungs were to have, if the user gave some.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<f64>,
    /// What the confirmation showed of those targets, once it has ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_check: Option<TargetCheck>,
    /// The anchors, if there are several. The ratings are then on the scale between them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub anchors: Vec<MeasuredAnchor>,
    /// How the rungs compare with the old levels, if they are to be like those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retuning: Option<Retuning>,
}

/// One of several players of known rating.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasuredAnchor {
    pub name: String,
    /// The rating that the ladder file states.
    pub elo: f64,
    /// How many Elo it is above the weakest setting, going by the games.
    pub among_bots: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retuning {
    /// The margin of the lock that confirms the rungs, in Elo.
    pub within: f64,
    /// One for each rung.
    pub levels: Vec<RetunedLevel>,
}

/// What the search found for one old level.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RetunedLevel {
    pub name: String,
    /// How many Elo stronger than the old level its new setting seems to be.
    pub change: f64,
    /// Half of the 95% interval of `change`.
    pub error: f64,
    pub reach: Reach,
}

/// Whether some setting is within the lock's margin of an old level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// One is, as far as the search can tell.
    Reached,
    /// The strongest setting is too weak.
    AboveHighest,
    /// The weakest setting is too strong.
    BelowLowest,
    /// One setting is too weak, and the next too strong.
    InJump,
}

/// What a confirmation's games show of the ratings that were asked for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TargetCheck {
    /// The worst of the rungs' results.
    pub result: TargetResult,
    /// How far from its target a rung may be, in Elo.
    pub tolerance: f64,
    pub rungs: Vec<RungCheck>,
}

/// How far one rung is from its target. The ranges of all rungs hold together 95% of the time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RungCheck {
    pub name: String,
    pub target: f64,
    /// The least that the true rating less the target may be. `None` if the games set no limit.
    pub lower: Option<f64>,
    /// The most that the true rating less the target may be. `None` if the games set no limit.
    pub upper: Option<f64>,
    pub result: TargetResult,
}

/// Whether a rating is within the tolerance of its target. The variants go from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TargetResult {
    /// The games show that it is.
    Met,
    /// The games allow that it is, and that it is not.
    Undecided,
    /// The games show that it is not.
    Missed,
}

/// A bar and a ceiling around the designed step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Proof {
    /// The designed step, in Elo.
    pub step: f64,
    /// How far from the designed step a true step may be, in Elo.
    pub margin: f64,
    /// The bar.
    pub score: f64,
    /// The ceiling.
    pub max_score: f64,
    /// The forecast for all steps together.
    pub expected_games: u64,
    /// The cap of each step.
    pub max_games: u64,
}

/// How a search ended. A confirmation run follows only `Placed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// The goal is met, as far as the search can tell.
    Placed,
    /// The limit on the search's games or nodes was reached.
    #[serde(rename = "allowance-spent")]
    SearchBudgetSpent,
    /// The last round mostly repeated earlier games.
    OpeningsSpent,
    /// The dial makes too little difference for a single step.
    Flat,
    /// Strength rises and then falls again before the highest rung.
    Peak,
    /// Strength falls after the lowest rung, and then rises.
    Trough,
    /// Strength rises in jumps, with no setting in between to use as a rung.
    Stepped,
    /// The steps would be under the bar, or too close to it to confirm.
    TooManyRungs,
    /// The steps would be over the bar's ceiling.
    TooFewRungs,
    /// A target is beyond an end of the curve.
    OutOfRange,
    /// No setting is within the margin of some old level.
    OutOfReach,
    /// The games put two anchors in the wrong order, or far too close together.
    AnchorsDisagree,
}

impl Ending {
    /// Whether the goal cannot be met, so that no ladder file is written.
    pub fn is_unmet(self) -> bool {
        !matches!(self, Self::Placed | Self::SearchBudgetSpent | Self::OpeningsSpent)
    }
}

/// Something that a user should know besides the outcome.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    /// A stable identifier for scripts, such as `saturates`.
    pub code: String,
    pub message: String,
}

impl Note {
    pub fn new(code: &str, message: String) -> Self {
        Self { code: code.to_owned(), message }
    }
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
    /// Where the setting lies between the ends, from 0 to 1, on the scale that the curve is drawn on.
    pub position: f64,
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub error: f64,
    /// Present if the rating rests on a rise across which one side won every game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound: Option<Bound>,
    /// With several anchors, the Elo above the weakest setting, which forecasts games among rungs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub among_bots: Option<f64>,
    /// Whether the rating lies beyond all of several anchors.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub extrapolated: bool,
    /// The search's games at exactly this setting.
    pub games: u64,
}

/// The one end of a rating's interval that games support. The true rating may lie any distance
/// beyond the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bound {
    AtLeast,
    AtMost,
}

impl Point {
    /// The score that this setting should have against `other`.
    pub fn expected_score(&self, other: &Self) -> f64 {
        to_score(self.among_bots.unwrap_or(self.elo) - other.among_bots.unwrap_or(other.elo))
    }

    /// The setting within a sentence. One of several parts is quoted, to show where it ends.
    pub fn in_prose(&self) -> String {
        if self.label.contains(", ") { format!("`{}`", self.label) } else { self.label.clone() }
    }

    /// The rating with its error, as in `440 ± 36`, or its bound, as in `at least 404`.
    pub fn rating(&self) -> String {
        let elo = rounded(self.elo, 0);
        match self.bound {
            Some(Bound::AtLeast) => format!("at least {}", rounded(self.elo - self.error, 0)),
            Some(Bound::AtMost) => format!("at most {}", rounded(self.elo + self.error, 0)),
            None if self.extrapolated => format!("{elo} ± {:.0}, extrapolated", self.error),
            None if self.error < 0.5 => elo.to_string(),
            None => format!("{elo} ± {:.0}", self.error),
        }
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

/// What some games took to play.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub games: u64,
    /// A player that reports no node count is assumed to use its whole budget.
    pub nodes: u64,
}
