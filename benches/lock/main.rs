//! The lock's error rates, and the accuracy and cost of `calibrate --like` and of several anchors, on
//! players of known strength. Each figure is from whole `rungs` commands.
//!
//! Give `moved`, `unchanged`, `like` or `anchors` to run one part. This program is also the driver.

mod driver;
#[allow(dead_code)]
#[path = "../../tests/common/shapes.rs"]
mod shapes;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::{env, fs};

use driver::{Games, SHAPES, SPAN, true_elo};
use serde_json::{Value, json};
use shapes::{DOUBLINGS, LOWEST_NODES, Shape, median, root_mean_square};
use support::for_each_seed;

const AS_DRIVER: &str = "--as-driver";
const MARGIN: f64 = 50.0;
const LEVELS: usize = 8;

/// How many times as fast the bot of a retuning has become.
const SPEED: f64 = 2.5;

fn main() {
    let args: Vec<String> = env::args().skip(1).collect();
    if let [flag, games, shape] = &args[..]
        && flag == AS_DRIVER
    {
        let index = |word: &str| word.parse::<usize>().unwrap();
        return driver::drive(Games::ALL[index(games)], SHAPES[index(shape)]);
    }

    let parts: [(&str, fn()); 4] =
        [("moved", moved), ("unchanged", unchanged), ("like", like), ("anchors", anchors)];
    let is_named = |name: &str| args.iter().any(|arg| arg == name);
    let runs_all = !parts.iter().any(|(name, _)| is_named(name));
    for (name, part) in parts {
        if runs_all || is_named(name) {
            part();
        }
    }
}

fn met(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// A ladder file with these `rungs`, each given as its keys. `shape` is an index into `SHAPES`.
fn ladder(games: Games, shape: usize, rungs: &[String]) -> String {
    let program = json!(env::current_exe().unwrap());
    let mut text = format!(
        "game = 'driver'\nbar.score = 0.6\n\
         driver = {{ cmd = {program}, args = ['{AS_DRIVER}', {}, {shape}] }}\n",
        games as usize,
    );
    for rung in rungs {
        text += &format!("[[rung]]\n{rung}\n");
    }
    text
}

/// The JSON output of the command `line`, in a folder with these `files`, each a name and a text.
fn rungs(files: &[(&str, &str)], line: &str, seed: u64) -> Value {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_rungs"))
        .args(format!("{line} --seed {seed} --threads 1 --json").split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The summary of a lock of so many `levels`, each of which has gained `shift` Elo.
fn lock(games: Games, levels: usize, shift: f64, max_games: u64, seed: u64) -> Value {
    let keys = |level| format!("name = 'level {level}'\nnodes = 100");
    let old: Vec<String> = (0..levels).map(keys).collect();
    let new: Vec<String> =
        old.iter().map(|keys| format!("{keys}\noptions.shift = {shift}")).collect();
    let files = [("old.toml", &*ladder(games, 0, &old)), ("new.toml", &*ladder(games, 0, &new))];
    let line =
        format!("check new.toml --baseline old.toml --within {MARGIN} --max-games {max_games}");
    rungs(&files, &line, seed)
}

fn pairings(summary: &Value) -> &[Value] {
    summary["pairings"].as_array().unwrap()
}

/// The target is that a level which has moved by the margin passes at most 5% of the time. A level's
/// chance of a pass does not depend on the others, so one command tests many.
fn moved() {
    const SEEDS: u64 = 4;
    const LEVELS_AT_ONCE: usize = 100;
    const MAX_GAMES: u64 = 2000;
    println!("Levels that moved by the margin, with up to {MAX_GAMES} games each");
    for games in Games::ALL {
        for shift in [-MARGIN, MARGIN] {
            let runs = for_each_seed(1..SEEDS + 1, |seed| {
                lock(games, LEVELS_AT_ONCE, shift, MAX_GAMES, seed)
            });
            let levels: Vec<&Value> = runs.iter().flat_map(pairings).collect();
            let passes = levels.iter().filter(|level| level["verdict"] == "pass").count();
            let is_met = 20 * passes <= levels.len();
            println!("  {games:?} {shift:+}: {passes} of {} pass  {}", levels.len(), met(is_met));
        }
    }
}

/// The target is that an unchanged ladder passes at least 90% of the time.
fn unchanged() {
    const SEEDS: u64 = 50;
    println!("Unchanged ladders of {LEVELS}");
    for games in Games::ALL {
        let runs = for_each_seed(1..SEEDS + 1, |seed| lock(games, LEVELS, 0.0, 20_000, seed));
        let passes = runs.iter().filter(|run| run["verdict"] == "pass").count() as u64;
        let games_of =
            |run| pairings(run).iter().map(|level| level["games"].as_f64().unwrap()).sum();
        let costs: Vec<f64> = runs.iter().map(games_of).collect();
        println!(
            "  {games:?}: {passes} of {SEEDS} pass, in a median of {} games  {}",
            median(&costs),
            met(10 * passes >= 9 * SEEDS),
        );
    }
}

/// The budget that has the rating `elo`.
fn nodes_of(shape: Shape, elo: f64) -> f64 {
    let budgets =
        (0..=1200).map(|step| LOWEST_NODES * (DOUBLINGS * f64::from(step) / 1200.0).exp2());
    let miss = |nodes: &f64| (true_elo(shape, *nodes) - elo).abs();
    budgets.min_by(|one, other| miss(one).total_cmp(&miss(other))).unwrap().round()
}

fn budgets(output: &Value) -> Vec<f64> {
    let rungs = output["calibration"]["rungs"].as_array().unwrap();
    rungs.iter().map(|rung| rung["budget"].as_f64().unwrap()).collect()
}

fn mean_search_games(outputs: &[Value]) -> f64 {
    let games = |output: &Value| output["calibration"]["search"]["games"].as_f64().unwrap();
    outputs.iter().map(games).sum::<f64>() / outputs.len() as f64
}

/// The targets are that no retuning is confirmed with a level beyond the margin, and that the search
/// takes no more games than that of a plain calibration. Both have the default tolerance.
fn like() {
    const SEEDS: u64 = 20;
    println!("Retuning {LEVELS} levels for a bot {SPEED} times as fast, over {SEEDS} seeds");
    for (index, shape) in SHAPES.into_iter().enumerate() {
        let elo_of_level = |level: usize| SPAN * level as f64 / (LEVELS - 1) as f64;
        let old_nodes: Vec<f64> =
            (0..LEVELS).map(|level| nodes_of(shape, elo_of_level(level))).collect();
        let keys = |(level, nodes)| format!("name = 'level {level}'\nnodes = {nodes}");
        let rungs_of_old: Vec<String> = old_nodes.iter().enumerate().map(keys).collect();
        let old = ladder(Games::SomeDraws, index, &rungs_of_old);
        let new = format!("{old}[player]\noptions.speed = {SPEED}\n");
        let calibrate = |goal: &str| {
            let line = format!("calibrate new.toml --write tuned.toml {goal}");
            let files = [("old.toml", &*old), ("new.toml", &*new)];
            for_each_seed(1..SEEDS + 1, |seed| rungs(&files, &line, seed))
        };
        let retuned = calibrate("--like old.toml");
        let plain = calibrate(&format!("--rungs {LEVELS}"));

        let mut misses = Vec::new();
        let mut all_within = 0;
        let mut confirmed = 0;
        let mut wrongly_confirmed = 0;
        for output in &retuned {
            let miss =
                |(new, old): (f64, &f64)| true_elo(shape, SPEED * new) - true_elo(shape, *old);
            let own: Vec<f64> = budgets(output).into_iter().zip(&old_nodes).map(miss).collect();
            let is_within = own.iter().all(|miss| miss.abs() < MARGIN);
            let is_confirmed = output["verdict"] == "pass";
            all_within += u64::from(is_within);
            confirmed += u64::from(is_confirmed);
            wrongly_confirmed += u64::from(is_confirmed && !is_within);
            misses.extend(own);
        }
        println!(
            "  {}: all within {MARGIN} in {all_within}, confirmed in {confirmed}, wrongly in \
             {wrongly_confirmed}  {}; a level's error is {:.1} Elo",
            shape.name,
            met(wrongly_confirmed == 0),
            root_mean_square(&misses),
        );
        let games = mean_search_games(&retuned);
        let plain_games = mean_search_games(&plain);
        println!("    {games:.0} games, against {plain_games:.0}  {}", met(games <= plain_games));
    }
}

/// People find the steps between bots half as large. The target is that three anchors among people
/// place rungs to within the tolerance of 20 Elo, in root mean square.
fn anchors() {
    const SEEDS: u64 = 20;
    const TARGETS: [f64; 4] = [1075.0, 1225.0, 1375.0, 1525.0];
    let shape = SHAPES[0];
    let rating = |nodes: f64| 1000.0 + true_elo(shape, nodes) / 2.0;
    println!("Rungs at {TARGETS:?}, over {SEEDS} seeds");

    for among_bots in [&[100.0][..], &[100.0, 600.0, 1100.0]] {
        let mut players = vec!["nodes = 100".to_owned(), "nodes = 409_600".to_owned()];
        for &elo in among_bots {
            let nodes = nodes_of(shape, elo);
            let keys = format!("nodes = {nodes}\nanchor = {}", rating(nodes));
            players.push(format!("name = 'at {elo}'\n{keys}\noptions.kind = 'person'"));
        }
        let text = ladder(Games::SomeDraws, 0, &players);
        let targets = TARGETS.map(|elo| elo.to_string()).join(",");
        let line = format!("calibrate new.toml --write rated.toml --elo {targets}");
        let outputs =
            for_each_seed(1..SEEDS + 1, |seed| rungs(&[("new.toml", &text)], &line, seed));

        let placed = outputs.iter().flat_map(|output| budgets(output).into_iter().zip(TARGETS));
        let misses: Vec<f64> = placed.map(|(nodes, target)| rating(nodes) - target).collect();
        let error = root_mean_square(&misses);
        let disagreements = outputs.iter().filter(|output| output.to_string().contains("disagree"));
        println!(
            "  {} anchors: off by {error:.1} Elo after {:.0} games, and said to disagree in {}  {}",
            among_bots.len(),
            mean_search_games(&outputs),
            disagreements.count(),
            if among_bots.len() > 1 { met(error <= 20.0) } else { "" },
        );
    }
}
