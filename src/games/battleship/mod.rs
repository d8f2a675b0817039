//! Battleship, on boards of up to 26 by 26.
//!
//! ```
//! use rungs::games::battleship::{Answer, Battleship, Rules};
//! use rungs::{Game, Seat};
//!
//! let position = "a1-e1 a2-d2 a3-c3 a4-c4 a5-b5 / c3-c7 e1-h1 j2-j4 f9-h9 a9-a10";
//! let mut game = Battleship::read_position(&Rules::classic(), position)?;
//! game.play("c7".parse()?)?;
//! assert_eq!(game.view(Seat::First).answer("c7".parse()?), Some(Answer::Hit));
//! # Ok::<(), rungs::Error>(())
//! ```

mod bitboard;
mod bots;
mod cell;
mod density;
mod fleets;
mod game;
mod grid;
mod layouts;
mod notation;
mod rng;
mod rules;
mod sampler;
mod ship;
mod softmax;
mod view;

pub use cell::Cell;
pub use game::Battleship;
pub use grid::Touching;
pub use rules::{AfterHit, Rules};
pub use ship::Ship;
pub use view::{Answer, View};
