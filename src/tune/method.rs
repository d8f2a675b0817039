//! The method: which values each pair plays, and which values the results point to.
//!
//! A pair varies every parameter, each by a draw of its own, so to any one parameter the others are
//! noise. Each gets a [`Fit`] of its own, and is played on both sides of that fit's peak.
//!
//! The benchmark compiles this file and `parabola.rs` too, so they use nothing else but `Rng`.

use libm::pow;

use super::Rng;
use super::parabola::{Chances, Evidence, Fit};

/// Names the method and its constants. A stored tuning of another method is not continued.
pub const METHOD: &str = "leaning-parabolas-2";

/// The Elo of one whole point of score, between nearly even players.
const ELO_PER_SCORE: f64 = 695.0;

/// The usual standard deviation of one pair's result, in Elo, and how many pairs that guess is worth.
const USUAL_NOISE: f64 = 200.0;
const USUAL_NOISE_PAIRS: f64 = 10.0;

/// A pair's weight is its number to this power, since early pairs were played at worse values.
const RECENCY: f64 = 0.2;

/// The share of the results' precision that a fit is given, since no engine is quite a parabola.
const TRUST: f64 = 0.7;

/// A round has `MIN_ROUND` pairs, or one for each `ROUND_GROWTH` before it if that is more.
const MIN_ROUND: u64 = 16;
const ROUND_GROWTH: u64 = 20;

/// How many rounds are planned ahead of the results, so that no worker waits for a slow game.
const ROUNDS_AHEAD: usize = 4;

/// The edge of a window loses this many standard errors of all the results so far, but the edges of
/// all windows together lose no more than `MAX_TOTAL_LOSS` Elo.
const EDGE_LOSS_IN_ERRORS: f64 = 3.0;
const MAX_TOTAL_LOSS: f64 = 400.0;

/// The limits of a window's radius, in steps. It is below the lower one only where that would lose
/// more than `MAX_EDGE_LOSS` Elo.
const MIN_RADIUS: f64 = 2.1;
const MAX_RADIUS: f64 = 4.5;
const MAX_EDGE_LOSS: f64 = 100.0;

/// A window's centre moves by at most this share of its radius in a round.
const MAX_MOVE: f64 = 0.25;

/// Where in a window the two sides play, in radii, with how many pairs in ten do so. The edges
/// measure the slope best. The inner points tell a lean from a slope, and the centre gives the
/// curvature.
const DESIGN: [([f64; 2], usize); 3] = [([1.0, -1.0], 5), ([0.5, -0.5], 4), ([1.0, 0.0], 1)];

/// What the method knows of a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    pub start: f64,
    pub min: f64,
    pub max: f64,
    /// A change that is thought to be worth about an Elo. The method measures in these steps.
    pub step: f64,
    pub is_integer: bool,
}

impl Domain {
    fn steps_to(self, value: f64) -> f64 {
        (value - self.start) / self.step
    }

    /// The value at `steps` from the start, within the bounds. An integer is rounded up if its
    /// fraction and `rounding` make 1. Any other value keeps its digits down to a hundredth of a step.
    fn value_at(self, steps: f64, rounding: f64) -> f64 {
        let exact = self.start + steps * self.step;
        let value = if self.is_integer {
            (exact + rounding).floor()
        } else if steps == 0.0 {
            self.start
        } else {
            let mut scale = 1.0;
            while self.step * scale < 100.0 {
                scale *= 10.0;
            }
            (exact * scale).round() / scale
        };
        // Adding zero turns -0 into 0.
        value.clamp(self.min, self.max) + 0.0
    }
}

/// The value of each parameter, for each of the two sides of a pair.
pub type Sides = [Vec<f64>; 2];

/// Where one parameter is played in a round, in steps.
#[derive(Clone, Copy, Default)]
struct Window {
    centre: f64,
    radius: f64,
}

impl Window {
    /// The best place by `fit` that the centre may move to.
    fn best_nearby(self, fit: &Fit) -> f64 {
        let reach = MAX_MOVE * self.radius;
        fit.peak_between(self.centre - reach, self.centre + reach)
    }
}

/// Consecutive pairs that share their windows.
struct Round {
    /// The index of the first pair after the round.
    end: u64,
    windows: Vec<Window>,
}

/// A tuning after some pairs. All that it gives is a pure function of their results, in their order.
#[derive(Default)]
pub struct Tuner {
    domains: Vec<Domain>,
    evidence: Vec<Evidence>,
    prior: Chances,
    rounds: Vec<Round>,
    pairs: u64,
    // Sums over the pairs.
    weights: f64,
    squared_weights: f64,
    weighted_squared_elos: f64,
}

impl Tuner {
    pub fn new(domains: Vec<Domain>) -> Self {
        let evidence = vec![Evidence::default(); domains.len()];
        let prior = Chances::learnt_from(&[]);
        let mut tuner = Self { domains, evidence, prior, ..Self::default() };
        for _ in 0..ROUNDS_AHEAD {
            tuner.plan_round();
        }
        tuner
    }

    /// How many pairs have been added.
    pub fn pairs(&self) -> u64 {
        self.pairs
    }

    /// The values that the pair with this index plays, or `None` until enough earlier pairs have been
    /// added. The next pair to add always has its values.
    pub fn sides(&self, pair: u64, rng: &mut Rng) -> Option<Sides> {
        let round = self.rounds.get(self.rounds.partition_point(|round| round.end <= pair))?;
        let mut sides = [(); 2].map(|()| Vec::with_capacity(self.domains.len()));
        for (domain, window) in self.domains.iter().zip(&round.windows) {
            let offsets = draw_offsets(rng);
            // Both sides round alike, which keeps the gap between them on average.
            let rounding = rng.below(1024) as f64 / 1024.0;
            for (side, offset) in sides.iter_mut().zip(offsets) {
                side.push(domain.value_at(window.centre + offset * window.radius, rounding));
            }
        }
        Some(sides)
    }

    /// Adds the next pair, in which the first of the `sides` had this `score`, from 0 to 1.
    pub fn add(&mut self, sides: &Sides, score: f64) {
        self.pairs += 1;
        let elo = ELO_PER_SCORE * (score - 0.5);
        let weight = pow(self.pairs as f64, RECENCY);
        self.weights += weight;
        self.squared_weights += weight * weight;
        self.weighted_squared_elos += weight * elo * elo;
        for (index, domain) in self.domains.iter().enumerate() {
            let steps = sides.each_ref().map(|side| domain.steps_to(side[index]));
            self.evidence[index].add(steps, elo, weight);
        }

        if self.pairs == self.rounds[self.rounds.len() - ROUNDS_AHEAD].end {
            self.plan_round();
        }
    }

    /// The best values by the pairs so far.
    pub fn values(&self) -> Vec<f64> {
        let windows = &self.rounds[self.rounds.len() - 1].windows;
        let mut values = Vec::new();
        for (index, fit) in self.fits().iter().enumerate() {
            values.push(self.domains[index].value_at(windows[index].best_nearby(fit), 0.5));
        }
        values
    }

    /// For each round that has ended, the number of pairs by then and the values that they led to.
    pub fn path(&self) -> Vec<(u64, Vec<f64>)> {
        let mut path = Vec::new();
        for (ended, planned) in self.rounds.iter().zip(&self.rounds[ROUNDS_AHEAD..]) {
            let windows = self.domains.iter().zip(&planned.windows);
            let values = windows.map(|(domain, window)| domain.value_at(window.centre, 0.5));
            path.push((ended.end, values.collect()));
        }
        path
    }

    /// The variance of one pair's result, in squared Elo.
    fn variance(&self) -> f64 {
        let pairs = self.pairs as f64;
        let seen = self.weighted_squared_elos / self.weights.max(1.0);
        (seen * pairs + USUAL_NOISE * USUAL_NOISE * USUAL_NOISE_PAIRS) / (pairs + USUAL_NOISE_PAIRS)
    }

    fn fits(&self) -> Vec<Fit> {
        // This scales the weights so that they add up to the effective number of pairs.
        let precision = TRUST * self.weights / self.squared_weights.max(1.0) / self.variance();
        self.evidence.iter().map(|evidence| evidence.fit(precision, &self.prior)).collect()
    }

    fn plan_round(&mut self) {
        let fits = self.fits();
        self.prior = Chances::learnt_from(&fits);

        let last = self.rounds.last();
        let first_pair = last.map_or(0, |round| round.end);
        let error = (self.variance() / (first_pair + MIN_ROUND) as f64).sqrt();
        let edge_loss = (EDGE_LOSS_IN_ERRORS * error).min(MAX_TOTAL_LOSS / fits.len() as f64);

        let mut windows = Vec::new();
        for (index, (domain, fit)) in self.domains.iter().zip(&fits).enumerate() {
            let steps_that_lose = |elo: f64| (2.0 * elo / fit.curvature).sqrt();
            let mut radius = steps_that_lose(edge_loss).clamp(MIN_RADIUS, MAX_RADIUS);
            radius = radius.min(steps_that_lose(MAX_EDGE_LOSS));
            if domain.is_integer {
                radius = radius.max(0.5 / domain.step);
            }
            let before = last.map_or(Window::default(), |round| round.windows[index]);
            let centre = before.best_nearby(fit);
            let centre = centre.clamp(domain.steps_to(domain.min), domain.steps_to(domain.max));
            windows.push(Window { centre, radius });
        }
        let end = first_pair + MIN_ROUND.max(first_pair / ROUND_GROWTH);
        self.rounds.push(Round { end, windows });
    }
}

/// A row of [`DESIGN`], mirrored or not, and for the sides in either order.
fn draw_offsets(rng: &mut Rng) -> [f64; 2] {
    let draw = rng.below(40) as usize;
    let mut rows = DESIGN.iter().flat_map(|&(offsets, count)| std::iter::repeat_n(offsets, count));
    let mut offsets = rows.nth(draw / 4).unwrap_or_default();
    if draw & 1 != 0 {
        offsets = offsets.map(|offset| -offset);
    }
    if draw & 2 != 0 {
        offsets.reverse();
    }
    offsets
}
