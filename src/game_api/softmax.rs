//! The choice among scored moves that `temperature` and `max_loss` describe.

use super::Request;
use crate::seed::{Purpose, derive};

/// The softmax of one move.
///
/// It is sampled by the Gumbel-max method: each move gets noise of its own, and the move with the
/// highest sum of score and noise is played. A search then needs to prove only that the other sums
/// are lower, and not what each move scores.
#[derive(Clone, Copy)]
pub struct Softmax {
    temperature: f64,
    /// Infinite if the rung sets none.
    pub max_loss: f64,
    seed: u64,
}

impl Softmax {
    /// `None` if the request sets neither `temperature` nor `max_loss`.
    pub fn of(request: &Request) -> Option<Self> {
        if !request.has_softmax() {
            return None;
        }
        Some(Self {
            temperature: request.temperature.unwrap_or(0.0),
            max_loss: request.max_loss.unwrap_or(f64::INFINITY),
            seed: request.seed,
        })
    }

    /// The noise of the move with this number. Any numbering will do that gives each move its own.
    pub fn noise(self, number: u64) -> f64 {
        // 52 random bits give a uniform `u` strictly between 0 and 1, and -ln(-ln u) is Gumbel.
        let bits = derive(self.seed, Purpose::Noise, number) >> 12;
        let uniform = (bits as f64 + 0.5) / (1u64 << 52) as f64;
        self.temperature * -libm::log(-libm::log(uniform))
    }

    /// The index of the move to play, of moves with these `scores`. The first of equal sums wins.
    pub fn pick(self, scores: &[f64]) -> Option<usize> {
        let best_score = scores.iter().copied().reduce(f64::max)?;
        let lowest_allowed = best_score - self.max_loss;

        let mut picked = None;
        let mut highest_sum = f64::NEG_INFINITY;
        for (index, &score) in scores.iter().enumerate() {
            if score >= lowest_allowed {
                let sum = score + self.noise(index as u64);
                if picked.is_none() || sum > highest_sum {
                    picked = Some(index);
                    highest_sum = sum;
                }
            }
        }
        picked
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game_api::Limits;

    fn softmax(temperature: f64, max_loss: Option<f64>, seed: u64) -> Softmax {
        let request = Request::new(Limits::default(), seed);
        Softmax::of(&Request { temperature: Some(temperature), max_loss, ..request }).unwrap()
    }

    #[test]
    fn each_move_is_picked_as_often_as_the_formula_says() {
        const DRAWS: u64 = 40_000;
        let scores = [-50.0, 100.0, 0.0, -101.0, 100.0, -100.0];
        for (max_loss, floor) in [(None, f64::MIN), (Some(200.0), -100.0), (Some(0.0), 100.0)] {
            let mut counts = [0.0; 6];
            for seed in 0..DRAWS {
                counts[softmax(80.0, max_loss, seed).pick(&scores).unwrap()] += 1.0;
            }
            let weights =
                scores.map(|score: f64| if score < floor { 0.0 } else { (score / 80.0).exp() });
            for (count, weight) in counts.into_iter().zip(weights) {
                let expected = DRAWS as f64 * weight / weights.iter().sum::<f64>();
                assert!((count - expected).abs() <= 4.0 * expected.sqrt(), "{counts:?}");
            }
        }
    }

    #[test]
    fn a_temperature_of_zero_picks_the_first_best_move() {
        for seed in 0..100 {
            assert_eq!(softmax(0.0, None, seed).pick(&[1.0, 2.0, 2.0]), Some(1));
        }
    }

    #[test]
    fn the_noise_never_changes() {
        assert_eq!(
            [0, 1].map(|number| softmax(100.0, None, 1).noise(number)),
            [14.73155359498752, 30.368151926611674]
        );
    }
}
