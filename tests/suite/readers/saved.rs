//! A file describes the same run whatever its encoding or spelling.

use encoding_rs::{BIG5, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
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

/// What two files must agree on to be the same run.
#[derive(Debug, PartialEq)]
struct Identity {
    hash: Value,
    summary: String,
}

/// Plays `ladder.toml` afresh, and returns the identity of its run and what was printed.
#[track_caller]
fn played(sandbox: &Sandbox) -> (Identity, Ran) {
    played_with(sandbox, "")
}

#[track_caller]
fn played_with(sandbox: &Sandbox, flags: &str) -> (Identity, Ran) {
    let _ = std::fs::remove_dir_all(sandbox.path("out"));
    let ran = sandbox.rungs(&format!("run ladder.toml --out out {flags}"));
    assert!(matches!(ran.status, Some(0 | 1)), "{}", ran.stderr);
    let hash = run_hash(&sandbox.read("out/manifest.json"));
    (Identity { hash, summary: sandbox.read("out/summary.json") }, ran)
}

fn run_hash(manifest: &str) -> Value {
    serde_json::from_str::<Value>(manifest).unwrap()["id"].take()
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn every_encoding_is_the_same_run_and_a_guess_is_named() {
    for (name, legacy) in [
        ("象棋大师", GBK),
        ("象棋大師", BIG5),
        ("はじめて", SHIFT_JIS),
        ("Новичок", WINDOWS_1251),
        ("Müller", WINDOWS_1252),
    ] {
        let text = LADDER.replace("NAME", name);
        let marked = format!("\u{feff}{text}");
        let sandbox = Sandbox::with_ladder(&text);
        let (expected, _) = played(&sandbox);
        assert!(expected.summary.contains(name));
        for (bytes, guess) in [
            (marked.replace('\n', "\r\n").into_bytes(), None),
            (text.replace('\n', "\r").into_bytes(), None),
            (utf16(&marked, u16::to_le_bytes), None),
            (utf16(&marked, u16::to_be_bytes), None),
            (legacy.encode(&text).0.into_owned(), Some(legacy.name())),
        ] {
            sandbox.write("ladder.toml", bytes);
            let (found, ran) = played(&sandbox);
            assert_eq!(found, expected);
            let warnings = ran.stderr.matches("guessed-encoding").count();
            assert_eq!(warnings, usize::from(guess.is_some()));
            if let Some(guess) = guess {
                assert!(ran.mentions(&format!("was read as {guess}.")));
            }
            assert_eq!(ran.mentions("--encoding"), guess.is_some());
        }
    }
}

#[test]
fn the_encoding_flag_overrides_the_guess_but_not_utf8_or_a_byte_order_mark() {
    let text = LADDER.replace("NAME", "入門");
    let sandbox = Sandbox::with_ladder(&text);
    let (expected, _) = played(&sandbox);
    for (bytes, label) in [
        (GBK.encode(&text).0.into_owned(), "GB2312"),
        (BIG5.encode(&text).0.into_owned(), "big5"),
        (utf16(&text, u16::to_le_bytes), "utf-16le"),
        (utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), "gbk"),
        (text.clone().into_bytes(), "latin1"),
        (text.clone().into_bytes(), "utf-16le"),
    ] {
        sandbox.write("ladder.toml", bytes);
        let (found, ran) = played_with(&sandbox, &format!("--encoding {label}"));
        assert_eq!(found, expected, "{label}");
        assert!(!ran.mentions("guessed-encoding"), "{label}");
    }
    sandbox.write("ladder.toml", utf16(LADDER, u16::to_be_bytes));
    played_with(&sandbox, "--encoding utf-16be");
    sandbox.rungs("--encoding gkb run ladder.toml").exits(2).says("gkb").says("unknown encoding");
}

#[test]
fn bytes_that_cannot_be_decoded_are_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    for name in ["Low", "初级"] {
        sandbox.write("ladder.toml", utf16(&LADDER.replace("NAME", name), u16::to_le_bytes));
        let ran = sandbox.rungs("run ladder.toml").exits(2);
        assert!(!ran.mentions("guessed-encoding"));
        ran.says("UTF-16 with no byte order mark").says("save it as UTF-8");
    }
    sandbox.write("ladder.toml", ["# 象棋大师\nname = \"".as_bytes(), b"\xe9\""].concat());
    let ran = sandbox.rungs("run ladder.toml --encoding utf-8").exits(2);
    ran.says("not UTF-8 text").says("ladder.toml:2:9");
    sandbox.write("games", ["象,b,1\n".repeat(40_000).as_bytes(), b"\xe9,b,0\n"].concat());
    sandbox.rungs("rate games").exits(2).says("not UTF-8 text").says("games:40001:1");
}

#[test]
fn utf8_is_not_guessed_at_where_a_block_ends_within_a_character() {
    for padding in ["", " ", "  "] {
        let sandbox = Sandbox::new();
        sandbox.write("games", format!("象,b,1\n#{padding}{}\n", "象".repeat(100_000)));
        assert!(!sandbox.rungs("rate games").exits(0).says("象").mentions("guessed-encoding"));
    }
}

#[test]
fn stored_json_is_utf8_whatever_the_flag_says() {
    let sandbox = Sandbox::with_ladder(&LADDER.replace("NAME", "é\\uFEFFa"));
    played(&sandbox);
    let expected = sandbox.rungs("report out --json").json();
    assert_eq!(sandbox.rungs("report out --json --encoding utf-16le").json(), expected);
    let manifest = sandbox.read("out/manifest.json");
    sandbox.write("out/manifest.json", WINDOWS_1252.encode(&manifest).0);
    for flags in ["", "--encoding latin1"] {
        sandbox.rungs(&format!("report out {flags}")).exits(2).says("not UTF-8 text");
    }
}

#[test]
fn text_from_a_library_user_may_start_with_a_byte_order_mark() {
    let text = format!("\u{feff}{LADDER}");
    assert!(rungs::Ladder::parse(&text, "ladder.toml", &rungs::Catalog::default()).is_ok());
}

#[cfg(unix)]
#[test]
fn a_driver_may_print_a_byte_order_mark_first() {
    let sandbox = Sandbox::with_ladder(
        "game = 'driver'\ndriver = { cmd = 'sh', args = ['driver.sh'] }\ngames = 2\n\
         engine = [{ nodes = 1 }, { nodes = 2 }]",
    );
    let replies = r#"while read -r line; do echo "${line%%,*},\"winner\":\"draw\"}"; done"#;
    sandbox.write("driver.sh", format!("printf '\u{feff}'\n{replies}"));
    assert!(!sandbox.rungs("match ladder.toml").exits(0).mentions("restarted"));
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
fn a_title_above_a_ladder_is_skipped_unless_it_may_be_a_key() {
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
        ("0.6", "0.6;", "remove the `;` or `,` at the end"),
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
    assert!(asked.contains(r#"{"Style":{"inDepth":"Bold"}}"#), "{asked}");
    assert!(asked.contains(r#"{"OwnBook":true}"#), "{asked}");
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
    sandbox.write("points", format!("Points [v2] of 12/05\n{points}"));
    assert_eq!(played(&sandbox).0, expected);
    for above in ["\"red_base_offsets\": 5,\n".to_owned(), "Title\n".repeat(11)] {
        sandbox.write("points", above + &points);
        sandbox.rungs("run ladder.toml").exits(2).says("points:1:");
    }

    sandbox.write("points", points.replace("\"horse\": 270", "\"hrose\": 270"));
    sandbox.rungs("run ladder.toml").exits(2).says("did you mean `horse`?");
    sandbox.write("points", "/* One\n象 */\n{ \"red\" 1 }");
    sandbox.rungs("run ladder.toml").exits(2).says("points:3:9");
}

#[test]
fn piece_points_keep_the_hash_of_their_stored_run() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/data/format-1"), ".");
    let sorted: Value = serde_json::from_str(&sandbox.read("points.json")).unwrap();
    sandbox.write("points.json", format!("{sorted:#}"));
    sandbox.edit("ladder.toml", "[bar]", "[bar]\nopponents = \"next\"");
    sandbox.rungs("run ladder.toml --out out");
    let stored = std::fs::read_to_string(source("tests/data/format-1/run/manifest.json")).unwrap();
    assert_eq!(run_hash(&sandbox.read("out/manifest.json")), run_hash(&stored));
}

#[test]
fn a_title_above_a_book_is_skipped_unless_it_may_be_an_opening() {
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
