//! The built-in games.

pub mod battleship;
mod book;
pub mod chess;
mod epd;
pub mod gomoku;
pub(crate) mod pgn;
mod placement;
pub mod xiangqi;

use crate::game::{Family, Game};

/// Something to do with each built-in game.
pub(crate) trait Visitor {
    fn visit<G: Game>(&mut self);
}

/// The table of built-in games. A new one needs its folder and a row here.
pub(crate) fn each(visitor: &mut impl Visitor) {
    visitor.visit::<xiangqi::Xiangqi>();
    visitor.visit::<chess::Chess>();
    visitor.visit::<gomoku::Gomoku>();
    visitor.visit::<battleship::Battleship>();
}

/// Which engine protocols and record formats suit a game. Only built-in games have any.
pub(crate) fn family<G: Game>(rules: &G::Rules) -> Option<Family> {
    G::family(rules)
}
