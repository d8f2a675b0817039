//! The game's bots, and the shared search at work on a line of play.

use super::line::Line;
use super::patterns::Layer;
use super::valuation::Valuation;
use super::{Gomoku, Move, candidates};
use crate::game::{Bot, Choice, Player, Request};
use crate::search::AlphaBeta;

pub fn all() -> Vec<Bot<Gomoku>> {
    vec![
        Bot::new("alphabeta", 1, |_| Ok(Searcher::default())),
        Bot::new("valuation", 1, Valuation::read).without_budget(),
    ]
}

/// Both parts are wiped for each move, and kept only to save allocating them again.
#[derive(Clone, Default)]
struct Searcher {
    memory: AlphaBeta<u64>,
    layers: Vec<Layer>,
}

impl Player<Gomoku> for Searcher {
    fn choose(&mut self, game: &Gomoku, request: &Request) -> Choice<Move> {
        let mut line = Line::new(game, &mut self.layers);
        let moves = candidates::at_root(game, &line, request.seed);
        self.memory.choose(&mut line, &moves, request).map(Move)
    }
}
