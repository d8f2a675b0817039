//! The Elo that is still lost after equal games, by `rungs tune` and by SPSA as OpenBench runs it,
//! on synthetic engines.
//!
//! The method's constants were chosen on other sizes, shapes, starts, budgets and seeds than these.

mod engine;
// The benchmark has no use for a stored tuning or a path.
#[allow(dead_code)]
#[path = "../../src/tune/method.rs"]
mod method;
#[path = "../../src/tune/parabola.rs"]
mod parabola;
mod tuners;

use std::thread;

use engine::{Engine, Kind, Shape};
use rungs::Rng;
use tuners::USUAL_R_END;

const KINDS: [Kind; 7] = [
    Kind { name: "plain", shape: Shape::Plain, step_loss: 0.5 },
    Kind { name: "steep", shape: Shape::Plain, step_loss: 4.0 },
    Kind {
        name: "correlated",
        shape: Shape::Correlated { group: 5, correlation: 0.8 },
        step_loss: 1.0,
    },
    Kind { name: "flat", shape: Shape::Flat { one_in: 3 }, step_loss: 0.5 },
    Kind { name: "skewed", shape: Shape::Skewed { steps: 4.0 }, step_loss: 0.5 },
    Kind { name: "lopsided", shape: Shape::Lopsided { ratio: 3.0 }, step_loss: 0.5 },
    Kind { name: "levelling", shape: Shape::Levelling { steps: 3.0 }, step_loss: 1.0 },
];

/// A number of parameters, with the Elo that its two starts lose.
struct Size {
    parameters: usize,
    near: f64,
    far: f64,
    /// How many engines of each kind are tuned. Small ones vary more, and cost less.
    engines: u64,
}

const SIZES: [Size; 3] = [
    Size { parameters: 3, near: 3.0, far: 50.0, engines: 40 },
    Size { parameters: 10, near: 5.0, far: 100.0, engines: 16 },
    Size { parameters: 50, near: 15.0, far: 200.0, engines: 6 },
];

const BUDGETS: [u64; 3] = [2_000, 20_000, 200_000];

const FIRST_SEED: u64 = 1_000_000;

/// The mean Elo that a case loses at its start and, for each budget, after each tuner.
#[derive(Default)]
struct Losses {
    start: f64,
    ours: [f64; BUDGETS.len()],
    spsa: [f64; BUDGETS.len()],
    /// Of SPSA with three times the usual `c_end`.
    wide_spsa: [f64; BUDGETS.len()],
    /// The standard error of `ours` less `spsa`, from their differences on each engine.
    error: [f64; BUDGETS.len()],
}

fn measure(kind: Kind, size: &Size, start_loss: f64, engines: u64) -> Losses {
    let share = 1.0 / engines as f64;
    let mut mean = Losses::default();
    let mut mean_squared_differences = [0.0; BUDGETS.len()];
    for seed in FIRST_SEED..FIRST_SEED + engines {
        let rng = &mut Rng::new(seed);
        let engine = Engine::new(kind, size.parameters, start_loss, rng);
        mean.start += share * engine.loss(&engine.start());
        let ours = tuners::ours(&engine, &BUDGETS, rng);
        for (index, games) in BUDGETS.into_iter().enumerate() {
            mean.ours[index] += share * ours[index];
            let spsa = tuners::spsa(&engine, games, 1.0, USUAL_R_END, rng);
            mean.spsa[index] += share * spsa;
            mean_squared_differences[index] += share * (ours[index] - spsa).powi(2);
            mean.wide_spsa[index] += share * tuners::spsa(&engine, games, 3.0, USUAL_R_END, rng);
        }
    }
    for (index, mean_square) in mean_squared_differences.into_iter().enumerate() {
        let variance = mean_square - (mean.ours[index] - mean.spsa[index]).powi(2);
        mean.error[index] = (variance / (engines - 1) as f64).sqrt();
    }
    mean
}

fn print_row(kind: Kind, size: &Size, losses: &Losses) {
    print!("{:11}{:3}{:7.1}", kind.name, size.parameters, losses.start);
    for index in 0..BUDGETS.len() {
        let Losses { ours, spsa, wide_spsa, error, .. } = losses;
        print!("  |{:7.2}{:7.2}{:7.2}", ours[index], spsa[index], wide_spsa[index]);
        print!(" ±{:5.2}", error[index]);
    }
    println!();
}

fn print_ratios(baseline: &str, mut ratios: Vec<f64>) {
    ratios.sort_by(f64::total_cmp);
    let at_most = |limit: f64| ratios.iter().filter(|&&ratio| ratio <= limit).count();
    println!(
        "Against {baseline}, of {} cases: no more in {}, at most half in {}; median ratio {:.2}, \
         worst {:.2}",
        ratios.len(),
        at_most(1.0),
        at_most(0.5),
        ratios[ratios.len() / 2],
        ratios[ratios.len() - 1],
    );
}

fn main() {
    println!("Mean Elo lost at the start, and after {BUDGETS:?} games by: rungs, SPSA, wide SPSA");
    println!("Each ± is the standard error of the difference between rungs and SPSA.");
    let mut to_spsa = Vec::new();
    let mut to_wide_spsa = Vec::new();
    for size in &SIZES {
        for kind in KINDS {
            let both_starts = thread::scope(|scope| {
                let near = scope.spawn(|| measure(kind, size, size.near, size.engines));
                let far = measure(kind, size, size.far, size.engines);
                [near.join().unwrap(), far]
            });
            for losses in both_starts {
                print_row(kind, size, &losses);
                for (index, ours) in losses.ours.into_iter().enumerate() {
                    to_spsa.push(ours / losses.spsa[index]);
                    to_wide_spsa.push(ours / losses.wide_spsa[index]);
                }
            }
        }
    }
    print_ratios("SPSA (target: no more in all, at most half in most)", to_spsa);
    print_ratios("SPSA with three times the usual c_end", to_wide_spsa);

    println!("\nThe cost of tuning an engine whose values are the best already:");
    for size in &SIZES {
        print_row(KINDS[0], size, &measure(KINDS[0], size, 0.0, size.engines));
    }
}
