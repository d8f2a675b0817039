//! `init`, completions, the schema, help and colour.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::support::{Sandbox, ladder, source};

#[test]
fn a_new_ladder_of_each_game_plays_and_is_never_overwritten() {
    for game in ["xiangqi", "chess", "gomoku", "battleship"] {
        let sandbox = Sandbox::new();
        sandbox.rungs(&format!("init --game {game}")).exits(0).says("rungs run ladder.toml");
        let json = sandbox.rungs("run ladder.toml --max-games 2 --json").exits(3).json();
        assert_eq!(json["game"], game);
        assert_eq!(json["players"][2]["name"], "hard");

        sandbox.write("ladder.toml", "mine");
        sandbox.rungs("init").exits(2).says("exists already");
        assert_eq!(sandbox.read("ladder.toml"), "mine");
    }
}

#[test]
fn a_new_ladder_has_numbers_without_quotes_and_paths_with_them() {
    let sandbox = Sandbox::new();
    sandbox
        .rungs("init --game gomoku --rules size=7 rule=renju --engine random_moves=0.5")
        .exits(0);
    let text = sandbox.read("ladder.toml");
    for line in ["size = 7", "rule = \"renju\"", "random_moves = 0.5"] {
        assert!(text.lines().any(|written| written == line), "no `{line}` in\n{text}");
    }

    sandbox.write("2024/notes", "");
    let engine = format!("'cmd={}' 'args=engine --game chess'", env!("CARGO_BIN_EXE_rungs"));
    sandbox.rungs(&format!("init engine.toml --engine {engine} dir=2024 restart=true")).exits(0);
    let text = sandbox.read("engine.toml");
    assert!(text.contains("\ndir = \"2024\"\n") && text.contains("\nrestart = true\n"), "{text}");
}

#[test]
fn a_new_ladder_takes_an_engine_and_is_not_written_if_it_would_not_work() {
    let sandbox = Sandbox::new();
    let own = env!("CARGO_BIN_EXE_rungs");
    sandbox
        .rungs(&format!("init 'a b/it.toml' --engine 'cmd={own}' 'args=engine --game chess'"))
        .exits(0);
    sandbox.rungs("run 'a b/it.toml' --max-games 2").exits(3);
    std::fs::copy(own, sandbox.path("engine.exe")).unwrap();
    sandbox.rungs("init sub/it.toml --engine cmd=./engine.exe 'args=engine --game chess'").exits(0);
    sandbox.rungs("run sub/it.toml --max-games 2").exits(3);
    sandbox.rungs("init --engine cmd=no-such-engine").exits(2).says("is not on PATH");
    sandbox.rungs("init --engine nodes=5").exits(2).says("each rung has its own `nodes`");
    sandbox.rungs("init --game chses").exits(2).says("did you mean `chess`");
    assert!(!sandbox.path("ladder.toml").exists());
}

#[test]
#[ignore = "takes a minute, and needs Python and Stockfish"]
fn every_new_ladder_passes_as_it_is() {
    let games =
        ["xiangqi", "chess", "gomoku", "battleship", "driver"].map(|game| format!("--game {game}"));
    for flags in games.into_iter().chain(["--engine cmd=stockfish".to_owned()]) {
        let sandbox = Sandbox::new();
        sandbox.rungs(&format!("init {flags}")).exits(0);
        sandbox.rungs("run ladder.toml").exits(0);
    }
}

#[test]
fn every_command_has_examples_and_completions() {
    let sandbox = Sandbox::new();
    let help = sandbox.rungs("--help").exits(0).stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<&str> = names.filter(|name| !["", "help"].contains(name)).collect();
    assert!(commands.len() > 12, "{commands:?}");
    let scripts = ["bash", "zsh", "fish", "powershell"]
        .map(|shell| sandbox.rungs(&format!("completions {shell}")).exits(0).stdout);
    for command in commands {
        let help = sandbox.rungs(&format!("{command} --help")).exits(0).stdout;
        let examples = help.split("Example").nth(1).unwrap_or_default();
        assert!(examples.contains(&format!("rungs {command}")), "{command}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
}

#[test]
fn no_color_turns_colour_off() {
    let sandbox = Sandbox::new();
    for line in ["run missing.toml", "run --bogus", "--help"] {
        let has_colour = |command: &mut Command| {
            let output = command.env("CLICOLOR_FORCE", "1").output().unwrap();
            let escape = 0x1b;
            output.stdout.contains(&escape) || output.stderr.contains(&escape)
        };
        assert!(!has_colour(&mut sandbox.command(line)), "{line}");
        assert!(has_colour(sandbox.command(line).env_remove("NO_COLOR")), "{line}");
    }
}

#[test]
fn the_schema_has_the_keys_that_the_reader_has() {
    let sandbox = Sandbox::new();
    let schema = sandbox.rungs("schema").exits(0).json();
    let keys = |table: &Value| -> BTreeSet<String> {
        table["properties"].as_object().unwrap().keys().cloned().collect()
    };
    // The error for an unknown key with no close match lists all the valid keys.
    let allowed = |text: String| -> BTreeSet<String> {
        sandbox.write("ladder.toml", text);
        let ran = sandbox.rungs("run ladder.toml").exits(2);
        let listed = ran.stderr.split("use one of").nth(1).unwrap_or_else(|| panic!("{ran:?}"));
        listed.split('`').skip(1).step_by(2).map(String::from).collect()
    };
    let plain = ladder(&[1, 2], "score = 0.6");
    let odd = "zzzzzzzzzz = 1";
    assert_eq!(allowed(format!("{odd}\n{plain}")), keys(&schema));
    assert_eq!(allowed(format!("{plain}{odd}")), keys(&schema["properties"]["bar"]));
    for table in ["sprt", "openings", "adjudication"] {
        assert_eq!(allowed(format!("{plain}[{table}]\n{odd}")), keys(&schema["properties"][table]));
    }
    let xiangqi_rules = &schema["allOf"][0]["then"]["properties"]["rules"];
    assert_eq!(allowed(format!("{plain}[rules]\n{odd}")), keys(xiangqi_rules));

    // The schema has the keys of every kind of player together.
    let engine = format!("cmd = {:?}", env!("CARGO_BIN_EXE_rungs"));
    let mut player_keys = BTreeSet::new();
    for (game, player) in [("xiangqi", ""), ("gomoku", "bot = \"valuation\""), ("chess", &engine)] {
        let rung = format!("nodes = 1\n{player}\n{odd}");
        player_keys.extend(allowed(plain.replace("xiangqi", game).replace("nodes = 1", &rung)));
    }
    assert_eq!(player_keys, keys(&schema["definitions"]["player"]));
}

#[test]
#[ignore = "needs Python with jsonschema"]
fn a_validator_takes_the_shipped_ladders_and_refuses_a_misspelt_one() {
    let sandbox = Sandbox::new();
    sandbox.write("schema.json", sandbox.rungs("schema").exits(0).stdout);
    let is_valid = |ladder: &std::path::Path| {
        let python = std::env::var_os("RUNGS_PYTHON").unwrap_or("python3".into());
        let script = source("tests/oracles/validate_schema.py");
        let output = Command::new(python)
            .arg(script)
            .arg(sandbox.path("schema.json"))
            .arg(ladder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        output.stdout.trim_ascii().is_empty()
    };
    for path in source("ladders").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let is_match = std::fs::read_to_string(&path).unwrap().contains("[[engine]]");
        assert_eq!(is_valid(&path), !is_match, "{}", path.display());
    }
    for (old, new) in [("nodes", "ndoes"), ("0.6", "60"), ("[bar]", "[rules]\nsize = 15\n[bar]")] {
        sandbox.write("bad.toml", ladder(&[1, 2], "score = 0.6").replace(old, new));
        assert!(!is_valid(&sandbox.path("bad.toml")), "{new}");
    }
}
