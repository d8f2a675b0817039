//! The search for the settings at which a new bot is even with each level of an old ladder.
//!
//! Each old level is a player of its own, and meets only the settings that seem even with it. So its
//! result does not rest on Elo differences adding up. The curve supplies the slope, which says how
//! far to move after a match that was not even.

use super::curve::Curve;
use super::design::RoundPlan;
use super::observations::{Matchup, Observations};
use super::placement::{EXPLORATORY_VARIANCE_WEIGHT, Placement, SELECTION_BIAS_FACTOR};
use crate::calibrate::outcome::{Ending, Reach};
use crate::stats::bar::Bet;
use crate::stats::elo::{SCALE, Z95, min_error, to_score};
use crate::stats::{self, Counts};

/// The pairs of each match of the first round, which are also the fewest of any later match.
const MIN_PAIRS: u64 = 6;

/// A round adds at most this share to the pairs that a level has played.
const GROWTH: f64 = 0.6;

/// A round aims at this share of the squared tolerance, so that it seldom falls just short.
const AIMED_VARIANCE_SHARE: f64 = 0.95;

/// No level is measured more precisely than to this share of the tolerance.
const FINEST_ERROR_SHARE: f64 = 0.5;

/// A level is left to the lock after this many times the pairs that the tolerance usually takes.
const MAX_EFFORT: f64 = 10.0;

/// The e-value at which a match shows that a setting is too weak or too strong.
const CONVINCING: f64 = 100.0;

/// What a retuning asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct RetuningGoal {
    /// For each old level, the setting to try first.
    pub guesses: Vec<usize>,
    /// The margin of the lock that will confirm the levels.
    pub within: f64,
}

/// The best setting so far for one old level.
#[derive(Clone, Copy)]
pub struct LevelFit {
    pub setting: usize,
    /// How much stronger the setting is than the old level.
    pub gap: f64,
    pub standard_error: f64,
    pub reach: Reach,
    /// `None` once the level needs no more games.
    next: Option<NextMatch>,
}

#[derive(Clone, Copy)]
struct NextMatch {
    setting: usize,
    pairs: u64,
}

/// How a setting compares with an old level.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Weaker,
    Stronger,
}

impl RetuningGoal {
    /// Each old level meets its guess. Neighbouring guesses meet too, for a first idea of the slope.
    pub fn first_round(&self, settings: usize) -> RoundPlan {
        let mut chain = self.guesses.clone();
        chain.sort_unstable();
        chain.dedup();
        let mut plan: RoundPlan = Matchup::chain(&chain).map(|step| (step, MIN_PAIRS)).collect();
        for (level, &guess) in self.guesses.iter().enumerate() {
            plan.insert(Matchup { upper: settings + level, lower: guess }, MIN_PAIRS);
        }
        plan
    }

    /// The state of each old level, on a `curve` that is fitted to the `observations`.
    pub fn assess(
        &self,
        curve: &Curve,
        observations: &Observations,
        tolerance: f64,
    ) -> Vec<LevelFit> {
        let settings = observations.players() - self.guesses.len();
        let mut fits = Vec::new();
        for (level, &guess) in self.guesses.iter().enumerate() {
            let search = LevelSearch {
                curve,
                observations,
                settings,
                opponent: settings + level,
                tolerance,
                within: self.within,
            };
            fits.push(search.unchanged(guess).unwrap_or_else(|| search.assess()));
        }
        self.restore_order(&mut fits, curve, settings);
        fits
    }

    /// Gives two neighbouring levels each other's settings if chance has put them out of order, so
    /// that a level is not retuned to be weaker than the one below it.
    fn restore_order(&self, fits: &mut [LevelFit], curve: &Curve, settings: usize) {
        let moved = |fit: LevelFit, level: usize, setting: usize| LevelFit {
            setting,
            gap: curve.gap(setting, settings + level),
            standard_error: SELECTION_BIAS_FACTOR * curve.gap_error(setting, settings + level),
            ..fit
        };
        for upper in 1..fits.len() {
            let lower = upper - 1;
            let was_in_order = self.guesses[lower] < self.guesses[upper];
            if !was_in_order || fits[lower].setting <= fits[upper].setting {
                continue;
            }
            let new_lower = moved(fits[lower], lower, fits[upper].setting);
            let new_upper = moved(fits[upper], upper, fits[lower].setting);
            if new_lower.gap.abs().max(new_upper.gap.abs()) < self.within {
                fits[lower] = new_lower;
                fits[upper] = new_upper;
            }
        }
    }
}

/// The rungs that these `levels` have so far.
pub fn placement(levels: &[LevelFit]) -> Placement {
    let root_mean_square = |value: fn(&LevelFit) -> f64| {
        let squares: f64 = levels.iter().map(|level| value(level) * value(level)).sum();
        (squares / levels.len() as f64).sqrt()
    };
    Placement {
        rungs: levels.iter().map(|level| level.setting).collect(),
        residual: root_mean_square(|level| level.gap),
        standard_error: root_mean_square(|level| level.standard_error),
    }
}

/// The outcome, if the search may stop now. Once a level is out of reach, only the levels that may
/// be so too are worth more games.
pub fn ending(levels: &[LevelFit], within: f64) -> Option<Ending> {
    let mut open = levels.iter().filter(|level| level.next.is_some());
    if levels.iter().all(|level| level.reach == Reach::Reached) {
        return open.next().is_none().then_some(Ending::Placed);
    }
    let is_near = |level: &LevelFit| level.gap.abs() + level.standard_error <= within;
    open.all(is_near).then_some(Ending::OutOfReach)
}

/// The games that these `levels` need next, on a grid of so many `settings`.
pub fn next_round(levels: &[LevelFit], settings: usize) -> RoundPlan {
    let mut plan = RoundPlan::new();
    for (index, level) in levels.iter().enumerate() {
        if let Some(NextMatch { setting, pairs }) = level.next {
            plan.insert(Matchup { upper: settings + index, lower: setting }, pairs);
        }
    }
    plan
}

/// The search for one old level, which is the player `opponent`.
struct LevelSearch<'a> {
    curve: &'a Curve,
    observations: &'a Observations,
    settings: usize,
    opponent: usize,
    tolerance: f64,
    within: f64,
}

impl LevelSearch<'_> {
    /// The level's state if every pair against its `guess` has been even, as when no move has
    /// changed. The level then keeps that setting.
    fn unchanged(&self, guess: usize) -> Option<LevelFit> {
        let scores = self.observations.scores(self.matchup(guess))?;
        if stats::squared_residuals(scores, 0.5) > 0.0 {
            return None;
        }
        let pairs = scores.samples();
        let standard_error = min_error(0.5, pairs) / Z95;
        let next = (standard_error > self.tolerance).then_some(NextMatch { setting: guess, pairs });
        Some(LevelFit { setting: guess, gap: 0.0, standard_error, reach: Reach::Reached, next })
    }

    fn assess(&self) -> LevelFit {
        let best = self.best_setting(SELECTION_BIAS_FACTOR * SELECTION_BIAS_FACTOR);
        let mut fit = LevelFit {
            setting: best,
            gap: self.gap(best),
            standard_error: self.error(best),
            reach: Reach::Reached,
            next: None,
        };
        let is_met = libm::hypot(fit.gap, fit.standard_error) <= self.tolerance;
        if is_met && self.side(best, 0.0).is_none() {
            return fit;
        }

        let mut setting = self.best_setting(EXPLORATORY_VARIANCE_WEIGHT);
        if let Some(side) = self.side(setting, 0.0) {
            // The curve cannot foresee a jump, so the matches alone say where to look.
            match self.bisect(setting, side) {
                Bisection::Try(other) => setting = other,
                Bisection::Exhausted { nearest, reach } => {
                    if nearest.iter().all(|&end| self.side(end, self.within).is_some()) {
                        return LevelFit { reach, ..fit };
                    }
                    setting = self.closer_in_play(nearest);
                    fit.setting = setting;
                    fit.gap = self.gap(setting);
                    fit.standard_error = self.error(setting);
                }
            }
        }

        let is_measured = self.error(setting) <= FINEST_ERROR_SHARE * self.tolerance
            && self.observations.pairs(self.matchup(setting)) > 0;
        let is_hopeless = self.pairs_played() > MAX_EFFORT * self.pairs_for(self.tolerance);
        if !is_measured && !is_hopeless {
            fit.next = Some(NextMatch { setting, pairs: self.pairs_to_play(setting) });
        }
        fit
    }

    fn matchup(&self, setting: usize) -> Matchup {
        Matchup { upper: self.opponent, lower: setting }
    }

    fn gap(&self, setting: usize) -> f64 {
        self.curve.gap(setting, self.opponent)
    }

    fn error(&self, setting: usize) -> f64 {
        SELECTION_BIAS_FACTOR * self.curve.gap_error(setting, self.opponent)
    }

    /// The setting with the least sum of its squared gap and `variance_weight` times its variance.
    fn best_setting(&self, variance_weight: f64) -> usize {
        let loss = |setting: usize| {
            let error = self.curve.gap_error(setting, self.opponent);
            self.gap(setting) * self.gap(setting) + variance_weight * error * error
        };
        (0..self.settings).min_by(|&one, &other| loss(one).total_cmp(&loss(other))).unwrap_or(0)
    }

    /// On which side of the level a `setting` is, if their own games show it to be more than
    /// `margin` Elo away.
    fn side(&self, setting: usize, margin: f64) -> Option<Side> {
        // The scores are those of the old level.
        let scores = self.observations.scores(self.matchup(setting))?;
        let wins = |bet: Bet| bet.ln_wealth(scores) >= libm::log(CONVINCING);
        if wins(Bet::above(to_score(margin), scores.cells())) {
            Some(Side::Weaker)
        } else if wins(Bet::below(to_score(-margin), scores.cells())) {
            Some(Side::Stronger)
        } else {
            None
        }
    }

    /// Where to look, given that the setting `start` is on this `side` of the level.
    fn bisect(&self, start: usize, side: Side) -> Bisection {
        let (onwards, reach): (Vec<usize>, Reach) = match side {
            Side::Weaker => ((start + 1..self.settings).collect(), Reach::AboveHighest),
            Side::Stronger => ((0..start).rev().collect(), Reach::BelowLowest),
        };
        let mut near = start;
        for &setting in &onwards {
            match self.side(setting, 0.0) {
                Some(other) if other == side => near = setting,
                Some(_) if near.abs_diff(setting) > 1 => {
                    return Bisection::Try(near.midpoint(setting));
                }
                Some(_) => {
                    return Bisection::Exhausted { nearest: [near, setting], reach: Reach::InJump };
                }
                None => {}
            }
        }
        match onwards.last() {
            Some(&end) if end != near => Bisection::Try(end),
            _ => Bisection::Exhausted { nearest: [near, near], reach },
        }
    }

    /// The one of two settings that has come closer to an even score against the level, unless
    /// it alone is shown to be beyond the margin.
    fn closer_in_play(&self, [one, other]: [usize; 2]) -> usize {
        let distance = |setting: usize| match self.observations.scores(self.matchup(setting)) {
            Some(scores) if self.side(setting, self.within).is_none() => {
                (stats::score(scores) - 0.5).abs()
            }
            _ => 1.0,
        };
        if distance(one) <= distance(other) { one } else { other }
    }

    fn pairs_played(&self) -> f64 {
        (0..self.settings)
            .map(|setting| self.observations.pairs(self.matchup(setting)) as f64)
            .sum()
    }

    /// The pairs of an even match whose gap would have this `error`.
    fn pairs_for(&self, error: f64) -> f64 {
        let error_of_one_game = 2.0 * SELECTION_BIAS_FACTOR * SCALE / error;
        self.observations.dispersion() * error_of_one_game * error_of_one_game / 2.0
    }

    /// The pairs that should bring a `setting` within the tolerance, as far as one round may go.
    fn pairs_to_play(&self, setting: usize) -> u64 {
        let gap = self.gap(setting);
        let finest = FINEST_ERROR_SHARE * self.tolerance;
        let variance = (self.tolerance * self.tolerance - gap * gap).max(finest * finest);
        let aimed_error = (AIMED_VARIANCE_SHARE * variance).sqrt();
        let needed = self.pairs_for(aimed_error) - self.pairs_for(self.error(setting));
        (needed.min(GROWTH * self.pairs_played()) as u64).max(MIN_PAIRS)
    }
}

enum Bisection {
    Try(usize),
    /// No setting is left between the `nearest` on each side, which are the same at an end of the
    /// grid. `reach` is what that means if they are both too far from the level.
    Exhausted {
        nearest: [usize; 2],
        reach: Reach,
    },
}
