//! Whether `temperature` makes better levels than `random_moves`, whether it is a smooth dial, and
//! whether calibrated steps are as even as predicted. It needs `stockfish` and `fairy-stockfish`.
//!
//! The games are seeded, so the figures are the same on any machine. An argument of `blunders`,
//! `dial` or `steps` runs only that part.

mod support;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use support::{Target, compare};

/// A share of random moves, and the `max_loss` of the rung that is compared with it.
type Strength = (f64, u32);

const STRENGTHS: [Strength; 5] = [(0.1, 200), (0.2, 300), (0.3, 400), (0.4, 480), (0.5, 550)];

/// Each game, its judge, a rook's worth to that judge, the budget of the rung with `temperature`, and
/// how many of the strengths are tried. A rook's worth is how far the judge's score of the start
/// position moves when one is missing.
const GAMES: [(&str, &str, u32, u32, usize); 2] = [
    ("chess", "cmd=stockfish nodes=4000", 740, 2000, 3),
    ("xiangqi", "cmd=fairy-stockfish nodes=2000", 950, 10_000, 5),
];

/// The budget of the rung with `random_moves`.
const NODES: u32 = 2000;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-'));
    let parts = [("blunders", blunders as fn(&Path)), ("dial", dial), ("steps", steps)];
    for (name, part) in parts {
        if wanted.as_ref().is_none_or(|it| it == name) {
            part(folder.path());
        }
    }
}

fn rungs(folder: &Path, line: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    let output = command.args(line.split_whitespace()).arg("--json").current_dir(folder).output();
    serde_json::from_slice(&output.as_ref().unwrap().stdout)
        .unwrap_or_else(|_| panic!("{output:?}"))
}

/// The Elo of `a` over `b`. The games are left in `out`.
fn gap(folder: &Path, game: &str, [a, b]: [&str; 2], games: u32, seed: u32) -> f64 {
    let _ = std::fs::remove_dir_all(folder.join("out"));
    let flags = format!("--game {game} --games {games} --seed {seed} --out out");
    let summary = rungs(folder, &format!("match {flags} --engine name=a {a} --engine name=b {b}"));
    summary["pairings"][0]["elo"].as_f64().unwrap()
}

/// Finds a temperature that is level with each share of random moves, checks it on other seeds, and
/// has an engine count both sides' gross blunders.
fn blunders(folder: &Path) {
    for ((game, judge, rook, nodes, _), (share, max_loss)) in
        GAMES.into_iter().flat_map(|game| STRENGTHS.map(|it| (game, it)).into_iter().take(game.4))
    {
        let random = format!("nodes={NODES} random_moves={share}");
        let soft = |temperature: f64| {
            format!("nodes={nodes} temperature={temperature:.0} max_loss={max_loss}")
        };
        // Stochastic approximation. A doubling of the temperature costs about 200 Elo.
        let improve = |temperature: f64, round: u32| {
            let lead = gap(folder, game, [&soft(temperature), &random], 100, round);
            temperature * (lead / 200.0 / f64::from(round).sqrt()).exp2()
        };
        let soft = soft((1..=5).fold(500.0 * share, improve));
        let elo = gap(folder, game, [&soft, &random], 400, 100);
        let line =
            format!("review out --judge {judge} option.Hash=1 --moves 2000 --blunder {rook}");
        let review = rungs(folder, &line);
        let both = |name: &str| [0, 1].map(|at| review["players"][at][name].as_f64().unwrap());
        let ([ours, theirs], [missed, _]) = (both("blunders"), both("wins_in_one_missed"));
        println!(
            "{game}: {soft} is {elo:+.0} Elo from {random}, and misses {missed} of {} wins in one",
            both("wins_in_one")[0]
        );
        assert_eq!(both("moves_judged"), [2000.0; 2]);
        compare(
            "  its gross blunders / the other's",
            ours,
            theirs,
            "blunders",
            Target::AtMost(1.0 / 3.0),
        );
    }
}

/// The Elo lost with each doubling of the temperature, and the gap that is left to a player that
/// takes wins in one and otherwise moves at random.
fn dial(folder: &Path) {
    for (game, player) in [
        ("chess", "nodes=1000"),
        ("xiangqi", "nodes=1000"),
        ("gomoku", "nodes=1000"),
        ("chess", "cmd=stockfish nodes=1000"),
    ] {
        let temperatures = [0].into_iter().chain((0..13).map(|doublings| 5 << doublings));
        let players = Vec::from_iter(temperatures.map(|it| format!("{player} temperature={it}")));
        let step = |two: &[String]| format!("{:.0}", gap(folder, game, [&two[0], &two[1]], 200, 1));
        let steps = Vec::from_iter(players.windows(2).map(step)).join(" ");
        let random = "nodes=1 random_moves=1 temperature=0";
        let left = gap(folder, game, [&players[players.len() - 1], random], 400, 1);
        println!("{game}, {player}: from 0 to 5 and each doubling to 20,480, it loses {steps}");
        compare("  its lead over a random mover / 200", left, 200.0, "Elo", Target::AtMost(1.0));
    }
}

/// Calibrates two real players along several dials, measures each step afresh, and compares their
/// deviations from even spacing with the predicted error.
fn steps(folder: &Path) {
    let stockfish = "game = 'chess'\nplayer = { cmd = 'stockfish', options.Hash = 1 }\n\
                     [[rung]]\nnodes = 400\ntemperature = 80\n\
                     [[rung]]\nnodes = 600\ntemperature = 30\n[bar]\nscore = 0.6";
    let gomoku = include_str!("../examples/levels/gomoku.toml");
    for (name, ladder, goal) in
        [("stockfish", stockfish, "--rungs 4 --tolerance 30"), ("gomoku", gomoku, "--rungs 8")]
    {
        std::fs::write(folder.join(name), ladder).unwrap();
        let calibrated =
            rungs(folder, &format!("calibrate {name} {goal} --write new.toml --force"));
        let ladder = std::fs::read_to_string(folder.join("new.toml")).unwrap();
        let rungs_only = ladder.split("[bar]").next().unwrap();
        let fixed = format!("{rungs_only}[bar]\nscore = 0.6\nrule = 'observed'\ngames = 2000\n");
        std::fs::write(folder.join("fixed.toml"), fixed).unwrap();
        let summary = rungs(folder, "run fixed.toml --seed 100");
        let of_steps = |field: &str| {
            let steps = summary["pairings"].as_array().unwrap().iter();
            Vec::from_iter(steps.map(|step| step[field].as_f64().unwrap()))
        };
        let (elos, errors) = (of_steps("elo"), of_steps("elo_error"));
        let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / elos.len() as f64;
        let step = mean(&mut elos.iter().copied());
        let deviation = mean(&mut elos.iter().map(|elo| (elo - step).powi(2))).sqrt();
        let noise = mean(&mut errors.iter().map(|error| (error / 1.96).powi(2))).sqrt();
        println!("{name}: steps of {elos:.0?}, each measured to {noise:.1} Elo");
        let predicted = calibrated["calibration"]["predicted_error"].as_f64().unwrap();
        compare(
            "  their deviation / the predicted error",
            deviation,
            predicted,
            "Elo",
            Target::AtMost(1.0),
        );
    }
}
