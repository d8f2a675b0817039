//! Reads moves in Chinese notation (`炮二平五`) and in WXF (`C2.5`), which has the same four parts:
//! a piece, which one of its kind, a direction and a number. Each side counts files from its right.

use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;

use super::board::Board;
use super::geometry::{FILES, Point, RANKS, file, point, relative_rank};
use super::moves::Move;
use super::piece::{Kind, colour_name};
use crate::error::{Error, Result};
use crate::game_api::Seat;
use crate::text::listed;

/// The most characters of a move, as in `前兵九平八`.
const MAX_CHARACTERS: usize = 5;

/// A move as it is written, before the position gives it a meaning.
pub struct FileMove {
    mover: Mover,
    direction: Direction,
    /// How many ranks the piece goes, if it moves along a file. Otherwise the file that it goes to.
    number: u8,
}

/// The first part of a move, which says which piece moves.
struct Mover {
    kind: Kind,
    /// The number of the piece's file.
    file: Option<u8>,
    place: Option<Place>,
}

/// Which of several pieces of one kind on a file.
#[derive(Clone, Copy)]
enum Place {
    Front,
    Middle,
    Rear,
    /// From the front, starting at 1. Without a file, the count goes on through each file that has
    /// several, from the mover's right.
    Nth(u8),
}

/// Which way a piece goes, as its own side sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forwards,
    Sideways,
    Backwards,
}

impl FileMove {
    pub fn parse(text: &str) -> Option<Self> {
        // NFKC turns full-width digits, letters and signs into ASCII.
        let symbols: Vec<char> = text.nfkc().take(MAX_CHARACTERS + 1).collect();
        let [ref mover @ .., direction, number] = symbols[..] else { return None };
        Some(Self {
            mover: Mover::parse(mover)?,
            direction: read_direction(direction)?,
            number: read_digit(number)?,
        })
    }

    /// The move that this names on `board`. If several pieces fit, it is the one whose move is
    /// legal. A move that only one piece fits is returned even if illegal, for the referee to say
    /// why.
    pub fn resolve(&self, text: &str, board: &Board, legal: &[u16]) -> Result<Move> {
        let sources = self.mover.points(board);
        let mut moves = Vec::new();
        for &from in &sources {
            if let Some(to) = self.target(board.turn, from) {
                moves.push(Move::new(from, to));
            }
        }
        if moves.len() > 1 {
            moves.retain(|mv| legal.contains(&mv.0));
        }

        match moves[..] {
            [mv] => Ok(mv),
            [] => {
                let side = colour_name(board.turn);
                let piece = self.mover.kind.name();
                let problem = if sources.is_empty() {
                    format!("{side} is to move and has no such {piece}")
                } else {
                    format!("{side}'s {piece} cannot go there")
                };
                Err(Error::input(format!("`{text}` is illegal: {problem}"))
                    .help("each side counts the files from 1 to 9 from its own right"))
            }
            _ => {
                let moves = listed(moves.iter().map(Move::to_string));
                let help =
                    "say which piece moves, as in 前车进一 or R++1, or write the move in ICCS";
                Err(Error::input(format!("`{text}` is ambiguous: it fits {moves}")).help(help))
            }
        }
    }

    /// Where the piece on `from` would go, if that is another point of the board.
    fn target(&self, seat: Seat, from: Point) -> Option<Point> {
        let from_file = file_number(seat, from);
        let from_rank = relative_rank(seat, from);
        let kind = self.mover.kind;
        let moves_diagonally = matches!(kind, Kind::Advisor | Kind::Elephant | Kind::Horse);

        if self.direction == Direction::Sideways {
            let is_possible = !moves_diagonally && self.number != from_file;
            return is_possible.then(|| point_for(seat, self.number, from_rank));
        }

        let to_file = if moves_diagonally { self.number } else { from_file };
        let ranks_moved = match (kind, from_file.abs_diff(to_file)) {
            _ if !moves_diagonally => self.number,
            (Kind::Advisor, 1) | (Kind::Horse, 2) => 1,
            (Kind::Elephant, 2) | (Kind::Horse, 1) => 2,
            _ => return None,
        };
        let to_rank = if self.direction == Direction::Forwards {
            from_rank + ranks_moved
        } else {
            from_rank.checked_sub(ranks_moved)?
        };
        (to_rank < RANKS).then(|| point_for(seat, to_file, to_rank))
    }
}

impl Mover {
    fn parse(symbols: &[char]) -> Option<Self> {
        match *symbols {
            [first, second] => match read_kind(first) {
                Some(kind) => Self::after_kind(kind, second),
                None => Self::after_place(read_place_or_number(first)?, second),
            },
            [place, kind, file] => Some(Self {
                kind: read_kind(kind)?,
                file: Some(read_digit(file)?),
                place: Some(read_place_or_number(place)?),
            }),
            _ => None,
        }
    }

    /// Reads the symbol after a piece's: a file, as in `炮二`, or a place, as in `R+`.
    fn after_kind(kind: Kind, symbol: char) -> Option<Self> {
        if let Some(file) = read_digit(symbol) {
            return Some(Self { kind, file: Some(file), place: None });
        }
        let place = match symbol {
            // ElephantEye writes the first to the fifth soldier as `Pa` to `Pe`.
            'a'..='e' if kind == Kind::Soldier => Place::Nth(symbol as u8 - b'a' + 1),
            _ => read_place(symbol)?,
        };
        Some(Self { kind, file: None, place: Some(place) })
    }

    /// Reads the symbol after a place's: a piece, as in `前车`, or a soldier's file, as in `前九`.
    fn after_place(place: Place, symbol: char) -> Option<Self> {
        if let Some(kind) = read_kind(symbol) {
            return Some(Self { kind, file: None, place: Some(place) });
        }
        let file = read_digit(symbol)?;
        Some(Self { kind: Kind::Soldier, file: Some(file), place: Some(place) })
    }

    /// The points of the pieces of the side to move that fit this description.
    fn points(&self, board: &Board) -> Vec<Point> {
        let seat = board.turn;
        let mut points: Vec<Point> = board.points_of(seat, self.kind).collect();
        if let Some(number) = self.file {
            points.retain(|&point| file_number(seat, point) == number);
        }
        let Some(place) = self.place else { return points };

        // A stack is two or more pieces on one file, the front one first.
        points
            .sort_by_key(|&point| (file_number(seat, point), Reverse(relative_rank(seat, point))));
        let by_file = points.chunk_by(|&one, &other| file(one) == file(other));
        let stacks = by_file.filter(|stack| stack.len() > 1);
        match place {
            Place::Front => stacks.map(|stack| stack[0]).collect(),
            Place::Middle => {
                let odd_stacks = stacks.filter(|stack| stack.len() % 2 == 1);
                odd_stacks.map(|stack| stack[stack.len() / 2]).collect()
            }
            Place::Rear => stacks.map(|stack| stack[stack.len() - 1]).collect(),
            Place::Nth(nth) => match stacks.flatten().nth(usize::from(nth) - 1) {
                Some(&point) => vec![point],
                None => Vec::new(),
            },
        }
    }
}

/// The number of the file of `point`, from 1 at the right of `seat`.
fn file_number(seat: Seat, point: Point) -> u8 {
    match seat {
        Seat::First => FILES - file(point),
        Seat::Second => file(point) + 1,
    }
}

/// The point that has this [`file_number`] and this [`relative_rank`] for `seat`.
fn point_for(seat: Seat, file_number: u8, relative_rank: u8) -> Point {
    match seat {
        Seat::First => point(FILES - file_number, relative_rank),
        Seat::Second => point(file_number - 1, RANKS - 1 - relative_rank),
    }
}

/// Reads a piece's symbol. Red's and Black's characters differ, but either is accepted for both
/// sides, since records often mix them.
fn read_kind(symbol: char) -> Option<Kind> {
    match symbol.to_ascii_uppercase() {
        'R' | '车' | '車' | '俥' | '伡' => Some(Kind::Chariot),
        'C' | '炮' | '砲' | '包' => Some(Kind::Cannon),
        'H' | 'N' | '马' | '馬' | '傌' | '㐷' => Some(Kind::Horse),
        'E' | 'B' | '相' | '象' => Some(Kind::Elephant),
        'A' | '仕' | '士' => Some(Kind::Advisor),
        'K' | '帅' | '帥' | '将' | '將' => Some(Kind::General),
        'P' | '兵' | '卒' => Some(Kind::Soldier),
        _ => None,
    }
}

/// Reads an Arabic or a Chinese numeral from 1 to 9.
fn read_digit(symbol: char) -> Option<u8> {
    for digits in ["123456789", "一二三四五六七八九"] {
        if let Some(index) = digits.chars().position(|digit| digit == symbol) {
            return Some(index as u8 + 1);
        }
    }
    None
}

fn read_direction(symbol: char) -> Option<Direction> {
    match symbol {
        '进' | '進' | '+' => Some(Direction::Forwards),
        '平' | '.' | '=' => Some(Direction::Sideways),
        '退' | '-' | '−' | '–' => Some(Direction::Backwards),
        _ => None,
    }
}

fn read_place(symbol: char) -> Option<Place> {
    match symbol {
        '前' | '+' => Some(Place::Front),
        '中' | '.' | '=' => Some(Place::Middle),
        '后' | '後' | '-' | '−' | '–' => Some(Place::Rear),
        _ => None,
    }
}

/// Reads a place that starts a move, where a numeral counts pieces from the front.
fn read_place_or_number(symbol: char) -> Option<Place> {
    match read_digit(symbol) {
        Some(nth) => Some(Place::Nth(nth)),
        None => read_place(symbol),
    }
}
