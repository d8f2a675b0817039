//! Lets a benchmark start itself as `rungs`, to measure a whole process.

use std::fs;
use std::process::ExitCode;

/// Set in the environment of such a child.
pub const AS_RUNGS: &str = "RUNGS_BENCH_CHILD";

/// Runs the `rungs` command line, and then prints the process's peak memory to stderr.
pub fn act_as_rungs() -> ExitCode {
    let code = rungs::cli::main(&rungs::Catalog::default());
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find(|line| line.starts_with("VmHWM"));
    eprint!("{}", peak.unwrap_or("VmHWM: NaN kB"));
    code
}

/// The peak memory of such a child in megabytes, from the end of its `stderr`.
#[allow(dead_code, reason = "not every benchmark that starts itself measures memory")]
pub fn peak_megabytes(stderr: &str) -> f64 {
    let kilobytes: f64 = stderr.split_whitespace().nth_back(1).unwrap().parse().unwrap();
    kilobytes / 1e3
}
