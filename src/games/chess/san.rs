//! Moves in standard algebraic notation.

use cozy_chess::{BitBoard, Board, File, Piece, Rank, Square};

use super::board::{
    BoardMove, after, colour_name, has_legal_move, in_check, is_capture, is_castling, piece_name,
};
use super::notation::promotion;
use crate::error::{Error, Result};

/// A parsed SAN move, not yet checked against the board.
enum San {
    Castle { short: bool },
    Normal { piece: Piece, from: BitBoard, capture: bool, to: Square, promotion: Option<Piece> },
}

/// Writes a legal move in SAN.
pub fn write(board: &Board, mv: BoardMove) -> String {
    let capital = |piece: Piece| char::from(piece).to_ascii_uppercase();
    let mut text = String::new();
    if is_castling(board, mv) {
        text.push_str(if mv.to > mv.from { "O-O" } else { "O-O-O" });
    } else {
        match board.piece_on(mv.from) {
            Some(Piece::Pawn) | None => {
                text.extend(is_capture(board, mv).then(|| char::from(mv.from.file())));
            }
            Some(piece) => {
                text.push(capital(piece));
                text.push_str(&disambiguation(board, piece, mv));
            }
        }
        text.extend(is_capture(board, mv).then_some('x'));
        text.push_str(&mv.to.to_string());
        text.extend(mv.promotion.into_iter().flat_map(|piece| ['=', capital(piece)]));
    }
    let next = after(board, mv);
    text.extend(in_check(&next).then(|| if has_legal_move(&next) { '+' } else { '#' }));
    text
}

/// The file, rank or square of the moving piece, whichever is needed to tell it from other pieces
/// of its kind that could move to the same square.
fn disambiguation(board: &Board, piece: Piece, mv: BoardMove) -> String {
    let same_kind = board.colored_pieces(board.side_to_move(), piece) ^ mv.from.bitboard();
    let others: BitBoard =
        same_kind.iter().filter(|&from| board.is_legal(BoardMove { from, ..mv })).collect();
    if others.is_empty() {
        String::new()
    } else if others.is_disjoint(mv.from.file().bitboard()) {
        mv.from.file().to_string()
    } else if others.is_disjoint(mv.from.rank().bitboard()) {
        mv.from.rank().to_string()
    } else {
        mv.from.to_string()
    }
}

/// Removes the suffixes for check, mate, en passant and annotation, which do not help to identify
/// the move.
pub fn strip_suffixes(text: &str) -> &str {
    let marks = ['+', '#', '!', '?'];
    text.trim_end_matches(marks).trim_end_matches("e.p.").trim_end_matches(marks)
}

/// The one legal move that `text` describes.
pub fn read(board: &Board, text: &str) -> Result<BoardMove> {
    let san = parse(strip_suffixes(text)).ok_or_else(|| {
        Error::input(format!("`{text}` is not a chess move"))
            .help("write UCI, as in g1f3 or e7e8q, or SAN, as in Nf3, e8=Q or O-O")
    })?;
    let side = board.side_to_move();
    let illegal = |reason: String| {
        Error::input(format!("{text} is illegal: {reason}"))
            .help("check this move and the ones before it")
    };
    let (piece, from, capture, to, promotion) = match san {
        San::Normal { piece, from, capture, to, promotion } => {
            (piece, from, capture, to, promotion)
        }
        San::Castle { short } => {
            let (rights, from) = (board.castle_rights(side), board.king(side));
            let rook = if short { rights.short } else { rights.long };
            return rook
                .map(|file| BoardMove { from, to: Square::new(file, from.rank()), promotion: None })
                .filter(|&mv| board.is_legal(mv))
                .ok_or_else(|| {
                    illegal(format!("{} cannot castle on that side", colour_name(side)))
                });
        }
    };
    let (name, pieces) = (piece_name(piece), board.colored_pieces(side, piece) & from);
    let moves_with = |promotion| {
        let moves_with = pieces.iter().map(move |from| BoardMove { from, to, promotion });
        moves_with.filter(|&mv| !is_castling(board, mv) && board.is_legal(mv))
    };
    let mut matching = moves_with(promotion);
    match (matching.next(), matching.next()) {
        (Some(mv), None) if capture && !is_capture(board, mv) => {
            Err(illegal(format!("there is nothing to capture on {to}")))
        }
        (Some(mv), None) => Ok(mv),
        (Some(one), Some(other)) => {
            let [one, other] = [one, other].map(|mv| write(board, mv));
            Err(Error::input(format!("{text} is ambiguous: more than one {name} can go to {to}"))
                .help(format!("say which, as in {one} or {other}")))
        }
        (None, _) => Err(match moves_with(Some(Piece::Queen)).next() {
            Some(mv) => illegal("the pawn must promote".into())
                .help(format!("name the piece, as in {}", write(board, mv))),
            None => {
                illegal(format!("{} is to move and has no such {name} move", colour_name(side)))
            }
        }),
    }
}

fn parse(text: &str) -> Option<San> {
    match text {
        "O-O" | "0-0" | "o-o" => return Some(San::Castle { short: true }),
        "O-O-O" | "0-0-0" | "o-o-o" => return Some(San::Castle { short: false }),
        _ => {}
    }
    let file = |letter: u8| File::try_from(char::from(letter)).ok();
    let rank = |digit: u8| Rank::try_from(char::from(digit)).ok();
    // Parse from the end, because the target square is required and all that precedes it is
    // optional.
    let rest = &mut text.as_bytes();
    let promotion = pop_if(rest, promotion);
    if promotion.is_some() {
        pop_if(rest, |sign| (sign == b'=').then_some(()));
    }
    let to_rank = pop_if(rest, rank)?;
    let to = Square::new(pop_if(rest, file)?, to_rank);
    let capture = pop_if(rest, |sign| b"x:-".contains(&sign).then_some(sign != b'-')) == Some(true);
    let (from_rank, from_file) = (pop_if(rest, rank), pop_if(rest, file));
    let piece = match **rest {
        [] => Piece::Pawn,
        [letter @ b'A'..=b'Z'] => Piece::try_from(char::from(letter.to_ascii_lowercase())).ok()?,
        _ => return None,
    };
    let from_file = from_file.or((piece == Piece::Pawn).then_some(to.file()));
    let from = from_file.map_or(BitBoard::FULL, File::bitboard)
        & from_rank.map_or(BitBoard::FULL, Rank::bitboard);
    Some(San::Normal { piece, from, capture, to, promotion })
}

/// If `read` accepts the last byte, removes the byte and returns its value.
fn pop_if<T>(bytes: &mut &[u8], read: impl Fn(u8) -> Option<T>) -> Option<T> {
    let (&last, rest) = bytes.split_last()?;
    let value = read(last)?;
    *bytes = rest;
    Some(value)
}
