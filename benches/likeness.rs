//! Whether the shipped levels of chess play like people, and what the prior costs. It needs
//! `stockfish`.
//!
//! An argument of `cost`, `people`, `lowest` or `maia` runs only that part, and one of
//! `chess-levels` or `stockfish-levels` only that ladder. The part `maia` needs `RUNGS_MAIA`, which is
//! the command of a UCI engine that plays Maia's likeliest move, such as `lc0 --weights=maia-1100.pb.gz`.
//! All figures but the cost are seeded, and the same on any machine.

mod support;

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;

use rungs::games::chess::Chess;
use rungs::games::gomoku::Gomoku;
use rungs::games::xiangqi::Xiangqi;
use rungs::{Game, Limits, Request, Settings};
use serde_json::Value;
use support::{Target, bot, compare, medians, positions, timed};

const PARTS: [&str; 4] = ["cost", "people", "lowest", "maia"];

/// People's games, none of which the prior was fitted to.
const PEOPLE: &str = "benches/data/lichess-2025-05.pgn";

/// The least share of people's moves that levels 1, 3 and 5 are to choose.
const LEAST_AGREEMENT: [Option<f64>; 5] = [Some(0.16), None, Some(0.22), None, Some(0.30)];

/// A shipped ladder.
struct Shipped {
    name: &'static str,
    /// A lowest level without a prior, in the words of `--engine`. The ladder's is to be as easy.
    plain_lowest: &'static str,
}

const LADDERS: [Shipped; 2] = [
    Shipped { name: "chess-levels", plain_lowest: "nodes=400 temperature=280 max_loss=700" },
    Shipped {
        name: "stockfish-levels",
        plain_lowest: "cmd=stockfish option.Hash=4 nodes=1000 temperature=300 max_loss=900",
    },
];

/// A rung, in the words of `--engine`.
struct Level {
    name: String,
    words: Vec<String>,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let is_given = |word: &str| arguments.iter().any(|argument| argument == word);
    let wants = |part: &str| is_given(part) || !PARTS.into_iter().any(is_given);
    let names_a_ladder = LADDERS.iter().any(|ladder| is_given(ladder.name));

    if wants("cost") {
        cost::<Chess>(Target::AtMost(1.15));
        cost::<Xiangqi>(Target::None);
        cost::<Gomoku>(Target::None);
    }
    for ladder in LADDERS.iter().filter(|ladder| is_given(ladder.name) || !names_a_ladder) {
        if wants("people") {
            people(ladder);
        }
        if wants("lowest") {
            lowest(ladder);
        }
        if wants("maia") {
            maia(ladder);
        }
    }
}

/// Times the bot at 400 nodes with a prior and without. The weight is so small that both searches
/// visit nearly the same positions.
fn cost<G: Game>(target: Target) {
    let positions = positions::<G>(&G::rules(&mut Settings::default()).unwrap(), 12, 15);
    let mut player = bot::<G>("alphabeta");
    let mut microseconds = |game: &G, seed: u64, prior_weight: Option<f64>| {
        let mut request = Request::new(Limits::nodes(400), seed);
        request.temperature = Some(200.0);
        request.prior_weight = prior_weight;
        1e6 * timed(|| black_box(player.choose(game.view(game.turn()), &request))).1
    };

    // Each position has its own median, which leaves out the moves that another process interrupted.
    let mut with_prior = 0.0;
    let mut without = 0.0;
    for (game, seed) in positions.iter().zip(0..) {
        let round = || [microseconds(game, seed, Some(1e-6)), microseconds(game, seed, None)];
        let times = medians(15, round);
        with_prior += times[0] / positions.len() as f64;
        without += times[1] / positions.len() as f64;
    }
    let what = format!("{}: a move of 400 nodes with the prior / without", G::NAME);
    compare(&what, with_prior, without, "µs", target);
}

/// How often each level chooses the move that a person chose, as `review --people` measures it.
fn people(ladder: &Shipped) {
    let folder = tempfile::tempdir().unwrap();
    let levels = levels(ladder);
    let players: Vec<&[String]> = levels.iter().map(|level| &level.words[..]).collect();
    play(folder.path(), &players, "--games 2 --max-moves 1");

    let judge = "--judge cmd=stockfish nodes=4000 option.Hash=1";
    let line =
        format!("review out {judge} --people people.pgn --people-moves 2000 --moves 1 --games 1");
    let review = rungs(folder.path(), &words(&line));
    println!("{}: the share of people's moves that each level chooses", ladder.name);
    for (index, level) in levels.iter().enumerate() {
        let rate = &review["players"][index]["people"]["same_move_rate"];
        let [value, lower, upper] =
            ["value", "lower", "upper"].map(|field| rate[field].as_f64().unwrap());
        let verdict = match LEAST_AGREEMENT.get(index).copied().flatten() {
            Some(least) => format!("at least {least}: {}", met(value >= least)),
            None => String::new(),
        };
        println!("  {:12} {value:.3} ({lower:.3} to {upper:.3})  {verdict}", level.name);
    }
}

/// The score of the lowest level against one without a prior, which finishes its games in the same
/// way. The games start from the usual position.
fn lowest(ladder: &Shipped) {
    let folder = tempfile::tempdir().unwrap();
    let level = &levels(ladder)[0];
    let mut plain = words(ladder.plain_lowest);
    plain.push("name=plain".to_owned());
    plain.extend(level.words.iter().filter(|word| word.starts_with("finish")).cloned());

    fs::write(folder.path().join("start.txt"), "startpos").unwrap();
    let pairing = play(folder.path(), &[&level.words, &plain], "--games 600 --openings start.txt");
    let score = pairing["score"].as_f64().unwrap();
    println!(
        "{}: the lowest level scores {score:.3} against `{}`, {}  at most 0.55: {}",
        ladder.name,
        ladder.plain_lowest,
        elo_of(&pairing),
        met(score <= 0.55)
    );
}

/// Each level's score in 100 games against Maia, from the first eight plies of people's games. No
/// level may score less than the one below by more than the 95% error of their difference.
fn maia(ladder: &Shipped) {
    let Ok(command) = std::env::var("RUNGS_MAIA") else {
        println!("{}: not played against Maia, since RUNGS_MAIA is not set", ladder.name);
        return;
    };
    let command = shlex::split(&command).expect("RUNGS_MAIA is a command");
    let mut maia = words("name=maia nodes=1");
    maia.push(format!("cmd={}", command[0]));
    let arguments = shlex::try_join(command[1..].iter().map(String::as_str)).unwrap();
    maia.push(format!("args={arguments}"));

    println!("{}: each level's score against Maia", ladder.name);
    let mut below = 0.0;
    for level in levels(ladder) {
        let folder = tempfile::tempdir().unwrap();
        let flags = "--games 100 --openings people.pgn plies=8";
        let pairing = play(folder.path(), &[&level.words, &maia], flags);
        let score = pairing["score"].as_f64().unwrap();
        let error = 1.96 * ((score * (1.0 - score) + below * (1.0 - below)) / 100.0).sqrt();
        let verdict = met(score >= below - error);
        println!("  {:12} {score:.3}, {}  no fall: {verdict}", level.name, elo_of(&pairing));
        below = score;
    }
}

fn met(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

fn elo_of(pairing: &Value) -> String {
    match (pairing["elo"].as_f64(), pairing["elo_error"].as_f64()) {
        (Some(elo), Some(error)) => format!("{elo:+.0} ± {error:.0} Elo"),
        _ => "no finite Elo".to_owned(),
    }
}

fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

/// The rungs of a shipped ladder, each with the keys of `[player]` that it does not set itself.
fn levels(ladder: &Shipped) -> Vec<Level> {
    let text = fs::read_to_string(source(&format!("ladders/{}.toml", ladder.name))).unwrap();
    let file: Value = toml::from_str(&text).unwrap();
    let level = |rung: &Value| {
        let mut keys = file["player"].as_object().cloned().unwrap_or_default();
        keys.extend(rung.as_object().unwrap().clone());
        keys.remove("dir");
        let options = keys.remove("options").unwrap_or_default();
        let options = options.as_object().into_iter().flatten();

        let mut words: Vec<String> =
            options.map(|(name, value)| format!("option.{name}={value}")).collect();
        for (key, value) in keys {
            words.push(format!("{key}={}", value.to_string().trim_matches('"')));
        }
        Level { name: rung["name"].as_str().unwrap().to_owned(), words }
    };
    file["rung"].as_array().unwrap().iter().map(level).collect()
}

/// Plays a match of chess into `out`, and returns its first pairing.
fn play(folder: &Path, players: &[&[String]], flags: &str) -> Value {
    fs::copy(source(PEOPLE), folder.join("people.pgn")).unwrap();
    let mut arguments = words(&format!("match --game chess --out out --start-timeout 120 {flags}"));
    for player in players {
        arguments.push("--engine".to_owned());
        arguments.extend_from_slice(player);
    }
    rungs(folder, &arguments)["pairings"][0].take()
}

/// Runs a command of rungs in `folder`, and returns its JSON.
fn rungs(folder: &Path, arguments: &[String]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    let output = command.args(arguments).arg("--json").current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}
