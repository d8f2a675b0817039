//! Bad input gets status 2 and a message that points at the place, before any game.

use crate::support::Sandbox;

const GOOD: &str = r#"game = "xiangqi"
seed = 1
[rules]
repetition = "asian"
[player]
bot = "alphabeta"
[[rung]]
name = "low"
nodes = 10
[[rung]]
name = "high"
nodes = 500
[bar]
score = 0.6
"#;

/// Asserts that running `ladder.toml` is refused with `phrase` at `place`, and writes nothing.
#[track_caller]
fn refused(sandbox: &Sandbox, place: &str, phrase: &str) {
    let ran = sandbox.rungs("run ladder.toml").exits(2).says(place).says(phrase).says("help:");
    assert!(ran.stdout.is_empty() && !sandbox.path("results").exists());
}

#[test]
fn an_error_in_the_ladder_file_is_reported_with_its_location() {
    // The text to replace, its replacement, the line and column of the error, and what it says.
    let cases = [
        ("nodes = 10", "ndoes = 10", ":9:1", "did you mean `nodes`?"),
        ("seed", "sede", ":2:1", "did you mean `seed`?"),
        ("[bar]", "[barr]", ":13:2", "did you mean `bar`?"),
        ("score", "scroe", ":14:1", "did you mean `score`?"),
        ("repetition", "repetiton", ":4:1", "did you mean `repetition`?"),
        ("bot = \"alphabeta\"", "hash_bit = 32", ":6:1", "did you mean `hash_bits`?"),
        ("bot = \"alphabeta\"", "hash_bits = 48", ":6:13", "32, 64, 128"),
        ("bot = \"alphabeta\"", "random_moves = 1.1", ":6:16", "from 0 to 1"),
        ("bot = \"alphabeta\"", "weight = 0", ":6:10", "every rung has weight 0"),
        ("bot = \"alphabeta\"", "piece_points = 'none.json'", ":6:16", "cannot read none.json"),
        ("alphabeta", "alfabeta", ":6:7", "did you mean `alphabeta`?"),
        ("xiangqi", "xianqi", ":1:8", "did you mean `xiangqi`?"),
        ("game = \"xiangqi\"", "", "", "names no game"),
        ("asian", "chinese", ":4:14", "`forbid-cycles`"),
        ("nodes = 10", "nodes = 0", ":9:9", "`nodes` cannot be 0"),
        ("nodes = 10", "nodes = -5", ":9:9", "`nodes` cannot be -5"),
        ("nodes = 10", "nodes = 1.5", ":9:9", "whole number"),
        ("nodes = 10", "nodes = 1e40", ":9:9", "whole number"),
        ("nodes = 10", "depth = 65", ":9:9", "from 1 to 64"),
        ("nodes = 10", "", ":7:1", "needs a limit"),
        ("[[rung]]\nname = \"high\"\nnodes = 500\n", "", ":7:1", "needs two rungs and this has 1"),
        ("\"high\"", "\"low\"", ":11:8", "two rungs are named `low`"),
        ("\"high\"", "\" \"", ":11:8", "`name` is empty"),
        ("\"high\"", "\"a\\nb\"", ":11:8", "control character"),
        ("0.6", "1.5", ":14:9", "`score` cannot be 1.5"),
        ("0.6", "60", ":14:9", "\"25%\""),
        ("0.6", "nan", ":14:9", "`score` cannot be"),
        ("0.6", "60%", ":14:9", "not valid TOML"),
        ("score = 0.6", "", ":13:1", "declares no bar"),
        ("0.6", "0.6\nmax_score = 0.5", ":15:13", "not above `score`"),
        ("0.6", "0.6\nalpha = 0", ":15:9", "`alpha` cannot be 0"),
        ("0.6", "0.6\nmax_games = 61", ":15:13", "use 62"),
        ("0.6", "0.6\nmin_games = 80\nmax_games = 70", ":15:13", "above `max_games`"),
        ("0.6", "0.6\ngames = 60", ":15:9", "belongs to the observed rule"),
        ("0.6", "0.6\nrule = 'observed'", ":15:8", "needs `games`"),
        ("0.6", "0.6\n[openings]\nfile = 'none.epd'", ":16:8", "cannot read none.epd"),
        ("[bar]", "[[bar]]", ":13:3", "must be one table"),
        ("seed = 1", "format = 2\nfuture = 1", ":2:10", "has format 2"),
    ];
    for (old, new, place, phrase) in cases {
        let sandbox = Sandbox::with_ladder(GOOD);
        sandbox.edit("ladder.toml", old, new);
        refused(&sandbox, &format!("ladder.toml{place}"), phrase);
    }
}

#[test]
fn an_error_in_a_book_or_in_piece_points_is_reported_with_its_location() {
    let sandbox = Sandbox::with_ladder(&format!("{GOOD}[openings]\nfile = 'book.epd'"));
    let books: [(&[u8], _, _); 5] = [
        (b"startpos\n3k5/9/9/9/9/9/9/9/9/K8 w", "book.epd:2:21", "can never stand on a0"),
        (b"\n\n3k5/9/9/9/9/9/9/9/3R5/4K4 b", "book.epd:3:1", "over already, by checkmate"),
        (b"startpos moves h2e2 h2e2", "book.epd:1:21", "h2e2 is illegal"),
        (b"# nothing\n", "book.epd", "holds no opening"),
        (b"startpos\n\x00\x01\xff", "book.epd:2:1", "has a zero byte"),
    ];
    for (book, place, phrase) in books {
        sandbox.write("book.epd", book);
        refused(&sandbox, place, phrase);
    }
    sandbox.edit("ladder.toml", "bot = \"alphabeta\"", "piece_points = 'points.json'");
    sandbox.write("points.json", "{\n  \"black_base\": {\"hrose\": 270}\n}");
    refused(&sandbox, "points.json:2:", "unknown field `hrose`");
}

#[test]
fn a_missing_file_and_an_unwritable_folder_are_named() {
    let sandbox = Sandbox::with_ladder(GOOD);
    sandbox.rungs("run none.toml").exits(2).says("cannot read none.toml");
    sandbox
        .rungs("run ladder.toml --out ladder.toml/out")
        .exits(2)
        .says("cannot write ladder.toml/out");
    sandbox.rungs("run ladder.toml --threads 0").exits(2);
    sandbox.rungs("run ladder.toml --max-games 7").exits(2).says("use 8");
    for command in ["report", "replay"] {
        sandbox.rungs(&format!("{command} none")).exits(2).says("none is not a run folder");
    }
    assert!(!sandbox.path("none").exists() && !sandbox.path("results").exists());
}
