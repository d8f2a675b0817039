//! The bar and the ceiling that prove a calibrated ladder even, and what confirming them will cost.

use super::outcome::{Calibration, Proof};
use crate::error::{Error, Result};
use crate::option::PROVE_EVEN;
use crate::stats::Pentanomial;
use crate::stats::bar::{Bar, SCORES, Test};
use crate::stats::elo::{from_score, to_score};
use crate::text::number::{chosen_percent, counted, grouped, round_up};

/// The search's tolerance is at most this share of the margin. A step that is three predicted
/// errors from the designed one is then still inside it.
pub const TOLERANCE_SHARE: f64 = 1.0 / 3.0;

/// The cap on a step's games allows for a step that is this share of the margin from a limit.
const CLOSEST_STEP: f64 = 0.2;

/// No step gets more games than this.
const MAX_GAMES: u64 = 1_000_000;

impl Proof {
    /// Declares limits `margin` Elo on each side of the designed step. They are never wider than the
    /// ladder's own.
    pub fn declare(calibration: &Calibration, margin: f64, max_games: u64) -> Result<Self> {
        let Calibration { rungs, bar, .. } = calibration;
        let steps = rungs.len() - 1;
        let step = ((rungs[steps].elo - rungs[0].elo) / steps as f64).round();
        let score = ((to_score(step - margin) * 1e3).ceil() / 1e3).max(bar.score);
        let max_score =
            ((to_score(step + margin) * 1e3).floor() / 1e3).min(bar.max_score.unwrap_or(SCORES.1));
        let bar = Bar { score, max_score: Some(max_score), ..*bar };
        let games_at = |elo: f64| {
            let elo =
                [elo, step].into_iter().find(|&elo| (score..max_score).contains(&to_score(elo)))?;
            Test::new(bar, steps).games_needed(&without_draws(to_score(elo)))
        };
        let off = calibration.predicted_error.min(margin / 2.0);
        let expected =
            games_at(step + off).zip(games_at(step - off)).filter(|_| !bar.is_too_narrow());
        let Some((over, under)) = expected.filter(|(over, under)| over.max(under) <= &MAX_GAMES)
        else {
            let message = format!("a step of {step} Elo cannot be shown to be within {margin} Elo");
            let help = format!(
                "give {PROVE_EVEN} a wider margin, or ask for more rungs; the search is kept"
            );
            return Err(Error::input(message).help(help));
        };
        let far = margin * (1.0 - CLOSEST_STEP);
        let cap =
            games_at(step + far).max(games_at(step - far)).unwrap_or(MAX_GAMES).min(MAX_GAMES);
        Ok(Self {
            step,
            margin,
            score,
            max_score,
            expected_games: round_up(steps as u64 * over.midpoint(under)),
            max_games: round_up(cap).next_multiple_of(2).max(max_games),
        })
    }

    /// The sizes of step that pass, rounded outwards.
    pub fn range(&self) -> String {
        format!(
            "from {} to {} Elo",
            from_score(self.score).floor(),
            from_score(self.max_score).ceil()
        )
    }

    /// What is about to be tested, and at what cost.
    pub fn announcement(&self) -> String {
        format!(
            "The designed step is {} Elo. Each step must be shown to be {}, which is a score from {} \
             to {}. That should take about {} in all, and at most {} a step.",
            self.step,
            self.range(),
            chosen_percent(self.score),
            chosen_percent(self.max_score),
            counted(self.expected_games, "game"),
            grouped(self.max_games),
        )
    }
}

/// The pairs of independent games with this `score`. Draws would only lower the cost.
fn without_draws(score: f64) -> Pentanomial {
    let [lost, won] = [1.0 - score, score];
    [lost * lost, 0.0, 2.0 * lost * won, 0.0, won * won].map(|share| (share * 1e4).round() as u64)
}
