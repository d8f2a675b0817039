//! How much faster `rungs review` is on two threads than on one. It needs two idle cores.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::thread;

use support::{Target, compare, medians, timed};

const LADDER: &str = "game = 'chess'
bar = { score = 0.51, rule = 'observed', games = 40 }
rung = [{ nodes = 200 }, { nodes = 1000 }, { nodes = 5000 }]
";

/// Runs `rungs` in `folder`, and returns what it printed.
fn rungs(folder: &Path, line: &str) -> Vec<u8> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    let output = command.args(line.split(' ')).arg("--quiet").current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("ladder.toml"), LADDER).unwrap();
    // A review locks its run folder, so two at once need one each.
    rungs(folder, "run ladder.toml --out run");
    rungs(folder, "run ladder.toml --out copy");

    let review = |run: &str, threads: usize| {
        rungs(folder, &format!("review {run} --json --moves 200 --threads {threads}"))
    };
    let two_reviews_at_once = || {
        thread::scope(|scope| {
            scope.spawn(|| review("copy", 1));
            review("run", 1);
        });
    };
    let [one, two, side_by_side] = medians(3, || {
        let (on_one_thread, one) = timed(|| review("run", 1));
        let (on_two_threads, two) = timed(|| review("run", 2));
        assert!(on_one_thread == on_two_threads, "the number of threads changed the review");
        let ((), both) = timed(two_reviews_at_once);
        [one, two, both / 2.0]
    });

    compare("review: one thread / two threads", one, two, "s", Target::AtLeast(1.6));
    let what = "  the machine's limit: one process / two, per review";
    compare(what, one, side_by_side, "s", Target::None);
}
