//! The searching bots: the shared search, on a line of play scored by piece points.

use std::sync::Arc;

use super::line::Line;
use super::points::PiecePoints;
use super::{Move, Xiangqi, points_file};
use crate::error::Result;
use crate::game::{Bot, Choice, Player, Request, Settings};
use crate::search::{AlphaBeta, Key, Minimax};

pub fn all() -> Vec<Bot<Xiangqi>> {
    vec![
        Bot::new("alphabeta", 1, |settings| Searcher::read(settings, Method::AlphaBeta)),
        Bot::new("minimax", 1, |settings| Searcher::read(settings, Method::Minimax)),
    ]
}

#[derive(Clone, Copy)]
enum Method {
    AlphaBeta,
    Minimax,
}

/// The search's memory, for keys of the chosen width.
#[derive(Clone)]
enum Memory {
    Bits32(AlphaBeta<u32>),
    Bits64(AlphaBeta<u64>),
    Bits128(AlphaBeta<u128>),
}

#[derive(Clone)]
struct Searcher {
    method: Method,
    points: Arc<PiecePoints>,
    memory: Memory,
}

impl Searcher {
    fn read(settings: &mut Settings, method: Method) -> Result<Self> {
        let widths = [
            ("32", Memory::Bits32(AlphaBeta::default())),
            ("64", Memory::Bits64(AlphaBeta::default())),
            ("128", Memory::Bits128(AlphaBeta::default())),
        ];
        let memory = settings.choice("hash_bits", "64", &widths)?;
        let points = settings.restated_file("piece_points", points_file::read)?;
        Ok(Self { method, points: Arc::new(points.unwrap_or_else(PiecePoints::built_in)), memory })
    }
}

impl Player<Xiangqi> for Searcher {
    fn choose(&mut self, game: &Xiangqi, request: &Request) -> Choice<Move> {
        match &mut self.memory {
            Memory::Bits32(memory) => search(self.method, memory, &self.points, game, request),
            Memory::Bits64(memory) => search(self.method, memory, &self.points, game, request),
            Memory::Bits128(memory) => search(self.method, memory, &self.points, game, request),
        }
    }
}

fn search<K: Key>(
    method: Method,
    memory: &mut AlphaBeta<K>,
    points: &PiecePoints,
    game: &Xiangqi,
    request: &Request,
) -> Choice<Move> {
    let line = &mut Line::<K, _>::new(game, points);
    let choice = match method {
        Method::AlphaBeta => memory.choose(line, &game.legal, request),
        Method::Minimax => Minimax::choose(line, &game.legal, request),
    };
    choice.map(Move)
}
