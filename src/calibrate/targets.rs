//! Holds the confirmation's ratings against the ones that the user asked for.
//!
//! Each rung gets a range for how far its true rating is from its target. A target is missed if the
//! whole range is beyond the tolerance, and met if the whole range is within it.

use serde_json::json;
use statrs::distribution::{ContinuousCDF, Normal};

use super::outcome::{RungCheck, TargetCheck, TargetResult};
use crate::analysis::{Gate, GateRow, PlayerSummary, Summary};
use crate::option::TOLERANCE;
use crate::stats::Verdict;
use crate::stats::elo::{Z95, describe_range, rounded};
use crate::text::number::counted;

/// The name of the gate, and of its field in `summary.json`.
pub const GATE: &str = "target_check";

/// The chance that any of the ranges leaves out its rung's true rating.
const RISK: f64 = 0.05;

/// Compares the ratings in the confirmation's `summary` with the `targets`. `None` if there are no
/// targets, or if the games are too faulty to have a verdict.
///
/// The targets count from the old file's anchor, whatever its true rating. So its `anchor_error`,
/// which the summary's intervals include, is taken out of them.
pub fn check(
    targets: &[f64],
    tolerance: f64,
    anchor_error: f64,
    summary: &Summary,
) -> Option<TargetCheck> {
    if targets.is_empty() || summary.games_verdict.is_none() {
        return None;
    }
    let origin =
        summary.players.iter().find(|player| player.anchored).or(summary.players.first())?;
    let widening = widening(targets.len());

    let mut rungs = Vec::new();
    for (player, &target) in summary.players.iter().zip(targets) {
        let own_variance = player.elo_error.powi(2) - anchor_error.powi(2);
        let margin = widening * own_variance.max(0.0).sqrt();
        let miss = player.elo - target;
        let mut lower = Some(rounded(miss - margin, 0));
        let mut upper = Some(rounded(miss + margin, 0));

        // Beyond a step in which one side won every game, a rung may be any distance further off.
        let is_unconnected = player.group != origin.group;
        if is_unconnected || (player.elo_is_bound && player.elo < origin.elo) {
            lower = None;
        }
        if is_unconnected || (player.elo_is_bound && player.elo >= origin.elo) {
            upper = None;
        }
        let result = judge(lower, upper, tolerance);
        rungs.push(RungCheck { name: player.name.clone(), target, lower, upper, result });
    }
    let result = rungs.iter().map(|rung| rung.result).max()?;
    Some(TargetCheck { result, tolerance, rungs })
}

/// The factor by which 95% intervals must grow for those of all `rungs` to hold together 95% of the
/// time (the Bonferroni correction). It is rounded, so that it is the same on every platform.
fn widening(rungs: usize) -> f64 {
    let sigmas = Normal::standard().inverse_cdf(1.0 - RISK / 2.0 / rungs as f64);
    rounded(sigmas / Z95, 2)
}

/// The result of a rung that is from `lower` to `upper` Elo above its target.
fn judge(lower: Option<f64>, upper: Option<f64>, tolerance: f64) -> TargetResult {
    let lower = lower.unwrap_or(f64::NEG_INFINITY);
    let upper = upper.unwrap_or(f64::INFINITY);
    if lower > tolerance || upper < -tolerance {
        TargetResult::Missed
    } else if lower >= -tolerance && upper <= tolerance {
        TargetResult::Met
    } else {
        TargetResult::Undecided
    }
}

impl TargetCheck {
    /// What the games showed of the targets, as a clause.
    pub fn finding(&self) -> String {
        let tolerance = self.tolerance;
        match self.result {
            TargetResult::Met => {
                format!("the fresh games show every rung within {tolerance} Elo of its target")
            }
            TargetResult::Undecided => format!(
                "the fresh games agree with the targets, but are too few to show each to within \
                 {tolerance} Elo"
            ),
            TargetResult::Missed => {
                let missed = self.rungs.iter().filter(|rung| rung.result == TargetResult::Missed);
                format!(
                    "the fresh games show {} of {} missed by more than {tolerance} Elo",
                    missed.count(),
                    counted(self.rungs.len() as u64, "target"),
                )
            }
        }
    }

    /// This check as a part of the confirmation's verdict, which only a missed target fails. The
    /// `summary` and the `anchor_error` are those that the check was made with.
    pub fn gate(&self, summary: &Summary, anchor_error: f64) -> Gate {
        let mut details = vec!["The ranges of all rungs hold together 95% of the time.".to_owned()];
        let is_estimate =
            |player: &&PlayerSummary| player.anchored && player.elo_error > anchor_error;
        if let Some(player) = summary.players.iter().find(is_estimate) {
            details.push(format!(
                "The rating of `{}` is the search's estimate. The fresh games measure the other \
                 rungs from it.",
                player.name
            ));
        }
        if anchor_error > 0.0 {
            details.push(format!(
                "The ranges leave out the {anchor_error} Elo of the old file's `anchor_error`, which \
                 would move all rungs alike."
            ));
        }
        if self.result == TargetResult::Missed {
            details.push(format!(
                "The rungs are not where the search put them, so go by the confirmation's ratings. \
                 If those will do, run the same command with a larger {TOLERANCE}."
            ));
        }

        Gate {
            name: GATE.to_owned(),
            title: "Targets".to_owned(),
            verdict: self.result.verdict(),
            finding: self.finding(),
            details,
            columns: ["Rung", "Target", "Off by", "Result"].map(String::from).to_vec(),
            rows: self.rungs.iter().map(RungCheck::row).collect(),
            warnings: Vec::new(),
            figures: json!(self),
        }
    }
}

impl TargetResult {
    fn verdict(self) -> Verdict {
        match self {
            Self::Met | Self::Undecided => Verdict::Pass,
            Self::Missed => Verdict::Fail,
        }
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Undecided => "may be met",
            Self::Missed => "MISSED",
        }
    }
}

impl RungCheck {
    fn row(&self) -> GateRow {
        let Self { name, target, result, .. } = self;
        let range = describe_range(self.lower, self.upper);
        let message = match result {
            TargetResult::Met => String::new(),
            TargetResult::Undecided => format!("The games are too few to tell: off by {range}."),
            TargetResult::Missed => format!("`{name}` is off its target of {target} by {range}."),
        };
        GateRow {
            cells: vec![name.clone(), target.to_string(), range, result.in_words().to_owned()],
            verdict: (*result != TargetResult::Undecided).then(|| result.verdict()),
            message,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_is_decided_only_by_a_range_wholly_inside_or_outside_the_tolerance() {
        let cases = [
            (Some(-20.0), Some(20.0), TargetResult::Met),
            (Some(-21.0), Some(0.0), TargetResult::Undecided),
            (Some(20.0), Some(90.0), TargetResult::Undecided),
            (Some(21.0), Some(90.0), TargetResult::Missed),
            (Some(-90.0), Some(-21.0), TargetResult::Missed),
            (Some(0.0), None, TargetResult::Undecided),
            (Some(21.0), None, TargetResult::Missed),
            (None, Some(-21.0), TargetResult::Missed),
            (None, None, TargetResult::Undecided),
        ];
        for (lower, upper, result) in cases {
            assert_eq!(judge(lower, upper, 20.0), result, "{lower:?} to {upper:?}");
        }
    }

    #[test]
    fn five_ranges_hold_together_if_each_is_a_99_percent_interval() {
        assert_eq!(widening(1), 1.0);
        // 2.576 / 1.960.
        assert_eq!(widening(5), 1.31);
    }
}
