//! The limits that a ladder declares on the figures of its review.

use serde_json::{Value, json};

use super::PEOPLE;
use crate::support::{Sandbox, source};

const LADDER: &str = "game = 'chess'
[[rung]]
name = 'ran`dom'
nodes = 1
random_moves = 1
[[rung]]
name = 'plain'
nodes = 100
[bar]
score = 0.6
rule = 'observed'
games = 12
[review]
judge = { nodes = 150 }
moves = 10
games = 12
";

const RUN: &str = "run ladder.toml --out out --json";
const REVIEW: &str = "review out --ladder ladder.toml";

fn played() -> Sandbox {
    let sandbox = Sandbox::with_ladder(LADDER);
    sandbox.rungs(RUN).exits(0);
    sandbox
}

/// Declares `limits` for every rung.
fn declare(sandbox: &Sandbox, limits: &str) {
    sandbox.write("ladder.toml", format!("{LADDER}{limits}"));
}

fn stored(sandbox: &Sandbox, file: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("out/{file}"))).unwrap()
}

#[test]
fn limits_decide_the_status_in_every_output_and_change_no_run() {
    let sandbox = played();
    let id = stored(&sandbox, "manifest.json")["id"].clone();
    declare(&sandbox, "max_longest_plies = 3");
    sandbox.edit("ladder.toml", "nodes = 100", "nodes = 100\nreview.max_longest_plies = '5k'");
    sandbox.rungs(RUN).exits(0);
    assert_eq!(stored(&sandbox, "manifest.json")["id"], id);

    let ran = sandbox.rungs("review out --junit r.xml --markdown r.md").exits(1);
    ran.says("FAIL: the review's figures break 1 of 2 limits.");
    let junit = sandbox.read("r.xml");
    assert!(junit.contains(r#"tests="2""#) && junit.contains(r#"failures="1""#), "{junit}");
    let markdown = sandbox.read("r.md");
    assert!(markdown.starts_with("### FAIL") && markdown.contains("#### Finishing"), "{markdown}");
    assert!(sandbox.read("out/report.html").contains("break 1 of 2 limits"));
    assert_eq!(stored(&sandbox, "summary.json")["verdict"], "fail");
    assert_eq!(stored(&sandbox, "review.json")["limits"][1]["verdict"], "pass");
    sandbox.rungs("report out").exits(1);

    // A review without limits takes the earlier one's verdict away.
    declare(&sandbox, "");
    assert_eq!(sandbox.rungs(&format!("{REVIEW} --json")).exits(0).json()["verdict"], Value::Null);
    sandbox.rungs("report out").exits(0);
}

#[test]
fn a_figure_that_the_data_cannot_give_never_passes() {
    let sandbox = played();
    let limits = "min_same_move_rate = 0\nmax_mean_loss = 1e6\nrule = 'observed'";
    declare(&sandbox, limits);
    let ran = sandbox.rungs(&format!("{REVIEW} --junit r.xml")).exits(3);
    ran.says("leaves 4 of 4 limits undecided").says("no file of people's games was given");
    assert!(sandbox.read("r.xml").contains(r#"errors="4""#));

    sandbox.write("people.pgn", PEOPLE);
    declare(&sandbox, &format!("{limits}\npeople = 'people.pgn'"));
    sandbox.rungs(&format!("{REVIEW} --moves 50")).exits(0).says("PASS");
}

#[test]
fn adjudicated_games_show_neither_finishing_nor_length() {
    let limits = "max_unwon_rate = 0.5\nmax_median_plies = 1000\nrule = 'observed'\ncap = 500\n\
                  [adjudication]\nresign = { score = 900, movecount = 1 }";
    let sandbox = Sandbox::new();
    declare(&sandbox, limits);
    sandbox.edit("ladder.toml", "nodes = 1\nrandom_moves = 1", "nodes = 100\ntemperature = 1e5");
    sandbox.rungs(RUN).exits(0);
    let review = sandbox.rungs("review out --json").exits(3).json();
    for of_plain in &review["limits"].as_array().unwrap()[2..] {
        assert_eq!(of_plain["doubt"], "adjudication or forfeits cut its games short", "{review}");
    }
}

#[test]
fn a_bad_limit_is_refused_where_it_stands() {
    let sandbox = played();
    for (limits, refusal) in [
        ("max_blunder_rat = 0.1", "max_blunder_rate"),
        ("max_blunder_rate = 5", "give a share"),
        ("min_mean_loss = 9\nmax_mean_loss = 8", "is above `max_mean_loss`"),
        ("max_mean_loss = nan", "max_mean_loss"),
    ] {
        declare(&sandbox, limits);
        sandbox.rungs(REVIEW).exits(2).says(refusal).says("ladder.toml:17");
    }
    declare(&sandbox, "");
    sandbox.edit("ladder.toml", "nodes = 150", "nods = 150");
    sandbox.rungs(REVIEW).exits(2).says("`judge` of the ladder's [review]").says("nods");
    sandbox.edit("ladder.toml", "nodes = 100", "nodes = 101");
    sandbox.rungs(REVIEW).exits(2).says("other rungs");
}

#[test]
fn a_calibration_keeps_the_limits_and_the_paths() {
    let sandbox = Sandbox::with_ladder(
        "game = 'gomoku'\n[review]\npeople = 'people.txt'\nmax_mean_loss = 900\n\
         [[rung]]\nnodes = 10\nrandom_moves = 0.9\nreview = { max_mean_loss = 2000 }\n\
         [[rung]]\nnodes = 10\n[bar]\nscore = 0.51\nrule = 'observed'\ngames = 8\n",
    );
    let line = "calibrate ladder.toml --rungs 3 --tolerance 400 --write new/l.toml --out out";
    sandbox.write("new/keep", "");
    sandbox.rungs(line).exits(0);
    let plan = &stored(&sandbox, "manifest.json")["review"];
    assert_eq!(plan["people"], "../people.txt");
    let limits = plan["limits"].as_object().unwrap().values();
    let mut maxima: Vec<&Value> = limits.map(|limits| &limits[0]["max"]).collect();
    maxima.sort_by_key(|max| max.to_string());
    assert_eq!(json!(maxima), json!([2000.0, 900.0, 900.0]));
}

#[test]
fn a_review_from_before_the_later_figures_still_opens() {
    let sandbox = played();
    let new = sandbox.rungs("review out --json").exits(0).json();
    let old = std::fs::read_to_string(source("tests/data/first-review.json")).unwrap();
    let mut old: Value = serde_json::from_str(&old).unwrap();
    for field in ["run_id", "games_digest"] {
        old[field] = new[field].clone();
    }
    sandbox.write("out/review.json", old.to_string());
    sandbox.rungs("report out").exits(0);
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Wins in one missed") && !page.contains("Failed to win"));
}
