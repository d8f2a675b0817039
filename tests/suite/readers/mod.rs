//! File encodings and spellings, size limits, damaged input, failures of the environment, and the
//! advice that the messages about them give.

mod advice;
mod fuzz;
// Only Linux enforces a limit on a process's memory.
#[cfg(target_os = "linux")]
mod limits;
#[path = "../../common/mutate.rs"]
mod mutate;
mod saved;
#[cfg(unix)]
mod surroundings;

use rungs::Rng;

/// Runs a line of `sh` in the sandbox, where `"$0"` is our program.
#[cfg(unix)]
fn shell(sandbox: &crate::support::Sandbox, line: &str) -> crate::support::Ran {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_rungs")]).current_dir(sandbox.path(""));
    shell.env("NO_COLOR", "1").output().unwrap().into()
}
