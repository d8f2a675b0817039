//! The `alphabeta` bot: the shared search, with a piece-square evaluation.

use super::board::{legal_moves, unpack};
use super::position::SearchPosition;
use super::{Chess, Move};
use crate::game::{Bot, Choice, Player, Request};
use crate::search::AlphaBeta;

pub fn all() -> Vec<Bot<Chess>> {
    vec![Bot::new("alphabeta", 1, |_| Ok(SearchBot::default()))]
}

#[derive(Clone, Default)]
struct SearchBot(AlphaBeta<u64>);

impl Player<Chess> for SearchBot {
    fn choose(&mut self, game: &Chess, request: &Request) -> Choice<Move> {
        let choice =
            self.0.choose(&mut SearchPosition::new(game), &legal_moves(&game.board), request);
        choice.map(|packed| game.move_from_board(unpack(packed)))
    }
}
