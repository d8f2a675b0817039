//! Searches whose games are simulated from known ratings.

use super::shapes::{self, DOUBLINGS, LOWEST, MOVES, Shape};
use super::{Goal, Observations, Schedule, Search, SearchState, StepLimits, TOLERANCE};
use crate::seed::Rng;

/// As many settings as a real grid has over this range of budgets.
const SETTINGS: usize = 121;

pub struct Players {
    pub x: Vec<f64>,
    pub elo: Vec<f64>,
}

impl Players {
    /// A grid of settings whose ends are `span` Elo apart.
    pub fn new(shape: Shape, span: f64) -> Self {
        let x: Vec<f64> =
            (0..SETTINGS).map(|at| DOUBLINGS * at as f64 / (SETTINGS - 1) as f64).collect();
        Self { elo: x.iter().map(|&x| shapes::elo(shape, span, x)).collect(), x }
    }

    /// Runs a search for `goal` under a bar of 60% until it ends.
    pub fn search(&self, goal: Goal, seed: u64) -> SearchState {
        let observations = Observations::new(
            (0..self.elo.len()).map(|player| self.nodes(player)).collect(),
            crate::stats::Histogram::new(4, 2),
        );
        let origin = if self.elo.len() > SETTINGS { SETTINGS } else { 0 };
        let mut search = Search::new(
            self.x.clone(),
            origin,
            goal,
            StepLimits::new(0.6, None),
            TOLERANCE,
            observations,
        );
        let (mut schedule, mut rng) = (search.first_round(), Rng::new(seed));
        loop {
            self.play(&schedule, &mut search.observations, &mut rng);
            match search.assess() {
                SearchState { ending: None, next, .. } => schedule = next,
                state => return state,
            }
        }
    }

    fn nodes(&self, player: usize) -> f64 {
        LOWEST * MOVES * libm::exp2(*self.x.get(player).unwrap_or(&0.0))
    }

    fn play(&self, schedule: &Schedule, observations: &mut Observations, rng: &mut Rng) {
        for (&[a, b], &pairs) in schedule {
            for _ in 0..pairs {
                let mut game = || {
                    [a, b].into_iter().for_each(|player| {
                        observations.add_nodes(player, self.nodes(player) as u64)
                    });
                    shapes::half_points(
                        self.elo[a] - self.elo[b],
                        rng.below(1 << 30) as f64 / f64::from(1 << 30),
                    )
                };
                let half_points = game() + game();
                observations.add([a, b], half_points);
            }
        }
    }
}
