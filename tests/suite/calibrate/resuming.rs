//! Resuming a calibration: search budgets, threads and the run folder.

use super::{CALIBRATE, smooth};
use crate::support::{Sandbox, source};

fn bytes(sandbox: &Sandbox) -> ([String; 3], [String; 3]) {
    let own = ["new.toml", "out/curve.csv", "out/calibration.json"].map(|name| sandbox.read(name));
    (own, sandbox.outputs("out"))
}

#[test]
fn a_search_resumed_after_its_budget_ran_out_matches_an_uninterrupted_one() {
    let (straight, staged, line) =
        (smooth(), smooth(), format!("{CALIBRATE} --rungs 4 --tolerance 30"));
    straight.rungs(&format!("{line} --threads 1")).exits(0);

    let json = staged.rungs(&format!("{line} --max-games 150 --json")).exits(3).json();
    assert_eq!(
        (&json["verdict"], &json["calibration"]["outcome"]),
        (&"inconclusive".into(), &"allowance-spent".into())
    );
    assert!(
        (120..=150).contains(&json["calibration"]["search"]["games"].as_u64().unwrap()),
        "{json}"
    );
    assert!(staged.read("new.toml").contains("UNFINISHED"));
    let json = staged.rungs(&format!("{line} --max-nodes 40M --json")).exits(3).json();
    assert!(
        (32_000_000..=40_000_000)
            .contains(&json["calibration"]["search"]["nodes"].as_u64().unwrap()),
        "{json}"
    );

    // A round that was cut off in the middle of a line.
    let round = staged
        .path("out/search")
        .read_dir()
        .unwrap()
        .map(|round| round.unwrap().path())
        .min()
        .unwrap();
    let journal = std::fs::read(round.join("journal.txt")).unwrap();
    std::fs::write(round.join("journal.txt"), &journal[..journal.len() / 2]).unwrap();
    staged.rungs(&format!("{line} --threads 3")).exits(0);
    assert_eq!(bytes(&staged), bytes(&straight));
    staged.rungs(&line).exits(0);
    assert_eq!(bytes(&staged), bytes(&straight));
}

#[test]
fn a_looser_tolerance_uses_every_round_that_a_tighter_one_has_played() {
    let (sandbox, line) = (smooth(), format!("{CALIBRATE} --rungs 4 --json --tolerance"));
    let games = |tolerance| {
        sandbox.rungs(&format!("{line} {tolerance}")).exits(0).json()["calibration"]["search"]["games"].as_u64().unwrap()
    };
    let (loose, tight) = (games(70), games(30));
    let rounds = sandbox.path("out/search").read_dir().unwrap().count();
    assert!(loose < tight / 2 && games(70) == tight, "{loose} and {tight}");
    assert_eq!(sandbox.path("out/search").read_dir().unwrap().count(), rounds);
}

#[test]
fn an_earlier_pass_is_never_reported_for_a_later_search() {
    let (sandbox, line) = (smooth(), format!("{CALIBRATE} --rungs 4"));
    sandbox.rungs(&format!("{line} --tolerance 60")).exits(0);
    sandbox.rungs(&format!("{line} --max-games 100")).exits(3);
    assert!(
        !sandbox.path("out/summary.json").exists()
            && sandbox.path("out/earlier/1/summary.json").exists()
    );
}

#[test]
fn a_folder_that_holds_something_else_is_refused_until_it_is_set_aside() {
    let (sandbox, line) = (smooth(), format!("{CALIBRATE} --tolerance 80"));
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

#[test]
fn a_stored_calibration_of_format_1_opens() {
    let sandbox = Sandbox::new();
    let stored = source("tests/data/calibration-1");
    sandbox.copy(&stored, ".");
    sandbox.copy(&stored.join("out"), "out");
    sandbox.rungs("report out").exits(0);
    assert!(sandbox.read("out/report.html").contains("3 evenly spaced rungs"));
    sandbox.rungs(&format!("{CALIBRATE} --rungs 4")).exits(2).says("the goal was 3");
    sandbox.edit("out/search.json", "\"format\": 1", "\"format\": 9");
    sandbox.rungs(&format!("{CALIBRATE} --rungs 3")).exits(2).says("upgrade rungs");
}
