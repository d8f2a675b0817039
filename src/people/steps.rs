//! Which steps are too large, too small or the wrong way round for people.

use serde::Serialize;

use super::fit::Population;
use super::games::PeopleGames;
use crate::rate::Interval;
use crate::stats::elo::rounded;
use crate::stats::ratings::Limits;

/// A step is judged against the *usual* step: the ladder's mean, held between these Elos.
const MIN_USUAL: f64 = 100.0;
const MAX_USUAL: f64 = 270.0;

/// The sizes of the smallest cliff and the largest waste, in usual steps.
const CLIFF: f64 = 1.5;
const WASTE: f64 = 0.5;

#[derive(Serialize)]
pub struct Step {
    /// The upper level.
    pub a: String,
    /// The lower level.
    pub b: String,
    pub elo: f64,
    pub elo_error: f64,
    #[serde(flatten)]
    pub interval: Interval,
    pub finding: Option<Finding>,
    /// Whether the levels are neighbours, and the interval rules out a cliff or a waste, or both.
    #[serde(skip)]
    pub is_measured: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    /// Over one and a half times the usual step, and surely over one and a quarter.
    Cliff,
    /// Under half of the usual step, and surely under three quarters.
    Waste,
    /// Surely under 0: the upper level is the easier.
    Reversed,
}

impl Finding {
    /// What a table or a chart says of such a step.
    pub fn label(self) -> &'static str {
        match self {
            Self::Cliff => "cliff",
            Self::Waste => "wasted",
            Self::Reversed => "wrong order",
        }
    }

    fn of(elo: f64, interval: Interval, usual: f64) -> Option<Self> {
        if interval.elo_upper.is_some_and(|upper| upper < 0.0) {
            Some(Self::Reversed)
        } else if elo > CLIFF * usual
            && interval.elo_lower.is_some_and(|lower| lower > 1.25 * usual)
        {
            Some(Self::Cliff)
        } else if elo < WASTE * usual
            && interval.elo_upper.is_some_and(|upper| upper < 0.75 * usual)
        {
            Some(Self::Waste)
        } else {
            None
        }
    }
}

/// The sides on which people's results limit the rating of `level` less that of `other`.
pub fn limits_of_gap(games: &PeopleGames, level: usize, other: usize) -> Limits {
    let own = games.totals[level].limits();
    let others = games.totals[other].limits();
    Limits {
        has_lower: own.has_lower && others.has_upper,
        has_upper: own.has_upper && others.has_lower,
    }
}

/// The steps between the levels that people have played. They have no findings if the games cannot
/// tell skill from level.
pub fn judge(population: &Population, games: &PeopleGames, names: &[String]) -> Vec<Step> {
    let levels = games.played_levels();
    let span = population.elo(levels[levels.len() - 1]) - population.elo(levels[0]);
    let usual = (span / (levels.len() - 1).max(1) as f64).clamp(MIN_USUAL, MAX_USUAL);

    let step = |neighbours: &[usize]| {
        let lower = neighbours[0];
        let upper = neighbours[1];
        let elo = population.elo(upper) - population.elo(lower);
        let error = population.error_of_gap(upper, lower);
        let interval = Interval::new(elo, error, limits_of_gap(games, upper, lower));
        let may_be_waste = interval.elo_lower.is_none_or(|end| end < WASTE * usual);
        let may_be_cliff = interval.elo_upper.is_none_or(|end| end > CLIFF * usual);
        Step {
            a: names[upper].clone(),
            b: names[lower].clone(),
            elo: rounded(elo, 2),
            elo_error: rounded(error, 2),
            interval,
            finding: Finding::of(elo, interval, usual).filter(|_| population.confounding.is_none()),
            is_measured: upper == lower + 1 && !(may_be_waste && may_be_cliff),
        }
    };
    levels.windows(2).map(step).collect()
}
