//! A mean and a rate with 95% intervals, from moves that are not independent: those of one pair
//! share an opening, and a mistake that goes unpunished is often made again. Each item is a pair's
//! number and a move's value.

use std::collections::BTreeMap;

use crate::stats::elo::Z95;

struct Moments {
    mean: f64,
    variance: f64,
    /// How many independent values would give as precise a mean.
    effective_count: f64,
}

fn moments(items: impl Iterator<Item = (u64, f64)>) -> Option<Moments> {
    let items = Some(Vec::from_iter(items)).filter(|items| !items.is_empty())?;
    let count = items.len() as f64;
    let mean = items.iter().map(|(_, value)| value).sum::<f64>() / count;
    let (mut squares, mut by_pair) = (0.0, BTreeMap::<u64, f64>::new());
    for (pair, value) in items {
        squares += (value - mean) * (value - mean);
        *by_pair.entry(pair).or_default() += value - mean;
    }
    let pairs = by_pair.len() as f64;
    let clustered =
        by_pair.values().map(|sum| sum * sum).sum::<f64>() * pairs / (pairs - 1.0).max(1.0);
    let design_effect = if squares > 0.0 { (clustered / squares).max(1.0) } else { 1.0 };
    Some(Moments { mean, variance: squares / count, effective_count: count / design_effect })
}

/// The mean, and half of its interval.
pub fn mean(items: impl Iterator<Item = (u64, f64)>) -> Option<(f64, f64)> {
    moments(items).map(|it| (it.mean, Z95 * (it.variance / it.effective_count).sqrt()))
}

/// The share that is true, between the ends of Wilson's interval.
pub fn rate(items: impl Iterator<Item = (u64, bool)>) -> Option<[f64; 3]> {
    let Moments { mean: rate, effective_count: count, .. } =
        moments(items.map(|(pair, is_true)| (pair, u8::from(is_true).into())))?;
    let weight = Z95 * Z95 / count;
    let centre = (rate + weight / 2.0) / (1.0 + weight);
    let half = (weight * rate * (1.0 - rate) + weight * weight / 4.0).sqrt() / (1.0 + weight);
    Some([(centre - half).clamp(0.0, rate), rate, (centre + half).clamp(rate, 1.0)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    /// The values are those of SciPy's `binomtest(k, n).proportion_ci(method="wilson")`.
    #[test]
    fn the_moves_of_one_pair_get_wilsons_interval() {
        for (hits, count, ends) in [(81, 263, [0.2553, 0.3662]), (0, 20, [0.0, 0.1611])] {
            let [lower, _, upper] = rate((0..count).map(|at| (1, at < hits))).unwrap();
            assert!((lower - ends[0]).abs() < 1e-4 && (upper - ends[1]).abs() < 1e-4);
        }
        assert!(rate([].into_iter()).is_none());
    }

    /// A fifth of the pairs have all the blunders. Intervals that took the moves as independent
    /// would cover about 75% of the time.
    #[test]
    fn the_intervals_hold_when_blunders_come_in_runs() {
        let (mut rng, mut covered) = (Rng::new(1), [0; 2]);
        for _ in 0..1000 {
            let mut moves = Vec::new();
            for pair in 0..60 {
                let chance = if rng.chance(0.2) { 0.3 } else { 0.0 };
                moves.extend((0..10).map(|_| (pair, rng.chance(chance))));
            }
            let [lower, _, upper] = rate(moves.iter().copied()).unwrap();
            let losses = moves.iter().map(|&(pair, it)| (pair, if it { 500.0 } else { 0.0 }));
            let (mean, error) = mean(losses).unwrap();
            covered[0] += u32::from((lower..=upper).contains(&0.06));
            covered[1] += u32::from((mean - 30.0).abs() <= error);
        }
        assert!(covered.iter().all(|count| (900..=985).contains(count)), "{covered:?}");
    }
}
