//! Compares the referee with python-chess.

use std::collections::BTreeMap;

use rungs::games::chess::{Chess, Variant};
use rungs::{Game, Seat};
use serde_json::{Value, json};

use super::rules_with;
use crate::game_checks::random_game;
use crate::oracle;

/// One seeded random game, as a question for python-chess, with our own answer to it.
struct Case {
    question: Value,
    our_answer: Value,
}

/// The random game of `seed`. Every third game is chess 960. For one game in 40, the answer lists
/// every position's legal moves in UCI and SAN.
fn random_case(seed: u64) -> Case {
    let is_960 = seed.is_multiple_of(3);
    let lists_moves = seed.is_multiple_of(40);
    let start = if is_960 {
        Chess::opening(&rules_with(Variant::Chess960), seed)
    } else {
        Chess::new(&rules_with(Variant::Standard))
    };
    let fen = start.to_string();

    let mut end = start.clone();
    let mut legal = Vec::new();
    let moves = random_game(start, seed, |game| {
        if game.outcome().is_some() {
            end = game.clone();
        } else if lists_moves {
            legal.push(san_by_uci(game));
        }
    });

    let outcome = end.outcome().unwrap();
    let can_win = [Seat::First, Seat::Second].map(|seat| end.has_mating_material(seat));
    let polyglot_key = if is_960 { None } else { end.polyglot_key() };
    Case {
        question: json!({ "fen": fen, "chess960": is_960, "moves": moves, "notate": lists_moves }),
        our_answer: json!({
            "plies": end.plies(),
            "winner": outcome.winner.map(|seat| ["first", "second"][seat.index()]),
            "termination": outcome.termination,
            "fen": end.to_string(),
            "key": polyglot_key,
            "can_win": can_win,
            "legal": legal,
        }),
    }
}

/// The SAN of each legal move, keyed by its UCI.
fn san_by_uci(game: &Chess) -> BTreeMap<String, String> {
    let notations = |mv| (game.write_move(mv), game.write_san(mv).unwrap());
    game.legal_moves().into_iter().map(notations).collect()
}

#[test]
#[ignore = "needs python-chess"]
fn endings_and_notation_agree_over_10_000_games() {
    let cases: Vec<Case> = (0..10_000).map(random_case).collect();
    let questions: Vec<Value> = cases.iter().map(|case| case.question.clone()).collect();
    let their_answers = oracle::ask("chess_python_chess.py", &questions);

    let mut endings = BTreeMap::new();
    for (case, theirs) in cases.iter().zip(&their_answers) {
        assert_eq!(&case.our_answer, theirs, "{}", case.question);
        *endings.entry(theirs["termination"].as_str().unwrap()).or_insert(0) += 1;
    }
    println!("{endings:?}");
    assert_eq!(endings.len(), 5, "{endings:?}");
    assert!(endings.values().all(|&games| games >= 100), "{endings:?}");
}
