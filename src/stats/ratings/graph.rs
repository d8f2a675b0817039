//! The comparison graph. Its vertices are players, and an edge joins two who have played each
//! other.

use super::HeadToHead;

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

    /// A breadth-first search from `starts`, which returns each player reached and its predecessor.
    /// It goes from a player to an opponent only if `follows` accepts the player's score against
    /// that opponent.
    pub fn breadth_first(&self, starts: &[usize], follows: fn(f64) -> bool) -> Vec<(usize, usize)> {
        let mut reached = vec![false; self.players()];
        starts.iter().for_each(|&start| reached[start] = true);
        let mut visited: Vec<_> = starts.iter().map(|&start| (start, start)).collect();
        let mut head = 0;
        while let Some(&(player, _)) = visited.get(head) {
            head += 1;
            for pairing in &self.pairings[player] {
                let next = pairing.a + pairing.b - player;
                let score = || pairing.points() / pairing.games() as f64;
                if !reached[next]
                    && follows(if next == pairing.b { score() } else { 1.0 - score() })
                {
                    reached[next] = true;
                    visited.push((next, player));
                }
            }
        }
        visited
    }

    /// For each player, whether the results bound its rating both above and below, relative to the
    /// `fixed` players. If not, its maximum likelihood estimate is infinite.
    pub fn bounded_both_ways(&self, fixed: &[usize]) -> Vec<bool> {
        let mut bounds = vec![0; self.players()];
        for follows in [|score| score > 0.0, |score| score < 1.0] {
            self.breadth_first(fixed, follows)
                .into_iter()
                .for_each(|(player, _)| bounds[player] += 1);
        }
        bounds.into_iter().map(|bounds| bounds == 2).collect()
    }
}
