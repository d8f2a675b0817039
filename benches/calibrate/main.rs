//! The compute that it takes to space 8 rungs to within 20 Elo, on players of known strength: for
//! `rungs calibrate`, for round robins, and for fixed chains of neighbour matches.
//!
//! Compute is counted in nodes, so the figures are the same on any machine. This program is also
//! the driver that `rungs` plays its games through.

mod fixed;
#[path = "../../tests/common/shapes.rs"]
mod shapes;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, Write};
use std::process::Command;

use rungs::Rng;
use serde_json::{Value, json};
use shapes::{DOUBLINGS, LOWEST, MOVES, SHAPES, Shape, median, spacing_error};
use support::{Target, compare};

const RUNGS: usize = 8;
const SPAN: f64 = 1200.0;
const GOAL: f64 = 20.0;
const SEEDS: u64 = 100;

/// What a game costs besides its nodes, in nodes, as `rungs` counts it.
const OVERHEAD: f64 = 10_000.0;

/// Strength curves that the search's priors were not designed for.
const AWKWARD: [(&str, Shape); 2] = [
    ("irregular steps", |x| {
        let steps = [(0.8, 1.3), (2.5, 0.8), (5.6, 1.2), (7.4, 0.7), (10.3, 1.0)];
        steps.iter().map(|(at, height)| height * libm::tanh((x - at) / 0.5)).sum()
    }),
    ("straight, then steps", |x| {
        x.min(6.0) + [7.3, 10.6].iter().map(|at| 1.5 * libm::tanh((x - at) / 0.5)).sum::<f64>()
    }),
];

/// The state of a search after one round.
struct Round {
    cost: f64,
    predicted: f64,
    real: f64,
}

fn main() {
    let shapes = [&SHAPES[..], &AWKWARD].concat();
    if let Some(index) = std::env::args().nth(1).and_then(|word| word.parse::<usize>().ok()) {
        return drive(shapes[index].1);
    }
    for (index, &(name, shape)) in shapes.iter().enumerate() {
        let searches: Vec<Vec<Round>> =
            support::for_each_seed(1..SEEDS + 1, |seed| calibrate(index, shape, seed));
        let usual = stopped_at(&searches, 0.0);
        let root_mean = |of: fn(&Round) -> f64| {
            (usual.iter().map(|round| of(round).powi(2)).sum::<f64>() / SEEDS as f64).sqrt()
        };
        println!(
            "{name}: by default, median error {:.1}",
            median(usual.iter().map(|round| round.real))
        );
        let [real, predicted] = [root_mean(|round| round.real), root_mean(|round| round.predicted)];
        compare("  real error / predicted", real, predicted, "Elo", Target::AtMost(1.0));
        // Every method is given the least budget with which its median seed reaches the goal.
        let tolerances = (20..60).rev().map(|tolerance| stopped_at(&searches, tolerance.into()));
        let mut enough =
            tolerances.filter(|rounds| median(rounds.iter().map(|round| round.real)) <= GOAL);
        let ours = enough.next().map_or(f64::INFINITY, |rounds| mean_cost(&rounds));
        let target =
            [3.0, 10.0, 10.0].get(index).map_or(Target::None, |&times| Target::AtLeast(times));
        let show = |what: String, theirs: f64, ours: f64, target| {
            compare(&format!("  {what}"), theirs / 1e9, ours / 1e9, "Gnodes", target)
        };
        let (players, cost) = fixed::cheapest(shape, fixed::round_robin);
        show(format!("best round robin ({players} players) / calibrate"), cost, ours, target);
        show(
            "the same / calibrate at its default tolerance".to_owned(),
            cost,
            mean_cost(&usual),
            Target::None,
        );
        let (players, cost) = fixed::cheapest(shape, fixed::chain);
        show(format!("best chain ({players} players) / calibrate"), cost, ours, Target::None);
        let (players, cost) = fixed::cheapest(shape, fixed::weighted_chain);
        show(
            format!("best chain weighted by cost ({players} players) / calibrate"),
            cost,
            ours,
            Target::AtLeast(1.0),
        );
    }
}

/// The first round of each search whose predicted error is within `tolerance`, or else its last.
fn stopped_at(searches: &[Vec<Round>], tolerance: f64) -> Vec<&Round> {
    searches
        .iter()
        .filter_map(|rounds| {
            rounds.iter().find(|round| round.predicted <= tolerance).or(rounds.last())
        })
        .collect()
}

fn mean_cost(rounds: &[&Round]) -> f64 {
    rounds.iter().map(|round| round.cost).sum::<f64>() / rounds.len() as f64
}

fn elo(shape: Shape, nodes: f64) -> f64 {
    shapes::elo(shape, SPAN, (nodes / LOWEST).log2())
}

fn roll(rng: &mut Rng) -> f64 {
    rng.below(1 << 30) as f64 / f64::from(1 << 30)
}

fn calibrate(index: usize, shape: Shape, seed: u64) -> Vec<Round> {
    let folder = tempfile::tempdir().unwrap();
    let (driver, highest) = (json!(std::env::current_exe().unwrap()), LOWEST * DOUBLINGS.exp2());
    let ladder = format!(
        "game = \"driver\"\nseed = {seed}\ndriver = {{ cmd = {driver}, args = [{index}] }}\n\
         rung = [{{ nodes = {LOWEST} }}, {{ nodes = {highest} }}]\nbar = {{ score = 0.6 }}\n"
    );
    std::fs::write(folder.path().join("ladder.toml"), ladder).unwrap();
    let line = format!("calibrate ladder.toml --write new.toml --rungs {RUNGS} --threads 1 --json");
    let output = Command::new(env!("CARGO_BIN_EXE_rungs"))
        .args(line.split(' '))
        .current_dir(&folder)
        .output()
        .unwrap();
    let json: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let round = |round: &Value| {
        let figure = |name: &str| round[name].as_f64().unwrap();
        let budgets = round["budgets"].as_array().unwrap().iter();
        let ratings: Vec<f64> = budgets.map(|nodes| elo(shape, nodes.as_f64().unwrap())).collect();
        let real = if ratings.len() == RUNGS { spacing_error(&ratings) } else { f64::INFINITY };
        Round {
            cost: figure("nodes") + OVERHEAD * figure("games"),
            predicted: figure("predicted_error"),
            real,
        }
    };
    json["calibration"]["rounds"].as_array().unwrap().iter().map(round).collect()
}

fn drive(shape: Shape) {
    let mut out = std::io::stdout().lock();
    for line in std::io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let [first, second] =
            ["first", "second"].map(|seat| request[seat]["nodes"].as_f64().unwrap());
        let mut rng =
            Rng::new(2 * request["opening_seed"].as_u64().unwrap() + u64::from(first > second));
        let half_points =
            shapes::half_points(elo(shape, first) - elo(shape, second), roll(&mut rng));
        let winner = ["second", "draw", "first"][half_points];
        writeln!(
            out,
            "{}",
            json!({ "id": request["id"], "winner": winner, "plies": 2 * MOVES as u32 })
        )
        .unwrap();
    }
}
