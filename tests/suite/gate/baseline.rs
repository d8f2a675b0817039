//! Every rung of a ladder against its previous version.

use std::fs;

use serde_json::{Value, json};

use super::{column, scripted};
use crate::support::{Sandbox, source};

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn rungs_that_weaken_together_pass_their_ladder_and_fail_their_check() {
    let sandbox = scripted();
    let halve = r#"case $first in *old*) one=$((one * 2));; esac; case $second in *old*) two=$((two * 2));; esac"#;
    sandbox.edit("driver.sh", "  if [", &format!("  {halve}\n  if ["));
    sandbox.rungs("run ladder.toml").exits(0);
    let summary =
        sandbox.rungs("check ladder.toml --baseline option.build=old --json").exits(1).json();
    let steps = &summary["pairings"];
    assert_eq!(column(steps, "a"), json!(["low", "mid", "top"]));
    assert_eq!(column(steps, "b"), json!(["low (baseline)", "mid (baseline)", "top (baseline)"]));
    assert_eq!(column(steps, "verdict"), json!(["fail", "fail", "fail"]));
    let fails_at = steps[0]["llr_bounds"][0].as_f64().unwrap();
    assert!((fails_at - (0.05 / 3.0 / 0.95_f64).ln()).abs() < 1e-12);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn one_weakened_rung_fails_the_ladder() {
    let sandbox = scripted();
    let line = "check ladder.toml --baseline option.build=old";
    sandbox.rungs(line).exits(0).says("every rung and its baseline played identically");
    sandbox.edit("ladder.toml", "nodes = 20", "nodes = 20\noptions = { build = 'weak' }");
    sandbox.rungs(line).exits(1).says("1 of 3 rungs proved weaker");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_check_in_shards_merges_into_the_same_bytes() {
    let sandbox = scripted();
    let line = "check ladder.toml --baseline nodes=20 --elo0 -100 --max-games 40";
    sandbox.rungs(&format!("{line} --out whole")).exits(1);
    for shard in 1..=2 {
        sandbox.rungs(&format!("{line} --out parts --shard {shard}/2")).exits(0);
    }
    sandbox.rungs("merge parts").exits(1);
    assert_eq!(sandbox.outputs("parts"), sandbox.outputs("whole"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_mistyped_baseline_is_refused_or_gets_a_warning() {
    let sandbox = scripted();
    let check = |words| sandbox.rungs(&format!("check ladder.toml --elo0 -200 --baseline {words}"));
    check("ndoes=5").exits(2).says("did you mean `nodes`");
    check("old").exits(2).says("KEY=VALUE");
    check("name=old").exits(2).says("named after its rung");
    check("cmd=./old").exits(2).says("option.build=old");
    check("nodes=0").exits(2).says("--baseline");
    check("nodes=10").exits(0).says("the check compares it with itself: `low`.");
}

/// The players of a check that was run from the folder above its ladder.
fn players(sandbox: &Sandbox, words: &str) -> Value {
    let line = format!("check in/ladder.toml --max-games 2 --fresh --out out --baseline {words}");
    sandbox.rungs(&line).exits(3);
    let manifest: Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    manifest["declaration"]["players"].clone()
}

#[cfg(unix)]
#[test]
fn paths_are_relative_to_the_current_folder_and_only_engines_are_replaced() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    for (path, remark) in
        [("engine", "old"), ("in/engine", "new"), ("copy", "new"), ("in/only", "")]
    {
        let rungs = env!("CARGO_BIN_EXE_rungs");
        sandbox.write(path, format!("#!/bin/sh\n# {remark}\nexec '{rungs}' engine --game chess\n"));
        fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let rungs = "rung = [{ bot = 'random' }, { cmd = './engine', nodes = 20 }]";
    sandbox.write("in/ladder.toml", format!("game = 'chess'\n{rungs}\nbar = {{ score = 0.6 }}"));
    sandbox.write("net.bin", "");

    let entered = players(&sandbox, "cmd=./engine 'args=--net=net.bin engine'");
    assert_eq!(column(&entered, "bot"), json!(["random", "engine", "random", "engine"]));
    let program = &entered[3]["engine"]["program"];
    assert_eq!(program["cmd"], "../engine");
    assert_eq!(program["args"], json!(["--net=../net.bin", "engine"]));
    sandbox.rungs("replay out").exits(0);

    let check =
        |words| sandbox.rungs(&format!("check in/ladder.toml --max-games 2 --baseline {words}"));
    check("cmd=./engine").says("with itself: `random`.");
    check("cmd=./copy").says("with itself: `random`, `engine 20 nodes`.");
    check("cmd=./only").exits(2).says("relative to the current folder");
}

#[test]
fn a_bot_finds_its_file_from_the_current_folder_too() {
    let sandbox = Sandbox::new();
    sandbox.write("in/ladder.toml", crate::support::ladder(&[10, 20], "score = 0.6"));
    let points = fs::read(source("tests/data/format-1/points.json")).unwrap();
    sandbox.write("in/points.json", &points);
    sandbox.rungs("check in/ladder.toml --baseline piece_points=points.json").exits(2);
    sandbox.write("points.json", &points);
    sandbox.write("in/points.json", "not this one");
    let entered = players(&sandbox, "piece_points=points.json");
    assert_ne!(entered[0]["settings"], entered[2]["settings"]);
}
