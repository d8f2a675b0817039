//! Damaged input is read or refused, and never panics. `RUNGS_FUZZ=100` tries 100 times as much.

use std::fs;

use rungs::games::battleship::Battleship;
use rungs::games::chess::Chess;
use rungs::games::gomoku::Gomoku;
use rungs::games::xiangqi::Xiangqi;
use rungs::{Catalog, Game, Ladder, Limits, Request};

use super::mutate::mutants;
use crate::game_checks::random_game;
use crate::support::{Sandbox, source};

/// Checks that whatever is read as a position can be written, read again, searched and played on.
fn positions_and_moves<G: Game<Rules: Default>>() {
    let rules = G::Rules::default();
    let start = G::opening(&rules, 1);
    let mut texts = Vec::new();
    random_game(start.clone(), 1, |game| texts.push(game.write_position()));
    let mut words = Vec::new();
    for mv in start.legal_moves() {
        words.push(start.write_move(mv));
        words.push(start.write_move_for_people(mv));
    }

    let mut bot = G::bots()[0].player().unwrap();
    let mut read = 0;
    for text in mutants(&texts, 4000) {
        let Ok(mut game) = G::read_position(&rules, &text) else { continue };
        read += 1;
        let written = game.write_position();
        assert_eq!(G::read_position(&rules, &written).expect(&text).write_position(), written);
        if game.outcome().is_none() {
            let choice = bot.choose(game.view(game.turn()), &Request::new(Limits::nodes(10), 1));
            game.play(choice.mv).expect(&text);
        }
    }
    assert!(read > 40, "only {read} positions of {} were read", G::NAME);
    for word in mutants(&words, 4000) {
        if let Ok(mv) = start.read_move(&word) {
            assert_eq!(start.clone().play(mv).is_ok(), start.legal_moves().contains(&mv), "{word}");
        }
    }
}

#[test]
fn damaged_positions_and_moves_are_refused_or_playable() {
    positions_and_moves::<Xiangqi>();
    positions_and_moves::<Chess>();
    positions_and_moves::<Gomoku>();
    positions_and_moves::<Battleship>();
}

/// Loads `ladder` with each damaged copy of the `good` texts as the file `name`.
fn beside_a_ladder(ladder: &str, name: &str, good: &[String], rounds: usize) {
    let sandbox = Sandbox::new();
    let catalog = Catalog::default();
    let mut loaded = 0;
    let mut refused = 0;
    for text in mutants(good, rounds) {
        sandbox.write(name, &text);
        match Ladder::parse(ladder, sandbox.path("ladder.toml"), &catalog) {
            Ok(_) => loaded += 1,
            Err(error) => {
                assert!(error.to_string().contains(name), "{text}");
                refused += 1;
            }
        }
    }
    assert!(loaded > 0 && refused > 0, "{ladder}: {loaded} loaded, {refused} refused");
}

/// Damages a book of lines, and books in the game's `own_formats`, where `FEN_` is a position.
fn books<G: Game<Rules: Default>>(own_formats: &[&str]) {
    let game = G::opening(&G::Rules::default(), 1);
    let position = game.write_position();
    let mv = game.write_move(game.legal_moves()[0]);
    let mut good = vec![format!("# Book\n{position}\n; note\n{position} moves {mv} # one\n")];
    good.extend(own_formats.iter().map(|text| text.replace("FEN_", &position)));
    let ladder = format!(
        "game = '{}'\nrung = [{{ nodes = 1 }}, {{ nodes = 2 }}]\nbar.score = 0.6\nopenings.file = 'book'",
        G::NAME
    );
    beside_a_ladder(&ladder, "book", &good, 400);
}

#[test]
fn damaged_books_and_piece_points_load_or_are_refused_by_name() {
    let epd = "FEN_ id \"a;b\"; hmvc 3; fmvn 9;\n";
    let pgn = "Title\n[Event \"x\"]\n\n1. e4 {c} e5 (1... c5 $1) 2. Nf3!? *\n\n[FEN \"FEN_\"]\n*\n";
    let iccs = "[Format \"ICCS\"]\n1. H2-E2 {炮} h9g7 2. H0-G2 *\n\n[FEN \"FEN_\"]\n*\n";
    books::<Xiangqi>(&[epd, iccs]);
    books::<Chess>(&[epd, pgn]);
    books::<Gomoku>(&[]);
    books::<Battleship>(&[]);
    let points = fs::read_to_string(source("tests/data/format-1/points.json")).unwrap();
    let ladder = "game = 'xiangqi'\nbar.score = 0.6\n\
                  rung = [{ nodes = 1 }, { nodes = 2, piece_points = 'points' }]";
    beside_a_ladder(ladder, "points", &[format!("象 Title\n// Mine\n/* 象 */ {points}")], 400);
}

#[test]
fn damaged_ladders_load_or_are_refused_by_name() {
    let read = |name| fs::read_to_string(source(&format!("ladders/{name}.toml"))).unwrap();
    let without_comments = |text: String| {
        text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n")
    };
    let mut good = ["xiangqi", "gomoku", "battleship"].map(read).map(without_comments).to_vec();
    good.push(
        "game = 'chess'\nrules.variant = 960\nbar = { score = '60%', max_games = 6e3 }\n\
         adjudication = { max_moves = 9, draw = { score = 1, movecount = 2 } }\n\
         rung = [{ nodes = '1,5k', anchor = -5 }, { depth = 2, random_moves = 0.1 }]"
            .into(),
    );
    let catalog = Catalog::default();
    let mut loaded = 0;
    for text in mutants(&good, 3000) {
        match Ladder::parse(&text, "ladder.toml", &catalog) {
            Ok(_) => loaded += 1,
            Err(error) => assert!(error.to_string().starts_with("ladder.toml:"), "{error}"),
        }
    }
    assert!(loaded > 100, "{loaded}");
}

/// Runs `line`, which may end in any way except a crash or a figure that is not a number. Returns
/// whether it printed a result.
fn survives(sandbox: &Sandbox, line: &str, damaged: &str) -> bool {
    let output = sandbox.command(line).output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    let has_crashed =
        !matches!(output.status.code(), Some(0..=4)) || stderr.contains("internal error");
    let figures = ["elo", "elo_error", "lower", "upper"];
    let has_nan = figures.iter().any(|key| stdout.contains(&format!("\"{key}\": null")));
    assert!(!has_crashed && !has_nan, "{line} on\n{damaged}\n{stderr}");
    !stdout.is_empty()
}

#[test]
fn damaged_journals_and_manifests_crash_no_command() {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nrung = [{ nodes = 1, anchor = 5 }, { nodes = 9 }]\nadjudication.max_moves = 3\n\
         bar = { score = 0.6, min_games = 2, max_games = 4 }",
    );
    sandbox.rungs("run ladder.toml --out out").exits(3);
    let commands = ["report out --json", "replay out", "replay out --game 2"].into_iter().cycle();
    let journal = sandbox.read("out/journal.txt");
    let without_checksums = journal.lines().map(|line| line.split_once(' ').unwrap().1);
    let records = without_checksums.collect::<Vec<_>>().join("\n");
    let mut opened = 0;
    for (text, line) in mutants(&[records], 60).zip(commands.clone()) {
        // The right checksums let the damage through to the parser.
        let sealed = |json: &str| format!("{:08x} {json}\n", crc32fast::hash(json.as_bytes()));
        sandbox.write("out/journal.txt", text.lines().map(sealed).collect::<String>());
        opened += usize::from(survives(&sandbox, line, &text));
    }
    sandbox.write("out/journal.txt", journal);
    for (text, line) in mutants(&[sandbox.read("out/manifest.json")], 60).zip(commands) {
        sandbox.write("out/manifest.json", &text);
        opened += usize::from(survives(&sandbox, line, &text));
    }
    assert!(opened > 0);
}

#[cfg(unix)]
#[test]
fn damaged_driver_replies_crash_no_match() {
    let sandbox = Sandbox::with_ladder(
        "game = 'driver'\ndriver = { cmd = 'sh', args = ['driver.sh'] }\ngames = 4\n\
         engine = [{ nodes = 1 }, { nodes = 2 }]",
    );
    let script = "rest=$(cat reply)\nwhile read -r line; do printf '%s,%s\\n' \"${line%%,*}\" \"$rest\"; done";
    sandbox.write("driver.sh", script);
    let good =
        r#""winner":"first","plies":57,"termination":"mate","moves":"a b","first_nodes_used":9}"#;
    let mut played = 0;
    for text in mutants(&[good], 40) {
        sandbox.write("reply", &text);
        let _ = fs::remove_dir_all(sandbox.path("out"));
        played += usize::from(survives(&sandbox, "match ladder.toml --out out --json", &text));
    }
    assert!(played > 0);
}
