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

mod support;

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap()
}

fn act_as_engine(slowdown: f64) {
    let (mut bot, mut position) = (support::bot::<Chess>("alphabeta"), String::new());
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

/// The speed gate's result for an engine that is `slowdown` slower, and the seconds that it took.
fn check(slowdown: f64, seed: u64) -> (serde_json::Value, f64) {
    let (folder, this) = (tempfile::tempdir().unwrap(), env::current_exe().unwrap());
    let line = format!(
        "check --game chess --json --quiet --max-games 2 --max-slowdown 1% --seed {seed} \
         --engine name=new arg=engine arg={slowdown} --engine name=old arg=engine arg=0 --each nodes=10k"
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(line.split_whitespace()).arg(format!("cmd={}", this.display()));
    let (output, seconds) = support::timed(|| command.current_dir(&folder).output().unwrap());
    let mut summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    (summary["speed"].take(), seconds)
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
        for (slowdown, wanted) in [(0.02, "fail"), (0.0, "pass")] {
            let results = Vec::from_iter((1..=runs).map(|seed| check(slowdown, seed)));
            let right = results.iter().filter(|(speed, _)| speed["verdict"] == wanted).count();
            let ratio: f64 =
                results.iter().map(|(speed, _)| speed["ratio"].as_f64().unwrap()).sum();
            let seconds = results.iter().map(|(_, seconds)| *seconds);
            println!(
                "{}% slower: {right} of {runs} {wanted}; mean ratio {:.4}; {:.0} s on average, {:.0} s at most",
                100.0 * slowdown,
                ratio / runs as f64,
                seconds.clone().sum::<f64>() / runs as f64,
                seconds.fold(0.0, f64::max),
            );
        }
        is_done.store(true, Ordering::Relaxed);
    });
}
