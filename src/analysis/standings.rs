//! Where the players stand against each other.

use std::collections::BTreeMap;

use serde::Serialize;

use super::tally::Tally;
use crate::plan::Plan;
use crate::stats::ratings::{self, Meeting};

/// One rung.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PlayerSummary {
    /// Its name.
    pub name: String,
    /// Its budget.
    pub nodes: Option<u64>,
    /// Its rating, the lowest rung's being 0.
    pub elo: f64,
    /// Half of the rating's 95% interval.
    pub elo_error: f64,
    /// Whether the rating hangs on a clean sweep, so that the true gap may be any amount wider.
    pub elo_is_bound: bool,
    /// The median of the depths that its searches finished.
    pub median_depth: Option<u32>,
}

/// The share of the points that went to the first seat, unless no game counts.
pub fn first_seat_score(tallies: &[Tally]) -> Option<f64> {
    let total =
        |result: usize| tallies.iter().map(|tally| tally.first_seat[result]).sum::<u64>() as f64;
    let games = total(0) + total(1) + total(2);
    (games > 0.0).then(|| (total(2) + total(1) / 2.0) / games)
}

pub fn players(plan: &Plan, tallies: &[Tally]) -> Vec<PlayerSummary> {
    let declared = &plan.declaration;
    let mut depths = vec![BTreeMap::<u32, u64>::new(); declared.players.len()];
    let mut meetings = Vec::new();
    for (pairing, tally) in declared.pairings.iter().zip(tallies) {
        meetings.push(Meeting { a: pairing.a, b: pairing.b, pairs: tally.pairs });
        for (player, effort) in pairing.seated(0).into_iter().zip(&tally.effort) {
            for (&depth, searches) in &effort.depths {
                *depths[player].entry(depth).or_default() += searches;
            }
        }
    }
    let ratings = ratings::fit(declared.players.len(), &meetings);
    let rows = declared.players.iter().zip(ratings).zip(depths);
    rows.map(|((player, rating), depths)| PlayerSummary {
        name: player.name.clone(),
        nodes: player.strength.limits.nodes,
        elo: to_hundredths(rating.elo),
        elo_error: to_hundredths(rating.error),
        elo_is_bound: rating.is_bound,
        median_depth: median(&depths),
    })
    .collect()
}

/// The fit's last digits depend on the processor's matrix instructions; the outputs must not.
fn to_hundredths(elo: f64) -> f64 {
    (elo * 100.0).round() / 100.0 + 0.0
}

fn median(counts: &BTreeMap<u32, u64>) -> Option<u32> {
    let (total, mut passed) = (counts.values().sum::<u64>(), 0);
    counts.iter().find_map(|(&value, count)| {
        passed += count;
        (2 * passed >= total).then_some(value)
    })
}
