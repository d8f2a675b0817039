//! `check --equal-time`, on differences too large for noise to hide.

use crate::engines::script;
use crate::repository::Repo;
use crate::support::Sandbox;

const CHECK: &str = "check --game gomoku --each nodes=100 proto=json --equal-time --speed-time 0.6";

/// A bot that counts to `nodes` times this `cost` and plays the first legal move. It claims that its
/// nodes were as many as it counted, so for each reported node all versions take the same time.
fn bot(cost: u32) -> String {
    format!(
        r#"#!/bin/sh
exec awk -W interactive '{{
  match($0, /"id":[0-9]+/); id = substr($0, RSTART + 5, RLENGTH - 5)
  match($0, /"nodes":[0-9]+/); steps = {cost} * substr($0, RSTART + 8, RLENGTH - 8)
  match($0, /"legal_moves":."[^"]+"/); move = substr($0, RSTART + 15, RLENGTH - 15)
  for (step = 0; step < steps; step++);
  printf "{{\"id\":%s,\"move\":%s,\"nodes\":%d}}\n", id, move, steps; fflush()
}}' 2>/dev/null
"#
    )
}

#[test]
fn the_nodes_follow_the_time_and_not_the_engines_count_and_a_resume_keeps_them() {
    let repo = Repo::new();
    repo.write("bot", bot(600));
    repo.commit("Start");
    repo.write("bot", bot(1800));
    let line = format!("{CHECK} --base main --product bot --max-moves 2 --json");

    let first = repo.rungs(&format!("{line} --max-games 2")).exits(3).says("Measuring").json();
    let speed = &first["speed"];
    assert!((2.0..4.5).contains(&speed["ratio"].as_f64().unwrap()), "{speed}");
    assert!((20..50).contains(&speed["nodes"].as_u64().unwrap()), "{speed}");
    assert_eq!(first["players"][0]["nodes"], speed["nodes"]);
    assert_eq!(first["players"][1]["nodes"], 100);

    let resumed = repo.rungs(&format!("{line} --max-games 4")).exits(3).says("Resuming after 2");
    assert!(!resumed.mentions("Measuring"), "{resumed:?}");
    assert_eq!(resumed.json()["speed"], *speed);

    let folder = first["folder"].as_str().unwrap();
    repo.rungs(&format!("replay {folder}")).exits(0);
    repo.rungs(&format!("report {folder}")).exits(3).says("nodes scaled to equal time");

    // The measurement belongs to these builds alone.
    repo.write("bot", bot(600) + "\n");
    repo.rungs(&format!("{line} --out {folder}")).exits(2).says("different settings");
}

#[test]
fn a_candidate_that_crashes_while_it_is_timed_fails_by_a_stored_game() {
    let sandbox = Sandbox::new();
    script(&sandbox, "new", "read -r line; exit 1");
    script(&sandbox, "old", &bot(1));
    let line = format!("{CHECK} --engine cmd=./new --engine cmd=./old");
    sandbox.rungs(&line).exits(1).says("speed-unmeasured").says("crashed in game 1");
}

#[test]
fn what_cannot_be_scaled_is_refused_before_any_measuring() {
    let sandbox = super::scripted();
    sandbox.write("bots.toml", crate::support::ladder(&[1, 2], "score = 0.6"));
    let two = "--game gomoku --engine name=a --engine name=b --each";
    sandbox.rungs(&format!("check {two} nodes=1 --max-games 2 --out plain")).exits(3);
    for (flags, fix) in [
        (format!("{two} depth=1"), "give both players `nodes`"),
        (format!("{two} cmd=sh tc=1"), "remove the clock"),
        (format!("{two} nodes=1 --out plain"), "holds a run without --equal-time"),
        (format!("{two} nodes=1 --shard 1/2"), "cannot be used with"),
        ("bots.toml --baseline nodes=1".to_owned(), "not for a ladder"),
        ("ladder.toml --baseline nodes=1".to_owned(), "one driver"),
    ] {
        let ran = sandbox.rungs(&format!("check {flags} --equal-time")).exits(2).says(fix);
        assert!(!ran.mentions("Measuring"), "{ran:?}");
    }
}
