//! The program that a session is fed to.

use std::path::Path;

use super::stored::EngineFailure;
use crate::arena::Termination;
use crate::error::{Error, Result};
use crate::program::{Program, installed};
use crate::protocol::Fault;

/// How many frames of a backtrace are printed. A stack that has overflowed has thousands.
const FRAMES: u32 = 40;

/// The program `cmd` with its `args`, run in the current folder as a shell would run it.
pub fn named_program(cmd: &str, args: &[String]) -> Result<Program> {
    let here = Path::new(".");
    let dir = Program::working_dir(".", here)?;
    Ok(Program::new(Program::find(cmd, here, &dir)?, args.to_vec(), dir))
}

pub fn has_gdb() -> bool {
    installed("gdb").is_some()
}

/// `program` under gdb, which prints a backtrace when it crashes or is interrupted.
pub fn under_gdb(program: Program, failure: &EngineFailure) -> Result<Program> {
    let gdb = installed("gdb").ok_or_else(|| {
        Error::input("gdb is not on PATH")
            .help("install it, or name another debugger or a sanitized build after `--`")
    })?;
    // A crash stops in the thread that is at fault. In a hang, any thread may be.
    let backtrace = match failure.forfeit {
        Some(Termination::Hang | Termination::EndlessOutput | Termination::TimeForfeit) => {
            format!("thread apply all backtrace {FRAMES}")
        }
        _ => format!("backtrace {FRAMES}"),
    };

    let path = program.path.to_string_lossy();
    let before_args = ["-batch", "-ex", "run", "-ex", &backtrace, "--args", &path];
    let mut args = Vec::from(before_args.map(String::from));
    args.extend(program.args);
    Ok(Program::new(gdb, args, program.dir))
}

/// How a program under gdb ended, in the words of a [`Fault`], given all that the two `printed`.
pub fn ending_under_gdb(printed: &str) -> String {
    let ended = Fault::Ended(None);
    match printed.lines().rev().find_map(status_in) {
        Some(status) => format!("{ended} ({status})"),
        None => ended.to_string(),
    }
}

/// The signal or the exit status that a `line` of gdb's reports.
fn status_in(line: &str) -> Option<String> {
    let signal = ["received signal SIG", "terminated with signal SIG"]
        .into_iter()
        .find_map(|words| line.split_once(words));
    if let Some((_, rest)) = signal {
        return Some(format!("signal: SIG{}", rest.split_once(',')?.0));
    }
    let exit = line.strip_prefix("[Inferior ")?.strip_suffix(']')?.split_once(" exited ")?.1;
    let status = match exit.strip_prefix("with code ") {
        Some(octal) => u32::from_str_radix(octal, 8).ok()?,
        None => 0,
    };
    Some(format!("exit status: {status}"))
}

/// `stderr` without what gdb says when the program has exited, and so has no backtrace.
pub fn without_gdb_remarks(stderr: &str) -> &str {
    stderr.strip_suffix("No stack.").unwrap_or(stderr).trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ending_under_gdb_is_that_of_the_program() {
        let cases = [
            ("Program received signal SIGSEGV, Segmentation fault.\n#0 f ()", " (signal: SIGSEGV)"),
            ("Thread 2 \"e\" received signal SIGABRT, Aborted.", " (signal: SIGABRT)"),
            ("Program terminated with signal SIGKILL, Killed.", " (signal: SIGKILL)"),
            ("[Inferior 1 (process 7) exited with code 0145]", " (exit status: 101)"),
            ("[Inferior 1 (process 7) exited normally]", " (exit status: 0)"),
            ("info depth 1", ""),
        ];
        for (printed, status) in cases {
            assert_eq!(ending_under_gdb(printed), format!("it ended without an answer{status}"));
        }
    }
}
