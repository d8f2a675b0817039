use encoding_rs::GBK;

use crate::support::{Ran, Sandbox};

const ENDING: &str = "3k5/9/9/9/9/9/9/9/R8/4K4 b - - 0 9";

/// Plays two pairs of short games from a book, and returns their rows' `opening` and `moves`.
fn play(sandbox: &Sandbox, book: &[u8]) -> (Ran, Vec<[String; 2]>) {
    sandbox.write("book", book);
    sandbox.write(
        "match.toml",
        "game = 'xiangqi'\ngames = 4\nopenings.file = 'book'\n\
         adjudication.max_moves = 1\nengine = [{ nodes = 1 }, { nodes = 2 }]",
    );
    let _ = std::fs::remove_dir_all(sandbox.path("out"));
    let ran = sandbox.rungs("match match.toml --out out");
    let rows = if ran.status == Some(0) { sandbox.rows("out/games.csv") } else { Vec::new() };
    (ran, rows.iter().map(|row| ["opening", "moves"].map(|key| row[key].clone())).collect())
}

#[test]
fn a_pgn_book_is_played_and_the_output_pgn_is_a_valid_book() {
    let book = format!(
        "[Game \"Chinese Chess\"]\n[Red \"许银川\"]\n[Format \"ICCS\"]\n\
         1. H2-E2 {{中炮对屏风马}} H9-G7 (1... 炮８平５)\n2. h0g2\n1-0\n\n\
         [FEN \"{ENDING}\"]\n9... D9-D8 10. A1-A2 *\n"
    );
    let sandbox = Sandbox::new();
    let (ran, games) = play(&sandbox, &GBK.encode(&book.replace('\n', "\r\n")).0);
    ran.exits(0);
    assert_eq!(games[0][0], "startpos moves h2e2 h9g7 h0g2");
    assert_eq!(games[2][0], format!("{ENDING} moves d9d8 a1a2"));

    let ours = sandbox.read("out/games.pgn");
    let (ran, again) = play(&sandbox, &ours.as_bytes()[ours.find("\n\n[").unwrap()..]);
    ran.exits(0);
    assert_eq!([&again[0][0], &again[2][0]], [&games[1].join(" "), &games[2].join(" ")]);
}

#[test]
fn the_error_names_an_unsupported_notation_or_game() {
    for (book, place, phrase) in [
        ("[Format \"Chinese\"]\n1. 炮二平五 马８进７", "2:4", "`炮二平五` is in Chinese notation"),
        ("1. h2e2 H8+7", "1:9", "`H8+7` is in WXF notation"),
        ("1. C2.5", "1:4", "is in WXF notation"),
        ("1. 2825 8979 *", "1:4", "`2825` is in WXF notation"),
        ("1. h2e2 h9g7 3. h0g2", "1:17", "numbered 3, but move 2 was expected"),
        ("[Variant \"janggi\"] *", "1:11", "this game is not xiangqi"),
    ] {
        let (ran, _) = play(&Sandbox::new(), book.as_bytes());
        ran.exits(2).says(phrase).says(&format!("book:{place}"));
    }
}
