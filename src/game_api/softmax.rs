//! The choice among scored moves that `temperature`, `max_loss` and `prior_weight` describe.

use super::Request;
use crate::seed::{Purpose, derive, uniform};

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
    /// 0 if the rung sets none.
    prior_weight: f64,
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
            prior_weight: request.prior_weight.unwrap_or(0.0),
            seed: request.seed,
        })
    }

    /// The noise of the move with this number. Any numbering will do that gives each move its own.
    pub fn noise(self, number: u64) -> f64 {
        // For a uniform `u`, -ln(-ln u) is Gumbel.
        let uniform = uniform(derive(self.seed, Purpose::Noise, number));
        self.temperature * -libm::log(-libm::log(uniform))
    }

    /// Whether a move's prior changes its chance.
    pub fn uses_prior(self) -> bool {
        self.prior_weight > 0.0 && self.temperature > 0.0
    }

    /// What a prior adds to a move's noise, which multiplies the move's chance by
    /// `prior^prior_weight`. `log_prior` gives the prior's logarithm, and is called only if needed.
    pub fn prior_bonus(self, log_prior: impl FnOnce() -> f64) -> f64 {
        if self.uses_prior() { self.temperature * self.prior_weight * log_prior() } else { 0.0 }
    }

    /// The index of the move to play, of moves with these `scores` and equal priors.
    pub fn pick(self, scores: &[f64]) -> Option<usize> {
        self.pick_with_prior(scores, |_| 0.0)
    }

    /// The index of the move to play, of moves with these `scores`. `log_prior` gives the logarithm
    /// of the prior of the move at an index. Of equal sums the higher score wins, and then the first.
    pub fn pick_with_prior(
        self,
        scores: &[f64],
        log_prior: impl Fn(usize) -> f64,
    ) -> Option<usize> {
        let best_score = scores.iter().copied().reduce(f64::max)?;
        let lowest_allowed = best_score - self.max_loss;

        let mut picked: Option<usize> = None;
        let mut highest_sum = f64::NEG_INFINITY;
        for (index, &score) in scores.iter().enumerate() {
            if score >= lowest_allowed {
                let sum = score + self.noise(index as u64) + self.prior_bonus(|| log_prior(index));
                if picked.is_none_or(|rival| (sum, score) > (highest_sum, scores[rival])) {
                    picked = Some(index);
                    highest_sum = sum;
                }
            }
        }
        picked
    }
}

impl Request {
    /// Picks a move as this request asks, and returns its index. `None` if there are no `scores`.
    ///
    /// A move's chance is in proportion to `prior^prior_weight * exp(score / temperature)`, among the
    /// moves within `max_loss` of the best. Without a temperature, the first best move is picked.
    ///
    /// `priors` has a number for each score, such as an MCTS policy, and need not sum to 1. A number
    /// that is missing, or not above 0, is 0. So a bot without a prior passes an empty slice, and
    /// is not made [`Bot::with_prior`](super::Bot::with_prior).
    ///
    /// ```
    /// let mut request = rungs::Request::new(rungs::Limits::nodes(100), 7);
    /// request.temperature = Some(50.0);
    /// request.prior_weight = Some(1.0);
    /// assert_eq!(request.pick(&[30.0, 10.0], &[0.0, 1.0]), Some(1));
    /// ```
    pub fn pick(&self, scores: &[f64], priors: &[f64]) -> Option<usize> {
        let with_temperature = Self { temperature: self.temperature.or(Some(0.0)), ..*self };
        let log_prior = |index: usize| log_of_prior(priors.get(index).copied());
        Softmax::of(&with_temperature)?.pick_with_prior(scores, log_prior)
    }
}

/// The logarithm of a prior that a bot gave. One that is missing, or not above 0, is 0.
pub fn log_of_prior(prior: Option<f64>) -> f64 {
    prior.filter(|&prior| prior > 0.0).map_or(f64::NEG_INFINITY, libm::log)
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

    fn with_prior(prior_weight: f64, seed: u64) -> Request {
        Request {
            temperature: Some(80.0),
            max_loss: Some(200.0),
            prior_weight: Some(prior_weight),
            ..Request::new(Limits::default(), seed)
        }
    }

    #[test]
    fn a_prior_multiplies_each_chance_by_its_power() {
        const DRAWS: u64 = 20_000;
        let scores = [-50.0, 100.0, 0.0, -101.0, 90.0];
        let priors = [6.0, 1.0, 2.0, 100.0, 0.0];
        for prior_weight in [0.0, 0.5, 2.0] {
            let mut counts = [0.0; 5];
            for seed in 0..DRAWS {
                counts[with_prior(prior_weight, seed).pick(&scores, &priors).unwrap()] += 1.0;
            }
            let mut weights: [f64; 5] =
                std::array::from_fn(|at| priors[at].powf(prior_weight) * (scores[at] / 80.0).exp());
            // This move is beyond `max_loss`, however high its prior.
            weights[3] = 0.0;
            for (count, weight) in counts.into_iter().zip(weights) {
                let expected = DRAWS as f64 * weight / weights.iter().sum::<f64>();
                assert!((count - expected).abs() <= 4.0 * expected.sqrt(), "{counts:?}");
            }
        }
    }

    #[test]
    fn the_best_move_is_picked_if_every_allowed_move_has_a_prior_of_zero() {
        let picked = with_prior(1.0, 1).pick(&[0.0, 50.0, -900.0], &[0.0, f64::NAN, 1.0]);
        assert_eq!(picked, Some(1));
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
