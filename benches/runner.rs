//! How whole runs scale with threads, with games and with the cap. Memory is read on Linux only.
//!
//! Each run is a separate process, in which this program acts as `rungs`.

#[path = "support/child.rs"]
mod child;
mod support;

use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

use child::{AS_RUNGS, act_as_rungs, peak_megabytes};
use support::{Target, compare, medians, timed};

/// What one run cost.
struct Cost {
    seconds: f64,
    megabytes: f64,
}

/// Plays a xiangqi ladder with these node `budgets`. `bar` has further keys of its bar.
fn run(budgets: [u64; 3], bar: &str, threads: usize) -> Cost {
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
    Cost { seconds, megabytes: peak_megabytes(&stderr) }
}

fn more_threads() {
    let play = |threads| run([400, 2000, 6000], "min_games = 200", threads).seconds;
    let two_runs_at_once = || {
        thread::scope(|scope| {
            scope.spawn(|| play(1));
            play(1);
        });
    };
    let [one, two, side_by_side] = medians(3, || {
        let one = play(1);
        let two = play(2);
        let ((), both) = timed(two_runs_at_once);
        [one, two, both / 2.0]
    });

    compare("one thread / two threads", one, two, "s", Target::AtLeast(1.85));
    let what = "  the machine's limit: one process / two, per run";
    compare(what, one, side_by_side, "s", Target::None);
}

fn more_games() {
    let play = |games: u64| run([50, 100, 200], &format!("rule = 'observed', games = {games}"), 2);
    let [few, few_memory, many, many_memory] = medians(3, || {
        let few = play(1_000);
        let many = play(10_000);
        [few.seconds, few.megabytes, many.seconds, many.megabytes]
    });

    let what = "20,000 games / 2,000 games";
    compare(what, many, few, "s", Target::AtMost(11.0));
    compare(what, many_memory, few_memory, "MB", Target::AtMost(1.5));
}

fn higher_cap() {
    let play = |cap: u64| run([100, 600, 3000], &format!("max_games = {cap}"), 2);
    let [low, low_memory, high, high_memory] = medians(9, || {
        let low = play(2_000);
        let high = play(10_000_000);
        [low.seconds, low.megabytes, high.seconds, high.megabytes]
    });

    let what = "an unused cap of 10,000,000 / of 2,000";
    compare(what, high, low, "s", Target::AtMost(1.1));
    compare(what, high_memory, low_memory, "MB", Target::AtMost(1.1));
}

fn main() -> ExitCode {
    if env::var_os(AS_RUNGS).is_some() {
        return act_as_rungs();
    }
    more_threads();
    more_games();
    higher_cap();
    ExitCode::SUCCESS
}
