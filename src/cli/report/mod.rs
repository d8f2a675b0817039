//! `rungs report`.

mod ci;

use std::path::PathBuf;

use clap::Args;

pub use self::ci::CiFiles;
use super::export::check_may_replace;
use super::progress::Progress;
use super::{Output, Status};
use crate::analysis::Summary;
use crate::calibrate;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::report::ci::Results;
use crate::report::moves_csv;
use crate::run::{self, Event};
use crate::store::Folder;

/// Rebuild a run's outputs from its journal, or show how a live run stands; exit with its verdict
#[derive(Args)]
#[command(after_help = "Examples:
  rungs report results/reference/xiangqi
  rungs report results/reference/xiangqi --junit rungs.xml --markdown rungs.md
  rungs report results/reference/chess-levels --moves moves.csv")]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
    /// Also write a CSV row for each move: its position, score, depth, nodes and time
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    moves: Option<PathBuf>,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let (Arguments { dir, moves, ci }, progress) = (arguments, Progress::new(output));
    ci.around(|| {
        moves
            .as_deref()
            .map_or(Ok(()), |file| check_may_replace("--moves", file, moves_csv::HEADER))?;
        let summary = match run::live_summary(dir, catalog)? {
            Some(summary) => summary,
            None => run::rebuild(dir, catalog, calibrate::write_page, &|it| progress.observe(it))?,
        };
        moves.as_ref().map_or(Ok(()), |file| run::export_moves(dir, catalog, file))?;
        let summary = if output.json { summary } else { calibrate::rated(dir, summary) };
        ci.present(&Results::new(&summary, dir), &progress, output)
    })
}

/// Shows a run's results, and returns its exit status.
fn show(results: &Results, progress: &Progress, output: Output) -> Result<Status> {
    let folder = results.folder;
    output.note("");
    output.print(results, results.summary)?;
    for warning in results.warnings() {
        progress.observe(Event::Warning(warning));
    }
    output.note(match Folder::is_locked(folder) {
        true => format!(
            "The run in {} is still playing. It writes its files when it ends.",
            folder.display()
        ),
        false => format!(
            "report.html, games.csv, pairings.csv and summary.json are in {}",
            folder.display()
        ),
    });
    Ok(status(results.summary))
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
