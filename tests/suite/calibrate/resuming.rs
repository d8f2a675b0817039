//! Resuming a calibration: search budgets, threads and the run folder.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use super::{CALIBRATE, smooth};
use crate::support::{Sandbox, source};

/// The contents of the files that must not depend on how a calibration was interrupted.
fn results(sandbox: &Sandbox) -> Vec<String> {
    let own = ["new.toml", "out/curve.csv", "out/calibration.json"].map(|name| sandbox.read(name));
    [own, sandbox.outputs("out")].concat()
}

/// The folders of the search's rounds, in order.
fn rounds(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = sandbox.path("out/search").read_dir().unwrap();
    let mut rounds: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    rounds.sort();
    rounds
}

/// The search's `games` or `nodes`, from the output of `--json`.
fn spent(json: &Value, what: &str) -> u64 {
    json["calibration"]["search"][what].as_u64().unwrap()
}

#[test]
fn a_search_resumed_after_its_budget_ran_out_matches_an_uninterrupted_one() {
    let line = format!("{CALIBRATE} --rungs 4 --tolerance 30");
    let straight = smooth();
    straight.rungs(&format!("{line} --threads 1")).exits(0);

    let staged = smooth();
    let json = staged.rungs(&format!("{line} --max-games 150 --json")).exits(3).json();
    assert_eq!(json["verdict"], "inconclusive");
    assert_eq!(json["calibration"]["outcome"], "allowance-spent");
    assert!((120..=150).contains(&spent(&json, "games")), "{json}");
    assert!(staged.read("new.toml").contains("UNFINISHED"));

    let json = staged.rungs(&format!("{line} --max-nodes 40M --json")).exits(3).json();
    assert!((32_000_000..=40_000_000).contains(&spent(&json, "nodes")), "{json}");

    // Cut off the first round in the middle of a line.
    let journal = rounds(&staged)[0].join("journal.txt");
    let whole = fs::read(&journal).unwrap();
    fs::write(&journal, &whole[..whole.len() / 2]).unwrap();
    staged.rungs(&format!("{line} --threads 3")).exits(0);
    assert_eq!(results(&staged), results(&straight));

    staged.rungs(&line).exits(0);
    assert_eq!(results(&staged), results(&straight));
}

#[test]
fn a_looser_tolerance_uses_every_round_that_a_tighter_one_has_played() {
    let sandbox = smooth();
    let games_with = |tolerance: u32| {
        let line = format!("{CALIBRATE} --rungs 4 --json --tolerance {tolerance}");
        spent(&sandbox.rungs(&line).exits(0).json(), "games")
    };
    let loose = games_with(70);
    let tight = games_with(30);
    assert!(loose < tight / 2, "{loose} and {tight}");

    let stored_rounds = rounds(&sandbox);
    assert_eq!(games_with(70), tight);
    assert_eq!(rounds(&sandbox), stored_rounds);
}

#[test]
fn an_earlier_pass_is_never_reported_for_a_later_search() {
    let sandbox = smooth();
    let line = format!("{CALIBRATE} --rungs 4");
    sandbox.rungs(&format!("{line} --tolerance 60")).exits(0);
    sandbox.rungs(&format!("{line} --max-games 100")).exits(3);
    assert!(!sandbox.path("out/summary.json").exists());
    assert!(sandbox.path("out/earlier/1/summary.json").exists());
}

#[test]
fn a_folder_that_holds_something_else_is_refused_until_it_is_set_aside() {
    let sandbox = smooth();
    let line = format!("{CALIBRATE} --tolerance 80");
    sandbox.rungs("run ladder.toml --out out").exits(0);
    sandbox.rungs(&format!("{line} --rungs 3")).exits(2).says("not this calibration's");
    sandbox.rungs(&format!("{line} --rungs 3 --fresh")).exits(0);
    sandbox
        .rungs(&format!("{line} --rungs 4"))
        .exits(2)
        .says("the goal was 3 evenly spaced rungs, now 4");
    sandbox.rungs(&format!("{line} --rungs 4 --fresh")).exits(0);
    assert!(sandbox.path("out/earlier/2/search").is_dir());
}

/// The folders of a calibration of format 1, relative to its `out`.
const FORMAT_1_FOLDERS: [&str; 3] = [".", "search/round-01-67b5f2ea", "search/round-02-28832000"];

/// A sandbox with a copy of the stored calibration of format 1.
fn format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let stored = source("tests/data/calibration-1");
    sandbox.copy(&stored, ".");
    for folder in FORMAT_1_FOLDERS {
        sandbox.copy(&stored.join("out").join(folder), &format!("out/{folder}"));
    }
    sandbox
}

/// Asserts that the folder `name` has every file of that stored calibration, unchanged.
fn assert_holds_format_1(sandbox: &Sandbox, name: &str) {
    for folder in FORMAT_1_FOLDERS {
        let original = source("tests/data/calibration-1/out").join(folder);
        for entry in original.read_dir().unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                let copy = sandbox.path(name).join(folder).join(entry.file_name());
                assert!(fs::read(&copy).unwrap() == fs::read(entry.path()).unwrap(), "{copy:?}");
            }
        }
    }
}

#[test]
fn a_calibration_of_an_earlier_method_is_not_continued_and_is_set_aside_whole() {
    let sandbox = format_1();
    let line = format!("{CALIBRATE} --rungs 3 --tolerance 200");
    let ladder = sandbox.read("new.toml");
    sandbox.rungs(&line).exits(2).says("cannot be continued").says("--fresh");
    assert_holds_format_1(&sandbox, "out");
    assert_eq!(sandbox.read("new.toml"), ladder);

    sandbox.rungs(&format!("{line} --fresh")).exits(0);
    assert_holds_format_1(&sandbox, "out/earlier/1");
    sandbox.rungs("report out/earlier/1").exits(0);
    assert!(sandbox.read("out/earlier/1/report.html").contains("3 evenly spaced rungs"));
}

#[test]
fn a_stored_calibration_of_format_1_opens() {
    let sandbox = format_1();
    sandbox.rungs("report out").exits(0);
    assert!(sandbox.read("out/report.html").contains("3 evenly spaced rungs"));
    sandbox.rungs(&format!("{CALIBRATE} --rungs 4")).exits(2).says("the goal was 3");
    sandbox.edit("out/search.json", "\"format\": 1", "\"format\": 9");
    sandbox.rungs(&format!("{CALIBRATE} --rungs 3")).exits(2).says("upgrade rungs");
}
