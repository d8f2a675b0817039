//! `rungs export`, and the three runtimes against the test vectors and a real run.

use std::fs::{self, File};
use std::process::Command;

use rungs::{Adaptive, PlayerState, Rng};
use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, ladder, source};

const VECTORS: &str = "src/export/vectors.json";

fn read_json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(name)).unwrap()
}

#[test]
fn levels_json_has_each_rung_with_its_keys_and_a_ladder_of_bots_gets_a_warning() {
    let text = ladder(&[100, 900], "score = 0.6");
    let sandbox = Sandbox::with_ladder(&format!("{text}[player]\ntemperature = 50\nweight = 3"));
    let line = "export ladder.toml --runtime python --out app/levels --win-chance 60%";
    sandbox.rungs(line).exits(0).says("warning[other-moves]");

    let file = read_json(&sandbox, "app/levels/levels.json");
    assert_eq!(file["format"], 1);
    assert_eq!(file["adaptive"], json!({ "win_chance": 0.6, "ratings": [0.0, 200.0] }));
    let top = &file["levels"][1];
    assert_eq!([&top["nodes"], &top["weight"]], [900, 3]);
    assert_eq!(top["temperature"], 50.0);
    assert!(top["max_loss"].is_null());
    assert_eq!(fs::read_dir(sandbox.path("app/levels")).unwrap().count(), 3);
}

#[test]
fn an_earlier_export_is_replaced_and_a_file_of_the_apps_own_is_not() {
    let sandbox = Sandbox::with_ladder(&ladder(&[100, 900], "score = 0.6"));
    for runtime in ["python", "js", "csharp", "csharp", "js", "python"] {
        sandbox.rungs(&format!("export ladder.toml --runtime {runtime} --out app")).exits(0);
    }

    sandbox.rungs("export app --runtime js --out game").exits(2).says("app is a folder");
    sandbox.write("game/levels.json", "{\"levels\": [\"forest\"]}");
    let ran = sandbox.rungs("export ladder.toml --runtime js --out game");
    ran.exits(2).says("is not from `rungs export`");
    assert_eq!(fs::read_dir(sandbox.path("game")).unwrap().count(), 1);
    assert!(sandbox.read("game/levels.json").contains("forest"));
}

#[test]
fn a_name_stays_text_in_csharp() {
    let rungs = r#"[{ name = "\"+Evil()+\"\\é{0}", nodes = 1 }, { nodes = 2 }]"#;
    let sandbox = Sandbox::with_ladder(&format!("game = 'chess'\nrung = {rungs}\nbar.score = 0.6"));
    sandbox.rungs("export ladder.toml --runtime csharp --out app").exits(0);
    let literal = r#"Name = "\u0022+Evil()+\u0022\u005C\u00E9{0}","#;
    assert!(sandbox.read("app/RungsLevels.cs").contains(literal));
}

#[test]
fn peoples_games_rate_the_levels_and_a_level_without_any_rating_is_named() {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nbar.score = 0.6\n\
         rung = [{ name = 'a', nodes = 1 }, { name = 'b', nodes = 20 }, { name = 'c', nodes = 400 }]",
    );
    sandbox.write("people.csv", "player,level,wins,losses\nme,a,900,100\nme,b,500,500\n");
    let line = "export ladder.toml --runtime js --out app --people people.csv";
    sandbox.rungs(line).exits(2).says("no game against `c`");

    sandbox.rungs("run ladder.toml --max-games 20");
    sandbox.rungs(line).exits(0);
    let ratings = &read_json(&sandbox, "app/levels.json")["adaptive"]["ratings"];
    let step = ratings[1].as_f64().unwrap() - ratings[0].as_f64().unwrap();
    assert!((step - 400.0 * 9f64.log10()).abs() < 25.0, "{ratings}");
}

/// Runs a program in the sandbox, and returns what it prints. Its input is the file `input.txt`.
#[track_caller]
fn output_of(sandbox: &Sandbox, line: &str) -> String {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(sandbox.path(""));
    command
        .env("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
        .env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    if let Ok(input) = File::open(sandbox.path("input.txt")) {
        command.stdin(input);
    }
    Ran::from(command.output().unwrap()).exits(0).stdout
}

/// Exports each runtime of `ladder` into the sandbox, and returns what its program then prints. The
/// C# build is also its linter, since `App.csproj` makes each warning of the analysers an error.
fn outputs_of_runtimes(sandbox: &Sandbox, ladder: &str, python: &str, js: &str) -> [String; 3] {
    for runtime in ["python", "js", "csharp"] {
        let line = format!("export {ladder} --runtime {runtime} --out . --win-chance 60%");
        assert_eq!(sandbox.rungs(&line).exits(0).stderr, "");
    }
    sandbox.write("App.csproj", fs::read(source("examples/export/App.csproj")).unwrap());
    output_of(sandbox, "dotnet build --disable-build-servers --source . --output built");
    [format!("python3 {python}"), format!("node {js}"), "dotnet built/App.dll".to_owned()]
        .map(|line| output_of(sandbox, &line))
}

/// Games of players who mostly lose, mostly win and do both, with the state after each.
fn update_vectors(adaptive: &Adaptive) -> Vec<Value> {
    let mut rng = Rng::new(1);
    let mut vectors = Vec::new();
    let stray = PlayerState { level: 99, elo: -90_000, deviation: 0 };
    for (mut state, scores) in [
        (adaptive.start(), [0.0, 0.0, 0.0, 0.5]),
        (adaptive.start(), [1.0, 1.0, 1.0, 0.5]),
        (adaptive.start(), [0.0, 0.5, 1.0, 1.0]),
        (stray, [0.0, 1.0, 1.0, 1.0]),
    ] {
        for game in 0..16 {
            let level = if game % 5 == 4 { rng.below(10) as usize } else { state.level };
            let score = *rng.pick(&scores).unwrap();
            let after = adaptive.update(state, level, score);
            vectors.push(json!({ "state": state, "level": level, "score": score, "after": after }));
            state = after;
        }
    }
    vectors
}

/// A JSON object with each item of its lists on a line of its own.
fn one_item_to_a_line(object: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value.as_array() {
        Some(items) => {
            let lines: Vec<String> = items.iter().map(Value::to_string).collect();
            format!("\"{key}\": [\n{}\n]", lines.join(",\n"))
        }
        None => format!("\"{key}\": {value}"),
    };
    let fields: Vec<String> = object.as_object().unwrap().iter().map(field).collect();
    format!("{{\n{}\n}}\n", fields.join(",\n"))
}

/// `RUNGS_BLESS=1` renews the vectors.
#[test]
#[ignore = "needs Python"]
fn the_vectors_are_what_rungs_itself_does() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/export"), ".");
    sandbox.rungs("run vectors.toml --out out --threads 1").exits(1);
    sandbox.rungs("export vectors.toml --runtime python --out . --win-chance 60%").exits(0);

    let mut vectors = read_json(&sandbox, "levels.json");
    let moves = output_of(&sandbox, "python3 record.py vectors out/games.csv levels.json");
    vectors["moves"] = serde_json::from_str(&moves).unwrap();
    let adaptive = Adaptive::evenly_spaced(8, 0.6).unwrap();
    vectors["start"] = json!(adaptive.start());
    vectors["updates"] = update_vectors(&adaptive).into();

    let text = one_item_to_a_line(&vectors);
    if std::env::var_os("RUNGS_BLESS").is_some() {
        fs::write(source(VECTORS), &text).unwrap();
    }
    assert!(text == fs::read_to_string(source(VECTORS)).unwrap(), "{VECTORS} is out of date");
}

#[test]
#[ignore = "needs Python, Node and .NET"]
fn each_runtime_passes_the_vectors() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("tests/export"), ".");
    let outputs =
        outputs_of_runtimes(&sandbox, "vectors.toml", "check_vectors.py", "check-vectors.mjs");

    let vectors = read_json(&sandbox, "vectors.json");
    let count: usize =
        ["moves", "updates"].iter().map(|list| vectors[list].as_array().unwrap().len()).sum();
    assert!(count > 200);
    assert_eq!(outputs, [(); 3].map(|()| format!("{count}\n")));
}

#[test]
#[ignore = "needs Python, Node and .NET"]
fn a_connect_four_app_in_each_language_replays_a_run_move_for_move() {
    let sandbox = Sandbox::new();
    sandbox.copy(&source("examples/export"), ".");
    sandbox.edit("ladder.toml", "score = 0.55", "score = 0.55\nrule = 'observed'\ngames = 30");
    sandbox.rungs("run ladder.toml --out out");

    let games = sandbox.rows("out/games.csv");
    assert!(games.len() >= 60);
    let mut input = String::new();
    let mut moves = String::new();
    for game in &games {
        input += &format!("{} {} {}\n", game["seed"], game["first"], game["second"]);
        moves += &format!("{}\n", game["moves"]);
    }
    sandbox.write("input.txt", input);
    for played in outputs_of_runtimes(&sandbox, "ladder.toml", "app.py", "app.mjs") {
        assert_eq!(played, moves);
    }
}
