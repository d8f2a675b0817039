//! `rungs report`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::Progress;
use super::{Output, Status};
use crate::analysis::Summary;
use crate::arena::Catalog;
use crate::commands::{self, Event};
use crate::error::Result;

/// Rebuild a run's outputs from its journal, and exit with its verdict
#[derive(Args)]
#[command(after_help = "Example:\n  rungs report results/reference/xiangqi")]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let progress = Progress::new(output);
    let summary = commands::rebuild(&arguments.dir, catalog, &|event| progress.observe(event))?;
    present(&summary, &arguments.dir, &progress, output)
}

/// Shows a run's results. An unfinished run is inconclusive, so that no script takes it for a pass.
pub fn present(
    summary: &Summary,
    folder: &Path,
    progress: &Progress,
    output: Output,
) -> Result<Status> {
    output.note("");
    output.print(summary, summary)?;
    summary.warnings.iter().for_each(|warning| progress.observe(Event::Warning(warning)));
    output.note(format!("games.csv, pairings.csv and summary.json are in {}", folder.display()));
    Ok(match summary.verdict {
        Some(verdict) => verdict.into(),
        None if summary.is_broken() => Status::Broken,
        None if summary.finished => Status::Pass,
        None => Status::Inconclusive,
    })
}
