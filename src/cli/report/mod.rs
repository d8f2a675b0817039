//! `rungs report`, and how every command that plays a run shows its results.

mod ci;

use std::path::PathBuf;

use clap::Args;

pub use self::ci::CiFiles;
use super::extra_file::check_may_replace;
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
use crate::tune;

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
    let Arguments { dir, moves, ci } = arguments;
    let progress = Progress::new(output);
    ci.around(|| {
        if let Some(file) = moves {
            check_may_replace("--moves", file, moves_csv::HEADER)?;
        }
        let observe = |event: Event| progress.observe(event);
        let summary = match run::live_summary(dir, catalog)? {
            Some(summary) => summary,
            None => run::rebuild(dir, catalog, tune::write_page, &observe)?,
        };
        if let Some(file) = moves {
            run::export_moves(dir, catalog, file)?;
        }

        // The terminal shows a calibration's ratings, but the JSON must agree with summary.json.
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

    let path = folder.display();
    if Folder::is_locked(folder) {
        output
            .note(format!("The run in {path} is still playing. It writes its files when it ends."));
    } else {
        output.note(format!("report.html, games.csv, pairings.csv and summary.json are in {path}"));
    }
    super::debug::suggest(folder);
    Ok(status(results.summary))
}

/// The exit status of a run. An unfinished run is inconclusive, so that no script takes it for a
/// pass.
pub fn status(summary: &Summary) -> Status {
    match summary.verdict {
        Some(verdict) => verdict.into(),
        None if summary.is_broken() => Status::Broken,
        None if summary.finished => Status::Pass,
        None => Status::Inconclusive,
    }
}
