//! How whole runs scale with threads, with games and with the cap. Memory is read on Linux only.
//!
//! Each run is a separate process, in which this program acts as `rungs`.

#[path = "support/child.rs"]
mod child;
mod support;

use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

use child::{AS_RUNGS, act_as_rungs};
use support::{Target, compare, medians, timed};

/// The seconds and the peak megabytes of one run of a ladder.
fn run(budgets: [u64; 3], bar: &str, threads: usize) -> [f64; 2] {
    let folder = tempfile::tempdir().unwrap();
    let rungs = budgets.map(|nodes| format!("{{ nodes = {nodes} }}")).join(", ");
    let ladder = format!("game = 'xiangqi'\nrung = [{rungs}]\nbar = {{ score = 0.51, {bar} }}");
    fs::write(folder.path().join("bench.toml"), ladder).unwrap();
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["run", "bench.toml", "--quiet", "--threads", &threads.to_string()]);
    command.env(AS_RUNGS, "1").current_dir(&folder).stdout(Stdio::null());
    let (output, seconds) = timed(|| command.output().unwrap());
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{stderr}");
    [seconds, stderr.split_whitespace().nth_back(1).unwrap().parse::<f64>().unwrap() / 1e3]
}

fn main() -> ExitCode {
    if env::var_os(AS_RUNGS).is_some() {
        return act_as_rungs();
    }
    let fixed = |games: u64| format!("rule = 'observed', games = {games}");

    let play = |threads| run([400, 2000, 6000], "min_games = 200", threads)[0];
    let [one, two, side_by_side] = medians(3, || {
        let two_runs = || thread::scope(|scope| (scope.spawn(|| play(1)), play(1)).1);
        [play(1), play(2), timed(two_runs).1 / 2.0]
    });
    compare("one thread / two threads", one, two, "s", Target::AtLeast(1.85));
    compare(
        "  the machine's limit: one process / two, per run",
        one,
        side_by_side,
        "s",
        Target::None,
    );

    let [few, few_memory, many, many_memory] = medians(3, || {
        let [few, many] = [1_000, 10_000].map(|games| run([50, 100, 200], &fixed(games), 2));
        [few[0], few[1], many[0], many[1]]
    });
    compare("20,000 games / 2,000 games", many, few, "s", Target::AtMost(11.0));
    compare("20,000 games / 2,000 games", many_memory, few_memory, "MB", Target::AtMost(1.5));

    let [low, low_memory, high, high_memory] = medians(9, || {
        let capped = |cap| run([100, 600, 3000], &format!("max_games = {cap}"), 2);
        let [low, high] = [2_000, 10_000_000].map(capped);
        [low[0], low[1], high[0], high[1]]
    });
    compare("an unused cap of 10,000,000 / of 2,000", high, low, "s", Target::AtMost(1.1));
    compare(
        "an unused cap of 10,000,000 / of 2,000",
        high_memory,
        low_memory,
        "MB",
        Target::AtMost(1.1),
    );
    ExitCode::SUCCESS
}
