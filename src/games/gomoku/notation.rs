//! Moves, the two ways to write a position, and the board drawn in text.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::board::{Board, MAX_SIZE, Point, coordinates, point};
use crate::error::{Error, Result};
use crate::game_api::{START, Seat};
use crate::text::span_of;

/// The point that a stone is put on. It reads and writes as a column and a row, such as `h8`:
/// letters from `a`, with `i` among them, and numbers from 1. `H8` is read too.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move(pub(super) Point);

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (x, y) = coordinates(self.0);
        write!(f, "{}{}", letter(x), y + 1)
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read_move(text, MAX_SIZE)
    }
}

fn letter(x: u8) -> char {
    char::from(b'a' + x)
}

/// Reads a point of a board of `size`.
pub fn read_move(text: &str, size: u8) -> Result<Move> {
    match text.as_bytes() {
        [column, row @ ..]
            if column.is_ascii_alphabetic()
                && !row.is_empty()
                && row.iter().all(u8::is_ascii_digit) =>
        {
            let x = column.to_ascii_lowercase() - b'a';
            let y = text[1..].parse::<u8>().ok().and_then(|row| row.checked_sub(1));
            let y = y.filter(|&y| x < size && y < size).ok_or_else(|| off_board(text, size))?;
            Ok(Move(point(x, y)))
        }
        _ => Err(Error::input(format!("`{text}` is not a point"))
            .help(format!("write a column and a row, as in c3: {}", valid_range(size)))),
    }
}

pub fn off_board(text: &str, size: u8) -> Error {
    Error::input(format!("`{text}` is off the {size}x{size} board"))
        .help(format!("use {}, or change the rules' `size`", valid_range(size)))
}

fn valid_range(size: u8) -> String {
    format!("columns a to {} and rows 1 to {size}", letter(size - 1))
}

/// A stone of a position, with its span in the text.
pub type Stone = (Move, Range<usize>);

/// Reads a position in `pos` form (`b7d6e6`) or `offset` form (`8,-3, 6,-4`).
pub fn read_stones(text: &str, size: u8) -> Result<Vec<Stone>> {
    match text.trim() {
        "" => Err(Error::input("the position is blank")
            .help(format!("list its stones, as in c3d4, or write `{START}` for the empty board"))),
        word if word.eq_ignore_ascii_case(START) => Ok(Vec::new()),
        rest if rest.starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c)) => {
            read_offsets(text, size)
        }
        _ => read_pos(text, size),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
}

fn read_pos(text: &str, size: u8) -> Result<Vec<Stone>> {
    let mut stones = Vec::new();
    for mut rest in words(text) {
        while !rest.is_empty() {
            let next = rest.char_indices().skip(1).find(|(_, c)| !c.is_ascii_digit());
            let name;
            (name, rest) = rest.split_at(next.map_or(rest.len(), |(at, _)| at));
            let span = span_of(name, text);
            stones.push((read_move(name, size).map_err(|error| error.at(span.clone()))?, span));
        }
    }
    Ok(stones)
}

fn read_offsets(text: &str, size: u8) -> Result<Vec<Stone>> {
    const FORMAT_HELP: &str = "write each stone as x,y from the centre, as in `0,0, 1,-2`";
    let centre = i64::from(size / 2);
    let coordinate = |word: &str| {
        let error = match word.parse::<i64>().map(|by| u8::try_from(by.saturating_add(centre))) {
            Ok(Ok(at)) if at < size => return Ok(at),
            Ok(_) => Error::input(format!("the offset {word} is off the {size}x{size} board"))
                .help(format!(
                    "use -{centre} to {}, or change the rules' `size`",
                    i64::from(size) - 1 - centre
                )),
            Err(_) => Error::input(format!("`{word}` is not an offset")).help(FORMAT_HELP),
        };
        Err(error.at(span_of(word, text)))
    };
    let (mut words, mut stones) = (words(text), Vec::new());
    while let Some(first) = words.next() {
        let (x, span) = (coordinate(first)?, span_of(first, text));
        let Some(second) = words.next() else {
            return Err(Error::input("the last stone has an x and no y")
                .help(FORMAT_HELP)
                .at(span));
        };
        stones.push((Move(point(x, coordinate(second)?)), span.start..span_of(second, text).end));
    }
    Ok(stones)
}

/// The board with row 1 at the bottom. Black is `X` and White is `O`.
pub fn diagram(board: &Board) -> String {
    let mut text = String::new();
    for y in (0..board.size()).rev() {
        text += &format!("{:2} ", y + 1);
        for x in 0..board.size() {
            text += match board.at(point(x, y)) {
                Some(Seat::First) => " X",
                Some(Seat::Second) => " O",
                None => " .",
            };
        }
        text.push('\n');
    }
    text += "   ";
    text.extend((0..board.size()).flat_map(|x| [' ', letter(x)]));
    text
}
