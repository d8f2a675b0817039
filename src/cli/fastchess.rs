//! `rungs fastchess` and `rungs cutechess-cli`: connects the module `fastchess` to this process.

use std::ffi::OsString;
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
    if let Some(engine) = invocation.engine_to_examine()? {
        return Ok(check_compliance(engine, catalog));
    }
    Ok(match invocation.execute(catalog, &StandardStreams)? {
        Completion::Finished => Status::Pass,
        Completion::CutShort => Status::Fail,
    })
}

/// Answers `--compliance` with the doctor. Scripts read fastchess's status and its last line.
fn check_compliance(engine: Vec<String>, catalog: &Catalog) -> Status {
    // fastchess examines an engine on a clock, so one that cannot count nodes must pass too.
    let command = "rungs doctor --game chess --move-timeout 10 --engine tc=1+0.01 timemargin=5000";
    let words = command.split(' ').map(String::from).chain(engine);
    let args: Vec<OsString> = words.map(OsString::from).collect();
    if !matches!(super::run_own_command(&args, catalog), Status::Pass) {
        return Status::Fail;
    }
    StandardStreams.print("Engine passed all compliance checks.");
    Status::Pass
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
