//! A run's results for CI systems and for `--json`.

pub mod junit;
pub mod markdown;

use std::path::Path;

use serde::Serialize;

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

fn as_text<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}

impl<'a> Results<'a> {
    pub fn new(summary: &'a Summary, folder: &'a Path) -> Self {
        let history = match Manifest::read(folder) {
            Ok(manifest) => super::history_warnings(&manifest),
            Err(_) => Vec::new(),
        };
        Self { summary, folder, history }
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.history.iter().chain(&self.summary.warnings)
    }
}
