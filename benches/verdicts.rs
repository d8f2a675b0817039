//! Ratings and verdicts of ladders whose true strengths are known.
//!
//! This program also acts as the driver. Each seat's `nodes` encodes its true Elo, and the games
//! follow the Plackett-Luce model, in which any two seats are ranked with the odds of their Elo.
//!
//! Give `ladders` or `tables` to run one half, and a number of seats after `tables` for one table.

use std::env;
use std::io::{self, BufRead, Write};
use std::ops::RangeInclusive;

use rungs::{Catalog, Ladder, Rng, RunOptions, Runner, Summary, Verdict};

const AS_DRIVER: &str = "--as-driver";
const WINNER_ONLY: &str = "--winner-only";

/// The Elo of a score of 60%, which is the bar.
const ELO_OF_BAR: f64 = 70.436_5;

/// The whole number that follows each `key` in a request.
fn numbers_after<'a>(request: &'a str, key: &'a str) -> impl Iterator<Item = u64> + 'a {
    let number = |rest: &str| rest[..rest.find(',').unwrap()].parse().unwrap();
    request.split(key).skip(1).map(number)
}

/// Budgets are whole numbers, so they count hundredths of an Elo, from -1,000.
fn nodes_of(elo: f64) -> u64 {
    (100.0 * (elo + 1000.0)).round() as u64
}

fn act_as_driver(winner_only: bool) {
    let mut out = io::stdout().lock();
    for request in io::stdin().lock().lines().map(Result::unwrap) {
        let id = numbers_after(&request, "\"id\":").next().unwrap();
        let deal = numbers_after(&request, "\"opening_seed\":").next().unwrap();
        let mut rng = Rng::new(deal ^ (id << 48) ^ id);
        let mut scores = Vec::new();
        let (_, seats) = request.split_once("\"seats\":").unwrap();
        for nodes in numbers_after(seats, "\"nodes\":") {
            let uniform = (rng.below(1 << 40) as f64 + 0.5) / (1u64 << 40) as f64;
            let log_odds = nodes as f64 / 100.0 * 10f64.ln() / 400.0;
            scores.push(log_odds - (-uniform.ln()).ln());
        }
        if winner_only {
            let best = scores.iter().copied().fold(f64::MIN, f64::max);
            scores = scores.iter().map(|&score| f64::from(score == best)).collect();
        }
        let reply = format!("{{\"id\":{id},\"scores\":{scores:?},\"moves\":\"{id}\"}}\n");
        out.write_all(reply.as_bytes()).unwrap();
    }
}

/// The results of a ladder under a bar of 60% and default settings, for each of so many `seeds`.
fn simulate(seats: usize, winner_only: bool, elos: &[f64], seeds: u64) -> Vec<Summary> {
    let flag = if winner_only { WINNER_ONLY } else { "--ranks" };
    let mut text = format!(
        "game = 'driver'\nbar.score = 0.6\n\
         driver = {{ cmd = '{}', args = ['{AS_DRIVER}', '{flag}'], seats = {seats} }}\n",
        env::current_exe().unwrap().display(),
    );
    for &elo in elos {
        text += &format!("[[rung]]\nnodes = {}\n", nodes_of(elo));
    }
    let ladder = Ladder::parse(&text, "bench.toml", &Catalog::default()).unwrap();
    let runner = Runner::new(RunOptions::default());
    let play = |seed| runner.run_in_memory(ladder.clone().with_seed(seed).spec(), |_| {}).unwrap();
    (1..=seeds).map(play).collect()
}

/// How the top rung's rating compares with the `truth`, over many runs.
struct TopRating {
    mean: f64,
    /// The standard error of that mean.
    standard_error: f64,
    mean_interval: f64,
    /// The share of the runs whose interval holds the truth.
    coverage: f64,
}

impl TopRating {
    fn of(runs: &[Summary], truth: f64) -> Self {
        let count = runs.len() as f64;
        let tops = || runs.iter().map(|run| run.players.last().unwrap());
        let mean = tops().map(|top| top.elo).sum::<f64>() / count;
        let variance = tops().map(|top| (top.elo - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let covered = tops().filter(|top| (top.elo - truth).abs() <= top.elo_error);
        Self {
            mean,
            standard_error: (variance / count).sqrt(),
            mean_interval: tops().map(|top| top.elo_error).sum::<f64>() / count,
            coverage: covered.count() as f64 / count,
        }
    }
}

fn met(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// The targets are a bias within three standard errors of 0, and a coverage of at least 93%.
fn ladders() {
    const SEEDS: u64 = 400;
    println!("The top of 8 rungs, over {SEEDS} seeds");
    println!("Step  Truth  Mean rating  Mean interval  Holds");
    for step in [100.0, 120.0, 150.0, 180.0, 220.0] {
        let elos: Vec<f64> = (0..8).map(|rung| step * f64::from(rung)).collect();
        let truth = elos[7];
        let top = TopRating::of(&simulate(2, false, &elos, SEEDS), truth);
        println!(
            "{step:4}  {truth:5}  {:6.0} ± {:2.0}  {:13.0}  {:4.1}%  unbiased: {}, coverage: {}",
            top.mean,
            top.standard_error,
            top.mean_interval,
            100.0 * top.coverage,
            met((top.mean - truth).abs() <= 3.0 * top.standard_error),
            met(top.coverage >= 0.93),
        );
    }
}

/// The targets are a step of 150 that reads within 20, and at most 5% of passes on the bar.
fn tables(seats: RangeInclusive<usize>) {
    println!("One step, over 100 seeds, or 1,000 on the bar at two seats");
    println!("Seats  Reported  150 Elo reads  Holds  Passes  Passes on its bar");
    let share_that_pass = |runs: &[Summary]| {
        runs.iter().filter(|run| run.verdict == Some(Verdict::Pass)).count() as f64
            / runs.len() as f64
    };
    for seats in seats {
        // Larger tables take too long for so many seeds.
        let seeds_on_bar = if seats == 2 { 1000 } else { 100 };
        for (winner_only, reported) in [(false, "ranks"), (true, "winner")] {
            let steep = simulate(seats, winner_only, &[0.0, 150.0], 100);
            let top = TopRating::of(&steep, 150.0);
            let on_bar =
                share_that_pass(&simulate(seats, winner_only, &[0.0, ELO_OF_BAR], seeds_on_bar));
            println!(
                "{seats:5}  {reported:8}  {:7.0} ± {:3.0}  {:4.0}%  {:5.0}%  {:16.1}%  {}",
                top.mean,
                top.mean_interval,
                100.0 * top.coverage,
                100.0 * share_that_pass(&steep),
                100.0 * on_bar,
                met((top.mean - 150.0).abs() <= 20.0 && on_bar <= 0.05),
            );
        }
    }
}

fn main() {
    let has_arg = |wanted: &str| env::args().any(|arg| arg == wanted);
    if has_arg(AS_DRIVER) {
        return act_as_driver(has_arg(WINNER_ONLY));
    }
    if !has_arg("tables") {
        ladders();
    }
    if !has_arg("ladders") {
        let seats = env::args().find_map(|arg| arg.parse().ok());
        tables(seats.map_or(2..=8, |seats| seats..=seats));
    }
}
