//! The ratings that a calibration states: its anchors, its targets, and whose ratings a report shows.

use serde_json::Value;

use super::{CALIBRATE, smooth, strengthen_top_rung, synthetic, written_rungs};
use crate::support::Sandbox;

/// The words with which a report says that its ratings are the search's.
const RATED_BY_SEARCH: &str = "those that the search measured";

/// The field `name` of each entry in a JSON `list`.
fn column(list: &Value, name: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|entry| entry[name].as_f64().unwrap()).collect()
}

fn read_json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(name)).unwrap()
}

#[test]
fn an_estimated_anchor_is_written_with_its_error_which_every_rating_then_has() {
    // The first counts from an anchor, and the second from the old lowest rung.
    for (anchor, targets) in [("anchor = 2400", "1800,2100"), ("", "200,500")] {
        let sandbox = synthetic("n", ["nodes = 100", &format!("nodes = 10_000\n{anchor}")]);
        let line = format!("{CALIBRATE} --elo {targets} --tolerance 80 --json");
        let json = sandbox.rungs(&line).exits(0).json();

        let estimate = &json["calibration"]["rungs"][0];
        let error = estimate["error"].as_f64().unwrap();
        assert!(error > 20.0, "{estimate}");
        let lowest = &written_rungs(&sandbox)[0];
        assert_eq!(lowest["anchor"].as_f64(), estimate["elo"].as_f64().map(f64::round));
        assert_eq!(lowest["anchor_error"].as_f64(), Some(error.ceil()));
        for player_error in column(&json["players"], "elo_error") {
            assert!(player_error >= error, "{json}");
        }
    }
}

#[test]
fn a_rung_that_stays_keeps_its_anchor_and_the_curve_is_on_that_scale() {
    let sandbox = synthetic("n", ["nodes = 100", "nodes = 10_000\nanchor = 2400"]);
    let line = format!("{CALIBRATE} --rungs 3 --tolerance 80 --json");
    let json = sandbox.rungs(&line).exits(0).json();
    let written = written_rungs(&sandbox);
    assert_eq!(written[0]["anchor"], Value::Null);
    assert_eq!(written[2]["anchor"], 2400);
    assert_eq!(written[2]["anchor_error"], Value::Null);
    assert_eq!(json["calibration"]["rungs"][2]["elo"], 2400.0);
    assert_eq!(json["players"][2]["elo"], 2400.0);
}

#[test]
fn the_error_of_the_old_anchor_is_in_every_rating_and_in_the_new_file() {
    let anchored = "nodes = 100\nanchor = 1000\nanchor_error = 300";
    let sandbox = synthetic("n", [anchored, "nodes = 10_000"]);
    let line = format!("{CALIBRATE} --elo 1200,1500 --tolerance 80 --json");
    let json = sandbox.rungs(&line).exits(0).json();

    let errors = column(&json["calibration"]["curve"], "error");
    assert_eq!(errors[0], 300.0);
    assert!(errors[1..].iter().all(|&error| error >= 300.0), "{errors:?}");
    assert!(written_rungs(&sandbox)[0]["anchor_error"].as_f64().unwrap() > 300.0);
    // The targets count from the anchor, so its error does not blunt their check.
    let lowest = &json["target_check"]["rungs"][0];
    let width = lowest["upper"].as_f64().unwrap() - lowest["lower"].as_f64().unwrap();
    assert!(width < 600.0, "{lowest}");
}

/// Calibrates with `flags`, and asserts that the status is `status` and that every output, then and
/// later, has the `finding`.
fn assert_every_output_says(sandbox: &Sandbox, flags: &str, status: i32, finding: &str) {
    let line = format!("{CALIBRATE} {flags} --junit out.xml --markdown out.md");
    sandbox.rungs(&line).exits(status).says(finding);
    for file in ["new.toml", "out/report.html", "out.xml", "out.md"] {
        assert!(sandbox.read(file).contains(finding), "{file}:\n{}", sandbox.read(file));
    }
    assert_eq!(sandbox.read("out.xml").contains("<failure"), status == 1);

    let summary = read_json(sandbox, "out/summary.json");
    assert_eq!(summary["verdict"], if status == 0 { "pass" } else { "fail" });
    assert_eq!(summary["target_check"], read_json(sandbox, "out/calibration.json")["target_check"]);
    sandbox.rungs("report out").exits(status).says(finding);
}

#[test]
fn a_missed_target_fails_in_every_output_though_every_step_clears_the_bar() {
    let sandbox = synthetic("n", ["name = 'low'\nnodes = 100", "name = 'top'\nnodes = 10_000"]);
    // 382 Elo more than the search finds.
    strengthen_top_rung(&sandbox, 9);
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nmin_games = 300");
    let missed = "1 of 2 targets missed by more than 60 Elo";
    assert_every_output_says(&sandbox, "--elo 0,200 --tolerance 60", 1, missed);
    assert_eq!(read_json(&sandbox, "out/summary.json")["pairings"][0]["verdict"], "pass");
    assert!(!sandbox.rungs("report out").says("a larger --tolerance").mentions("PASS:"));

    // A plain run of the file judges only the bar, so its page must not be the calibration's.
    sandbox.rungs("run new.toml --out out").exits(0);
    assert!(!sandbox.read("out/report.html").contains("aiming at"));

    sandbox.rungs(&format!("{CALIBRATE} --elo 0,200 --tolerance 500")).exits(0);
}

#[test]
fn a_confirmation_says_whether_it_had_the_games_to_show_the_targets_met() {
    let too_few = "agree with the targets, but are too few to show each to within 40 Elo";
    assert_every_output_says(&smooth(), "--elo 0,300 --tolerance 40", 0, too_few);

    let sandbox = synthetic("1 << 2 * d", ["depth = 1", "depth = 2"]);
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nmin_games = 400");
    let shown = "show every rung within 150 Elo of its target";
    assert_every_output_says(&sandbox, "--elo 0,240 --tolerance 150", 0, shown);
}

#[test]
fn the_ratings_are_the_searchs_only_while_the_confirmation_agrees_with_them() {
    let ends = ["name = 'low'\nnodes = 100", "name = 'top'\nnodes = 1000"];
    let line = format!("{CALIBRATE} --rungs 3 --tolerance 25");
    synthetic("n", ends).rungs(&line).exits(0).says(RATED_BY_SEARCH);

    let sandbox = synthetic("n", ends);
    strengthen_top_rung(&sandbox, 1000);
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nmin_games = 60");
    let ran = sandbox.rungs(&line).exits(0).says("The fresh games contradict the search");
    assert!(!ran.mentions(RATED_BY_SEARCH));
    assert!(!sandbox.rungs("report out").exits(0).mentions(RATED_BY_SEARCH));

    let calibration = read_json(&sandbox, "out/calibration.json");
    let games = |stage: &str| calibration[stage]["games"].as_u64().unwrap();
    assert!(games("search") > games("confirmation"), "{calibration}");
}

#[test]
fn a_rating_beyond_a_rise_that_only_sweeps_measured_is_a_bound() {
    let sandbox = synthetic("1 << 20 * (d - 1)", ["depth = 1", "depth = 2"]);
    let ran = sandbox.rungs(&format!("{CALIBRATE} --rungs 2")).exits(0);
    assert!(
        !ran.says("The strongest setting is at least")
            .says("is only a bound")
            .mentions(RATED_BY_SEARCH)
    );

    let rungs = &read_json(&sandbox, "out/calibration.json")["rungs"];
    assert_eq!(rungs[0]["bound"], Value::Null);
    assert_eq!(rungs[1]["bound"], "at-least");
    assert!(sandbox.read("out/report.html").contains("depth 2: at least"));
}
