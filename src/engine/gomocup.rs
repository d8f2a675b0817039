//! Serves the Gomocup protocol, whose GUI is called the manager.

use std::time::Duration;

use super::player::ServedPlayer;
use super::search::{SearchResult, SearchTask};
use super::server::{Next, Reply, SearchEffect, Server, one_line, split_first_word};
use crate::arena::{GameLine, PlayedMove};
use crate::error::{Error, Result};
use crate::game_api::{Limits, START, gomoku_point_name, gomoku_points};

/// More stones than any board holds.
const MAX_STONES: usize = 26 * 26;

/// A `max_depth` of this many plies or more is no limit.
const UNLIMITED_DEPTH: u64 = 64;

/// The bits of `INFO rule` that we play. The others are for continuous play and caro.
const EXACTLY_FIVE: u64 = 1;
const RENJU: u64 = 4;

#[derive(Default)]
pub struct Gomocup {
    stones: Stones,
    /// Set between `BOARD` and `DONE`.
    board_input: Option<BoardInput>,
    limits: Limits,
    turn_time_ms: Option<u64>,
    time_left_ms: Option<u64>,
    /// Whether `timeout_match` is 0, which makes `time_left` meaningless.
    is_untimed: bool,
    /// The `INFO` keys whose latest value was refused. The manager reads no answer to `INFO`, so
    /// the error is given once it asks for a move.
    refused: Vec<RefusedInfo>,
}

/// The state of a position that is being sent line by line.
#[derive(Default)]
struct BoardInput {
    /// The error of the first line that was not a stone. Later lines are ignored.
    error: Option<Error>,
}

struct RefusedInfo {
    key: String,
    error: Error,
}

#[derive(Clone, Copy)]
enum Side {
    Own,
    Opponent,
}

/// The names of each side's points, in the order that the stones came.
#[derive(Default)]
struct Stones {
    own: Vec<String>,
    opponent: Vec<String>,
}

impl Stones {
    /// Adds a stone on the point `X,Y`.
    fn put(&mut self, side: Side, coordinates: &str) -> Result<()> {
        let stones = match side {
            Side::Own => &mut self.own,
            Side::Opponent => &mut self.opponent,
        };
        if stones.len() == MAX_STONES {
            return Err(Error::input("there are more stones than points"));
        }
        stones.push(point_name(coordinates)?);
        Ok(())
    }

    /// Adds the stone of a line `X,Y,OWNER` between `BOARD` and `DONE`.
    fn put_from_board_line(&mut self, line: &str) -> Result<()> {
        let (coordinates, owner) = line.rsplit_once(',').unwrap_or((line, ""));
        match owner.trim() {
            "1" => self.put(Side::Own, coordinates),
            "2" => self.put(Side::Opponent, coordinates),
            _ => Err(Error::input(format!("`{line}` is not a stone of either side"))),
        }
    }

    /// Removes the stone on the point `X,Y`, whichever side has it.
    fn take_back(&mut self, coordinates: &str) -> Result<()> {
        let name = point_name(coordinates)?;
        for stones in [&mut self.own, &mut self.opponent] {
            if stones.contains(&name) {
                stones.retain(|stone| *stone != name);
                return Ok(());
            }
        }
        Err(Error::input(format!("there is no stone on {coordinates}")))
    }

    /// The stones as the moves of a game in which it is our turn.
    fn to_line(&self) -> Result<GameLine> {
        let we_are_black = self.own.len() == self.opponent.len();
        if !we_are_black && self.own.len() + 1 != self.opponent.len() {
            return Err(Error::input("the sides have not moved in turn"));
        }
        let black = if we_are_black { &self.own } else { &self.opponent };
        let white = if we_are_black { &self.opponent } else { &self.own };

        let mut line = GameLine::new(START);
        for (index, stone) in black.iter().enumerate() {
            line.moves.push(stone.clone());
            if let Some(reply) = white.get(index) {
                line.moves.push(reply.clone());
            }
        }
        Ok(line)
    }
}

impl Gomocup {
    /// The search for our move in the current position.
    fn move_search(&self, served: &ServedPlayer) -> Result<Next> {
        if let Some(refused) = self.refused.first() {
            return Err(refused.error.clone());
        }
        let line = self.stones.to_line()?;
        served.set_up(&line)?;

        let mut task = SearchTask::new(line, self.limits);
        if let Some(time_ms) = self.turn_time_ms {
            task.limit_by_move_time(time_ms);
        }
        if let Some(left_ms) = self.time_left_ms
            && !self.is_untimed
        {
            task.limit_by_clock(left_ms, 0, None);
        }
        Ok(Next::Search(task))
    }

    /// Takes the `KEY VALUE` of an `INFO` command, and remembers whether it was refused.
    fn info(&mut self, served: &mut ServedPlayer, text: &str) {
        let (key, value) = split_first_word(text);
        let key = key.to_ascii_lowercase();

        self.refused.retain(|refused| refused.key != key);
        if let Err(error) = self.apply_info(served, &key, value) {
            self.refused.push(RefusedInfo { key, error });
        }
    }

    fn apply_info(&mut self, served: &mut ServedPlayer, key: &str, value: &str) -> Result<()> {
        let number = value.parse::<i64>().ok().map(|number| number.max(0) as u64);
        match key {
            "rule" => served.set_rule("rule", rule_name(number)?)?,
            "max_node" => self.limits.nodes = number,
            "max_depth" => {
                let depth = number.filter(|&depth| depth < UNLIMITED_DEPTH);
                self.limits.depth = depth.map(|depth| depth as u32);
            }
            "timeout_turn" => self.turn_time_ms = number.map(|time_ms| time_ms.max(1)),
            "timeout_match" => self.is_untimed = number == Some(0),
            "time_left" => self.time_left_ms = number,
            _ => {
                served.set_option(key, value)?;
            }
        }
        Ok(())
    }

    /// Obeys `START SIZE`, `RECTSTART WIDTH,HEIGHT` or `RESTART`, which keeps the size.
    fn start(&mut self, served: &mut ServedPlayer, command: &str, size: &str) -> Result<()> {
        let (width, height) = size.split_once(',').unwrap_or((size, size));
        if width.trim() != height.trim() {
            return Err(Error::input("the board must be square"));
        }
        if command != "RESTART" {
            served.set_rule("size", width.trim())?;
        }
        served.new_game();
        self.stones = Stones::default();
        Ok(())
    }

    /// Obeys `TURN`. If no search can follow, the opponent's stone is taken off again.
    fn turn(&mut self, served: &ServedPlayer, coordinates: &str) -> Result<Next> {
        self.stones.put(Side::Opponent, coordinates)?;
        let next = self.move_search(served);
        if next.is_err() {
            self.stones.opponent.pop();
        }
        next
    }

    fn execute(&mut self, served: &mut ServedPlayer, line: &str, out: &mut Reply) -> Result<Next> {
        let (command, rest) = split_first_word(line);
        let command = command.to_ascii_uppercase();
        if command == "END" {
            return Ok(Next::Quit);
        }

        if let Some(mut input) = self.board_input.take() {
            if command == "DONE" {
                return match input.error {
                    Some(error) => Err(error),
                    None => self.move_search(served),
                };
            }
            if input.error.is_none() {
                input.error = self.stones.put_from_board_line(line).err();
            }
            self.board_input = Some(input);
            return Ok(Next::Command);
        }

        match command.as_str() {
            "START" | "RECTSTART" | "RESTART" => {
                self.start(served, &command, rest)?;
                out.crlf_line("OK");
            }
            "TAKEBACK" => {
                self.stones.take_back(rest)?;
                out.crlf_line("OK");
            }
            "ABOUT" => {
                let version = env!("CARGO_PKG_VERSION");
                out.crlf_line(format!("name=\"{}\", version=\"{version}\"", served.name));
            }
            "INFO" => self.info(served, rest),
            "BOARD" => {
                self.stones = Stones::default();
                self.board_input = Some(BoardInput::default());
            }
            "BEGIN" => return self.move_search(served),
            "TURN" => return self.turn(served, rest),
            "PLAY" => {
                self.stones.put(Side::Own, rest)?;
                out.crlf_line(rest);
            }
            _ => out.crlf_line("UNKNOWN command"),
        }
        Ok(Next::Command)
    }
}

impl Server for Gomocup {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut Reply) -> Next {
        match self.execute(served, line, out) {
            Ok(next) => next,
            Err(error) => {
                write_error(&error, out);
                Next::Command
            }
        }
    }

    fn during_search(&mut self, line: &str, _out: &mut Reply) -> SearchEffect {
        let (command, _) = split_first_word(line);
        match command.to_ascii_uppercase().as_str() {
            "END" => SearchEffect::LEAVE,
            "BEGIN" | "TURN" | "BOARD" => SearchEffect::NextSearch,
            _ => SearchEffect::Later,
        }
    }

    fn report(&self, played: &PlayedMove, _elapsed: Duration, out: &mut Reply) {
        let depth = played.data.depth.unwrap_or(0);
        let nodes = played.data.nodes.unwrap_or(0);
        out.crlf_line(match played.data.score {
            Some(score) => format!("MESSAGE depth {depth} score {} nodes {nodes}", score.points()),
            None => format!("MESSAGE depth {depth} nodes {nodes}"),
        });
    }

    fn finish(&mut self, _served: &ServedPlayer, result: SearchResult, out: &mut Reply) {
        match result {
            Ok(Some(played)) => {
                for (x, y) in gomoku_points(&played.mv) {
                    out.crlf_line(format!("{x},{y}"));
                }
                self.stones.own.push(played.mv);
            }
            Ok(None) => write_error(&Error::input("the game is over"), out),
            Err(error) => write_error(&error, out),
        }
    }
}

/// Our name, such as `h8`, for the protocol's point `X,Y`.
fn point_name(coordinates: &str) -> Result<String> {
    gomoku_point_name(coordinates)
        .ok_or_else(|| Error::input(format!("`{coordinates}` is not a point")))
}

/// Our name for the rule that the bits of `INFO rule` select.
fn rule_name(bits: Option<u64>) -> Result<&'static str> {
    match bits {
        Some(0) => Ok("freestyle"),
        Some(EXACTLY_FIVE) => Ok("standard"),
        Some(bits) if bits & !EXACTLY_FIVE == RENJU => Ok("renju"),
        _ => Err(Error::input("the only rules are 0, 1 (exactly five) and 4 (renju)")),
    }
}

fn write_error(error: &Error, out: &mut Reply) {
    out.crlf_line(format!("ERROR {}", one_line(error)));
}
