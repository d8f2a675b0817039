//! The tables, as the crate `pyrrhic-rs` reads them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use cozy_chess::{BitBoard, Board, Color, Piece, Rank, Square};
use pyrrhic_rs::{EngineAdapter, TableBases, WdlProbeResult};

use crate::cancel::lock;
use crate::error::{Error, Result};

/// The crate keeps its tables in global state, so a process can have only one set open.
static OPEN: Mutex<Option<Arc<Tables>>> = Mutex::new(None);

pub struct Tables {
    paths: String,
    tables: TableBases<Attacks>,
}

impl Tables {
    pub fn open(folders: &[PathBuf]) -> Result<Arc<Self>> {
        // The crate separates folders with colons, so a path must not name a Windows drive.
        let here = std::env::current_dir().and_then(|it| it.canonicalize()).unwrap_or_default();
        let relative = |folder: &PathBuf| {
            let path = folder.canonicalize().ok().and_then(|it| pathdiff::diff_paths(it, &here));
            let text = path.and_then(|it| Some(format!("./{}", it.to_str()?)));
            text.filter(|text| !text.contains(':')).ok_or_else(|| {
                Error::input(format!("cannot open tables in {}", folder.display()))
                    .help("use a folder on the current drive, with no colon in its path")
            })
        };
        let paths = folders.iter().map(relative).collect::<Result<Vec<_>>>()?.join(":");
        let mut open = lock(&OPEN);
        open.take_if(|tables| Arc::strong_count(tables) == 1);
        match &*open {
            Some(tables) if tables.paths == paths => Ok(Arc::clone(tables)),
            Some(_) => {
                Err(Error::input("another run of this process has other Syzygy tables open")
                    .help("give runs that are played at once the same folders"))
            }
            None => {
                let tables = TableBases::new(&paths).map_err(|_| {
                    Error::input(format!("cannot open the Syzygy tables in {paths}"))
                        .help("a table must have its usual name, such as KQvK.rtbw")
                })?;
                Ok(Arc::clone(open.insert(Arc::new(Self { paths, tables }))))
            }
        }
    }

    /// The value for the side to move: 2 for a win, 1 for a win that the fifty-move rule draws, 0
    /// for a draw, and the negatives for losses.
    pub fn probe(&self, board: &Board) -> Option<i8> {
        let (side, of) = (board.side_to_move(), |piece| board.pieces(piece).0);
        let passed =
            board.en_passant().map(|file| Square::new(file, Rank::Sixth.relative_to(side)));
        let value = self.tables.probe_wdl(
            board.colors(Color::White).0,
            board.colors(Color::Black).0,
            of(Piece::King),
            of(Piece::Queen),
            of(Piece::Rook),
            of(Piece::Bishop),
            of(Piece::Knight),
            of(Piece::Pawn),
            passed.map_or(0, |square| square as u32),
            side == Color::White,
        );
        Some(match value.ok()? {
            WdlProbeResult::Loss => -2,
            WdlProbeResult::BlessedLoss => -1,
            WdlProbeResult::Draw => 0,
            WdlProbeResult::CursedWin => 1,
            WdlProbeResult::Win => 2,
        })
    }
}

#[derive(Clone)]
struct Attacks;

fn at(square: u64) -> Square {
    Square::index(square as usize)
}

impl EngineAdapter for Attacks {
    fn pawn_attacks(color: pyrrhic_rs::Color, square: u64) -> u64 {
        let side = if color == pyrrhic_rs::Color::White { Color::White } else { Color::Black };
        cozy_chess::get_pawn_attacks(at(square), side).0
    }

    fn knight_attacks(square: u64) -> u64 {
        cozy_chess::get_knight_moves(at(square)).0
    }

    fn bishop_attacks(square: u64, occupied: u64) -> u64 {
        cozy_chess::get_bishop_moves(at(square), BitBoard(occupied)).0
    }

    fn rook_attacks(square: u64, occupied: u64) -> u64 {
        cozy_chess::get_rook_moves(at(square), BitBoard(occupied)).0
    }

    fn queen_attacks(square: u64, occupied: u64) -> u64 {
        Self::bishop_attacks(square, occupied) | Self::rook_attacks(square, occupied)
    }

    fn king_attacks(square: u64) -> u64 {
        cozy_chess::get_king_moves(at(square)).0
    }
}
