//! Moves in UCI form, and the board drawn in text.

use std::fmt;
use std::str::FromStr;

use cozy_chess::{Board, File, Piece, Rank, Square};

use super::Variant;
use super::board::{BoardMove, is_castling, pack, unpack};
use super::fen::letter;
use crate::error::Error;

/// A move from one square to another. It reads and writes UCI, such as `e2e4` or `e7e8q`.
///
/// Castling is the king's own move in standard chess (`e1g1`), and the king taking its rook in
/// chess 960 (`e1h1`). SAN needs the position: see [`Chess::write_san`](super::Chess::write_san)
/// and [`Game::read_move`](crate::Game::read_move).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move(u16);

impl Move {
    /// Converts a legal board move to the way that `variant` writes it.
    pub(super) fn new(board: &Board, variant: Variant, mut mv: BoardMove) -> Self {
        if variant == Variant::Standard && is_castling(board, mv) {
            let file = if mv.to > mv.from { File::G } else { File::C };
            mv.to = Square::new(file, mv.to.rank());
        }
        Self(pack(mv))
    }

    /// The move that `bits` pack, if they pack one.
    pub(super) fn from_bits(bits: u16) -> Option<Self> {
        (pack(unpack(bits)) == bits).then_some(Self(bits))
    }

    /// The squares and the promotion, as they are written.
    pub(super) fn as_written(self) -> BoardMove {
        unpack(self.0)
    }

    /// Converts this move to cozy-chess's encoding. The result may be illegal.
    pub(super) fn to_board_move(self, board: &Board, variant: Variant) -> BoardMove {
        let (mut mv, side) = (self.as_written(), board.side_to_move());
        let home = |file| Square::new(file, Rank::First.relative_to(side));
        let by_king = mv.from == home(File::E) && mv.from == board.king(side);
        if variant == Variant::Standard && by_king {
            let rights = board.castle_rights(side);
            for (king_file, rook) in [(File::G, rights.short), (File::C, rights.long)] {
                if let Some(rook) = rook.filter(|_| mv.to == home(king_file)) {
                    mv.to = home(rook);
                }
            }
        }
        mv
    }

    /// Reads `e2e4`, `e2-e4` or `E2E4`. Mixed case is left to SAN, where `B1c3` moves a bishop.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (from, rest) = text.as_bytes().split_first_chunk::<2>()?;
        let (to, rest) = rest.strip_prefix(b"-").unwrap_or(rest).split_first_chunk::<2>()?;
        let promotion = match *rest {
            [] => None,
            [letter] => Some(promotion(letter)?),
            _ => return None,
        };
        let first = if from[0].is_ascii_uppercase() { b'A' } else { b'a' };
        let square = |[file, rank]: [u8; 2]| {
            let file = File::try_index(file.wrapping_sub(first).into())?;
            Some(Square::new(file, Rank::try_index(rank.wrapping_sub(b'1').into())?))
        };
        Some(Self(pack(BoardMove { from: square(*from)?, to: square(*to)?, promotion })))
    }
}

/// The piece of a letter in either case, if a pawn may become it.
pub fn promotion(letter: u8) -> Option<Piece> {
    let piece = Piece::try_from(char::from(letter.to_ascii_lowercase())).ok();
    piece.filter(|piece| !matches!(piece, Piece::Pawn | Piece::King))
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let BoardMove { from, to, promotion } = self.as_written();
        let letters: [char; 4] =
            [from.file().into(), from.rank().into(), to.file().into(), to.rank().into()];
        let mut letters = letters.into_iter().chain(promotion.map(char::from));
        letters.try_for_each(|letter| fmt::Write::write_char(f, letter))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text).ok_or_else(|| {
            Error::input(format!("`{text}` is not a UCI move"))
                .help("write two squares and any promotion, as in e2e4 or e7e8q")
        })
    }
}

/// The board from White's side, with White's pieces in capitals.
pub fn diagram(board: &Board) -> String {
    let mut text = String::new();
    for rank in Rank::ALL.into_iter().rev() {
        text.extend([rank.into(), ' ']);
        for file in File::ALL {
            text.extend([' ', letter(board, Square::new(file, rank)).unwrap_or('.')]);
        }
        text.push('\n');
    }
    text + "   a b c d e f g h"
}
