//! The prior of xiangqi, which is fitted to masters' games. `weights.txt` credits them.

mod features;
mod survey;

use std::sync::LazyLock;

pub use survey::Survey;

use super::{Move, Xiangqi};
use crate::games::prior::{Feature, FittedPrior, MoveFeatures, Prior, Weights};

pub static WEIGHTS: LazyLock<Weights> =
    LazyLock::new(|| Weights::read(include_str!("weights.txt")));

impl Prior for Xiangqi {
    fn log_priors(&self, moves: &[Move]) -> Vec<f64> {
        let survey = Survey::new(self);
        let log_prior = |&Move(mv): &Move| {
            if self.legal.contains(&mv) {
                WEIGHTS.log_prior(&survey, mv)
            } else {
                f64::NEG_INFINITY
            }
        };
        moves.iter().map(log_prior).collect()
    }
}

impl FittedPrior for Xiangqi {
    fn features(&self) -> Vec<Vec<Feature>> {
        let survey = Survey::new(self);
        self.legal.iter().map(|&mv| survey.features(mv)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::xiangqi::tests::random_games;

    #[test]
    fn the_weights_are_those_of_the_tables() {
        random_games(2, |game| {
            let fit = |features: &Vec<Feature>| WEIGHTS.fit_tables_of(features);
            assert!(game.features().iter().all(fit), "fit the weights again");
        });
    }
}
