//! The built-in games.

pub mod battleship;
mod book;
pub mod chess;
mod epd;
pub mod gomoku;
pub(crate) mod pgn;
mod placement;
pub mod xiangqi;

use std::any::{Any, TypeId};

use crate::game::{Family, Game};

/// An operation that [`each`] applies to every built-in game.
pub(crate) trait Visitor {
    fn visit<G: Game>(&mut self);
}

/// The table of built-in games. A new one needs its folder and a row here, and one in [`family`]
/// if engines play it.
pub(crate) fn each(visitor: &mut impl Visitor) {
    visitor.visit::<xiangqi::Xiangqi>();
    visitor.visit::<chess::Chess>();
    visitor.visit::<gomoku::Gomoku>();
    visitor.visit::<battleship::Battleship>();
}

/// Which engine protocols and record formats suit a game. Only built-in games have any.
pub(crate) fn family<G: Game>(rules: &G::Rules) -> Option<Family> {
    let xiangqi = rules_of::<xiangqi::Xiangqi, G>(rules).map(|_| Family::Xiangqi);
    let chess = rules_of::<chess::Chess, G>(rules).map(chess::Rules::family);
    let gomoku = rules_of::<gomoku::Gomoku, G>(rules).map(gomoku::Rules::family);
    xiangqi.or(chess).or(gomoku)
}

/// The rules of `G`, if it is the game `B`. An outside game may borrow the type of `B`'s rules.
fn rules_of<B: Game, G: Game>(rules: &G::Rules) -> Option<&B::Rules> {
    (rules as &dyn Any).downcast_ref().filter(|_| TypeId::of::<B>() == TypeId::of::<G>())
}
