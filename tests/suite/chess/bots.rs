//! The moves that the `alphabeta` bot chooses in chess.

use std::collections::BTreeSet;

use rungs::games::chess::{Chess, Move, Rules};
use rungs::{Choice, Game, Limits, Outcome, Request, Seat};

use super::play;
use crate::game_checks::random_game;
use crate::support::Sandbox;

fn choose(game: &Chess, limits: Limits, seed: u64) -> Choice<Move> {
    Chess::bots()[0].player().unwrap().choose(game, &Request::new(limits, seed))
}

/// The moves that the bot makes under twenty seeds, in SAN.
fn choices(game: &Chess, depth: u32) -> BTreeSet<String> {
    let san = |seed| game.write_san(choose(game, Limits::depth(depth), seed).mv).unwrap();
    (0..20).map(san).collect()
}

/// The set of exactly these moves.
fn only<const N: usize>(moves: [&str; N]) -> BTreeSet<String> {
    moves.map(String::from).into()
}

#[test]
fn the_seed_breaks_exact_ties() {
    assert_eq!(choices(&play("k7/8/1K6/8/8/8/6RR/8 w - -", ""), 2), only(["Rg8#", "Rh8#"]));
}

#[test]
fn the_bot_finds_a_mate_in_one_wherever_there_is_one() {
    let mut found = 0;
    for seed in 0..60 {
        random_game(Chess::new(&Rules::default()), seed, |game| {
            let mates = |mv| game.write_san(mv).unwrap().ends_with('#');
            if game.legal_moves().into_iter().any(mates) {
                found += 1;
                assert!(mates(choose(game, Limits::depth(1), seed).mv), "{game}");
            }
        });
    }
    assert!(found > 30);
}

#[test]
fn a_queen_or_a_rook_is_enough_to_mate() {
    for (pieces, nodes) in [("KQ6", 1_000), ("KR6", 3_000)] {
        for seed in 0..5 {
            let mut game = play(&format!("8/8/8/4k3/8/8/8/{pieces} w - -"), "");
            while game.outcome().is_none() {
                game.play(choose(&game, Limits::nodes(nodes), seed).mv).unwrap();
            }
            assert_eq!(game.outcome(), Some(Outcome::win(Seat::First, "checkmate")), "{game}");
        }
    }
}

#[test]
fn the_losing_side_repeats_an_earlier_position() {
    let repeating = play("7k/4n1pp/8/8/8/8/8/K1Q5 w - -", "Qd1 Ng8 Qc1 Ne7 Qd1");
    assert_eq!(choices(&repeating, 1), only(["Ng8"]));
    // The same position without its history.
    assert!(!choices(&play(&repeating.to_string(), ""), 1).contains("Ng8"));
}

#[test]
fn the_winning_side_avoids_stalemate_and_the_fifty_move_rule() {
    // Taking the knight stalemates.
    assert!(!choices(&play("k7/2n5/1K6/8/8/8/7Q/8 w - -", ""), 1).contains("Qxc7"));
    let pawn_moves = only(["h3", "h4"]);
    assert!(choices(&play("8/8/8/4k3/8/8/7P/KQ6 w - - 99 80", ""), 1).is_subset(&pawn_moves));
}

#[test]
fn the_position_with_the_most_moves_is_searched() {
    let fen = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - -";
    assert_eq!(play(fen, "").legal_moves().len(), 218);
    assert!(choices(&play(fen, ""), 3).iter().all(|san| san.ends_with('#')));
}

#[test]
fn three_thousand_nodes_beat_one_hundred() {
    let rungs = "[[rung]]\nnodes = 100\n[[rung]]\nnodes = 3000";
    let sandbox = Sandbox::with_ladder(&format!("game = 'chess'\n{rungs}\n[bar]\nscore = 0.55"));
    let summary = sandbox.rungs("run ladder.toml --out run --json").exits(0).json();
    assert_eq!(summary["verdict"], "pass");
}
