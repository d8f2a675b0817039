//! `rungs report`.

mod ci;

use std::path::{Path, PathBuf};

use clap::Args;

pub use self::ci::CiFiles;
use super::progress::Progress;
use super::{Output, Status};
use crate::analysis::Summary;
use crate::calibrate;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::report::ci::Results;
use crate::run::{self, Event};

/// Rebuild a run's outputs from its journal, and exit with its verdict
#[derive(Args)]
#[command(after_help = "Examples:
  rungs report results/reference/xiangqi
  rungs report results/reference/xiangqi --junit rungs.xml --markdown rungs.md")]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let (Arguments { dir, ci }, progress) = (arguments, Progress::new(output));
    ci.around(|| {
        let summary =
            run::rebuild(dir, catalog, calibrate::write_page, &|event| progress.observe(event))?;
        let summary = if output.json { summary } else { calibrate::rated(dir, summary) };
        ci.present(&summary, None, dir, &progress, output)
    })
}

/// Shows a run's results, and returns its exit status.
fn show(results: &Results, folder: &Path, progress: &Progress, output: Output) -> Result<Status> {
    output.note("");
    output.print(results, results)?;
    results.warnings().for_each(|warning| progress.observe(Event::Warning(warning)));
    output.note(format!(
        "report.html, games.csv, pairings.csv and summary.json are in {}",
        folder.display()
    ));
    let has_moved = results.drift.is_some_and(|drift| drift.moved);
    Ok(if has_moved { Status::Fail } else { status(results.summary) })
}

/// An unfinished run is inconclusive, so that no script takes it for a pass.
pub fn status(summary: &Summary) -> Status {
    match summary.verdict {
        Some(verdict) => verdict.into(),
        None if summary.is_broken() => Status::Broken,
        None if summary.finished => Status::Pass,
        None => Status::Inconclusive,
    }
}
