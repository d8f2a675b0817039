//! The prior of chess, which is fitted to people's games. `weights.txt` credits them.

mod features;
mod survey;

use std::sync::LazyLock;

use cozy_chess::Piece;

pub use survey::{RecentMove, Survey};

use super::board::{legal_moves, pack, unpack};
use super::{Chess, Move};
use crate::game_api::Game;
use crate::games::prior::{Feature, FittedPrior, MoveFeatures, Prior, Weights};

/// What a promotion to a lesser piece loses from the logarithm of its prior. This alone is set by
/// rule. People do it in jest or for a reason, and a level with a low `prior_weight` would do it
/// often and for none. A search that finds a reason can still outweigh it.
const UNDERPROMOTION_PENALTY: f64 = 6.0;

static WEIGHTS: LazyLock<Weights> = LazyLock::new(|| Weights::read(include_str!("weights.txt")));

/// The logarithm of the prior of a legal move, give or take a constant.
pub fn log_prior(survey: &Survey, packed: u16) -> f64 {
    let fitted = WEIGHTS.log_prior(survey, packed);
    match unpack(packed).promotion {
        None | Some(Piece::Queen) => fitted,
        Some(_) => fitted - UNDERPROMOTION_PENALTY,
    }
}

impl Prior for Chess {
    fn log_priors(&self, moves: &[Move]) -> Vec<f64> {
        let survey = Survey::new(self);
        let of_move = |&mv: &Move| match self.legal_board_move(mv) {
            Ok(board_move) => log_prior(&survey, pack(board_move)),
            Err(_) => f64::NEG_INFINITY,
        };
        moves.iter().map(of_move).collect()
    }
}

impl FittedPrior for Chess {
    fn features(&self) -> Vec<Vec<Feature>> {
        if self.outcome().is_some() {
            return Vec::new();
        }
        let survey = Survey::new(self);
        legal_moves(&self.board).into_iter().map(|mv| survey.features(mv)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::chess::tests::random_games;

    #[test]
    fn every_move_has_a_weight_in_each_table() {
        random_games(4, |game| {
            for features in game.features() {
                assert!(WEIGHTS.fit_tables_of(&features), "fit the weights again");
                assert!(features.iter().all(|feature| feature.index < feature.size));
            }
        });
    }
}
