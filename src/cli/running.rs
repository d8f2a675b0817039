//! The flags of every command that fills a run folder.

use std::path::PathBuf;

use clap::Args;

use super::progress::Progress;
use super::{Output, Playing, Status};
use crate::commands::{Run, RunOptions};
use crate::error::Result;
use crate::plan::Contest;

#[derive(Args)]
pub struct Running {
    /// The run folder; the same command again resumes it [default: results/NAME/HASH]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The seed, in place of the file's or of 1
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Set the folder's run aside and play again
    #[arg(long)]
    fresh: bool,
    /// Play the stored pairs that have a forfeit again
    #[arg(long)]
    retry_forfeits: bool,
    #[command(flatten)]
    playing: Playing,
}

impl Running {
    /// From here on, Ctrl-C stops the games.
    pub fn options(&self) -> Result<RunOptions> {
        let Self { fresh, retry_forfeits, .. } = *self;
        Ok(RunOptions { out: self.out.clone(), fresh, retry_forfeits, ..self.playing.options() })
    }

    /// Plays a contest, and lets `present` show the finished run and decide the status.
    pub fn play(
        self,
        mut contest: Contest,
        output: Output,
        present: impl FnOnce(&Run, &Progress) -> Result<Status>,
    ) -> Result<Status> {
        contest.plan.declaration.seed = self.seed.unwrap_or(contest.plan.declaration.seed);
        let progress = Progress::new(output);
        let run = contest.run(&self.options()?, &|event| progress.observe(event))?;
        progress.clear();
        if run.new_games == 0 {
            output.note("Nothing new was played: these are the stored games. --fresh plays again.");
        }
        present(&run, &progress)
    }
}
