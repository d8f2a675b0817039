//! `rungs cutechess-cli` against what cutechess-cli 1.5.1 printed and wrote for the same commands.

use std::fs;

use regex_lite::Regex;

use crate::engines::quirks::mock;
use crate::engines::script;
use crate::support::{Sandbox, source};

fn stored(name: &str) -> String {
    fs::read_to_string(source(&format!("tests/data/cutechess/{name}"))).unwrap()
}

/// `pgn` as it is stored: without dates, with each time as `0s`, and with a game's moves on one line,
/// since the times decide where its lines break.
fn without_times(pgn: &str) -> String {
    let mut text = pgn.to_owned();
    for (pattern, replacement) in [
        (r"(?m)^\[(Game|Date).*\n", ""),
        (r"\b\d+(\.\d+)?s\b", "0s"),
        (r"([^\]\n])\n([^\n])", "$1 $2"),
    ] {
        text = Regex::new(pattern).unwrap().replace_all(&text, replacement).into_owned();
    }
    text
}

/// Runs each command of `cases.txt` whose name starts with `engine`, and returns how many there were.
fn compare_cases(engine: &str) -> usize {
    let cases = stored("cases.txt");
    let cases: Vec<&str> = cases.lines().filter(|line| line.starts_with(engine)).collect();
    for case in &cases {
        let (name, words) = case.split_once(' ').unwrap();
        let sandbox = Sandbox::new();
        script(&sandbox, "mock", &stored("mock"));
        for book in ["rooks.epd", "960.epd", "lines.pgn"] {
            sandbox.write(book, stored(book));
        }

        let line = format!("cutechess-cli {words} -pgnout games.pgn fi -epdout ends.epd");
        let printed = sandbox.rungs(&line).exits(0).stdout;
        let all = printed + &sandbox.read("ends.epd") + &without_times(&sandbox.read("games.pgn"));
        let expected = stored(&format!("{name}.txt"));
        for (ours, theirs) in all.lines().zip(expected.lines()) {
            assert_eq!(ours, theirs, "{name}");
        }
        assert_eq!(all, expected, "{name}");
    }
    cases.len()
}

#[test]
fn schedules_rulings_and_results_are_those_of_cutechess() {
    assert_eq!(compare_cases("mock"), 8);
}

#[test]
#[ignore = "needs Stockfish 15.1"]
fn the_games_and_the_output_are_those_of_cutechess() {
    assert_eq!(compare_cases("stockfish"), 2);
}

const TWO: &str = "cutechess-cli -engine name=a -engine name=b -each cmd=./engine proto=uci";

#[test]
fn debug_lines_have_the_form_that_tuners_read_and_a_clock_starts_with_its_increment() {
    let sandbox = mock("go) echo 'bestmove 0000';;");
    let printed = sandbox.rungs(&format!("{TWO} tc=60+1 -debug all")).exits(0).stdout;
    for line in [">a(0): uci\n", "<a(0): uciok\n", ">b(1): debug on\n", ">a(0): go wtime 61000 "] {
        let pattern = Regex::new(&format!(r"(?m)^\d+ {}", regex_lite::escape(line))).unwrap();
        assert!(pattern.is_match(&printed), "{line} in {printed}");
    }
}

#[test]
fn the_pgn_has_the_games_by_number_however_they_end() {
    // The engine that moves first in game 1 waits until game 2 is over.
    let sandbox = mock(
        "position) fen=$3;; \
         go) case $fen in 6k1*) until [ -s ends.epd ]; do sleep 0.01; done;; esac; echo 'bestmove 0000';;",
    );
    sandbox.write("book.epd", "6k1/7p/8/8/8/8/8/R5K1 w - -\n7k/7p/8/8/8/8/8/R5K1 w - -\n");
    let files = "-openings file=book.epd -pgnout games.pgn -epdout ends.epd";
    sandbox.rungs(&format!("{TWO} nodes=1 -rounds 2 -concurrency 2 {files}")).exits(0);
    assert!(sandbox.read("ends.epd").starts_with("7k"));
    let pgn = sandbox.read("games.pgn");
    let rounds: Vec<&str> = pgn.lines().filter(|line| line.starts_with("[Round")).collect();
    assert_eq!(rounds, ["[Round \"1\"]", "[Round \"2\"]"]);
}

#[test]
fn an_engine_of_the_settings_folder_keeps_its_init_strings_and_gets_its_options() {
    let sandbox = mock(
        "uci) for name in Threads Hash; do echo \"option name $name type spin default 2 min 1 max 8\"; done; \
         echo 'option name OwnBook type check default true'; echo uciok;; go) echo 'bestmove 0000';;",
    );
    let engines = r#"[{"name": "a", "command": "./engine", "protocol": "uci",
        "initStrings": ["setoption name Threads value 3", "setoption name OwnBook value true"],
        "options": [{"name": "Hash", "type": "spin", "value": 4, "default": 4},
                    {"name": "Threads", "type": "spin", "value": 2, "default": 2}]}]"#;
    sandbox.write("settings/cutechess/engines.json", engines);
    let run = |line: &str| {
        sandbox.write("heard", "");
        let mut command = sandbox.command(line);
        command.env("XDG_CONFIG_HOME", sandbox.path("settings"));
        crate::support::Ran::from(command.output().unwrap()).exits(0)
    };

    assert_eq!(run("cutechess-cli -engines").stdout, "a\n");
    for (line, sets_hash) in [
        ("cutechess-cli -engine conf=a -engine conf=a name=b -each nodes=1", true),
        ("match --game chess --games 2 --engine conf=a nodes=1 --engine bot=random", false),
    ] {
        run(line);
        let heard = sandbox.read("heard");
        for setting in heard.lines().filter(|line| line.starts_with("setoption")) {
            assert!(engines.contains(setting) || setting.ends_with("Hash value 4"), "{setting}");
        }
        assert!(heard.contains("Threads value 3"));
        assert_eq!(heard.contains("Hash value 4"), sets_hash);
    }
}
