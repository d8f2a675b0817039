//! Chess, standard and 960.
//!
//! ```
//! use rungs::Game;
//! use rungs::games::chess::{Chess, Rules};
//!
//! let mut game = Chess::new(&Rules::default());
//! game.play("e2e4".parse()?)?;
//! let reply = game.read_move("Nf6")?;
//! assert_eq!(game.write_move(reply), "g8f6");
//! # Ok::<(), rungs::Error>(())
//! ```

mod board;
mod bots;
mod ending;
mod evaluation;
mod fen;
mod notation;
mod openings;
mod polyglot;
mod polyglot_keys;
mod position;
mod prior;
mod rules;
mod san;
mod see;
mod variant;

pub use notation::Move;
pub use rules::{Chess, Rules};
pub use variant::Variant;

#[cfg(test)]
mod tests {
    use super::{Chess, Rules, Variant};
    use crate::game_api::Game;
    use crate::seed::Rng;

    /// Visits every unfinished position of some seeded random games, in both variants.
    pub fn random_games(games: u64, mut visit: impl FnMut(&Chess)) {
        for seed in 0..games {
            let variant = if seed % 2 == 0 { Variant::Standard } else { Variant::Chess960 };
            let mut game = Chess::opening(&Rules { variant }, seed);
            let mut rng = Rng::new(seed);
            while let Some(&mv) = rng.pick(&game.legal_moves()) {
                visit(&game);
                game.play(mv).unwrap();
            }
        }
    }
}
