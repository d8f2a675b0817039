//! `rungs run`.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Output, Playing, Status, count, report};
use crate::arena::Catalog;
use crate::commands::RunOptions;
use crate::error::Result;
use crate::plan::{Contest, Ladder};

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

/// The flags of every command that fills a run folder.
#[derive(Args)]
pub struct Running {
    /// The run folder; the same command again resumes it [default: results/NAME/HASH]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The seed, in place of the file's or of 1
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Set the folder's run aside and play again
    #[arg(long)]
    fresh: bool,
    /// Play the stored pairs that have a forfeit again
    #[arg(long)]
    retry_forfeits: bool,
    #[command(flatten)]
    playing: Playing,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let mut contest = Ladder::load_with(&arguments.file, catalog)?.contest;
    if let Some(games) = arguments.max_games {
        contest.set_max_games("--max-games", games)?;
    }
    arguments.running.play(contest, output)
}

impl Running {
    pub fn play(self, mut contest: Contest, output: Output) -> Result<Status> {
        let Self { out, seed, fresh, retry_forfeits, playing } = self;
        contest.plan.declaration.seed = seed.unwrap_or(contest.plan.declaration.seed);
        let options = RunOptions { out, fresh, retry_forfeits, ..playing.options() };
        let progress = Progress::new(output);
        let run = contest.run(&options, &|event| progress.observe(event))?;
        progress.clear();
        if run.new_games == 0 {
            output.note("Nothing new was played: these are the stored games. --fresh plays again.");
        }
        report::present(&run.summary, &run.folder, &progress, output)
    }
}
