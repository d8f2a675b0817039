//! Puts the levels on the scale of the people's own ratings.
//!
//! The ratings set where the scale starts, and not how it stretches. Taken as exact, their errors
//! would shrink the steps.

use std::collections::BTreeMap;

use super::fit::{Entry, Population};
use super::games::PeopleGames;
use super::history::{History, Outcome};
use crate::stats::bisect;
use crate::stats::elo::{RATINGS, SCALE, Z95, to_score};

#[derive(Default)]
pub struct Shift {
    /// What is added to every rating.
    pub elo: f64,
    /// Half of the 95% interval of `elo`, were the levels' ratings exact.
    pub error: f64,
    /// The weighted mean of the levels whose rating the rated people's games fix.
    pub zero: Vec<Entry>,
    /// How many people's ratings set the shift.
    pub people: usize,
}

/// A rated person's games against one level.
#[derive(Default)]
struct Meeting {
    level: usize,
    /// The person's own rating, less the level's before the shift.
    lead: f64,
    games: f64,
    points: f64,
}

impl Meeting {
    fn expected_score(&self, shift: f64) -> f64 {
        to_score(self.lead - shift)
    }

    /// The points that the person scored above expectation.
    fn surplus(&self, shift: f64) -> f64 {
        self.points - self.games * self.expected_score(shift)
    }
}

fn meetings(person: &History, rating: f64, population: &Population) -> Vec<Meeting> {
    let mut by_level = BTreeMap::<usize, Meeting>::new();
    for batch in person.batches() {
        let points = match batch.outcome {
            Outcome::Unfinished => 1.0 - population.lost_share_of_unfinished,
            outcome => outcome.points(),
        };
        let meeting = by_level.entry(batch.level).or_default();
        meeting.level = batch.level;
        meeting.lead = rating - population.elo(batch.level);
        meeting.games += batch.count as f64;
        meeting.points += batch.count as f64 * points;
    }
    by_level.into_values().collect()
}

impl Shift {
    /// The shift at which the people with ratings would be expected to score what they did. It is 0 if
    /// they won or lost every game.
    pub fn new(population: &Population, games: &PeopleGames) -> Self {
        let people = games.histories.iter().zip(&games.mean_ratings);
        let rated: Vec<Vec<Meeting>> = people
            .filter_map(|(person, rating)| Some(meetings(person, (*rating)?, population)))
            .collect();
        let all = rated.iter().flatten();
        let has_points = all.clone().any(|meeting| meeting.points > 0.0);
        let has_dropped_points = all.clone().any(|meeting| meeting.points < meeting.games);
        if !has_points || !has_dropped_points {
            return Self::default();
        }
        let is_too_low =
            |shift| all.clone().map(|meeting| meeting.surplus(shift)).sum::<f64>() < 0.0;
        let elo = bisect(2.0 * RATINGS.start(), 2.0 * RATINGS.end(), is_too_low);

        let mut information_by_level = BTreeMap::<usize, f64>::new();
        for meeting in all {
            let score = meeting.expected_score(elo);
            *information_by_level.entry(meeting.level).or_default() +=
                meeting.games * score * (1.0 - score);
        }
        let information = information_by_level.values().sum::<f64>().max(1e-9);
        let weighted = |(level, part)| Entry { parameter: level, factor: part / information };

        // The variance is the sandwich estimator's, with a cluster for each person.
        let surplus =
            |own: &Vec<Meeting>| own.iter().map(|meeting| meeting.surplus(elo)).sum::<f64>();
        let scatter: f64 = rated.iter().map(|own| surplus(own).powi(2)).sum();
        Self {
            elo,
            error: Z95 * SCALE * scatter.max(information).sqrt() / information,
            zero: information_by_level.into_iter().map(weighted).collect(),
            people: rated.len(),
        }
    }
}
