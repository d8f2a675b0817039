//! An estimate of a step's score that early stopping does not bias.
//!
//! A step stops as soon as its score looks good enough, so the observed score is too high on
//! average. The first rounds are played whatever their results, so their score is unbiased, but it
//! wastes the later ones. This averages that score over all orders of the rounds in which the test
//! would not have stopped sooner (Rao-Blackwellization). The mean stays unbiased, and its variance
//! is that of the first rounds, less that between the orders.

use super::bar::{LnWealths, Test};
use super::{Counts, Sample, moments};
use crate::seed::Rng;

/// A longer step is left uncorrected. Its score is within a percentage point of the truth anyway.
pub const MAX_ROUNDS: usize = 10_000;

/// The number of orders times the number of rounds, which sets the time that an estimate takes.
const WORK: usize = 200_000;
const MIN_ORDERS: usize = 100;
const MAX_ORDERS: usize = 2000;

/// How many random orders are tried, at the most, for each that is needed.
const MAX_TRIES_PER_ORDER: usize = 300;

/// The result of one pair or round.
#[derive(Clone, Copy, Debug)]
pub struct Round {
    pub score: Sample,
    /// What the test saw: the score, or the margin under a bar in points.
    pub judged: Sample,
}

#[derive(Clone, Copy, Debug)]
pub struct ScoreEstimate {
    pub score: f64,
    pub variance: f64,
}

impl ScoreEstimate {
    /// The observed score, which is right for a number of samples that was fixed beforehand.
    pub fn observed(counts: &impl Counts) -> Self {
        let weights = counts.weights();
        let (score, variance) = moments(&weights);
        Self { score, variance: variance / weights.iter().sum::<f64>() }
    }
}

/// The unbiased score of a step that played these `rounds` under `test`. `None` if the observed
/// score needs no correction, or if something other than the test decided when the step stopped.
pub fn unbiased_score(
    test: &Test,
    rounds: &[Round],
    games_per_round: u64,
) -> Option<ScoreEstimate> {
    let gains: Vec<LnWealths> = rounds.iter().map(|round| test.gains(round.judged)).collect();
    let min_rounds = test.min_games().div_ceil(games_per_round) as usize;
    let certain = min_rounds.max(test.fewest_samples_to_stop(&gains)).max(1);
    if rounds.len() <= certain || rounds.len() > MAX_ROUNDS {
        return None;
    }

    let starts = sample_starts(test, rounds, &gains, certain)?;
    let orders = starts.len() as f64;
    let weight = starts.iter().map(|start| start.weight).sum::<f64>() / orders;
    let score = starts.iter().map(|start| start.points).sum::<f64>() / orders / weight;
    if score <= 0.0 || score >= 1.0 {
        return None;
    }

    // The score is a ratio of points to weight, so its variance is that of these residuals.
    let all = Totals::of(rounds.iter());
    let observed = all.points / all.weight;
    let residual = |round: &Round| round.score.weight * (round.score.score - observed);
    let squares: f64 = rounds.iter().map(|round| residual(round).powi(2)).sum();
    let of_one_round = squares / (rounds.len() - 1) as f64;
    let squared_residual = |start: &Totals| (start.points - score * start.weight).powi(2);
    let between_orders = starts.iter().map(squared_residual).sum::<f64>() / orders;

    let variance = (certain as f64 * of_one_round - between_orders) / (weight * weight);
    let of_fixed_sample = squares / (all.weight * all.weight);
    Some(ScoreEstimate { score, variance: variance.max(of_fixed_sample) })
}

/// The sums over some rounds.
struct Totals {
    points: f64,
    weight: f64,
}

impl Totals {
    fn of<'a>(rounds: impl Iterator<Item = &'a Round>) -> Self {
        let mut totals = Self { points: 0.0, weight: 0.0 };
        for Round { score, .. } in rounds {
            totals.points += score.weight * score.score;
            totals.weight += score.weight;
        }
        totals
    }
}

/// Draws random orders of the rounds in which the test does not stop before the last, and returns
/// the totals of the first `certain` rounds of each. `None` if there are hardly any such orders.
fn sample_starts(
    test: &Test,
    rounds: &[Round],
    gains: &[LnWealths],
    certain: usize,
) -> Option<Vec<Totals>> {
    let wanted = (WORK / rounds.len()).clamp(MIN_ORDERS, MAX_ORDERS);
    let mut at_end = LnWealths::default();
    for gain in gains {
        at_end.add(gain);
    }

    let mut rng = Rng::new(1);
    let mut order: Vec<usize> = (0..rounds.len()).collect();
    let mut starts = Vec::with_capacity(wanted);
    'orders: for _ in 0..wanted * MAX_TRIES_PER_ORDER {
        // The order is shuffled from its end, where nearly all orders are ruled out.
        let mut wealths = at_end.clone();
        for last in (certain..rounds.len()).rev() {
            order.swap(last, rng.below(last as u64 + 1) as usize);
            wealths.subtract(&gains[order[last]]);
            if test.finding(&wealths).is_some() {
                continue 'orders;
            }
        }
        starts.push(Totals::of(order[..certain].iter().map(|&index| &rounds[index])));
        if starts.len() == wanted {
            break;
        }
    }
    (starts.len() >= MIN_ORDERS / 2).then_some(starts)
}
