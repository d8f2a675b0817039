//! Whether `temperature` makes better levels than `random_moves`, whether it is a smooth dial, whether
//! fewer nodes ever play better under it, and whether calibrated steps are as even as predicted. It
//! needs `stockfish` and `fairy-stockfish`.
//!
//! The games are seeded, so the figures are the same on any machine. An argument of `blunders`,
//! `dial`, `budgets` or `steps` runs only that part.

mod support;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use support::{Target, compare};

/// The budget of a rung with `random_moves`.
const RANDOM_MOVER_NODES: u32 = 2000;

/// Roughly what a doubling of the temperature costs.
const ELO_PER_DOUBLING: f64 = 200.0;

/// A level of play, as each of the two ways sets it.
struct Weakness {
    /// The share of random moves of one rung.
    random_moves: f64,
    /// The `max_loss` of the rung with `temperature` that is compared with it.
    max_loss: u32,
}

const WEAKNESSES: [Weakness; 5] = [
    Weakness { random_moves: 0.1, max_loss: 200 },
    Weakness { random_moves: 0.2, max_loss: 300 },
    Weakness { random_moves: 0.3, max_loss: 400 },
    Weakness { random_moves: 0.4, max_loss: 480 },
    Weakness { random_moves: 0.5, max_loss: 550 },
];

/// A game in which blunders are counted.
struct JudgedGame {
    name: &'static str,
    judge: &'static str,
    /// How far the judge's score of the start position moves when a rook is missing.
    rook_value: u32,
    /// The budget of the rung with `temperature`.
    nodes: u32,
    /// How many of the [`WEAKNESSES`] are tried.
    weaknesses: usize,
}

const GAMES: [JudgedGame; 2] = [
    JudgedGame {
        name: "chess",
        judge: "cmd=stockfish nodes=4000",
        rook_value: 740,
        nodes: 2000,
        weaknesses: 3,
    },
    JudgedGame {
        name: "xiangqi",
        judge: "cmd=fairy-stockfish nodes=2000",
        rook_value: 950,
        nodes: 10_000,
        weaknesses: 5,
    },
];

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let chosen_part = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let wants = |part: &str| chosen_part.as_deref().is_none_or(|chosen| chosen == part);
    if wants("blunders") {
        for game in &GAMES {
            for weakness in &WEAKNESSES[..game.weaknesses] {
                blunders(folder, game, weakness);
            }
        }
    }
    if wants("dial") {
        dial(folder, "chess", "nodes=1000");
        dial(folder, "xiangqi", "nodes=1000");
        dial(folder, "gomoku", "nodes=1000");
        dial(folder, "chess", "cmd=stockfish nodes=1000");
    }
    if wants("budgets") {
        budgets(folder, "chess", "cmd=stockfish temperature=200 max_loss=600");
        budgets(folder, "chess", "cmd=stockfish temperature=40");
        budgets(folder, "xiangqi", "cmd=fairy-stockfish temperature=200 max_loss=600");
    }
    if wants("steps") {
        let stockfish = "game = 'chess'\nplayer = { cmd = 'stockfish', options.Hash = 1 }\n\
                         [[rung]]\nnodes = 400\ntemperature = 80\n\
                         [[rung]]\nnodes = 600\ntemperature = 30\n[bar]\nscore = 0.6";
        steps(folder, "stockfish", stockfish, "--rungs 4 --tolerance 30");
        steps(folder, "gomoku", include_str!("../examples/levels/gomoku.toml"), "--rungs 8");
    }
}

/// Runs a command of rungs in `folder`, and returns its JSON.
fn rungs(folder: &Path, line: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.args(line.split_whitespace()).arg("--json").current_dir(folder);
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// Plays a match between two players, and returns its pairing from the first one's side. The games are
/// left in `out`.
fn play(folder: &Path, game: &str, players: [&str; 2], games: u32, seed: u32) -> Value {
    let _ = fs::remove_dir_all(folder.join("out"));
    let [first, second] = players;
    let flags = format!("--game {game} --games {games} --seed {seed} --out out");
    let line = format!("match {flags} --engine name=a {first} --engine name=b {second}");
    rungs(folder, &line)["pairings"][0].take()
}

/// The Elo of the first player over the second, in a match as [`play`] plays it.
fn elo_gap(folder: &Path, game: &str, players: [&str; 2], games: u32, seed: u32) -> f64 {
    play(folder, game, players, games, seed)["elo"].as_f64().unwrap()
}

/// Finds a temperature that is level with a share of random moves, checks it on other seeds, and has
/// an engine count both sides' gross blunders.
fn blunders(folder: &Path, game: &JudgedGame, weakness: &Weakness) {
    let JudgedGame { name, judge, rook_value, nodes, .. } = game;
    let Weakness { random_moves, max_loss } = weakness;
    let random = format!("nodes={RANDOM_MOVER_NODES} random_moves={random_moves}");
    let with_temperature = |temperature: f64| {
        format!("nodes={nodes} temperature={temperature:.0} max_loss={max_loss}")
    };

    // Stochastic approximation, with steps that shrink as the square root of the round.
    let mut temperature = 500.0 * random_moves;
    for round in 1..=5 {
        let lead = elo_gap(folder, name, [&with_temperature(temperature), &random], 100, round);
        temperature *= (lead / ELO_PER_DOUBLING / f64::from(round).sqrt()).exp2();
    }
    let tempered = with_temperature(temperature);
    let elo = elo_gap(folder, name, [&tempered, &random], 400, 100);

    let line =
        format!("review out --judge {judge} option.Hash=1 --moves 2000 --blunder {rook_value}");
    let review = rungs(folder, &line);
    let of_tempered = |field: &str| review["players"][0][field].as_f64().unwrap();
    let of_random = |field: &str| review["players"][1][field].as_f64().unwrap();
    assert_eq!(of_tempered("moves_judged"), 2000.0);
    assert_eq!(of_random("moves_judged"), 2000.0);
    println!(
        "{name}: {tempered} is {elo:+.0} Elo from {random}, and misses {} of {} wins in one",
        of_tempered("wins_in_one_missed"),
        of_tempered("wins_in_one"),
    );
    compare(
        "  its gross blunders / the other's",
        of_tempered("blunders"),
        of_random("blunders"),
        "blunders",
        Target::AtMost(1.0 / 3.0),
    );
}

/// The Elo lost with each doubling of the temperature, and the gap that is left to a player that
/// takes wins in one and otherwise moves at random.
fn dial(folder: &Path, game: &str, player: &str) {
    let mut cooler = format!("{player} temperature=0");
    let mut losses = Vec::new();
    for doublings in 0..13 {
        let hotter = format!("{player} temperature={}", 5 << doublings);
        losses.push(format!("{:.0}", elo_gap(folder, game, [&cooler, &hotter], 200, 1)));
        cooler = hotter;
    }
    let hottest = cooler;
    let lead = elo_gap(folder, game, [&hottest, "nodes=1 random_moves=1 temperature=0"], 400, 1);

    let losses = losses.join(" ");
    println!("{game}, {player}: from 0 to 5 and each doubling to 20,480, it loses {losses}");
    compare("  its lead over a random mover / 200", lead, 200.0, "Elo", Target::AtMost(1.0));
}

/// Plays an engine with `temperature` at each budget against itself at the next larger one. The smaller
/// budget must not be better by more than the 95% error.
fn budgets(folder: &Path, game: &str, engine: &str) {
    println!("{game}, {engine}:");
    let with_nodes = |nodes: u32| format!("{engine} option.Hash=1 nodes={nodes}");
    for (fewer, more) in [(10, 100), (100, 1000), (1000, 4000)] {
        let pairing = play(folder, game, [&with_nodes(fewer), &with_nodes(more)], 100, 1);
        let elo = pairing["elo"].as_f64().unwrap();
        let error = pairing["elo_error"].as_f64().unwrap();
        let verdict = if elo <= error { "met" } else { "MISSED" };
        println!(
            "  {fewer} nodes against {more}: {elo:+.0} ± {error:.0} Elo  no better: {verdict}"
        );
    }
}

/// Calibrates a `ladder` towards `goal`, measures each step afresh, and compares the steps' deviation
/// from even spacing with the predicted error.
fn steps(folder: &Path, name: &str, ladder: &str, goal: &str) {
    fs::write(folder.join(name), ladder).unwrap();
    let calibrated = rungs(folder, &format!("calibrate {name} {goal} --write new.toml --force"));
    let predicted_error = calibrated["calibration"]["predicted_error"].as_f64().unwrap();

    let new_ladder = fs::read_to_string(folder.join("new.toml")).unwrap();
    let without_bar = new_ladder.split("[bar]").next().unwrap();
    let fixed_bar = "[bar]\nscore = 0.6\nrule = 'observed'\ngames = 2000\n";
    fs::write(folder.join("fixed.toml"), format!("{without_bar}{fixed_bar}")).unwrap();
    let summary = rungs(folder, "run fixed.toml --seed 100");
    let of_steps = |field: &str| -> Vec<f64> {
        let steps = summary["pairings"].as_array().unwrap();
        steps.iter().map(|step| step[field].as_f64().unwrap()).collect()
    };

    let elos = of_steps("elo");
    let mean_step = mean(elos.iter().copied());
    let deviation = mean(elos.iter().map(|elo| (elo - mean_step).powi(2))).sqrt();
    // An `elo_error` is 1.96 standard errors.
    let noise = mean(of_steps("elo_error").iter().map(|error| (error / 1.96).powi(2))).sqrt();
    println!("{name}: steps of {elos:.0?}, each measured to {noise:.1} Elo");
    let what = "  their deviation / the predicted error";
    compare(what, deviation, predicted_error, "Elo", Target::AtMost(1.0));
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len();
    values.sum::<f64>() / count as f64
}
