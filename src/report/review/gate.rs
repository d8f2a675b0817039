//! The results of a review's limits as a [`Gate`], which every output can show.

use serde_json::json;

use super::{Estimate, LimitResult, Review};
use crate::analysis::{Gate, GateRow};
use crate::report::table::or_blank;
use crate::spec::review::{Figure, Limit};
use crate::stats::Verdict;
use crate::text::number::{chosen_percent, counted};

/// The name of the gate, and of its field in `summary.json`.
pub const GATE_NAME: &str = "review";

impl Review {
    /// A review without limits has a gate without rows, which passes.
    pub fn gate(&self) -> Gate {
        let verdict = self.verdict.unwrap_or(Verdict::Pass);
        let mut details: Vec<String> =
            self.limits.iter().filter_map(LimitResult::problem).collect();
        if self.limits.iter().any(|result| result.verdict == Verdict::Inconclusive) {
            details.push(
                "Larger samples narrow the intervals: raise `moves`, `games` or `people_moves` under \
                 [review], or play more games."
                    .to_owned(),
            );
        }
        Gate {
            name: GATE_NAME.to_owned(),
            title: "Limits of the review".to_owned(),
            verdict,
            finding: self.finding(verdict),
            details,
            columns: ["Figure", "Limit", "Measured", "Verdict"].map(String::from).into(),
            rows: self.limits.iter().map(LimitResult::row).collect(),
            warnings: Vec::new(),
            figures: json!({ "verdict": verdict, "judge": self.judge, "limits": self.limits }),
        }
    }

    fn finding(&self, verdict: Verdict) -> String {
        let count = self.limits.iter().filter(|result| result.verdict == verdict).count();
        let limits = format!("{count} of {}", counted(self.limits.len() as u64, "limit"));
        match verdict {
            Verdict::Pass if self.limits.is_empty() => "the review has no limits".to_owned(),
            Verdict::Pass => "the review's figures are all within their limits".to_owned(),
            Verdict::Fail => format!("the review's figures break {limits}"),
            Verdict::Inconclusive => format!("the review leaves {limits} undecided"),
        }
    }
}

impl LimitResult {
    fn row(&self) -> GateRow {
        let figure = self.limit.figure.in_words().trim_start_matches("the ");
        GateRow {
            cells: vec![
                format!("{}: {figure}", self.player),
                range_in_words(self.limit),
                or_blank(self.measured_in_words()),
                self.verdict.to_string(),
            ],
            verdict: Some(self.verdict),
            message: self.problem().unwrap_or_default(),
        }
    }

    fn measured_in_words(&self) -> Option<String> {
        let measured: Estimate = self.measured?;
        Some(match self.limit.figure {
            figure if figure.is_share() => measured.as_share(),
            Figure::MeanLoss | Figure::MedianPlies => measured.as_count(),
            _ => measured.value.to_string(),
        })
    }

    /// A sentence on why the limit did not pass, unless it did.
    fn problem(&self) -> Option<String> {
        let subject = format!("For `{}`, {}", self.player, self.limit.figure.in_words());
        let range = range_in_words(self.limit);
        match (self.verdict, &self.doubt) {
            (Verdict::Pass, _) => None,
            (_, Some(doubt)) => Some(format!("{subject} is not shown to be {range}: {doubt}.")),
            (_, None) => {
                Some(format!("{subject} is {}, and must be {range}.", self.measured_in_words()?))
            }
        }
    }
}

/// Such as `at most 5%`.
fn range_in_words(Limit { figure, min, max }: Limit) -> String {
    let written = |end: f64| if figure.is_share() { chosen_percent(end) } else { end.to_string() };
    match (min.map(written), max.map(written)) {
        (Some(min), Some(max)) => format!("{min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, max) => format!("at most {}", or_blank(max)),
    }
}
