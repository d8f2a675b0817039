//! Battleship's rules, its positions in text, and the errors for bad ones.

use rungs::Seat::{First, Second};
use rungs::games::battleship::{AfterHit, Answer, Battleship, Rules, Touching, View};
use rungs::{Game, Outcome};

use super::{board, cell};
use crate::game_checks::play;
use crate::support::Sandbox;

const FLEETS: &str = "a1-c1 e3-e4 / b2-b4 d1-e1";

fn small(after_hit: AfterHit) -> Rules {
    Rules::new(5, 4, &[3, 2], Touching::Forbidden, after_hit).unwrap()
}

#[test]
fn shots_are_answered_and_the_last_ship_ends_the_game() {
    let game: Battleship = play(&small(AfterHit::Pass), FLEETS, "a1 a1 d1 a2 b3 a3 e1");
    let cells = ["a1", "b3", "d1", "e1", "b2", "z9"].map(cell);
    let answers = cells.map(|cell| game.view(First).answer(cell));
    let sunk = Some(Answer::Sunk("d1-e1".parse().unwrap()));
    assert_eq!(answers, [Some(Answer::Miss), Some(Answer::Hit), sunk, sunk, None, None]);
    assert_eq!(game.view(First).afloat(), [3]);
    assert_eq!(game.view(Second).afloat(), [3, 2]);
    assert_eq!(game.turn(), Second);
    assert_eq!(game.outcome(), None);

    let diagram = [
        "   First's fleet       Second's fleet",
        "   a b c d e           a b c d e",
        " 1 x S S . .         1 o . . # #",
        " 2 o . . . .         2 . S . . .",
        " 3 o . . . S         3 . x . . .",
        " 4 . . . . S         4 . S . . .",
        "   S ship, o miss, x hit, # sunk",
    ];
    assert_eq!(game.diagram(), diagram.join("\n"));

    let end: Battleship = play(&small(AfterHit::Pass), &game.to_string(), "b1 b2 c1 b4");
    assert_eq!(end.outcome(), Some(Outcome::win(First, "fleet-sunk")));
    assert_eq!(end.plies(), 4);
}

#[test]
fn a_hit_or_a_sinking_shoots_again_only_where_the_rules_say() {
    let turns = |after_hit| {
        ["c3", "d1", "d1 e1", "d1 e1 c3"]
            .map(|shots| play::<Battleship>(&small(after_hit), FLEETS, shots).turn())
    };
    assert_eq!(turns(AfterHit::Pass), [Second, Second, First, Second]);
    assert_eq!(turns(AfterHit::ShootAgain), [Second, First, First, Second]);
}

#[test]
fn different_fleets_with_the_same_answers_give_equal_views() {
    let game = |fleets| play::<Battleship>(&small(AfterHit::Pass), fleets, "d1 a1 e1 a2 b3 a3 a1");
    let one = game(FLEETS);
    let two = game("e1-e3 b4-c4 / a3-c3 d1-e1");
    assert_eq!(one.view(First), two.view(First));
    assert_eq!(format!("{:?}", one.view(First)), format!("{:?}", two.view(First)));
    assert_ne!(one.view(Second), two.view(Second));
}

#[test]
fn a_view_refuses_a_contradictory_answer_and_is_unchanged() {
    let mut view = View::new(&small(AfterHit::Pass));
    view.record(cell("a1"), Answer::Hit).unwrap();
    let before = view.clone();
    let sunk = |ship: &str| Answer::Sunk(ship.parse().unwrap());
    for (shot, answer, expected) in [
        ("a1", Answer::Miss, "has shot at a1 already"),
        ("f1", Answer::Hit, "f1 is off the board"),
        ("b1", sunk("b1-z1"), "z1 is off the board"),
        ("b1", sunk("a1-c1"), "cannot sink a1-c1"),
        ("c1", sunk("a1-b1"), "cannot sink a1-b1"),
        ("c1", sunk("c1"), "cannot sink c1"),
    ] {
        let error = view.record(cell(shot), answer).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(view, before);
    }
}

#[test]
fn other_spellings_are_read_and_written_in_canonical_form() {
    let read = |text| Battleship::read_position(&small(AfterHit::Pass), text).unwrap().to_string();
    assert_eq!(read("E4-E3  c1-a1/d1-e1 b4-b2 /"), FLEETS);
    assert_eq!(read("a1-c1 e3-e4/b2-b4 d1-e1/C3 a1"), format!("{FLEETS} / c3 a1"));
}

#[test]
fn a_bad_position_is_refused_with_its_column() {
    let sandbox = Sandbox::new();
    for (position, column, expected) in [
        ("a1-c1 e3-e4", 1, "needs two fleets"),
        ("a1-c1 e3-e4 / b2-b4 d1-e1 / a1 / b1", 32, "more than three parts"),
        ("a1-c1 e3-e4 / b2-b4 d1,e1", 21, "`d1,e1` is not a ship"),
        ("a1-c2 e3-e4 / b2-b4 d1-e1", 1, "a1-c2 is not straight"),
        ("a1-c1 e4-e5 / b2-b4 d1-e1", 7, "e5 is off the board"),
        ("a1-c1 e2-e4 / b2-b4 d1-e1", 7, "e2-e4 is an extra ship of 3 cells"),
        ("a1-c1 e3-e4 / b2-b4", 15, "lacks a ship of 2 cells"),
        ("a1-c1 c1-c2 / b2-b4 d1-e1", 7, "c1-c2 overlaps a1-c1"),
        ("a1-c1 d2-d3 / b2-b4 d1-e1", 7, "d2-d3 touches a1-c1"),
        ("a1-c1 e3-e4 / b2-b4 d1-e1 / a1 a0", 32, "`a0` is not a cell"),
        ("a1-c1 e3-e4 / b2-b4 d1-e1 / a1 a1 a1", 35, "has shot at a1 already"),
        ("a1-c1 e3-e4 / b2-b4 d1-e1 / b2 a1 b3 a2 b4 a3 d1 a4 e1 b1", 56, "after a fleet was sunk"),
    ] {
        let rules = "--rules width=5 height=4 fleet=3,2 touching=false";
        let ran =
            sandbox.rungs(&format!("position --game battleship {rules} --start '{position}'"));
        ran.exits(2).says(expected).says(&format!("the position:1:{column} ")).says("help:");
    }
}

#[test]
fn impossible_rules_are_refused_with_the_fix() {
    let sandbox = Sandbox::new();
    for (rules, expected) in [
        ("preset = 'rusian'", "did you mean `russian`?"),
        ("width = 27", "from 1 to 26"),
        ("touching = 'maybe'", "use one of `true`, `false`"),
        ("fleet = []", "the fleet needs a ship"),
        ("fleet = [3, 0]", "`fleet` cannot be 0"),
        ("fleet = [11]", "longer than either side"),
        ("width = 5\nheight = 3", "it has 17 cells"),
        ("preset = 'russian'\nwidth = 6\nheight = 6", "its ships may not touch"),
        ("preset = 'russian'\nwidth = 8\nheight = 8", "too tight for a board of 8 by 8"),
        ("width = 3\nheight = 3\nfleet = [3, 2, 1]\ntouching = false", "does not fit"),
        (&format!("fleet = {:?}", [1; 41]), "at most 40 ships"),
        (&format!("width = 26\nheight = 26\nfleet = {:?}", [26; 10]), "and 250 cells"),
    ] {
        let rest = "[[rung]]\nnodes = 1\n[[rung]]\nnodes = 9\n[bar]\nscore = 0.6";
        sandbox.write("ladder.toml", format!("game = 'battleship'\n[rules]\n{rules}\n{rest}"));
        sandbox.rungs("run ladder.toml --out run").exits(2).says(expected).says("help:");
    }

    let new = |width, fleet| Rules::new(width, 9, fleet, Touching::Allowed, AfterHit::Pass);
    assert!(new(0, &[2]).is_err());
    assert!(new(9, &[0]).is_err());
    assert!(new(9, &[usize::MAX; 2]).is_err());
}

#[test]
fn following_the_advice_of_an_error_works() {
    let sandbox = Sandbox::new();
    let position = |flags: &str| sandbox.rungs(&format!("position --game battleship {flags}"));
    let touching = "--start 'a1-c1 d2-d3 / b2-b4 d1-e1' --rules fleet=3,2";
    let example = "a1-c1 e4-e5 / b2-b4 d1-e1 / c3 a1";
    for (refused, advice, fixed) in [
        (
            format!("{touching} touching=false").as_str(),
            "set `touching = true`",
            format!("{touching} touching=true").as_str(),
        ),
        ("--rules fleet=11", "a larger `width`", "--rules fleet=11 width=11"),
        ("--rules fleet=11", "or `height`", "--rules fleet=11 height=11"),
        ("--rules width=5 height=3", "fewer or shorter", "--rules width=5 height=3 fleet=3,2"),
        (
            "--rules fleet=3,2 --start a1",
            example,
            &format!("--rules fleet=3,2 --start '{example}'"),
        ),
        ("--moves 7c", "as in c7", "--moves c7"),
    ] {
        position(refused).exits(2).says(advice);
        position(fixed).exits(0);
    }
}

#[test]
fn a_fleet_may_fill_the_board() {
    let game: Battleship = play(&board(1, 1, &[1], Touching::Forbidden), "a1 / a1", "a1");
    assert_eq!(game.outcome().unwrap().winner, Some(First));
    let rules = board(10, 1, &[3, 3, 2], Touching::Forbidden);
    assert_eq!(Battleship::new(&rules).fleet(First).len(), 3);
}

#[test]
fn keys_override_the_preset() {
    let sandbox = Sandbox::new();
    let russian_with = |keys: &str| {
        let line = format!("position --game battleship --json --rules preset=russian {keys}");
        sandbox.rungs(&line).exits(0).json()
    };
    assert_eq!(russian_with("")["position"], Battleship::new(&Rules::russian()).to_string());

    let classic = russian_with("fleet=2,3,3,4,5 touching=true");
    assert_eq!(classic["position"], Battleship::new(&Rules::classic()).to_string());

    let after_a_hit = "--start 'a1-b1 / a1-b1 / a1'";
    let shoots_again = russian_with(&format!("fleet=2 {after_a_hit}"));
    assert_eq!(shoots_again["turn"], "first");
    let passes = russian_with(&format!("fleet=2 hit_shoots_again=false {after_a_hit}"));
    assert_eq!(passes["turn"], "second");
}
