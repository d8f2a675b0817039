//! Estimates with 95% intervals, from observations that are not independent. The moves of one pair
//! share an opening, and a mistake that goes unpunished is often made again.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::report::review::Estimate;
use crate::stats::elo::Z95;

/// What was measured on one move or on one game.
#[derive(Clone, Copy)]
pub struct Observation {
    /// The pair, or the person's game, that it belongs to. Only different clusters are independent.
    pub cluster: u64,
    pub value: f64,
}

impl Observation {
    /// An observation of whether something `happened`.
    pub fn of(cluster: u64, happened: bool) -> Self {
        Self { cluster, value: happened.into() }
    }
}

#[derive(Clone, Copy)]
pub struct Mean {
    pub value: f64,
    /// Half of the width of the interval.
    pub error: f64,
}

struct Moments {
    mean: f64,
    variance: f64,
    /// How many independent values would give as precise a mean.
    effective_count: f64,
    /// The half-width of an interval in standard errors, given how few the clusters are.
    quantile: f64,
    has_shared_clusters: bool,
}

/// `None` with fewer than two clusters, which cannot show how much clusters differ.
fn moments(observations: &[Observation]) -> Option<Moments> {
    let count = observations.len() as f64;
    let mean = observations.iter().map(|observation| observation.value).sum::<f64>() / count;

    let mut squares = 0.0;
    let mut deviation_by_cluster = BTreeMap::<u64, f64>::new();
    for observation in observations {
        let deviation = observation.value - mean;
        squares += deviation * deviation;
        *deviation_by_cluster.entry(observation.cluster).or_default() += deviation;
    }
    let clusters = deviation_by_cluster.len() as f64;
    let quantile = students_quantile(clusters - 1.0)?;

    // The design effect is the variance of the mean of clusters, over its variance if the
    // observations were independent.
    let cluster_squares: f64 = deviation_by_cluster.values().map(|sum| sum * sum).sum();
    let clustered = cluster_squares * clusters / (clusters - 1.0);
    let design_effect = if squares > 0.0 { (clustered / squares).max(1.0) } else { 1.0 };
    Some(Moments {
        mean,
        variance: squares / count,
        effective_count: count / design_effect,
        quantile,
        has_shared_clusters: clusters < count,
    })
}

/// Student's t for a 95% interval. It is rounded, so that it is the same on every platform.
fn students_quantile(degrees_of_freedom: f64) -> Option<f64> {
    // Beyond this, the quantile is within 0.003 of its limit, and is slow to compute.
    const MANY: f64 = 1000.0;
    let student = StudentsT::new(0.0, 1.0, degrees_of_freedom.min(MANY)).ok()?;
    Some((student.inverse_cdf(0.975) * 1000.0).round() / 1000.0)
}

/// The mean of skewed `observations`. A small sample may have none of the rare large values, and
/// would then look exact. So the variance is as if one more were `large`.
pub fn mean(observations: &[Observation], large: f64) -> Option<Mean> {
    let Moments { mean, variance, effective_count, quantile, .. } = moments(observations)?;
    let variance = variance + large * large / observations.len() as f64;
    Some(Mean { value: mean, error: quantile * (variance / effective_count).sqrt() })
}

/// The share of `observations` that are 1 and not 0, with Wilson's interval for the effective count.
/// As Korn and Graubard advise, that count is lower still if it comes from few clusters.
pub fn rate(observations: &[Observation]) -> Option<Estimate> {
    let Moments { mean, effective_count, quantile, has_shared_clusters, .. } =
        moments(observations)?;
    if !has_shared_clusters {
        return Some(wilson(mean, observations.len() as f64));
    }
    let discount = Z95 / quantile;
    Some(wilson(mean, effective_count * discount * discount))
}

/// Wilson's interval for a `rate` that was seen in `count` independent trials.
fn wilson(rate: f64, count: f64) -> Estimate {
    let weight = Z95 * Z95 / count;
    let centre = (rate + weight / 2.0) / (1.0 + weight);
    let radius = (weight * rate * (1.0 - rate) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    Estimate {
        value: rate,
        lower: (centre - radius).clamp(0.0, rate),
        upper: (centre + radius).clamp(rate, 1.0),
    }
}

/// The median, with Woodruff's interval: the values between the ends of the interval of the share
/// that is below the median. `None` if there are too few clusters for both ends to be observed.
pub fn median(observations: &[Observation]) -> Option<Estimate> {
    // The chance that 6 clusters all lie on one side of the median is under 5%.
    const FEWEST_CLUSTERS: usize = 6;
    let mut sorted = observations.to_vec();
    sorted.sort_by_key(|observation| observation.cluster);
    if sorted.chunk_by(|one, other| one.cluster == other.cluster).count() < FEWEST_CLUSTERS {
        return None;
    }
    sorted.sort_by(|one, other| one.value.total_cmp(&other.value));

    let count = sorted.len();
    let mut halves = Vec::new();
    for (rank, observation) in sorted.iter().enumerate() {
        halves.push(Observation::of(observation.cluster, rank < count / 2));
    }
    let Moments { effective_count, quantile, .. } = moments(&halves)?;
    let lowest_share = (0.5 - quantile * 0.5 / effective_count.sqrt()).max(0.0);
    let ranks_outside = ((lowest_share * count as f64) as usize).saturating_sub(1);
    Some(Estimate {
        value: f64::midpoint(sorted[(count - 1) / 2].value, sorted[count / 2].value),
        lower: sorted[ranks_outside].value,
        upper: sorted[count - 1 - ranks_outside].value,
    })
}

/// The chance that two independent draws are equal, given the `counts` of each value that was drawn.
///
/// The estimate compares every two draws. Hoeffding showed that it varies no more than if the draws
/// were compared in disjoint twos, so the interval is for half as many trials as draws.
pub fn chance_of_match(counts: impl Iterator<Item = u64>) -> Option<Estimate> {
    let mut draws = 0;
    let mut matches = 0;
    for count in counts {
        draws += count;
        matches += count * count.saturating_sub(1);
    }
    (draws >= 2).then(|| wilson(matches as f64 / (draws * (draws - 1)) as f64, (draws / 2) as f64))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    /// The values are those of SciPy's `binomtest(k, n).proportion_ci(method="wilson")`.
    #[test]
    fn independent_moves_get_wilsons_interval() {
        for (hits, count, lower, upper) in [(81, 263, 0.2553, 0.3662), (0, 20, 0.0, 0.1611)] {
            let moves: Vec<_> = (0..count).map(|nth| Observation::of(nth, nth < hits)).collect();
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
            for cluster in 0..60 {
                let chance = if rng.chance(0.2) { 0.3 } else { 0.0 };
                for _ in 0..10 {
                    let value = f64::from(rng.chance(chance));
                    blunders.push(Observation { cluster, value });
                    losses.push(Observation { cluster, value: 500.0 * value });
                }
            }

            let rate = rate(&blunders).unwrap();
            let mean = mean(&losses, 500.0).unwrap();
            rates_covered += u32::from((rate.lower..=rate.upper).contains(&0.06));
            means_covered += u32::from((mean.value - 30.0).abs() <= mean.error);
        }
        assert!((900..=985).contains(&rates_covered), "{rates_covered}");
        assert!((900..=985).contains(&means_covered), "{means_covered}");
    }

    /// A move loses 500 with a chance of 1%, so most samples of 50 moves have no loss at all.
    #[test]
    fn the_interval_of_a_mean_allows_for_a_blunder_that_was_not_seen() {
        let mut rng = Rng::new(1);
        let mut covered = 0;
        for _ in 0..500 {
            let lose =
                |cluster| Observation { cluster, value: 500.0 * f64::from(rng.chance(0.01)) };
            let found = mean(&(0..50).map(lose).collect::<Vec<_>>(), 500.0).unwrap();
            covered += u32::from((found.value - 5.0).abs() <= found.error);
        }
        assert!(covered >= 475, "{covered}");
    }

    #[test]
    fn one_cluster_gives_no_estimate() {
        let moves: Vec<_> = (0..100).map(|nth| Observation::of(1, nth < 30)).collect();
        assert!(rate(&moves).is_none() && mean(&moves, 1.0).is_none() && median(&moves).is_none());
    }

    /// The two games of a pair are nearly as long as each other, and the true median is 500.
    #[test]
    fn the_interval_of_a_median_holds_when_a_pairs_games_are_alike() {
        let mut rng = Rng::new(1);
        for pairs in [6, 30] {
            let mut covered = 0;
            for _ in 0..500 {
                let mut games = Vec::new();
                for cluster in 0..pairs {
                    let value = rng.below(1000) as f64;
                    games.extend([value, value + 1.0].map(|value| Observation { cluster, value }));
                }
                let found = median(&games).unwrap();
                covered += u32::from((found.lower..=found.upper).contains(&500.0));
            }
            assert!(covered >= 465, "{covered} with {pairs} pairs");
        }
    }

    /// One value has the chance 1/2, and ten others have 1/20 each.
    #[test]
    fn the_chance_of_a_match_is_unbiased_and_its_interval_holds() {
        let truth = 0.25 + 10.0 * 0.05 * 0.05;
        let mut rng = Rng::new(1);
        let mut covered = 0;
        let mut total = 0.0;
        for _ in 0..1000 {
            let mut counts = [0; 11];
            for _ in 0..40 {
                counts[rng.below(20).min(10) as usize] += 1;
            }
            let found = chance_of_match(counts.into_iter()).unwrap();
            covered += u32::from((found.lower..=found.upper).contains(&truth));
            total += found.value;
        }
        assert!(covered >= 950 && (total / 1000.0 - truth).abs() < 0.01, "{covered} {total}");
    }
}
