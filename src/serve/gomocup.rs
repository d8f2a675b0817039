//! Serving the Gomocup protocol.

use std::fmt::Write;

use super::{ServedBot, Server, split, time_for_move};
use crate::error::{Error, Result};
use crate::game::{Limits, START, Score, gomoku_point_name, gomoku_points, with_moves};

#[derive(Default)]
pub struct Gomocup {
    moves: Vec<String>,
    /// Between `BOARD` and `DONE`: our own stones, and the opponent's.
    board: Option<[Vec<String>; 2]>,
    limits: Limits,
    turn_time: Option<u64>,
    time_left: Option<u64>,
}

fn point(x_y: &str) -> Result<String> {
    gomoku_point_name(x_y).ok_or_else(|| Error::input(format!("`{x_y}` is not a point")))
}

impl Gomocup {
    fn play(&mut self, bot: &ServedBot, out: &mut String) -> Result<()> {
        let share = self.time_left.map(|left| time_for_move(left, 0, None));
        let time = self.turn_time.into_iter().chain(share).min();
        let played = bot.search(&with_moves(START, &self.moves.join(" ")), self.limits, time)?;
        let played = played.ok_or_else(|| Error::input("the game is over"))?;
        let _ = write!(out, "MESSAGE depth {}", played.data.depth.unwrap_or(0));
        let _ = played.data.score.map(Score::points).map(|score| write!(out, " score {score}"));
        let _ = write!(out, " nodes {}\r\n", played.data.nodes.unwrap_or(0));
        out.extend(gomoku_points(&played.mv).map(|(x, y)| format!("{x},{y}\r\n")));
        self.moves.push(played.mv);
        Ok(())
    }

    fn info(&mut self, bot: &mut ServedBot, text: &str) -> Result<()> {
        let (key, value) = split(text);
        let Ok(value) = value.parse::<u64>() else { return Ok(()) };
        match key.to_ascii_lowercase().as_str() {
            "rule" if value & 4 != 0 => bot.set_rule("rule", "renju")?,
            "rule" => {
                bot.set_rule("rule", if value & 1 == 0 { "freestyle" } else { "standard" })?
            }
            "max_node" => self.limits.nodes = Some(value),
            "max_depth" => self.limits.depth = (value < 64).then_some(value as u32),
            "timeout_turn" => self.turn_time = Some(value.max(1)),
            "time_left" => self.time_left = Some(value),
            _ => {}
        }
        Ok(())
    }

    /// Handles a line between `BOARD` and `DONE`. The stones may come in any order.
    fn stone(
        &mut self,
        bot: &ServedBot,
        line: &str,
        mut stones: [Vec<String>; 2],
        out: &mut String,
    ) -> Result<()> {
        if !line.eq_ignore_ascii_case("DONE") {
            let (x_y, owner) = line.rsplit_once(',').unwrap_or((line, ""));
            let stone = point(x_y).map(|name| stones[usize::from(owner.trim() != "1")].push(name));
            self.board = Some(stones);
            return stone;
        }
        let [own, other] = stones;
        let (black, white) = match other.len().checked_sub(own.len()) {
            Some(0) => (own, other),
            Some(1) => (other, own),
            _ => return Err(Error::input("the sides have not moved in turn")),
        };
        let mut white = white.into_iter();
        self.moves =
            black.into_iter().flat_map(|stone| [Some(stone), white.next()]).flatten().collect();
        self.play(bot, out)
    }

    fn execute(
        &mut self,
        bot: &mut ServedBot,
        word: &str,
        rest: &str,
        out: &mut String,
    ) -> Result<()> {
        match word {
            "START" | "RESTART" => {
                if word == "START" {
                    bot.set_rule("size", rest)?;
                }
                self.moves.clear();
                out.push_str("OK\r\n");
            }
            "TAKEBACK" => {
                let name = point(rest)?;
                self.moves.retain(|stone| *stone != name);
                out.push_str("OK\r\n");
            }
            "ABOUT" => drop(write!(out, "name=\"{}\"\r\n", bot.name)),
            "INFO" => self.info(bot, rest)?,
            "BOARD" => self.board = Some(Default::default()),
            "BEGIN" => self.play(bot, out)?,
            "TURN" => {
                self.moves.push(point(rest)?);
                self.play(bot, out).inspect_err(|_| drop(self.moves.pop()))?;
            }
            "END" => {}
            _ => out.push_str("UNKNOWN command\r\n"),
        }
        Ok(())
    }
}

impl Server for Gomocup {
    fn command(&mut self, bot: &mut ServedBot, line: &str, out: &mut String) -> bool {
        let (word, rest) = split(line);
        let word = word.to_ascii_uppercase();
        let done = match self.board.take().filter(|_| word != "END") {
            Some(stones) => self.stone(bot, line, stones, out),
            None => self.execute(bot, &word, rest, out),
        };
        out.extend(done.err().map(|error| format!("ERROR {}\r\n", error.message())));
        word != "END"
    }
}
