//! Several dials at once, along the user's rungs.

use serde_json::Value;

use super::{CALIBRATE, ONE_ROUND, assert_rated, synthetic, written_rungs};
use crate::support::{Row, Sandbox};

/// The value of a key, or 0 if it is unset.
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

/// The strength that the formula in the test below gives a rung.
fn strength(rung: &Value) -> f64 {
    let temperature = number(&rung["temperature"]).floor();
    100.0 * number(&rung["nodes"]) * number(&rung["options"]["o"]) / (temperature + 10.0)
}

#[test]
fn all_dials_move_together_through_every_rung_and_the_file_has_their_values() {
    let low = "nodes = 100\ntemperature = 90\nmax_loss = 300\noptions = { o = 10, style = 'bold' }";
    let middle =
        "nodes = 200\ntemperature = 10\nmax_loss = 100\noptions = { style = 'bold', o = 10 }";
    let high = "nodes = 1000\noptions = { o = 40, style = 'bold' }";
    let sandbox = synthetic("100 * n * o / (t + 10)", [low, middle, high]);
    let json = sandbox.rungs(&format!("{CALIBRATE} --rungs 6 --json")).exits(0).json();
    assert_eq!(json["calibration"]["dial"], "nodes, temperature, max_loss and option.o");

    let written = written_rungs(&sandbox);
    let strengths: Vec<f64> = written.iter().map(strength).collect();
    assert_rated(&strengths, 1000.0, &[0.0, 208.0, 416.0, 624.0, 833.0, 1041.0]);
    let top = &written[5];
    assert_eq!(top["nodes"], 1000);
    assert_eq!(top["temperature"], Value::Null);
    assert_eq!(top["max_loss"], Value::Null);
    assert_eq!(top["options"]["o"], 40);
    for (rung, point) in written.iter().zip(json["calibration"]["rungs"].as_array().unwrap()) {
        assert_eq!(point["settings"]["temperature"], rung["temperature"]);
        assert_eq!(point["settings"]["option.o"], rung["options"]["o"]);
    }

    let curve = sandbox.rows("out/curve.csv");
    let is_middle_rung = |row: &Row| {
        ["nodes", "temperature", "max_loss", "option.o"].map(|key| &row[key])
            == ["200", "10", "100", "10"]
    };
    let middle = curve.iter().position(is_middle_rung).unwrap();
    assert!(curve[..middle].iter().all(|row| row["option.o"] == "10"));
    assert!(curve[middle..curve.len() - 1].iter().all(|row| row["max_loss"] == "100"));

    // A ladder with the same ends and a different path between them needs a new search.
    sandbox.edit("ladder.toml", "nodes = 200", "nodes = 300");
    sandbox.rungs(&format!("{CALIBRATE} --rungs 6")).exits(2).says("the way between the ends was");
}

#[test]
fn a_built_in_bot_is_calibrated_by_temperature_alone() {
    let sandbox = Sandbox::with_ladder(
        "game = 'xiangqi'\nplayer = { nodes = 60 }\nbar = { score = 0.6 }\n\
         rung = [{ temperature = 400, max_loss = 900 }, { name = 'best' }]",
    );
    sandbox.rungs(&format!("{CALIBRATE} --rungs 3 --dial temperature {ONE_ROUND}")).exits(3);
    let written = written_rungs(&sandbox);
    assert!((1.0..400.0).contains(&written[1]["temperature"].as_f64().unwrap()), "{written:?}");
    assert_eq!(written[1]["max_loss"], 900);
    assert_eq!(written[2]["max_loss"], Value::Null);
}

#[test]
fn random_moves_move_with_the_budget_only_if_a_middle_rung_has_its_own_share() {
    let moves_both_at_once = |middle: &str, flags: &str| {
        let middle = format!("nodes = 1000\n{middle}");
        let sandbox =
            synthetic("n", ["nodes = 100\nrandom_moves = 0.4", &middle, "nodes = 10_000"]);
        sandbox.rungs(&format!("{CALIBRATE} --rungs 3 {ONE_ROUND} {flags}")).exits(3);
        let curve = sandbox.rows("out/curve.csv");
        curve.iter().any(|row| row["budget"] != "100" && row["random_moves"] != "0.0")
    };
    assert!(moves_both_at_once("random_moves = 0.1", ""));
    assert!(!moves_both_at_once("", ""));
    assert!(!moves_both_at_once("random_moves = 0.1", "--dial nodes"));
}

#[test]
fn what_does_not_interpolate_is_refused_by_name() {
    let cases = [
        (["options = { style = 'shy' }", "options = { style = 'bold' }"], "", "in `option.style`"),
        (["options = { book = false }", "options = { book = true }"], "", "in `option.book`"),
        (["options = { o = 1 }", ""], "", "in `option.o`, and only one has a number"),
        (["depth = 2", ""], "", "give `900 nodes` a `depth` too"),
        (["temperature = 9", "temperature = 5\nmax_loss = 9"], "", "differ in `max_loss`"),
        (["depth = 1", "depth = 2"], "--dial nodes", "more than `nodes`: also in `depth`"),
        (
            ["temperature = 5\n[[rung]]\nnodes = 100\ntemperature = 9", ""],
            "",
            "`100 nodes temperature 9` is weaker than",
        ),
    ];
    for ([low, high], flags, complaint) in cases {
        let low = format!("nodes = 100\n{low}");
        let high = format!("nodes = 900\n{high}");
        let sandbox = synthetic("n", [&low, &high]);
        sandbox.rungs(&format!("{CALIBRATE} {flags}")).exits(2).says(complaint);
        assert!(!sandbox.path("out").exists());
    }
}
