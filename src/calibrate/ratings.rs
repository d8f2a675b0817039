//! Chooses whose ratings the reports show: the search's or the confirmation's.
//!
//! A confirmation stops as soon as each step has cleared the bar, so the search's ratings are usually
//! far more precise. They are shown only where nothing in the confirmation speaks against them.

use super::outcome::Calibration;
use crate::analysis::{PairingSummary, Summary};
use crate::stats::Verdict;

/// A step whose bounds in the confirmation leave out the score that the search expected.
pub struct Surprise<'a> {
    pub step: &'a PairingSummary,
    pub expected_score: f64,
}

impl Calibration {
    /// The summary of its `confirmation`, with the search's ratings if those are the better ones.
    pub fn rate(&self, confirmation: &Summary) -> Summary {
        let mut summary = confirmation.clone();
        if self.has_better_ratings_than(confirmation) {
            for (player, rung) in summary.players.iter_mut().zip(&self.rungs) {
                player.elo = rung.elo;
                player.elo_error = rung.error;
                player.elo_is_bound = false;
                player.group = 1;
            }
            summary.is_rated_by_search = true;
        }
        summary
    }

    fn has_better_ratings_than(&self, confirmation: &Summary) -> bool {
        let games: u64 = confirmation.pairings.iter().map(|step| step.figures.games).sum();
        confirmation.verdict == Some(Verdict::Pass)
            && confirmation.players.len() == self.rungs.len()
            && self.search.games > games
            && self.rungs.iter().all(|rung| rung.bound.is_none())
            && self.surprises(confirmation).is_empty()
    }

    /// The steps at which the `confirmation` contradicts the search.
    pub(super) fn surprises<'a>(&self, confirmation: &'a Summary) -> Vec<Surprise<'a>> {
        let mut surprises = Vec::new();
        // The pairings of a lock are no steps.
        if !confirmation.is_ladder() {
            return surprises;
        }
        for (rungs, step) in self.rungs.windows(2).zip(&confirmation.pairings) {
            let expected_score = rungs[1].expected_score(&rungs[0]);
            if !(step.figures.lower..=step.figures.upper).contains(&expected_score) {
                surprises.push(Surprise { step, expected_score });
            }
        }
        surprises
    }
}
