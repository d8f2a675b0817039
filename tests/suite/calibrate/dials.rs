//! Several dials at once, along the user's rungs.

use serde_json::Value;

use super::{CALIBRATE, assert_rated, synthetic};
use crate::support::Sandbox;

/// The rungs of a ladder file, as the TOML has them.
fn rungs(sandbox: &Sandbox, file: &str) -> Vec<Value> {
    let file: Value = toml::from_str(&sandbox.read(file)).unwrap();
    file["rung"].as_array().unwrap().clone()
}

#[test]
fn all_dials_move_together_through_every_rung_and_the_file_has_their_values() {
    let low = "nodes = 100\ntemperature = 90\nmax_loss = 300\noptions = { o = 10, style = 'bold' }";
    let middle =
        "nodes = 200\ntemperature = 10\nmax_loss = 100\noptions = { style = 'bold', o = 10 }";
    let high = "nodes = 1000\noptions = { o = 40, style = 'bold' }";
    let sandbox =
        synthetic("100 * n * o / (t + 10)", [low, &format!("{middle}\n[[rung]]\n{high}")]);
    let json = sandbox.rungs(&format!("{CALIBRATE} --rungs 6 --json")).exits(0).json();
    assert_eq!(json["calibration"]["dial"], "nodes, temperature, max_loss and option.o");

    let written = rungs(&sandbox, "new.toml");
    let values = |rung: &Value| {
        [&rung["nodes"], &rung["temperature"], &rung["max_loss"], &rung["options"]["o"]]
            .map(|value| value.as_f64().unwrap_or_default())
    };
    let strength = |[n, t, _, o]: [f64; 4]| 100.0 * n * o / (t.floor() + 10.0);
    let strengths = Vec::from_iter(written.iter().map(values).map(strength));
    assert_rated(&strengths, 1000.0, &[0.0, 208.0, 416.0, 624.0, 833.0, 1041.0]);
    assert_eq!(values(&written[5]), [1000.0, 0.0, 0.0, 40.0]);
    for (rung, point) in written.iter().zip(json["calibration"]["rungs"].as_array().unwrap()) {
        assert_eq!(point["settings"]["temperature"], rung["temperature"]);
        assert_eq!(point["settings"]["option.o"], rung["options"]["o"]);
    }

    let curve = sandbox.rows("out/curve.csv");
    let row =
        |at: usize| ["nodes", "temperature", "max_loss", "option.o"].map(|key| &curve[at][key]);
    let middle = (0..curve.len()).find(|&at| row(at) == ["200", "10", "100", "10"]).unwrap();
    assert!((0..middle).all(|at| row(at)[3] == "10"));
    assert!((middle..curve.len() - 1).all(|at| row(at)[2] == "100"));

    // The same ends by another way are another search.
    sandbox.edit("ladder.toml", "nodes = 200", "nodes = 300");
    sandbox.rungs(&format!("{CALIBRATE} --rungs 6")).exits(2).says("the way between the ends was");
}

#[test]
fn a_built_in_bot_is_calibrated_by_temperature_alone() {
    let sandbox = Sandbox::with_ladder(
        "game = 'xiangqi'\nplayer = { nodes = 60 }\nbar = { score = 0.6 }\n\
         rung = [{ temperature = 400, max_loss = 900 }, { name = 'best' }]",
    );
    sandbox.rungs(&format!("{CALIBRATE} --rungs 3 --dial temperature --max-games 12")).exits(3);
    let written = rungs(&sandbox, "new.toml");
    assert!((1.0..400.0).contains(&written[1]["temperature"].as_f64().unwrap()), "{written:?}");
    assert_eq!((&written[1]["max_loss"], &written[2]["max_loss"]), (&900.into(), &Value::Null));
}

#[test]
fn random_moves_move_with_the_budget_only_if_a_middle_rung_has_its_own_share() {
    let has_both = |middle: &str, flags: &str| {
        let rest = format!("nodes = 1000\n{middle}\n[[rung]]\nnodes = 10_000");
        let sandbox = synthetic("n", ["nodes = 100\nrandom_moves = 0.4", &rest]);
        sandbox.rungs(&format!("{CALIBRATE} --rungs 3 --max-games 12 {flags}")).exits(3);
        let curve = sandbox.rows("out/curve.csv");
        curve.iter().any(|row| row["budget"] != "100" && row["random_moves"] != "0.0")
    };
    assert!(has_both("random_moves = 0.1", ""));
    assert!(!has_both("", "") && !has_both("random_moves = 0.1", "--dial nodes"));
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
        let ends = [format!("nodes = 100\n{low}"), format!("nodes = 900\n{high}")];
        let sandbox = synthetic("n", [&ends[0], &ends[1]]);
        sandbox.rungs(&format!("{CALIBRATE} {flags}")).exits(2).says(complaint);
        assert!(!sandbox.path("out").exists());
    }
}
