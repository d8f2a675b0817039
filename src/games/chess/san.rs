//! Moves in standard algebraic notation.

use cozy_chess::{BitBoard, Board, File, Piece, Rank, Square};

use super::board::{
    BoardMove, Wing, after, colour_name, has_legal_move, in_check, is_capture, is_castling,
    piece_name,
};
use super::notation::promotion;
use crate::error::{Error, Result};

/// A parsed SAN move, not yet checked against the board.
enum San {
    Castle(Wing),
    Normal(PieceMove),
}

/// What SAN says of a move that does not castle.
struct PieceMove {
    piece: Piece,
    /// The squares that the piece may come from, given any file or rank that the text names.
    sources: BitBoard,
    /// Whether the text has a sign for a capture.
    is_marked_capture: bool,
    to: Square,
    promotion: Option<Piece>,
}

/// Writes a legal move in SAN.
pub fn write(board: &Board, mv: BoardMove) -> String {
    let mut text = if is_castling(board, mv) {
        match Wing::of_castling(mv) {
            Wing::Kingside => "O-O".to_owned(),
            Wing::Queenside => "O-O-O".to_owned(),
        }
    } else {
        write_piece_move(board, mv)
    };

    let next = after(board, mv);
    if in_check(&next) {
        text.push(if has_legal_move(&next) { '+' } else { '#' });
    }
    text
}

/// Writes a legal move that does not castle, without any sign for check.
fn write_piece_move(board: &Board, mv: BoardMove) -> String {
    let capital = |piece: Piece| char::from(piece).to_ascii_uppercase();
    let piece = board.piece_on(mv.from).unwrap_or(Piece::Pawn);

    let mut text = String::new();
    if piece != Piece::Pawn {
        text.push(capital(piece));
        text.push_str(&disambiguation(board, piece, mv));
    }
    if is_capture(board, mv) {
        if piece == Piece::Pawn {
            text.push(mv.from.file().into());
        }
        text.push('x');
    }
    text.push_str(&mv.to.to_string());
    if let Some(promoted) = mv.promotion {
        text.push('=');
        text.push(capital(promoted));
    }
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
    match parse(strip_suffixes(text)) {
        Some(San::Castle(wing)) => find_castling(board, wing, text),
        Some(San::Normal(written)) => find_piece_move(board, &written, text),
        None => Err(Error::input(format!("`{text}` is not a chess move"))
            .help("write UCI, as in g1f3 or e7e8q, or SAN, as in Nf3, e8=Q or O-O")),
    }
}

/// The move that castles on `wing`, if it is legal. `text` is the move as it was written.
fn find_castling(board: &Board, wing: Wing, text: &str) -> Result<BoardMove> {
    let side = board.side_to_move();
    if let Some(rook) = wing.castling_right(board, side) {
        let king = board.king(side);
        let mv = BoardMove { from: king, to: Square::new(rook, king.rank()), promotion: None };
        if board.is_legal(mv) {
            return Ok(mv);
        }
    }
    Err(illegal(text, &format!("{} cannot castle on that side", colour_name(side))))
}

/// The one legal move that fits `written`, which was parsed from `text`.
fn find_piece_move(board: &Board, written: &PieceMove, text: &str) -> Result<BoardMove> {
    let side = board.side_to_move();
    let name = piece_name(written.piece);
    let to = written.to;
    let pieces = board.colored_pieces(side, written.piece) & written.sources;
    let legal_moves_with = |promotion| {
        let moves = pieces.iter().map(move |from| BoardMove { from, to, promotion });
        moves.filter(|&mv| !is_castling(board, mv) && board.is_legal(mv))
    };

    let mut matching = legal_moves_with(written.promotion);
    let Some(mv) = matching.next() else {
        if let Some(promoting) = legal_moves_with(Some(Piece::Queen)).next() {
            return Err(illegal(text, "the pawn must promote")
                .help(format!("name the piece, as in {}", write(board, promoting))));
        }
        let reason = format!("{} is to move and has no such {name} move", colour_name(side));
        return Err(illegal(text, &reason));
    };
    if let Some(other) = matching.next() {
        let message = format!("{text} is ambiguous: more than one {name} can go to {to}");
        let help = format!("say which, as in {} or {}", write(board, mv), write(board, other));
        return Err(Error::input(message).help(help));
    }
    if written.is_marked_capture && !is_capture(board, mv) {
        return Err(illegal(text, &format!("there is nothing to capture on {to}")));
    }
    Ok(mv)
}

fn illegal(text: &str, reason: &str) -> Error {
    Error::input(format!("{text} is illegal: {reason}"))
        .help("check this move and the ones before it")
}

/// Parses SAN that has no suffixes.
fn parse(text: &str) -> Option<San> {
    match text {
        "O-O" | "0-0" | "o-o" => Some(San::Castle(Wing::Kingside)),
        "O-O-O" | "0-0-0" | "o-o-o" => Some(San::Castle(Wing::Queenside)),
        _ => parse_piece_move(text).map(San::Normal),
    }
}

/// Parses from the end, because the target square is required and all that precedes it is optional.
fn parse_piece_move(text: &str) -> Option<PieceMove> {
    let read_file = |letter: u8| File::try_from(char::from(letter)).ok();
    let read_rank = |digit: u8| Rank::try_from(char::from(digit)).ok();
    let read_separator = |sign: u8| b"x:-".contains(&sign).then_some(sign);

    let mut rest = text.as_bytes();
    let promotion = pop_if(&mut rest, promotion);
    if promotion.is_some() {
        rest = rest.strip_suffix(b"=").unwrap_or(rest);
    }
    let to_rank = pop_if(&mut rest, read_rank)?;
    let to_file = pop_if(&mut rest, read_file)?;
    let separator = pop_if(&mut rest, read_separator);
    let from_rank = pop_if(&mut rest, read_rank);
    let from_file = pop_if(&mut rest, read_file);
    let piece = match *rest {
        [] => Piece::Pawn,
        [letter @ b'A'..=b'Z'] => Piece::try_from(char::from(letter.to_ascii_lowercase())).ok()?,
        _ => return None,
    };

    let source_files = match from_file {
        Some(file) => file.bitboard(),
        // A pawn that names no file moves straight ahead.
        None if piece == Piece::Pawn => to_file.bitboard(),
        None => BitBoard::FULL,
    };
    let source_ranks = from_rank.map_or(BitBoard::FULL, Rank::bitboard);
    Some(PieceMove {
        piece,
        sources: source_files & source_ranks,
        is_marked_capture: matches!(separator, Some(b'x' | b':')),
        to: Square::new(to_file, to_rank),
        promotion,
    })
}

/// If `read` accepts the last byte, removes the byte and returns its value.
fn pop_if<T>(bytes: &mut &[u8], read: impl Fn(u8) -> Option<T>) -> Option<T> {
    let (&last, rest) = bytes.split_last()?;
    let value = read(last)?;
    *bytes = rest;
    Some(value)
}
