//! Runs that are killed, interrupted, started twice in one folder or out of disk space.

use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rungs::Rng;

use crate::support::{Sandbox, ladder};

const RUN: &str = "run ladder.toml --out out";

fn start(sandbox: &Sandbox, line: &str) -> Child {
    sandbox.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn journal_length(sandbox: &Sandbox) -> u64 {
    sandbox.path("out/journal.txt").metadata().map_or(0, |file| file.len())
}

/// Waits until the journal is longer than `length`, or the run has ended.
fn wait_for_journal(sandbox: &Sandbox, child: &mut Child, length: u64) {
    while journal_length(sandbox) <= length && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_run_killed_at_random_moments_gives_the_same_bytes() {
    let sandbox = Sandbox::with_ladder(&ladder(&[50, 150, 500], "score = 0.55\nmin_games = 300"));
    sandbox.rungs("run ladder.toml --out whole --threads 1").exits(0);
    let mut rng = Rng::new(1);
    let mut kills = 0;
    loop {
        let length = journal_length(&sandbox);
        let mut child = start(&sandbox, &format!("{RUN} --threads {}", 1 + rng.below(3)));
        // Some kills come while it starts up, and the rest once it is playing.
        if rng.below(3) > 0 {
            wait_for_journal(&sandbox, &mut child, length + rng.below(20_000));
        }
        sleep(Duration::from_micros(rng.below(30_000)));
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            break;
        }
        kills += 1;
        assert!(kills < 1000, "{:?}", sandbox.rungs(RUN));
    }
    assert!(kills >= 5);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
}

#[cfg(unix)]
#[test]
fn a_second_writer_is_kept_out_and_ctrl_c_ends_even_an_endless_search() {
    let sandbox = Sandbox::with_ladder(&ladder(&[10, 1_000_000_000_000], "score = 0.6"));
    let mut child = start(&sandbox, RUN);
    wait_for_journal(&sandbox, &mut child, 0);
    let refusals = [RUN, "run ladder.toml --out out --fresh"].map(|line| sandbox.rungs(line));
    let live = sandbox.rungs("report out");
    let has_written = sandbox.path("out/games.csv").exists();

    crate::support::signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    for refusal in refusals {
        refusal.exits(2).says("out is in use by another run");
    }
    live.exits(3).says("is still playing");
    assert!(!has_written);
    sandbox.rungs("report out").exits(3);
}

#[cfg(unix)]
#[test]
fn a_failed_write_aborts_the_run_and_loses_no_games() {
    let sandbox = Sandbox::with_ladder(&ladder(&[10, 200], "score = 0.6"));
    let limited = format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" {RUN}");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &limited, env!("CARGO_BIN_EXE_rungs")]).current_dir(sandbox.path(""));
    let output = shell.output().unwrap();
    assert_eq!(output.status.code(), Some(4));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write out/journal.txt"));
    sandbox.rungs(RUN).exits(0).says("Resuming after");
    sandbox.rungs("run ladder.toml --out whole").exits(0);
    assert!(sandbox.outputs("out") == sandbox.outputs("whole"));
}
