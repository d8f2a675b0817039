//! Whether the games can tell people's skill from the strength of the levels that they chose.
//!
//! The fit is sound if each level after a person's first follows from chance or from their earlier
//! results. If people keep choosing by what they know of themselves, the strong ones gather at the
//! high levels, which then look easy.

use nalgebra::DVector;

use super::design::ParameterLayout;
use super::newton::Maximum;
use super::significance::chi_squared_quantile;
use crate::people::history::{History, Outcome, count_usual_moves};

/// The confidence of each of the two tests for chosen levels.
const CONFIDENCE: f64 = 0.99;

/// The confidence of the test of whether people keep to some levels, which comes before those.
const KEEPING_CONFIDENCE: f64 = 0.97;

/// If fewer than this share of the people have played two levels, skill and level are confounded.
const MIN_SHARE_OF_MOVERS: f64 = 0.1;

/// Moves of some kind are taken for a stray few if they are under this share.
const STRAY_SHARE: f64 = 0.1;

/// Why skill and level cannot be told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confounding {
    /// Nearly everyone has played one level only.
    FewMovers,
    /// The levels that people go on to play say more about their skill than their results do.
    ChosenLevels,
}

/// Looks for confounding in the games of `people`. The effect of habit is held at 0 in `maximum`.
pub fn confounding(
    people: &[History],
    design: &ParameterLayout,
    maximum: &Maximum,
) -> Option<Confounding> {
    let mut levels = people.iter().flat_map(History::batches).map(|batch| batch.level);
    let first = levels.next();
    if levels.all(|level| Some(level) == first) {
        return None;
    }
    let movers = people.iter().filter(|person| person.has_several_levels()).count();
    if (movers as f64) < MIN_SHARE_OF_MOVERS * people.len() as f64 {
        return Some(Confounding::FewMovers);
    }

    if !do_people_keep_to_levels(people, design) {
        return None;
    }
    let moves = Moves::of(people, design);
    let has_totals = people.iter().any(|person| !person.totals.is_empty());
    let is_habit_telling = (has_totals || moves.unusual_share > STRAY_SHARE)
        && maximum.score_statistic(design.habit) > chi_squared_quantile(1, CONFIDENCE);
    // People who chose their start, and do not follow their results, are still choosing.
    let is_still_choosing = moves.contrary_share > STRAY_SHARE && is_start_telling(design, maximum);
    (is_habit_telling || is_still_choosing).then_some(Confounding::ChosenLevels)
}

/// Whether people's mean levels differ by more than they would if levels were given at random. This is
/// a one-way analysis of variance, with the chi-squared approximation.
fn do_people_keep_to_levels(people: &[History], design: &ParameterLayout) -> bool {
    let position = |level: usize| design.positions[level];
    let games: f64 = people.iter().map(|person| person.count() as f64).sum();
    let mean_over_games = |figure: &dyn Fn(&History) -> f64| {
        people.iter().map(|person| person.count() as f64 * figure(person)).sum::<f64>() / games
    };
    let mean = mean_over_games(&|person| person.mean_over_levels(position));
    let variance =
        mean_over_games(&|person| person.mean_over_levels(|at| (position(at) - mean).powi(2)));
    let between = mean_over_games(&|person| (person.mean_over_levels(position) - mean).powi(2));
    games * between / variance > chi_squared_quantile(people.len() - 1, KEEPING_CONFIDENCE)
}

/// Wald's test of whether people's skill depends on the level that they started at.
fn is_start_telling(design: &ParameterLayout, maximum: &Maximum) -> bool {
    let starts = design.starts.clone();
    let effects = DVector::from_column_slice(&maximum.model.parameters[starts.clone()]);
    let covariance = maximum.covariance().view_range(starts.clone(), starts.clone()).into_owned();
    covariance.cholesky().is_some_and(|factor| {
        factor.solve(&effects).dot(&effects) > chi_squared_quantile(starts.len(), CONFIDENCE)
    })
}

/// How people go from one game's level to the next one's.
struct Moves {
    /// The share of games that are not at the most usual level after such a level and outcome.
    unusual_share: f64,
    /// The share of the changes of level that are down after a win, or up after a loss.
    contrary_share: f64,
}

impl Moves {
    fn of(people: &[History], design: &ParameterLayout) -> Self {
        let pairs = people.iter().flat_map(|person| person.games.windows(2));
        let mut all = 0;
        let mut changes = 0;
        let mut contrary = 0;
        for pair in pairs.clone() {
            all += 1;
            let rise = design.positions[pair[1].level] - design.positions[pair[0].level];
            changes += u64::from(rise != 0.0);
            contrary += u64::from(match pair[0].outcome {
                Outcome::Win => rise < 0.0,
                Outcome::Loss => rise > 0.0,
                Outcome::Draw | Outcome::Unfinished => false,
            });
        }
        let usual =
            count_usual_moves(pairs.map(|pair| (pair[0], pair[1].level)), design.positions.len());
        Self {
            unusual_share: (all - usual) as f64 / all.max(1) as f64,
            contrary_share: contrary as f64 / changes.max(1) as f64,
        }
    }
}
