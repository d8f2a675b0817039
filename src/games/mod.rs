//! The built-in games.

pub mod battleship;
mod book;
pub mod chess;
mod epd;
pub mod go;
pub mod gomoku;
pub(crate) mod pgn;
mod placement;
pub mod prior;
pub(crate) mod sgf;
pub mod xiangqi;

use crate::game_api::{Game, Hooks};

/// An operation that [`visit_all`] applies to every built-in game.
pub(crate) trait Visitor {
    fn visit<G: Game + Hooks>(&mut self);
}

/// The table of built-in games. A new one needs its folder and a row here.
pub(crate) fn visit_all(visitor: &mut impl Visitor) {
    visitor.visit::<xiangqi::Xiangqi>();
    visitor.visit::<chess::Chess>();
    visitor.visit::<gomoku::Gomoku>();
    visitor.visit::<battleship::Battleship>();
    visitor.visit::<go::Go>();
}
