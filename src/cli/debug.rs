//! `rungs debug`: takes an engine's crash to a debugger, and tries a fix.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;

use super::play_args::seconds;
use super::{Output, Status, console, interruption, stop_on_interrupt};
use crate::cancel::{Cancellation, Timeouts};
use crate::catalog::Catalog;
use crate::debug::{self, Debugged, FailedGame};
use crate::error::Result;
use crate::stats::Verdict;
use crate::text::number::counted;
use crate::text::wrap;

/// Send a program all that an engine was sent before it failed, to debug the fault or try a fix
#[derive(Args)]
#[command(after_help = "The exit status is 1 if the program fails too, and 0 if it does not.

Examples:
  rungs debug results/check --game 7 --gdb
  rungs debug results/check --game 7 -- ./fixed-engine
  rungs debug results/check --game 7 -- valgrind ./engine")]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
    /// The game's number in games.csv [default: the first in which an engine failed]
    #[arg(long, value_name = "N")]
    game: Option<u64>,
    /// Whose session to send, if both engines failed [default: the last to fail]
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// Run the program under gdb, and print a backtrace where it crashes or hangs
    #[arg(long)]
    gdb: bool,
    /// How long the program may take for an answer
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60")]
    move_timeout: Duration,
    /// The program and its arguments [default: the engine that played]
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let game = FailedGame::read(&arguments.dir, arguments.game, catalog)?;
    let failure = game.failure(arguments.player.as_deref(), &arguments.dir)?;
    let mut program = match arguments.program.split_first() {
        Some((cmd, args)) => debug::named_program(cmd, args)?,
        None => game
            .program(failure.engine)
            .map_err(|error| error.help("name the program after `--`, as in `-- ./engine`"))?,
    };

    let commands = failure.session.command_count();
    output.note(wrap(&format!("Game {}: {}", game.number, failure.heading)));
    output.note(format!(
        "Sending its {} to {}",
        counted(commands, "command"),
        program.path.display()
    ));
    if arguments.gdb {
        program = debug::under_gdb(program, &failure)?;
    }

    interruption::set_cannot_resume();
    let timeouts = Timeouts { answer: arguments.move_timeout, ..Timeouts::default() };
    let cancel = Cancellation { run: stop_on_interrupt(), timeouts, ..Cancellation::default() };
    let bar = if output.quiet { ProgressBar::hidden() } else { ProgressBar::new(commands) };
    let show = |sent| bar.set_position(sent);
    let debugged = debug::feed(&game, &failure, &program, arguments.gdb, &cancel, &show);
    bar.finish_and_clear();

    let debugged = debugged?;
    output.print(&debugged, describe(&debugged))?;
    Ok(debugged.verdict.into())
}

fn describe(debugged: &Debugged) -> String {
    let mut text = String::new();
    if !debugged.stderr.is_empty() {
        text += &format!("\nIts stderr:\n{}\n", debugged.stderr);
    }
    if !debugged.stdout.is_empty() && debugged.verdict != Verdict::Pass {
        text += &format!("\nIts stdout after the last command:\n{}\n", debugged.stdout);
    }
    let verdict = debugged.verdict.to_string().to_uppercase();
    text + "\n" + &wrap(&format!("{verdict}: {}", debugged.message))
}

/// Prints the command that repeats an engine's failure in the run in `folder`, if one has failed.
pub fn suggest(folder: &Path) {
    // Most runs have no transcript, and their journal need not be read.
    if !crate::store::has_transcripts(folder) {
        return;
    }
    let Ok(Some(game)) = debug::first_failed_game(folder) else { return };
    let folder = folder.to_string_lossy();
    let folder = if cfg!(windows) {
        format!("\"{folder}\"")
    } else {
        shlex::try_quote(&folder).unwrap_or_default().into_owned()
    };
    let (purpose, flag) = if debug::has_gdb() { (" under gdb", " --gdb") } else { ("", "") };
    console::say(format!(
        "To repeat the fault of game {game}{purpose} (add `-- PROGRAM` to try another build):\n  \
         rungs debug {folder} --game {game}{flag}"
    ));
}
