//! `rungs run`.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Output, Playing, Status, count, report, stop_on_interrupt};
use crate::arena::Catalog;
use crate::commands::RunOptions;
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
    /// The run folder; the same command again resumes it [default: results/NAME/HASH]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    playing: Playing,
    /// Use this seed instead of the file's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Use this cap on a step's games instead of the file's; a larger one extends the run
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    /// Set the folder's run aside and play again
    #[arg(long)]
    fresh: bool,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let stop = stop_on_interrupt();
    let mut ladder = Ladder::load_with(&arguments.file, catalog)?;
    if let Some(seed) = arguments.seed {
        ladder = ladder.with_seed(seed);
    }
    if let Some(games) = arguments.max_games {
        ladder = ladder.with_max_games(games)?;
    }
    let Arguments { out, playing, fresh, .. } = arguments;
    let options = RunOptions {
        out,
        threads: playing.threads(),
        move_timeout: playing.move_timeout,
        fresh,
        stop,
    };
    let progress = Progress::new(output);
    let run = ladder.run_observed(&options, &|event| progress.observe(event))?;
    progress.clear();
    if run.new_games == 0 {
        output.note("Nothing new was played: these are the stored games. --fresh plays again.");
    }
    report::present(&run.summary, &run.folder, &progress, output)
}
