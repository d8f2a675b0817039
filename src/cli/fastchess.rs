//! `rungs fastchess` and `rungs cutechess-cli`: connects the module `fastchess` to this process.

use std::io::{self, Write};

use clap::Args;

use super::play_args::stop_on_interrupt_then;
use super::{Status, console};
use crate::analysis::Warning;
use crate::cancel::Stop;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::fastchess::{Completion, Invocation, Terminal};

/// Take the command line of fastchess, and print what it prints; also as `cutechess-cli`
#[derive(Args)]
pub struct Subcommand {}

/// As in both tools, the status is 0 whatever an SPRT finds.
pub fn execute(invocation: &Invocation, catalog: &Catalog) -> Result<Status> {
    Ok(match invocation.execute(catalog, &StandardStreams)? {
        Completion::Finished => Status::Pass,
        Completion::CutShort => Status::Fail,
    })
}

struct StandardStreams;

impl Terminal for StandardStreams {
    fn print(&self, lines: &str) {
        // If nobody reads the lines any more, the games still go to their files.
        let _ = io::stdout().write_all(format!("{lines}\n").as_bytes());
    }

    fn note(&self, line: &str) {
        console::say(line);
    }

    fn warning(&self, warning: &Warning) {
        console::warning(warning);
    }

    fn output_stream(&self) -> Box<dyn Write + Send> {
        Box::new(io::stdout())
    }

    fn stop_on_interrupt(&self) -> Stop {
        stop_on_interrupt_then(|| {})
    }
}
