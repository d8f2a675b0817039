//! Gates: what a command judges besides the games' own bar or SPRT, such as the speed of a candidate.
//!
//! A feature states its result as a [`Gate`], which the run folder stores. The summary combines the
//! gates with the games into one verdict, and every output shows them without knowing the feature.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::warning::Warning;
use crate::stats::Verdict;

/// The gates of the last command that played or merged a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gates {
    /// Whether the command asked for a gate that has no result yet. The run cannot pass until it has.
    pub awaited: bool,
    pub results: Vec<Gate>,
}

/// The result of one gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    /// The field of `summary.json` that holds `figures`, such as `speed`.
    pub name: String,
    /// The heading of its section in a report.
    pub title: String,
    pub verdict: Verdict,
    /// What was found, as a clause that can follow "FAIL: ", without a full stop.
    pub finding: String,
    /// Paragraphs with the measurements, and with what to do next.
    pub details: Vec<String>,
    /// The header of the table of `rows`.
    pub columns: Vec<String>,
    pub rows: Vec<GateRow>,
    pub warnings: Vec<Warning>,
    pub figures: Value,
}

/// One of the things that a gate judged. It is a row in the reports and a test case in JUnit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateRow {
    /// The first cell names the row.
    pub cells: Vec<String>,
    /// `None` if it could not be judged.
    pub verdict: Option<Verdict>,
    /// A sentence on why it did not pass.
    pub message: String,
}

impl Gate {
    /// The verdict in capitals, a colon and the finding.
    pub fn headline(&self) -> String {
        format!("{}: {}.", self.verdict.to_string().to_uppercase(), self.finding)
    }

    /// Whether each row has a cell for each column, as it may not in a file that was edited.
    pub fn is_intact(&self) -> bool {
        self.rows.iter().all(|row| !row.cells.is_empty() && row.cells.len() == self.columns.len())
    }
}

impl Gates {
    /// What a run folder holds while its games are played.
    pub fn before_games(awaited: bool) -> Self {
        Self { awaited, results: Vec::new() }
    }

    pub fn decided(gate: Gate) -> Self {
        Self { awaited: false, results: vec![gate] }
    }

    pub fn is_empty(&self) -> bool {
        !self.awaited && self.results.is_empty()
    }

    /// The verdict of the whole run, given that of its `games`. One failure is final, whatever else
    /// is still unknown.
    pub fn verdict(&self, games: Option<Verdict>) -> Option<Verdict> {
        let of_gates = self.results.iter().map(|gate| gate.verdict);
        let worst = Verdict::worst(of_gates.chain(games));
        let is_complete = games.is_some() && !self.awaited;
        (is_complete || worst == Verdict::Fail).then_some(worst)
    }
}
