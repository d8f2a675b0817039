//! Puts the levels on the scale of the people's own ratings.
//!
//! Those ratings only move the scale. Taken as exact, their errors would shrink the steps.

use crate::stats::bisect;
use crate::stats::elo::{RATINGS, SCALE, Z95, to_score};
use crate::stats::ratings::population::{Games, Population};

#[derive(Default)]
pub struct Shift {
    /// What is added to every rating.
    pub elo: f64,
    /// Half of its 95% interval, were the levels' ratings exact.
    pub error: f64,
    /// The mean of the levels that the rated people's games fix, as levels and their weights.
    pub zero: Vec<(usize, f64)>,
    pub people: usize,
}

impl Shift {
    /// The shift at which people of these ratings would score what they did in these games.
    pub fn new(population: &Population, people: &[(f64, &[Games])]) -> Self {
        let all =
            || people.iter().flat_map(|(rating, games)| games.iter().map(move |it| (*rating, it)));
        let expected = |shift: f64, rating: f64, games: &Games| {
            to_score(rating - shift - population.elo(games.level))
        };
        let surplus = |shift, rating, games: &Games| {
            games.points() - games.count() as f64 * expected(shift, rating, games)
        };
        if all().all(|(_, it)| it.points() == 0.0)
            || all().all(|(_, it)| it.points() == it.count() as f64)
        {
            return Self::default();
        }
        let is_too_low =
            |shift| all().map(|(rating, games)| surplus(shift, rating, games)).sum::<f64>() < 0.0;
        let elo = bisect(2.0 * RATINGS.start(), 2.0 * RATINGS.end(), is_too_low);
        let mut weights = std::collections::BTreeMap::<usize, f64>::new();
        for (rating, games) in all() {
            let score = expected(elo, rating, games);
            *weights.entry(games.level).or_default() +=
                games.count() as f64 * score * (1.0 - score);
        }
        let information = weights.values().sum::<f64>().max(1e-9);
        let own_surplus = |(rating, games): &(f64, &[Games])| {
            games.iter().map(|it| surplus(elo, *rating, it)).sum::<f64>()
        };
        let scatter: f64 = people.iter().map(|person| own_surplus(person).powi(2)).sum();
        Self {
            elo,
            error: Z95 * SCALE * scatter.max(information).sqrt() / information,
            zero: weights
                .into_iter()
                .map(|(level, weight)| (level, weight / information))
                .collect(),
            people: people.len(),
        }
    }
}
