//! Compares a whole run with a bare request-and-reply loop, using a driver that answers at once.
//!
//! This program also acts as the driver. The run's time includes writing its journal and outputs.

mod support;

use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use rungs::{Catalog, Ladder, RunOptions};
use support::{Target, compare, medians, timed};

const GAMES: usize = 100_000;
const AS_DRIVER: &str = "--as-driver";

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

/// One write and one blocking read a game, and nothing else.
fn bare_loop(games: usize) {
    let mut command = Command::new(env::current_exe().unwrap());
    let mut child =
        command.arg(AS_DRIVER).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let (seat, mut reply) =
        (r#"{"name":"10 nodes","nodes":10,"seed":123456789012345,"options":{}}"#, String::new());
    for id in 0..games {
        let request = format!(
            "{{\"id\":{id},\"opening_seed\":123456789012345,\"first\":{seat},\"second\":{seat}}}\n"
        );
        input.write_all(request.as_bytes()).unwrap();
        reply.clear();
        assert!(output.read_line(&mut reply).unwrap() > 0);
    }
    drop(input);
    child.wait().unwrap();
}

fn run(threads: usize) {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "game = 'driver'\ndriver = {{ cmd = '{}', args = ['{AS_DRIVER}'] }}\n\
         rung = [{{ nodes = 10 }}, {{ nodes = 20 }}]\nbar = {{ score = 0.5, max_games = {GAMES} }}",
        env::current_exe().unwrap().display(),
    );
    let mut options = RunOptions::default();
    (options.out, options.threads) = (Some(folder.path().join("run")), threads.try_into().ok());
    let run =
        Ladder::parse(&text, "bench.toml", &Catalog::default()).unwrap().run(&options).unwrap();
    assert_eq!(run.summary.pairings[0].figures.games, GAMES as u64);
}

fn main() {
    if env::args().any(|arg| arg == AS_DRIVER) {
        return act_as_driver();
    }
    for threads in [1, 2] {
        let bare = || {
            std::thread::scope(|scope| {
                (0..threads).for_each(|_| drop(scope.spawn(|| bare_loop(GAMES / threads))))
            });
        };
        let [ours, bare] = medians(5, || [timed(|| run(threads)).1, timed(bare).1]);
        let what = format!("100,000 games, --threads {threads}: a run / a bare loop");
        compare(&what, ours, bare, "s", Target::AtMost(2.0));
    }
}
