//! What is drawn and listed agrees with the other outputs.

use serde_json::Value;

use super::{TINY, all_between, assert_says, page, reference, section, section_ids, text};
use crate::support::{Row, Sandbox, ladder};

/// The percentage that `attribute` has, in each element of `class`.
fn places(html: &str, class: &str, attribute: &str) -> Vec<f64> {
    let elements = all_between(html, &format!("class=\"{class}\""), ">");
    let place = |tag| all_between(tag, &format!(" {attribute}=\""), "%")[0].parse().unwrap();
    elements.into_iter().map(place).collect()
}

/// For each point of the first evidence curve, whether it has reached the pass line and the fail
/// line.
fn reached(page: &str) -> Vec<[bool; 2]> {
    let evidence = section(page, "evidence");
    let (rules, points) =
        (places(evidence, "rule", "y1"), all_between(evidence, "points=\"", "\"")[0]);
    let height = |point: &str| point.split_once(',').unwrap().1.parse::<f64>().unwrap();
    points.split_whitespace().map(height).map(|y| [y <= rules[0], y >= rules[1]]).collect()
}

#[track_caller]
fn assert_stops_on_reaching(page: &str, expected: [bool; 2]) {
    let mut reached = reached(page);
    assert_eq!(reached.pop(), Some(expected));
    assert!(reached.len() > 2 && reached.iter().all(|&point| point == [false; 2]), "{reached:?}");
}

#[test]
fn each_drawn_interval_spans_the_confidence_bounds_of_its_step() {
    let sandbox = Sandbox::new();
    let page = reference(&sandbox, "battleship-strategies");
    let summary = sandbox.read("battleship-strategies/summary.json");
    let summary: Value = serde_json::from_str(&summary).unwrap();
    let (steps, drawn) = (summary["pairings"].as_array().unwrap(), section(&page, "steps"));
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
        assert_stops_on_reaching(&page(&sandbox, "out"), [status == 0, status == 1]);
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
    assert_stops_on_reaching(&same, [true, false]);
    assert_says(&same, "steps", "played identically");
    assert!(!section_ids(&same).contains(&"ratings"));

    let players = "--engine bot=random --engine nodes=50 --elo0=-100 --elo1 0";
    let weaker =
        sandbox.rungs(&format!("check {TINY} {players} --out weaker --json")).exits(1).json();
    let page = page(&sandbox, "weaker");
    assert_stops_on_reaching(&page, [false, true]);
    assert_says(
        &page,
        "evidence",
        &format!("LLR {:.2}", weaker["pairings"][0]["llr"].as_f64().unwrap()),
    );
}

#[test]
fn the_tables_follow_from_games_csv() {
    let sandbox = Sandbox::new();
    let (page, rows) = (reference(&sandbox, "chess"), sandbox.rows("chess/games.csv"));
    let count = |column: &str, value: &str| rows.iter().filter(|row| row[column] == value).count();
    assert_says(&page, "endings", &format!("checkmate {} ", count("termination", "checkmate")));
    assert_says(&page, "seats", &format!("Black won {} ", count("winner", "second")));

    let seat = |row: &Row| ["first", "second"].into_iter().find(|seat| row[*seat] == "expert");
    let played: Vec<(&Row, &str)> = rows.iter().filter_map(|row| Some((row, seat(row)?))).collect();
    let sum = |of: &dyn Fn(&Row, &str) -> f64| {
        played.iter().map(|(row, seat)| of(row, seat)).sum::<f64>()
    };
    let points = sum(&|row, seat| {
        if row["winner"] == "draw" { 0.5 } else { (row["winner"] == seat).into() }
    });
    let score = 100.0 * points / played.len() as f64;
    assert_says(
        &page,
        "cross",
        &format!("1 expert · {score:.1}% · 2 casual {:.1}%", 100.0 - score),
    );

    let nodes = sum(&|row, seat| row[&format!("{seat}_nodes_used")].parse().unwrap());
    let mean = nodes / sum(&|row, _| row["plies"].parse::<f64>().unwrap() / 2.0);
    let listed = text(&page, "nodes").split(" expert ").nth(1).unwrap().replace(',', "");
    let listed: f64 = listed.split(' ').nth(1).unwrap().parse().unwrap();
    assert!((listed / mean - 1.0).abs() < 0.02, "{listed} against {mean}");
}
