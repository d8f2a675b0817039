//! The result of the speed gate, in figures and in words.

use serde::Serialize;
use serde_json::json;

use crate::analysis::Gate;
use crate::option::SPEED_TIME;
use crate::stats::Verdict;
use crate::text::number::{chosen_percent, counted};

/// The field `speed` of `summary.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Speed {
    pub candidate: String,
    pub baseline: String,
    /// The candidate's CPU time over the baseline's.
    pub ratio: f64,
    pub lower: f64,
    pub upper: f64,
    /// The chance that the true ratio is outside those bounds.
    pub alpha: f64,
    pub max_slowdown: f64,
    pub verdict: Verdict,
    /// Whether the times are for each node, as they are if the two searched different numbers.
    pub per_node: bool,
    pub positions: u64,
    /// How many sets of new processes were measured.
    pub blocks: u64,
    /// If a player does work that the gate cannot time, sentences on the cause and on what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unseen_work: Option<String>,
}

impl Speed {
    pub fn gate(&self) -> Gate {
        Gate {
            name: "speed".to_owned(),
            title: "Speed".to_owned(),
            verdict: self.verdict,
            finding: self.finding(),
            details: self.details(),
            columns: Vec::new(),
            rows: Vec::new(),
            warnings: Vec::new(),
            figures: json!(self),
        }
    }

    fn finding(&self) -> String {
        if self.unseen_work.is_some() {
            return "the speed could not be measured".to_owned();
        }
        let limit = chosen_percent(self.max_slowdown);
        match self.verdict {
            Verdict::Pass => format!("the candidate is less than {limit} slower, if at all"),
            Verdict::Fail => format!("the candidate is more than {limit} slower"),
            Verdict::Inconclusive => format!("the slowdown may be over or under {limit}"),
        }
    }

    fn details(&self) -> Vec<String> {
        if let Some(explanation) = &self.unseen_work {
            return vec![explanation.clone()];
        }
        let Self { candidate, baseline, ratio, lower, upper, .. } = self;
        let mut details = vec![format!(
            "`{candidate}` takes {ratio:.4} times the CPU time of `{baseline}`{}, on {}. The {} \
             interval is {lower:.4} to {upper:.4}.",
            if self.per_node { " for each node" } else { "" },
            counted(self.positions, "position"),
            chosen_percent(1.0 - self.alpha),
        )];
        if self.verdict == Verdict::Inconclusive {
            details.push(format!("A larger {SPEED_TIME} narrows the interval."));
        }
        details
    }
}
