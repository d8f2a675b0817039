//! Turns a game of SGF into an opening.

use std::collections::BTreeMap;

use super::{GO, GOMOKU, Property, Record};
use crate::error::{Error, Result};
use crate::game_api::{PASS, RecordFormat, Referee, START, Seat, go_point_name, with_moves};

/// The largest board on which the point `tt` is a pass.
const LARGEST_WITHOUT_TT: u8 = 19;

/// The game that the openings are for.
pub struct Board<'a> {
    referee: &'a dyn Referee,
    /// SGF's number for the game.
    game: u8,
    size: u8,
    /// The stones that the rules give Black.
    handicap: usize,
}

/// A column from the left and a row from the bottom, both from 0.
type Point = [u8; 2];

/// A move of a record.
struct Move<'a> {
    seat: Seat,
    property: Property<'a>,
}

/// The start of a record's main line.
#[derive(Default)]
struct Line<'a> {
    /// The stones that are on the board before the first move.
    stones: BTreeMap<Point, Seat>,
    /// The side to move, if the record says which.
    to_move: Option<Seat>,
    moves: Vec<Move<'a>>,
}

impl<'a> Board<'a> {
    /// `None` if SGF has no records of the referee's game.
    pub fn of(referee: &'a dyn Referee) -> Option<Self> {
        let (game, size) = match referee.record_format()? {
            RecordFormat::GoSgf { size, .. } => (GO, size),
            RecordFormat::GomokuSgf { size, .. } => (GOMOKU, size),
            _ => return None,
        };
        let handicap = referee.protocols().first().map_or(0, |protocol| protocol.handicap);
        Some(Self { referee, game, size, handicap: handicap.into() })
    }

    /// The opening of `record`, cut to `plies` moves. It has been checked, but may end the game.
    pub fn opening(&self, record: &Record, plies: u32) -> Result<String> {
        self.check_board(record)?;
        let line = self.read_line(record, plies)?;
        let at_game = |error: Error| error.at(record.span.start..record.span.start + 2);
        let position = self.position(&line).map_err(at_game)?;
        let mut state = self.referee.set_up(&position).map_err(at_game)?;
        let stones_left = state.picture().cells.chars().filter(|&cell| cell != '.').count();
        if stones_left < line.stones.len() {
            let error = Error::input("a stone that this game sets up has no liberty");
            return Err(at_game(error.help("correct its `AB` and `AW`")));
        }

        let mut moves = Vec::new();
        for Move { seat, property } in line.moves {
            let place = |error| record.error_at(property, error);
            if state.turn() != seat {
                // Some programs leave passes out of their records of Go.
                if self.game != GO || (moves.is_empty() && self.handicap > 0) {
                    return Err(place(Error::input("this move is out of turn").help(
                        "check the record, and that `[rules]` are those that it was played by",
                    )));
                }
                moves.push(state.play(PASS).map_err(place)?);
            }
            let mv = self.move_text(property.raw).map_err(place)?;
            moves.push(state.play(&mv).map_err(place)?);
        }
        Ok(with_moves(&position, &moves.join(" ")))
    }

    /// Refuses a record of another game, or on another board.
    fn check_board(&self, record: &Record) -> Result<()> {
        if let Some(game) = record.get("GM")
            && game.text().parse() != Ok(self.game)
        {
            let error = Error::input("this record is of another game")
                .help(format!("use records with `GM[{}]`", self.game));
            return Err(record.error_at(game, error));
        }

        let stated = record.get("SZ");
        let usual = if self.game == GO { "19" } else { "15" };
        let size = stated.map_or(usual.to_owned(), |size| size.text());
        if size.split(':').all(|side| side.trim().parse() == Ok(self.size)) {
            return Ok(());
        }
        let message = format!("this game's board has the size {size:.20}, not {}", self.size);
        let error = Error::input(message).help("set `size` under [rules], or leave this game out");
        Err(match stated {
            Some(stated) => record.error_at(stated, error),
            None => error.at(record.span.start..record.span.start + 2),
        })
    }

    /// The stones that `record` sets up, and its first `plies` moves.
    fn read_line<'r>(&self, record: &Record<'r>, plies: u32) -> Result<Line<'r>> {
        let mut line = Line::default();
        for &property in &record.properties {
            let mover = [("B", Seat::First), ("W", Seat::Second)];
            let setter = [("AB", Some(Seat::First)), ("AW", Some(Seat::Second)), ("AE", None)];
            let is_cut = line.moves.len() == plies as usize;

            if let Some((_, seat)) = mover.into_iter().find(|(name, _)| property.is(name)) {
                if line.moves.is_empty() {
                    line.to_move = Some(seat);
                }
                if is_cut {
                    break;
                }
                line.moves.push(Move { seat, property });
            } else if !line.moves.is_empty() && is_cut {
                break;
            } else if let Some((_, stone)) = setter.into_iter().find(|(name, _)| property.is(name))
            {
                self.set_up(&mut line, property.raw, stone)
                    .map_err(|error| record.error_at(property, error))?;
            } else if property.is("PL") && line.moves.is_empty() {
                let is_white = property.raw.trim().starts_with(['W', 'w', '2']);
                line.to_move = Some(if is_white { Seat::Second } else { Seat::First });
            }
        }
        Ok(line)
    }

    /// Puts `stone` on the points of `value`: one point, or a rectangle such as `aa:cd`.
    fn set_up(&self, line: &mut Line, value: &str, stone: Option<Seat>) -> Result<()> {
        if value.trim().is_empty() {
            return Ok(());
        }
        if self.game != GO || !line.moves.is_empty() {
            return Err(Error::input("stones can be set up only in Go, before the first move")
                .help("give them as moves, or end the opening before them with `plies`"));
        }
        let (corner, opposite) = value.split_once(':').unwrap_or((value, value));
        let [left, top] = self.point(corner)?;
        let [right, bottom] = self.point(opposite)?;
        for column in left.min(right)..=left.max(right) {
            for row in top.min(bottom)..=top.max(bottom) {
                match stone {
                    Some(seat) => line.stones.insert([column, row], seat),
                    None => line.stones.remove(&[column, row]),
                };
            }
        }
        Ok(())
    }

    /// The position before the moves of `line`. In Go a position is a list of moves, so the stones
    /// are played in turn, and the side that has fewer of them passes first.
    fn position(&self, line: &Line) -> Result<String> {
        if line.stones.is_empty() && (self.handicap > 0 || self.game != GO) {
            return Ok(START.to_owned());
        }
        let [mut black, mut white] = [Seat::First, Seat::Second].map(|seat| {
            let own = line.stones.iter().filter(|(_, owner)| **owner == seat);
            own.map(|(&point, _)| self.name_of(point)).collect::<Vec<_>>()
        });
        let is_handicap = black.len() > 1 && white.is_empty();
        let to_move = line.to_move.unwrap_or(if is_handicap { Seat::Second } else { Seat::First });
        let fits_rules = is_handicap && black.len() == self.handicap && to_move == Seat::Second;
        if self.handicap > 0 && !fits_rules {
            let message =
                format!("this game does not begin with {} handicap stones", self.handicap);
            return Err(Error::input(message).help("change `handicap`, or leave this game out"));
        }

        // Black has had one more turn than White if White is to move.
        let extra_turn = to_move.index();
        let black_turns = black.len().max(white.len() + extra_turn);
        for (moves, turns) in [(&mut black, black_turns), (&mut white, black_turns - extra_turn)] {
            moves.splice(..0, vec![PASS.to_owned(); turns - moves.len()]);
        }

        let mut moves = Vec::new();
        for (turn, black_move) in black.iter().enumerate() {
            moves.push(black_move.as_str());
            moves.extend(white.get(turn).map(String::as_str));
        }
        Ok(if moves.is_empty() { START.to_owned() } else { moves.join(",") })
    }

    fn move_text(&self, value: &str) -> Result<String> {
        let value = value.trim();
        if value.is_empty() || (value == "tt" && self.size <= LARGEST_WITHOUT_TT) {
            return Ok(PASS.to_owned());
        }
        Ok(self.name_of(self.point(value)?))
    }

    /// Reads a point such as `dp`: its column from the left, and its row from the top.
    fn point(&self, value: &str) -> Result<Point> {
        let letters = b'a'..b'a' + self.size;
        match *value.trim().as_bytes() {
            [column, row] if letters.contains(&column) && letters.contains(&row) => {
                Ok([column - b'a', letters.end - 1 - row])
            }
            _ => Err(Error::input(format!(
                "`{:.20}` is no point of the board",
                value.escape_debug().to_string()
            ))
            .help("SGF writes a point as two small letters, such as `dd`")),
        }
    }

    /// The point as the game writes a move.
    fn name_of(&self, [column, row]: Point) -> String {
        if self.game == GO {
            go_point_name(column.into(), row.into())
        } else {
            format!("{}{}", char::from(b'a' + column), row + 1)
        }
    }
}
