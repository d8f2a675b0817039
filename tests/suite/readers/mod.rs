//! File encodings and spellings, size limits, damaged input, and failures of the environment.

mod fuzz;
#[cfg(unix)]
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
    let output = shell.env("NO_COLOR", "1").output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
    assert!(!stderr.contains("internal error") && !stderr.contains("panicked"), "{stderr}");
    crate::support::Ran { status: output.status.code(), stdout, stderr }
}
