//! Gomoku, or wuziqi: five in a row, under the freestyle, standard or renju rule.
//!
//! ```
//! use rungs::Game;
//! use rungs::games::gomoku::{Gomoku, Rules};
//!
//! let mut game = Gomoku::new(&Rules::default());
//! game.play("h8".parse()?)?;
//! assert_eq!(game.legal_moves().len(), 224);
//! # Ok::<(), rungs::Error>(())
//! ```

mod board;
mod bots;
mod movegen;
mod notation;
mod openings;
mod patterns;
mod position;
mod prior;
mod renju;
mod root_moves;
mod rules;
mod threats;
mod valuation;
mod weights;
mod windows;

pub use notation::Move;
pub use rules::{Gomoku, Rule, Rules};
