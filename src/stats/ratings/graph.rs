//! The comparison graph. Its vertices are players, and an edge joins two who have played each
//! other.

use super::head_to_head::HeadToHead;

/// Whether the results bound a player's rating from below and from above. Without both bounds, its
/// maximum likelihood estimate is infinite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub has_lower: bool,
    pub has_upper: bool,
}

impl Limits {
    pub const BOTH: Self = Self { has_lower: true, has_upper: true };
}

/// A player that a search has reached, and the player that it came from.
#[derive(Clone, Copy)]
pub struct Visit {
    pub player: usize,
    pub from: usize,
}

pub struct Graph<'a> {
    /// For each player, its results against every opponent that it has played.
    pairings: Vec<Vec<&'a HeadToHead>>,
}

impl<'a> Graph<'a> {
    pub fn new(players: usize, all: &'a [HeadToHead]) -> Self {
        let mut pairings = vec![Vec::new(); players];
        for pairing in all.iter().filter(|pairing| pairing.games() > 0) {
            pairings[pairing.a].push(pairing);
            pairings[pairing.b].push(pairing);
        }
        Self { pairings }
    }

    pub fn players(&self) -> usize {
        self.pairings.len()
    }

    pub fn pairings(&self, player: usize) -> &[&'a HeadToHead] {
        &self.pairings[player]
    }

    pub fn games(&self, player: usize) -> u64 {
        self.pairings[player].iter().map(|pairing| pairing.games()).sum()
    }

    pub(super) fn observations(&self, player: usize) -> u64 {
        self.pairings[player].iter().map(|pairing| pairing.observations()).sum()
    }

    /// A breadth-first search from `starts`. It goes from a player to an opponent only if `follows`
    /// accepts the player's score against that opponent.
    pub(super) fn breadth_first(&self, starts: &[usize], follows: fn(f64) -> bool) -> Vec<Visit> {
        let mut is_reached = vec![false; self.players()];
        let mut visits = Vec::new();
        for &start in starts {
            is_reached[start] = true;
            visits.push(Visit { player: start, from: start });
        }
        let mut head = 0;
        while let Some(&Visit { player, .. }) = visits.get(head) {
            head += 1;
            for pairing in &self.pairings[player] {
                let next = pairing.opponent_of(player);
                if is_reached[next] {
                    continue;
                }
                let score =
                    if player == pairing.a { pairing.score() } else { 1.0 - pairing.score() };
                if follows(score) {
                    is_reached[next] = true;
                    visits.push(Visit { player: next, from: player });
                }
            }
        }
        visits
    }

    /// The limits on each player's rating, relative to the `fixed` players.
    pub(super) fn limits(&self, fixed: &[usize]) -> Vec<Limits> {
        let mut limits = vec![Limits { has_lower: false, has_upper: false }; self.players()];
        // A player who has dropped a point to an opponent is not infinitely far above that opponent.
        for visit in self.breadth_first(fixed, |score| score > 0.0) {
            limits[visit.player].has_upper = true;
        }
        for visit in self.breadth_first(fixed, |score| score < 1.0) {
            limits[visit.player].has_lower = true;
        }
        limits
    }
}
