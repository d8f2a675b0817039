//! A run's results for CI systems, with its comparison to a stored run if there is one.

mod drift;
pub mod junit;
pub mod markdown;

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::analysis::drift::Drift;
use crate::analysis::{Summary, Warning};

/// A command's results. It serializes as `--json`, and displays as the terminal's report.
#[derive(Serialize)]
pub struct Results<'a> {
    #[serde(flatten)]
    pub summary: &'a Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<&'a Drift>,
    #[serde(skip)]
    pub folder: &'a Path,
    /// The warnings about the run folder's history, which no summary holds.
    #[serde(skip)]
    pub history: Vec<Warning>,
}

impl Results<'_> {
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        let of_drift = self.drift.iter().flat_map(|drift| &drift.warnings);
        self.history.iter().chain(&self.summary.warnings).chain(of_drift)
    }
}

impl fmt::Display for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.summary)?;
        self.drift.map_or(Ok(()), |drift| write!(f, "\n\n{drift}"))
    }
}
