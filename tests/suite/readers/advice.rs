//! The advice that comes with an error or a warning about the input works when it is followed.

use std::fs;

use crate::support::{Ran, Sandbox, ladder};

/// A match of two short games between chess bots. Further tables may be appended.
const BOTS: &str = "game = 'chess'\ngames = 2\nadjudication.max_moves = 3\n\
                    [[engine]]\nnodes = 1\n[[engine]]\nnodes = 2\n";

const PLAY: &str = "match match.toml --out out";

/// A mistake in a file, a phrase of the advice that it gets, and what that advice makes of it.
struct Case {
    wrong: &'static str,
    advice: &'static str,
    fixed: &'static str,
}

fn case(wrong: &'static str, advice: &'static str, fixed: &'static str) -> Case {
    Case { wrong, advice, fixed }
}

/// Plays a match file afresh.
fn play(sandbox: &Sandbox, text: &str) -> Ran {
    let _ = fs::remove_dir_all(sandbox.path("out"));
    sandbox.write("match.toml", text);
    sandbox.rungs(PLAY)
}

/// Appends each case's lines to the match file `start`. It must be refused, and play once fixed.
#[track_caller]
fn assert_fixes(sandbox: &Sandbox, start: &str, cases: &[Case]) {
    for Case { wrong, advice, fixed } in cases {
        play(sandbox, &format!("{start}{wrong}\n")).exits(2).says(advice);
        play(sandbox, &format!("{start}{fixed}\n")).exits(0);
    }
}

/// The `rungs` commands that a message shows at the ends of its lines, without that first word.
fn commands_in(message: &str) -> Vec<&str> {
    let shown = message.lines().filter_map(|line| line.split_once("  rungs "));
    shown.map(|(_, command)| command).collect()
}

#[test]
fn advice_on_toml_and_on_values_works() {
    let cases = [
        case("name = “two”", "as its ASCII form", "name = \"two\""),
        case("depth = 1 // low", "starts with `#`", "depth = 1 # low"),
        case("depth = 1;", "remove the `;`", "depth = 1"),
        case("name = \"C:\\engines\\1\"", "in single quotes", "name = 'C:\\engines\\1'"),
        case("random_moves = 0,6", "as in 0.6", "random_moves = 0.6"),
        case("random_moves = 25%", "go in quotes", "random_moves = \"25%\""),
        case("random_moves = 25", "0.25 and \"25%\"", "random_moves = 0.25"),
        case("A note", "put `#` before", "# A note"),
        case("dpeth = 1", "did you mean `depth`?", "depth = 1"),
        case("[[rules]]", "write [rules] on a line", "[rules]"),
    ];
    assert_fixes(&Sandbox::new(), BOTS, &cases);
}

#[test]
fn advice_on_an_engines_keys_works() {
    let program = env!("CARGO_BIN_EXE_rungs");
    let start = format!("{BOTS}cmd = {program:?}\nargs = ['engine', '--game', 'chess']\n");
    let cases = [
        case("tc = 'fast'", "as in \"10+0.1\"", "tc = \"10+0.1\""),
        case("tc = '40 in 60'", "\"40/60\"", "tc = \"40/60\""),
        case("byoyomi = 1", "as in tc = \"10+0.1\"", "tc = \"10+0.1\""),
        case("movetime = 0.1", "such as 100", "movetime = 100\ntimemargin = 9000"),
        case("movetime = 9000\ntc = 60", "remove one of them", "tc = 60"),
        case("ponder = False", "in lower case", "ponder = false"),
        case("outputs = 'one'", "outputs = [\"one\", \"two\"]", "outputs = [\"one\", \"two\"]"),
        case(
            "inputs = ['match.toml']\noutputs = ['match.toml']",
            "remove it from one",
            "inputs = ['match.toml']",
        ),
    ];
    assert_fixes(&Sandbox::new(), &start, &cases);
}

#[cfg(unix)]
#[test]
fn advice_on_byoyomi_works() {
    let first_legal_move = r#"while read -r line; do
        moves=${line#*'"legal_moves":['}
        echo "${line%%,*},\"move\":${moves%%[],]*}}"
    done"#;
    let sandbox = Sandbox::new();
    sandbox.write("bot", first_legal_move);
    let start = format!("{BOTS}cmd = 'sh'\nargs = ['bot']\nprotocol = 'json'\n");
    let cases = [
        case("tc = 60\nbyoyomi = 'half'", "such as 0.5", "tc = 60\nbyoyomi = 0.5"),
        case("tc = '40/60+1'\nbyoyomi = 1", "increment", "tc = '60'\nbyoyomi = 1"),
        case("tc = 'hg60'\nbyoyomi = 1", "`hg`", "tc = '60'\nbyoyomi = 1"),
        case("movetime = 100\nbyoyomi = 9", "remove any `movetime`", "byoyomi = 9"),
    ];
    assert_fixes(&sandbox, &start, &cases);
}

#[cfg(unix)]
#[test]
fn advice_on_finding_a_program_works() {
    let sandbox = Sandbox::new();
    let script = format!("#!/bin/sh\nexec '{}' engine --game chess\n", env!("CARGO_BIN_EXE_rungs"));
    for name in ["mine", "sub/mine"] {
        sandbox.write(name, &script);
    }
    let local = format!("{BOTS}cmd = './mine'");
    play(&sandbox, &local).exits(2).says("run `chmod +x` on it");
    super::shell(&sandbox, "chmod +x mine sub/mine").exits(0);
    play(&sandbox, &local).exits(0);

    let cases = [
        case("cmd = 'mine'", "write ./mine", "cmd = './mine'"),
        case("cmd = 'sh mine'", "list the rest in `args`", "cmd = 'sh'\nargs = ['mine']"),
    ];
    assert_fixes(&sandbox, BOTS, &cases);

    play(&sandbox, &format!("{local}\ndir = 'sub'")).exits(2).says("give `cmd` the full path");
    play(&sandbox, &format!("{BOTS}cmd = {:?}\ndir = 'sub'", sandbox.path("mine"))).exits(0);
}

#[cfg(unix)]
#[test]
fn a_file_that_a_player_writes_can_be_listed_in_its_outputs() {
    let sandbox = Sandbox::new();
    let program = env!("CARGO_BIN_EXE_rungs");
    sandbox.write("mine", format!("echo started >> \"$1\"\nexec '{program}' engine --game chess"));
    sandbox.write("notes", "");
    let text = format!("{BOTS}cmd = 'sh'\nargs = ['mine', 'notes']\n");
    sandbox.write("match.toml", &text);
    sandbox.rungs("match match.toml").exits(4).says("list it in that player's `outputs`");
    sandbox.write("match.toml", format!("{text}outputs = ['notes']"));
    sandbox.rungs("match match.toml").exits(0);
}

#[test]
fn advice_on_a_book_works() {
    let sandbox = Sandbox::new();
    sandbox.write("empty", "# nothing\n");
    sandbox.write("moves.pgn", "1. e4 e5 *\n");
    sandbox.write("games.pgn", "1. f3 e5 2. g4 Qh4# 0-1\n");
    sandbox.write("games.txt", "startpos moves f2f3 e7e5 g2g4 d8h4\n");
    let cases = [
        case("[openings]\nfile = 'empty'", "or remove [openings]", ""),
        case("[openings]\nplies = 1", "with `file`", "[openings]\nplies = 1\nfile = 'moves.pgn'"),
        case(
            "[openings]\nfile = 'games.pgn'",
            "set `plies`",
            "[openings]\nfile = 'games.pgn'\nplies = 2",
        ),
        case(
            "[openings]\nfile = 'games.txt'",
            "set `plies`",
            "[openings]\nfile = 'games.txt'\nplies = 2",
        ),
    ];
    assert_fixes(&sandbox, BOTS, &cases);

    let with_book = format!("{BOTS}[openings]\nfile = 'book'\n");
    sandbox.write("book", "Sicilian e4 c5\nstartpos\n");
    play(&sandbox, &with_book).exits(2).says("put `#` before it");
    sandbox.edit("book", "Sicilian", "#Sicilian");
    play(&sandbox, &with_book).exits(0);

    sandbox.write("book", sandbox.read("games.pgn") + "\n" + &sandbox.read("moves.pgn"));
    play(&sandbox, &with_book).exits(0).says("To cut openings short, set `plies`");
    assert!(!play(&sandbox, &format!("{with_book}plies = 2")).exits(0).mentions("Left out"));
}

#[test]
fn a_hash_sign_before_a_title_silences_its_warning() {
    let points = fs::read_to_string(crate::support::source("tests/data/format-1/points.json"));
    let settings = BOTS.replace("chess", "xiangqi") + "piece_points = 'points'\n";
    let files = [
        ("match.toml", settings + "[openings]\nfile = 'book'"),
        ("points", points.unwrap()),
        ("book", "startpos".to_owned()),
    ];
    let sandbox = Sandbox::new();
    for (name, text) in &files {
        sandbox.write(name, text);
    }
    for (name, text) in &files {
        sandbox.write(name, format!("Our title\n{text}"));
        sandbox.rungs(PLAY).exits(0).says(&format!("In {name},")).says("put `#` before it");
        sandbox.edit(name, "Our title", "#Our title");
        assert!(!sandbox.rungs(PLAY).exits(0).mentions("skipped-title"), "{name}");
    }
}

#[test]
fn the_commands_that_init_shows_work() {
    let sandbox = Sandbox::new();
    let ran = sandbox.rungs("init 'my levels.toml' --game battleship").exits(0);
    // The message says to edit the rungs first. These are quick to play.
    sandbox.edit("my levels.toml", "nodes = 3_000", "nodes = 300");
    sandbox.edit("my levels.toml", "score = 0.60", "score = 0.45");
    let commands = commands_in(&ran.stdout);
    assert_eq!(commands.len(), 2, "{ran:?}");
    for command in commands {
        sandbox.rungs(command).exits(0);
    }
    assert_eq!(sandbox.read("NEW.toml").matches("[[rung]]").count(), 5);
}

#[test]
fn the_keys_that_a_new_ladder_suggests_are_accepted() {
    let sandbox = Sandbox::new();
    sandbox.rungs("init --game battleship").exits(0);
    for key in ["max_score", "max_games"] {
        sandbox.edit("ladder.toml", &format!("# {key} ="), &format!("{key} ="));
    }
    for setting in ["depth = 3", "random_moves = 0.2"] {
        assert!(sandbox.read("ladder.toml").contains(&format!("`{setting}`")));
        sandbox.edit("ladder.toml", "name = \"easy\"", &format!("name = \"easy\"\n{setting}"));
    }
    sandbox.rungs("run ladder.toml --max-games 2").exits(3);
}

#[test]
fn init_can_write_to_the_other_place_that_it_suggests() {
    let sandbox = Sandbox::with_ladder("mine");
    sandbox.rungs("init").exits(2).says("as in `rungs init new/ladder.toml`");
    sandbox.rungs("init new/ladder.toml").exits(0);
}

#[test]
fn a_file_of_another_kind_can_be_removed_or_avoided() {
    let sandbox = Sandbox::new();
    play(&sandbox, BOTS).exits(0);
    sandbox.write("mine.csv", "a,b,1\n");
    let export = "report out --moves mine.csv";
    sandbox.rungs(export).exits(2).says("choose another name, or remove that file");
    sandbox.rungs("report out --moves other.csv").exits(0);
    fs::remove_file(sandbox.path("mine.csv")).unwrap();
    sandbox.rungs(export).exits(0);
}

#[test]
fn a_game_that_cannot_be_replayed_can_be_shown() {
    let sandbox = Sandbox::new();
    let program = env!("CARGO_BIN_EXE_rungs");
    let engine = format!("cmd = {program:?}\nargs = ['engine', '--game', 'chess']");
    play(&sandbox, &format!("{BOTS}{engine}\nreplayable = false")).exits(0);
    sandbox.rungs("replay out").exits(2).says("--game N still shows a game");
    sandbox.rungs("replay out --game 3").exits(2).says("from 1 to 2");
    for number in [1, 2] {
        let shown = sandbox.rungs(&format!("replay out --game {number}"));
        shown.exits(0).says(&format!("Game {number}:"));
    }
}

#[test]
fn a_folder_without_games_replays_once_its_ladder_has_run() {
    let sandbox = Sandbox::with_ladder(&ladder(&[1, 2], "score = 0.6\nmax_games = 2"));
    let run = "run ladder.toml --out out";
    sandbox.rungs(run).exits(3);
    let journal = sandbox.read("out/journal.txt");
    sandbox.write("out/journal.txt", journal.split_inclusive('\n').next().unwrap());
    sandbox.rungs("replay out").exits(2).says("run its ladder first");
    sandbox.rungs(run).exits(3);
    sandbox.rungs("replay out").exits(0);
}

#[test]
fn a_review_that_the_page_cannot_show_can_be_written_again() {
    let bar = "score = 0.6\nmax_games = 2\n[adjudication]\nmax_moves = 3";
    let sandbox = Sandbox::with_ladder(&ladder(&[1, 2], bar));
    sandbox.rungs("run ladder.toml --out out").exits(3);
    sandbox.write("out/review.json", "damaged");
    sandbox.rungs("report out").exits(3);
    assert!(sandbox.read("out/report.html").contains("writes it again"));
    sandbox.rungs("review out --judge nodes=50").exits(0);
    assert!(!sandbox.read("out/report.html").contains("writes it again"));
}
