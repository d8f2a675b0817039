//! Syzygy tables, as the crate `pyrrhic-rs` reads them.

#[path = "colonless.rs"]
mod colonless;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cozy_chess::{BitBoard, Board, Color, Piece, Rank, Square};
use pyrrhic_rs::{EngineAdapter, TableBases, WdlProbeResult};

use self::colonless::path_without_colon;
use super::wdl::Wdl;
use crate::cancel::lock;
use crate::error::{Error, Result};

/// The crate keeps its tables in global state, so a process can have only one set open.
static OPEN: Mutex<Option<Arc<Tables>>> = Mutex::new(None);

pub struct Tables {
    /// The folders, as the crate was given them.
    paths: String,
    tables: TableBases<Attacks>,
}

impl Tables {
    /// Opens the tables in `folders`, or shares them if they are open already.
    pub fn open(folders: &[PathBuf]) -> Result<Arc<Self>> {
        let paths: Vec<String> =
            folders.iter().map(|folder| path_without_colon(folder)).collect::<Result<_>>()?;
        let paths = paths.join(":");

        let mut open = lock(&OPEN);
        let is_unused = open.as_ref().is_some_and(|tables| Arc::strong_count(tables) == 1);
        if is_unused {
            *open = None;
        }
        if let Some(tables) = &*open {
            if tables.paths != paths {
                return Err(Error::input(
                    "another run of this process has other Syzygy tables open",
                )
                .help("give runs that are played at once the same folders"));
            }
            return Ok(Arc::clone(tables));
        }

        let tables = TableBases::new(&paths).map_err(|_| {
            Error::input(format!("cannot open the Syzygy tables in {paths}"))
                .help("a table must have its usual name, such as KQvK.rtbw")
        })?;
        let tables = Arc::new(Self { paths, tables });
        *open = Some(Arc::clone(&tables));
        Ok(tables)
    }

    /// The value of `board` for the side to move, if a table has it.
    pub fn probe(&self, board: &Board) -> Option<Wdl> {
        let side = board.side_to_move();
        let squares_of = |piece| board.pieces(piece).0;
        let en_passant =
            board.en_passant().map(|file| Square::new(file, Rank::Sixth.relative_to(side)));
        let value = self.tables.probe_wdl(
            board.colors(Color::White).0,
            board.colors(Color::Black).0,
            squares_of(Piece::King),
            squares_of(Piece::Queen),
            squares_of(Piece::Rook),
            squares_of(Piece::Bishop),
            squares_of(Piece::Knight),
            squares_of(Piece::Pawn),
            en_passant.map_or(0, |square| square as u32),
            side == Color::White,
        );
        Some(match value.ok()? {
            WdlProbeResult::Loss => Wdl::Loss,
            WdlProbeResult::BlessedLoss => Wdl::BlessedLoss,
            WdlProbeResult::Draw => Wdl::Draw,
            WdlProbeResult::CursedWin => Wdl::CursedWin,
            WdlProbeResult::Win => Wdl::Win,
        })
    }
}

/// Gives the crate the squares that each piece attacks.
#[derive(Clone)]
struct Attacks;

fn square_at(square: u64) -> Square {
    Square::index(square as usize)
}

impl EngineAdapter for Attacks {
    fn pawn_attacks(color: pyrrhic_rs::Color, square: u64) -> u64 {
        let side = if color == pyrrhic_rs::Color::White { Color::White } else { Color::Black };
        cozy_chess::get_pawn_attacks(square_at(square), side).0
    }

    fn knight_attacks(square: u64) -> u64 {
        cozy_chess::get_knight_moves(square_at(square)).0
    }

    fn bishop_attacks(square: u64, occupied: u64) -> u64 {
        cozy_chess::get_bishop_moves(square_at(square), BitBoard(occupied)).0
    }

    fn rook_attacks(square: u64, occupied: u64) -> u64 {
        cozy_chess::get_rook_moves(square_at(square), BitBoard(occupied)).0
    }

    fn queen_attacks(square: u64, occupied: u64) -> u64 {
        Self::bishop_attacks(square, occupied) | Self::rook_attacks(square, occupied)
    }

    fn king_attacks(square: u64) -> u64 {
        cozy_chess::get_king_moves(square_at(square)).0
    }
}
