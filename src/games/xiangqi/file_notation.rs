//! Reads moves in Chinese notation (`炮二平五`) and in WXF (`C2.5`), which has the same four parts:
//! a piece, which one of its kind, a direction and a number. Each side counts files from its right.

use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;

use super::Move;
use super::board::Board;
use super::geometry::{FILES, Point, RANKS, file, point, relative_rank};
use super::piece::{Kind, colour_name};
use crate::error::{Error, Result};
use crate::game_api::Seat;
use crate::text::listed;

/// The most characters of a move, as in `前兵九平八`.
const MAX_CHARACTERS: usize = 5;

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

/// A move as it is written, before the position gives it a meaning.
pub struct FileMove {
    kind: Kind,
    file: Option<u8>,
    place: Option<Place>,
    /// 1 forwards, 0 sideways and -1 backwards.
    direction: i8,
    /// The ranks that it moves along a file, or else the file that it goes to.
    number: u8,
}

impl FileMove {
    pub fn parse(text: &str) -> Option<Self> {
        // NFKC turns full-width digits, letters and signs into ASCII.
        let characters = Vec::from_iter(text.nfkc().take(MAX_CHARACTERS + 1));
        let [ref mover @ .., towards, last] = characters[..] else { return None };
        let place_or_nth = |c| read_place(c).or(read_digit(c).map(Place::Nth));
        let (kind, file, place) = match *mover {
            [a, b] => match (read_kind(a), read_kind(b), read_digit(b)) {
                (Some(kind), _, Some(file)) => (kind, Some(file), None),
                // ElephantEye writes the first to the fifth soldier as `Pa` to `Pe`.
                (Some(Kind::Soldier), ..) if matches!(b, 'a'..='e') => {
                    (Kind::Soldier, None, Some(Place::Nth(b as u8 - b'a' + 1)))
                }
                (Some(kind), ..) => (kind, None, Some(read_place(b)?)),
                (None, Some(kind), _) => (kind, None, Some(place_or_nth(a)?)),
                (None, None, file) => (Kind::Soldier, Some(file?), Some(place_or_nth(a)?)),
            },
            [a, b, c] => (read_kind(b)?, Some(read_digit(c)?), Some(place_or_nth(a)?)),
            _ => return None,
        };
        let direction = match towards {
            '进' | '進' | '+' => 1,
            '平' | '.' | '=' => 0,
            '退' | '-' | '−' | '–' => -1,
            _ => return None,
        };
        Some(Self { kind, file, place, direction, number: read_digit(last)? })
    }

    /// The move that this names on `board`. If several pieces fit, it is the one whose move is
    /// legal. A move that only one piece fits is returned even if illegal, for the referee to say
    /// why.
    pub fn resolve(&self, text: &str, board: &Board, legal: &[u16]) -> Result<Move> {
        let sources = self.sources(board);
        let to_move = |&from: &Point| Some(Move::new(from, self.target(board.turn, from)?));
        let mut moves = Vec::from_iter(sources.iter().filter_map(to_move));
        if moves.len() > 1 {
            moves.retain(|mv| legal.contains(&mv.0));
        }
        let (side, piece) = (colour_name(board.turn), self.kind.name());
        let problem = match moves[..] {
            [mv] => return Ok(mv),
            [] if sources.is_empty() => format!("{side} is to move and has no such {piece}"),
            [] => format!("{side}'s {piece} cannot go there"),
            _ => {
                let moves = listed(moves.iter().map(Move::to_string));
                return Err(Error::input(format!("`{text}` is ambiguous: it fits {moves}")).help(
                    "say which piece moves, as in 前车进一 or R++1, or write the move in ICCS",
                ));
            }
        };
        Err(Error::input(format!("`{text}` is illegal: {problem}"))
            .help("each side counts the files from 1 to 9 from its own right"))
    }

    /// The points of the pieces that it could mean.
    fn sources(&self, board: &Board) -> Vec<Point> {
        let seat = board.turn;
        let mut points = Vec::from_iter(board.points_of(seat, self.kind));
        points.retain(|&at| self.file.is_none_or(|number| number == file_number(seat, at)));
        let Some(place) = self.place else { return points };
        points.sort_by_key(|&at| (file_number(seat, at), Reverse(relative_rank(seat, at))));
        let files = points.chunk_by(|&a, &b| file(a) == file(b)).filter(|file| file.len() > 1);
        match place {
            Place::Front => files.map(|file| file[0]).collect(),
            Place::Middle => {
                files.filter(|file| file.len() % 2 == 1).map(|file| file[file.len() / 2]).collect()
            }
            Place::Rear => files.map(|file| file[file.len() - 1]).collect(),
            Place::Nth(nth) => Vec::from_iter(files.flatten().copied().nth(usize::from(nth) - 1)),
        }
    }

    /// Where the piece on `from` would go, if that is on the board.
    fn target(&self, seat: Seat, from: Point) -> Option<Point> {
        let own_file = file_number(seat, from);
        let (to_file, ranks) = match (self.kind, own_file.abs_diff(self.number)) {
            (Kind::Advisor, 1) | (Kind::Horse, 2) => (self.number, 1),
            (Kind::Elephant, 2) | (Kind::Horse, 1) => (self.number, 2),
            (Kind::Advisor | Kind::Elephant | Kind::Horse, _) => return None,
            _ if self.direction == 0 => (self.number, 0),
            _ => (own_file, self.number as i8),
        };
        let rank = relative_rank(seat, from).checked_add_signed(self.direction * ranks)?;
        let is_a_move = rank < RANKS && (self.direction == 0) == (ranks == 0);
        let to = is_a_move.then(|| match seat {
            Seat::First => point(FILES - to_file, rank),
            Seat::Second => point(to_file - 1, RANKS - 1 - rank),
        });
        to.filter(|&to| to != from)
    }
}

/// The file of `at`, from 1 at the right of `seat`.
fn file_number(seat: Seat, at: Point) -> u8 {
    match seat {
        Seat::First => FILES - file(at),
        Seat::Second => file(at) + 1,
    }
}

/// Either side's character is accepted for both, since records often mix them.
fn read_kind(c: char) -> Option<Kind> {
    // In the order of `Kind::ALL`.
    const NAMES: [&str; 7] =
        ["R车車俥伡", "C炮砲包", "HN马馬傌㐷", "EB相象", "A仕士", "K帅帥将將", "P兵卒"];
    NAMES.iter().position(|names| names.contains(c.to_ascii_uppercase())).map(|at| Kind::ALL[at])
}

fn read_digit(c: char) -> Option<u8> {
    let find = |digits: &str| digits.chars().position(|digit| digit == c);
    find("123456789").or_else(|| find("一二三四五六七八九")).map(|at| at as u8 + 1)
}

fn read_place(c: char) -> Option<Place> {
    match c {
        '前' | '+' => Some(Place::Front),
        '中' | '.' | '=' => Some(Place::Middle),
        '后' | '後' | '-' | '−' | '–' => Some(Place::Rear),
        _ => None,
    }
}
