//! A mean and a rate with 95% intervals, from moves that are not independent: those of one pair
//! share an opening, and a mistake that goes unpunished is often made again.

use std::collections::BTreeMap;

use crate::stats::elo::Z95;

/// What was measured on one move.
#[derive(Clone, Copy)]
pub struct Observation {
    /// The pair that the move was played in.
    pub pair: u64,
    pub value: f64,
}

#[derive(Clone, Copy)]
pub struct Mean {
    pub value: f64,
    /// Half of the width of the interval.
    pub error: f64,
}

/// A share between the ends of its interval.
#[derive(Clone, Copy)]
pub struct Rate {
    pub lower: f64,
    pub value: f64,
    pub upper: f64,
}

struct Moments {
    mean: f64,
    variance: f64,
    /// How many independent values would give as precise a mean.
    effective_count: f64,
}

fn moments(observations: &[Observation]) -> Option<Moments> {
    if observations.is_empty() {
        return None;
    }
    let count = observations.len() as f64;
    let mean = observations.iter().map(|observation| observation.value).sum::<f64>() / count;

    let mut squares = 0.0;
    let mut deviation_by_pair = BTreeMap::<u64, f64>::new();
    for observation in observations {
        let deviation = observation.value - mean;
        squares += deviation * deviation;
        *deviation_by_pair.entry(observation.pair).or_default() += deviation;
    }

    // The design effect is the variance of the mean with pairs as clusters, over its variance if the
    // moves were independent.
    let pairs = deviation_by_pair.len() as f64;
    let pair_squares: f64 = deviation_by_pair.values().map(|sum| sum * sum).sum();
    let clustered = pair_squares * pairs / (pairs - 1.0).max(1.0);
    let design_effect = if squares > 0.0 { (clustered / squares).max(1.0) } else { 1.0 };
    Some(Moments { mean, variance: squares / count, effective_count: count / design_effect })
}

/// The mean of the `observations`, if there are any.
pub fn mean(observations: &[Observation]) -> Option<Mean> {
    let Moments { mean, variance, effective_count } = moments(observations)?;
    Some(Mean { value: mean, error: Z95 * (variance / effective_count).sqrt() })
}

/// The share of `observations` that are 1 and not 0, with Wilson's interval.
pub fn rate(observations: &[Observation]) -> Option<Rate> {
    let Moments { mean: rate, effective_count, .. } = moments(observations)?;
    let weight = Z95 * Z95 / effective_count;
    let centre = (rate + weight / 2.0) / (1.0 + weight);
    let radius = (weight * rate * (1.0 - rate) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    Some(Rate {
        lower: (centre - radius).clamp(0.0, rate),
        value: rate,
        upper: (centre + radius).clamp(rate, 1.0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    /// The values are those of SciPy's `binomtest(k, n).proportion_ci(method="wilson")`.
    #[test]
    fn the_moves_of_one_pair_get_wilsons_interval() {
        for (hits, count, lower, upper) in [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611)] {
            let moves: Vec<_> =
                (0..count).map(|nth| Observation { pair: 1, value: (nth < hits).into() }).collect();
            let found = rate(&moves).unwrap();
            assert!((found.lower - lower).abs() < 1e-4 && (found.upper - upper).abs() < 1e-4);
        }
        assert!(rate(&[]).is_none());
    }

    /// A fifth of the pairs have all the blunders. Intervals that took the moves as independent
    /// would cover about 75% of the time.
    #[test]
    fn the_intervals_hold_when_blunders_come_in_runs() {
        let mut rng = Rng::new(1);
        let mut rates_covered = 0;
        let mut means_covered = 0;
        for _ in 0..1000 {
            let mut blunders = Vec::new();
            let mut losses = Vec::new();
            for pair in 0..60 {
                let chance = if rng.chance(0.2) { 0.3 } else { 0.0 };
                for _ in 0..10 {
                    let value = f64::from(rng.chance(chance));
                    blunders.push(Observation { pair, value });
                    losses.push(Observation { pair, value: 500.0 * value });
                }
            }

            let rate = rate(&blunders).unwrap();
            let mean = mean(&losses).unwrap();
            rates_covered += u32::from((rate.lower..=rate.upper).contains(&0.06));
            means_covered += u32::from((mean.value - 30.0).abs() <= mean.error);
        }
        assert!((900..=985).contains(&rates_covered), "{rates_covered}");
        assert!((900..=985).contains(&means_covered), "{means_covered}");
    }
}
