//! The search's games so far: their results, and the nodes that each player used.

use std::collections::BTreeMap;

use libm::{exp, log};

use crate::stats::{self, Counts, Histogram};

/// What a game costs besides its nodes, in nodes.
pub const OVERHEAD: f64 = 10_000.0;

/// Players are numbered: the settings from the weakest up, and then any anchor. A round of any size
/// is weighed as a pair of games, and the dispersion allows for the difference.
#[derive(Clone)]
pub struct Observations {
    /// The scores of each match's pairs, from the point of view of its first player.
    results: BTreeMap<[usize; 2], Histogram>,
    empty: Histogram,
    /// For each player, an estimate made before any game of the nodes that it uses in one.
    estimated_nodes: Vec<f64>,
    /// For each player, the nodes that it has used, and in how many games.
    nodes_and_games: Vec<(u64, u64)>,
    /// Of the pairs between two settings, how many had the same moves in both games, and how many
    /// did not.
    mirrored: [u64; 2],
}

impl Observations {
    pub fn new(estimated_nodes: Vec<f64>, empty: Histogram) -> Self {
        Self {
            empty,
            results: BTreeMap::new(),
            nodes_and_games: vec![(0, 0); estimated_nodes.len()],
            estimated_nodes,
            mirrored: [0; 2],
        }
    }

    pub fn players(&self) -> usize {
        self.estimated_nodes.len()
    }

    /// Adds a pair in which the first of `players` earned this many of four half points.
    pub fn add(&mut self, players: [usize; 2], half_points: usize) {
        self.results.entry(players).or_insert_with(|| self.empty.clone()).add(half_points);
    }

    /// Notes whether two settings made the very same moves in a pair.
    pub fn add_mirrored(&mut self, is_mirrored: bool) {
        self.mirrored[usize::from(!is_mirrored)] += 1;
    }

    /// Whether all settings seem to play identically: there are enough pairs to tell, and in each
    /// of them both games had the same moves.
    pub fn settings_play_identically(&self) -> bool {
        self.mirrored[0] >= 12 && self.mirrored[1] == 0
    }

    /// Notes the nodes that a player used in one game.
    pub fn add_nodes(&mut self, player: usize, nodes: u64) {
        let (total, games) = self.nodes_and_games[player];
        self.nodes_and_games[player] = (total.saturating_add(nodes), games + 1);
    }

    /// The number of pairs between two players that were added to the results.
    pub fn pairs(&self, players: [usize; 2]) -> u64 {
        self.results.get(&players).map_or(0, Counts::samples)
    }

    /// The number of one player's games that were added to the results.
    pub fn games(&self, player: usize) -> u64 {
        let own = self.results.iter().filter(|(players, _)| players.contains(&player));
        own.map(|(_, pairs)| stats::games(pairs)).sum()
    }

    /// The players, the score and the games of each match.
    pub fn scores(&self) -> impl Iterator<Item = ([usize; 2], f64, f64)> {
        self.results
            .iter()
            .map(|(&players, pairs)| (players, stats::score(pairs), 2.0 * pairs.samples() as f64))
    }

    /// The dispersion factor: the observed variance of a pair's score, divided by that of two
    /// independent games without draws. Pseudo-counts keep it near 1 while there are few pairs.
    pub fn dispersion(&self) -> f64 {
        let (mut observed, mut binomial) = (2.0, 2.0);
        for pairs in self.results.values() {
            let mean = stats::score(pairs);
            // A match in which every pair was even is left out. Its settings probably play
            // identically, which says nothing about the variance of other matches.
            if stats::squared_residuals(pairs, 0.5) > 0.0 {
                observed += stats::squared_residuals(pairs, mean);
                binomial += (2.0 * pairs.samples() as f64 - 1.0) * mean * (1.0 - mean) / 4.0;
            }
        }
        observed / binomial
    }

    /// The cost of one game to each player, in nodes, with half of the overhead. For a player that
    /// has no games yet, the estimate is scaled by the ratio of actual to estimated nodes,
    /// interpolated from its nearest neighbours that have.
    pub fn costs(&self) -> Vec<f64> {
        let ln_ratio = |at: usize| {
            let (nodes, games) = self.nodes_and_games[at];
            (games > 0).then(|| {
                (at as f64, log((nodes as f64 / games as f64 + 1.0) / self.estimated_nodes[at]))
            })
        };
        let cost = |at: usize| {
            let (below, above) =
                ((0..=at).rev().find_map(ln_ratio), (at..self.players()).find_map(ln_ratio));
            let ln_ratio = match (below, above) {
                (Some((low, from)), Some((high, to))) if low < high => {
                    from + (to - from) * (at as f64 - low) / (high - low)
                }
                _ => below.or(above).map_or(0.0, |(_, ln_ratio)| ln_ratio),
            };
            self.estimated_nodes[at] * exp(ln_ratio) + OVERHEAD / 2.0
        };
        (0..self.players()).map(cost).collect()
    }

    /// What all the games have cost.
    pub fn cost(&self) -> f64 {
        self.nodes_and_games
            .iter()
            .map(|&(nodes, games)| nodes as f64 + games as f64 * OVERHEAD / 2.0)
            .sum()
    }
}
