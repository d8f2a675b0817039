//! Reads and writes positions in FEN.

use super::board::Board;
use super::geometry::{
    FILES, OFF_BOARD, Point, RANKS, across_river, file, in_a_palace, point, relative_rank,
};
use super::notation::point_name;
use super::piece::{Kind, colour_name};
use crate::error::{Error, Result};
use crate::game_api::Seat;
use crate::games::placement::{self, impossible, read_counters};
use crate::text::span_of;

pub const START: &str = "rnbakabnr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RNBAKABNR w - - 0 1";

/// The contents of a FEN.
pub struct Fen {
    pub board: Board,
    pub halfmove_clock: u32,
    pub move_number: u32,
}

pub fn write(board: &Board, halfmove_clock: u32, move_number: u32) -> String {
    let letters_of = |rank| (0..FILES).map(move |file| board.at(point(file, rank)).letter());
    let placement = placement::write((0..RANKS).rev().map(letters_of));
    let side = match board.turn {
        Seat::First => 'w',
        Seat::Second => 'b',
    };
    format!("{placement} {side} - - {halfmove_clock} {move_number}")
}

/// Reads a FEN. Refuses a position whose pieces could not stand where they do in any game.
pub fn read(text: &str) -> Result<Fen> {
    let field_error = |field: &str, message: String| {
        let example = format!("a xiangqi FEN looks like {START}");
        Error::input(message).help(example).at(span_of(field, text))
    };
    let mut fields = text.split_whitespace().peekable();

    let Some(placement) = fields.next() else {
        return Err(field_error(text, "the FEN is empty".into()));
    };
    let rows: Vec<&str> = placement.split('/').collect();
    if rows.len() != usize::from(RANKS) {
        let message = format!("the FEN needs 10 ranks and has {}", rows.len());
        return Err(field_error(placement, message));
    }

    let turn = match fields.next() {
        Some("w" | "r" | "W" | "R") => Seat::First,
        Some("b" | "B") => Seat::Second,
        Some(side) => {
            return Err(field_error(side, format!("`{side}` is not a side to move: use w or b")));
        }
        None => {
            return Err(field_error(placement, "the FEN has no side to move: add w or b".into()));
        }
    };

    let mut board = Board::empty(turn);
    for (row, rank) in rows.into_iter().zip((0..RANKS).rev()) {
        read_rank(&mut board, row, rank).map_err(|error| error.inside(span_of(row, text)))?;
    }
    check_generals(&board).map_err(|error| error.at(span_of(placement, text)))?;

    // Chess's fields for castling and en passant are dashes in xiangqi, and may be left out.
    fields.next_if_eq(&"-");
    fields.next_if_eq(&"-");
    let [halfmove_clock, move_number] = read_counters(fields, text)?;
    Ok(Fen { board, halfmove_clock, move_number })
}

/// Puts the pieces of one `row` of the placement on `rank`.
fn read_rank(board: &mut Board, row: &str, rank: u8) -> Result<()> {
    let width_of = |symbol: char| symbol.to_digit(10).map_or(1, |gap| gap as usize);
    let width: usize = row.chars().map(width_of).sum();
    if width != usize::from(FILES) {
        return Err(Error::input(format!("rank {rank} needs 9 points and has {width}"))
            .help("its letters and digits must add up to 9"));
    }

    let mut file = 0;
    for (offset, symbol) in row.char_indices() {
        let is_gap = matches!(symbol, '1'..='9');
        if !is_gap {
            let span = offset..offset + symbol.len_utf8();
            place(board, symbol, point(file, rank)).map_err(|error| error.at(span))?;
        }
        file += width_of(symbol) as u8;
    }
    Ok(())
}

/// Reads a piece's letter in either case. Some programs write `h` for a horse and `e` for an
/// elephant.
fn read_kind(letter: char) -> Option<Kind> {
    match letter.to_ascii_lowercase() {
        'h' => Some(Kind::Horse),
        'e' => Some(Kind::Elephant),
        lower => Kind::ALL.into_iter().find(|kind| kind.letter() == lower),
    }
}

/// Puts the piece that `letter` names on `point`, unless no game could bring it there.
fn place(board: &mut Board, letter: char, point: Point) -> Result<()> {
    let Some(kind) = read_kind(letter) else {
        return Err(Error::input(format!("`{letter}` is not a xiangqi piece"))
            .help("use K A B N R C P for Red, and lower case for Black"));
    };
    let seat = if letter.is_ascii_uppercase() { Seat::First } else { Seat::Second };
    let side = colour_name(seat);
    let name = kind.name();

    if !can_reach(seat, kind, point) {
        let message = format!("{side}'s {name} can never stand on {}", point_name(point));
        let help = "a FEN starts at Black's back rank, and Red is in capitals";
        return Err(impossible(message, help));
    }
    if kind == Kind::Soldier && doubles_a_soldier(board, seat, point) {
        let message = format!("{side} has two soldiers on one file before the river");
        return Err(impossible(message, "remove one"));
    }
    if !board.add(seat, kind, point) {
        let message = format!("{side} has too many {name}s");
        return Err(impossible(message, &format!("a side has at most {}", kind.slots().len())));
    }
    Ok(())
}

/// Whether a piece can ever get to `point` by its moves.
fn can_reach(seat: Seat, kind: Kind, point: Point) -> bool {
    let file = file(point);
    let rank = relative_rank(seat, point);
    match kind {
        Kind::General => in_a_palace(point) && rank <= 2,
        Kind::Advisor => matches!((file, rank), (3 | 5, 0 | 2) | (4, 1)),
        Kind::Elephant => matches!((file, rank), (2 | 6, 0 | 4) | (0 | 4 | 8, 2)),
        Kind::Soldier => across_river(seat, point) || (rank >= 3 && file.is_multiple_of(2)),
        Kind::Chariot | Kind::Cannon | Kind::Horse => true,
    }
}

/// Whether a soldier on `point` would share its file with another of its side before the river,
/// where soldiers cannot change files.
fn doubles_a_soldier(board: &Board, seat: Seat, point: Point) -> bool {
    !across_river(seat, point)
        && board
            .points_of(seat, Kind::Soldier)
            .any(|other| file(other) == file(point) && !across_river(seat, other))
}

/// Refuses a position that lacks a general, or in which the side to move could capture one.
fn check_generals(board: &Board) -> Result<()> {
    for seat in [Seat::First, Seat::Second] {
        if board.general(seat) == OFF_BOARD {
            return Err(impossible(format!("{} has no general", colour_name(seat)), "add one"));
        }
    }

    let seen_by_red = board.rays(board.general(Seat::First)).first;
    if seen_by_red.contains(&board.general(Seat::Second)) {
        let message = "the generals face each other".to_owned();
        return Err(impossible(message, "move one, or put a piece between"));
    }

    let waiting = board.turn.other();
    if board.in_check(waiting) {
        let message = format!("{} is in check but is not to move", colour_name(waiting));
        return Err(impossible(message, "check the side to move"));
    }
    Ok(())
}
