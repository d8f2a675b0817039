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
fn the_error_names_a_wrong_move_or_game() {
    for (book, place, phrase) in [
        ("[Format \"Chinese\"]\n1. 炮二平五 马８进５", "2:9", "`马８进５` is illegal"),
        ("1. C2.5 R5+1", "1:9", "has no such chariot"),
        ("1. 2825 8979 *", "1:4", "nor Chinese notation or WXF"),
        ("1. h2e2 h9g7 3. h0g2", "1:17", "numbered 3, but move 2 was expected"),
        ("[Variant \"janggi\"] *", "1:11", "this game is not xiangqi"),
    ] {
        let (ran, _) = play(&Sandbox::new(), book.as_bytes());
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
        for bytes in [book.into(), GBK.encode(book).0.into_owned()] {
            let (ran, games) = play(&Sandbox::new(), &bytes);
            ran.exits(0);
            assert_eq!(games[0][0], expected);
        }
    }
}

#[test]
fn checks_beyond_no_capture_checks_do_not_count_towards_the_draw() {
    let moves = "a0a9 f9f8 a9a8 f8f7 a8a7 f7f8 a7f7 f8e8 f7e7 e8f8 e7e8 f8f9 e8e9 f9f8 e9f9 f8e8 \
                 f9e9 e8f8 e9e8 f8f7 e8f8 f7e7 f8e8 e7f7";
    let position = |rules: &str| {
        let start = "5k3/9/9/9/9/9/9/9/9/R2K5 w - - 96 60";
        Sandbox::new()
            .rungs(&format!("position --game xiangqi {rules} --start '{start}' --moves {moves}"))
    };
    position("").says("Drawn by no-capture");
    position("--rules no_capture_checks=10").says(" w - - 116 72").says("Red to move");
}
