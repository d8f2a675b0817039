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
    let digits = text.strip_prefix(|symbol: char| symbol.is_ascii_alphabetic()).unwrap_or("");
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Error::input(format!("`{text}` is not a point"))
            .help(format!("write a column and a row, as in c3: {}", valid_range(size))));
    }

    let x = text.as_bytes()[0].to_ascii_lowercase() - b'a';
    match digits.parse::<u8>() {
        Ok(row) if x < size && (1..=size).contains(&row) => Ok(Move(point(x, row - 1))),
        _ => Err(off_board(text, size)),
    }
}

/// The error for a point that a board of `size` does not have.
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
    let trimmed = text.trim();
    if trimmed.is_empty() {
        return Err(Error::input("the position is blank")
            .help(format!("list its stones, as in c3d4, or write `{START}` for the empty board")));
    }

    if trimmed.eq_ignore_ascii_case(START) {
        Ok(Vec::new())
    } else if trimmed.starts_with(|symbol| matches!(symbol, '0'..='9' | '+' | '-')) {
        read_offset_form(text, size)
    } else {
        read_pos_form(text, size)
    }
}

/// The parts of `text` between commas and spaces.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_separator = |symbol: char| symbol == ',' || symbol.is_whitespace();
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Reads points such as `b7d6e6`, with or without separators between them.
fn read_pos_form(text: &str, size: u8) -> Result<Vec<Stone>> {
    let mut stones = Vec::new();
    for mut rest in words(text) {
        while !rest.is_empty() {
            let name = first_point_name(rest);
            let span = span_of(name, text);
            let mv = read_move(name, size).map_err(|error| error.at(span.clone()))?;
            stones.push((mv, span));
            rest = &rest[name.len()..];
        }
    }
    Ok(stones)
}

/// The first character of `text`, and the digits that follow it.
fn first_point_name(text: &str) -> &str {
    match text.char_indices().skip(1).find(|(_, symbol)| !symbol.is_ascii_digit()) {
        Some((end, _)) => &text[..end],
        None => text,
    }
}

const OFFSET_HELP: &str = "write each stone as x,y from the centre, as in `0,0, 1,-2`";

/// Reads pairs of offsets from the centre, such as `8,-3, 6,-4`.
fn read_offset_form(text: &str, size: u8) -> Result<Vec<Stone>> {
    let coordinate = |word| read_offset(word, size).map_err(|error| error.at(span_of(word, text)));
    let mut stones = Vec::new();
    let mut words = words(text);
    while let Some(x_word) = words.next() {
        let x = coordinate(x_word)?;
        let Some(y_word) = words.next() else {
            let error = Error::input("the last stone has an x and no y").help(OFFSET_HELP);
            return Err(error.at(span_of(x_word, text)));
        };
        let y = coordinate(y_word)?;

        let span = span_of(x_word, text).start..span_of(y_word, text).end;
        stones.push((Move(point(x, y)), span));
    }
    Ok(stones)
}

/// Reads an offset from the centre, and returns it as a coordinate counted from 0.
fn read_offset(word: &str, size: u8) -> Result<u8> {
    let Ok(offset) = word.parse::<i64>() else {
        return Err(Error::input(format!("`{word}` is not an offset")).help(OFFSET_HELP));
    };
    let centre = i64::from(size / 2);
    let greatest = i64::from(size) - 1 - centre;
    if !(-centre..=greatest).contains(&offset) {
        return Err(Error::input(format!("the offset {word} is off the {size}x{size} board"))
            .help(format!("use -{centre} to {greatest}, or change the rules' `size`")));
    }
    Ok((centre + offset) as u8)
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
    for x in 0..board.size() {
        text.push(' ');
        text.push(letter(x));
    }
    text
}
