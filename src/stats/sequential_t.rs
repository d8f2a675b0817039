//! A confidence sequence for the mean of normal samples whose variance is unknown: Lai's t
//! interval, with a normal prior of variance 1 on the mean over the standard deviation.

/// The mean of `samples`, and the half-width of an interval around it. The chance that the true mean
/// is ever outside, however often it is looked at, is at most `alpha`. It is infinite at first.
pub fn interval(samples: &[f64], alpha: f64) -> (f64, f64) {
    let n = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / n;
    let variance = samples.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / n;
    let root = libm::pow(alpha * alpha / (n + 1.0), 1.0 / n);
    match (n + 1.0) * root - 1.0 {
        divisor if divisor > 0.0 => (mean, (variance * (n + 1.0) * (1.0 - root) / divisor).sqrt()),
        _ => (mean, f64::INFINITY),
    }
}

#[cfg(test)]
mod tests {
    use super::interval;
    use crate::seed::Rng;

    /// The share of 2,000 sequences whose interval misses the mean of 0 at any look from the tenth.
    fn ever_missed(draw: impl Fn(&mut dyn FnMut() -> f64) -> f64) -> f64 {
        let mut rng = Rng::new(1);
        let mut uniform = || (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30);
        let missed = (0..2000).filter(|_| {
            let samples = Vec::from_iter((0..100).map(|_| draw(&mut uniform)));
            (10..=100)
                .map(|n| interval(&samples[..n], 0.05))
                .any(|(mean, radius)| mean.abs() > radius)
        });
        missed.count() as f64 / 2000.0
    }

    #[test]
    fn the_interval_holds_at_every_look_even_with_outliers_or_skew() {
        fn normal(uniform: &mut dyn FnMut() -> f64) -> f64 {
            (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
        }
        let plain = ever_missed(normal);
        assert!((0.01..=0.05).contains(&plain), "{plain}");
        let outliers = ever_missed(|it| normal(it) * if it() < 0.1 { 8.0 } else { 1.0 });
        let skewed = ever_missed(|it| normal(it) - it().ln() - 1.0);
        assert!(outliers <= 0.05 && skewed <= 0.05, "{outliers} {skewed}");
    }

    #[test]
    fn three_samples_bound_nothing() {
        assert_eq!(interval(&[1.0, 2.0, 3.0], 0.05), (2.0, f64::INFINITY));
    }
}
