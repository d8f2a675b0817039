//! Xiangqi's rules: legal moves, FEN, the ways in which a game ends, and repetitions.

use rungs::Seat::{First, Second};
use rungs::games::xiangqi::{Repetition, Rules, Xiangqi};
use rungs::{Game, Outcome};

use super::rules_with;
use crate::game_checks::play;
use crate::support::{Sandbox, read_csv, source};

const START: &str = "rnbakabnr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RNBAKABNR w - - 0 1";

fn read(fen: &str) -> rungs::Result<Xiangqi> {
    Xiangqi::read_position(&Rules::default(), fen)
}

/// The outcome after playing `moves` from `fen` under the default rules.
fn outcome(fen: &str, moves: &str) -> Option<Outcome> {
    play::<Xiangqi>(&Rules::default(), fen, moves).outcome()
}

#[test]
fn perft_matches_the_reference_values() {
    let mut checked = 0;
    for row in read_csv(&source("tests/data/xiangqi-perft.csv")) {
        for depth in 1..=5 {
            if let Ok(expected) = row[&format!("depth{depth}")].parse::<u64>() {
                assert_eq!(read(&row["fen"]).unwrap().perft(depth), expected, "{}", row["fen"]);
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 63);
}

#[test]
fn other_spellings_are_read_and_written_in_canonical_form() {
    let other = "rheakaehr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RHEAKAEHR";
    for tail in ["r", "w - -", "r - - 0", "w 0 1"] {
        assert_eq!(read(&format!("{other} {tail}")).unwrap().to_string(), START);
    }
    assert_eq!(
        play::<Xiangqi>(&Rules::default(), START, "H2-E2 h9g7 e2e6 g7e6 b0c2").to_string(),
        "rnbakab1r/9/1c5c1/p1p1n1p1p/9/9/P1P1P1P1P/1CN6/9/R1BAKABNR b - - 1 3"
    );
}

#[test]
fn impossible_positions_are_refused_with_the_reason() {
    let cases = [
        ("3k5/9/9/9/9/9/9/9/4K4 w", "needs 10 ranks and has 9"),
        ("3k6/9/9/9/9/9/9/9/9/4K4 w", "rank 9 needs 9 points and has 10"),
        ("3k5/9/9/9/q8/9/9/9/9/4K4 w", "`q` is not a xiangqi piece"),
        ("3k5/9/9/9/9/9/9/9/9/4K4", "no side to move"),
        ("3k5/9/9/9/9/9/9/9/9/4K4 w - - x 1", "`x` is not a move counter"),
        ("9/9/9/9/9/9/9/9/9/4K4 w", "Black has no general"),
        ("3k5/9/9/9/9/9/9/9/9/4KK3 w", "Red has too many generals"),
        ("3k5/9/9/9/9/9/9/9/RRR6/4K4 w", "Red has too many chariots"),
        ("3k5/9/9/9/9/9/9/9/9/K8 w", "Red's general can never stand on a0"),
        ("3K5/9/9/9/9/9/9/9/9/4k4 w", "Red's general can never stand on d9"),
        ("3ka4/9/9/9/9/9/9/9/9/4K4 w", "Black's advisor can never stand on e9"),
        ("3k5/9/9/9/2B6/9/9/9/9/4K4 w", "Red's elephant can never stand on c5"),
        ("3k5/9/9/9/9/1P7/9/9/9/4K4 w", "Red's soldier can never stand on b4"),
        ("3k5/9/9/9/9/P8/P8/9/9/4K4 w", "two soldiers on one file"),
        ("4k4/9/9/9/9/9/9/9/9/4K4 w", "the generals face each other"),
        ("3k5/9/9/9/9/9/9/9/3R5/4K4 w", "Black is in check but is not to move"),
    ];
    for (fen, expected) in cases {
        let error = read(fen).unwrap_err().to_string();
        assert!(error.contains(expected), "{fen}: {error}");
    }
}

#[test]
fn following_the_advice_of_an_error_works() {
    assert!(read("").unwrap_err().to_string().contains(START));
    assert!(read(START).is_ok());

    // Both chariots are on Red's file 9, and either could go one point forwards.
    let game = read("3k5/9/9/9/9/R8/9/9/R8/4K4 w").unwrap();
    let error = game.read_move("R9+1").unwrap_err().to_string();
    for example in ["前车进一", "R++1"] {
        assert!(error.contains(example), "{error}");
        assert_eq!(game.read_move(example).unwrap().to_string(), "a4a5");
    }
}

#[test]
fn every_way_to_name_one_of_several_pieces_is_read() {
    // Red has three soldiers on its file 7, two on its file 3, and two horses on its file 9.
    let game = read("3k5/9/2P6/2P3P2/2P3P2/9/N8/9/N8/4K4 w").unwrap();
    let read_move = |text| game.read_move(text).map(|mv| mv.to_string());
    for (text, expected) in [
        ("前兵七平八", "c7b7"),
        ("中兵平八", "c6b6"),
        ("后七平六", "c5d5"),
        ("二兵平二", "g5h5"),
        ("Pc+1", "c7c8"),
        ("H+-7", "a3c2"),
        ("后马进八", "a1b3"),
    ] {
        assert_eq!(read_move(text).unwrap(), expected, "{text}");
    }
    for text in ["前马平八", "后马退八", "前马进五", "K5.5"] {
        let error = read_move(text).unwrap_err().to_string();
        assert!(error.contains("cannot go there"), "{error}");
    }
}

#[test]
fn having_no_legal_move_loses_even_at_the_no_capture_limit() {
    let mate = Some(Outcome::win(First, "checkmate"));
    assert_eq!(outcome("3k5/9/9/9/9/9/9/9/R8/4K4 w - - 119 80", "a1d1"), mate);
    assert_eq!(
        outcome("3k5/9/9/9/9/9/9/9/R8/4K4 w", "a1a8"),
        Some(Outcome::win(First, "stalemate"))
    );
}

#[test]
fn a_long_run_without_a_capture_draws() {
    let fen = |plies| format!("3k5/9/9/9/p8/9/9/9/R8/4K4 w - - {plies} 80");
    assert_eq!(outcome(&fen(118), "a1a2"), None);
    assert_eq!(outcome(&fen(119), "a1a2"), Some(Outcome::draw("no-capture")));
    assert_eq!(outcome(&fen(119), "a1a5"), None);
}

#[test]
fn checks_beyond_no_capture_checks_do_not_count_towards_the_draw() {
    let start = "5k3/9/9/9/9/9/9/9/9/R2K5 w - - 96 60";
    let moves = "a0a9 f9f8 a9a8 f8f7 a8a7 f7f8 a7f7 f8e8 f7e7 e8f8 e7e8 f8f9 e8e9 f9f8 e9f9 f8e8 \
                 f9e9 e8f8 e9e8 f8f7 e8f8 f7e7 f8e8 e7f7";
    let position = |rules: &str| {
        let line = format!("position --game xiangqi {rules} --start '{start}' --moves {moves}");
        Sandbox::new().rungs(&line)
    };
    position("").says("Drawn by no-capture");
    position("--rules no_capture_checks=10").says(" w - - 116 72").says("Red to move");
}

#[test]
fn a_game_without_attackers_draws() {
    let drawn = Some(Outcome::draw("insufficient-material"));
    assert_eq!(outcome("3k5/4a4/9/9/9/9/9/9/4p4/2B1K4 w", "e0e1"), drawn);
    assert_eq!(outcome("3k5/4a4/9/9/9/9/P8/9/4p4/2B1K4 w", "e0e1"), None);
}

/// A case is a comment, and then a FEN, a cycle of moves and the ruling.
#[test]
fn each_listed_cycle_gets_the_expected_asian_ruling() {
    let text = std::fs::read_to_string(source("tests/data/xiangqi-repetitions.txt")).unwrap();
    let lines: Vec<&str> = text.lines().filter(|line| !line.is_empty()).collect();
    assert!(lines.len() > 40);
    for case in lines.chunks(2) {
        let comment = case[0];
        let fields: Vec<&str> = case[1].split(" | ").collect();
        let [fen, cycle, ruling] = fields[..] else { panic!("not three fields after {comment}") };
        let expected = match ruling {
            "Red checks" => Outcome::win(Second, "perpetual-check"),
            "Black checks" => Outcome::win(First, "perpetual-check"),
            "Red chases" => Outcome::win(Second, "perpetual-chase"),
            "Black chases" => Outcome::win(First, "perpetual-chase"),
            "draw" => Outcome::draw("repetition"),
            other => panic!("unknown ruling: {other}"),
        };

        assert_eq!(outcome(fen, cycle), None, "{comment}");
        let twice = format!("{cycle} {cycle}");
        assert_eq!(outcome(fen, &twice), Some(expected), "{comment}");
        let under_draw_rule: Xiangqi = play(&rules_with(Repetition::Draw), fen, &twice);
        assert_eq!(under_draw_rule.outcome(), Some(Outcome::draw("repetition")), "{comment}");
    }
}

#[test]
fn forbid_cycles_bans_the_third_cycle_of_up_to_four_moves() {
    let rules = rules_with(Repetition::ForbidCycles);
    // Black's cycle of five moves is allowed throughout.
    let black_cycle = "i9i8 i8i7 i7i6 i6i5 i5i9";
    for (red_cycle, is_banned) in [
        ("a0a1 a1a0", true),
        ("a0a1 a1a2 a2a0", true),
        ("a0a1 a1a2 a2a3 a3a0", true),
        ("a0a1 a1a2 a2a3 a3a4 a4a0", false),
    ] {
        let mut red_moves = red_cycle.split(' ').collect::<Vec<_>>().repeat(3);
        let last = red_moves.pop().unwrap().parse().unwrap();
        let mut moves = String::new();
        for (red, black) in red_moves.into_iter().zip(black_cycle.split(' ').cycle()) {
            moves += &format!("{red} {black} ");
        }

        let mut game: Xiangqi = play(&rules, "3k4r/9/9/9/9/9/9/9/9/R3K4 w", &moves);
        assert_eq!(game.outcome(), None);
        assert_eq!(game.legal_moves().contains(&last), !is_banned, "{red_cycle}");
        assert_eq!(game.play(last).is_err(), is_banned, "{red_cycle}");
    }
}

#[test]
fn the_position_command_applies_the_rules() {
    let sandbox = Sandbox::new();
    let position = |flags: &str| sandbox.rungs(&format!("position --game xiangqi {flags}"));
    let start = position("--perft 3 --json").exits(0).json();
    assert_eq!(start["legal_moves"].as_array().unwrap().len(), 44);
    assert_eq!(start["perft"], 79_666);
    assert!(start["winner"].is_null());

    let ending = "--start '3k5/9/9/9/9/9/9/9/R8/4K4 w'";
    let mated = position(&format!("{ending} --moves a1d1 --json")).exits(0).json();
    assert_eq!(mated["winner"], "first");
    assert_eq!(mated["termination"], "checkmate");
    position(&format!("{ending} --moves a1a2 --rules no_capture_plies=1"))
        .says("Drawn by no-capture");
    position("--bot minimax --depth 2").exits(0).says("finishing depth 2");

    position(&format!("{ending} --moves 'a1d1 d9d8'")).exits(2).says("after the game ended");
    position("--moves 'h2e2 h2e2'").exits(2).says("Black is to move and has no piece on h2");
    position("--moves h10g8").exits(2).says("not an ICCS move");
    position("--start '4k4/9/9/9/9/9/9/9/9/4K4 w'").exits(2).says("face each other");
    position("--rules repetition=asain").exits(2).says("did you mean `asian`?");
}
