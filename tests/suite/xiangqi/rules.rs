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
fn a_game_without_attackers_draws() {
    let drawn = Some(Outcome::draw("insufficient-material"));
    assert_eq!(outcome("3k5/4a4/9/9/9/9/9/9/4p4/2B1K4 w", "e0e1"), drawn);
    assert_eq!(outcome("3k5/4a4/9/9/9/9/P8/9/4p4/2B1K4 w", "e0e1"), None);
}

#[test]
fn asian_rulings() {
    let cases = std::fs::read_to_string(source("tests/data/xiangqi-repetitions.txt")).unwrap();
    let cases: Vec<&str> = cases.lines().filter(|line| !line.is_empty()).collect();
    assert!(cases.len() > 40);
    for case in cases.chunks(2) {
        let [fen, cycle, expected] = case[1].split(" | ").collect::<Vec<_>>()[..] else { panic!() };
        let expected = match expected {
            "Red checks" => Outcome::win(Second, "perpetual-check"),
            "Black checks" => Outcome::win(First, "perpetual-check"),
            "Red chases" => Outcome::win(Second, "perpetual-chase"),
            "Black chases" => Outcome::win(First, "perpetual-chase"),
            "draw" => Outcome::draw("repetition"),
            other => panic!("{other}"),
        };
        assert_eq!(outcome(fen, cycle), None, "{}", case[0]);
        let twice = format!("{cycle} {cycle}");
        assert_eq!(outcome(fen, &twice), Some(expected), "{}", case[0]);
        let plainly: Xiangqi = play(&rules_with(Repetition::Draw), fen, &twice);
        assert_eq!(plainly.outcome(), Some(Outcome::draw("repetition")), "{}", case[0]);
    }
}

#[test]
fn forbid_cycles_bans_the_third_cycle_of_up_to_four_moves() {
    let rules = rules_with(Repetition::ForbidCycles);
    // Black's cycle of five moves is allowed throughout.
    let black = "i9i8 i8i7 i7i6 i6i5 i5i9".split(' ').cycle();
    let runs = ["a0a1 a1a0", "a0a1 a1a2 a2a0", "a0a1 a1a2 a2a3 a3a0", "a0a1 a1a2 a2a3 a3a4 a4a0"];
    for (run, banned) in runs.into_iter().zip([true, true, true, false]) {
        let mut red = run.split(' ').collect::<Vec<_>>().repeat(3);
        let last = red.pop().unwrap().parse().unwrap();
        let moves: Vec<&str> =
            red.into_iter().zip(black.clone()).flat_map(<[_; 2]>::from).collect();
        let mut game: Xiangqi = play(&rules, "3k4r/9/9/9/9/9/9/9/9/R3K4 w", &moves.join(" "));
        assert_eq!(game.outcome(), None);
        assert_eq!(game.legal_moves().contains(&last), !banned, "{run}");
        assert_eq!(game.play(last).is_err(), banned, "{run}");
    }
}

#[test]
fn the_position_command_applies_the_rules() {
    let sandbox = Sandbox::new();
    let position = |flags: &str| sandbox.rungs(&format!("position --game xiangqi {flags}"));
    let start = position("--perft 3 --json").exits(0).json();
    assert_eq!(start["legal_moves"].as_array().unwrap().len(), 44);
    assert_eq!((start["perft"].as_u64(), start["winner"].is_null()), (Some(79_666), true));

    let ending = "--start '3k5/9/9/9/9/9/9/9/R8/4K4 w'";
    let mated = position(&format!("{ending} --moves a1d1 --json")).exits(0).json();
    assert_eq!((&mated["winner"], &mated["termination"]), (&"first".into(), &"checkmate".into()));
    position(&format!("{ending} --moves a1a2 --rules no_capture_plies=1"))
        .says("Drawn by no-capture");
    position("--bot minimax --depth 2").exits(0).says("finishing depth 2");

    position(&format!("{ending} --moves 'a1d1 d9d8'")).exits(2).says("after the game ended");
    position("--moves 'h2e2 h2e2'").exits(2).says("Black is to move and has no piece on h2");
    position("--moves h10g8").exits(2).says("not an ICCS move");
    position("--start '4k4/9/9/9/9/9/9/9/9/4K4 w'").exits(2).says("face each other");
    position("--rules repetition=asain").exits(2).says("did you mean `asian`?");
}
