//! Compares the referee with pyffish, the Python binding of Fairy-Stockfish.

use std::collections::BTreeMap;

use rungs::games::xiangqi::{Move, Rules, Xiangqi};
use rungs::{Game, Rng, Seat};
use serde_json::{Value, json};

use crate::game_checks::random_game;
use crate::oracle;

const SCRIPT: &str = "xiangqi_pyffish.py";

/// The pieces of `game` with no history and with `turn` to move, unless that is impossible because
/// the other side is in check.
fn with_turn(game: &Xiangqi, turn: Seat) -> Option<Xiangqi> {
    let fen = game.to_string();
    let (placement, _) = fen.split_once(' ').unwrap();
    let side = if turn == Seat::First { "w" } else { "b" };
    Xiangqi::read_position(&Rules::default(), &format!("{placement} {side}")).ok()
}

fn without_history(game: &Xiangqi) -> Xiangqi {
    with_turn(game, game.turn()).unwrap()
}

#[test]
#[ignore = "needs pyffish"]
fn legal_moves_agree_over_100_000_positions() {
    let mut ours = BTreeMap::new();
    for seed in 0.. {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            // Mates are compared too. Drawn games are not, because the referee lists no moves for
            // them.
            if game.outcome().is_none_or(|outcome| outcome.termination.ends_with("mate")) {
                let mut moves: Vec<String> =
                    game.legal_moves().iter().map(Move::to_string).collect();
                moves.sort();
                ours.insert(without_history(game).to_string(), moves);
            }
        });
        if ours.len() >= 100_000 {
            break;
        }
    }
    let questions: Vec<Value> = ours.keys().map(|fen| json!({ "fen": fen })).collect();
    for ((fen, moves), theirs) in ours.iter().zip(oracle::ask(SCRIPT, &questions)) {
        assert_eq!(json!(moves), theirs, "{fen}");
    }
}

#[test]
#[ignore = "needs pyffish"]
fn every_move_that_pyffish_writes_in_wxf_is_read_back() {
    let mut games = Vec::new();
    for seed in 0..8 {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            if game.plies() % 7 == 0 && game.outcome().is_none() {
                games.push(game.clone());
            }
        });
    }

    let questions: Vec<Value> =
        games.iter().map(|game| json!({ "fen": game.to_string(), "wxf": true })).collect();
    let mut count = 0;
    for (game, theirs) in games.iter().zip(oracle::ask(SCRIPT, &questions)) {
        for (iccs, wxf) in theirs.as_object().unwrap() {
            let read = game.read_move(wxf.as_str().unwrap()).map(|mv| mv.to_string());
            assert_eq!(read.ok().as_ref(), Some(iccs), "{wxf} in {game}");
            count += 1;
        }
    }
    assert!(count > 2_000, "{count}");
}

/// The point that a move in ICCS starts on.
fn source(mv: &str) -> &str {
    &mv[..2]
}

/// The point that a move in ICCS ends on.
fn target(mv: &str) -> &str {
    &mv[2..]
}

/// Whether the move just made gives check or attacks the piece that `reply` moves.
fn checks_or_attacks(game: &Xiangqi, reply: &str) -> bool {
    let Some(moving_again) = with_turn(game, game.turn().other()) else { return true };
    moving_again.legal_moves().iter().any(|mv| target(&mv.to_string()) == source(reply))
}

/// Which cycles [`play_cycle`] accepts.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Any,
    /// Each move of the first side gives check, or attacks the piece that replies.
    Aggressive,
}

/// Eight moves that repeat a position twice.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cycle {
    fen: String,
    moves: Vec<String>,
}

/// Tries to move two random pieces back and forth until `start` occurs a third time, and returns
/// the cycle and the finished game. The choice of cycles does not depend on our repetition rulings.
fn play_cycle(start: &Xiangqi, rng: &mut Rng, wanted: Wanted) -> Option<(Cycle, Xiangqi)> {
    let mut game = start.clone();
    let mut moves: Vec<String> = Vec::new();
    for ply in 0..8 {
        let mv = if ply < 2 {
            rng.pick(&game.legal_moves())?.to_string()
        } else {
            let own_last_move = &moves[ply - 2];
            format!("{}{}", target(own_last_move), source(own_last_move))
        };
        let is_reply = ply % 2 == 1;
        if wanted == Wanted::Aggressive && is_reply && !checks_or_attacks(&game, &mv) {
            return None;
        }
        game.play(mv.parse().ok()?).ok()?;
        moves.push(mv);
    }

    // The halfmove clock, which is the FEN's fifth field, is below 8 if a move was a capture.
    if game.to_string().split(' ').nth(4) != Some("8") {
        return None;
    }
    Some((Cycle { fen: start.to_string(), moves }, game))
}

#[test]
#[ignore = "needs pyffish"]
fn repetition_rulings_agree_on_generated_cycles() {
    let mut rng = Rng::new(1);
    let mut outcomes = BTreeMap::new();
    for seed in 0.. {
        random_game(Xiangqi::new(&Rules::default()), seed, |game| {
            let start = without_history(game);
            let wanted = if rng.below(40) == 0 { Wanted::Any } else { Wanted::Aggressive };
            if let Some((cycle, end)) = (0..40).find_map(|_| play_cycle(&start, &mut rng, wanted)) {
                outcomes.insert(cycle, end.outcome().unwrap());
            }
        });
        if outcomes.len() >= 10_000 {
            break;
        }
    }

    // Both count cycles by our ruling.
    let mut agreements = BTreeMap::new();
    let mut differences = BTreeMap::new();
    let questions: Vec<Value> =
        outcomes.keys().map(|cycle| json!({ "fen": cycle.fen, "moves": cycle.moves })).collect();
    for ((cycle, outcome), theirs) in outcomes.iter().zip(oracle::ask(SCRIPT, &questions)) {
        let ours = match outcome.winner {
            Some(Seat::First) => "first",
            Some(Seat::Second) => "second",
            None => "draw",
        };
        if theirs == ours {
            *agreements.entry(&*outcome.termination).or_insert(0) += 1;
        } else {
            *differences.entry(&*outcome.termination).or_insert(0) += 1;
            let moves = cycle.moves[..4].join(" ");
            println!("{} moves {moves}: we say {ours}, pyffish {theirs}", cycle.fen);
        }
    }

    let expected = [("perpetual-chase", 328), ("perpetual-check", 775), ("repetition", 8962)];
    assert_eq!(agreements, expected.into());
    // docs/reference/games.md explains the differences.
    assert_eq!(differences, [("perpetual-chase", 15), ("repetition", 74)].into());
}
