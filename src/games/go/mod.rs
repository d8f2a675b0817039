//! Go, with area scoring and superko. It has no bot of its own but `random`.
//!
//! ```
//! use rungs::Game;
//! use rungs::games::go::{Go, Rules};
//!
//! let mut game = Go::new(&Rules::default());
//! game.play(game.read_move("Q16")?)?;
//! assert_eq!(game.legal_moves().len(), 360 + 1);
//! # Ok::<(), rungs::Error>(())
//! ```

mod board;
mod handicap;
mod rules;
mod settling;

pub use rules::{Go, Move, Rules};
