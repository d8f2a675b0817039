//! `rungs work`, the hidden command that a Slurm job's script runs.

use std::path::PathBuf;

use clap::Args;

use super::{Output, Status, stop_on_interrupt};
use crate::catalog::Catalog;
use crate::error::{ErrorKind, Result};
use crate::run::executor::slurm::play_task;
use crate::text::number::counted;

/// Play one task of a job that --slurm submitted
#[derive(Args)]
#[command(hide = true)]
pub struct Arguments {
    /// The job's folder
    job: PathBuf,
    /// The task's index in the job array
    task: usize,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { job, task } = arguments;
    match play_task(&job, task, catalog, stop_on_interrupt()) {
        Ok(games) => output.note(format!("Played {}.", counted(games, "game"))),
        // The usual advice on how to resume does not apply to a Slurm task.
        Err(error) if error.kind() == ErrorKind::Interrupted => {
            output.note("The task was told to stop.");
            return Ok(Status::Interrupted);
        }
        Err(error) => return Err(error),
    }
    Ok(Status::Pass)
}
