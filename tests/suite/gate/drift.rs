//! `run --against`.

use std::fs;

use serde_json::{Value, json};

use super::{column, scripted};
use crate::support::{Ran, Sandbox};

/// A sandbox with a run of its ladder in `old`.
fn with_reference() -> Sandbox {
    let sandbox = scripted();
    sandbox.rungs("run ladder.toml --out old").exits(0);
    sandbox
}

fn against(sandbox: &Sandbox, flags: &str) -> Ran {
    sandbox.rungs(&format!("run ladder.toml --against old {flags}"))
}

fn changes(ran: &Ran) -> Value {
    column(&ran.json()["drift"]["steps"], "change")
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn another_build_with_the_same_games_is_identical_and_neither_run_is_touched() {
    let sandbox = with_reference();
    fs::remove_file(sandbox.path("old/.lock")).unwrap();
    let files = || fs::read_dir(sandbox.path("old")).unwrap().count();
    let before = files();
    sandbox.edit("driver.sh", "done", "done # another build");
    against(&sandbox, "--out new").exits(0).says("the games are identical in the 2 steps");
    assert_eq!(sandbox.outputs("new")[..2], sandbox.outputs("old")[..2]);
    assert_eq!(files(), before);

    let mut printed = against(&sandbox, "--json").exits(0).json();
    printed.as_object_mut().unwrap().remove("folder").unwrap();
    let drift = &printed["drift"];
    assert_eq!(drift["identical"], true);
    assert_eq!(drift["moved"], false);
    assert_eq!(printed, serde_json::from_str::<Value>(&sandbox.read("new/summary.json")).unwrap());
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_step_that_drifted_fails_though_the_ladder_passes() {
    let sandbox = with_reference();
    let draws = "case $line in *top*) [ $((moves % 2)) = 0 ] && winner=draw;; esac";
    sandbox.edit("driver.sh", "eval \"$1\"", draws);
    let ran = against(&sandbox, "--json --out new").exits(1);
    assert_eq!(ran.json()["verdict"], "fail");
    assert_eq!(changes(&ran), json!(["identical", "down"]));
    against(&sandbox, "--junit out.xml --markdown out.md")
        .exits(1)
        .says("FAIL: 1 of 2 steps moved");
    assert!(sandbox.read("out.xml").contains("The score moved down from 100.0%"));
    assert!(sandbox.read("out.md").starts_with("### FAIL"));

    sandbox.edit("driver.sh", draws, ":");
    let back = sandbox.rungs("run ladder.toml --against new --json").exits(1);
    assert_eq!(changes(&back), json!(["identical", "up"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn without_drift_the_exit_status_is_that_of_the_ladder() {
    let sandbox = with_reference();
    let ran = against(&sandbox, "--seed 2 --json").exits(0).says("differs in the seed");
    assert_eq!(changes(&ran), json!(["within-noise", "within-noise"]));
    against(&sandbox, "--max-games 10").exits(3).says("the games are identical");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn other_games_bring_the_command_that_sees_all_levels_moving_together() {
    let sandbox = with_reference();
    assert!(!against(&sandbox, "").mentions("moving together"));
    let ran = against(&sandbox, "--seed 2").exits(0).says("cannot see all levels moving together");
    ran.says("`rungs check LADDER --baseline KEY=VALUE --within 50`")
        .says("as with `option.build=old`");
    sandbox.rungs("check ladder.toml --baseline option.build=old --within 50").exits(0);

    // Here every level is weaker than its older self, and the steps are as they were.
    sandbox.rungs("check ladder.toml --baseline nodes=40 --within 50").exits(1);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn steps_are_matched_by_name_and_the_rest_are_listed() {
    let sandbox = with_reference();
    sandbox.edit("ladder.toml", "\"low\"", "\"lowest\"");
    let ran = against(&sandbox, "--json").exits(0).says("steps-not-compared");
    assert_eq!(changes(&ran), json!(["added", "identical", "removed"]));
    assert_eq!(ran.json()["drift"]["identical"], false);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_match_with_its_players_in_reverse_order_is_scored_from_the_side_of_the_step() {
    let sandbox = scripted();
    let players = "--engine name=low nodes=10 --engine name=mid nodes=20";
    let line = format!("match --game driver --driver cmd=sh args=driver.sh {players} --games 60");
    sandbox.rungs(&format!("{line} --out old")).exits(0);
    let step = &against(&sandbox, "--json").exits(0).json()["drift"]["steps"][0];
    assert_eq!(step["change"], "within-noise");
    assert_eq!(step["before"]["score"], 1.0);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn games_without_moves_are_never_called_identical() {
    let sandbox = scripted();
    sandbox.edit("ladder.toml", "\":\"", "\"moves=\"");
    sandbox.rungs("run ladder.toml --out old").exits(0);
    assert_eq!(changes(&against(&sandbox, "--json")), json!(["within-noise", "within-noise"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn an_unfinished_reference_is_compared_as_far_as_it_goes() {
    let sandbox = with_reference();
    let journal = sandbox.read("old/journal.txt");
    let kept = journal.lines().filter(|line| !line.contains("\"pairing\":1")).take(9);
    sandbox.write("old/journal.txt", kept.flat_map(|line| [line, "\n"]).collect::<String>());
    let ran = against(&sandbox, "--json").exits(0).says("reference-unfinished");
    assert_eq!(changes(&ran), json!(["identical", "not-compared"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn comparing_nothing_is_an_error_before_any_game() {
    let sandbox = with_reference();
    for flags in ["--out old", "--out ./old/../old/ --fresh"] {
        against(&sandbox, flags).exits(2).says("compared with itself");
    }
    against(&sandbox, "--shard 1/2").exits(2).says("cannot be used with");
    sandbox.rungs("run ladder.toml --against nowhere").exits(2).says("not a run folder");
    sandbox.write("other.toml", crate::support::ladder(&[10, 20], "score = 0.6"));
    sandbox.rungs("run other.toml --against old").exits(2).says("a run of driver, not of xiangqi");
    sandbox.edit("ladder.toml", "\"mid\"", "\"middle\"");
    against(&sandbox, "").exits(2).says("no games of any step").says("`low`, `mid`, `top`");
    sandbox.edit("ladder.toml", "\"middle\"", "\"mid\"");
    fs::remove_file(sandbox.path("old/journal.txt")).unwrap();
    against(&sandbox, "").exits(2).says("no games of any step");
    assert!(!sandbox.path("results").exists());

    sandbox.rungs("run ladder.toml --seed 2").exits(0);
    let usual = fs::read_dir(sandbox.path("results/ladder")).unwrap().next().unwrap().unwrap();
    let line = format!("run ladder.toml --seed 2 --against '{}'", usual.path().display());
    sandbox.rungs(&line).exits(2).says("compared with itself");
}
