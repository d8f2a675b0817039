//! Serving UCI and UCCI, which differ mostly in their keywords.

use std::fmt::Write;
use std::time::Duration;

use super::player::MAX_SPIN;
use super::{Found, Next, Search, SearchEffect, ServedPlayer, Server, one_line, split};
use crate::arena::{GameLine, PlayedMove};
use crate::error::{Error, Result};
use crate::game_api::{Limits, START, Score, Seat};
use crate::protocol::shift_ranks;

const COMMANDS: &str = "uci ucci debug isready setoption register ucinewgame position banmoves go \
                        stop ponderhit probe quit";

/// The words of `go` that end the list of `searchmoves`.
const GO_WORDS: &str = "ponder infinite wtime btime winc binc movestogo depth nodes mate movetime";

pub struct Uci {
    is_ucci: bool,
    line: GameLine,
    /// UCCI's `banmoves`, which hold until the next `position`.
    banned: Vec<String>,
    /// 1 if the GUI counts xiangqi's ranks from 1, and otherwise 0.
    first_rank: i64,
    /// The length of UCCI's unit of time, in milliseconds.
    unit: u64,
    /// Set from `go infinite` or `go ponder` until the GUI lets us answer.
    hold: Option<SearchMode>,
    /// The answer of a search that has ended while it was held.
    held_answer: String,
}

#[derive(Clone, Copy)]
enum SearchMode {
    Infinite,
    /// With the deadline that `ponderhit` starts, in milliseconds.
    Ponder(Option<u64>),
}

/// The command in `line`, and its arguments. Unknown words before it are skipped.
fn command_in(mut line: &str) -> (&str, &str) {
    loop {
        let (word, rest) = split(line);
        if word.is_empty() || COMMANDS.split(' ').any(|known| known == word) {
            return (word, rest);
        }
        line = rest;
    }
}

impl Uci {
    pub fn new(is_ucci: bool) -> Self {
        Self {
            is_ucci,
            line: GameLine::new(START),
            banned: Vec::new(),
            first_rank: 0,
            unit: 1000,
            hold: None,
            held_answer: String::new(),
        }
    }

    fn identify(&self, served: &ServedPlayer, out: &mut String) {
        let (option, done) =
            if self.is_ucci { ("option", "ucciok") } else { ("option name", "uciok") };
        let _ = writeln!(out, "id name {}\nid author the rungs contributors", served.name);
        let labels = served.level_labels();
        if let Some(label) = labels.get(served.level) {
            let all = labels.join(" var ");
            let _ = writeln!(out, "{option} Level type combo default {label} var {all}");
        }
        let seed = served.seed_option();
        let _ = writeln!(out, "{option} Seed type spin default {seed} min -1 max {MAX_SPIN}");
        let own = match served.variant() {
            _ if self.is_ucci => "usemillisec type check default false".to_owned(),
            Some("xiangqi") => "FirstRank type spin default 0 min 0 max 1".to_owned(),
            None => "UCI_Chess960 type check default false".to_owned(),
            Some("chess960") => "UCI_Chess960 type check default true".to_owned(),
            Some(variant) => format!("UCI_Variant type combo default {variant} var {variant}"),
        };
        let _ = writeln!(out, "{option} {own}\n{done}");
    }

    /// Reads `name NAME value VALUE`, or UCCI's `NAME VALUE`. None of our names has a space.
    fn set_option(&mut self, served: &mut ServedPlayer, text: &str) -> Result<()> {
        let after = |keyword, text| match split(text) {
            (word, rest) if word == keyword => rest,
            _ => text,
        };
        let (name, value) = split(after("name", text));
        let value = Vec::from_iter(after("value", value).split_whitespace()).join(" ");
        let is_on = ["true", "on"].iter().any(|word| value.eq_ignore_ascii_case(word));
        match name.to_ascii_lowercase().as_str() {
            "firstrank" if served.variant() == Some("xiangqi") => {
                self.first_rank = i64::from(value == "1");
            }
            "usemillisec" => self.unit = if is_on { 1 } else { 1000 },
            "newgame" => served.new_game(),
            "uci_chess960" => served.set_rule("variant", if is_on { "960" } else { "standard" })?,
            _ => drop(served.set_option(name, &value)?),
        }
        Ok(())
    }

    fn read_moves<'a>(&self, words: impl Iterator<Item = &'a str>) -> Vec<String> {
        let shifted = |mv: &str| match self.first_rank {
            0 => mv.to_owned(),
            first => shift_ranks(mv, -first),
        };
        words.map(shifted).collect()
    }

    fn write_move(&self, mv: &str) -> String {
        if self.first_rank == 0 { mv.to_owned() } else { shift_ranks(mv, self.first_rank) }
    }

    fn set_position(&mut self, text: &str) {
        let mut words = text.split_whitespace();
        let start = Vec::from_iter(words.by_ref().take_while(|&word| word != "moves"));
        let start = match start.iter().position(|&word| word == "fen" || word == START) {
            Some(at) if start[at] == START => START.to_owned(),
            at => start[at.map_or(0, |at| at + 1)..].join(" "),
        };
        self.line = GameLine { start, moves: self.read_moves(words) };
        self.banned.clear();
    }

    fn go(&mut self, served: &ServedPlayer, text: &str) -> Search {
        let words = Vec::from_iter(text.split_whitespace());
        let number = |key: &str| {
            let value = words.windows(2).find(|pair| pair[0] == key)?[1].parse::<i128>().ok()?;
            Some(value.clamp(0, u64::MAX.into()) as u64)
        };
        let for_mate = number("mate").map(|moves| moves.saturating_mul(2));
        let depth = number("depth").into_iter().chain(for_mate).min();
        let limits = Limits { nodes: number("nodes"), depth: depth.map(|it| it.min(64) as u32) };
        let mut search = Search::new(self.line.clone(), limits);

        let has_clocks = words.contains(&"wtime") || words.contains(&"btime");
        let turn = has_clocks.then(|| served.set_up(&self.line).ok().map(|state| state.turn()));
        let (left, increment, unit) = match turn.flatten() {
            None => ("time", "increment", self.unit),
            Some(Seat::First) => ("wtime", "winc", 1),
            Some(Seat::Second) => ("btime", "binc", 1),
        };
        let in_ms = |key| number(key).map(|time| time.saturating_mul(unit));
        if let Some(left) = in_ms(left) {
            let to_go = number("movestogo").filter(|&moves| moves > 0);
            search = search.with_clock(left, in_ms(increment).unwrap_or(0), to_go);
        }
        if let Some(time) = number("movetime") {
            search = search.with_move_time(time);
        }

        let listed = words.iter().copied().skip_while(|&word| word != "searchmoves").skip(1);
        let is_move = |word: &&str| GO_WORDS.split(' ').all(|known| known != *word);
        search.only = self.read_moves(listed.take_while(is_move));
        search.banned.clone_from(&self.banned);
        search.is_analysis = words.contains(&"infinite");
        self.hold = match words.contains(&"ponder") {
            true => Some(SearchMode::Ponder(search.deadline.take())),
            false => search.is_analysis.then_some(SearchMode::Infinite),
        };
        search
    }

    fn release_answer(&mut self, out: &mut String) {
        self.hold = None;
        out.push_str(&std::mem::take(&mut self.held_answer));
    }

    fn write_error(&self, error: &Error, out: &mut String) {
        let kind = if self.is_ucci { "message" } else { "string" };
        let _ = writeln!(out, "info {kind} {}", one_line(error));
    }

    /// Answers a command that must never wait, and returns whether `word` is one.
    fn answer_at_once(&self, word: &str, out: &mut String) -> bool {
        match word {
            "isready" => out.push_str("readyok\n"),
            "probe" if self.is_ucci => out.push_str("pophash\n"),
            _ => return false,
        }
        true
    }
}

impl Server for Uci {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut String) -> Next {
        let (word, rest) = command_in(line);
        match word {
            "uci" | "ucci" => self.identify(served, out),
            "setoption" => {
                let _ = self.set_option(served, rest).map_err(|it| self.write_error(&it, out));
            }
            "ucinewgame" => served.new_game(),
            "position" => self.set_position(rest),
            "banmoves" => self.banned = self.read_moves(rest.split_whitespace()),
            "go" => {
                // Every `go` gets a `bestmove`, even if the GUI forgot to stop it.
                self.release_answer(out);
                return Next::Search(self.go(served, rest));
            }
            "stop" => self.release_answer(out),
            "ponderhit" if matches!(self.hold, Some(SearchMode::Ponder(_))) => {
                self.release_answer(out)
            }
            "quit" => {
                out.push_str(if self.is_ucci { "bye\n" } else { "" });
                return Next::Quit;
            }
            _ => drop(self.answer_at_once(word, out)),
        }
        Next::Command
    }

    fn during_search(&mut self, line: &str, out: &mut String) -> SearchEffect {
        match (command_in(line).0, self.hold) {
            (word, _) if self.answer_at_once(word, out) => SearchEffect::Answered,
            ("stop", _) | ("quit", Some(_)) => SearchEffect::STOP,
            ("ponderhit", Some(SearchMode::Ponder(deadline))) => {
                self.hold = None;
                deadline
                    .map(Duration::from_millis)
                    .map_or(SearchEffect::Later, SearchEffect::StopWithin)
            }
            ("quit", None) => SearchEffect::LEAVE,
            ("go", _) => SearchEffect::NextSearch,
            _ => SearchEffect::Later,
        }
    }

    fn waits_for_stop(&self) -> bool {
        self.hold.is_some()
    }

    fn report(&self, played: &PlayedMove, _: Duration, out: &mut String) {
        let _ = write!(out, "info depth {}", played.data.depth.unwrap_or(0));
        let _ = match (played.score(), played.data.score) {
            (_, Some(score)) if self.is_ucci => write!(out, " score {}", score.points()),
            _ if self.is_ucci => Ok(()),
            (Some(Score::Mate(moves)), _) => write!(out, " score mate {moves}"),
            (Some(Score::Points(points)), _) => write!(out, " score cp {points}"),
            (None, _) => Ok(()),
        };
        let nodes = played.data.nodes.unwrap_or(0);
        let _ = writeln!(out, " nodes {nodes} pv {}", self.write_move(&played.mv));
    }

    fn finish(&mut self, _: &ServedPlayer, found: Found, out: &mut String) {
        self.held_answer = match found.map_err(|error| self.write_error(&error, out)) {
            Ok(Some(played)) => format!("bestmove {}\n", self.write_move(&played.mv)),
            _ if self.is_ucci => "nobestmove\n".to_owned(),
            _ => "bestmove (none)\n".to_owned(),
        };
        if self.hold.is_none() {
            self.release_answer(out);
        }
    }
}
