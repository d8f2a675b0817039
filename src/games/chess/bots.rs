//! The searching bot: the shared search, on a line of play scored by piece and square.

use super::board::{legal_steps, unpack};
use super::line::Line;
use super::{Chess, Move};
use crate::game::{Bot, Choice, Player, Request};
use crate::search::AlphaBeta;

pub fn all() -> Vec<Bot<Chess>> {
    vec![Bot::new("alphabeta", 1, |_| Ok(Searcher::default()))]
}

#[derive(Clone, Default)]
struct Searcher(AlphaBeta<u64>);

impl Player<Chess> for Searcher {
    fn choose(&mut self, game: &Chess, request: &Request) -> Choice<Move> {
        let choice = self.0.choose(&mut Line::new(game), &legal_steps(&game.board), request);
        choice.map(|step| game.move_of(unpack(step)))
    }
}
