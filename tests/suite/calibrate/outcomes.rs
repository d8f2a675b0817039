//! The three goals, every kind of dial, and the messages when a goal cannot be met.

use std::fs;

use super::{CALIBRATE, assert_rated, budgets, smooth, synthetic};
use crate::support::{Sandbox, ladder};

#[test]
fn even_rungs_are_placed_and_confirmed_as_a_plain_run_would() {
    let sandbox = smooth();
    let json =
        sandbox.rungs(&format!("{CALIBRATE} --rungs 5 --json")).exits(0).says("Round 2:").json();
    assert_rated(&budgets(&json), 100.0, &[0.0, 200.0, 400.0, 600.0, 800.0]);
    assert_eq!(json["verdict"], "pass");
    assert_eq!(json["calibration"]["outcome"], "placed");
    sandbox.rungs("run new.toml --out plain").exits(0);
    assert_eq!(sandbox.outputs("out"), sandbox.outputs("plain"));

    let games = sandbox.rows("out/games.csv");
    assert_eq!(json["calibration"]["confirmation"]["games"], games.len());
    let curve = sandbox.rows("out/curve.csv");
    let searched: u64 = curve.iter().map(|row| row["games"].parse::<u64>().unwrap()).sum();
    assert_eq!(json["calibration"]["search"]["games"], searched / 2);
    for row in &curve {
        let figure = |name: &str| row[name].parse::<f64>().unwrap();
        let true_elo = 400.0 * (figure("budget") / 100.0).log10();
        assert!((true_elo - figure("elo")).abs() <= 1.5 * figure("error"), "{row:?}");
    }

    // No game of the confirmation has a seed that the search used.
    for round in sandbox.path("out/search").read_dir().unwrap() {
        let journal = fs::read_to_string(round.unwrap().path().join("journal.txt")).unwrap();
        assert!(games.iter().all(|game| !journal.contains(&game["seed"])));
    }

    let page = sandbox.read("out/report.html");
    let file = sandbox.read("new.toml");
    assert!(page.contains("5 rungs, aiming at even steps"));
    assert!(!page.contains("evenly spaced"));
    assert!(file.lines().next().unwrap().ends_with(" Confirmed: every step clears the bar."));
}

#[test]
fn without_a_count_there_are_as_many_rungs_as_clear_the_bar() {
    let json = smooth().rungs(&format!("{CALIBRATE} --json")).exits(0).json();
    // 800 Elo holds five or six steps of about 70%.
    assert!((6..=7).contains(&budgets(&json).len()), "{json}");
}

#[test]
fn targets_count_from_the_lowest_rung_or_from_an_anchor() {
    let json = smooth().rungs(&format!("{CALIBRATE} --elo 0,250,450 --json")).exits(0).json();
    assert_rated(&budgets(&json), 100.0, &[0.0, 250.0, 450.0]);

    let other = "[[rung]]\nname = \"club player\"\noptions = { o = 1000 }\nanchor = 1500\n[bar]";
    let sandbox = synthetic("n + o", ["nodes = 100", "nodes = 10_000"]);
    sandbox.edit("ladder.toml", "[bar]", other);
    sandbox.rungs(CALIBRATE).exits(2).says("the anchor `club player` is a different player");
    let json = sandbox.rungs(&format!("{CALIBRATE} --elo 1250,1500,1750 --json")).exits(0).json();
    assert_rated(&budgets(&json), 1000.0, &[-250.0, 0.0, 250.0]);
    assert!((json["players"][0]["elo"].as_f64().unwrap() - 1250.0).abs() < 20.0, "{json}");
    assert!(!sandbox.read("new.toml").contains("club player"));
}

#[test]
fn an_option_can_be_the_dial_even_if_lower_values_are_stronger() {
    let sandbox = synthetic("100000 / o", ["options = { o = 1000 }", "options = { o = 10 }"]);
    let json =
        sandbox.rungs(&format!("{CALIBRATE} --rungs 4 --dial option.o --json")).exits(0).json();
    let strengths: Vec<f64> = budgets(&json).iter().map(|noise| 1.0 / noise).collect();
    assert_rated(&strengths, 0.001, &[0.0, 267.0, 533.0, 800.0]);
}

#[test]
fn depth_as_the_dial_limits_the_number_of_rungs() {
    let sandbox = synthetic("1 << 2 * d", ["depth = 1", "depth = 5"]);
    let ran = sandbox.rungs(&format!("{CALIBRATE} --rungs 7")).exits(1);
    ran.says("whole plies").says("room for 5 rungs to clear the 60% bar");
    let json = sandbox.rungs("calibrate ladder.toml --write new.toml --json").exits(0).json();
    assert_eq!(budgets(&json), [1.0, 2.0, 3.0, 4.0, 5.0]);
}

#[test]
fn random_moves_reach_below_the_weakest_budget() {
    let sandbox = Sandbox::with_ladder(&ladder(&[30, 200], "score = 0.6"));
    let line = format!("{CALIBRATE} --rungs 4 --random-moves 1 --tolerance 60 --json");
    let json = sandbox.rungs(&line).exits(0).json();
    let share = |rung: usize| json["calibration"]["rungs"][rung]["random_moves"].as_f64().unwrap();
    assert_eq!(share(0), 1.0);
    assert_eq!(share(3), 0.0);
    assert_eq!(budgets(&json)[1], 30.0);
    assert!(share(1) > 0.0);
    assert!(sandbox.read("new.toml").contains(&format!("random_moves = {}", share(1))));
}

#[test]
fn targets_below_zero_are_reached_by_random_moves() {
    let sandbox = Sandbox::with_ladder(&ladder(&[30, 60], "score = 0.6"));
    let line = format!("{CALIBRATE} --elo=-300,0 --random-moves 0.6 --tolerance 50 --json");
    let json = sandbox.rungs(&line).exits(0).json();
    let rungs = &json["calibration"]["rungs"];
    assert_eq!(rungs[1]["label"], "30 nodes");
    assert_eq!(rungs[1]["elo"], 0.0);
    // The confirmation counts from the same rung.
    assert_eq!(json["players"][1]["elo"], 0.0);
    assert_eq!(json["players"][1]["elo_error"], 0.0);
    assert!(rungs[0]["random_moves"].as_f64().unwrap() > 0.05);
}

#[test]
fn a_jump_over_the_ceiling_is_named() {
    let sandbox = synthetic("d * d * d * d * d", ["depth = 1", "depth = 3"]);
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nmax_score = 0.8");
    sandbox.rungs(CALIBRATE).exits(1).says("no ladder here stays under the 80% ceiling");
}

#[test]
fn a_goal_that_cannot_be_met_is_explained_and_gets_no_file() {
    let staircase = "n < 300 ? 1 : n < 1000 ? 8 : n < 4000 ? 64 : 512";
    let cases = [
        ("1", "--rungs 4", "ignores its `nodes`", "only 1 rung"),
        ("100000 + n / 100", "", "The curve is flat", "only 1 rung"),
        ("1000000 / n", "--rungs 3", "strength falls", "weakest first"),
        (staircase, "--rungs 7", "Strength comes in jumps", "room for 4 rungs"),
        ("n < 600 ? n : 600", "--rungs 9", "The curve saturates", "room for 3 rungs"),
        ("n", "--elo 0,400,1400", "a target lies outside", "raise the highest rung"),
    ];
    for (formula, goal, cause, consequence) in cases {
        let sandbox = synthetic(formula, ["nodes = 100", "nodes = 10_000"]);
        if formula == "1" {
            // Equal players make the same moves, whichever of them moves first.
            sandbox.edit("game.sh", "24 * (first > s)", "0");
        }
        sandbox
            .rungs(&format!("{CALIBRATE} {goal} --junit out.xml"))
            .exits(1)
            .says(cause)
            .says(consequence)
            .says("FAIL");
        assert!(sandbox.read("out.xml").contains("<failure"));
        assert!(!sandbox.path("new.toml").exists());
        assert!(!sandbox.path("out/summary.json").exists());
        assert!(sandbox.path("out/curve.csv").exists());
        assert!(sandbox.path("out/report.html").exists());
    }
}

#[test]
fn steps_over_the_ceiling_get_advice_to_add_rungs() {
    let sandbox = smooth();
    sandbox.edit("ladder.toml", "score = 0.6", "score = 0.6\nmax_score = 0.85");
    sandbox
        .rungs(&format!("{CALIBRATE} --rungs 2"))
        .exits(1)
        .says("85% ceiling")
        .says("Ask for more");
}

#[test]
fn games_that_repeat_end_the_search_without_a_verdict() {
    let sandbox = smooth();
    sandbox.edit("ladder.toml", "\"n\"]", "\"n\", \"always the same\"]");
    sandbox.rungs(&format!("{CALIBRATE} --rungs 4")).exits(3).says("more openings");
}

#[test]
fn a_ladder_whose_steps_are_all_one_sided_gets_a_note() {
    // 800 Elo is one step of 99%, or four of 76%.
    for (rungs, is_steep) in [(2, true), (5, false)] {
        let ran = smooth().rungs(&format!("{CALIBRATE} --rungs {rungs} --tolerance 80")).exits(0);
        assert_eq!(ran.mentions("The steps are steep"), is_steep);
    }
}

#[test]
fn a_non_monotonic_curve_is_not_called_flat_and_its_turning_point_is_reported() {
    // Strength is 20 times as high, or as low, at 1,000 nodes as at either end.
    let hump = "(n < 1000 ? n : 1000000 / n)";
    let cases = [
        (hump.to_owned(), "peak", "End the ladder there"),
        (format!("1000000 / {hump}"), "trough", "Start the ladder there"),
    ];
    for (formula, outcome, advice) in cases {
        let sandbox = synthetic(&formula, ["nodes = 50", "nodes = 20_000"]);
        let json = sandbox.rungs(&format!("{CALIBRATE} --rungs 3 --json")).exits(1).json();
        let explanation = json["calibration"]["explanation"].as_str().unwrap();
        assert_eq!(json["calibration"]["outcome"], outcome, "{explanation}");
        let (_, after_near) = explanation.split_once("near ").unwrap();
        let (nodes, _) = after_near.split_once(' ').unwrap();
        let nodes: u64 = nodes.replace(',', "").parse().unwrap();
        assert!((500..2000).contains(&nodes), "{explanation}");
        assert!(explanation.contains(advice));
    }
}

#[test]
fn a_limit_on_forfeits_from_the_command_line_is_in_the_new_file() {
    let sandbox = smooth();
    sandbox.rungs(&format!("{CALIBRATE} --rungs 2 --tolerance 80 --max-forfeits 5%")).exits(0);
    assert!(sandbox.read("new.toml").contains("max_forfeits = 0.05"));
}
