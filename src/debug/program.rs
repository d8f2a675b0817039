//! The program that a session is fed to.

use std::path::Path;

use super::stored::Failure;
use crate::arena::Termination;
use crate::error::{Error, Result};
use crate::program::{Program, installed};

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
pub fn under_gdb(program: Program, failure: &Failure) -> Result<Program> {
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
