//! Opening books of chess, in PGN and EPD.

use rungs::games::chess::{Chess, Rules, Variant};
use rungs::{Game, Rng};

use super::{START, rules_with};
use crate::support::{Ran, Sandbox};

const ENDING: &str = "4k3/8/8/8/8/8/4P3/R3K3";

const PGN: &str = r#"% An escaped line.
[Event "The \"Open\" [A]"]
[Result "1-0"]

1. e4 {best by test; [%clk 0:03:00] (really} e5!? 2.Nf3 $1 (2. f4 {)} exf4 (2... d5) 3. Nf3)
2... Nc6 ; to the end of the line {
3. Bb5 +- a6 4. O-O 1-0

[Event "Set up"]
[SetUp "1"]
[FEN "4k3/8/8/8/8/8/4P3/R3K3 b Q - 3 20"]

20... Kf7 21. O-O-O*

[Event "Unfinished"]

1. d4 Nf6 2. d5 e5 3. dxe6 e.p.

[FEN "4k3/8/8/8/8/8/4P3/R3K3 w - - 0 1"]

*
1. c4
1. Nf3 Nf6 2. Ng1 Ng8
"#;

/// The openings that `book` gives when it is read through the library.
fn openings(rules: &Rules, book: &str) -> rungs::Result<Vec<String>> {
    let mut openings = Vec::new();
    let mut add = |opening: &str| {
        // `read_book` leaves it to `add` to check a position without moves, as the referee does.
        if opening != "startpos" && !opening.contains(" moves ") {
            Chess::read_position(rules, opening)?;
        }
        openings.push(opening.to_owned());
        Ok(())
    };
    Chess::read_book(rules, book, &mut add)?;
    Ok(openings)
}

/// A sandbox with a ladder that plays `pairs` pairs from `book`, in order. The file name does not
/// reveal the book's format.
fn with_book(book: &str, pairs: usize) -> Sandbox {
    let sandbox = Sandbox::with_ladder(&format!(
        "game = 'chess'\n[[rung]]\nnodes = 1\n[[rung]]\nnodes = 500\n\
         [bar]\nscore = 0.55\nrule = 'observed'\ngames = {}\n\
         [openings]\nfile = 'book.txt'\norder = 'sequential'",
        2 * pairs
    ));
    sandbox.write("book.txt", book);
    sandbox
}

fn run(sandbox: &Sandbox) -> Ran {
    sandbox.rungs("run ladder.toml --out run")
}

/// Checks that a run from `book` plays the `expected` openings, and replays.
#[track_caller]
fn check_played(book: &str, expected: &[&str]) {
    let sandbox = with_book(book, expected.len());
    run(&sandbox).exits(0);
    let rows = sandbox.rows("run/games.csv");
    let played: Vec<&String> = rows.iter().step_by(2).map(|row| &row["opening"]).collect();
    assert_eq!(played, expected);
    sandbox.rungs("replay run").exits(0);
}

#[test]
fn a_pgn_book_is_played_with_its_history() {
    let expected = [
        "startpos moves e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 e1g1",
        &format!("{ENDING} b Q - 3 20 moves e8f7 e1c1"),
        "startpos moves d2d4 g8f6 d4d5 e7e5 d5e6",
        &format!("{ENDING} w - - 0 1"),
        "startpos moves c2c4",
        "startpos moves g1f3 g8f6 f3g1 f6g8",
    ];
    check_played(&format!("\u{feff}{}", PGN.replace('\n', "\r\n")), &expected);
}

#[test]
fn an_epd_book_is_played() {
    let book = format!(
        "# A comment.\n\n{ENDING} w - -\n{ENDING} b Q - 4 9 # another\n\
         {ENDING} w Q - bm Ra8#; c0 \"a # b; hmvc 9\"; hmvc 7; fmvn 30;\n\
         {ENDING} b - - 1 2;D1 5 ;D2 80\n{ENDING} b Q - id \"no semicolon\"\n\
         startpos moves e4 c7c5 # Sicilian\n{ENDING} w Q - moves O-O-O\n"
    );
    let tails = ["w - -", "b Q - 4 9", "w Q - 7 30", "b - - 1 2", "b Q -"];
    let mut expected = tails.map(|tail| format!("{ENDING} {tail}")).to_vec();
    expected.extend(["startpos moves e2e4 c7c5".into(), format!("{ENDING} w Q - moves e1c1")]);
    check_played(&book, &expected.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_960_game_castles_onto_its_rook() {
    let fen = "rk5r/8/8/8/8/8/8/RK5R w HAha - 0 1";
    let book = format!("[Variant \"Chess960\"]\n[FEN \"{fen}\"]\n1. O-O O-O-O *");
    let read = openings(&rules_with(Variant::Chess960), &book).unwrap();
    assert_eq!(read, [format!("{fen} moves b1h1 b8a8")]);

    let sandbox = with_book(&book, 1);
    run(&sandbox).exits(2).says("book.txt:1:11").says("set `variant = \"960\"`");
    sandbox.edit("ladder.toml", "[bar]", "[rules]\nvariant = \"960\"\n[bar]");
    run(&sandbox).exits(0);
}

#[test]
fn a_bad_book_is_refused_with_its_line_and_column() {
    let epd = |tail: &str| format!("{START}\n{ENDING} {tail}");
    let pgn = |game: &str| format!("1. e4 *\n{game}");
    let cases = [
        (epd("w K -"), 26, "no rook for it"),
        (epd("w -"), 1, "no en passant field"),
        (epd("w - - e2e4 e8e7"), 30, "`e2e4` starts an operation that never ends"),
        (epd("w - - bm e4; moves e4"), 37, "`moves` is not an EPD operation"),
        (epd("w - - id \"open;"), 33, "this quotation never ends"),
        (epd("w - - hmvc x;"), 35, "`x` is not a move counter"),
        (epd("w - - hmvc 100;"), 1, "over already, by fifty-moves"),
        (epd("w - - moves e4 e5"), 39, "e5 is illegal"),
        (pgn("1. e4 e5 2. Ke3 *"), 13, "Ke3 is illegal"),
        (pgn("1. e4 -- 2. d4 *"), 7, "`--` is not a chess move"),
        (pgn("1. e4 e5 3. Nf3 *"), 13, "numbered 3, but move 2 was expected"),
        (pgn("1. f3 e5 2. g4 Qh4# 3. a3"), 24, "after the game ended by checkmate"),
        (pgn("1. d4 {open\n[Event \"b\"]\n1. c4 {shut} *"), 7, "this comment never ends"),
        (pgn("1. d4 (1. c4\n[Event \"b\"]\n1. c4 ) *"), 7, "this variation never ends"),
        (pgn("1. d4 ) d5 *"), 7, "has no matching `(`"),
        (pgn("1. d4 } d5 *"), 7, "unexpected `}`"),
        (pgn("1-0"), 1, "this result has no game before it"),
        (pgn("[Event \"a\" [Site \"b\"]"), 1, "this tag is malformed"),
        (pgn("[SetUp \"1\"] 1. d4"), 9, "has no `FEN` tag"),
        (pgn("[FEN \"a\"] [FEN \"b\"]"), 17, "two `FEN` tags"),
        (pgn("[FEN \"8/8/8/8/8/8/8/4K3 w - -\"] *"), 7, "Black has no king"),
        (pgn("[Variant \"Atomic\"] 1. d4"), 11, "is not standard chess or 960"),
    ];
    for (book, column, expected) in cases {
        let sandbox = with_book(&book, 1);
        run(&sandbox).exits(2).says(expected).says(&format!("book.txt:2:{column}"));
        assert!(!sandbox.path("run").exists());
    }

    let mate = "1. f3 e5 2. g4 Qh4# 0-1";
    run(&with_book(mate, 1)).exits(2).says("over already, by checkmate").says("`plies`");
    run(&with_book(&pgn(mate), 1)).exits(0).says("1 opening whose moves end the game");
    run(&with_book("{ Only a comment. }", 1)).exits(2).says("the book holds no opening");
}

#[test]
fn plies_cuts_an_opening_that_goes_on_after_mate() {
    let sandbox = with_book("1. f3 e5 2. g4 Qh4# 3. a3", 1);
    run(&sandbox).exits(2).says("cut every opening short with `plies`");
    sandbox.edit("ladder.toml", "[openings]", "[openings]\nplies = 2");
    run(&sandbox).exits(0);
}

#[test]
fn following_the_advice_about_a_book_makes_it_readable() {
    // A book that is refused, the advice, and the part of the book to replace in following it.
    let unmarked_moves = format!("{ENDING} w - - e4 Kd7");
    let cases = [
        (&*unmarked_moves, "write `moves` after the position", "e4", "moves e4"),
        (&*unmarked_moves, "end each operation with `;`", "e4 Kd7", "bm e4;"),
        ("1. e4 e5 1. d4 d5", "end the previous game with `*`", "e5", "e5 *"),
        ("[SetUp \"1\"] 1. d4", "remove `SetUp`", "[SetUp \"1\"] ", ""),
        ("1. d4 {open d5", "close it with `}`", "open", "open}"),
        ("1. d4 (1. c4 d5", "close it with `)`", "c4", "c4)"),
        ("[Event\n\"Final\"] 1. d4", "write a tag on one line", "\n", " "),
    ];
    let rules = Rules::default();
    for (book, advice, old, new) in cases {
        let error = openings(&rules, book).unwrap_err().to_string();
        assert!(error.contains(advice), "{book}: {error}");
        assert!(!openings(&rules, &book.replace(old, new)).unwrap().is_empty(), "{book}");
    }
}

/// `book` after one to three edits, and in one case of three also cut short.
fn damage(book: &str, rng: &mut Rng) -> String {
    let alphabet: Vec<char> = "[]{}()\"\\;%#$*.…-01 \n\nKex象\u{feff}".chars().collect();
    let mut characters: Vec<char> = book.chars().collect();
    for _ in 0..=rng.below(3) {
        let start = rng.below(characters.len() as u64) as usize;
        let end = (start + rng.below(4) as usize).min(characters.len());
        let inserted: Vec<char> =
            (0..rng.below(3)).map(|_| *rng.pick(&alphabet).unwrap()).collect();
        characters.splice(start..end, inserted);
    }
    characters.truncate(rng.below(3 * characters.len() as u64) as usize);
    characters.into_iter().collect()
}

#[test]
fn a_damaged_book_is_refused_or_read_as_legal_openings() {
    let epd = format!("{ENDING} w Q - bm Ra8#; id \"a;b\"; hmvc 3;\nstartpos moves e4 # c\n");
    let rules = Rules::default();
    let mut rng = Rng::new(1);
    let mut read = 0;
    for round in 0..20_000 {
        let book = if round % 4 == 0 { &epd } else { PGN };
        let Ok(openings) = openings(&rules, &damage(book, &mut rng)) else {
            continue;
        };
        read += 1;
        for opening in openings {
            let opening = opening.replace("startpos", START);
            let (fen, moves) = opening.split_once(" moves ").unwrap_or((&opening, ""));
            assert_eq!(super::play(fen, moves).plies() as usize, moves.split_whitespace().count());
        }
    }
    assert!((2_000..18_000).contains(&read), "{read}");
}

#[test]
fn a_large_book_is_read_with_or_without_line_breaks() {
    for separator in ["\n", " "] {
        let book = format!("[Event \"a\"]{separator}1. e4 {{b}} (1. d4) *{separator}");
        assert_eq!(openings(&Rules::default(), &book.repeat(100_000)).unwrap().len(), 100_000);
    }
    let nested = format!("1. e4 {}{} e5", "(".repeat(500_000), ")".repeat(500_000));
    assert_eq!(openings(&Rules::default(), &nested).unwrap(), ["startpos moves e2e4 e7e5"]);
}
