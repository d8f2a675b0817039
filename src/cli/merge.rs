//! `rungs merge`: combines shards into one run folder.

use std::path::{Path, PathBuf};

use clap::Args;

use super::progress::Progress;
use super::report::CiFiles;
use super::{Output, Status, stop_on_interrupt};
use crate::catalog::Catalog;
use crate::drift::Reference;
use crate::error::{Error, Result};
use crate::report::ci::Results;
use crate::report::html::write_page;
use crate::run::{self, RunOptions, Runner};

/// Merge the shards of a run into one run folder, and exit with its verdict
#[derive(Args)]
#[command(after_help = "Examples:
  rungs merge results/xiangqi/0123456789ab
  rungs merge shard-1 shard-2 shard-3 --out merged")]
pub struct Arguments {
    /// The folders that the shards were written to, or any folder above them
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The run folder to merge into; games of this run that it already has are kept [default: DIR,
    /// if only one is given]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Set aside the games that the run folder already has before merging
    #[arg(long)]
    fresh: bool,
    /// Vouch that all shards had the same players, where no replay can show it
    #[arg(long)]
    same_players: bool,
    /// Compare with the run stored in DIR, and fail if a step has moved by more than noise
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { folders, out, fresh, same_players, against, ci } = arguments;
    let progress = Progress::new(output);
    let runner = Runner::new(RunOptions {
        fresh,
        same_players,
        stop: stop_on_interrupt(),
        awaits_gate: against.is_some(),
        ..RunOptions::default()
    });
    ci.around(|| {
        let out = destination(out.as_deref(), &folders)?;
        let merged = run::merge(&folders, out, catalog, &runner, &|event| progress.observe(event))?;
        let run = match against {
            Some(path) => {
                let reference = Reference::read(&path, &merged.manifest.spec, Some(out));
                let gate = reference.and_then(|reference| reference.compare(out));
                merged.report_with(gate, write_page)?
            }
            None => merged.report(write_page)?,
        };
        drop(merged);
        ci.present(&Results::new(&run.summary, out), &progress, output)
    })
}

/// The run folder to merge into: that of --out, or else the only one of `folders`.
fn destination<'a>(out: Option<&'a Path>, folders: &'a [PathBuf]) -> Result<&'a Path> {
    if let Some(out) = out {
        return Ok(out);
    }
    match folders {
        [only] => Ok(only),
        _ => {
            Err(Error::input("merging several folders needs an output folder")
                .help("add --out DIR"))
        }
    }
}
