//! The flags of every command that fills a run folder.

mod spread;

use std::path::PathBuf;

use clap::Args;

use self::spread::Spread;
use super::progress::Progress;
use super::{Output, Playing, Status};
use crate::commands::{Run, RunOptions};
use crate::error::{Error, Result};
use crate::spec::Contest;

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
    /// Play the stored pairs that have a forfeit or a restart again
    #[arg(long)]
    retry_forfeits: bool,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    spread: Spread,
}

impl Running {
    /// The options of a command that cannot be sharded. From here on, Ctrl-C stops the games.
    pub fn options(&self) -> Result<RunOptions> {
        if self.spread.sharding().is_some() {
            return Err(Error::input("this command cannot be played in shards").help(
                "each of its rounds needs the results of the last; --slurm N can play them",
            ));
        }
        self.any_options()
    }

    fn any_options(&self) -> Result<RunOptions> {
        let Self { fresh, retry_forfeits, .. } = *self;
        let (out, slurm) = (self.out.clone(), self.spread.slurm(self.playing.threads)?);
        Ok(RunOptions { out, fresh, retry_forfeits, slurm, ..self.playing.options() })
    }

    /// Plays a contest, and lets `present` show the finished run and decide the status. A shard
    /// finishes no run.
    pub fn play(
        self,
        mut contest: Contest,
        output: Output,
        present: impl FnOnce(&Run, &Progress) -> Result<Status>,
    ) -> Result<Status> {
        contest.spec.seed = self.seed.unwrap_or(contest.spec.seed);
        if let Some(sharding) = self.spread.sharding() {
            return spread::play_shard(&contest, &sharding, &self.any_options()?, output);
        }
        let progress = Progress::new(output);
        let run = contest.run(&self.any_options()?, &|event| progress.observe(event))?;
        progress.clear();
        if run.new_games == 0 {
            output.note("Nothing new was played: these are the stored games. --fresh plays again.");
        }
        present(&run, &progress)
    }
}
