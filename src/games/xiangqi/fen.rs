//! Positions in FEN.

use super::board::Board;
use super::geometry::{
    FILES, Point, RANKS, across_river, file, in_a_palace, point, rank, relative_rank,
};
use super::notation::point_name;
use super::piece::{Kind, Piece, colour_name};
use crate::error::{Error, Result};
use crate::game_api::Seat;
use crate::games::placement::{self, impossible, read_counters};
use crate::text::span_of;

pub const START: &str = "rnbakabnr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RNBAKABNR w - - 0 1";

/// The letters of [`Kind::ALL`].
const LETTERS: [char; 7] = ['r', 'c', 'n', 'b', 'a', 'k', 'p'];

/// The contents of a FEN.
pub struct Fen {
    pub board: Board,
    pub halfmove_clock: u32,
    pub move_number: u32,
}

/// A piece's letter, a capital for Red.
pub fn letter(piece: Piece) -> Option<char> {
    let letter = LETTERS[piece.kind() as usize];
    let is_red = piece.belongs_to(Seat::First);
    (piece != Piece::NONE).then(|| if is_red { letter.to_ascii_uppercase() } else { letter })
}

pub fn write(board: &Board, halfmove_clock: u32, move_number: u32) -> String {
    let row = |rank| (0..FILES).map(move |file| letter(board.at(point(file, rank))));
    let text = placement::write((0..RANKS).rev().map(row));
    format!("{text} {} - - {halfmove_clock} {move_number}", ['w', 'b'][board.turn.index()])
}

/// Reads a FEN. Refuses a position whose pieces could not stand where they do in any game.
pub fn read(text: &str) -> Result<Fen> {
    let field_error = |field: &str, message: String| {
        let example = format!("a xiangqi FEN looks like {START}");
        Error::input(message).help(example).at(span_of(field, text))
    };
    let mut fields = text.split_whitespace().peekable();
    let placement = fields.next().ok_or_else(|| field_error(text, "the FEN is empty".into()))?;
    let ranks: Vec<&str> = placement.split('/').collect();
    if ranks.len() != usize::from(RANKS) {
        return Err(field_error(
            placement,
            format!("the FEN needs 10 ranks and has {}", ranks.len()),
        ));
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
    for (row, rank) in ranks.into_iter().zip((0..RANKS).rev()) {
        read_rank(&mut board, row, rank).map_err(|error| error.inside(span_of(row, text)))?;
    }
    check_generals(&board).map_err(|error| error.at(span_of(placement, text)))?;
    for _ in 0..2 {
        fields.next_if_eq(&"-");
    }
    let [halfmove_clock, move_number] = read_counters(fields, text)?;
    Ok(Fen { board, halfmove_clock, move_number })
}

fn read_rank(board: &mut Board, row: &str, rank: u8) -> Result<()> {
    let width = |c: char| c.to_digit(10).map_or(1, |gap| gap as usize);
    let total: usize = row.chars().map(width).sum();
    if total != usize::from(FILES) {
        return Err(Error::input(format!("rank {rank} needs 9 points and has {total}"))
            .help("its letters and digits must add up to 9"));
    }
    let mut file = 0;
    for (at, c) in row.char_indices() {
        if !matches!(c, '1'..='9') {
            place(board, c, point(file, rank)).map_err(|error| error.at(at..at + c.len_utf8()))?;
        }
        file += width(c) as u8;
    }
    Ok(())
}

fn place(board: &mut Board, letter: char, at: Point) -> Result<()> {
    let kind = match letter.to_ascii_lowercase() {
        'h' => Kind::Horse,
        'e' => Kind::Elephant,
        lower => match LETTERS.iter().position(|&known| known == lower) {
            Some(index) => Kind::ALL[index],
            None => {
                return Err(Error::input(format!("`{letter}` is not a xiangqi piece"))
                    .help("use K A B N R C P for Red, and lower case for Black"));
            }
        },
    };
    let seat = if letter.is_ascii_uppercase() { Seat::First } else { Seat::Second };
    let (side, name) = (colour_name(seat), kind.name());
    let before_river = |soldier: Point| file(soldier) == file(at) && !across_river(seat, soldier);
    if !can_reach(seat, kind, at) {
        let message = format!("{side}'s {name} can never stand on {}", point_name(at));
        Err(impossible(message, "a FEN starts at Black's back rank, and Red is in capitals"))
    } else if kind == Kind::Soldier
        && before_river(at)
        && board.points_of(seat, kind).any(before_river)
    {
        let message = format!("{side} has two soldiers on one file before the river");
        Err(impossible(message, "remove one"))
    } else if !board.add(seat, kind, at) {
        let message = format!("{side} has too many {name}s");
        Err(impossible(message, &format!("a side has at most {}", kind.slots().len())))
    } else {
        Ok(())
    }
}

fn can_reach(seat: Seat, kind: Kind, at: Point) -> bool {
    let (file, relative_rank) = (file(at), relative_rank(seat, at));
    match kind {
        Kind::General => in_a_palace(at) && relative_rank <= 2,
        Kind::Advisor => matches!((file, relative_rank), (3 | 5, 0 | 2) | (4, 1)),
        Kind::Elephant => matches!((file, relative_rank), (2 | 6, 0 | 4) | (0 | 4 | 8, 2)),
        Kind::Soldier => across_river(seat, at) || (relative_rank >= 3 && file % 2 == 0),
        Kind::Chariot | Kind::Cannon | Kind::Horse => true,
    }
}

fn check_generals(board: &Board) -> Result<()> {
    for seat in [Seat::First, Seat::Second] {
        if rank(board.general(seat)) >= RANKS {
            return Err(impossible(format!("{} has no general", colour_name(seat)), "add one"));
        }
    }
    let waiting = board.turn.other();
    if board.rays(board.general(Seat::First)).first.contains(&board.general(Seat::Second)) {
        Err(impossible("the generals face each other".into(), "move one, or put a piece between"))
    } else if board.in_check(waiting) {
        let message = format!("{} is in check but is not to move", colour_name(waiting));
        Err(impossible(message, "check the side to move"))
    } else {
        Ok(())
    }
}
