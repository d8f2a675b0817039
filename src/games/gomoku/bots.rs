//! The list of gomoku bots, and the `alphabeta` bot, which uses the shared search.

use super::patterns::Layer;
use super::position::SearchPosition;
use super::valuation::Valuation;
use super::{Gomoku, Move, prior, root_moves};
use crate::game_api::{Bot, Choice, Player, Request, loses_in_one};
use crate::search::{AlphaBeta, Root};

pub fn all() -> Vec<Bot<Gomoku>> {
    vec![
        Bot::new("alphabeta", 1, |_| Ok(SearchBot::default())).with_prior(),
        Bot::new("valuation", 1, Valuation::read).without_budget(),
    ]
}

/// Both fields are cleared before each move, and kept only to reuse their allocations.
#[derive(Clone, Default)]
struct SearchBot {
    search: AlphaBeta<u64>,
    layers: Vec<Layer>,
}

impl Player<Gomoku> for SearchBot {
    fn choose(&mut self, game: &Gomoku, request: &Request) -> Choice<Move> {
        let mut position = SearchPosition::new(game, &mut self.layers);
        let candidates = root_moves::candidates(game, &position, request.seed);
        let others = root_moves::others(game, &position, &candidates, request);
        let loses_in_one = |point| loses_in_one(game, Move(point));
        let root = Root {
            moves: &candidates,
            others: &others,
            loses_in_one: &loses_in_one,
            log_prior: &|point| prior::log_prior(game, point),
        };
        self.search.choose(&mut position, &root, request).map(Move)
    }
}
