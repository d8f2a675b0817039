//! What unfinished games hide.
//!
//! People leave games that they are losing, and lose their connection in any game. The first kind
//! is more common at the levels where they lose more, which tells the two apart.

use super::significance::chi_squared_quantile;
use crate::people::history::LevelTotals;

/// How many ratios between 0 and 1 are tried.
const GRID_STEPS: u32 = 50;

/// A *quit ratio* is the chance that a game which is not being lost is left unfinished, over that
/// chance for a lost game. At 0 every unfinished game is a loss, and at 1 they say nothing.
#[derive(Clone, Copy)]
pub struct Quits {
    pub ratio: f64,
    /// The end of the ratio's 95% interval that is further from `ratio`.
    pub furthest_ratio: f64,
    /// The share of the unfinished games that were being lost, at `ratio`.
    pub lost_share: f64,
}

/// The supposition that each level has `per_loss` unfinished games for each loss, and `per_other`
/// for each win or draw.
struct Rates {
    per_loss: f64,
    per_other: f64,
    log_likelihood: f64,
}

impl Rates {
    /// The Poisson fit in which `per_other` is `proportion` times `per_loss`.
    fn fit(levels: &[LevelTotals], proportion: f64) -> Self {
        // The half game keeps the rate positive at a level where nobody has finished a lost game.
        let exposure = |level: &LevelTotals| {
            level.losses as f64 + 0.5 + proportion * (level.wins + level.draws) as f64
        };
        let unfinished: u64 = levels.iter().map(|level| level.unfinished).sum();
        let per_loss = unfinished as f64 / levels.iter().map(exposure).sum::<f64>();
        let term =
            |level: &LevelTotals| level.unfinished as f64 * libm::log(per_loss * exposure(level));
        let log_likelihood = levels.iter().map(term).sum::<f64>();
        Self { per_loss, per_other: proportion * per_loss, log_likelihood }
    }

    fn quit_ratio(&self) -> f64 {
        let chance = |rate: f64| rate / (1.0 + rate);
        chance(self.per_other) / chance(self.per_loss)
    }
}

impl Quits {
    /// Takes unfinished games for losses, unless the counts rule that out.
    pub fn estimate(levels: &[LevelTotals]) -> Self {
        let unfinished: u64 = levels.iter().map(|level| level.unfinished).sum();
        let all_lost = Self { ratio: 0.0, furthest_ratio: 0.0, lost_share: 1.0 };
        if unfinished == 0 {
            return all_lost;
        }
        let fits: Vec<Rates> = (0..=GRID_STEPS)
            .map(|step| Rates::fit(levels, f64::from(step) / f64::from(GRID_STEPS)))
            .collect();
        let by_likelihood = |a: &&Rates, b: &&Rates| a.log_likelihood.total_cmp(&b.log_likelihood);
        let best = fits.iter().max_by(by_likelihood).unwrap_or(&fits[0]);

        // The finished games are random too, which overdisperses the counts by this factor.
        let dispersion = 1.0 + best.per_loss;
        let floor = best.log_likelihood - dispersion * chi_squared_quantile(1, 0.95) / 2.0;
        let chosen = if fits[0].log_likelihood >= floor { &fits[0] } else { best };
        let ratio = chosen.quit_ratio();
        let plausible = fits.iter().filter(|fit| fit.log_likelihood >= floor);
        let furthest = plausible
            .map(Rates::quit_ratio)
            .max_by(|a, b| (a - ratio).abs().total_cmp(&(b - ratio).abs()));

        let others: u64 = levels.iter().map(|level| level.wins + level.draws).sum();
        let lost_share = 1.0 - chosen.per_other * others as f64 / unfinished as f64;
        Self { ratio, furthest_ratio: furthest.unwrap_or(ratio), lost_share }
    }
}
