//! How far a level can be from its estimate if people won, or lost, every game against it.
//!
//! The likelihood of such a level is flat on one side and steep on the other. A normal interval takes
//! its width from the flat side, and would say almost nothing about the steep one.

use super::Sample;
use super::chances::logistic;
use super::model::Model;
use super::skills::Skill;
use crate::people::history::{LevelTotals, Outcome};
use crate::stats::bisect;
use crate::stats::elo::SCALE;

/// At the end of the interval, the sweep has this chance.
const TAIL: f64 = 0.025;

/// The search for that end goes this far, in log-odds.
const MAX_REACH: f64 = 40.0;

/// The nodes and weights of the five-point Gauss-Hermite rule for a standard normal distribution.
const QUADRATURE: [(f64, f64); 5] = [
    (-2.857, 0.011_257),
    (-1.355_6, 0.222_076),
    (0.0, 0.533_334),
    (1.355_6, 0.222_076),
    (2.857, 0.011_257),
];

#[derive(Clone, Copy)]
pub struct Sweep {
    /// The nearest level with mixed results. Its own error adds to `reach`.
    pub reference: usize,
    /// The distance in Elo from the estimate to the end of the interval that the games limit.
    pub reach: f64,
}

/// The games of one person against a swept level.
struct Challenger {
    skill: Skill,
    games: f64,
}

impl Sweep {
    /// `None` unless `level` is fitted to a sweep alone, and some other level has mixed results.
    pub fn of(
        level: usize,
        sample: &Sample,
        totals: &[LevelTotals],
        model: &Model,
        skills: &[Skill],
    ) -> Option<Self> {
        let has_met_level =
            sample.between_levels.iter().any(|games| games.a == level || games.b == level);
        if !totals[level].is_sweep() || model.is_fixed[level] || has_met_level {
            return None;
        }
        let strength = model.parameters[level];
        let distance = |other: usize| (model.parameters[other] - strength).abs();
        let mixed =
            (0..totals.len()).filter(|&at| totals[at].finished() > 0 && !totals[at].is_sweep());
        let reference = mixed.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;

        let mut challengers = Vec::new();
        for (person, &skill) in sample.people.iter().zip(skills) {
            let finished = person.batches().filter(|batch| batch.outcome != Outcome::Unfinished);
            let games: u64 =
                finished.filter(|batch| batch.level == level).map(|batch| batch.count).sum();
            if games > 0 {
                challengers.push(Challenger { skill, games: games as f64 });
            }
        }
        let winner_sign = if totals[level].wins > 0 { 1.0 } else { -1.0 };
        let is_plausible = |reach: f64| {
            let moved = strength + winner_sign * reach;
            let logs =
                challengers.iter().map(|person| libm::log(person.chance(moved, winner_sign)));
            logs.sum::<f64>() > libm::log(TAIL)
        };
        // An estimate that is itself implausible has been held back by its prior.
        is_plausible(0.0)
            .then(|| Self { reference, reach: SCALE * bisect(0.0, MAX_REACH, is_plausible) })
    }
}

impl Challenger {
    /// The chance of this person's sweep against a level of this `strength`. `winner_sign` is 1 if the
    /// person won, and -1 if the level did.
    fn chance(&self, strength: f64, winner_sign: f64) -> f64 {
        let at_node = |(node, weight): (f64, f64)| {
            let lead = (self.skill.elo + node * self.skill.deviation) / SCALE - strength;
            weight * libm::pow(logistic(winner_sign * lead), self.games)
        };
        QUADRATURE.into_iter().map(at_node).sum()
    }
}
