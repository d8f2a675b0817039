//! `rungs run`.

use std::path::PathBuf;

use clap::Args;

use super::running::Running;
use super::{Output, Status, count, report};
use crate::arena::Catalog;
use crate::error::Result;
use crate::plan::Ladder;

/// Validate a ladder: play each rung against the one below, and exit with the verdict
#[derive(Args)]
#[command(after_help = "Examples:
  rungs run ladders/xiangqi.toml
  rungs run ladders/xiangqi.toml --seed 2 --json > summary.json")]
pub struct Arguments {
    /// The ladder file
    file: PathBuf,
    /// Use this cap on a step's games instead of the file's; a larger one extends the run
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    #[command(flatten)]
    running: Running,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let mut contest = Ladder::load_with(&arguments.file, catalog)?.contest;
    if let Some(games) = arguments.max_games {
        contest.set_max_games("--max-games", games)?;
    }
    arguments.running.play(contest, output, |run, progress| {
        report::present(&run.summary, &run.folder, progress, output)
    })
}
