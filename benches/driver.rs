//! Compares a whole run with a bare request-and-reply loop, using a driver that answers at once.
//!
//! This program also acts as the driver. The run's time includes writing its journal and outputs.

mod peer;
mod support;

use std::io::{self, BufRead, Write};
use std::process::Command;
use std::{env, thread};

use peer::Peer;
use rungs::{Catalog, Ladder, RunOptions};
use support::{Target, compare, medians, timed};

const GAMES: usize = 100_000;
const AS_DRIVER: &str = "--as-driver";

/// A seat as a run would describe it.
const SEAT: &str = r#"{"name":"10 nodes","nodes":10,"seed":123456789012345,"options":{}}"#;

fn act_as_driver() {
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().lines().map(Result::unwrap) {
        let id = line.split([':', ',']).nth(1).unwrap();
        let reply = format!(
            "{{\"id\":{id},\"winner\":\"first\",\"plies\":9,\"moves\":\"4 4 5 5 6 {id}\"}}\n"
        );
        out.write_all(reply.as_bytes()).unwrap();
    }
}

/// Asks for `games` with one write and one blocking read each, and nothing else.
fn bare_loop(games: usize) {
    let mut driver = Peer::start(Command::new(env::current_exe().unwrap()).arg(AS_DRIVER));
    for id in 0..games {
        let request = format!(
            "{{\"id\":{id},\"opening_seed\":123456789012345,\"first\":{SEAT},\"second\":{SEAT}}}\n"
        );
        driver.ask_until(&request, "{");
    }
    driver.finish();
}

fn bare_loops(threads: usize) {
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| bare_loop(GAMES / threads));
        }
    });
}

fn run(threads: usize) {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "game = 'driver'\ndriver = {{ cmd = '{}', args = ['{AS_DRIVER}'] }}\n\
         rung = [{{ nodes = 10 }}, {{ nodes = 20 }}]\nbar = {{ score = 0.5, max_games = {GAMES} }}",
        env::current_exe().unwrap().display(),
    );
    let mut options = RunOptions::default();
    options.out = Some(folder.path().join("run"));
    options.threads = threads.try_into().ok();
    let ladder = Ladder::parse(&text, "bench.toml", &Catalog::default()).unwrap();
    let run = ladder.run(&options).unwrap();
    assert_eq!(run.summary.pairings[0].figures.games, GAMES as u64);
}

fn main() {
    if env::args().any(|arg| arg == AS_DRIVER) {
        act_as_driver();
        return;
    }
    for threads in [1, 2] {
        let [ours, bare] = medians(5, || {
            let ((), ours) = timed(|| run(threads));
            let ((), bare) = timed(|| bare_loops(threads));
            [ours, bare]
        });
        let what = format!("100,000 games, --threads {threads}: a run / a bare loop");
        compare(&what, ours, bare, "s", Target::AtMost(2.0));
    }
}
