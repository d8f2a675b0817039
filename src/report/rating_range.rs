//! What a run's games show of each rating. A clean sweep leaves its range open at one end.

use std::collections::BTreeSet;

use crate::analysis::{PlayerSummary, Summary};

/// Where a player's true rating lies.
#[derive(Clone, Copy, PartialEq)]
pub enum RatingRange {
    /// Within its error of the fitted rating.
    Closed,
    Above(f64),
    Below(f64),
    /// Sweeps in both directions lie between the player and the ratings that it is measured from.
    Unknown,
}

/// The range of each of the summary's players, in their order.
pub fn rating_ranges(summary: &Summary) -> Vec<RatingRange> {
    // A player that took a point off another cannot be any amount weaker than that one, and a player
    // that dropped a point cannot be any amount stronger.
    let with_floor = linked_to_origin(summary, |score| score > 0.0);
    let with_ceiling = linked_to_origin(summary, |score| score < 1.0);

    let range = |player: &PlayerSummary| {
        let name = player.name.as_str();
        if !player.elo_is_bound {
            RatingRange::Closed
        } else if with_floor.contains(name) {
            RatingRange::Above(player.elo - player.elo_error)
        } else if with_ceiling.contains(name) {
            RatingRange::Below(player.elo + player.elo_error)
        } else {
            RatingRange::Unknown
        }
    };
    summary.players.iter().map(range).collect()
}

/// The players whose ratings are not bounds, which include the origin of each group, and all that
/// are linked to them. A player is linked to an opponent if its score against it satisfies `links`.
fn linked_to_origin(summary: &Summary, links: fn(f64) -> bool) -> BTreeSet<&str> {
    let measured = summary.players.iter().filter(|player| !player.elo_is_bound);
    let mut linked: BTreeSet<&str> = measured.map(|player| player.name.as_str()).collect();
    loop {
        let count_before = linked.len();
        for step in summary.pairings.iter().filter(|step| step.figures.games > 0) {
            if linked.contains(step.b.as_str()) && links(step.figures.score) {
                linked.insert(&step.a);
            }
            if linked.contains(step.a.as_str()) && links(1.0 - step.figures.score) {
                linked.insert(&step.b);
            }
        }
        if linked.len() == count_before {
            return linked;
        }
    }
}
