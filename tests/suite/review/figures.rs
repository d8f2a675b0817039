//! Finishing, length, openings and people's moves, against what is known of each by other means.

use serde_json::{Value, json};

use super::PEOPLE;
use crate::support::Sandbox;

/// A run of a random mover and a bot that always plays its best move.
fn played() -> Sandbox {
    let sandbox = Sandbox::new();
    let players = "--engine bot=random --engine nodes=100";
    sandbox.rungs(&format!("match --game chess --games 12 --out out {players}")).exits(0);
    sandbox
}

const REVIEW: &str = "review out --judge nodes=150 --moves 2 --games 12 --json";

#[test]
fn lengths_are_those_of_the_games_and_a_random_mover_never_opens_alike() {
    let sandbox = played();
    let review = sandbox.rungs(REVIEW).exits(0).json();
    let rows = sandbox.rows("out/games.csv");
    let mut plies: Vec<f64> = rows.iter().map(|row| row["plies"].parse().unwrap()).collect();
    plies.sort_by(f64::total_cmp);

    let random = &review["players"][0];
    assert_eq!(random["length"]["median_plies"]["value"], f64::midpoint(plies[5], plies[6]));
    assert_eq!(random["length"]["longest_plies"], plies[11] as u64);
    assert_eq!(random["openings"]["distinct"], 12);
    assert_eq!(random["openings"]["same_opening_rate"]["value"], 0.0);
    let page = sandbox.read("out/report.html");
    assert!(page.contains("Failed to win") && page.contains("Two games alike"));
}

#[test]
fn a_queen_that_does_not_mate_is_a_won_position_not_won() {
    let sandbox = Sandbox::new();
    sandbox.write("book", "8/8/4k3/8/8/8/8/QQ2K3 w - - 0 1\n8/8/3k4/8/8/8/8/QQ2K3 w - - 0 1");
    let players = "--engine bot=random --engine nodes=1000";
    sandbox.rungs(&format!(
        "match --game chess --games 4 --max-moves 12 --openings book --out out {players}"
    ));
    let review = sandbox.rungs(REVIEW).exits(0).json();
    let [random, searcher] = [0, 1].map(|player| &review["players"][player]["won_positions"]);
    assert_eq!([&random["games"], &random["unwon"]], [2, 2], "{review}");
    assert_eq!([&searcher["games"], &searcher["unwon"]], [2, 0], "{review}");
    assert!(random["examples"][0]["ending"].as_str().unwrap().starts_with("drawn by"));
}

/// The engine always plays the same move, so the share is known from the file alone.
#[cfg(unix)]
#[test]
fn only_peoples_moves_after_the_opening_and_near_even_are_compared() {
    let sandbox = crate::engines::quirks::mock("go) echo bestmove h2h3;;");
    let start = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. d3 d6";
    let without_queen = "1. e4 e5 2. Qh5 Nf6 3. d3 Nxh5 4. Nf3 d6";
    let games = [(start, "h3"), (start, "h3"), (start, "h3"), (start, "c3"), (without_queen, "h3")];
    sandbox
        .write("people.pgn", games.map(|(moves, last)| format!("{moves} 5. {last} *\n")).concat());
    let players = "--engine cmd=./engine nodes=1 --engine bot=random";
    sandbox.write("book", "startpos");
    sandbox.rungs(&format!(
        "match --game chess --games 2 --max-moves 1 --openings book --out out {players}"
    ));

    // Its move is not Black's to make, so it cannot open a game against itself.
    let review = sandbox.rungs(&format!("{REVIEW} --people people.pgn")).exits(0).json();
    assert_eq!(review["players"][0]["openings"], Value::Null);
    let agreement = &review["players"][0]["people"];
    assert_eq!([&agreement["same_moves"], &agreement["moves"]], [3, 4]);
    assert_eq!(agreement["same_move_rate"]["value"], 0.75);

    // Another program's moves would say nothing of this run.
    sandbox.write("engine", sandbox.read("engine") + "\n# edited");
    sandbox.rungs(&format!("{REVIEW} --people people.pgn")).exits(2).says("has changed since");
    let review = sandbox.rungs(REVIEW).exits(0).json();
    assert!(review["openings_failure"].as_str().unwrap().contains("has changed since"));
}

#[test]
fn people_are_compared_alike_on_any_number_of_threads_and_a_bad_file_is_refused() {
    let sandbox = played();
    let line =
        "review out --judge nodes=150 --moves 2 --games 2 --json --people p --people-moves 8";
    sandbox.write("p", PEOPLE);
    let review = sandbox.rungs(&format!("{line} --threads 1")).exits(0).json();
    assert_eq!(review, sandbox.rungs(&format!("{line} --threads 3")).json());
    assert_eq!(review["people"], json!({ "file": "p", "games": 2, "moves": 8, "near_even": 400 }));

    for (text, refusal) in [
        ("1. e4 e5\n2. Ke3 *", "p:2:4"),
        ("1. e4 e5 *", "no game has a person's move after ply 8"),
        ("", "no game has"),
        ("[Variant \"Atomic\"]\n1. e4 *", "p:1:11"),
        (&sandbox.read("out/games.csv"), "`rungs play` writes"),
    ] {
        sandbox.write("p", text);
        sandbox.rungs(line).exits(2).says(refusal);
    }
}

/// In the referee's game, a pile is won unless it is a multiple of 3, and a pile of 1 or 2 can be taken.
#[cfg(unix)]
#[test]
fn under_an_outside_referee_the_figures_are_those_of_the_solved_game() {
    let sandbox = crate::referee::game("", "pile=$((pile % 3 ? 1000 : -1000))");
    sandbox.edit("ladder.toml", "min_games = 20", "rule = 'observed', games = 20");
    sandbox.rungs("run ladder.toml --out out").exits(0);
    let review = sandbox.rungs("review out --moves 1 --games 20 --json").exits(0).json();

    let weak = &review["players"][0];
    let [mut won, mut unwon, mut wins_in_one, mut missed] = [0; 4];
    for row in sandbox.rows("out/games.csv") {
        let mut pile = 7 + row["opening"]["seed ".len()..].parse::<i64>().unwrap() % 20;
        let mut is_weaks_turn = weak["name"] == row["first"];
        let mut was_won = false;
        for taken in row["moves"].split(' ').map(|mv| mv.parse::<i64>().unwrap()) {
            if is_weaks_turn {
                was_won |= pile % 3 != 0;
                wins_in_one += u32::from(pile <= 2);
                missed += u32::from(pile <= 2 && taken < pile);
            }
            pile -= taken;
            is_weaks_turn = !is_weaks_turn;
        }
        won += u32::from(was_won);
        unwon += u32::from(was_won && is_weaks_turn);
    }
    assert!(unwon > 0);
    assert_eq!([&weak["won_positions"]["games"], &weak["won_positions"]["unwon"]], [won, unwon]);
    assert_eq!([&weak["wins_in_one"], &weak["wins_in_one_missed"]], [wins_in_one, missed]);
    let perfect = &review["players"][1];
    assert!(perfect["won_positions"]["unwon"] == 0 && perfect["wins_in_one"].as_u64() > Some(0));
}

#[test]
#[ignore = "needs katago, and a network of its own in RUNGS_KATAGO_MODEL"]
fn katago_judges_go_whichever_side_its_figures_are_for() {
    let model = std::env::var("RUNGS_KATAGO_MODEL").unwrap();
    let sandbox = Sandbox::new();
    let config = include_str!("../../../examples/katago.cfg");
    sandbox.write("katago.cfg", config);
    sandbox.write("black.cfg", format!("{config}\nreportAnalysisWinratesAs = BLACK\n"));
    let katago = |config: &str| format!("cmd=katago 'args=gtp -config {config} -model {model}'");
    let players = format!("--engine {} nodes=1 --engine bot=random", katago("katago.cfg"));
    let game = "--game go --rules size=7 komi=9 --max-moves 5";
    sandbox.rungs(&format!("match {game} {players} --games 12 --out out --threads 1")).exits(0);

    let review = |judge: &str| {
        let sizes = "--moves 24 --games 2 --blunder 4000 --threads 1 --json";
        sandbox.rungs(&format!("review out {sizes} --judge {judge} nodes=3")).exits(0).json()
    };
    let players = &review("")["players"];
    let loss = |player: usize| players[player]["mean_loss"].as_f64().unwrap();
    assert!(loss(1) > loss(0) + 300.0, "{players}");
    assert_eq!(&review(&katago("black.cfg"))["players"], players);
}
