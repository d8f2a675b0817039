//! Reading and writing FEN, UCI and SAN.

use rungs::Game;
use rungs::games::chess::{Chess, Variant};

use super::{START, play, rules_with};
use crate::game_checks::{self, random_game};

#[test]
fn fen_variants_are_read_and_written_in_canonical_form() {
    let placement = START.split(' ').next().unwrap();
    for tail in ["w KQkq -", "w HAha - 0 1", "w qkQK - 0 0", " W\tKQkq  - 0"] {
        assert_eq!(play(&format!("{placement} {tail}"), "").to_string(), START);
    }
    // An en passant square is written only while the capture is legal.
    assert!(play(START, "e4").to_string().ends_with(" b KQkq - 0 1"));
    assert!(play(START, "e4 a6 e5 d5").to_string().ends_with(" w KQkq d6 0 3"));
    // In X-FEN, K and Q mean the outermost rooks, and an inner rook goes by its file.
    for (given, written) in [("GBg", "GQk"), ("KQk", "KQk"), ("HB", "KQ")] {
        let fen = |rights| format!("3k2r1/8/8/8/8/8/8/1R1K2RR w {rights} - 0 1");
        let game = Chess::read_position(&rules_with(Variant::Chess960), &fen(given)).unwrap();
        assert_eq!(game.to_string(), fen(written));
    }
}

#[test]
fn castling_is_written_as_each_variant_does() {
    let fen = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1";
    let castled = "2kr3r/8/8/8/8/8/8/R4RK1 w - - 2 2";
    for moves in ["e1g1 e8c8", "e1h1 e8a8", "O-O 0-0-0", "E1G1 e8-c8"] {
        assert_eq!(play(fen, moves).to_string(), castled);
    }

    let uci = |game: &Chess, word| game.write_move(game.read_move(word).unwrap());
    let standard = play(fen, "");
    assert_eq!(uci(&standard, "O-O"), "e1g1");
    assert_eq!(uci(&standard, "e1h1"), "e1g1");

    let in_960 = |fen| game_checks::play::<Chess>(&rules_with(Variant::Chess960), fen, "");
    assert_eq!(uci(&in_960(fen), "O-O"), "e1h1");
    assert!(in_960(fen).play("e1g1".parse().unwrap()).is_err());

    // Here the king reaches g1 by a plain move too.
    let king_on_f1 = in_960("4k3/8/8/8/8/8/8/5K1R w K -");
    assert_eq!(uci(&king_on_f1, "Kg1"), "f1g1");
    assert_eq!(uci(&king_on_f1, "O-O"), "f1h1");
}

#[test]
fn san_disambiguates_only_as_much_as_needed() {
    let queens = "1k6/8/8/8/4Q2Q/8/K7/7Q w - -";
    let cases = [
        (START, "e2e4", "e4"),
        (START, "g1f3", "Nf3"),
        (queens, "e4e1", "Qee1"),
        (queens, "h1e1", "Q1e1"),
        (queens, "h4e1", "Qh4e1"),
        // The other knight is pinned.
        ("4k3/4r3/8/8/8/8/4N3/1N2K3 w - -", "b1c3", "Nc3"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "exd6"),
        ("1n2k3/P7/8/8/8/8/8/4K3 w - -", "a7b8r", "axb8=R+"),
        ("3k4/8/8/8/8/8/8/R3K3 w Q -", "e1c1", "O-O-O+"),
        ("k7/8/1K6/8/8/8/7Q/8 w - -", "h2h8", "Qh8#"),
        ("4k3/8/8/8/8/2p5/1P1B4/4K3 w - -", "b2c3", "bxc3"),
        ("4k3/8/8/8/8/2p5/1P1B4/4K3 w - -", "d2c3", "Bxc3"),
    ];
    for (fen, uci, san) in cases {
        let game = play(fen, "");
        let mv = uci.parse().unwrap();
        assert_eq!(game.write_san(mv).unwrap(), san);
        assert_eq!(game.read_move(san).unwrap(), mv);
    }
    let error = play(queens, "").read_move("Qhe1").unwrap_err().to_string();
    assert!(error.contains("ambiguous") && error.contains("Q1e1 or Qh4e1"), "{error}");
    assert!(play(START, "").write_san("e2e5".parse().unwrap()).is_err());
}

#[test]
fn loose_san_is_read() {
    let strict = play(START, "e4 Nf6 e5 d5 exd6 Nc6 dxc7 e5 cxd8=Q+");
    let loose = play(START, "e2-e4! Ng8-f6 Pe5 d5?! exd6e.p. Nbc6 dc7 e5 c:d8Q");
    assert_eq!(loose.to_string(), strict.to_string());
    // A pawn capture must name the pawn's file.
    assert!(play(START, "e4 d5").read_move("d5").is_err());
}

#[test]
fn san_round_trips_in_random_games() {
    for (seed, variant) in (0..20).zip([Variant::Standard, Variant::Chess960].iter().cycle()) {
        random_game(Chess::opening(&rules_with(*variant), seed), seed, |game| {
            for mv in game.legal_moves() {
                assert_eq!(game.read_move(&game.write_san(mv).unwrap()).unwrap(), mv, "{game}");
            }
        });
    }
}
