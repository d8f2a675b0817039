//! A run's results for CI systems and for `--json`.

pub mod junit;
pub mod markdown;

use std::path::Path;

use serde::Serialize;

use super::history::history_warnings;
use crate::analysis::{Summary, Warning};
use crate::store::Manifest;

/// A run's summary, with where it is stored. It serializes as `--json`.
#[derive(Serialize)]
pub struct Results<'a> {
    #[serde(flatten)]
    pub summary: &'a Summary,
    #[serde(serialize_with = "as_text")]
    pub folder: &'a Path,
    /// The warnings about the run folder's history, which no summary holds.
    #[serde(skip)]
    history: Vec<Warning>,
}

/// A path's own `Serialize` fails if the path is not UTF-8.
fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

impl<'a> Results<'a> {
    pub fn new(summary: &'a Summary, folder: &'a Path) -> Self {
        let history = match Manifest::read(folder) {
            Ok(manifest) => history_warnings(&manifest),
            Err(_) => Vec::new(),
        };
        Self { summary, folder, history }
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.history.iter().chain(&self.summary.warnings)
    }
}
