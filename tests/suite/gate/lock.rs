//! `rungs check --within`: every level against its old self, in both directions.

use serde_json::json;

use super::{DRIVER, LADDER, column, scripted};
use crate::support::{Sandbox, ladder};

const LOCK: &str = "check ladder.toml --within 50";

/// A sandbox in which `old.toml` is the same as `ladder.toml`.
fn with_old_file() -> Sandbox {
    let sandbox = scripted();
    sandbox.write("old.toml", LADDER);
    sandbox
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn unchanged_levels_pass_in_58_games_each() {
    let line = format!("{LOCK} --baseline option.build=old");
    let sandbox = scripted();
    let headline = "PASS: every level is within 50 Elo of its old self, and no move changed.";
    sandbox.rungs(&line).exits(0).says(headline);
    let summary = sandbox.rungs(&format!("{line} --json")).exits(0).json();
    assert_eq!(summary["lock"], json!({ "within": 50.0, "alpha": 0.05, "beta": 0.05 }));
    assert_eq!(column(&summary["pairings"], "games"), json!([58, 58, 58]));
    assert_eq!(column(&summary["pairings"], "change"), json!(["within", "within", "within"]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_harder_level_fails_like_an_easier_one_in_every_output() {
    let sandbox = with_old_file();
    sandbox.edit("ladder.toml", "nodes = 10", "nodes = 5");
    sandbox.edit("ladder.toml", "nodes = 30", "nodes = 40");
    let finding = "top is harder, and low is easier, by more than 50 Elo.";
    let line = format!("{LOCK} --baseline old.toml --out out --junit out.xml --markdown out.md");
    sandbox.rungs(&line).exits(1).says(finding).says("`top` has become harder");
    sandbox.rungs("report out").exits(1).says(finding);
    for file in ["out/report.html", "out.xml", "out.md"] {
        assert!(sandbox.read(file).contains(finding), "{file}");
    }
    assert_eq!(sandbox.read("out.xml").matches("<failure").count(), 2);

    let changes: Vec<String> =
        sandbox.rows("out/pairings.csv").iter().map(|row| row["change"].clone()).collect();
    assert_eq!(changes, ["easier", "within", "harder"]);
    let summary = sandbox.rungs("report out --json").json();
    assert_eq!(summary["verdict"], "fail");
    assert!(summary["pairings"][2]["change_lower"].as_f64().unwrap() > 50.0);
    assert!(summary["pairings"][2]["change_upper"].is_null());
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_lock_that_is_extended_or_merged_has_the_same_bytes() {
    let sandbox = with_old_file();
    let line = format!("{LOCK} --baseline old.toml --max-games");
    sandbox.rungs(&format!("{line} 80 --out whole")).exits(0);

    let short = sandbox.rungs(&format!("{line} 30 --out resumed")).exits(3);
    short.says("low, mid and top are not shown to be within 50 Elo").says("About 28 more games");
    sandbox.rungs(&format!("{line} 80 --out resumed")).exits(0);
    assert_eq!(sandbox.outputs("resumed"), sandbox.outputs("whole"));

    for shard in 1..=2 {
        sandbox.rungs(&format!("{line} 80 --out parts --shard {shard}/2")).exits(0);
    }
    sandbox.rungs("merge parts").exits(0);
    assert_eq!(sandbox.outputs("parts"), sandbox.outputs("whole"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn levels_are_matched_by_name_and_none_of_the_old_ones_may_be_missing() {
    let sandbox = with_old_file();
    let line = format!("{LOCK} --baseline old.toml --out out");
    sandbox.edit("old.toml", "[[rung]]\nname = \"low\"\nnodes = 10\n", "");
    let ran = sandbox.rungs(&line).exits(0).says("PASS: every old level");
    ran.says("no level named `low`");
    let baselines: Vec<String> =
        sandbox.rows("out/pairings.csv").iter().map(|row| row["b"].clone()).collect();
    assert_eq!(baselines, ["mid (baseline)", "top (baseline)"]);

    sandbox.edit("ladder.toml", "\"mid\"", "\"middle\"");
    sandbox.rungs(&line).exits(2).says("old.toml has a level `mid`");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn an_old_file_with_another_driver_or_game_is_refused() {
    let sandbox = scripted();
    sandbox.write("v1/old.toml", LADDER);
    sandbox.write("v1/driver.sh", DRIVER);
    let line = format!("{LOCK} --baseline v1/old.toml");
    sandbox.rungs(&line).exits(0);

    sandbox.write("v1/driver.sh", format!("# An older bot.\n{DRIVER}"));
    sandbox.rungs(&line).exits(2).says("one driver plays both sides");
    sandbox.rungs(&format!("{line} option.build=weak")).exits(1).says("are harder");

    sandbox.write("v1/old.toml", ladder(&[10, 20], "score = 0.6"));
    sandbox.rungs(&line).exits(2).says("is a ladder of xiangqi");
    sandbox.write("v1/old.toml", "game = 'driver'\nseed = ?");
    sandbox.rungs(&line).exits(2).says("old.toml:2");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix shell")]
fn a_margin_is_in_elo_and_replaces_the_hypotheses() {
    let check = |flags: &str| scripted().rungs(&format!("check ladder.toml {flags}"));
    check("--baseline nodes=5 --within 5%").exits(2).says("from 10 to 400");
    check("--baseline nodes=5 --within -50").exits(2).says("from 10 to 400");
    check("--baseline nodes=5 --within 50 --elo0 -5").exits(2);
    check("--within 50").exits(2).says("--baseline");
    check("--baseline missing.toml --within 50").exits(2).says("missing.toml");
}

#[cfg(unix)]
#[test]
fn an_old_file_finds_its_engine_and_its_files_from_its_own_folder() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let text = "game = 'chess'\nplayer = { cmd = './engine', args = ['game.txt'] }\n\
                rung = [{ nodes = 1 }, { nodes = 2 }]\nbar = { score = 0.6 }";
    for folder in ["new", "v1"] {
        let rungs = env!("CARGO_BIN_EXE_rungs");
        let engine = format!("{folder}/engine");
        let script = format!("echo {folder} >> started\nexec '{rungs}' engine --game $(cat $1)");
        sandbox.write(&engine, format!("#!/bin/sh\n{script}\n"));
        let executable = std::fs::Permissions::from_mode(0o755);
        std::fs::set_permissions(sandbox.path(&engine), executable).unwrap();
        sandbox.write(&format!("{folder}/game.txt"), "chess");
        sandbox.write(&format!("{folder}/ladder.toml"), text);
    }
    let line = "check new/ladder.toml --baseline v1/ladder.toml --within 50 --max-games 2";
    sandbox.rungs(&format!("{line} --out out")).exits(3);
    assert!(sandbox.read("v1/started").lines().all(|folder| folder == "v1"));
    sandbox.rungs("replay out").exits(0);
}
