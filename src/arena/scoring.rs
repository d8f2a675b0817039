//! What player `a` earned in a round, at a table of any size. A team's points are the mean of its
//! seats'.

use super::{GameRecord, PairRecord};
use crate::spec::{RunSpec, Seating};
use crate::stats::Histogram;

/// How one team did against the others in a game.
#[derive(Clone, Copy)]
pub struct Standing {
    /// 2 for each opponent that it finished above, and 1 for each that it was level with.
    pub half_points: usize,
    /// 2 if it was first alone, 1 if it shared first place, and otherwise 0.
    pub result: usize,
    /// Its share of first place.
    pub win_share: f64,
    /// Its points less the mean of its opponents'.
    pub margin: f64,
}

impl Standing {
    fn new(own: f64, others: impl Iterator<Item = f64>) -> Self {
        let (mut count, mut below, mut level, mut total) = (0, 0, 0, 0.0);
        for other in others {
            (count, total) = (count + 1, total + other);
            below += usize::from(other < own);
            level += usize::from(other == own);
        }
        let is_first = below + level == count;
        Self {
            half_points: 2 * below + level,
            result: if is_first { 2 - level.min(1) } else { 0 },
            win_share: if is_first { 1.0 / (1 + level) as f64 } else { 0.0 },
            margin: own - total / count.max(1) as f64,
        }
    }
}

impl GameRecord {
    fn team_points(&self, seating: Seating, team: usize) -> f64 {
        let own =
            self.scores.0.iter().enumerate().filter(|(seat, _)| seating.team_of(*seat) == team);
        let (total, seats) =
            own.fold((0.0, 0), |(total, seats), (_, points)| (total + points, seats + 1));
        total / f64::from(seats)
    }

    pub fn standing(&self, seating: Seating, team: usize) -> Standing {
        let others = (0..seating.teams()).filter(|&other| other != team);
        Standing::new(
            self.team_points(seating, team),
            others.map(|it| self.team_points(seating, it)),
        )
    }
}

impl PairRecord {
    /// How `a` did in one of the games. With one seat, both games have the result of their deal.
    pub fn standing(&self, seating: Seating, game: usize) -> Standing {
        if seating.seats() > 1 {
            return self.games[game].standing(seating, game);
        }
        let [own, other] = [0, self.games.len() - 1].map(|at| self.games[at].scores.0[0]);
        Standing::new(own, [other].into_iter())
    }

    /// The index of `a`'s score in [`RunSpec::empty_histogram`]. Of a pair, it is from 0 to 4.
    pub fn cell(&self, seating: Seating) -> usize {
        (0..self.games.len()).map(|game| self.standing(seating, game).half_points).sum()
    }

    /// The mean of `a`'s margins.
    pub fn margin(&self, seating: Seating) -> f64 {
        let margins = (0..self.games.len()).map(|game| self.standing(seating, game).margin);
        margins.sum::<f64>() / self.games.len() as f64
    }
}

impl RunSpec {
    /// A histogram with a cell for each score that a round can have.
    pub(crate) fn empty_histogram(&self) -> Histogram {
        let (opponents, games) = (self.seating().games() - 1, self.games_per_pair());
        Histogram::new(2 * opponents * games as usize, games)
    }
}
