//! The chances of a loss, a draw and a win. Whatever the rate of draws, the expected score is the
//! logistic function of the lead.

use nalgebra::{Matrix2, Vector2};

/// Holds the second coefficient near 0 until this much evidence says otherwise.
const RIDGE: f64 = 3.0;

pub fn logistic(lead: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-lead.clamp(-300.0, 300.0)))
}

/// 1 in an even game, and near 0 in a lopsided one.
pub fn evenness(lead: f64) -> f64 {
    4.0 * logistic(lead) * logistic(-lead)
}

/// At an evenness of e, the chance of a draw is e (a + b e). These are a and b.
#[derive(Clone, Copy, Default)]
pub struct Draws([f64; 2]);

impl Draws {
    /// The coefficients that give as many draws as there were, in even games and in the others.
    /// `draws` are the sums of 1 and of e over the drawn games, and `powers` those of e, e² and e³
    /// over all games.
    pub fn estimate(draws: [f64; 2], [first, second, third]: [f64; 3]) -> Self {
        let inverse = Matrix2::new(first, second, second, third + RIDGE).try_inverse();
        let solved = inverse.unwrap_or_default() * Vector2::from(draws);
        let between_equals = solved.sum().clamp(0.0, 0.49);
        let lopsided = solved[0].clamp(between_equals / 10.0, 0.49);
        Self([lopsided, between_equals - lopsided])
    }

    pub fn is_near(self, other: Self) -> bool {
        let gap = |lead| (self.chances(lead)[1] - other.chances(lead)[1]).abs();
        gap(0.0) < 0.002 && gap(2.0) < 0.002
    }

    /// The chances of a loss, a draw and a win, for the side with this `lead`.
    pub fn chances(self, lead: f64) -> [f64; 3] {
        let (evenness, [a, b]) = (evenness(lead), self.0);
        let draw = evenness * (a + b * evenness).max(1e-9);
        [logistic(-lead) - draw / 2.0, draw, logistic(lead) - draw / 2.0]
    }
}
