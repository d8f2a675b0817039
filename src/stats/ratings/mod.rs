//! Ratings fitted jointly to all pairings by the Bradley-Terry model. Standard errors come from a
//! sandwich estimator that treats each pair of games as a cluster.

mod conjugate_gradient;
mod graph;
mod groups;
mod head_to_head;
mod newton;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use self::graph::{Graph, Limits};
pub use self::groups::Group;
pub use self::head_to_head::HeadToHead;
use self::newton::Model;
use super::elo::{SCALE, Z95, min_error, rounded};

/// Which player is rated 0 in a group that has no anchor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    First,
    /// The weakest player that has enough games. Measuring from one with very few would widen every
    /// interval.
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
    /// Whether the player was rated as one of many people who have played a few levels.
    #[serde(rename = "person", skip_serializing_if = "std::ops::Not::not")]
    pub is_person: bool,
}

/// Rates the players. `anchors` has an entry for each player, which holds its rating if that is
/// fixed. `pairings` must have at most one entry for any two players.
pub fn fit(anchors: &[Option<f64>], pairings: &[HeadToHead], origin: Origin) -> Vec<Rating> {
    fit_groups(anchors, pairings, |group| group.fit(origin))
}

/// Splits the players into groups that can be compared, and rates each group with `fit_group`.
pub fn fit_groups(
    anchors: &[Option<f64>],
    pairings: &[HeadToHead],
    mut fit_group: impl FnMut(&Group) -> Vec<Rating>,
) -> Vec<Rating> {
    let mut ratings = vec![Rating::default(); anchors.len()];
    for (group, number) in groups::split(anchors, pairings).iter().zip(1..) {
        for (&player, rating) in group.players.iter().zip(fit_group(group)) {
            ratings[player] = Rating { group: number, ..rating };
        }
    }
    ratings
}

/// The sides on which `pairings` limit each of the `ratings` that were fitted to them.
pub fn limits(ratings: &[Rating], pairings: &[HeadToHead]) -> Vec<Limits> {
    if !ratings.iter().any(|rating| rating.elo_is_bound) {
        return vec![Limits::BOTH; ratings.len()];
    }
    let is_fixed = |&player: &usize| ratings[player].anchored || ratings[player].elo_error == 0.0;
    let fixed: Vec<usize> = (0..ratings.len()).filter(is_fixed).collect();
    let mut limits = Graph::new(ratings.len(), pairings).limits(&fixed);
    for (limits, rating) in limits.iter_mut().zip(ratings) {
        if !rating.elo_is_bound {
            *limits = Limits::BOTH;
        }
    }
    limits
}

impl Group {
    /// The ratings of the group's players by the Bradley-Terry model.
    pub fn fit(&self, origin: Origin) -> Vec<Rating> {
        let anchors = &self.anchors;
        let graph = Graph::new(self.players.len(), &self.pairings);
        let anchored: Vec<usize> = (0..anchors.len()).filter(|&at| anchors[at].is_some()).collect();
        let is_anchored = !anchored.is_empty();
        let mut fixed = if is_anchored { anchored } else { vec![0] };

        // Each player starts at the strength of the nearest fixed one.
        let mut strengths: Vec<f64> =
            anchors.iter().map(|elo| elo.unwrap_or(0.0) / SCALE).collect();
        let mut members = Vec::new();
        for visit in graph.breadth_first(&fixed, |_| true) {
            strengths[visit.player] = strengths[visit.from];
            members.push(visit.player);
        }
        Model::new(&graph, &members, &fixed).maximise_likelihood(&mut strengths);
        if !is_anchored && origin == Origin::Weakest {
            fixed = vec![weakest(&graph, &members, &strengths)];
        }

        let origin_strength = if is_anchored { 0.0 } else { strengths[fixed[0]] };
        let variances = Model::new(&graph, &members, &fixed).variances(&strengths);
        let limits = graph.limits(&fixed);
        let observations_of_fixed = fixed.iter().map(|&player| graph.observations(player)).sum();
        let mut ratings = vec![Rating::default(); anchors.len()];
        for (&player, variance) in members.iter().zip(variances) {
            // The error of a difference is bounded below by the smaller sample: that of this player,
            // or that of the fixed players.
            let floor = min_error(0.5, graph.observations(player).min(observations_of_fixed));
            let error = if variance > 0.0 { floor.max(Z95 * SCALE * variance.sqrt()) } else { 0.0 };
            let fitted = rounded(SCALE * (strengths[player] - origin_strength), 2);
            ratings[player] = Rating {
                elo: anchors[player].unwrap_or(fitted),
                elo_error: rounded(error, 2),
                elo_is_bound: limits[player] != Limits::BOTH,
                anchored: anchors[player].is_some(),
                ..Rating::default()
            };
        }
        ratings
    }
}

/// The weakest of the `members` that have 20 games, or half as many as the median member.
fn weakest(graph: &Graph, members: &[usize], strengths: &[f64]) -> usize {
    let mut games: Vec<u64> = members.iter().map(|&player| graph.games(player)).collect();
    games.sort_unstable();
    let min_games = (games[games.len() / 2] / 2).min(20);
    let candidates = members.iter().copied().filter(|&player| graph.games(player) >= min_games);
    // Comparing hundredths of an Elo keeps the last digits of the fit from breaking a tie.
    let rank = |&player: &usize| ((100.0 * SCALE * strengths[player]).round() as i64, player);
    candidates.min_by_key(rank).unwrap_or(members[0])
}
