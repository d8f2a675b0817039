//! The chance of each outcome of a game, given the person's lead over the level in log-odds.
//! Whatever the rate of draws, the expected score is the logistic function of the lead.

use nalgebra::{Matrix2, Vector2};

use crate::people::history::Outcome;

/// The ridge penalty that holds [`Draws::quadratic`] near 0 until the games say otherwise.
const RIDGE: f64 = 3.0;

/// The bounds on the chance of a draw, which keep the chance of every outcome positive.
const MIN_DRAW_RATE: f64 = 1e-6;
const MAX_DRAW_RATE: f64 = 0.49;

/// The exponential function, held to values whose products are finite and not zero.
pub fn bounded_exp(exponent: f64) -> f64 {
    libm::exp(exponent.clamp(-300.0, 300.0))
}

pub fn logistic(lead: f64) -> f64 {
    1.0 / (1.0 + bounded_exp(-lead))
}

/// The chance of a draw is e (linear + quadratic e). Here e = 4p(1 - p) is the *evenness* of a game
/// with an expected score of p: 1 between equals, and near 0 in a lopsided game.
#[derive(Clone, Copy)]
pub struct Draws {
    linear: f64,
    quadratic: f64,
}

/// The sums over games from which [`Draws`] is estimated, by the method of moments.
#[derive(Clone, Copy, Default)]
pub struct DrawMoments {
    pub drawn_games: f64,
    pub evenness_of_drawn_games: f64,
    /// The sums of the evenness, of its square and of its cube, over all games.
    pub evenness_powers: [f64; 3],
}

impl DrawMoments {
    pub fn add(&mut self, other: &Self) {
        self.drawn_games += other.drawn_games;
        self.evenness_of_drawn_games += other.evenness_of_drawn_games;
        for (sum, more) in self.evenness_powers.iter_mut().zip(other.evenness_powers) {
            *sum += more;
        }
    }
}

impl Draws {
    pub const RARE: Self = Self { linear: MIN_DRAW_RATE, quadratic: 0.0 };

    /// The coefficients that predict as many draws as there were, in even games and in the others.
    pub fn estimate(moments: &DrawMoments) -> Self {
        let [first, second, third] = moments.evenness_powers;
        let inverse = Matrix2::new(first, second, second, third + RIDGE).try_inverse();
        let observed = Vector2::new(moments.drawn_games, moments.evenness_of_drawn_games);
        let solved = inverse.unwrap_or_default() * observed;

        let between_equals = solved.sum().clamp(MIN_DRAW_RATE, MAX_DRAW_RATE);
        let linear = solved[0].clamp(between_equals / 10.0, MAX_DRAW_RATE);
        Self { linear, quadratic: between_equals - linear }
    }

    pub fn between_equals(self) -> f64 {
        self.linear + self.quadratic
    }

    /// Whether the two give nearly the same chance of a draw, in even and in uneven games.
    pub fn is_near(self, other: Self) -> bool {
        let gap = |evenness| (self.chance(evenness) - other.chance(evenness)).abs();
        gap(1.0) < 0.002 && gap(0.4) < 0.002
    }

    pub fn win_chance(self, lead: f64) -> f64 {
        let score = logistic(lead);
        score - self.chance(4.0 * score * logistic(-lead)) / 2.0
    }

    fn chance(self, evenness: f64) -> f64 {
        evenness * (self.linear + self.quadratic * evenness)
    }
}

/// The chance of one outcome as a function of the lead. It is a weighted sum of 1, the expected
/// scores of the two sides, and the chance of a draw.
#[derive(Clone, Copy)]
pub struct OutcomeCurve {
    constant: f64,
    per_score: f64,
    per_opposing_score: f64,
    per_draw: f64,
    draws: Draws,
}

/// An [`OutcomeCurve`] at one lead.
pub struct CurvePoint {
    pub chance: f64,
    /// The first and the second derivative of the chance's logarithm, by the lead.
    pub slope: f64,
    pub curvature: f64,
    pub evenness: f64,
}

impl OutcomeCurve {
    /// The curve of the chance of `outcome`. `quit_ratio` is the chance that a game which is not
    /// being lost is left unfinished, over that chance for a lost game. Factors that do not depend
    /// on the lead are left out of the curve.
    pub fn new(outcome: Outcome, draws: Draws, quit_ratio: f64) -> Self {
        let zero =
            Self { constant: 0.0, per_score: 0.0, per_opposing_score: 0.0, per_draw: 0.0, draws };
        match outcome {
            Outcome::Win => Self { per_score: 1.0, per_draw: -0.5, ..zero },
            Outcome::Draw => Self { per_draw: 1.0, ..zero },
            Outcome::Loss => Self { per_opposing_score: 1.0, per_draw: -0.5, ..zero },
            Outcome::Unfinished => Self {
                constant: quit_ratio,
                per_opposing_score: 1.0 - quit_ratio,
                per_draw: -0.5 * (1.0 - quit_ratio),
                ..zero
            },
        }
    }

    /// The curve where the odds against the person are `odds`, which is exp(-lead). There is no
    /// branch here, so that a loop over leads is vectorised.
    #[inline(always)]
    pub fn at(&self, odds: f64) -> CurvePoint {
        let odds = odds.clamp(1e-130, 1e130);
        let score = 1.0 / (1.0 + odds);
        let opposing_score = odds * score;
        let score_slope = score * opposing_score;
        let skew = opposing_score - score;

        let evenness = 4.0 * score_slope;
        let evenness_slope = evenness * skew;
        let evenness_curvature = evenness * (skew * skew - 2.0 * score_slope);
        let draw_per_evenness = self.draws.linear + 2.0 * self.draws.quadratic * evenness;
        let draw_slope = draw_per_evenness * evenness_slope;
        let draw_curvature = draw_per_evenness * evenness_curvature
            + 2.0 * self.draws.quadratic * evenness_slope * evenness_slope;

        let chance = self.constant
            + self.per_score * score
            + self.per_opposing_score * opposing_score
            + self.per_draw * self.draws.chance(evenness);
        let per_lead = (self.per_score - self.per_opposing_score) * score_slope;
        let inverse = 1.0 / chance;
        let slope = (per_lead + self.per_draw * draw_slope) * inverse;
        let curvature =
            (per_lead * skew + self.per_draw * draw_curvature) * inverse - slope * slope;
        CurvePoint { chance, slope, curvature, evenness }
    }
}
