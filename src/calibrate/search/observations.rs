//! The search's games so far: their results, and the nodes that each player used.

use std::collections::BTreeMap;

use libm::{exp, log};

use crate::analysis::draws;
use crate::stats::{self, Counts, Histogram, Sample};

/// What a game costs besides its nodes, in nodes.
pub const OVERHEAD: f64 = 10_000.0;

/// How many pairs, each with the same moves in both games, it takes to conclude that all settings
/// play identically.
const MIN_MIRRORED_PAIRS: u64 = 12;

/// Added to both sides of the dispersion's ratio, to keep it near 1 while there are few pairs.
const DISPERSION_PSEUDO_COUNT: f64 = 2.0;

/// Two players that meet, by their numbers. Scores are those of `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Matchup {
    /// The player with the higher number: the later setting, or an anchor.
    pub upper: usize,
    pub lower: usize,
}

impl Matchup {
    /// Each two neighbours in an ascending list of `players`.
    pub fn chain(players: &[usize]) -> impl Iterator<Item = Self> {
        players.windows(2).map(|pair| Self { upper: pair[1], lower: pair[0] })
    }

    /// The cost of a pair of games, given what one game `costs` to each player.
    pub fn pair_cost(self, costs: &[f64]) -> f64 {
        2.0 * (costs[self.upper] + costs[self.lower])
    }
}

/// The result of all games of one matchup.
pub struct MatchResult {
    pub matchup: Matchup,
    /// The share of the points that the upper player took.
    pub score: f64,
    /// Two for each pair, however many games a pair has.
    pub games: f64,
}

/// The nodes that one player has used, and in how many games.
#[derive(Clone, Copy, Default)]
struct Usage {
    nodes: u64,
    games: u64,
}

/// Players are numbered: the settings from the weakest up, and then any anchor. A driver's round of
/// any size is weighed as a pair of games, and the dispersion allows for the difference.
#[derive(Clone)]
pub struct Observations {
    /// The scores of each matchup's pairs.
    scores: BTreeMap<Matchup, Histogram>,
    /// What a matchup's scores start as. It has a cell for each score that a pair can have.
    empty_histogram: Histogram,
    /// For each player, an estimate made before any game of the nodes that it uses in one.
    estimated_nodes: Vec<f64>,
    usage: Vec<Usage>,
    /// For each player, the Elo among the settings that make one Elo in its own games. It is 1,
    /// except for the anchors of a scale with smaller steps.
    stretches: Vec<f64>,
    /// How many pairs between two settings had the same moves in both games.
    mirrored_pairs: u64,
    /// How many pairs between two settings did not.
    unmirrored_pairs: u64,
    /// How many games were played between two settings, and how many of those were drawn.
    games_between_settings: u64,
    draws_between_settings: u64,
}

impl Observations {
    pub fn new(estimated_nodes: Vec<f64>, empty_histogram: Histogram) -> Self {
        Self {
            scores: BTreeMap::new(),
            empty_histogram,
            usage: vec![Usage::default(); estimated_nodes.len()],
            stretches: vec![1.0; estimated_nodes.len()],
            estimated_nodes,
            mirrored_pairs: 0,
            unmirrored_pairs: 0,
            games_between_settings: 0,
            draws_between_settings: 0,
        }
    }

    pub fn players(&self) -> usize {
        self.estimated_nodes.len()
    }

    pub fn stretch(&self, player: usize) -> f64 {
        self.stretches[player]
    }

    pub fn set_stretch(&mut self, player: usize, stretch: f64) {
        self.stretches[player] = stretch;
    }

    /// Adds a pair whose score falls in this `cell` of the histogram. For two games, the cell is the
    /// number of half points that the upper player earned.
    pub fn add_pair(&mut self, matchup: Matchup, sample: Sample) {
        self.scores
            .entry(matchup)
            .or_insert_with(|| self.empty_histogram.clone())
            .add_sample(sample);
    }

    /// Notes whether two settings made the very same moves in both games of a pair.
    pub fn add_mirrored(&mut self, is_mirrored: bool) {
        if is_mirrored {
            self.mirrored_pairs += 1;
        } else {
            self.unmirrored_pairs += 1;
        }
    }

    /// Notes whether a game between two settings was drawn.
    pub fn add_drawn(&mut self, is_drawn: bool) {
        self.games_between_settings += 1;
        self.draws_between_settings += u64::from(is_drawn);
    }

    /// The share of the games between two settings that were drawn, if that is most of them.
    pub fn share_if_mostly_drawn(&self) -> Option<f64> {
        let games = self.games_between_settings;
        let drawn = self.draws_between_settings;
        draws::are_most(drawn, games).then(|| drawn as f64 / games as f64)
    }

    /// Notes the nodes that a player used in one game.
    pub fn add_nodes(&mut self, player: usize, nodes: u64) {
        let usage = &mut self.usage[player];
        usage.nodes = usage.nodes.saturating_add(nodes);
        usage.games += 1;
    }

    /// Whether all settings seem to play identically: there are enough pairs to tell, and in each
    /// of them both games had the same moves.
    pub fn settings_play_identically(&self) -> bool {
        self.mirrored_pairs >= MIN_MIRRORED_PAIRS && self.unmirrored_pairs == 0
    }

    /// The scores of a matchup's upper player, if any of its pairs count.
    pub fn scores(&self, matchup: Matchup) -> Option<&Histogram> {
        self.scores.get(&matchup)
    }

    /// The number of a matchup's pairs that count.
    pub fn pairs(&self, matchup: Matchup) -> u64 {
        self.scores.get(&matchup).map_or(0, Counts::samples)
    }

    /// The number of one player's games that count.
    pub fn games(&self, player: usize) -> u64 {
        self.scores
            .iter()
            .filter(|(matchup, _)| matchup.upper == player || matchup.lower == player)
            .map(|(_, scores)| stats::games(scores))
            .sum()
    }

    pub fn results(&self) -> impl Iterator<Item = MatchResult> {
        self.scores.iter().map(|(&matchup, scores)| MatchResult {
            matchup,
            score: stats::score(scores),
            games: 2.0 * scores.samples() as f64,
        })
    }

    /// The dispersion factor: the observed variance of a pair's score, divided by that of two
    /// independent games without draws.
    pub fn dispersion(&self) -> f64 {
        let mut observed = DISPERSION_PSEUDO_COUNT;
        let mut binomial = DISPERSION_PSEUDO_COUNT;
        for scores in self.scores.values() {
            // A match in which every pair was even is left out. Its settings probably play
            // identically, which says nothing about the variance of other matches.
            if stats::squared_residuals(scores, 0.5) > 0.0 {
                let mean = stats::score(scores);
                observed += stats::squared_residuals(scores, mean);
                binomial += (2.0 * scores.samples() as f64 - 1.0) * mean * (1.0 - mean) / 4.0;
            }
        }
        observed / binomial
    }

    /// The cost of one game to each player, in nodes, with half of the overhead.
    pub fn costs(&self) -> Vec<f64> {
        let cost = |player: usize| {
            self.estimated_nodes[player] * exp(self.ln_correction(player)) + OVERHEAD / 2.0
        };
        (0..self.players()).map(cost).collect()
    }

    /// The logarithm of the ratio of a player's actual nodes a game to the estimate. For a player
    /// that has no games yet, it is interpolated from the nearest players that have.
    fn ln_correction(&self, player: usize) -> f64 {
        let has_played = |other: &usize| self.usage[*other].games > 0;
        let measured = |other: usize| {
            let Usage { nodes, games } = self.usage[other];
            log((nodes as f64 / games as f64 + 1.0) / self.estimated_nodes[other])
        };
        let below = (0..=player).rev().find(has_played);
        let above = (player..self.players()).find(has_played);
        match (below, above) {
            (Some(below), Some(above)) if below < above => {
                let rise = measured(above) - measured(below);
                measured(below) + rise * (player - below) as f64 / (above - below) as f64
            }
            _ => below.or(above).map_or(0.0, measured),
        }
    }

    /// What all the games have cost, in nodes, with their overhead.
    pub fn cost(&self) -> f64 {
        let cost = |usage: &Usage| usage.nodes as f64 + usage.games as f64 * OVERHEAD / 2.0;
        self.usage.iter().map(cost).sum()
    }
}
