//! Serving the Gomocup protocol.

use std::fmt::Write;
use std::time::Duration;

use super::{Found, Next, Search, SearchEffect, ServedPlayer, Server, one_line, split};
use crate::arena::{GameLine, PlayedMove};
use crate::error::{Error, Result};
use crate::game_api::{Limits, START, Score, gomoku_point_name, gomoku_points};

/// The indexes of the two sides in [`Gomocup::stones`].
const OWN: usize = 0;
const OTHER: usize = 1;

/// More than any board holds.
const MAX_STONES: usize = 26 * 26;

/// The bits of `INFO rule`. The others are for continuous play and caro.
const EXACTLY_FIVE: u64 = 1;
const RENJU: u64 = 4;

#[derive(Default)]
pub struct Gomocup {
    /// Each side's stones, in the order that they came.
    stones: [Vec<String>; 2],
    /// Set between `BOARD` and `DONE`. It holds the error of the first line that was no stone.
    board: Option<Result<()>>,
    limits: Limits,
    turn_time: Option<u64>,
    time_left: Option<u64>,
    /// Whether `timeout_match` is 0, which makes `time_left` meaningless.
    is_untimed: bool,
    /// The `INFO` keys whose latest value was refused. The manager reads no answer to `INFO`, so
    /// these are errors once it asks for a move.
    refused: Vec<(String, Error)>,
}

fn point(x_y: &str) -> Result<String> {
    gomoku_point_name(x_y).ok_or_else(|| Error::input(format!("`{x_y}` is not a point")))
}

fn write_error(error: &Error, out: &mut String) {
    let _ = write!(out, "ERROR {}\r\n", one_line(error));
}

fn set_rule(served: &mut ServedPlayer, bits: Option<u64>) -> Result<()> {
    let name = match bits.filter(|bits| bits & !(EXACTLY_FIVE | RENJU) == 0) {
        Some(0) => "freestyle",
        Some(EXACTLY_FIVE) => "standard",
        Some(_) => "renju",
        None => return Err(Error::input("the only rules are 0, 1 (exactly five) and 4 (renju)")),
    };
    served.set_rule("rule", name)
}

impl Gomocup {
    /// The stones as a game in which it is our turn.
    fn line(&self) -> Result<GameLine> {
        let [own, other] = &self.stones;
        let (black, white) = match other.len().checked_sub(own.len()) {
            Some(0) => (own, other),
            Some(1) => (other, own),
            _ => return Err(Error::input("the sides have not moved in turn")),
        };
        let mut white = white.iter();
        let moves = black.iter().flat_map(|stone| [Some(stone), white.next()]).flatten();
        Ok(GameLine { start: START.to_owned(), moves: moves.cloned().collect() })
    }

    fn think(&self, served: &ServedPlayer) -> Result<Next> {
        if let Some((_, error)) = self.refused.first() {
            return Err(error.clone());
        }
        let line = self.line()?;
        served.set_up(&line)?;
        let mut search = Search::new(line, self.limits);
        if let Some(time) = self.turn_time {
            search = search.with_move_time(time);
        }
        if let Some(left) = self.time_left.filter(|_| !self.is_untimed) {
            search = search.with_clock(left, 0, None);
        }
        Ok(Next::Search(search))
    }

    fn info(&mut self, served: &mut ServedPlayer, text: &str) {
        let (key, text) = split(text);
        let key = key.to_ascii_lowercase();
        let value = text.parse::<i64>().ok().map(|value| value.max(0) as u64);
        let mut taken = Ok(());
        match key.as_str() {
            "rule" => taken = set_rule(served, value),
            "max_node" => self.limits.nodes = value,
            "max_depth" => self.limits.depth = value.filter(|&it| it < 64).map(|it| it as u32),
            "timeout_turn" => self.turn_time = value.map(|time| time.max(1)),
            "timeout_match" => self.is_untimed = value == Some(0),
            "time_left" => self.time_left = value,
            _ => taken = served.set_option(&key, text).map(drop),
        }
        self.refused.retain(|(earlier, _)| *earlier != key);
        self.refused.extend(taken.err().map(|error| (key, error)));
    }

    /// Reads a line between `BOARD` and `DONE`. The stones may come in any order.
    fn add_stone(&mut self, line: &str) -> Result<()> {
        let (x_y, owner) = line.rsplit_once(',').unwrap_or((line, ""));
        let side = match owner.trim() {
            "1" => OWN,
            "2" => OTHER,
            _ => return Err(Error::input(format!("`{line}` is not a stone of either side"))),
        };
        self.put(side, x_y)
    }

    fn put(&mut self, side: usize, x_y: &str) -> Result<()> {
        if self.stones[side].len() == MAX_STONES {
            return Err(Error::input("there are more stones than points"));
        }
        point(x_y).map(|name| self.stones[side].push(name))
    }

    fn take_back(&mut self, x_y: &str) -> Result<()> {
        let name = point(x_y)?;
        let stones = self.stones.iter_mut().find(|stones| stones.contains(&name));
        let stones = stones.ok_or_else(|| Error::input(format!("there is no stone on {x_y}")))?;
        stones.retain(|stone| *stone != name);
        Ok(())
    }

    fn execute(&mut self, served: &mut ServedPlayer, line: &str, out: &mut String) -> Result<Next> {
        let (word, rest) = split(line);
        let word = word.to_ascii_uppercase();
        match (word.as_str(), self.board.take()) {
            ("END", _) => return Ok(Next::Quit),
            ("DONE", Some(read)) => return read.and_then(|()| self.think(served)),
            (_, Some(read)) => self.board = Some(read.and_then(|()| self.add_stone(line))),
            ("START" | "RECTSTART" | "RESTART", _) => {
                let (width, height) = rest.split_once(',').unwrap_or((rest, rest));
                if width.trim() != height.trim() {
                    return Err(Error::input("the board must be square"));
                } else if word != "RESTART" {
                    served.set_rule("size", width.trim())?;
                }
                served.new_game();
                self.stones = Default::default();
                out.push_str("OK\r\n");
            }
            ("TAKEBACK", _) => self.take_back(rest).map(|()| out.push_str("OK\r\n"))?,
            ("ABOUT", _) => {
                let (name, version) = (&served.name, env!("CARGO_PKG_VERSION"));
                let _ = write!(out, "name=\"{name}\", version=\"{version}\"\r\n");
            }
            ("INFO", _) => self.info(served, rest),
            ("BOARD", _) => (self.stones, self.board) = (Default::default(), Some(Ok(()))),
            ("BEGIN", _) => return self.think(served),
            ("TURN", _) => {
                self.put(OTHER, rest)?;
                return self.think(served).inspect_err(|_| drop(self.stones[OTHER].pop()));
            }
            ("PLAY", _) => self.put(OWN, rest).map(|()| out.extend([rest, "\r\n"]))?,
            _ => out.push_str("UNKNOWN command\r\n"),
        }
        Ok(Next::Command)
    }
}

impl Server for Gomocup {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut String) -> Next {
        let next = self.execute(served, line, out);
        next.map_err(|error| write_error(&error, out)).unwrap_or(Next::Command)
    }

    fn during_search(&mut self, line: &str, _: &mut String) -> SearchEffect {
        match split(line).0.to_ascii_uppercase().as_str() {
            "END" => SearchEffect::LEAVE,
            "BEGIN" | "TURN" | "BOARD" => SearchEffect::NextSearch,
            _ => SearchEffect::Later,
        }
    }

    fn report(&self, played: &PlayedMove, _: Duration, out: &mut String) {
        let _ = write!(out, "MESSAGE depth {}", played.data.depth.unwrap_or(0));
        let _ = played.data.score.map(Score::points).map(|score| write!(out, " score {score}"));
        let _ = write!(out, " nodes {}\r\n", played.data.nodes.unwrap_or(0));
    }

    fn finish(&mut self, _: &ServedPlayer, found: Found, out: &mut String) {
        match found.and_then(|found| found.ok_or_else(|| Error::input("the game is over"))) {
            Ok(played) => {
                out.extend(gomoku_points(&played.mv).map(|(x, y)| format!("{x},{y}\r\n")));
                self.stones[OWN].push(played.mv);
            }
            Err(error) => write_error(&error, out),
        }
    }
}
