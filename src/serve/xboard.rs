//! Serving the XBoard protocol.

use std::fmt::Write;

use super::{ServedBot, Server, split, time_for_move};
use crate::game::{Limits, START, Score, with_moves};

#[derive(Default)]
pub struct Xboard {
    /// `None` is the usual start.
    start: Option<String>,
    moves: Vec<String>,
    /// Force mode: moves are recorded, but the bot does not reply to them.
    is_forced: bool,
    depth: Option<u32>,
    nodes_per_second: Option<u64>,
    /// Times are milliseconds.
    move_time: Option<u64>,
    clock: Option<u64>,
    increment: u64,
    session_moves: Option<u64>,
}

impl Xboard {
    fn position(&self) -> String {
        with_moves(self.start.as_deref().unwrap_or(START), &self.moves.join(" "))
    }

    fn user_move(&mut self, bot: &ServedBot, mv: &str, out: &mut String) {
        self.moves.push(mv.to_owned());
        if mv.is_empty() || bot.set_up(&self.position()).is_err() {
            self.moves.pop();
            let _ = writeln!(out, "Illegal move: {mv}");
        } else if !self.is_forced {
            self.play(bot, out);
        }
    }

    fn play(&mut self, bot: &ServedBot, out: &mut String) {
        let to_go = self.session_moves.map(|moves| moves - self.moves.len() as u64 / 2 % moves);
        let time =
            self.move_time.or(self.clock.map(|left| time_for_move(left, self.increment, to_go)));
        let nodes = self
            .nodes_per_second
            .zip(time)
            .map(|(rate, time)| (rate.saturating_mul(time) / 1000).max(1));
        let limits = Limits { nodes, depth: self.depth };
        let _ = match bot.search(&self.position(), limits, time.filter(|_| nodes.is_none())) {
            Ok(Some(played)) => {
                let (depth, score) =
                    (played.data.depth.unwrap_or(0), played.data.score.map_or(0, Score::points));
                let (nodes, mv) = (played.data.nodes.unwrap_or(0), &played.mv);
                self.moves.push(mv.clone());
                writeln!(out, "{depth} {score} 0 {nodes} {mv}\nmove {mv}")
            }
            Ok(None) => match bot.set_up(&self.position()).ok().and_then(|state| state.outcome()) {
                Some(outcome) => {
                    let result =
                        outcome.winner.map_or("1/2-1/2", |seat| ["1-0", "0-1"][seat.index()]);
                    writeln!(out, "{result} {{{}}}", outcome.termination)
                }
                None => writeln!(out, "resign"),
            },
            Err(error) => writeln!(out, "tellusererror {}", error.message()),
        };
    }
}

impl Server for Xboard {
    fn command(&mut self, bot: &mut ServedBot, line: &str, out: &mut String) -> bool {
        let (word, rest) = split(line);
        let scaled =
            |text: &str, by: f64| text.parse::<f64>().ok().map(|value| (value * by) as u64);
        match word {
            "protover" => {
                let variant = bot.variant().unwrap_or("normal");
                let _ = writeln!(
                    out,
                    "feature myname=\"{}\" variants=\"{variant}\" setboard=1 usermove=1 ping=1 nps=1 \
                     colors=0 analyze=0 sigint=0 sigterm=0 done=1",
                    bot.name,
                );
            }
            "new" => {
                let Self { move_time, increment, session_moves, .. } = *self;
                *self = Self { move_time, increment, session_moves, ..Self::default() };
            }
            "force" | "result" => self.is_forced = true,
            "go" => {
                self.is_forced = false;
                self.play(bot, out);
            }
            "usermove" => self.user_move(bot, rest, out),
            "setboard" => {
                (self.start, self.moves) = (Some(rest.to_owned()), Vec::new());
                let _ = bot
                    .set_up(rest)
                    .map_err(|error| writeln!(out, "tellusererror {}", error.message()));
            }
            "undo" => drop(self.moves.pop()),
            "remove" => self.moves.truncate(self.moves.len().saturating_sub(2)),
            "sd" => self.depth = rest.parse().ok(),
            "st" => self.move_time = scaled(rest, 1e3),
            "nps" => self.nodes_per_second = rest.parse().ok().filter(|&rate| rate > 0),
            "time" => self.clock = scaled(rest, 10.0),
            "level" => {
                let words: Vec<&str> = rest.split_whitespace().collect();
                self.session_moves =
                    words.first().and_then(|moves| moves.parse().ok()).filter(|&n| n > 0);
                self.increment = words.get(2).and_then(|seconds| scaled(seconds, 1e3)).unwrap_or(0);
                self.move_time = None;
            }
            "ping" => drop(writeln!(out, "pong {rest}")),
            "quit" => return false,
            _ => {}
        }
        true
    }
}
