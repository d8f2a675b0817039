//! The design matrix of the fit: which parameters add to a person's lead in each game.
//!
//! The lead is the person's own hidden skill, less the level's strength, plus these effects:
//!
//! - **Start.** People who begin at a higher level may be stronger.
//! - **Rating.** People with a higher rating of their own may be stronger.
//! - **Practice.** People may improve, along any curve, with the number of their game.
//! - **Habit.** People whose levels so far have been above their start may be stronger.
//!
//! Each covariate of a game is known before that game's result, so none of them biases the fit when
//! the levels follow from earlier results.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::people::history::{Batch, History, Outcome};
use crate::stats::elo::SCALE;

/// The effect of the start is piecewise linear along the ladder, with up to this many knots.
const MAX_START_KNOTS: usize = 5;

/// The effect of practice is linear between these numbers of earlier games, and flat after them.
const PRACTICE_KNOTS: [f64; 9] = [0.0, 1.0, 3.0, 7.0, 15.0, 31.0, 63.0, 127.0, 255.0];

/// A person's games after this many are taken in blocks of doubling length, within which the
/// covariates are constant. That bounds the work for someone who has played thousands.
const SINGLE_GAMES: usize = 16;

/// The standard deviations of the parameters' normal priors, in Elo. A level's prior keeps it
/// finite if nobody has beaten it.
const LEVEL_DEVIATION: f64 = 1500.0;
const CHOICE_DEVIATION: f64 = 1000.0;
const PRACTICE_DEVIATION: f64 = 150.0;

/// The covariate of a rating counts in units of this many Elo.
const RATING_UNIT: f64 = 500.0;

/// One nonzero entry of the design matrix.
#[derive(Clone, Copy)]
pub struct Entry {
    pub parameter: usize,
    pub factor: f64,
}

/// The value of a linear combination of the `parameters`.
pub fn combine(entries: &[Entry], parameters: &[f64]) -> f64 {
    entries.iter().map(|entry| entry.factor * parameters[entry.parameter]).sum()
}

/// Some games of one person that have the same covariates and the same outcome.
#[derive(Clone, Copy)]
pub struct Term {
    pub level: usize,
    pub outcome: Outcome,
    pub count: f64,
    /// How many games the person had played before.
    practice: f32,
    /// The mean position of the person's levels so far, less that of the first.
    habit: f32,
}

/// One person, as the likelihood sees them.
pub struct Subject {
    pub terms: Vec<Term>,
    pub games: f64,
    /// The entries that all of the person's games share.
    traits: Vec<Entry>,
}

/// Where each effect is in the vector of parameters, which begins with the levels' strengths.
pub struct ParameterLayout {
    /// Each level's place along the ladder, from 0 to 1.
    pub positions: Vec<f64>,
    pub starts: Range<usize>,
    /// The knot of the start whose effect is 0. The others have a parameter each.
    usual_start: usize,
    /// The slope of skill by rating, and then the effect of having no rating.
    pub ratings: Range<usize>,
    mean_rating: f64,
    pub practice: Range<usize>,
    pub habit: usize,
    /// Whether any game was drawn.
    pub has_draws: bool,
}

impl ParameterLayout {
    pub fn new(people: &[History], positions: Vec<f64>) -> Self {
        let levels = positions.len();
        let knots = levels.min(MAX_START_KNOTS);
        let mut starters = vec![0; knots];
        for first in people.iter().filter_map(|person| person.games.first()) {
            starters[(positions[first.level] * (knots - 1) as f64).round() as usize] += 1;
        }
        let usual_start = (0..knots).max_by_key(|&knot| starters[knot]).unwrap_or(0);

        let stated: Vec<f64> = people.iter().filter_map(|person| person.rating).collect();
        let mean_rating = stated.iter().sum::<f64>() / stated.len().max(1) as f64;

        let most_games = people.iter().map(|person| person.games.len()).max().unwrap_or(0);
        let segments = PRACTICE_KNOTS.windows(2).filter(|ends| ends[0] + 1.0 < most_games as f64);

        let starts = levels..levels + knots - 1;
        let ratings = starts.end..starts.end + if stated.is_empty() { 0 } else { 2 };
        let practice = ratings.end..ratings.end + segments.count();
        let habit = practice.end;
        let mut batches = people.iter().flat_map(History::batches);
        let has_draws = batches.any(|batch| batch.outcome == Outcome::Draw);
        Self { positions, starts, usual_start, ratings, mean_rating, practice, habit, has_draws }
    }

    /// The inverse variance of each parameter's prior, in log-odds.
    pub fn precisions(&self) -> Vec<f64> {
        let mut deviations = vec![CHOICE_DEVIATION; self.habit + 1];
        deviations[..self.positions.len()].fill(LEVEL_DEVIATION);
        deviations[self.practice.clone()].fill(PRACTICE_DEVIATION);
        deviations.iter().map(|deviation| (SCALE / deviation).powi(2)).collect()
    }

    pub fn subject(&self, person: &History) -> Subject {
        let mut terms = self.ordered_terms(person);
        if !person.totals.is_empty() {
            // Totals have no order, so all of the person's levels stand for their habit.
            let habit = person.mean_over_levels(|level| self.positions[level]) - 0.5;
            terms.extend(person.totals.iter().map(|&batch| Term::new(batch, 0.0, habit)));
        }
        Subject { terms, games: person.count() as f64, traits: self.traits(person) }
    }

    /// Sets `entries` to the effects on the person's skill in the games of `term`.
    pub fn skill_entries(&self, subject: &Subject, term: &Term, entries: &mut Vec<Entry>) {
        entries.clone_from(&subject.traits);
        let practice = f64::from(term.practice);
        for (parameter, ends) in self.practice.clone().zip(PRACTICE_KNOTS.windows(2)) {
            if practice > ends[0] {
                let factor = ((practice - ends[0]) / (ends[1] - ends[0])).min(1.0);
                entries.push(Entry { parameter, factor });
            }
        }
        if term.habit != 0.0 {
            entries.push(Entry { parameter: self.habit, factor: f64::from(term.habit) });
        }
    }

    /// Sets `entries` to the row of `term`: the effects on skill, less the level's strength.
    pub fn lead_entries(&self, subject: &Subject, term: &Term, entries: &mut Vec<Entry>) {
        self.skill_entries(subject, term, entries);
        entries.push(Entry { parameter: term.level, factor: -1.0 });
    }

    fn traits(&self, person: &History) -> Vec<Entry> {
        let mut traits = Vec::new();
        if let Some(first) = person.games.first() {
            let place = self.positions[first.level] * self.starts.len() as f64;
            let knots = (0..=self.starts.len()).filter(|&knot| knot != self.usual_start);
            for (parameter, knot) in self.starts.clone().zip(knots) {
                let factor = 1.0 - (place - knot as f64).abs();
                if factor > 1e-9 {
                    traits.push(Entry { parameter, factor });
                }
            }
        }
        if !self.ratings.is_empty() {
            traits.push(match person.rating {
                Some(rating) => {
                    let factor = (rating - self.mean_rating) / RATING_UNIT;
                    Entry { parameter: self.ratings.start, factor }
                }
                None => Entry { parameter: self.ratings.start + 1, factor: 1.0 },
            });
        }
        traits
    }

    fn ordered_terms(&self, person: &History) -> Vec<Term> {
        let games = &person.games;
        let mut terms = Vec::with_capacity(games.len().min(SINGLE_GAMES));
        // How far above the first level the games so far have been, in sum.
        let mut rise = 0.0;
        let rise_of = |level: usize| self.positions[level] - self.positions[games[0].level];
        let mut start = 0;
        while start < games.len() {
            let habit = (rise + rise_of(games[start].level)) / (start + 1) as f64;
            let end = if start < SINGLE_GAMES { start + 1 } else { games.len().min(2 * start) };
            let practice = (start + end - 1) as f64 / 2.0;

            let mut counts = BTreeMap::new();
            for game in &games[start..end] {
                *counts.entry((game.level, game.outcome)).or_insert(0) += 1;
                rise += rise_of(game.level);
            }
            for ((level, outcome), count) in counts {
                terms.push(Term::new(Batch { level, outcome, count }, practice, habit));
            }
            start = end;
        }
        terms
    }
}

impl Term {
    fn new(batch: Batch, practice: f64, habit: f64) -> Self {
        Self {
            level: batch.level,
            outcome: batch.outcome,
            count: batch.count as f64,
            practice: practice as f32,
            habit: habit as f32,
        }
    }
}
