//! Xiangqi, or Chinese chess.
//!
//! ```
//! use rungs::Game;
//! use rungs::games::xiangqi::{Rules, Xiangqi};
//!
//! let mut game = Xiangqi::new(&Rules::default());
//! game.play("h2e2".parse()?)?;
//! assert_eq!(game.legal_moves().len(), 45);
//! # Ok::<(), rungs::Error>(())
//! ```

mod board;
mod bots;
mod fen;
mod file_notation;
mod geometry;
mod legality;
mod movegen;
mod moves;
mod notation;
mod openings;
mod piece;
mod points;
mod points_file;
mod position;
mod prior;
mod rays;
mod repetition;
mod rules;
mod zobrist;

pub use moves::Move;
pub use rules::{Repetition, Rules, Xiangqi};

#[cfg(test)]
mod tests {
    use super::{Rules, Xiangqi};
    use crate::game_api::Game;
    use crate::seed::Rng;

    /// Visits every unfinished position of some seeded random games.
    pub fn random_games(games: u64, mut visit: impl FnMut(&Xiangqi)) {
        for seed in 0..games {
            let mut game = Xiangqi::new(&Rules::default());
            let mut rng = Rng::new(seed);
            while let Some(&mv) = rng.pick(&game.legal_moves()) {
                visit(&game);
                game.play(mv).unwrap();
            }
        }
    }
}
