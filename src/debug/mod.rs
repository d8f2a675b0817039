//! `rungs debug`: sends a program all that a failed engine was sent, and says whether it fails too.

mod crash_gate;
mod feeding;
mod judgement;
mod program;
mod session;
mod stored;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use serde::Serialize;

pub use self::crash_gate::crash_gate;
use self::feeding::{Feeding, FeedingEnd};
pub use self::program::{has_gdb, named_program, under_gdb};
pub use self::stored::{EngineFailure, FailedGame, first_failed_game};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::program::Program;
use crate::protocol::{Fault, Feeder, ProtocolEntry};
use crate::stats::Verdict;

/// How much of the end of a program's stderr is shown. A sanitizer's report must fit.
const STDERR_BYTES: u64 = 1 << 16;

/// What a program did with a stored session.
#[derive(Serialize)]
pub struct Debugged {
    pub game: u64,
    pub player: String,
    /// A fail if the program failed too, and a pass if it did not.
    pub verdict: Verdict,
    pub message: String,
    /// The commands in the session.
    pub commands: u64,
    /// How many of them the program was sent.
    pub sent: u64,
    /// How many of its earlier moves were not the stored engine's.
    pub other_moves: u64,
    /// What it printed after the last command that it was sent.
    pub stdout: String,
    pub stderr: String,
    /// Whether it ended by itself before the session did.
    #[serde(skip)]
    has_ended: bool,
}

/// Sends `program` the session of `failure`. It `is_under_gdb` if [`under_gdb`] made it. `observe` is
/// told how many commands have been sent.
pub fn feed(
    game: &FailedGame,
    failure: &EngineFailure,
    program: &Program,
    is_under_gdb: bool,
    cancel: &Cancellation,
    observe: &dyn Fn(u64),
) -> Result<Debugged> {
    let protocol = ProtocolEntry::named(&failure.engine.options.protocol)?;
    let cannot_start = |cause: io::Error| {
        Error::broken(format!("cannot start {}: {cause}", program.path.display()))
            .help("check that it runs by hand")
    };
    let mut stderr = tempfile::tempfile().map_err(cannot_start)?;
    let feeder = stderr.try_clone().and_then(|copy| Feeder::start(program, copy, cancel));
    let mut feeding = Feeding::new(feeder.map_err(cannot_start)?, protocol, cancel.timeouts.answer);

    let ending = feeding.feed(&failure.session, failure.gave_wrong_answer(), observe);
    let printed_in_time: Vec<String> = feeding.feeder.printed().map(String::from).collect();
    match ending {
        FeedingEnd::Failed(Fault::Cancelled) => return Err(Error::interrupted()),
        FeedingEnd::Failed(_) => {}
        FeedingEnd::Hung => feeding.feeder.interrupt(),
        _ => feeding.feeder.quit(protocol.quit_command),
    }
    let stdout = printable(&feeding.feeder.printed().collect::<Vec<_>>().join("\n"));
    let mut stderr = printable(&read_end(&mut stderr).unwrap_or_default());
    let has_ended = matches!(ending, FeedingEnd::Failed(Fault::Ended(_)));
    if is_under_gdb {
        stderr = program::without_gdb_remarks(&stderr).to_owned();
    }
    // The status of the process is gdb's own, so the program's is read from what gdb printed.
    let describe = |fault: &Fault| match fault {
        Fault::Ended(_) if is_under_gdb => program::ending_under_gdb(&stdout),
        fault => fault.to_string(),
    };

    let sent = feeding.commands;
    let commands = failure.session.command_count();
    if let FeedingEnd::Failed(fault) = &ending
        && feeding.replies == 0
        && failure.has_reply(protocol)
    {
        let path = program.path.display();
        let fault = describe(fault);
        let message = format!("{path} did not get ready: {fault}.\n{stdout}\n{stderr}");
        return Err(Error::broken(message.trim_end())
            .help("give it the arguments that it had in the run; gdb cannot run a script"));
    }

    let attempt = judgement::Attempt {
        game,
        failure,
        protocol,
        sent,
        other_moves: feeding.other_moves,
        printed: &printed_in_time,
        move_timeout: cancel.timeouts.answer,
    };
    let (verdict, message) = attempt.judge(&ending, describe)?;
    Ok(Debugged {
        game: game.number,
        player: failure.player.to_owned(),
        verdict,
        message,
        commands,
        sent,
        other_moves: feeding.other_moves,
        stdout,
        stderr,
        has_ended,
    })
}

/// The last [`STDERR_BYTES`] of `file`.
fn read_end(file: &mut File) -> io::Result<String> {
    let start = file.metadata()?.len().saturating_sub(STDERR_BYTES);
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(STDERR_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// `output` without the control characters that a terminal would obey.
fn printable(output: &str) -> String {
    output.trim_end().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ")
}
