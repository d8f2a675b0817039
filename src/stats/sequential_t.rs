//! A confidence sequence for the mean of normal samples whose variance is unknown: Lai's t
//! interval, with a normal prior of variance 1 on the mean over the standard deviation.

/// The range from `mean - radius` to `mean + radius`.
#[derive(Debug, PartialEq)]
pub struct MeanInterval {
    pub mean: f64,
    /// Infinite while there are too few samples.
    pub radius: f64,
}

/// An interval around the mean of `samples`. The chance that the true mean is ever outside, however
/// often the interval is looked at as samples are added, is at most `alpha`.
///
/// With n samples of variance v, and r = (alpha² / (n + 1))^(1/n), the squared radius is
/// v (n + 1)(1 - r) / ((n + 1) r - 1).
pub fn interval(samples: &[f64], alpha: f64) -> MeanInterval {
    let n = samples.len() as f64;
    let mean = samples.iter().sum::<f64>() / n;
    let variance = samples.iter().map(|sample| (sample - mean) * (sample - mean)).sum::<f64>() / n;

    let root = libm::pow(alpha * alpha / (n + 1.0), 1.0 / n);
    let divisor = (n + 1.0) * root - 1.0;
    let radius = if divisor > 0.0 {
        (variance * (n + 1.0) * (1.0 - root) / divisor).sqrt()
    } else {
        f64::INFINITY
    };
    MeanInterval { mean, radius }
}

#[cfg(test)]
mod tests {
    use super::{MeanInterval, interval};
    use crate::seed::Rng;

    const SEQUENCES: u32 = 2000;

    fn uniform(rng: &mut Rng) -> f64 {
        (rng.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30)
    }

    /// A standard normal number, by the Box-Muller transform.
    fn normal(rng: &mut Rng) -> f64 {
        let radius = (-2.0 * uniform(rng).ln()).sqrt();
        radius * (std::f64::consts::TAU * uniform(rng)).cos()
    }

    /// The share of sequences whose interval misses the mean of 0 at any look from the tenth.
    fn share_ever_missed(draw: impl Fn(&mut Rng) -> f64) -> f64 {
        let mut rng = Rng::new(1);
        let mut missed = 0;
        for _ in 0..SEQUENCES {
            let samples: Vec<f64> = (0..100).map(|_| draw(&mut rng)).collect();
            let mut looks = (10..=100).map(|count| interval(&samples[..count], 0.05));
            if looks.any(|look| look.mean.abs() > look.radius) {
                missed += 1;
            }
        }
        f64::from(missed) / f64::from(SEQUENCES)
    }

    #[test]
    fn the_interval_holds_at_every_look_even_with_outliers_or_skew() {
        let plain = share_ever_missed(normal);
        assert!((0.01..=0.05).contains(&plain), "{plain}");

        let outliers =
            share_ever_missed(|rng| normal(rng) * if uniform(rng) < 0.1 { 8.0 } else { 1.0 });
        let skewed = share_ever_missed(|rng| normal(rng) - uniform(rng).ln() - 1.0);
        assert!(outliers <= 0.05 && skewed <= 0.05, "{outliers} {skewed}");
    }

    #[test]
    fn three_samples_bound_nothing() {
        let unbounded = MeanInterval { mean: 2.0, radius: f64::INFINITY };
        assert_eq!(interval(&[1.0, 2.0, 3.0], 0.05), unbounded);
    }
}
