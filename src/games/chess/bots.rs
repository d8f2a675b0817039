//! The `alphabeta` bot: the shared search, with a piece-square evaluation.

use std::cell::LazyCell;

use super::board::{legal_moves, unpack};
use super::position::SearchPosition;
use super::prior::{self, Survey};
use super::{Chess, Move};
use crate::game_api::{Bot, Choice, Player, Request, loses_in_one};
use crate::search::{AlphaBeta, Root};

/// The bots of chess, the default first.
pub fn all() -> Vec<Bot<Chess>> {
    vec![Bot::new("alphabeta", 1, |_| Ok(SearchBot::default())).with_prior()]
}

#[derive(Clone, Default)]
struct SearchBot(AlphaBeta<u64>);

impl Player<Chess> for SearchBot {
    fn choose(&mut self, game: &Chess, request: &Request) -> Choice<Move> {
        let to_game_move = |packed| game.move_from_board(unpack(packed));
        let mut moves = legal_moves(&game.board);
        moves.retain(|&packed| request.allows(game, to_game_move(packed)));
        let survey = LazyCell::new(|| Survey::new(game));
        let root = Root {
            moves: &moves,
            others: &[],
            loses_in_one: &|packed| loses_in_one(game, to_game_move(packed)),
            log_prior: &|mv| prior::log_prior(&survey, mv),
        };

        let mut position = SearchPosition::new(&game.board, &game.keys);
        self.0.choose(&mut position, &root, request).map(to_game_move)
    }
}
