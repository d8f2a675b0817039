//! `rungs completions` and `rungs schema`: support for shells and editors.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Cli, Output, Status};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::spec;

/// Print completions for a shell
#[derive(Args)]
#[command(after_help = "Examples:
  rungs completions bash > ~/.local/share/bash-completion/completions/rungs
  rungs completions fish > ~/.config/fish/completions/rungs.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

/// Print a JSON Schema of ladder files, for an editor
#[derive(Args)]
#[command(after_help = "Example:
  rungs schema > ladder.schema.json

To use it in an editor with Taplo, start a ladder file with `#:schema ./ladder.schema.json`.")]
pub struct Schema {}

pub fn completions(arguments: &Completions, output: Output) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "rungs", &mut script);
    let script = String::from_utf8_lossy(&script);
    output.print(&script, script.trim_end())?;
    Ok(Status::Pass)
}

pub fn schema(catalog: &Catalog, output: Output) -> Result<Status> {
    let schema = spec::schema(catalog);
    output.print(&schema, format_args!("{schema:#}"))?;
    Ok(Status::Pass)
}
