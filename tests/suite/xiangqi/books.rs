//! Xiangqi opening books in PGN, with moves in ICCS, Chinese notation and WXF.

use encoding_rs::GBK;

use crate::support::{Ran, Sandbox};

const ENDING: &str = "3k5/9/9/9/9/9/9/9/R8/4K4 b - - 0 9";

/// Runs a match of two pairs of short games from a book, into the folder `out`.
fn run_match(sandbox: &Sandbox, book: &[u8]) -> Ran {
    sandbox.write("book", book);
    sandbox.write(
        "match.toml",
        "game = 'xiangqi'\ngames = 4\nopenings.file = 'book'\n\
         adjudication.max_moves = 1\nengine = [{ nodes = 1 }, { nodes = 2 }]",
    );
    let _ = std::fs::remove_dir_all(sandbox.path("out"));
    sandbox.rungs("match match.toml --out out")
}

/// A row of `games.csv`.
struct PlayedGame {
    opening: String,
    moves: String,
}

/// The four games of a match from a valid book.
fn play(sandbox: &Sandbox, book: &[u8]) -> Vec<PlayedGame> {
    run_match(sandbox, book).exits(0);
    let rows = sandbox.rows("out/games.csv");
    rows.iter()
        .map(|row| PlayedGame { opening: row["opening"].clone(), moves: row["moves"].clone() })
        .collect()
}

fn in_gbk(text: &str) -> Vec<u8> {
    let (bytes, ..) = GBK.encode(text);
    bytes.into_owned()
}

#[test]
fn a_pgn_book_is_played_and_the_output_pgn_is_a_valid_book() {
    let book = format!(
        "[Game \"Chinese Chess\"]\n[Red \"许银川\"]\n[Format \"ICCS\"]\n\
         1. H2-E2 {{中炮对屏风马}} H9-G7 (1... 炮８平５)\n2. h0g2\n1-0\n\n\
         [FEN \"{ENDING}\"]\n9... D9-D8 10. A1-A2 *\n"
    );
    let sandbox = Sandbox::new();
    let games = play(&sandbox, &in_gbk(&book.replace('\n', "\r\n")));
    assert_eq!(games[0].opening, "startpos moves h2e2 h9g7 h0g2");
    assert_eq!(games[2].opening, format!("{ENDING} moves d9d8 a1a2"));

    // Without its first game, the output starts with one game from each of the two openings.
    let output = sandbox.read("out/games.pgn");
    let second_game = output.find("\n\n[").unwrap();
    let again = play(&sandbox, &output.as_bytes()[second_game..]);
    assert_eq!(again[0].opening, format!("{} {}", games[1].opening, games[1].moves));
    assert_eq!(again[2].opening, format!("{} {}", games[2].opening, games[2].moves));
}

#[test]
fn the_error_names_a_wrong_move_or_game() {
    for (book, place, phrase) in [
        ("[Format \"Chinese\"]\n1. 炮二平五 马８进５", "2:9", "`马８进５` is illegal"),
        ("1. C2.5 R5+1", "1:9", "has no such chariot"),
        ("1. 2825 8979 *", "1:4", "nor Chinese notation or WXF"),
        ("1. h2e2 h9g7 3. h0g2", "1:17", "numbered 3, but move 2 was expected"),
        ("[Variant \"janggi\"] *", "1:11", "this game is not xiangqi"),
    ] {
        let ran = run_match(&Sandbox::new(), book.as_bytes());
        ran.exits(2).says(phrase).says(&format!("book:{place}"));
    }
}

#[test]
fn chinese_notation_and_wxf_give_the_same_opening_as_iccs() {
    let expected = "startpos moves h2e2 h9g7 e2e6 g7e6 b2b4 i9h9 a0a1 h9h8 a1i1 a9a7 i1h1";
    for book in [
        "1. 炮二平五 马８进７ 2. 炮五进四 马７进５ 3. 炮八进二 车９平８ 4. 车九进一 车８进１\n\
         5. 车九平一 车１进２ 6. 前车平二 *",
        "1．炮二平五 馬8進7 2．炮五進四 馬7進5 3．炮八進二 車9平8 4．俥九進一 車8進1\n\
         5．俥九平一 車1進2 6．前俥平二",
        "1. C2.5 H8+7 2. C5+4 N7+5 3. C8+2 R9=8 4. R9+1 r8+1 5. R9.1 R1+2 6. +R.2 *",
    ] {
        for bytes in [book.as_bytes(), &in_gbk(book)] {
            let games = play(&Sandbox::new(), bytes);
            assert_eq!(games[0].opening, expected);
        }
    }
}
