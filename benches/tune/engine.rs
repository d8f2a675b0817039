//! Synthetic engines, whose Elo at any values is known, and their games.

use libm::{exp, log, pow};

use super::Rng;
use super::method::Domain;

/// Every parameter ranges from 0 to this.
const RANGE: f64 = 200.0;

/// The `c_end` that OpenBench's users usually give: a twentieth of the range.
const STEP: f64 = RANGE / 20.0;

/// With this Elo in favour of a draw, 45% of the games between equals are drawn.
const DRAW_ELO: f64 = 168.0;

/// An opening favours one colour by up to this much, for both games of a pair.
const OPENING_ELO: f64 = 150.0;

/// How an engine's Elo falls away from its best values.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A parabola in each parameter.
    Plain,
    /// Within each group of this size, the errors have this correlation: one makes up for another.
    Correlated { group: usize, correlation: f64 },
    /// Only one parameter in this many matters. The others have a hundredth of the effect, or none.
    Flat { one_in: usize },
    /// One side is a cliff, whose slope grows by a factor of e in this many steps.
    Skewed { steps: f64 },
    /// A parabola that is this many times steeper on one side than on the other.
    Lopsided { ratio: f64 },
    /// The loss levels off beyond this many steps, so far values give little guidance.
    Levelling { steps: f64 },
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub shape: Shape,
    /// The median Elo that a parameter loses one step from its best value.
    pub step_loss: f64,
}

struct Parameter {
    best: f64,
    /// The Elo that is lost one step from `best`.
    step_loss: f64,
    /// 1 or -1: the side of its cliff, or the sign of its correlations.
    sign: f64,
}

pub struct Engine {
    shape: Shape,
    parameters: Vec<Parameter>,
    pub domains: Vec<Domain>,
}

pub fn uniform(rng: &mut Rng) -> f64 {
    (rng.below(1 << 52) as f64 + 0.5) / (1u64 << 52) as f64
}

fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * log(uniform(rng))).sqrt() * libm::cos(std::f64::consts::TAU * uniform(rng))
}

impl Engine {
    /// An engine whose starting values lose about `start_loss` Elo, or less if the bounds are in the
    /// way. Every other parameter is an integer.
    pub fn new(kind: Kind, count: usize, start_loss: f64, rng: &mut Rng) -> Self {
        let mut parameters = Vec::new();
        for index in 0..count {
            let effect = match kind.shape {
                Shape::Flat { one_in } if index % one_in != 0 => 0.01 * (index % 2) as f64,
                _ => 1.0,
            };
            parameters.push(Parameter {
                best: (RANGE * (0.25 + 0.5 * uniform(rng))).round(),
                step_loss: effect * kind.step_loss * pow(3.0, normal(rng)),
                sign: if rng.below(2) == 0 { 1.0 } else { -1.0 },
            });
        }
        let mut engine = Self { shape: kind.shape, parameters, domains: Vec::new() };

        let direction: Vec<f64> = (0..count).map(|_| normal(rng)).collect();
        let mut start = engine.displaced(&direction, 0.0);
        let mut distance = 0.1;
        while engine.loss(&start) < start_loss && distance < RANGE / 2.0 {
            start = engine.displaced(&direction, distance);
            distance *= 1.02;
        }
        for (index, start) in start.into_iter().enumerate() {
            let is_integer = index % 2 == 1;
            engine.domains.push(Domain { start, min: 0.0, max: RANGE, step: STEP, is_integer });
        }
        engine
    }

    /// The whole values that lie `distance` times `direction` from the best, within the bounds.
    fn displaced(&self, direction: &[f64], distance: f64) -> Vec<f64> {
        let moves = self.parameters.iter().zip(direction);
        moves.map(|(one, by)| (one.best + by * distance).round().clamp(0.0, RANGE)).collect()
    }

    pub fn start(&self) -> Vec<f64> {
        self.domains.iter().map(|domain| domain.start).collect()
    }

    /// The Elo by which `values` are weaker than the best.
    pub fn loss(&self, values: &[f64]) -> f64 {
        let mut loss = 0.0;
        let mut group_error = 0.0;
        for (index, (parameter, value)) in self.parameters.iter().zip(values).enumerate() {
            let Parameter { best, step_loss, sign } = *parameter;
            let error = sign * (value - best) / STEP;
            match self.shape {
                Shape::Plain | Shape::Flat { .. } => loss += step_loss * error * error,
                Shape::Correlated { group, correlation } => {
                    loss += (1.0 - correlation) * step_loss * error * error;
                    group_error += step_loss.sqrt() * error;
                    if (index + 1) % group == 0 || index + 1 == values.len() {
                        loss += correlation * group_error * group_error;
                        group_error = 0.0;
                    }
                }
                Shape::Skewed { steps } => {
                    let scaled = error / steps;
                    loss += 2.0 * step_loss * steps * steps * (exp(scaled) - scaled - 1.0);
                }
                Shape::Lopsided { ratio } => {
                    let factor = if error > 0.0 { ratio.sqrt() } else { 1.0 / ratio.sqrt() };
                    loss += factor * step_loss * error * error;
                }
                Shape::Levelling { steps } => {
                    loss += step_loss * steps * steps * log(1.0 + error * error / (steps * steps));
                }
            }
        }
        loss
    }

    /// Plays `pairs` pairs, and returns the first side's wins less its losses.
    pub fn play(&self, [first, second]: &[Vec<f64>; 2], pairs: u64, rng: &mut Rng) -> f64 {
        let lead = self.loss(second) - self.loss(first);
        let chance = |elo: f64| 1.0 / (1.0 + exp(-elo * std::f64::consts::LN_10 / 400.0));
        let mut margin = 0.0;
        for _ in 0..pairs {
            let opening = OPENING_ELO * uniform(rng);
            for elo in [lead + opening, lead - opening] {
                let draw = uniform(rng);
                if draw < chance(elo - DRAW_ELO) {
                    margin += 1.0;
                } else if draw > chance(elo + DRAW_ELO) {
                    margin -= 1.0;
                }
            }
        }
        margin
    }
}
