//! Tests of the SGF reader, and of the openings that it makes.

use std::io::Cursor;

use super::*;
use crate::game_api::{Game, HookTable, Referee, RefereeOf, Settings};
use crate::games::go::Go;
use crate::games::gomoku::{self, Gomoku};
use crate::text::mutate::mutants;

const SAMPLES: [&str; 3] = [
    "From: a mail\n\n(;FF[4]GM[1]SZ[9]PB[a \\] b]C[(;B[aa\\])]\n;B[ee](;W[cc];B[](;W[gg])(;W[tt]))(;W[dd]))\n",
    "(;SiZe[9]AddBlack[aa:bb] [ee]AW[cc]AE[aa]PL[W];W[gg];W[gf])(;SZ[9:9];B[cd]C[象])",
    "(;SZ[9]HA[2]AB[cg][gc];W[ee];B[])",
];

fn go(handicap: u8) -> RefereeOf<Go> {
    let given = [("size".to_owned(), 9.into()), ("handicap".to_owned(), handicap.into())];
    let rules = Go::rules(&mut Settings::stored(&given.into(), &Default::default())).unwrap();
    RefereeOf::new(rules, Vec::new()).with_hooks(HookTable::built_in())
}

fn openings(text: &str, referee: &dyn Referee, plies: u32) -> Result<Vec<String>> {
    let board = Board::of(referee).unwrap();
    games(text).map(|record| board.opening(&record?, plies)).collect()
}

/// The opening of a game on 9x9 with these `properties`.
fn opening(properties: &str, handicap: u8, plies: u32) -> Result<String> {
    Ok(openings(&format!("(;SZ[9]{properties})"), &go(handicap), plies)?.remove(0))
}

#[test]
fn the_main_line_is_the_first_variation_at_each_branch() {
    assert_eq!(openings(SAMPLES[0], &go(0), 9).unwrap(), ["startpos moves E5 C7 pass G3"]);
    assert_eq!(openings(SAMPLES[0], &go(0), 2).unwrap(), ["startpos moves E5 C7"]);
    let record = games(SAMPLES[0]).next().unwrap().unwrap();
    assert_eq!(record.get("PB").unwrap().text(), "a ] b");
    assert_eq!(Property { name: "PB", raw: " a\\\nb\nc\\\\" }.text(), "ab c\\");
}

#[test]
fn stones_that_are_set_up_become_moves_and_passes() {
    let read = openings(SAMPLES[1], &go(0), 9).unwrap();
    assert_eq!(read, ["A8,pass,B8,pass,B9,C7,E5 moves G3 pass G4", "startpos moves C6"]);
    assert_eq!(opening("AW[aa][bb]", 0, 9).unwrap(), "pass,A9,pass,B8");
    assert_eq!(opening(";W[aa]", 0, 9).unwrap(), "pass moves A9");
    assert_eq!(opening("AB[aa][bb];W[cc]", 0, 0).unwrap(), "A9,pass,B8");
}

#[test]
fn under_a_handicap_a_game_has_that_many_stones_or_none() {
    assert_eq!(opening("HA[2]AB[aa][gc];W[ee]", 2, 9).unwrap(), "A9,pass,G7 moves E5");
    assert_eq!(opening("HA[2];W[ee]", 2, 9).unwrap(), "startpos moves E5");
    for other in ["AB[aa][gc][cc];W[ee]", ";B[ee]", "AB[aa][gc]PL[B]"] {
        assert!(opening(other, 2, 9).is_err(), "{other}");
    }
}

#[test]
fn gomoku_has_its_own_points() {
    let referee = RefereeOf::<Gomoku>::new(gomoku::Rules::default(), Vec::new());
    let read = openings("(;GM[4]SZ[15];B[hh];W[ia])", &referee, 9).unwrap();
    assert_eq!(read, ["startpos moves h8 i15"]);
}

#[test]
fn a_fault_is_named_with_its_place() {
    let cases = [
        ("(;SZ[9];B[ee]", "no `)`", 1),
        ("(;SZ[9]C[a", "no `]`", 9),
        ("(;SZ[9]C[a]b c])", "`b` has no value", 12),
        ("(;SZ[9];B[ee](;SZ[9];B[cc]))", "another game begins", 16),
        ("(;SZ[9]);B[ee])", "outside any game", 9),
        ("(;SZ[13])", "size 13, not 9", 6),
        ("(;B[ee])", "size 19, not 9", 1),
        ("(;GM[2]SZ[9])", "another game", 6),
        ("(;SZ[9];B[ej])", "no point", 11),
        ("(;SZ[9];B[ee];W[ee])", "not empty", 17),
        ("(;SZ[9];B[ee];AB[aa];W[cc])", "before the first move", 18),
        ("(;SZ[9]AB[ab][ba]AW[aa])", "suicide", 1),
    ];
    for (text, phrase, column) in cases {
        let error = openings(text, &go(0), 9).unwrap_err().within("book", text).to_string();
        assert!(error.contains(phrase), "{text}: {error}");
        assert!(error.contains(&format!("book:1:{column}")), "{text}: {error}");
    }
}

#[test]
fn nesting_has_no_limit_and_values_have_one() {
    let nested = format!("(;SZ[9]{}{})", "(;C[]".repeat(200_000), ")".repeat(200_000));
    assert_eq!(openings(&nested, &go(0), 9).unwrap(), ["startpos"]);
    let long = format!("(;C{})", "[]".repeat(MAX_VALUES + 1));
    assert!(games(&long).next().unwrap().unwrap_err().message().contains("1,000,000 values"));
}

#[test]
fn games_that_straddle_the_blocks_of_a_stream_are_read_once() {
    let text = "(;PB[a]C[one\n(;two\\]\n]\n;B[aa]\n)\n".repeat(20_000);
    let mut games = 0;
    let stream = Stream::new("games".to_owned(), Box::new(Cursor::new(text)));
    scan(stream, |record| {
        assert_eq!(record.properties.len(), 3);
        games += 1;
        Ok(())
    })
    .unwrap();
    assert_eq!(games, 20_000);
}

#[test]
fn sgf_is_told_from_other_formats() {
    assert!(SAMPLES.into_iter().all(is_sgf));
    for other in ["[White \"a\"]\n{\n(;B[aa])}", "a,b,1,(;B[aa])", "(;-),b,1", "D4,Q16", ""] {
        assert!(!is_sgf(other), "{other}");
    }
}

#[test]
fn a_damaged_file_gives_playable_openings_or_an_error() {
    let referees = [go(0), go(2)];
    let mut read = 0;
    let mut refused = 0;
    for (text, referee) in mutants(&SAMPLES, 8000).zip(referees.iter().cycle()) {
        is_sgf(&text);
        match openings(&text, referee, 5) {
            Ok(openings) => {
                read += openings.len();
                assert!(openings.iter().all(|opening| referee.set_up(opening).is_ok()), "{text}");
            }
            Err(error) => {
                refused += 1;
                assert!(error.within("book", &text).place().is_some(), "{text}");
            }
        }
    }
    assert!(read > 500 && refused > 500, "{read} read, {refused} refused");
}
