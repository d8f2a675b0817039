//! The `alphabeta` and `minimax` bots: the shared search, with piece-square tables as the
//! evaluation.

use std::cell::LazyCell;
use std::sync::Arc;

use super::points::PiecePoints;
use super::position::SearchPosition;
use super::prior::{Survey, WEIGHTS};
use super::{Move, Xiangqi, points_file};
use crate::error::Result;
use crate::game_api::{Bot, Choice, Player, Request, Settings, loses_in_one};
use crate::search::{AlphaBeta, Key, Minimax, Root};

pub fn all() -> Vec<Bot<Xiangqi>> {
    vec![
        Bot::new("alphabeta", 1, |settings| SearchBot::read(settings, Algorithm::AlphaBeta))
            .with_prior(),
        Bot::new("minimax", 1, |settings| SearchBot::read(settings, Algorithm::Minimax))
            .with_prior(),
    ]
}

#[derive(Clone, Copy)]
enum Algorithm {
    AlphaBeta,
    Minimax,
}

/// The search's tables, for Zobrist keys of the width that `hash_bits` sets.
#[derive(Clone)]
enum Tables {
    Bits32(AlphaBeta<u32>),
    Bits64(AlphaBeta<u64>),
    Bits128(AlphaBeta<u128>),
}

#[derive(Clone)]
struct SearchBot {
    algorithm: Algorithm,
    points: Arc<PiecePoints>,
    tables: Tables,
}

impl SearchBot {
    fn read(settings: &mut Settings, algorithm: Algorithm) -> Result<Self> {
        let widths = [
            ("32", Tables::Bits32(AlphaBeta::default())),
            ("64", Tables::Bits64(AlphaBeta::default())),
            ("128", Tables::Bits128(AlphaBeta::default())),
        ];
        let tables = settings.choice("hash_bits", "64", &widths)?;

        let points_from_file = settings.normalized_file("piece_points", points_file::read)?;
        let points = points_from_file.unwrap_or_else(PiecePoints::built_in);
        Ok(Self { algorithm, points: Arc::new(points), tables })
    }
}

impl Player<Xiangqi> for SearchBot {
    fn choose(&mut self, game: &Xiangqi, request: &Request) -> Choice<Move> {
        match &mut self.tables {
            Tables::Bits32(tables) => search(self.algorithm, tables, &self.points, game, request),
            Tables::Bits64(tables) => search(self.algorithm, tables, &self.points, game, request),
            Tables::Bits128(tables) => search(self.algorithm, tables, &self.points, game, request),
        }
    }
}

/// Chooses a move by `algorithm`, with Zobrist keys of type `K`.
fn search<K: Key>(
    algorithm: Algorithm,
    tables: &mut AlphaBeta<K>,
    points: &PiecePoints,
    game: &Xiangqi,
    request: &Request,
) -> Choice<Move> {
    let mut moves = game.legal.clone();
    moves.retain(|&mv| request.allows(game, Move(mv)));
    let loses_in_one = |mv| loses_in_one(game, Move(mv));
    let survey = LazyCell::new(|| Survey::new(game));
    let root = Root {
        moves: &moves,
        others: &[],
        loses_in_one: &loses_in_one,
        log_prior: &|mv| WEIGHTS.log_prior(&*survey, mv),
    };

    let mut position = SearchPosition::<K>::new(game, points);
    let choice = match algorithm {
        Algorithm::AlphaBeta => tables.choose(&mut position, &root, request),
        Algorithm::Minimax => Minimax::choose(&mut position, &root, request),
    };
    choice.map(Move)
}
