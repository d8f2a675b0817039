//! What player `a` earned in a round, at a table of any size. A team's points are the mean of its
//! seats'.

use super::{GameRecord, PairRecord};
use crate::spec::{RunSpec, Seating};
use crate::stats::{Histogram, Sample};

/// How one team did against the others in a game.
#[derive(Clone, Copy)]
pub struct Standing {
    /// 2 for each opponent that it finished above, and 1 for each that it was level with.
    pub half_points: usize,
    /// How many opponents it was level with only because the result does not rank them.
    pub unranked: usize,
    /// 2 if it was first alone, 1 if it shared first place, and otherwise 0.
    pub result: usize,
    /// The team's share of first place.
    pub win_share: f64,
    /// The team's points minus the mean of its opponents' points.
    pub margin: f64,
}

impl Standing {
    fn new(own: f64, others: impl Iterator<Item = f64>) -> Self {
        let mut opponents = 0;
        let mut below = 0;
        let mut level = 0;
        let mut total = 0.0;
        for other in others {
            opponents += 1;
            below += usize::from(other < own);
            level += usize::from(other == own);
            total += other;
        }
        let is_first = below + level == opponents;
        // A game that names only its winners leaves the rest tied for last place, and one that
        // names only its loser leaves the rest tied for first.
        let is_among_the_rest = if is_first { below == 1 } else { below == 0 };
        Self {
            half_points: 2 * below + level,
            unranked: if is_among_the_rest { level } else { 0 },
            result: if is_first { 2 - level.min(1) } else { 0 },
            win_share: if is_first { 1.0 / (1 + level) as f64 } else { 0.0 },
            margin: own - total / opponents.max(1) as f64,
        }
    }

    /// The standing of this team's `opponents`, taken together.
    fn of_the_others(self, opponents: usize) -> Self {
        Self {
            half_points: 2 * opponents - self.half_points,
            unranked: self.unranked,
            result: 2 - self.result,
            win_share: 1.0 - self.win_share,
            margin: -self.margin,
        }
    }
}

impl GameRecord {
    fn team_points(&self, seating: Seating, team: usize) -> f64 {
        let mut total = 0.0;
        let mut seats = 0.0;
        for (seat, points) in self.scores.0.iter().enumerate() {
            if seating.team_of(seat) == team {
                total += points;
                seats += 1.0;
            }
        }
        total / seats
    }

    pub fn standing(&self, seating: Seating, team: usize) -> Standing {
        let others = (0..seating.teams()).filter(|&other| other != team);
        let points_of_others = others.map(|other| self.team_points(seating, other));
        Standing::new(self.team_points(seating, team), points_of_others)
    }
}

impl PairRecord {
    /// How `a` did in one of the games. With one seat, both games have the result of their deal.
    pub fn standing(&self, seating: Seating, game: usize) -> Standing {
        if seating.seats() == 1 {
            let own = self.games[0].scores.0[0];
            let other = self.games[self.games.len() - 1].scores.0[0];
            return Standing::new(own, [other].into_iter());
        }
        let of_lone_team = self.games[game].standing(seating, seating.lone_team(game));
        if seating.is_a_alone(game) {
            of_lone_team
        } else {
            of_lone_team.of_the_others(seating.opponents())
        }
    }

    /// The round's score for `a`: the share that it won of the comparisons between one of its teams
    /// and one of `b`'s.
    ///
    /// Two teams that a game did not rank are not compared, and the round weighs less. Counting them
    /// as a tie would pull the score towards a half, the more so the larger the table.
    pub fn sample(&self, seating: Seating) -> Sample {
        let mut half_points = 0;
        let mut unranked = 0;
        for game in 0..self.games.len() {
            let standing = self.standing(seating, game);
            half_points += standing.half_points;
            unranked += standing.unranked;
        }
        if seating.is_one_sided() {
            // Such a stored run was stopped by a score in which they are ties.
            unranked = 0;
        }
        let all = self.games.len() * seating.opponents();
        let compared = (all - unranked) as f64;
        Sample {
            score: (half_points - unranked) as f64 / (2.0 * compared),
            weight: compared / all as f64,
        }
    }

    /// The cell of [`RunSpec::empty_histogram`] that is nearest to the round's score. Of a pair, it
    /// is from 0 to 4.
    pub fn cell(&self, seating: Seating) -> usize {
        let steps = 2 * self.games.len() * seating.opponents();
        (self.sample(seating).score * steps as f64).round() as usize
    }

    /// The mean of `a`'s margins.
    pub fn margin(&self, seating: Seating) -> f64 {
        let margins = (0..self.games.len()).map(|game| self.standing(seating, game).margin);
        margins.sum::<f64>() / self.games.len() as f64
    }
}

impl RunSpec {
    /// A histogram with a cell for each score that a round can have if its games rank all teams.
    pub(crate) fn empty_histogram(&self) -> Histogram {
        let games = self.games_per_pair();
        Histogram::new(2 * self.seating().opponents() * games as usize, games)
    }
}
