//! `calibrate --like`: the settings at which a changed bot is even with its old levels.

use serde_json::{Value, json};

use super::{CALIBRATE, budgets, synthetic, written_rungs};
use crate::support::Sandbox;

/// A wide margin keeps the searches and the locks short.
const LIKE: &str = "--like old.toml --within 150";

/// A sandbox with `ladder.toml` and its copy `old.toml`. The option `o` is 1 in the old one, and
/// 0 in the new.
fn with_old_copy<const N: usize>(formula: &str, rungs: [&str; N]) -> Sandbox {
    let sandbox = synthetic(formula, rungs);
    sandbox.write("old.toml", sandbox.read("ladder.toml") + "[player]\noptions = { o = 1 }\n");
    sandbox
}

fn field(rungs: &[Value], key: &str) -> Value {
    rungs.iter().map(|rung| rung[key].clone()).collect()
}

#[test]
fn a_faster_bot_gets_its_old_levels_back_with_their_names_and_weights() {
    let rungs = ["name = 'easy'\nnodes = 100", "nodes = 1000"];
    let sandbox = with_old_copy("n * (4 - 3 * o)", rungs);
    sandbox.edit("old.toml", "nodes = 100\n", "nodes = 100\nweight = 3\nanchor = 800\n");
    let line = format!("{CALIBRATE} {LIKE} --json");
    let json = sandbox.rungs(&line).exits(0).json();

    // The lowest level needs a quarter of its nodes, which is below the new file's lowest rung.
    for (nodes, even) in budgets(&json).into_iter().zip([25.0, 250.0]) {
        assert!((400.0 * (nodes / even).log10()).abs() < 150.0, "{nodes}");
    }
    let written = written_rungs(&sandbox);
    assert_eq!(field(&written, "name"), json!(["easy", json["pairings"][1]["a"]]));
    assert_eq!(
        json["pairings"][1]["b"],
        format!("{} (baseline)", written[1]["name"].as_str().unwrap())
    );
    assert_eq!(field(&written, "weight"), json!([3, null]));
    assert_eq!(field(&written, "anchor"), json!([800, null]));

    let finding = "every level is within 150 Elo of its old self";
    for file in ["new.toml", "out/report.html"] {
        assert!(sandbox.read(file).contains(finding), "{file}");
    }
    // The confirmation is the lock, and the same command plays nothing more.
    let outputs = sandbox.outputs("out");
    sandbox.rungs("check new.toml --baseline old.toml --within 150 --out lock").exits(0);
    assert_eq!(sandbox.outputs("lock"), outputs);
    assert_eq!(sandbox.rungs(&line).exits(0).json(), json);
}

#[test]
fn an_unchanged_level_keeps_its_setting_and_every_key_of_its_own() {
    let low = "name = 'low'\nnodes = 1\noptions = { style = 'wild' }";
    let sandbox = synthetic("1 << 20 * (n - 1)", [low, "name = 'top'\nnodes = 2"]);
    // Between equals the first seat wins, as it may in every pair of a bot against itself.
    sandbox.edit("game.sh", "$roll -lt $first", "$first -ge $s");
    sandbox.write("old.toml", sandbox.read("ladder.toml"));
    sandbox.rungs(&format!("{CALIBRATE} {LIKE} --log log")).exits(0).says("no move changed");

    let written = written_rungs(&sandbox);
    assert_eq!(field(&written, "nodes"), json!([1, 2]));
    assert_eq!(field(&written, "options"), json!([{ "style": "wild" }, null]));
    assert!(sandbox.read("log").contains("1 node as low"));
}

#[test]
fn a_level_out_of_reach_is_named_and_no_file_is_written() {
    let ends = ["name = 'low'\nnodes = 100", "name = 'top'\nnodes = 10_000"];
    let depths = ["name = 'low'\ndepth = 1", "name = 'top'\ndepth = 2"];
    let cases = [
        ("o || n < 200 ? n : 200", ends, "`top` is out of the new bot's reach: at its strongest"),
        ("o || n > 5000 ? n : 5000", ends, "`low` is out of the new bot's reach: at its weakest"),
        ("(1 << 10 * d) * (o ? 32 : 1)", depths, "out of the new bot's reach: its strength jumps"),
    ];
    for (formula, rungs, finding) in cases {
        let sandbox = with_old_copy(formula, rungs);
        sandbox.rungs(&format!("{CALIBRATE} {LIKE}")).exits(1).says(finding);
        assert!(!sandbox.path("new.toml").exists());
        assert!(sandbox.read("out/calibration.json").contains("out-of-reach"));
    }
}

#[test]
fn an_end_that_the_user_has_changed_is_a_limit() {
    let sandbox = with_old_copy("n", ["nodes = 100", "name = 'top'\nnodes = 10_000"]);
    sandbox.edit("ladder.toml", "10_000", "1500");
    sandbox.rungs(&format!("{CALIBRATE} {LIKE}")).exits(1).says("strongest setting, 1,500 nodes");
}

#[test]
fn the_lock_fails_a_level_that_the_search_got_wrong() {
    let rungs = ["name = 'low'\nnodes = 100", "name = 'top'\nnodes = 1000"];
    let sandbox = with_old_copy("n", rungs);
    super::strengthen_top_rung(&sandbox, 50);
    sandbox.rungs(&format!("{CALIBRATE} {LIKE}")).exits(1).says("FAIL: top is harder");
    assert!(sandbox.read("new.toml").contains("NOT CONFIRMED: it failed the lock"));
}

#[test]
fn a_retuning_that_would_compare_the_wrong_players_is_refused() {
    let sandbox = with_old_copy("n", ["nodes = 100", "nodes = 1000"]);
    let over_old = "calibrate ladder.toml --like old.toml --write ./old.toml --force";
    sandbox.rungs(over_old).exits(2).says("is the old ladder");
    sandbox.rungs(&format!("{CALIBRATE} {LIKE} --baseline ndoes=1")).exits(2).says("`nodes`");
    sandbox.edit("old.toml", "\"n\"", "\"2 * n\"");
    sandbox.rungs(&format!("{CALIBRATE} {LIKE}")).exits(2).says("one driver plays both sides");
}
