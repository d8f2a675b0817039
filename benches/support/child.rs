//! Lets a benchmark start itself as `rungs`, to measure a whole process.

use std::fs;
use std::process::ExitCode;

/// Set in the environment of such a child.
pub const AS_RUNGS: &str = "RUNGS_BENCH_CHILD";

/// Runs the `rungs` command line, and then prints the process's peak memory to stderr.
pub fn act_as_rungs() -> ExitCode {
    let code = rungs::cli::main(&rungs::Catalog::default());
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    eprint!("{}", status.lines().find(|line| line.starts_with("VmHWM")).unwrap_or("VmHWM: NaN kB"));
    code
}
