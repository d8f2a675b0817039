//! Ratings fitted jointly to all pairings by the Bradley-Terry model. Standard errors come from a
//! sandwich estimator that treats each pair of games as a cluster.

mod conjugate_gradient;
mod graph;
mod groups;
mod newton;
pub mod population;
pub mod sparse;
#[cfg(test)]
mod tests;

use serde::Serialize;

use self::graph::Graph;
use self::groups::Group;
use self::newton::Model;
use super::elo::{SCALE, Z95, min_error, rounded};
use super::{Counts, Histogram, Pentanomial, sum};

/// The results of player `a` against player `b`.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeadToHead {
    pub a: usize,
    pub b: usize,
    pub pairs: Pentanomial,
    /// The losses, draws and wins that are part of no pair.
    pub singles: [u64; 3],
    /// Of rounds at a larger table: their number, and the sums of their scores and of the squares. Each
    /// weighs as a pair does.
    pub rounds: [f64; 3],
}

impl HeadToHead {
    pub fn new(a: usize, b: usize, scores: &Histogram) -> Self {
        let sums = || {
            [|_| 1.0, |it| it, |it| it * it].map(|of: fn(f64) -> f64| sum(&scores.weights(), of))
        };
        let (pairs, rounds) =
            scores.pentanomial().map_or_else(|| ([0; 5], sums()), |pairs| (pairs, [0.0; 3]));
        Self { a, b, pairs, singles: [0; 3], rounds }
    }

    pub fn games(&self) -> u64 {
        2 * (self.pairs.iter().sum::<u64>() + self.rounds[0] as u64)
            + self.singles.iter().sum::<u64>()
    }

    /// The losses, draws and wins, with an even pair taken as a win and a loss.
    fn results(&self) -> [u64; 3] {
        let ([lost, behind, even, ahead, won], [losses, draws, wins]) = (self.pairs, self.singles);
        [losses + 2 * lost + behind + even, draws + behind + ahead, wins + even + ahead + 2 * won]
    }

    /// The number of independent observations: pairs plus single games.
    fn observations(&self) -> u64 {
        self.pairs.iter().chain(&self.singles).sum::<u64>() + self.rounds[0] as u64
    }

    fn points(&self) -> f64 {
        let [_, draws, wins] = self.singles.map(|count| count as f64);
        2.0 * (sum(&self.pairs.map(|it| it as f64), |score| score) + self.rounds[1])
            + draws / 2.0
            + wins
    }

    /// The sum of squared residuals, in points, if each game has the `expected` score. A pair is
    /// one observation, and so is a single game.
    fn squared_residuals(&self, expected: f64) -> f64 {
        let square = |score: f64| (score - expected) * (score - expected);
        let singles = self.singles.iter().zip([0.0, 0.5, 1.0]);
        let [count, total, squares] = self.rounds;
        let of_rounds = (squares - 2.0 * expected * total + count * expected * expected).max(0.0);
        4.0 * (sum(&self.pairs.map(|it| it as f64), square) + of_rounds)
            + singles.map(|(&count, score)| count as f64 * square(score)).sum::<f64>()
    }
}

/// Which player is rated 0 in a group that has no anchor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    First,
    /// The weakest player that has enough games. Measuring from one with very few would widen every
    /// interval.
    /// The players may also be a few levels and many people, which takes [another fit](sparse).
    Weakest,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rating {
    pub elo: f64,
    /// Half of the 95% interval. It is 0 for the players that the others are measured from.
    pub elo_error: f64,
    /// Whether the rating depends on a perfect score, so that the true gap may be wider by any
    /// amount.
    pub elo_is_bound: bool,
    /// Whether the rating was fixed by the user rather than fitted.
    pub anchored: bool,
    /// Only the ratings of one group can be compared. Groups count from 1.
    pub group: usize,
    /// Whether it was rated as one of many people who have played a few levels.
    #[serde(rename = "person", skip_serializing_if = "std::ops::Not::not")]
    pub is_person: bool,
}

/// Rates the players. `anchors` has an entry for each player, which holds its rating if that is
/// fixed. `pairings` must have at most one entry for any two players.
pub fn fit(anchors: &[Option<f64>], pairings: &[HeadToHead], origin: Origin) -> Vec<Rating> {
    let mut ratings = vec![Rating::default(); anchors.len()];
    for (group, number) in groups::split(anchors, pairings).iter().zip(1..) {
        let graph = Graph::new(group.players.len(), &group.pairings);
        let as_population = (origin == Origin::Weakest).then(|| sparse::rate(group, &graph));
        let fitted = as_population.flatten().unwrap_or_else(|| fit_group(group, &graph, origin));
        for (&player, rating) in group.players.iter().zip(fitted) {
            ratings[player] = Rating { group: number, ..rating };
        }
    }
    ratings
}

fn fit_group(Group { anchors, .. }: &Group, graph: &Graph, origin: Origin) -> Vec<Rating> {
    let anchored: Vec<usize> = (0..anchors.len()).filter(|&at| anchors[at].is_some()).collect();
    let is_anchored = !anchored.is_empty();
    let mut fixed = if is_anchored { anchored } else { vec![0] };
    let mut strengths: Vec<f64> = anchors.iter().map(|elo| elo.unwrap_or(0.0) / SCALE).collect();
    let visited = graph.breadth_first(&fixed, |_| true);
    visited.iter().for_each(|&(player, from)| strengths[player] = strengths[from]);
    let members: Vec<usize> = visited.into_iter().map(|(player, _)| player).collect();

    Model::new(graph, &members, &fixed).maximise_likelihood(&mut strengths);
    if !is_anchored && origin == Origin::Weakest {
        fixed = vec![weakest(graph, &members, &strengths)];
    }
    let origin_strength = if is_anchored { 0.0 } else { strengths[fixed[0]] };
    let variances = Model::new(graph, &members, &fixed).variances(&strengths);
    let is_bounded = graph.bounded_both_ways(&fixed);
    let observations =
        |player| graph.pairings(player).iter().map(|m| m.observations()).sum::<u64>();
    let observations_of_fixed = fixed.iter().map(|&player| observations(player)).sum();
    let mut ratings = vec![Rating::default(); anchors.len()];
    for (&player, variance) in members.iter().zip(variances) {
        // The error of a difference is bounded below by the smaller sample: that of this player, or
        // that of the fixed players.
        let floor = min_error(0.5, observations(player).min(observations_of_fixed));
        let error = if variance > 0.0 { floor.max(Z95 * SCALE * variance.sqrt()) } else { 0.0 };
        ratings[player] = Rating {
            elo: anchors[player]
                .unwrap_or(rounded(SCALE * (strengths[player] - origin_strength), 2)),
            elo_error: rounded(error, 2),
            elo_is_bound: !is_bounded[player],
            anchored: anchors[player].is_some(),
            ..Rating::default()
        };
    }
    ratings
}

fn weakest(graph: &Graph, members: &[usize], strengths: &[f64]) -> usize {
    let mut games: Vec<u64> = members.iter().map(|&player| graph.games(player)).collect();
    games.sort_unstable();
    let min_games = (games[games.len() / 2] / 2).min(20);
    let candidates = members.iter().copied().filter(|&player| graph.games(player) >= min_games);
    let rank = |&player: &usize| ((100.0 * SCALE * strengths[player]).round() as i64, player);
    candidates.min_by_key(rank).unwrap_or(members[0])
}
