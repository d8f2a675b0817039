//! `rungs run`: plays a ladder against its bar, and perhaps compares it with a stored run.

use std::path::PathBuf;

use clap::Args;

use super::report::CiFiles;
use super::run_args::{JudgeGate, RunArgs};
use super::{ForfeitLimit, Output, Status, count};
use crate::catalog::Catalog;
use crate::drift::Reference;
use crate::error::Result;
use crate::spec::Ladder;

/// Validate a ladder: play each rung against the one below, and exit with the verdict
#[derive(Args)]
#[command(after_help = "Examples:
  rungs run ladders/xiangqi.toml
  rungs run ladders/xiangqi.toml --seed 2 --json > summary.json
  rungs run ladders/xiangqi.toml --against results/reference/xiangqi --junit rungs.xml")]
pub struct Arguments {
    /// The ladder file
    file: PathBuf,
    /// Use this cap on a step's games instead of the file's; a larger one extends the run
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    /// Compare with the run stored in DIR, and fail if a step has moved by more than noise
    #[arg(long, value_name = "DIR", conflicts_with = "shard")]
    against: Option<PathBuf>,
    #[command(flatten)]
    forfeits: ForfeitLimit,
    #[command(flatten)]
    run_args: RunArgs,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { file, max_games, against, forfeits, run_args, ci } = arguments;
    ci.around(|| {
        let mut spec = Ladder::load_with(&file, catalog)?.spec;
        if let Some(games) = max_games {
            spec.set_max_games("--max-games", games)?;
        }
        if let Some(share) = forfeits.max_forfeits {
            spec.set_max_forfeits(share);
        }
        // `--against` must not name the run's own folder, whose default name depends on the seed.
        spec.seed = run_args.seed.unwrap_or(spec.seed);

        let mut gate: Option<JudgeGate> = None;
        if let Some(path) = against {
            let reference = Reference::read(&path, &spec, run_args.out.as_deref())?;
            gate = Some(Box::new(move |run, _| Some(reference.compare(run.folder.path()))));
        }
        run_args.play(spec, gate, &ci, output)
    })
}
