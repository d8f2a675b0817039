//! A bar that is a margin in points.

use serde::{Deserialize, Serialize};

/// Into how many steps the range of margins is divided for the test.
pub const STEPS: usize = 256;

/// A bar in points. Margins are tested as scores, with the lowest possible margin as 0 and the
/// highest as 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    /// The fewest and the most points that a seat can get in a game.
    pub points: [f64; 2],
    pub margin: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_margin: Option<f64>,
}

impl Points {
    /// The largest possible margin.
    pub fn width(self) -> f64 {
        let [fewest, most] = self.points;
        most - fewest
    }

    pub fn to_score(self, margin: f64) -> f64 {
        0.5 + margin / (2.0 * self.width())
    }

    pub fn to_margin(self, score: f64) -> f64 {
        (score - 0.5) * 2.0 * self.width()
    }
}

/// A margin with its sign, to about three significant digits.
pub fn signed(margin: f64) -> String {
    // One more decimal place is shown below each of these sizes.
    let places = [100.0, 10.0, 0.1].iter().filter(|&&size| margin.abs() < size).count();
    format!("{:+.places$}", super::elo::rounded(margin, places as u32))
}
