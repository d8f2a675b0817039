//! Serving the XBoard protocol.

use std::fmt::Write;
use std::time::Duration;

use super::player::MAX_SPIN;
use super::{Found, Next, Search, SearchEffect, ServedPlayer, Server, one_line, split};
use crate::arena::{GameLine, PlayedMove};
use crate::game_api::{Limits, START, Score};

/// The commands that need no answer and change nothing here. Ignoring `draw` declines it.
const IGNORED: &str = "xboard accepted rejected random hard easy otim draw hint bk name rating ics \
                       computer white black . ?";

/// The score of a mate, before its distance in moves is added.
const MATE: i32 = 100_000;

pub struct Xboard {
    line: GameLine,
    mode: Mode,
    shows_thinking: bool,
    depth: Option<u32>,
    nodes_per_second: Option<u64>,
    /// Times are milliseconds.
    move_time: Option<u64>,
    /// What the clock starts a game with, and what it has now.
    base: Option<u64>,
    clock: Option<u64>,
    increment: u64,
    session_moves: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// It replies to each move.
    Play,
    /// It only records moves.
    Force,
    /// It searches each position, and makes no move.
    Analyze,
}

/// A GUI that ignores the feature `usermove` sends moves bare. No command has a digit in it.
fn is_bare_move(word: &str) -> bool {
    let has_square = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.contains(|c: char| c.is_ascii_digit());
    has_square || word.starts_with("O-O")
}

/// `text` seconds, or another unit of so many `milliseconds`. A negative time is 0.
fn scaled(text: &str, milliseconds: f64) -> Option<u64> {
    text.parse::<f64>().ok().map(|value| (value * milliseconds) as u64)
}

impl Xboard {
    pub fn new() -> Self {
        Self {
            line: GameLine::new(START),
            mode: Mode::Play,
            shows_thinking: true,
            depth: None,
            nodes_per_second: None,
            move_time: None,
            base: None,
            clock: None,
            increment: 0,
            session_moves: None,
        }
    }

    fn write_features(served: &ServedPlayer, out: &mut String) {
        let marked = |(at, label)| format!("{}{label}", if at == served.level { "*" } else { "" });
        let levels = Vec::from_iter(served.level_labels().iter().enumerate().map(marked));
        if !levels.is_empty() {
            let _ = writeln!(out, "feature option=\"Level -combo {}\"", levels.join(" /// "));
        }
        let _ = writeln!(
            out,
            "feature option=\"Seed -spin {} -1 {MAX_SPIN}\"\n\
             feature myname=\"{}\" variants=\"{}\" setboard=1 usermove=1 ping=1 nps=1 playother=1 \
             colors=0 analyze=1 sigint=0 sigterm=0 done=1",
            served.seed_option(),
            served.name,
            served.variant().unwrap_or("normal"),
        );
    }

    /// Reads `MOVES MINUTES[:SECONDS] INCREMENT`.
    fn set_level(&mut self, text: &str) {
        let mut words = text.split_whitespace();
        self.session_moves = words.next().and_then(|it| it.parse().ok()).filter(|&n| n > 0);
        self.base = words.next().and_then(|base| {
            let (minutes, seconds) = base.split_once(':').unwrap_or((base, "0"));
            scaled(minutes, 6e4)?.checked_add(scaled(seconds, 1e3)?).filter(|&time| time > 0)
        });
        self.increment = words.next().and_then(|seconds| scaled(seconds, 1e3)).unwrap_or(0);
        (self.move_time, self.clock) = (None, self.base);
    }

    fn user_move(&mut self, served: &ServedPlayer, mv: &str, out: &mut String) -> Next {
        self.line.moves.push(mv.to_owned());
        if served.set_up(&self.line).is_err() {
            self.line.moves.pop();
            let _ = writeln!(out, "Illegal move: {mv}");
        } else if self.mode == Mode::Play && !self.write_result(served, out) {
            return self.think();
        }
        self.analyze()
    }

    fn take_back(&mut self, command: &str, plies: usize, out: &mut String) {
        match self.line.moves.len().checked_sub(plies) {
            Some(length) => self.line.moves.truncate(length),
            None => drop(writeln!(out, "Error (command not legal now): {command}")),
        }
    }

    /// Says how the game has ended by the rules, and returns whether it has.
    fn write_result(&self, served: &ServedPlayer, out: &mut String) -> bool {
        let outcome = served.set_up(&self.line).ok().and_then(|state| state.outcome());
        outcome.is_some_and(|outcome| {
            let result = outcome.winner.map_or("1/2-1/2", |seat| ["1-0", "0-1"][seat.index()]);
            writeln!(out, "{result} {{{}}}", outcome.termination).is_ok()
        })
    }

    fn think(&self) -> Next {
        let search = Search::new(self.line.clone(), Limits { nodes: None, depth: self.depth });
        let made = self.line.moves.len() as u64 / 2;
        let to_go = self.session_moves.map(|moves| moves - made % moves);
        let mut search = match (self.move_time, self.clock) {
            (Some(time), _) => search.with_move_time(time),
            (None, Some(left)) => search.with_clock(left, self.increment, to_go),
            (None, None) => search,
        };
        // Under `nps`, the clock counts nodes and not real time.
        if let Some((rate, time)) = self.nodes_per_second.zip(search.time) {
            search.limits.nodes = Some((rate.saturating_mul(time) / 1000).max(1));
            (search.time, search.deadline) = (None, None);
        }
        Next::Search(search)
    }

    /// In analysis, searches the position, which has just changed.
    fn analyze(&self) -> Next {
        if self.mode != Mode::Analyze {
            return Next::Command;
        }
        let search = Search::new(self.line.clone(), Limits::default());
        Next::Search(Search { is_analysis: true, ..search })
    }
}

impl Server for Xboard {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut String) -> Next {
        let (word, rest) = split(line);
        match word {
            "protover" => Self::write_features(served, out),
            "new" => {
                served.new_game();
                self.line = GameLine::new(START);
                (self.depth, self.nodes_per_second, self.clock) = (None, None, self.base);
                self.mode = if self.mode == Mode::Analyze { Mode::Analyze } else { Mode::Play };
            }
            "variant" if rest == served.variant().unwrap_or("normal") => {}
            "variant" => drop(writeln!(out, "Error (unsupported variant): {rest}")),
            "option" => {
                let (name, value) = rest.split_once('=').unwrap_or((rest, ""));
                let _ = match served.set_option(name.trim(), value.trim()) {
                    Ok(true) => Ok(()),
                    Ok(false) => writeln!(out, "Error (unknown option): {line}"),
                    Err(_) => writeln!(out, "Error (bad value): {line}"),
                };
            }
            // GUIs send `force` while they set up a position to analyze.
            "force" if self.mode == Mode::Analyze => {}
            "force" | "result" | "exit" => self.mode = Mode::Force,
            "playother" => self.mode = Mode::Play,
            "analyze" => self.mode = Mode::Analyze,
            "go" => {
                self.mode = Mode::Play;
                return self.think();
            }
            "usermove" => return self.user_move(served, rest, out),
            "setboard" => {
                self.line = GameLine::new(rest);
                if let Err(error) = served.set_up(&self.line) {
                    let _ = writeln!(out, "tellusererror Illegal position: {}", one_line(&error));
                }
            }
            "undo" => self.take_back(word, 1, out),
            "remove" => self.take_back(word, 2, out),
            "post" | "nopost" => self.shows_thinking = word == "post",
            "sd" => self.depth = rest.parse().ok(),
            "st" => self.move_time = scaled(rest, 1e3),
            "nps" => self.nodes_per_second = rest.parse().ok().filter(|&rate| rate > 0),
            "time" => self.clock = scaled(rest, 10.0),
            "level" => self.set_level(rest),
            "ping" => drop(writeln!(out, "pong {rest}")),
            "quit" => return Next::Quit,
            _ if IGNORED.split(' ').any(|known| known == word) => {}
            _ if rest.is_empty() && is_bare_move(word) => return self.user_move(served, word, out),
            _ => drop(writeln!(out, "Error (unknown command): {word}")),
        }
        let is_new = matches!(word, "analyze" | "new" | "setboard" | "undo" | "remove" | "option");
        if is_new { self.analyze() } else { Next::Command }
    }

    fn during_search(&mut self, line: &str, out: &mut String) -> SearchEffect {
        match (split(line), self.mode) {
            (("." | "?" | "hint" | "bk", _), Mode::Analyze) => SearchEffect::Answered,
            // When it is to move, `pong` must come after the move.
            (("ping", number), Mode::Analyze) => {
                let _ = writeln!(out, "pong {number}");
                SearchEffect::Answered
            }
            (_, Mode::Analyze) => SearchEffect::NextSearch,
            (("?", _), _) => SearchEffect::STOP,
            (("force" | "result" | "new" | "quit", _), _) => SearchEffect::LEAVE,
            ((word, _), _)
                if matches!(word, "go" | "usermove" | "analyze") || is_bare_move(word) =>
            {
                SearchEffect::NextSearch
            }
            _ => SearchEffect::Later,
        }
    }

    fn waits_for_stop(&self) -> bool {
        self.mode == Mode::Analyze
    }

    fn report(&self, played: &PlayedMove, time: Duration, out: &mut String) {
        let score = match played.score() {
            Some(Score::Mate(moves)) => moves.saturating_add(if moves > 0 { MATE } else { -MATE }),
            score => score.map_or(0, Score::points),
        };
        let (depth, nodes) = (played.data.depth.unwrap_or(0), played.data.nodes.unwrap_or(0));
        if self.shows_thinking || self.mode == Mode::Analyze {
            let _ =
                writeln!(out, "{depth} {score} {} {nodes} {}", time.as_millis() / 10, played.mv);
        }
    }

    fn finish(&mut self, served: &ServedPlayer, found: Found, out: &mut String) {
        match found {
            Err(error) => drop(writeln!(out, "tellusererror {}", one_line(&error))),
            _ if self.mode == Mode::Analyze => {}
            Ok(Some(played)) => {
                let _ = writeln!(out, "move {}", played.mv);
                self.line.moves.push(played.mv);
                self.write_result(served, out);
            }
            Ok(None) if self.write_result(served, out) => {}
            Ok(None) => out.push_str("resign\n"),
        }
    }
}
