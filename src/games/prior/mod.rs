//! How likely a person is to play each move, before any search. `prior_weight` uses this.
//!
//! The priors of chess and xiangqi are log-linear models. Each has some *tables* of weights, such as
//! one by piece and target square. A move has one entry in each table, which is its [`Feature`]
//! there, and the logarithm of its prior is the sum of those entries. `examples/fit_prior.rs` fits
//! the weights to people's games. The prior of gomoku is set by rule.
//!
//! ```
//! use rungs::Game;
//! use rungs::games::chess::{Chess, Rules};
//! use rungs::games::prior::Prior;
//!
//! let game = Chess::new(&Rules::default());
//! let priors = game.priors(&["e2e4".parse()?, "h2h4".parse()?]);
//! assert!(priors[0] > 10.0 * priors[1]);
//! # Ok::<(), rungs::Error>(())
//! ```

mod model;

pub(super) use model::{Category, MoveFeatures, Tables, Weights};
pub use model::{Feature, WEIGHT_UNIT};

use crate::game_api::Game;

/// A game that has a prior over its moves.
pub trait Prior: Game {
    /// The logarithm of the prior of each of `moves`, give or take a constant. It is minus infinity
    /// for an illegal move.
    fn log_priors(&self, moves: &[Self::Move]) -> Vec<f64>;

    /// The chance that a person who must play one of `moves` plays each. An illegal move has none.
    /// A bot can hand these to [`Request::pick`](crate::Request::pick).
    fn priors(&self, moves: &[Self::Move]) -> Vec<f64> {
        let odds: Vec<f64> = self.log_priors(moves).into_iter().map(libm::exp).collect();
        let total = odds.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        odds.into_iter().map(|odds| odds / total).collect()
    }
}

/// A game whose prior is fitted to people's games.
pub trait FittedPrior: Prior {
    /// The features of each of the [`Game::legal_moves`], one from each table.
    fn features(&self) -> Vec<Vec<Feature>>;
}

/// As [`Prior::log_priors`], for moves that are text.
pub(super) fn log_priors_of_text<G: Prior>(game: &G, moves: &[&str]) -> Vec<f64> {
    let read: Vec<Option<G::Move>> = moves.iter().map(|mv| game.read_move(mv).ok()).collect();
    let readable: Vec<G::Move> = read.iter().flatten().copied().collect();
    let mut log_priors = game.log_priors(&readable).into_iter();
    read.iter().map(|mv| mv.and_then(|_| log_priors.next()).unwrap_or(f64::NEG_INFINITY)).collect()
}
