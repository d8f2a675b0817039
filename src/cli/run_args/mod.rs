//! The flags shared by every command that plays games into a run folder.

mod cluster;

use std::path::PathBuf;

use clap::Args;

use self::cluster::ClusterArgs;
use super::progress::Progress;
use super::{Output, PlayArgs, Status};
use crate::commands::{Run, RunOptions};
use crate::error::{Error, Result};
use crate::spec::Contest;

#[derive(Args)]
pub struct RunArgs {
    /// The run folder; run the same command again to resume it [default: results/NAME/HASH]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The seed [default: the ladder file's, or 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Set aside the run stored in the folder, and start again
    #[arg(long)]
    fresh: bool,
    /// Replay the stored pairs that had a forfeit or a restart
    #[arg(long)]
    retry_forfeits: bool,
    #[command(flatten)]
    play_args: PlayArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl RunArgs {
    /// The options of a command that cannot be sharded. Also installs the Ctrl-C handler.
    pub fn options(&self) -> Result<RunOptions> {
        if self.cluster.sharding().is_some() {
            return Err(Error::input("this command cannot be played in shards")
                .help("each round depends on the one before; use --slurm N to play on a cluster"));
        }
        self.any_options()
    }

    fn any_options(&self) -> Result<RunOptions> {
        let Self { fresh, retry_forfeits, .. } = *self;
        let (out, slurm) = (self.out.clone(), self.cluster.slurm(self.play_args.threads)?);
        Ok(RunOptions { out, fresh, retry_forfeits, slurm, ..self.play_args.options() })
    }

    /// Plays a contest, and lets `present` show the finished run and decide the status. With
    /// `--shard` there is no finished run, so `present` is not called.
    pub fn play(
        self,
        mut contest: Contest,
        output: Output,
        present: impl FnOnce(&Run, &Progress) -> Result<Status>,
    ) -> Result<Status> {
        contest.spec.seed = self.seed.unwrap_or(contest.spec.seed);
        if let Some(sharding) = self.cluster.sharding() {
            return cluster::play_shard(&contest, &sharding, &self.any_options()?, output);
        }
        let progress = Progress::new(output);
        let run = contest.run(&self.any_options()?, &|event| progress.observe(event))?;
        progress.clear();
        if run.new_games == 0 {
            output.note(
                "Nothing new was played: these are the stored results. Use --fresh to play again.",
            );
        }
        present(&run, &progress)
    }
}
