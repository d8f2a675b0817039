//! Searches whose games are simulated from known ratings.

use super::shapes::{self, DOUBLINGS, LOWEST_NODES, MOVES, Shape};
use super::{
    Goal, Observations, RoundPlan, RungSearch, SearchState, StatedRating, StepLimits, TOLERANCE,
};
use crate::seed::Rng;
use crate::stats::{Histogram, Sample};

/// As many settings as a real grid has over this range of budgets.
const SETTINGS: usize = 121;

/// The settings of a grid, and perhaps an anchor, with their true ratings.
pub struct Players {
    /// The position of each setting, in doublings.
    positions: Vec<f64>,
    /// The rating of each setting, and then of any anchor.
    pub elo: Vec<f64>,
    /// The stated ratings, if there are several anchors. These are like people, against whom every
    /// gap is half as large.
    pub anchors: Vec<StatedRating>,
}

impl Players {
    /// A grid of settings whose ends are `span` Elo apart.
    pub fn new(shape: Shape, span: f64) -> Self {
        Self::over(DOUBLINGS, |position| shape.elo(span, position))
    }

    /// A grid of so many `doublings`, with the rating that `elo_at` gives to each position.
    pub fn over(doublings: f64, elo_at: impl Fn(f64) -> f64) -> Self {
        let positions: Vec<f64> =
            (0..SETTINGS).map(|at| doublings * at as f64 / (SETTINGS - 1) as f64).collect();
        let elo = positions.iter().map(|&position| elo_at(position)).collect();
        Self { positions, elo, anchors: Vec::new() }
    }

    /// Runs a search for `goal` under a bar of 60% until it ends.
    pub fn search(&self, goal: Goal, seed: u64) -> SearchState {
        self.search_and_count(goal, seed).0
    }

    /// As [`Self::search`], and also returns how many games it took.
    pub fn search_and_count(&self, goal: Goal, seed: u64) -> (SearchState, u64) {
        let nodes = (0..self.elo.len()).map(|player| self.nodes(player)).collect();
        let observations = Observations::new(nodes, Histogram::new(4, 2));
        let has_anchor = self.elo.len() == SETTINGS + 1;
        let origin = if has_anchor { SETTINGS } else { 0 };
        let limits = StepLimits::new(0.6, None);
        let mut search =
            RungSearch::new(self.positions.clone(), origin, goal, limits, TOLERANCE, observations);
        search.anchors.clone_from(&self.anchors);

        let mut games = 0;
        let mut rng = Rng::new(seed);
        let mut plan = search.first_round();
        loop {
            self.play(&plan, &mut search.observations, &mut rng);
            games += super::planned_games(&plan, 2);
            let state = search.assess();
            if state.ending.is_some() {
                return (state, games);
            }
            plan = state.next_round;
        }
    }

    /// The nodes that a player uses in one game. An anchor uses as few as the first setting.
    fn nodes(&self, player: usize) -> f64 {
        let position = self.positions.get(player).copied().unwrap_or(0.0);
        LOWEST_NODES * MOVES * libm::exp2(position)
    }

    fn play(&self, plan: &RoundPlan, observations: &mut Observations, rng: &mut Rng) {
        for (&matchup, &pairs) in plan {
            let mut lead = self.elo[matchup.upper] - self.elo[matchup.lower];
            if self.anchors.iter().any(|anchor| anchor.player == matchup.upper) {
                lead /= 2.0;
            }
            for _ in 0..pairs {
                let mut half_points = 0;
                for _game in 0..2 {
                    for player in [matchup.upper, matchup.lower] {
                        observations.add_nodes(player, self.nodes(player) as u64);
                    }
                    half_points += shapes::half_points(lead, rng.below(shapes::ROLLS));
                }
                observations.add_pair(matchup, Sample::whole(half_points as f64 / 4.0));
            }
        }
    }
}
