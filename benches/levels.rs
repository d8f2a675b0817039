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

/// Each game, its judge, a rook's worth in that judge's units, and the `max_loss` of its rungs.
const GAMES: [(&str, &str, u32, u32); 2] =
    [("chess", "stockfish", 500, 300), ("xiangqi", "fairy-stockfish", 600, 300)];

/// The strengths that are compared, as shares of random moves at `NODES`.
const SHARES: [f64; 3] = [0.05, 0.15, 0.3];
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
    for ((game, judge, rook, max_loss), share) in
        GAMES.into_iter().flat_map(|it| SHARES.map(|share| (it, share)))
    {
        let random = format!("nodes={NODES} random_moves={share}");
        let soft = |temperature: f64| {
            format!("nodes={NODES} temperature={temperature:.0} max_loss={max_loss}")
        };
        let (mut cold, mut hot) = (5.0_f64, 640.0);
        for seed in 1..=6 {
            let middle = (cold * hot).sqrt();
            let is_stronger = gap(folder, game, [&soft(middle), &random], 200, seed) > 0.0;
            *(if is_stronger { &mut cold } else { &mut hot }) = middle;
        }
        let soft = soft((cold * hot).sqrt());
        let elo = gap(folder, game, [&soft, &random], 600, 100);
        let line =
            format!("review out --judge cmd={judge} nodes=10000 --moves 2000 --blunder {rook}");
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

/// Measures each step of two shipped ladders afresh, and compares their deviations from even spacing
/// with the calibration's predicted error.
fn steps(folder: &Path) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for name in ["gomoku-levels", "stockfish-levels"] {
        let read = |path: String| std::fs::read_to_string(root.join(path)).unwrap();
        let ladder = read(format!("ladders/{name}.toml"));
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
        let calibration: Value =
            serde_json::from_str(&read(format!("results/reference/{name}/calibration.json")))
                .unwrap();
        println!("{name}: steps of {elos:.0?}, each measured to {noise:.1} Elo");
        let predicted = calibration["predicted_error"].as_f64().unwrap();
        compare(
            "  their deviation / the predicted error",
            deviation,
            predicted,
            "Elo",
            Target::AtMost(1.0),
        );
    }
}
