//! The rules of chess: legal moves, endings, and the positions that are refused.

use rungs::Seat::{First, Second};
use rungs::games::chess::{Chess, Rules, Variant};
use rungs::{Game, Outcome};

use super::{START, play, rules_with};
use crate::support::{Row, Sandbox, source};

#[track_caller]
fn outcome(fen: &str, moves: &str) -> Option<Outcome> {
    play(fen, moves).outcome()
}

#[test]
fn perft_matches_the_published_values() {
    let path = source("tests/data/chess-perft.csv");
    let mut reader = csv::ReaderBuilder::new().comment(Some(b'#')).from_path(path).unwrap();
    let rows: Vec<Row> = reader.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 10);
    for row in rows {
        let variant = if row["variant"] == "960" { Variant::Chess960 } else { Variant::Standard };
        let game = Chess::read_position(&rules_with(variant), &row["fen"]).unwrap();
        for depth in 1..=5 {
            let count = game.perft(depth).to_string();
            assert_eq!(count, row[&format!("depth{depth}")], "{}", row["fen"]);
        }
    }
}

#[test]
fn checkmate_and_stalemate_take_precedence_over_the_fifty_move_rule() {
    assert_eq!(outcome(START, "f3 e5 g4 Qh4#"), Some(Outcome::win(Second, "checkmate")));
    let last_chance = "k7/8/1K6/8/8/8/7Q/8 w - - 99 80";
    assert_eq!(outcome(last_chance, "Qh8"), Some(Outcome::win(First, "checkmate")));
    assert_eq!(outcome(last_chance, "Qc7"), Some(Outcome::draw("stalemate")));
    assert_eq!(outcome("k6Q/8/1K6/8/8/8/8/8 b - - 140 80", ""), outcome(last_chance, "Qh8"));
}

#[test]
fn fifty_moves_without_a_capture_or_a_pawn_move_draw() {
    let fen = |plies| format!("4k3/8/8/n7/8/8/7P/R3K3 w Q - {plies} 80");
    let drawn = Some(Outcome::draw("fifty-moves"));
    assert_eq!(outcome(&fen(98), "Ra2"), None);
    assert_eq!(outcome(&fen(99), "Ra2"), drawn);
    assert_eq!(outcome(&fen(99), "O-O-O"), drawn);
    assert_eq!(outcome(&fen(99), "Rxa5"), None);
    assert_eq!(outcome(&fen(99), "h3"), None);
    let late = play(&fen(300), "");
    assert_eq!(late.outcome(), drawn);
    assert_eq!(late.to_string(), fen(300));
    assert_eq!(late.perft(1), 15);
}

#[test]
fn threefold_repetition_draws() {
    let shuffle = "Nf3 Nf6 Ng1 Ng8";
    assert_eq!(outcome(START, &format!("{shuffle} Nf3 Nf6 Ng1")), None);
    assert_eq!(outcome(START, &format!("{shuffle} {shuffle}")), Some(Outcome::draw("repetition")));
}

#[test]
fn repetition_counts_castling_rights_and_legal_en_passant_captures() {
    // After the first move the kings shuffle back and forth. If the position after that move has a
    // castling or en passant right that is then lost, it does not recur, and the draw comes one ply
    // later.
    let plies_to_draw = |fen: &str, first: &str| {
        let mut game = play(fen, first);
        for word in ["Kd8", "Kd1", "Ke8", "Ke1"].iter().cycle() {
            if game.outcome().is_some() {
                break;
            }
            game.play(game.read_move(word).unwrap()).unwrap();
        }
        assert_eq!(game.outcome(), Some(Outcome::draw("repetition")));
        game.plies() - 1
    };
    assert_eq!(plies_to_draw("4k3/8/8/8/8/8/P7/4K3 w - -", "a4"), 8);
    assert_eq!(plies_to_draw("4k3/8/8/8/1p6/8/P7/4K3 w - -", "a4"), 9);
    // A bishop can move to the en passant square, but captures nothing there.
    assert_eq!(plies_to_draw("4k3/8/8/8/2b5/8/1P6/4K3 w - -", "b4"), 8);
    // The pawn that could capture is pinned.
    assert_eq!(plies_to_draw("4k3/8/8/8/4p3/8/4RP2/4K3 w - -", "f4"), 8);
    assert_eq!(plies_to_draw("4k2r/8/8/8/8/8/P7/4K3 w k -", "a3"), 9);
}

#[test]
fn insufficient_material_draws() {
    let cases = [
        ("4k3/8/8/8/8/8/8/4K3", true),
        ("4k3/8/8/8/8/8/8/4KN2", true),
        ("4kb2/8/8/8/8/8/8/4K3", true),
        ("4kb2/8/8/8/8/8/8/B1B1K3", true),
        ("4kb2/8/8/8/8/8/8/4KB2", false),
        ("4kb2/8/8/8/8/8/8/4KN2", false),
        ("4kn2/8/8/8/8/8/8/4KN2", false),
        ("4k3/8/8/8/8/8/8/4KNN1", false),
        ("4k3/8/8/8/8/8/P7/4K3", false),
    ];
    for (placement, dead) in cases {
        let expected = dead.then(|| Outcome::draw("insufficient-material"));
        assert_eq!(outcome(&format!("{placement} w - -"), ""), expected, "{placement}");
    }
    assert!(outcome("4k3/P7/8/8/8/8/8/4K3 w - -", "a8=N").is_some());
}

#[test]
fn impossible_positions_are_refused_with_the_reason() {
    let cases = [
        ("", "the FEN is empty"),
        ("4k3/8/8/8/8/8/4K3 w - -", "needs 8 ranks and has 7"),
        ("4k4/8/8/8/8/8/8/4K3 w - -", "rank 8 needs 8 squares and has 9"),
        ("4k3/8/8/c7/8/8/8/4K3 w - -", "`c` is not a chess piece"),
        ("4k3/8/8/8/8/8/8/4K3", "no side to move"),
        ("4k3/8/8/8/8/8/8/4K3 r - -", "`r` is not a side to move"),
        ("4k3/8/8/8/8/8/8/4K3 w", "no castling rights"),
        ("4k3/8/8/8/8/8/8/4K3 w - - x 1", "`x` is not a move counter"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 2", "`2` comes after the FEN's last field"),
        ("8/8/8/8/8/8/8/4K3 w - -", "Black has no king"),
        ("4k3/8/8/8/8/8/8/K3K3 w - -", "White has too many kings"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w - -", "White has too many pawns"),
        ("4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w - -", "more promoted pieces than missing pawns"),
        ("4k3/8/8/8/8/8/8/p3K3 w - -", "Black's pawn can never stand on a1"),
        ("8/8/8/8/8/8/4k3/4K3 w - -", "the kings stand next to each other"),
        ("4k3/8/8/8/8/8/4R3/4K3 w - -", "Black is in check but is not to move"),
        ("4k3/8/3N1N2/8/8/8/4R3/4K3 b - -", "Black is in check from 3 pieces"),
        ("4k3/8/8/8/8/8/8/4K2R w X -", "`X` is not a castling right"),
        ("4k3/8/8/8/8/8/8/4K2R w Q -", "right `Q` but no rook for it"),
        ("4k3/8/8/8/8/8/4K3/7R w K -", "its king has left the back rank"),
        ("4k3/8/8/8/8/8/8/4K2R w KH -", "and another on the same side"),
        ("4k3/8/8/8/8/8/8/4K1R1 w K -", "set `variant = \"960\"`"),
        ("4k3/8/8/8/P7/8/8/4K3 b - a33", "`a33` is not an en passant square"),
        ("4k3/8/8/8/P7/8/8/4K3 b - b3", "no White pawn can have just passed b3"),
        ("4k3/8/8/8/P7/8/8/4K3 w - a3", "no Black pawn can have just passed a3"),
        ("4k3/8/3N4/8/P7/8/8/4K3 b - a3", "cannot have been a double step"),
    ];
    for (fen, expected) in cases {
        let error = Chess::read_position(&Rules::default(), fen).unwrap_err().to_string();
        assert!(error.contains(expected), "{fen}: {error}");
    }
}

#[test]
fn an_illegal_move_is_refused_with_its_reason() {
    let game = play("4k3/P3r3/8/8/2b5/8/4N3/R3K2R w K -", "");
    let cases = [
        ("e7e6", "White is to move and has no piece on e7"),
        ("a1b2", "the rook on a1 cannot go there"),
        ("e2c3", "the knight on e2 is pinned"),
        ("a7a8", "must promote, as in a7a8q"),
        ("a1a2q", "only a pawn on the last rank promotes"),
        ("e1a1", "White cannot castle on that side"),
        ("O-O-O", "White cannot castle on that side"),
        ("a8", "as in a8=Q+"),
        ("Nc3", "has no such knight move"),
        ("Kh1", "has no such king move"),
        ("Rxa2", "nothing to capture on a2"),
        ("a7a8k", "not a chess move"),
    ];
    for (word, expected) in cases {
        let error = game.read_move(word).and_then(|mv| game.clone().play(mv)).unwrap_err();
        assert!(error.to_string().contains(expected), "{word}: {error}");
    }
}

#[test]
fn the_position_command_applies_the_rules() {
    let sandbox = Sandbox::new();
    let position = |flags: &str| sandbox.rungs(&format!("position --game chess {flags}"));
    let start = position("--perft 3 --json").exits(0).json();
    assert_eq!(start["position"], START);
    assert_eq!(start["perft"], 8902);
    position("--moves 'f3 e7e5 g4 Qh4#'").exits(0).says("Black wins by checkmate");
    position("--depth 2").exits(0).says("finishing depth 2");

    let shuffled = "--start '1k6/8/8/8/8/8/8/RK6 w A -'";
    position(shuffled).exits(2).says("not on its usual square");
    for word in ["960", "Chess960"] {
        position(&format!("{shuffled} --rules variant={word}")).exits(0).says("b1a1");
    }
    position("--rules variant=standrad").exits(2).says("did you mean `standard`?");
}
