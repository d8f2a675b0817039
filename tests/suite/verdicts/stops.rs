//! Runs that are suspended, signalled or held up by one slow game.

use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use super::{RUN, driver, start, stored_pairs};
use crate::engines::{RUNGS, column, hooked, script, short_match};
use crate::support::{Sandbox, signal, wait_until};

/// Blocks the game with this id until the file `go` exists.
fn waits(id: u64) -> String {
    format!(
        "echo $id >> asked; while [ $id = {id} ] && [ ! -e go ]; do : > waiting; sleep 0.02; done"
    )
}

#[test]
fn pairs_that_finish_behind_a_slow_one_are_kept_and_are_not_played_again() {
    // The pairs are so long that most of them have to wait on the disk, and not in memory.
    let long = format!("{}; moves=$moves$(printf %09999d 0)", waits(5));
    let bar = "score = 0.6\nrule = 'observed'\ngames = 400";
    let whole = driver(&long, bar);
    whole.write("go", "");
    whole.rungs(RUN).exits(0);
    for stop_signal in [Some("TERM"), Some("KILL"), None] {
        let sandbox = driver(&long, bar);
        let mut run = start(&sandbox, &format!("{RUN} --threads 2"));
        wait_until(|| stored_pairs(&sandbox) == 199);
        if let Some(name) = stop_signal {
            signal(&run, name);
            run.wait().unwrap();
            let summary = sandbox.rungs("report out --json").exits(3).json();
            assert_eq!(summary["pairings"][0]["games"], 4);

            sandbox.write("asked", "");
            sandbox.write("go", "");
            // A stop also keeps the first game of the slow pair.
            let later = if name == "TERM" { 395 } else { 394 };
            sandbox.rungs(RUN).exits(0).says(&format!("{later} later games had finished too"));
            assert!(sandbox.read("asked").lines().count() < 40, "only a sample is replayed");
        } else {
            sandbox.write("go", "");
            assert!(run.wait().unwrap().success());
        }
        assert!(sandbox.outputs("out") == whole.outputs("out"), "{stop_signal:?}");
        assert!(!sandbox.path("out/half-pairs.json").exists());
    }
}

#[test]
fn a_shard_keeps_its_pairs_in_any_order_too() {
    let bar = "score = 0.6\nmax_games = 100";
    let sandbox = driver(&waits(6), bar);
    let whole = driver(&waits(6), bar);
    let shard = |number| format!("{RUN} --threads 2 --shard {number}/2");
    let mut run = start(&sandbox, &shard(2));
    let journal = sandbox.path("out/shards/2-of-2/journal.txt");
    wait_until(|| {
        std::fs::read_to_string(&journal).is_ok_and(|text| text.matches('\n').count() == 25)
    });
    sandbox.rungs(&format!("{RUN} --fresh")).exits(2).says("2-of-2 is in use by another run");
    signal(&run, "INT");
    run.wait().unwrap();
    sandbox.write("go", "");
    whole.write("go", "");
    sandbox.rungs(&shard(2)).exits(0).says("46 later games");
    sandbox.rungs(&shard(1)).exits(0);
    sandbox.rungs("merge out").exits(0);
    whole.rungs(RUN).exits(0);
    assert!(sandbox.outputs("out") == whole.outputs("out"));
}

#[test]
fn a_run_that_is_suspended_loses_no_game_on_time() {
    let sandbox =
        hooked("if [ $move = 2 ] && mkdir once; then until [ -e go ]; do sleep 0.01; done; fi");
    let mut run = start(&sandbox, &format!("{} --threads 1", short_match("st=2")));
    wait_until(|| sandbox.path("once").exists());
    signal(&run, "STOP");
    sandbox.write("go", "");
    sleep(Duration::from_millis(2500));
    signal(&run, "CONT");
    assert!(run.wait().unwrap().success());
    assert_eq!(column(&sandbox, "out", "termination"), ["adjudicated-move-cap"; 4]);
}

#[test]
fn engines_killed_first_by_a_signal_to_the_whole_job_do_not_count_as_crashed() {
    let sandbox = Sandbox::new();
    let replies = "uci) echo uciok;; isready) echo readyok;; go*) : > thinking;;";
    script(
        &sandbox,
        "engine",
        &format!("while read -r line; do case $line in {replies} esac; done"),
    );
    let mut run = start(&sandbox, &format!("{} --threads 1", short_match("")));
    wait_until(|| sandbox.path("thinking").exists());
    let engine = sandbox.read("pids");
    assert!(Command::new("sh").args(["-c", &format!("kill {engine}")]).status().unwrap().success());
    sleep(Duration::from_millis(500));
    signal(&run, "TERM");
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert!(
        !sandbox.path("out/forfeits").exists() && !sandbox.path("out/half-pairs.json").exists()
    );
}

#[test]
fn a_hangup_stops_a_run_unless_it_was_ignored_as_under_nohup() {
    for (launcher, status) in [("nohup", 0), ("env", 130)] {
        let sandbox = driver(&waits(20), "score = 0.6");
        let mut command = Command::new(launcher);
        command.arg(RUNGS).args(RUN.split(' ')).current_dir(sandbox.path(""));
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| sandbox.path("waiting").exists());
        signal(&run, "HUP");
        sleep(Duration::from_millis(300));
        sandbox.write("go", "");
        let ignored_here =
            Command::new("sh").args(["-c", "kill -HUP $$"]).status().unwrap().success();
        assert_eq!(run.wait().unwrap().code(), Some(if ignored_here { 0 } else { status }));
    }
}
