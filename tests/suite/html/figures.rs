//! What is drawn and listed agrees with the other outputs.

use serde_json::Value;

use super::{TINY, all_between, assert_says, page, reference, section, section_ids, text};
use crate::support::{Ran, Sandbox, ladder};

/// The percentage that `attribute` has, in each element of `class`.
fn places(html: &str, class: &str, attribute: &str) -> Vec<f64> {
    let elements = all_between(html, &format!("class=\"{class}\""), ">");
    let place = |tag| all_between(tag, &format!(" {attribute}=\""), "%")[0].parse().unwrap();
    elements.into_iter().map(place).collect()
}

/// Where a point of the evidence curve lies.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Zone {
    Pass,
    Undecided,
    Fail,
}

/// The zone of each point of the first evidence curve.
fn zones(page: &str) -> Vec<Zone> {
    let evidence = section(page, "evidence");
    let rules = places(evidence, "rule", "y1");
    let pass_line = rules[0];
    let fail_line = rules[1];
    assert!(pass_line < fail_line, "SVG's y axis points down");

    let mut zones = Vec::new();
    for point in all_between(evidence, "points=\"", "\"")[0].split_whitespace() {
        let y: f64 = point.split_once(',').unwrap().1.parse().unwrap();
        zones.push(if y <= pass_line {
            Zone::Pass
        } else if y >= fail_line {
            Zone::Fail
        } else {
            Zone::Undecided
        });
    }
    zones
}

#[track_caller]
fn assert_stops_on_reaching(page: &str, expected: Zone) {
    let mut zones = zones(page);
    assert_eq!(zones.pop(), Some(expected));
    assert!(zones.len() > 2 && zones.iter().all(|&zone| zone == Zone::Undecided), "{zones:?}");
}

#[test]
fn each_drawn_interval_spans_the_confidence_bounds_of_its_step() {
    let sandbox = Sandbox::new();
    let page = reference(&sandbox, "battleship-strategies");
    let summary = sandbox.read("battleship-strategies/summary.json");
    let summary: Value = serde_json::from_str(&summary).unwrap();
    let steps = summary["pairings"].as_array().unwrap();
    let drawn = section(&page, "steps");

    for (field, class, attribute) in
        [("lower", "range", "x1"), ("upper", "range", "x2"), ("score", "dot", "cx")]
    {
        let places = places(drawn, class, attribute);
        assert_eq!(places.len(), steps.len());
        for (place, step) in places.iter().zip(steps) {
            assert!((place - 100.0 * step[field].as_f64().unwrap()).abs() < 0.01, "{field}");
        }
    }
    let bar = 100.0 * summary["bar"]["score"].as_f64().unwrap();
    assert!(places(drawn, "mark", "x1").iter().all(|place| (place - bar).abs() < 0.01));
}

#[test]
fn the_evidence_curve_reaches_its_threshold_exactly_at_the_deciding_pair() {
    let cases: [(&[u64], &str, i32); 4] = [
        (&[1, 200], "score = 0.6", 0),
        (&[200, 1, 2], "score = 0.6", 1),
        (&[1, 400], "score = 0.2\nmax_score = 0.4", 1),
        (&[1, 2], "score = 0.2\nmax_score = 0.8", 0),
    ];
    for (budgets, bar, status) in cases {
        let sandbox = Sandbox::with_ladder(&ladder(budgets, &format!("{bar}\nmin_games = 0")));
        sandbox.rungs("run ladder.toml --out out").exits(status);
        let expected = if status == 0 { Zone::Pass } else { Zone::Fail };
        assert_stops_on_reaching(&page(&sandbox, "out"), expected);
    }
}

#[test]
fn the_llr_of_a_check_reaches_its_bound_exactly_at_the_deciding_pair() {
    let sandbox = Sandbox::new();
    sandbox
        .rungs(&format!(
            "check {TINY} --engine name=new nodes=5 --engine name=old nodes=5 --out same"
        ))
        .exits(0);
    let same = page(&sandbox, "same");
    assert_stops_on_reaching(&same, Zone::Pass);
    assert_says(&same, "steps", "played identically");
    assert!(!section_ids(&same).contains(&"ratings"));

    let players = "--engine bot=random --engine nodes=50 --elo0=-100 --elo1 0";
    let weaker =
        sandbox.rungs(&format!("check {TINY} {players} --out weaker --json")).exits(1).json();
    let page = page(&sandbox, "weaker");
    assert_stops_on_reaching(&page, Zone::Fail);
    assert_says(
        &page,
        "evidence",
        &format!("LLR {:.2}", weaker["pairings"][0]["llr"].as_f64().unwrap()),
    );
}

#[test]
fn the_tables_follow_from_games_csv() {
    let sandbox = Sandbox::new();
    let page = reference(&sandbox, "chess");
    let rows = sandbox.rows("chess/games.csv");
    let count = |column: &str, value: &str| rows.iter().filter(|row| row[column] == value).count();
    assert_says(&page, "endings", &format!("checkmate {} ", count("termination", "checkmate")));
    assert_says(&page, "seats", &format!("Black won {} ", count("winner", "second")));

    let mut games = 0.0;
    let mut points = 0.0;
    let mut nodes = 0.0;
    let mut moves = 0.0;
    for row in &rows {
        let Some(seat) = ["first", "second"].into_iter().find(|&seat| row[seat] == "expert") else {
            continue;
        };
        games += 1.0;
        if row["winner"] == seat {
            points += 1.0;
        } else if row["winner"] == "draw" {
            points += 0.5;
        }
        nodes += row[&format!("{seat}_nodes_used")].parse::<f64>().unwrap();
        moves += row["plies"].parse::<f64>().unwrap() / 2.0;
    }

    let score: f64 = 100.0 * points / games;
    let cross_rows = format!("1 expert · {score:.1}% · 2 casual {:.1}%", 100.0 - score);
    assert_says(&page, "cross", &cross_rows);

    let mean = nodes / moves;
    let expert_row = text(&page, "nodes").split(" expert ").nth(1).unwrap().replace(',', "");
    let listed: f64 = expert_row.split(' ').nth(1).unwrap().parse().unwrap();
    assert!((listed / mean - 1.0).abs() < 0.02, "{listed} against {mean}");
}

/// Plays a ladder of `budgets` into `out`, and checks that one side sweeps each step. Returns the
/// terminal's report, and the players of the summary.
fn play_sweeps(sandbox: &Sandbox, budgets: &[u64]) -> (Ran, Value) {
    sandbox.write("ladder.toml", ladder(budgets, "score = 0.6\nrule = 'observed'\ngames = 4"));
    let ran = sandbox.rungs("run ladder.toml --out out");
    let summary: Value = serde_json::from_str(&sandbox.read("out/summary.json")).unwrap();
    for step in summary["pairings"].as_array().unwrap() {
        assert!(step["wins"] == 4 || step["losses"] == 4, "{step}");
    }
    (ran, summary["players"].clone())
}

#[test]
fn a_rating_that_rests_on_a_sweep_has_one_end_in_the_terminal_and_on_the_page() {
    for budgets in [[1, 3000], [3000, 1]] {
        let sandbox = Sandbox::new();
        let (ran, players) = play_sweeps(&sandbox, &budgets);
        let elo = players[1]["elo"].as_f64().unwrap();
        let error = players[1]["elo_error"].as_f64().unwrap();
        let page = page(&sandbox, "out");
        let ratings = section(&page, "ratings");

        let bound = if budgets[1] > budgets[0] {
            assert_eq!(places(ratings, "range", "x2")[0], 100.0);
            format!("> {:+.0} *", elo - error)
        } else {
            assert_eq!(places(ratings, "range", "x1")[1], 0.0);
            format!("< {:+.0} *", elo + error)
        };
        assert!(!ran.mentions(&format!("± {error:.0}")), "{ran:?}");
        ran.says(&bound).says("gives only a bound");

        let escaped = bound.replace('>', "&#62;").replace('<', "&#60;");
        assert_says(&page, "levels", &escaped);
        assert!(ratings.contains(&format!("{escaped}</td>")), "{ratings}");
        assert!(ratings.contains(&format!("{escaped} Elo</title>")), "{ratings}");
    }
}

#[test]
fn a_rating_behind_sweeps_in_both_directions_has_no_figure() {
    let sandbox = Sandbox::new();
    let (ran, _) = play_sweeps(&sandbox, &[1, 3000, 2]);
    ran.says("? *");
    let page = page(&sandbox, "out");
    assert_says(&page, "ratings", "2 nodes ? *");
    assert_eq!(places(section(&page, "ratings"), "range", "x1").len(), 2);
}
