//! The search's games so far: their results, and what each player's cost.

use std::collections::BTreeMap;

use libm::{exp, log};

use crate::stats::{self, PAIR_SCORES, Pairs};

/// What a game costs besides its nodes, in nodes.
pub const OVERHEAD: f64 = 10_000.0;

/// Players are numbered: the settings from the weakest up, and then any anchor.
#[derive(Clone)]
pub struct Record {
    /// From the side of the first of the two.
    results: BTreeMap<[usize; 2], Pairs>,
    /// For each player, the nodes that a game should cost it.
    guesses: Vec<f64>,
    /// For each player, the nodes that it has used, and in how many games.
    spent: Vec<(u64, u64)>,
    /// How many pairs between two settings had the same game twice, and how many had not.
    mirrored: [u64; 2],
}

impl Record {
    pub fn new(guesses: Vec<f64>) -> Self {
        Self {
            results: BTreeMap::new(),
            spent: vec![(0, 0); guesses.len()],
            guesses,
            mirrored: [0; 2],
        }
    }

    pub fn players(&self) -> usize {
        self.guesses.len()
    }

    /// Adds a pair in which the first of `players` earned this many of four half points.
    pub fn add(&mut self, players: [usize; 2], half_points: usize) {
        self.results.entry(players).or_default()[half_points] += 1;
    }

    /// Notes whether two settings made the very same moves in a pair.
    pub fn compare(&mut self, is_mirrored: bool) {
        self.mirrored[usize::from(!is_mirrored)] += 1;
    }

    /// Whether the settings have never made different moves, in enough pairs to tell.
    pub fn is_all_one_player(&self) -> bool {
        self.mirrored[0] >= 12 && self.mirrored[1] == 0
    }

    /// Notes the nodes that a player used in one game.
    pub fn charge(&mut self, player: usize, nodes: u64) {
        let (total, games) = self.spent[player];
        self.spent[player] = (total.saturating_add(nodes), games + 1);
    }

    /// The pairs between two players that count.
    pub fn pairs(&self, players: [usize; 2]) -> u64 {
        self.results.get(&players).map_or(0, |pairs| pairs.iter().sum())
    }

    /// The games of one player that count.
    pub fn games(&self, player: usize) -> u64 {
        let own = self.results.iter().filter(|(players, _)| players.contains(&player));
        own.map(|(_, pairs)| stats::games(pairs)).sum()
    }

    /// The players, the score and the games of each match.
    pub fn scores(&self) -> impl Iterator<Item = ([usize; 2], f64, f64)> {
        self.results
            .iter()
            .map(|(&players, pairs)| (players, stats::score(pairs), stats::games(pairs) as f64))
    }

    /// The variance of a pair's score, as a multiple of that of two independent games without
    /// draws. A few imagined pairs keep it near 1 at first.
    pub fn dispersion(&self) -> f64 {
        let (mut seen, mut plain) = (2.0, 2.0);
        for pairs in self.results.values() {
            let mean = stats::score(pairs);
            let squares = pairs
                .iter()
                .zip(PAIR_SCORES)
                .map(|(&count, score)| count as f64 * (score - mean) * (score - mean));
            // Two settings that are one player split every pair, which says nothing of the others.
            if 2 * pairs[2] < stats::games(pairs) {
                seen += squares.sum::<f64>();
                plain += (stats::games(pairs) as f64 - 1.0) * mean * (1.0 - mean) / 4.0;
            }
        }
        seen / plain
    }

    /// What a game costs each player, its half of the overhead included. For one that has not
    /// played, the guess is corrected as those of its neighbours were.
    pub fn costs(&self) -> Vec<f64> {
        let ln_ratio = |at: usize| {
            let (nodes, games) = self.spent[at];
            (games > 0)
                .then(|| (at as f64, log((nodes as f64 / games as f64 + 1.0) / self.guesses[at])))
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
            self.guesses[at] * exp(ln_ratio) + OVERHEAD / 2.0
        };
        (0..self.players()).map(cost).collect()
    }

    /// What all the games have cost.
    pub fn cost(&self) -> f64 {
        self.spent.iter().map(|&(nodes, games)| nodes as f64 + games as f64 * OVERHEAD / 2.0).sum()
    }
}
