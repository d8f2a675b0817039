//! The bar and the ceiling that prove a calibrated ladder even, and what confirming them will cost.

use std::ops::RangeInclusive;

use super::outcome::{Calibration, Proof};
use crate::error::{Error, Result};
use crate::option::PROVE_EVEN;
use crate::stats::Pentanomial;
use crate::stats::bar::{Bar, SCORES, Test};
use crate::stats::elo::{from_score, to_score};
use crate::text::number::{chosen_percent, counted, grouped, round_up};

/// The margins that a user may give, in Elo.
pub const MARGINS: RangeInclusive<f64> = 10.0..=400.0;

/// The search's tolerance is at most this share of the margin. A step that is three predicted
/// errors from the designed one is then still inside it.
pub const TOLERANCE_SHARE: f64 = 1.0 / 3.0;

/// The cap on a step's games allows for a step that is this share of the margin from a limit.
const CLOSEST_STEP: f64 = 0.2;

/// No step gets more games than this.
const MAX_GAMES: u64 = 1_000_000;

impl Proof {
    /// Declares limits `margin` Elo on each side of the designed step. They are never wider than the
    /// ladder's own, and the cap on a step's games is never below the ladder's `max_games`.
    pub fn declare(calibration: &Calibration, margin: f64, max_games: u64) -> Result<Self> {
        let Calibration { rungs, bar, .. } = calibration;
        let steps = rungs.len() - 1;
        let step = ((rungs[steps].elo - rungs[0].elo) / steps as f64).round();

        // The limits are rounded inwards to a tenth of a percent, and so stay within the margin.
        let lowest = (to_score(step - margin) * 1e3).ceil() / 1e3;
        let highest = (to_score(step + margin) * 1e3).floor() / 1e3;
        let score = lowest.max(bar.score);
        let max_score = highest.min(bar.max_score.unwrap_or(SCORES.1));
        let bar = Bar { score, max_score: Some(max_score), ..*bar };

        // The games that it takes to pass a step of `elo`, or the designed step if `elo` would fail.
        let games_to_pass = |elo: f64| {
            let mut scores = [to_score(elo), to_score(step)].into_iter();
            let passing_score = scores.find(|share| (score..max_score).contains(share))?;
            Test::new(bar, steps).games_needed(&without_draws(passing_score))
        };

        let typical_miss = calibration.predicted_error.min(margin / 2.0);
        let games_per_step =
            match (games_to_pass(step + typical_miss), games_to_pass(step - typical_miss)) {
                (Some(over), Some(under))
                    if over.max(under) <= MAX_GAMES && !bar.is_too_narrow() =>
                {
                    over.midpoint(under)
                }
                _ => return Err(unprovable(step, margin)),
            };

        let largest_miss = margin * (1.0 - CLOSEST_STEP);
        let hardest = games_to_pass(step + largest_miss).max(games_to_pass(step - largest_miss));
        let cap = hardest.unwrap_or(MAX_GAMES).min(MAX_GAMES);
        Ok(Self {
            step,
            margin,
            score,
            max_score,
            expected_games: round_up(steps as u64 * games_per_step),
            max_games: round_up(cap).next_multiple_of(2).max(max_games),
        })
    }

    /// The sizes of step that pass, rounded outwards.
    pub fn range(&self) -> String {
        let smallest = from_score(self.score).floor();
        let largest = from_score(self.max_score).ceil();
        format!("from {smallest} to {largest} Elo")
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

fn unprovable(step: f64, margin: f64) -> Error {
    Error::input(format!("a step of {step} Elo cannot be shown to be within {margin} Elo")).help(
        format!("give {PROVE_EVEN} a wider margin, or ask for more rungs; the search is kept"),
    )
}

/// The counts of 10,000 pairs of independent games with this `score`. Draws would only lower the cost.
fn without_draws(score: f64) -> Pentanomial {
    let loss = 1.0 - score;
    let shares = [loss * loss, 0.0, 2.0 * loss * score, 0.0, score * score];
    shares.map(|share| (share * 1e4).round() as u64)
}
