//! The flags shared by every command that plays games into a run folder.

mod cluster;

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use self::cluster::ClusterArgs;
use super::progress::Progress;
use super::report::CiFiles;
use super::{Output, PlayArgs, Status};
use crate::analysis::{Gate, Gates, Summary};
use crate::calibrate;
use crate::cancel::Cancellation;
use crate::debug;
use crate::error::{Error, Result};
use crate::protocol::{ProtocolLog, affinity};
use crate::report::ci::Results;
use crate::run::{Event, Finished, RunOptions, Runner};
use crate::spec::RunSpec;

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
    /// Vouch that the players are unchanged where no replay can show it, as on a clock, so that the
    /// stored games count in full
    #[arg(long)]
    same_players: bool,
    /// Append all that is sent to engines and drivers, and all that they print, to FILE, with times
    #[arg(long, value_name = "FILE", conflicts_with = "slurm")]
    log: Option<PathBuf>,
    /// Pin each game to CPUs of its own, from a list such as 3,5,7-11 [default: all]
    #[arg(long, value_name = "CPUS", num_args = 0..=1, default_missing_value = "", conflicts_with = "slurm")]
    affinity: Option<String>,
    #[command(flatten)]
    play_args: PlayArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl RunArgs {
    /// The runner of a command that cannot be sharded. Also installs the Ctrl-C handler.
    pub fn unsharded_runner(&self) -> Result<Runner> {
        let runner = self.runner()?;
        if runner.options.executor.sharding().is_some() {
            return Err(Error::input("this command cannot be played in shards")
                .help("each round depends on the one before; use --slurm N to play on a cluster"));
        }
        Ok(runner)
    }

    pub fn is_fresh(&self) -> bool {
        self.fresh
    }

    /// The protocol log's file, if there is one.
    pub fn log_path(&self) -> Vec<PathBuf> {
        self.log.iter().cloned().collect()
    }

    /// What may end the searches that a command makes before its run. Also installs the Ctrl-C handler.
    pub fn cancellation(&self) -> Cancellation {
        Runner::new(self.play_args.options()).workers.cancellation()
    }

    fn runner(&self) -> Result<Runner> {
        let Self { fresh, retry_forfeits, same_players, .. } = *self;
        let executor = self.cluster.executor(self.play_args.threads)?;
        let cpus = match &self.affinity {
            Some(list) => affinity::choose_cpus(list)?,
            None => Vec::new(),
        };
        let log = match &self.log {
            Some(path) => Some(Arc::new(ProtocolLog::open(path, true)?)),
            None => None,
        };
        Ok(Runner::new(RunOptions {
            cpus,
            log,
            out: self.out.clone(),
            fresh,
            retry_forfeits,
            same_players,
            executor,
            ..self.play_args.options()
        }))
    }

    /// Plays `spec`, judges its `gate` if it has one, and shows the results. A shard has no results
    /// to show.
    pub fn play(
        &self,
        mut spec: RunSpec,
        gate: Option<JudgeGate>,
        ci: &CiFiles,
        output: Output,
    ) -> Result<Status> {
        spec.seed = self.seed.unwrap_or(spec.seed);
        if let Some(path) = &self.log {
            spec.sources.inputs.allow_new_file(path);
        }
        let mut runner = self.runner()?;
        runner.options.awaits_gate = gate.is_some();
        let progress = Progress::new(output);

        let finished = runner.play(&spec, &|event| match event {
            Event::Stopped { manifest, tallies }
                if tallies.iter().any(|tally| tally.played > 0) =>
            {
                let mut summary = Summary::new(&manifest.spec, &manifest.doubts, tallies);
                summary.forget_resume_advice();
                progress.clear();
                // The interruption is the error to report, even if stdout is closed.
                let _ = output.print(&summary, &summary);
            }
            event => progress.observe(event),
        })?;
        progress.clear();
        if let Some(sharding) = runner.options.executor.sharding() {
            return cluster::present_shard(&finished, sharding, output);
        }

        // Idle engines would only be in the way of a gate that measures speed.
        let cancel = runner.workers.cancellation();
        drop(runner);
        let gate_result = gate.and_then(|judge| judge(&finished, &cancel));
        let announce = |game| {
            output.note(format!(
                "Trying whether the fault of game {game} comes again after the same earlier games."
            ));
        };
        let run = match (debug::crash_gate(&finished, &cancel, &announce)?, gate_result) {
            (Some(crash), other) => {
                // The crash decides, even if the other gate could not be judged.
                let mut gates = Gates::decided(crash);
                gates.results.extend(other.and_then(Result::ok));
                finished.folder.write_gates(&gates)?;
                finished.report(calibrate::write_page)?
            }
            (None, Some(gate)) => finished.report_with(gate, calibrate::write_page)?,
            (None, None) => finished.report(calibrate::write_page)?,
        };
        // This unlocks the folder, which would otherwise be reported as still playing.
        drop(finished);
        if run.new_games == 0 {
            output.note(
                "Nothing new was played: these are the stored results. Use --fresh to play again.",
            );
        }
        ci.present(&Results::new(&run.summary, &run.folder), &progress, output)
    }
}

/// Judges a gate once the games are played. It gives `None` if the games leave nothing to judge.
pub type JudgeGate<'a> = Box<dyn FnOnce(&Finished, &Cancellation) -> Option<Result<Gate>> + 'a>;
