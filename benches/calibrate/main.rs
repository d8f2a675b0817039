//! The compute that it takes to space 8 rungs to within 20 Elo, on players of known strength: for
//! `rungs calibrate`, for round robins, and for fixed chains of neighbour matches.
//!
//! Compute is counted in nodes, so the figures are the same on any machine. Given the index of a
//! shape as its argument, this program is instead the driver that `rungs` plays its games through.

mod fixed;
mod setup;
#[path = "../../tests/common/shapes.rs"]
mod shapes;
#[path = "../support/mod.rs"]
mod support;

use std::io::{self, BufRead, Write};
use std::process::Command;
use std::{env, fs};

use rungs::Rng;
use serde_json::{Value, json};
use setup::{GOAL, OVERHEAD, RUNGS, SPAN};
use shapes::{
    CONCAVE, DOUBLINGS, LOWEST_NODES, MOVES, ROLLS, SATURATING, SOFT_STEPPED, Shape, median,
    root_mean_square, spacing_error,
};
use support::{Target, compare};

const SEEDS: u64 = 100;

/// A curve that the search's priors were not designed for: jumps of unequal heights, at unequal
/// distances.
const IRREGULAR_STEPS: Shape = Shape {
    name: "irregular steps",
    strength: |x| {
        let steps = [(0.8, 1.3), (2.5, 0.8), (5.6, 1.2), (7.4, 0.7), (10.3, 1.0)];
        steps.iter().map(|(position, height)| height * libm::tanh((x - position) / 0.5)).sum()
    },
};

/// Another such curve: a straight line for the cheap half of the range, and then two jumps.
const STRAIGHT_THEN_STEPS: Shape = Shape {
    name: "straight, then steps",
    strength: |x| {
        let step = |position: f64| 1.5 * libm::tanh((x - position) / 0.5);
        x.min(6.0) + (step(7.3) + step(10.6))
    },
};

/// A curve to calibrate, and how many times cheaper than the best round robin that should be.
struct Case {
    shape: Shape,
    least_saving: Option<f64>,
}

const CASES: [Case; 5] = [
    Case { shape: CONCAVE, least_saving: Some(3.0) },
    Case { shape: SATURATING, least_saving: Some(10.0) },
    Case { shape: SOFT_STEPPED, least_saving: Some(10.0) },
    Case { shape: IRREGULAR_STEPS, least_saving: None },
    Case { shape: STRAIGHT_THEN_STEPS, least_saving: None },
];

/// The state of a search after one round.
struct Round {
    /// The nodes of all games so far, with their overhead.
    cost: f64,
    predicted_error: f64,
    true_error: f64,
}

fn main() {
    let shape_to_drive = env::args().nth(1).and_then(|word| word.parse::<usize>().ok());
    if let Some(index) = shape_to_drive {
        drive(CASES[index].shape);
        return;
    }
    for (index, case) in CASES.iter().enumerate() {
        let searches = support::for_each_seed(1..SEEDS + 1, |seed| calibrate(index, seed));
        report_accuracy(case, &searches);
        report_costs(case, &searches);
    }
}

/// Prints how far from even the searches ended, and how well they predicted that.
fn report_accuracy(case: &Case, searches: &[Vec<Round>]) {
    let ends = last_rounds(searches);
    let true_errors = true_errors(&ends);
    let predicted_errors: Vec<f64> = ends.iter().map(|round| round.predicted_error).collect();
    println!("{}: by default, median error {:.1}", case.shape.name, median(&true_errors));
    compare(
        "  real error / predicted",
        root_mean_square(&true_errors),
        root_mean_square(&predicted_errors),
        "Elo",
        Target::AtMost(1.0),
    );
}

/// Prints the cost of each baseline against that of the searches. Every method is given the least
/// budget with which its median seed reaches the goal.
fn report_costs(case: &Case, searches: &[Vec<Round>]) {
    let our_cost = (20..60)
        .rev()
        .map(|tolerance| rounds_within(searches, tolerance.into()))
        .find(|rounds| median(&true_errors(rounds)) <= GOAL)
        .map_or(f64::INFINITY, |rounds| mean_cost(&rounds));
    let show = |what: &str, theirs: f64, ours: f64, target| {
        compare(&format!("  {what}"), theirs / 1e9, ours / 1e9, "Gnodes", target);
    };

    let best = fixed::cheapest(case.shape, fixed::round_robin);
    let what = format!("best round robin ({} players) / calibrate", best.players);
    show(&what, best.cost, our_cost, case.least_saving.map_or(Target::None, Target::AtLeast));
    let default_cost = mean_cost(&last_rounds(searches));
    show("the same / calibrate at its default tolerance", best.cost, default_cost, Target::None);

    let best = fixed::cheapest(case.shape, fixed::chain);
    let what = format!("best chain ({} players) / calibrate", best.players);
    show(&what, best.cost, our_cost, Target::None);

    let best = fixed::cheapest(case.shape, fixed::weighted_chain);
    let what = format!("best chain weighted by cost ({} players) / calibrate", best.players);
    show(&what, best.cost, our_cost, Target::AtLeast(1.0));
}

fn last_rounds(searches: &[Vec<Round>]) -> Vec<&Round> {
    searches.iter().filter_map(|rounds| rounds.last()).collect()
}

/// The first round of each search whose predicted error is within `tolerance`, or else its last.
fn rounds_within(searches: &[Vec<Round>], tolerance: f64) -> Vec<&Round> {
    let is_within = |round: &&Round| round.predicted_error <= tolerance;
    searches.iter().filter_map(|rounds| rounds.iter().find(is_within).or(rounds.last())).collect()
}

fn true_errors(rounds: &[&Round]) -> Vec<f64> {
    rounds.iter().map(|round| round.true_error).collect()
}

fn mean_cost(rounds: &[&Round]) -> f64 {
    rounds.iter().map(|round| round.cost).sum::<f64>() / rounds.len() as f64
}

/// The true rating of a player with a budget of so many `nodes`.
fn true_elo(shape: Shape, nodes: f64) -> f64 {
    shape.elo(SPAN, (nodes / LOWEST_NODES).log2())
}

/// Runs `rungs calibrate` on the case with this `index`, and returns its rounds.
fn calibrate(index: usize, seed: u64) -> Vec<Round> {
    let folder = tempfile::tempdir().unwrap();
    let driver = json!(env::current_exe().unwrap());
    let highest_nodes = LOWEST_NODES * DOUBLINGS.exp2();
    let ladder = format!(
        "game = \"driver\"\n\
         seed = {seed}\n\
         driver = {{ cmd = {driver}, args = [{index}] }}\n\
         rung = [{{ nodes = {LOWEST_NODES} }}, {{ nodes = {highest_nodes} }}]\n\
         bar = {{ score = 0.6 }}\n"
    );
    fs::write(folder.path().join("ladder.toml"), ladder).unwrap();

    let line = format!("calibrate ladder.toml --write new.toml --rungs {RUNGS} --threads 1 --json");
    let output = Command::new(env!("CARGO_BIN_EXE_rungs"))
        .args(line.split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let json: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let rounds = json["calibration"]["rounds"].as_array().unwrap();
    rounds.iter().map(|round| read_round(round, CASES[index].shape)).collect()
}

/// Reads one of the `rounds` of `calibration.json`.
fn read_round(round: &Value, shape: Shape) -> Round {
    let figure = |name: &str| round[name].as_f64().unwrap();
    let budgets = round["budgets"].as_array().unwrap();
    let ratings: Vec<f64> =
        budgets.iter().map(|nodes| true_elo(shape, nodes.as_f64().unwrap())).collect();
    Round {
        cost: figure("nodes") + OVERHEAD * figure("games"),
        predicted_error: figure("predicted_error"),
        true_error: if ratings.len() == RUNGS { spacing_error(&ratings) } else { f64::INFINITY },
    }
}

/// Answers a driver's requests with games between players whose strength has this `shape`.
fn drive(shape: Shape) {
    let mut out = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let first = request["first"]["nodes"].as_f64().unwrap();
        let second = request["second"]["nodes"].as_f64().unwrap();

        // The two games of a pair share an opening, and get independent rolls.
        let opening_seed = request["opening_seed"].as_u64().unwrap();
        let mut rng = Rng::new(2 * opening_seed + u64::from(first > second));
        let lead = true_elo(shape, first) - true_elo(shape, second);
        let winner = ["second", "draw", "first"][shapes::half_points(lead, rng.below(ROLLS))];

        let reply = json!({ "id": request["id"], "winner": winner, "plies": 2 * MOVES as u32 });
        writeln!(out, "{reply}").unwrap();
    }
}
