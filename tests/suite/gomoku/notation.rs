//! Gomoku positions in text: both forms, opening files, and the errors for bad ones.

use rungs::Game;
use rungs::games::gomoku::{Gomoku, Rule, Rules};

use super::rules_with;
use crate::support::Sandbox;

#[test]
fn both_forms_are_read_and_pos_is_written() {
    let cases = [
        (15, "b7d6e6", "b7d6e6"),
        (15, " H8 i9, O15 ", "h8i9o15"),
        (15, "0,0, -7,+7", "h8a15"),
        (20, "8,-3, 6,-4", "s8q7"),
        (22, "10,10,-11,-11", "v22a1"),
        (5, "startpos", "startpos"),
    ];
    for (size, text, written) in cases {
        let game = Gomoku::read_position(&rules_with(Rule::Freestyle, size), text).unwrap();
        assert_eq!(game.write_position(), written);
    }
}

#[test]
fn impossible_positions_are_refused_with_the_reason() {
    let cases = [
        ("", "write `startpos`"),
        ("h8p1", "`p1` is off the 15x15 board (use columns a to o and rows 1 to 15"),
        ("h0", "`h0` is off the 15x15 board"),
        ("h99999999999999999999", "is off the 15x15 board"),
        ("h8i", "`i` is not a point"),
        ("h8象3", "`象3` is not a point"),
        ("h8i9h8", "h8 is illegal: Black has a stone there"),
        ("0,0, 8,1", "the offset 8 is off the 15x15 board (use -7 to 7"),
        ("9223372036854775807,0", "is off the 15x15 board"),
        ("0,0, 1", "an x and no y"),
        ("0,0, h8", "`h8` is not an offset"),
        ("a1a2b1b2c1c2d1d2e1e2", "e2 is illegal: the game is over"),
    ];
    for (text, expected) in cases {
        let error = Gomoku::read_position(&Rules::default(), text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn following_the_advice_of_an_error_works() {
    let read = |size, text| Gomoku::read_position(&rules_with(Rule::Freestyle, size), text);
    let error_for = |size, text| read(size, text).unwrap_err().to_string();

    // Each example in an error is a position, even on the smallest board.
    for (refused, example) in [("", "startpos"), ("", "c3d4"), ("c", "c3"), ("0", "0,0, 1,-2")] {
        assert!(error_for(5, refused).contains(example), "{refused}");
        assert!(read(5, example).is_ok(), "{example}");
    }
    for off_board in ["p1", "8,1"] {
        assert!(error_for(15, off_board).contains("change the rules' `size`"), "{off_board}");
        assert!(read(17, off_board).is_ok(), "{off_board}");
    }
}

#[test]
fn either_form_of_opening_file_gives_the_same_games() {
    let sandbox = Sandbox::with_ladder(
        "game = 'gomoku'\n[rules]\nsize = 20\n[openings]\nfile = 'book.txt'\n\
         [[rung]]\nbot = 'random'\n[[rung]]\nnodes = 300\n\
         [bar]\nscore = 0.6\nrule = 'observed'\ngames = 4",
    );
    let moves_of_games = |book: &str, folder: &str| -> Vec<String> {
        sandbox.write("book.txt", book);
        sandbox.rungs(&format!("run ladder.toml --out {folder}")).exits(0);
        let games = sandbox.rows(&format!("{folder}/games.csv"));
        games.iter().map(|game| game["moves"].clone()).collect()
    };
    let from_pos = moves_of_games("s8q7\r\nb7d6e6 # three\r\n", "pos");
    let from_offsets = moves_of_games("8,-3, 6,-4\n\n-9,-4, -7,-5, -6,-5", "offset");
    assert_eq!(from_pos.len(), 4);
    assert_eq!(from_pos, from_offsets);

    sandbox.write("book.txt", "s8q7\nb7d6u6\n");
    sandbox.rungs("run ladder.toml --out bad").exits(2).says("book.txt:2:5").says("`u6` is off");
    sandbox.write("book.txt", "0,0, 1,1, 0,0\n");
    sandbox.rungs("run ladder.toml --out bad").exits(2).says("book.txt:1:11").says("a stone there");
}

#[test]
fn the_position_command_applies_the_rules() {
    let sandbox = Sandbox::new();
    let position = |flags: &str| sandbox.rungs(&format!("position --game gomoku {flags}"));
    assert_eq!(position("--rules size=5 --perft 3 --json").json()["perft"], 25 * 24 * 23);
    position("--rules size=5 --start a1 --moves b1")
        .says("1 X O . . . a b c d e a1b1 Black to move");
    position("--start a1a2b1b2c1c2d1d2 --moves e1").exits(0).says("Black wins by five");
    position("--rules rule=renju --start f8a1g8a3h9a5h10a7 --moves h8")
        .exits(2)
        .says("double three");
    position("--rules size=23").exits(2).says("from 5 to 22");
    position("--rules rule=renzu").exits(2).says("did you mean `renju`?");
}
