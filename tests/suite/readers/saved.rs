//! However a file was saved or spelt, it declares the same run.

use encoding_rs::{GBK, WINDOWS_1252};
use serde_json::Value;

use crate::support::{Ran, Sandbox, source};

const LADDER: &str = r#"game = "chess"
[rules]
variant = "960"
[adjudication]
max_moves = 1
[[rung]]
name = "NAME"
nodes = 10
[[rung]]
name = "Top"
nodes = 6000
[bar]
score = 0.6
rule = "observed"
games = 2
"#;

/// Plays `ladder.toml` afresh, and returns the hash of its run and its summary.
#[track_caller]
fn played(sandbox: &Sandbox) -> ((Value, String), Ran) {
    let _ = std::fs::remove_dir_all(sandbox.path("out"));
    let ran = sandbox.rungs("run ladder.toml --out out");
    assert!(matches!(ran.status, Some(0 | 1)), "{}", ran.stderr);
    let manifest: Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    ((manifest["id"].clone(), sandbox.read("out/summary.json")), ran)
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn every_encoding_is_the_same_run_and_a_guess_is_named() {
    for (name, legacy, label) in [("初级", GBK, "GBK"), ("Müller", WINDOWS_1252, "Latin-1")] {
        let text = LADDER.replace("NAME", name);
        let (sandbox, marked) = (Sandbox::with_ladder(&text), format!("\u{feff}{text}"));
        let (expected, _) = played(&sandbox);
        assert!(expected.1.contains(name));
        for (bytes, guess) in [
            (marked.replace('\n', "\r\n").into_bytes(), None),
            (text.replace('\n', "\r").into_bytes(), None),
            (utf16(&marked, u16::to_le_bytes), None),
            (utf16(&marked, u16::to_be_bytes), None),
            (utf16(&text, u16::to_le_bytes), Some("UTF-16LE")),
            (legacy.encode(&text).0.into_owned(), Some(label)),
        ] {
            sandbox.write("ladder.toml", bytes);
            let (found, ran) = played(&sandbox);
            assert_eq!(found, expected);
            assert_eq!(
                ran.stderr.matches("guessed-encoding").count(),
                usize::from(guess.is_some())
            );
            assert!(guess.is_none_or(|guess| ran.mentions(&format!("was read as {guess}."))));
        }
    }
    let sandbox = Sandbox::with_ladder("");
    sandbox.write("ladder.toml", ["# 象棋大师\nname = \"".as_bytes(), b"\xe9\""].concat());
    sandbox.rungs("run ladder.toml").exits(2).says("not UTF-8 text").says("ladder.toml:2:9");
}

#[test]
fn every_spelling_is_the_same_run() {
    let sandbox = Sandbox::with_ladder(LADDER);
    let (expected, _) = played(&sandbox);
    for text in [
        LADDER.to_uppercase().replace("TOP", "Top"),
        LADDER
            .replace("\"960\"", "\" Chess960 \"")
            .replace("6000", "\"6k\"")
            .replace("0.6", "'60 %'"),
        LADDER.replace("\"960\"", "960").replace("6000", "6e3").replace("0.6", "'0,6'"),
        LADDER.replace("6000", "6_000").replace('\n', " # note\n\n \t"),
    ] {
        sandbox.write("ladder.toml", &text);
        assert_eq!(played(&sandbox).0, expected, "{text}");
    }
}

#[test]
fn a_title_above_a_ladder_is_passed_over_unless_it_may_be_a_key() {
    let sandbox = Sandbox::with_ladder(LADDER);
    let (expected, _) = played(&sandbox);
    for title in ["Our levels: v2 (2024)", "象棋 难度", "Speed ladder"] {
        sandbox.write("ladder.toml", format!("\n# note\n {title}\n{LADDER}"));
        let (found, ran) = played(&sandbox);
        assert_eq!(found, expected);
        ran.says(&format!("warning[skipped-title]: In ladder.toml, `{title}`"));
    }
    for top in ["seed 3", "Sede: 3", "name: mine", "--seed 3", "bar.score 0.9", "Title\nSubtitle"] {
        sandbox.write("ladder.toml", format!("{top}\n{LADDER}"));
        sandbox.rungs("run ladder.toml").exits(2).says("ladder.toml:1:");
    }
}

#[test]
fn what_is_ambiguous_or_not_toml_is_named() {
    for (old, new, phrase) in [
        ("6000", "6.000", "no comma or point for thousands"),
        ("6000", "\"6,000\"", "no comma or point for thousands"),
        ("0.6", "0,6", "a fraction with a point"),
        ("0.6", "0.6;", "remove the mark at the end"),
        ("0.6", "0.6 // the bar", "a comment starts with `#`"),
        ("\"Top\"", "“Top”", "(U+201C)"),
        ("\"Top\"", "\"C:\\Users\"", "single quotes"),
        ("[rules]", "My rules\n[rules]", "`#` before a title"),
        ("nodes = 10", "nodes = 10\nNodes = 20", "`nodes` is here twice"),
    ] {
        let sandbox = Sandbox::with_ladder(&LADDER.replace(old, new));
        sandbox.rungs("run ladder.toml").exits(2).says(phrase);
    }
}

#[cfg(unix)]
#[test]
fn a_programs_options_keep_their_case() {
    let sandbox = Sandbox::new();
    let script = r#"while read -r line; do echo "$line" >> asked; echo "${line%%,*},\"winner\":\"draw\"}"; done"#;
    sandbox.write("driver.sh", script);
    sandbox.write(
        "match.toml",
        "GAME = 'driver'\nGames = 2\nDriver = { CMD = 'sh', Args = ['driver.sh'] }\n\
         Engine = [{ Nodes = 1, Options = { Style = { inDepth = 'Bold' } } }, { Nodes = 2 }]",
    );
    sandbox.rungs("match match.toml").exits(0);
    let flags =
        "--driver CMD=sh Args=driver.sh --engine NODES=1 Option.OwnBook=true --engine nodes=2";
    sandbox.rungs(&format!("match --game driver --games 2 {flags}")).exits(0);
    let asked = sandbox.read("asked");
    assert!(
        asked.contains(r#"{"Style":{"inDepth":"Bold"}}"#) && asked.contains(r#"{"OwnBook":true}"#)
    );
}

#[test]
fn books_and_piece_points_may_be_untidy() {
    let sandbox = Sandbox::with_ladder(
        "game = 'xiangqi'\nopenings = { file = 'book', order = 'sequential' }\nadjudication.max_moves = 4\n\
         rung = [{ nodes = 10 }, { nodes = 99, piece_points = 'points' }]\n\
         bar = { score = 0.6, rule = 'observed', games = 4 }",
    );
    let fen = "rnbakabnr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C2B2C1/9/RNBAKA1NR b - -";
    let points = std::fs::read_to_string(source("tests/data/format-1/points.json")).unwrap();
    sandbox.write("points", &points);
    sandbox.write("book", format!("startpos moves h2e2\n{fen} 1 5\n"));
    let expected = played(&sandbox).0;

    let book = format!(
        "\u{feff}; Mine\r\n\r\n STARTPOS\tMoves  H2-E2 ;\r\n// Next\r\n{fen} id \"x\"; hmvc 1; fmvn 5;"
    );
    sandbox.write("book", utf16(&book, u16::to_le_bytes));
    assert_eq!(played(&sandbox).0, expected);

    let untidy = points.to_uppercase().replace("0}", "0, /* 卒 */ } // end\n").replace("0]", "0,]");
    sandbox.write("points", GBK.encode(&format!("我的分值\n# Tuned\n{untidy}")).0);
    let (found, ran) = played(&sandbox);
    ran.says("points is not UTF-8").says("In points, `我的分值` was taken for a title");
    assert_eq!(found, expected);
    sandbox.write("points", format!("Points [v2]\n{points}"));
    assert_eq!(played(&sandbox).0, expected);
    for above in ["\"red_base_offsets\": 5,\n".to_owned(), "Title\n".repeat(11)] {
        sandbox.write("points", above + &points);
        sandbox.rungs("run ladder.toml").exits(2).says("points:1:");
    }
    sandbox.write("points", &points);

    sandbox.write("points", points.replace("\"horse\": 270", "\"hrose\": 270"));
    sandbox.rungs("run ladder.toml").exits(2).says("did you mean `horse`?");
}

#[test]
fn piece_points_keep_the_hash_of_their_stored_run() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/format-1"), ".");
    let sorted: Value = serde_json::from_str(&sandbox.read("points.json")).unwrap();
    sandbox.write("points.json", format!("{sorted:#}"));
    sandbox.rungs("run ladder.toml --out out");
    let stored = std::fs::read_to_string(source("tests/data/format-1/run/manifest.json")).unwrap();
    let id = |manifest: &str| serde_json::from_str::<Value>(manifest).unwrap()["id"].clone();
    assert_eq!(id(&sandbox.read("out/manifest.json")), id(&stored));
}

#[test]
fn a_title_above_a_book_is_passed_over_unless_it_may_be_an_opening() {
    for (game, book, mistyped) in [
        ("chess", "[Event \"a\"]\n1. e4 *", "Sicilian e4 c5"),
        ("chess", "1. e4", "e9 e5"),
        ("xiangqi", "startpos moves h2e2", "stratpos"),
        ("gomoku", "0,0, 1,1", "h8 i9 oops"),
        ("battleship", "startpos", "fleet a1-e1"),
    ] {
        let sandbox = Sandbox::with_ladder(&format!(
            "game = '{game}'\nopenings.file = 'book'\nadjudication.max_moves = 2\n\
             rung = [{{ nodes = 1 }}, {{ nodes = 2 }}]\n\
             bar = {{ score = 0.6, rule = 'observed', games = 2 }}"
        ));
        sandbox.write("book", book);
        let (expected, ran) = played(&sandbox);
        assert!(!ran.mentions("title"));
        sandbox.write("book", format!("开局 2024\n# note\n\n My book, v2\n=====\n{book}"));
        let (found, ran) = played(&sandbox);
        assert_eq!(found, expected, "{game}");
        ran.says("warning[skipped-title]: In book, `开局 2024`")
            .says("In book, `My book, v2` was taken for a title");
        sandbox.write("book", format!("Title\n{mistyped}\n{book}"));
        sandbox.rungs("run ladder.toml").exits(2).says("book:2:");
    }
}
