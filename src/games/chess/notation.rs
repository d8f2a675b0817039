//! Moves in UCI form, and the board drawn in text.

use std::fmt::{self, Write as _};
use std::str::FromStr;

use cozy_chess::{Board, File, Piece, Rank, Square};

use super::Variant;
use super::board::{BoardMove, Wing, is_castling, pack, unpack};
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
            mv.to = Square::new(Wing::of_castling(mv).king_target(), mv.to.rank());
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
        let mv = self.as_written();
        let side = board.side_to_move();
        let on_back_rank = |file| Square::new(file, Rank::First.relative_to(side));
        let is_by_king_at_home = mv.from == on_back_rank(File::E) && mv.from == board.king(side);

        if variant == Variant::Standard && is_by_king_at_home {
            for wing in Wing::BOTH {
                if let Some(rook) = wing.castling_right(board, side)
                    && mv.to == on_back_rank(wing.king_target())
                {
                    return BoardMove { to: on_back_rank(rook), ..mv };
                }
            }
        }
        mv
    }

    /// Reads `e2e4`, `e2-e4` or `E2E4`. Mixed case is left to SAN, where `B1c3` moves a bishop.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (from, rest) = text.as_bytes().split_first_chunk::<2>()?;
        let rest = rest.strip_prefix(b"-").unwrap_or(rest);
        let (to, rest) = rest.split_first_chunk::<2>()?;
        let promotion = match *rest {
            [] => None,
            [letter] => Some(promotion(letter)?),
            _ => return None,
        };

        let first_file = if from[0].is_ascii_uppercase() { b'A' } else { b'a' };
        let from = parse_square(*from, first_file)?;
        let to = parse_square(*to, first_file)?;
        Some(Self(pack(BoardMove { from, to, promotion })))
    }
}

/// The square called `name`, where `first_file` is the letter of the a-file in the right case.
fn parse_square(name: [u8; 2], first_file: u8) -> Option<Square> {
    let [letter, digit] = name;
    let file = File::try_index(letter.checked_sub(first_file)?.into())?;
    let rank = Rank::try_index(digit.checked_sub(b'1')?.into())?;
    Some(Square::new(file, rank))
}

/// The piece of a letter in either case, if a pawn may become it.
pub fn promotion(letter: u8) -> Option<Piece> {
    let piece = Piece::try_from(char::from(letter.to_ascii_lowercase())).ok();
    piece.filter(|piece| !matches!(piece, Piece::Pawn | Piece::King))
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let BoardMove { from, to, promotion } = self.as_written();
        for square in [from, to] {
            f.write_char(square.file().into())?;
            f.write_char(square.rank().into())?;
        }
        if let Some(piece) = promotion {
            f.write_char(piece.into())?;
        }
        Ok(())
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
        text.push(rank.into());
        text.push(' ');
        for file in File::ALL {
            text.push(' ');
            text.push(letter(board, Square::new(file, rank)).unwrap_or('.'));
        }
        text.push('\n');
    }
    text + "   a b c d e f g h"
}
