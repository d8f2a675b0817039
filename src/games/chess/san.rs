//! Moves in standard algebraic notation.

use cozy_chess::{BitBoard, Board, File, Piece, Rank, Square};

use super::board::{Step, after, can_move, captures, castles, colour, in_check, piece_name};
use super::notation::promotion;
use crate::error::{Error, Result};

/// What a word of SAN says, before the board is consulted.
enum San {
    Castle { short: bool },
    Plain { piece: Piece, from: BitBoard, capture: bool, to: Square, promotion: Option<Piece> },
}

/// A legal step in SAN.
pub fn write(board: &Board, step: Step) -> String {
    let capital = |piece: Piece| char::from(piece).to_ascii_uppercase();
    let mut text = String::new();
    if castles(board, step) {
        text.push_str(if step.to > step.from { "O-O" } else { "O-O-O" });
    } else {
        match board.piece_on(step.from) {
            Some(Piece::Pawn) | None => {
                text.extend(captures(board, step).then(|| char::from(step.from.file())));
            }
            Some(piece) => {
                text.push(capital(piece));
                text.push_str(&distinction(board, piece, step));
            }
        }
        text.extend(captures(board, step).then_some('x'));
        text.push_str(&step.to.to_string());
        text.extend(step.promotion.into_iter().flat_map(|piece| ['=', capital(piece)]));
    }
    let next = after(board, step);
    text.extend(in_check(&next).then(|| if can_move(&next) { '+' } else { '#' }));
    text
}

/// As little of the source square as tells the mover from its like that could go there too.
fn distinction(board: &Board, piece: Piece, step: Step) -> String {
    let alike = board.colored_pieces(board.side_to_move(), piece) ^ step.from.bitboard();
    let rivals: BitBoard =
        alike.iter().filter(|&from| board.is_legal(Step { from, ..step })).collect();
    if rivals.is_empty() {
        String::new()
    } else if rivals.is_disjoint(step.from.file().bitboard()) {
        step.from.file().to_string()
    } else if rivals.is_disjoint(step.from.rank().bitboard()) {
        step.from.rank().to_string()
    } else {
        step.from.to_string()
    }
}

/// A word without its marks of check, en passant and merit, which identify no move.
pub fn bare(text: &str) -> &str {
    let marks = ['+', '#', '!', '?'];
    text.trim_end_matches(marks).trim_end_matches("e.p.").trim_end_matches(marks)
}

/// The one legal step that `text` describes.
pub fn read(board: &Board, text: &str) -> Result<Step> {
    let san = parse(bare(text)).ok_or_else(|| {
        Error::input(format!("`{text}` is not a chess move"))
            .help("write UCI, as in g1f3 or e7e8q, or SAN, as in Nf3, e8=Q or O-O")
    })?;
    let side = board.side_to_move();
    let illegal = |reason: String| {
        Error::input(format!("{text} is illegal: {reason}"))
            .help("check this move and the ones before it")
    };
    let (piece, from, capture, to, promotion) = match san {
        San::Plain { piece, from, capture, to, promotion } => (piece, from, capture, to, promotion),
        San::Castle { short } => {
            let (rights, from) = (board.castle_rights(side), board.king(side));
            let rook = if short { rights.short } else { rights.long };
            return rook
                .map(|file| Step { from, to: Square::new(file, from.rank()), promotion: None })
                .filter(|&step| board.is_legal(step))
                .ok_or_else(|| illegal(format!("{} cannot castle on that side", colour(side))));
        }
    };
    let (name, pieces) = (piece_name(piece), board.colored_pieces(side, piece) & from);
    let steps = |promotion| {
        let steps = pieces.iter().map(move |from| Step { from, to, promotion });
        steps.filter(|&step| !castles(board, step) && board.is_legal(step))
    };
    let mut fitting = steps(promotion);
    match (fitting.next(), fitting.next()) {
        (Some(step), None) if capture && !captures(board, step) => {
            Err(illegal(format!("there is nothing to capture on {to}")))
        }
        (Some(step), None) => Ok(step),
        (Some(one), Some(other)) => {
            let [one, other] = [one, other].map(|step| write(board, step));
            Err(Error::input(format!("{text} is ambiguous: more than one {name} can go to {to}"))
                .help(format!("say which, as in {one} or {other}")))
        }
        (None, _) => Err(match steps(Some(Piece::Queen)).next() {
            Some(step) => illegal("the pawn must promote".into())
                .help(format!("name the piece, as in {}", write(board, step))),
            None => illegal(format!("{} is to move and has no such {name} move", colour(side))),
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
    // The word is taken apart from its end, where the parts that must be there are.
    let rest = &mut text.as_bytes();
    let promotion = take(rest, promotion);
    if promotion.is_some() {
        take(rest, |sign| (sign == b'=').then_some(()));
    }
    let to_rank = take(rest, rank)?;
    let to = Square::new(take(rest, file)?, to_rank);
    let capture = take(rest, |sign| b"x:-".contains(&sign).then_some(sign != b'-')) == Some(true);
    let (from_rank, from_file) = (take(rest, rank), take(rest, file));
    let piece = match **rest {
        [] => Piece::Pawn,
        [letter @ b'A'..=b'Z'] => Piece::try_from(char::from(letter.to_ascii_lowercase())).ok()?,
        _ => return None,
    };
    let from_file = from_file.or((piece == Piece::Pawn).then_some(to.file()));
    let from = from_file.map_or(BitBoard::FULL, File::bitboard)
        & from_rank.map_or(BitBoard::FULL, Rank::bitboard);
    Some(San::Plain { piece, from, capture, to, promotion })
}

/// Removes the last byte if `read` makes something of it.
fn take<T>(bytes: &mut &[u8], read: impl Fn(u8) -> Option<T>) -> Option<T> {
    let (&last, rest) = bytes.split_last()?;
    let value = read(last)?;
    *bytes = rest;
    Some(value)
}
