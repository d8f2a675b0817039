//! Searches whose games are simulated from known ratings.

use super::shapes::{self, DOUBLINGS, LOWEST_NODES, MOVES, Shape};
use super::{Goal, Observations, RoundPlan, RungSearch, SearchState, StepLimits, TOLERANCE};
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
}

impl Players {
    /// A grid of settings whose ends are `span` Elo apart.
    pub fn new(shape: Shape, span: f64) -> Self {
        let positions: Vec<f64> =
            (0..SETTINGS).map(|at| DOUBLINGS * at as f64 / (SETTINGS - 1) as f64).collect();
        let elo = positions.iter().map(|&position| shape.elo(span, position)).collect();
        Self { positions, elo }
    }

    /// Runs a search for `goal` under a bar of 60% until it ends.
    pub fn search(&self, goal: Goal, seed: u64) -> SearchState {
        let nodes = (0..self.elo.len()).map(|player| self.nodes(player)).collect();
        let observations = Observations::new(nodes, Histogram::new(4, 2));
        let has_anchor = self.elo.len() > SETTINGS;
        let origin = if has_anchor { SETTINGS } else { 0 };
        let limits = StepLimits::new(0.6, None);
        let mut search =
            RungSearch::new(self.positions.clone(), origin, goal, limits, TOLERANCE, observations);

        let mut rng = Rng::new(seed);
        let mut plan = search.first_round();
        loop {
            self.play(&plan, &mut search.observations, &mut rng);
            let state = search.assess();
            if state.ending.is_some() {
                return state;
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
            let lead = self.elo[matchup.upper] - self.elo[matchup.lower];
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
