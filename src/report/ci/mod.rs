//! A run's results for CI systems, with its comparison to a stored run if there is one.

mod drift;
pub mod junit;
pub mod markdown;
mod speed;

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::analysis::drift::Drift;
use crate::analysis::{Speed, Summary, Warning};
use crate::stats::Verdict;
use crate::store::Manifest;
use crate::text::wrap;

/// A command's results. It serializes as `--json`, and displays as the terminal's report.
#[derive(Serialize)]
pub struct Results<'a> {
    #[serde(flatten)]
    pub summary: &'a Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<&'a Drift>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<&'a Speed>,
    #[serde(serialize_with = "as_text")]
    pub folder: &'a Path,
    /// The warnings about the run folder's history, which no summary holds.
    #[serde(skip)]
    pub history: Vec<Warning>,
}

fn as_text<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}

impl<'a> Results<'a> {
    /// The results of the run in `folder`, with no comparison and no measure of speed.
    pub fn new(summary: &'a Summary, folder: &'a Path) -> Self {
        let history =
            Manifest::read(folder).map(|it| super::history_warnings(&it)).unwrap_or_default();
        Self { summary, drift: None, speed: None, folder, history }
    }

    /// The verdict of the games and of the speed gate together.
    pub fn verdict(&self) -> Option<Verdict> {
        Some(Verdict::worst(
            [self.summary.verdict?].into_iter().chain(self.speed.map(|it| it.verdict)),
        ))
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        let of_drift = self.drift.iter().flat_map(|drift| &drift.warnings);
        self.history.iter().chain(&self.summary.warnings).chain(of_drift)
    }
}

impl fmt::Display for Results<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.summary)?;
        self.speed.map_or(Ok(()), |speed| {
            write!(
                f,
                "\n\n{}\n\n{}",
                wrap(&speed::figures(speed)),
                wrap(&speed::last_line(speed, self.summary.verdict))
            )
        })?;
        self.drift.map_or(Ok(()), |drift| write!(f, "\n\n{drift}"))
    }
}
