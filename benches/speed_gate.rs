//! How often the speed gate at 1% fails a 2% slowdown and passes an equal engine, while a compiler runs.
//!
//! This program also acts as the engine: the chess bot, which after each search spins for a stated
//! share of the CPU time that the search took. `RUNS` is the number of checks of each kind. Linux only.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, io, thread};

use rungs::games::chess::{Chess, Rules};
use rungs::{Game, Limits, Request};
use rustix::time::{ClockId, clock_gettime};
use statrs::distribution::{Beta, ContinuousCDF};

mod support;

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}

/// Speaks UCI, and takes `1 + slowdown` times the CPU time that it needs.
fn act_as_engine(slowdown: f64) {
    let mut bot = support::bot::<Chess>("alphabeta");
    let mut position = String::new();
    let mut answered = cpu_time();
    for line in io::stdin().lines().map(Result::unwrap) {
        match line.split_once(' ').unwrap_or((&line, "")) {
            ("uci", _) => println!("uciok"),
            ("isready", _) => println!("readyok"),
            ("position", rest) => position = rest.trim_start_matches("fen ").to_owned(),
            ("go", rest) => {
                let (start, moves) = position.split_once(" moves").unwrap_or((&position, ""));
                let mut game = Chess::read_position(&Rules::default(), start).unwrap();
                for word in moves.split_whitespace() {
                    game.play(game.read_move(word).unwrap()).unwrap();
                }
                let nodes = rest.split(' ').nth(1).unwrap().parse().unwrap();
                let request = Request::new(Limits::nodes(nodes), 1);
                let choice = bot.choose(game.view(game.turn()), &request);

                let end = answered + (cpu_time() - answered).mul_f64(1.0 + slowdown);
                while cpu_time() < end {}
                answered = cpu_time();
                println!("info nodes {}\nbestmove {}", choice.nodes, game.write_move(choice.mv));
            }
            ("quit", _) => return,
            _ => {}
        }
    }
}

/// What the speed gate made of one check.
struct GateResult {
    verdict: String,
    ratio: f64,
    seconds: f64,
}

/// Runs the speed gate on an engine that is `slowdown` slower than its baseline.
fn check(slowdown: f64, seed: u64) -> GateResult {
    let folder = tempfile::tempdir().unwrap();
    let this = env::current_exe().unwrap();
    let line = format!(
        "check --game chess --json --quiet --max-games 2 --max-slowdown 1% --seed {seed} \
         --engine name=new arg=engine arg={slowdown} --engine name=old arg=engine arg=0 --each nodes=10k"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(line.split_whitespace()).arg(format!("cmd={}", this.display()));
    let (output, seconds) = support::timed(|| command.current_dir(&folder).output().unwrap());

    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let speed = &summary["speed"];
    GateResult {
        verdict: speed["verdict"].as_str().unwrap().to_owned(),
        ratio: speed["ratio"].as_f64().unwrap(),
        seconds,
    }
}

/// The Clopper-Pearson lower bound, at 95%, on the chance of an event seen in `hits` of `runs`.
fn least_rate(hits: usize, runs: usize) -> f64 {
    if hits == 0 {
        return 0.0;
    }
    Beta::new(hits as f64, (runs - hits + 1) as f64).unwrap().inverse_cdf(0.05)
}

/// Prints how many of `runs` checks end with the `wanted` verdict.
fn measure(slowdown: f64, wanted: &str, runs: usize) {
    let results: Vec<GateResult> = (1..=runs as u64).map(|seed| check(slowdown, seed)).collect();
    let right = results.iter().filter(|result| result.verdict == wanted).count();
    let mean_ratio = results.iter().map(|result| result.ratio).sum::<f64>() / runs as f64;
    let mean_seconds = results.iter().map(|result| result.seconds).sum::<f64>() / runs as f64;
    let most_seconds = results.iter().map(|result| result.seconds).fold(0.0, f64::max);
    println!(
        "{}% slower: {right} of {runs} {wanted} (a rate of at least {:.0}%); mean ratio \
         {mean_ratio:.4}; {mean_seconds:.0} s on average, {most_seconds:.0} s at most",
        100.0 * slowdown,
        100.0 * least_rate(right, runs),
    );
}

/// Builds this package again and again, until `is_done`.
fn compile_until(is_done: &AtomicBool) {
    while !is_done.load(Ordering::Relaxed) {
        let target = tempfile::tempdir().unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--offline", "--no-default-features", "--target-dir"])
            .arg(target.path());
        assert!(cargo.stderr(Stdio::null()).status().unwrap().success());
    }
}

fn main() {
    if env::args().nth(1).as_deref() == Some("engine") {
        return act_as_engine(env::args().nth(2).unwrap().parse().unwrap());
    }
    let runs = env::var("RUNS").map_or(20, |runs| runs.parse().unwrap());
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| compile_until(&is_done));
        measure(0.02, "fail", runs);
        measure(0.0, "pass", runs);
        is_done.store(true, Ordering::Relaxed);
    });
}
