//! Serves UCI and UCCI, which differ mostly in their keywords.

use std::time::Duration;

use super::player::{MAX_SPIN, ServedPlayer};
use super::search::{SearchResult, SearchTask};
use super::server::{Next, Reply, SearchEffect, Server, one_line, split_first_word};
use crate::arena::{GameLine, PlayedMove};
use crate::error::{Error, Result};
use crate::game_api::{Limits, START, Score, Seat};
use crate::protocol::shift_ranks;

/// The commands of both dialects, separated by spaces.
const COMMANDS: &str = "uci ucci debug isready setoption register ucinewgame position banmoves go \
                        stop ponderhit probe quit";

/// The keywords of `go`, any of which ends the list of moves after `searchmoves`.
const GO_KEYWORDS: &str =
    "ponder infinite wtime btime winc binc movestogo depth nodes mate movetime";

/// The greatest depth that a bot can be asked for.
const MAX_DEPTH: u64 = 64;

const MILLISECONDS_PER_SECOND: u64 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Uci,
    Ucci,
}

pub struct Uci {
    dialect: Dialect,
    line: GameLine,
    /// UCCI's `banmoves`, which hold until the next `position`.
    banned: Vec<String>,
    /// 1 if the GUI counts xiangqi's ranks from 1, and otherwise 0.
    first_rank: i64,
    /// The length of the unit in UCCI's `time` and `increment`.
    time_unit_ms: u64,
    /// Set from `go infinite` or `go ponder` until the GUI lets us answer.
    hold: Option<Hold>,
    /// The `bestmove` line of a search that has ended while its answer was held back.
    held_answer: Option<String>,
}

/// Why the answer to a search is held back.
#[derive(Clone, Copy)]
enum Hold {
    /// Until `stop`.
    Infinite,
    /// Until `stop` or `ponderhit`. The deadline counts from `ponderhit`.
    Ponder { deadline_ms: Option<u64> },
}

/// The words that follow `go`.
struct GoArguments<'a> {
    words: Vec<&'a str>,
}

impl GoArguments<'_> {
    fn has(&self, keyword: &str) -> bool {
        self.words.contains(&keyword)
    }

    /// The number after `keyword`, brought into the range of a `u64`.
    fn number(&self, keyword: &str) -> Option<u64> {
        let index = self.words.iter().position(|&word| word == keyword)?;
        let value: i128 = self.words.get(index + 1)?.parse().ok()?;
        Some(value.clamp(0, u64::MAX.into()) as u64)
    }

    /// The limits on nodes and depth. `mate N` is a depth of 2N plies.
    fn limits(&self) -> Limits {
        let mate_depth = self.number("mate").map(|moves| moves.saturating_mul(2));
        let depth = [self.number("depth"), mate_depth].into_iter().flatten().min();
        Limits {
            nodes: self.number("nodes"),
            depth: depth.map(|depth| depth.min(MAX_DEPTH) as u32),
        }
    }

    /// The moves after `searchmoves`.
    fn search_moves(&self) -> impl Iterator<Item = &str> {
        let listed = self.words.iter().copied().skip_while(|&word| word != "searchmoves").skip(1);
        listed.take_while(|word| !is_among(word, GO_KEYWORDS))
    }
}

/// The keywords of `go` that give the clock of the side to move.
struct ClockKeywords {
    left: &'static str,
    increment: &'static str,
    unit_ms: u64,
}

impl Uci {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            line: GameLine::new(START),
            banned: Vec::new(),
            first_rank: 0,
            time_unit_ms: MILLISECONDS_PER_SECOND,
            hold: None,
            held_answer: None,
        }
    }

    /// Answers `uci` or `ucci` with the engine's name and options.
    fn identify(&self, served: &ServedPlayer, out: &mut Reply) {
        out.line(format!("id name {}", served.name));
        out.line("id author the rungs contributors");

        let option = match self.dialect {
            Dialect::Uci => "option name",
            Dialect::Ucci => "option",
        };
        let labels = served.level_labels();
        if let Some(selected) = labels.get(served.level) {
            let all = labels.join(" var ");
            out.line(format!("{option} Level type combo default {selected} var {all}"));
        }
        let seed = served.seed_option();
        out.line(format!("{option} Seed type spin default {seed} min -1 max {MAX_SPIN}"));
        out.line(format!("{option} {}", self.game_option(served)));

        out.line(match self.dialect {
            Dialect::Uci => "uciok",
            Dialect::Ucci => "ucciok",
        });
    }

    /// The declaration of the one option that depends on the dialect and the game.
    fn game_option(&self, served: &ServedPlayer) -> String {
        if self.dialect == Dialect::Ucci {
            return "usemillisec type check default false".to_owned();
        }
        match served.variant() {
            None => "UCI_Chess960 type check default false".to_owned(),
            Some("chess960") => "UCI_Chess960 type check default true".to_owned(),
            Some("xiangqi") => "FirstRank type spin default 0 min 0 max 1".to_owned(),
            Some(variant) => format!("UCI_Variant type combo default {variant} var {variant}"),
        }
    }

    /// Reads `name NAME value VALUE`, or UCCI's `NAME VALUE`. None of our options has a space in its
    /// name, and an unknown option is ignored.
    fn set_option(&mut self, served: &mut ServedPlayer, text: &str) -> Result<()> {
        let (name, rest) = split_first_word(without_keyword("name", text));
        let words: Vec<&str> = without_keyword("value", rest).split_whitespace().collect();
        let value = words.join(" ");
        let is_on = value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("on");

        match name.to_ascii_lowercase().as_str() {
            "firstrank" if served.variant() == Some("xiangqi") => {
                self.first_rank = if value == "1" { 1 } else { 0 };
            }
            "usemillisec" => self.time_unit_ms = if is_on { 1 } else { MILLISECONDS_PER_SECOND },
            "newgame" => served.new_game(),
            "uci_chess960" => served.set_rule("variant", if is_on { "960" } else { "standard" })?,
            _ => {
                served.set_option(name, &value)?;
            }
        }
        Ok(())
    }

    /// The GUI's moves in our notation, in which xiangqi's ranks count from 0.
    fn read_moves<'a>(&self, words: impl Iterator<Item = &'a str>) -> Vec<String> {
        words.map(|mv| shifted(mv, -self.first_rank)).collect()
    }

    /// Our move in the GUI's notation.
    fn write_move(&self, mv: &str) -> String {
        shifted(mv, self.first_rank)
    }

    /// Reads `startpos` or `fen FEN`, and then any `moves`. The keyword `fen` may be missing.
    fn set_position(&mut self, text: &str) {
        let mut words = text.split_whitespace();
        let position: Vec<&str> = words.by_ref().take_while(|&word| word != "moves").collect();
        let start = match position.iter().position(|&word| word == "fen" || word == START) {
            Some(keyword) if position[keyword] == START => START.to_owned(),
            Some(keyword) => position[keyword + 1..].join(" "),
            None => position.join(" "),
        };
        self.line = GameLine { start, moves: self.read_moves(words) };
        self.banned.clear();
    }

    /// Reads the arguments of `go` as a search, and notes whether its answer is to be held back.
    fn go(&mut self, served: &ServedPlayer, text: &str) -> SearchTask {
        let go = GoArguments { words: text.split_whitespace().collect() };
        let mut task = SearchTask::new(self.line.clone(), go.limits());

        let clock = self.clock_keywords(served, &go);
        if let Some(left) = go.number(clock.left) {
            let left_ms = left.saturating_mul(clock.unit_ms);
            let increment_ms =
                go.number(clock.increment).unwrap_or(0).saturating_mul(clock.unit_ms);
            let moves_to_go = go.number("movestogo").filter(|&moves| moves > 0);
            task.limit_by_clock(left_ms, increment_ms, moves_to_go);
        }
        if let Some(time_ms) = go.number("movetime") {
            task.limit_by_move_time(time_ms);
        }

        task.only = self.read_moves(go.search_moves());
        task.banned.clone_from(&self.banned);
        task.is_analysis = go.has("infinite");

        self.hold = if go.has("ponder") {
            Some(Hold::Ponder { deadline_ms: task.deadline_ms.take() })
        } else if task.is_analysis {
            Some(Hold::Infinite)
        } else {
            None
        };
        task
    }

    /// UCI gives the clocks of both sides, and UCCI only that of the side to move. Either form is
    /// taken in both dialects.
    fn clock_keywords(&self, served: &ServedPlayer, go: &GoArguments) -> ClockKeywords {
        if (go.has("wtime") || go.has("btime"))
            && let Ok(state) = served.set_up(&self.line)
        {
            return match state.turn() {
                Seat::First => ClockKeywords { left: "wtime", increment: "winc", unit_ms: 1 },
                Seat::Second => ClockKeywords { left: "btime", increment: "binc", unit_ms: 1 },
            };
        }
        ClockKeywords { left: "time", increment: "increment", unit_ms: self.time_unit_ms }
    }

    /// Ends the hold, and sends the answer if the search has given one.
    fn release_answer(&mut self, out: &mut Reply) {
        self.hold = None;
        if let Some(answer) = self.held_answer.take() {
            out.line(answer);
        }
    }

    fn write_error(&self, error: &Error, out: &mut Reply) {
        let keyword = match self.dialect {
            Dialect::Uci => "string",
            Dialect::Ucci => "message",
        };
        out.line(format!("info {keyword} {}", one_line(error)));
    }

    /// The answer to `command`, if it is one that must not wait for the end of a search.
    fn immediate_answer(&self, command: &str) -> Option<&'static str> {
        match command {
            "isready" => Some("readyok"),
            "probe" if self.dialect == Dialect::Ucci => Some("pophash"),
            _ => None,
        }
    }

    /// What follows `score` in an `info` line. UCCI has only points.
    fn write_score(&self, played: &PlayedMove) -> Option<String> {
        Some(match self.dialect {
            Dialect::Ucci => played.data.score?.points().to_string(),
            Dialect::Uci => match played.score()? {
                Score::Mate(moves) => format!("mate {moves}"),
                Score::Points(points) => format!("cp {points}"),
            },
        })
    }
}

impl Server for Uci {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut Reply) -> Next {
        let (command, arguments) = find_command(line);
        match command {
            "uci" | "ucci" => self.identify(served, out),
            "setoption" => {
                if let Err(error) = self.set_option(served, arguments) {
                    self.write_error(&error, out);
                }
            }
            "ucinewgame" => served.new_game(),
            "position" => self.set_position(arguments),
            "banmoves" => self.banned = self.read_moves(arguments.split_whitespace()),
            "go" => {
                // Every `go` gets a `bestmove`, even if the GUI forgot to stop the one before.
                self.release_answer(out);
                return Next::Search(self.go(served, arguments));
            }
            "stop" => self.release_answer(out),
            "ponderhit" if matches!(self.hold, Some(Hold::Ponder { .. })) => {
                self.release_answer(out);
            }
            "quit" => {
                if self.dialect == Dialect::Ucci {
                    out.line("bye");
                }
                return Next::Quit;
            }
            _ => {
                if let Some(answer) = self.immediate_answer(command) {
                    out.line(answer);
                }
            }
        }
        Next::Command
    }

    fn during_search(&mut self, line: &str, out: &mut Reply) -> SearchEffect {
        let (command, _) = find_command(line);
        if let Some(answer) = self.immediate_answer(command) {
            out.line(answer);
            return SearchEffect::Answered;
        }

        match (command, self.hold) {
            ("stop", _) | ("quit", Some(_)) => SearchEffect::STOP,
            ("quit", None) => SearchEffect::LEAVE,
            ("ponderhit", Some(Hold::Ponder { deadline_ms })) => {
                self.hold = None;
                match deadline_ms {
                    Some(time_ms) => SearchEffect::StopWithin(Duration::from_millis(time_ms)),
                    None => SearchEffect::Later,
                }
            }
            ("go", _) => SearchEffect::NextSearch,
            _ => SearchEffect::Later,
        }
    }

    fn waits_for_stop(&self) -> bool {
        self.hold.is_some()
    }

    fn report(&self, played: &PlayedMove, _elapsed: Duration, out: &mut Reply) {
        let depth = played.data.depth.unwrap_or(0);
        let nodes = played.data.nodes.unwrap_or(0);
        let mv = self.write_move(&played.mv);
        out.line(match self.write_score(played) {
            Some(score) => format!("info depth {depth} score {score} nodes {nodes} pv {mv}"),
            None => format!("info depth {depth} nodes {nodes} pv {mv}"),
        });
    }

    fn finish(&mut self, _served: &ServedPlayer, result: SearchResult, out: &mut Reply) {
        if let Err(error) = &result {
            self.write_error(error, out);
        }
        self.held_answer = Some(match (result, self.dialect) {
            (Ok(Some(played)), _) => format!("bestmove {}", self.write_move(&played.mv)),
            (_, Dialect::Uci) => "bestmove (none)".to_owned(),
            (_, Dialect::Ucci) => "nobestmove".to_owned(),
        });
        if self.hold.is_none() {
            self.release_answer(out);
        }
    }
}

/// Whether `word` is one of the space-separated words of `list`.
fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// The command in `line`, and its arguments. As UCI requires, unknown words before it are skipped.
fn find_command(mut line: &str) -> (&str, &str) {
    loop {
        let (word, rest) = split_first_word(line);
        if word.is_empty() || is_among(word, COMMANDS) {
            return (word, rest);
        }
        line = rest;
    }
}

/// `text` without its first word, if that is `keyword`.
fn without_keyword<'a>(keyword: &str, text: &'a str) -> &'a str {
    let (word, rest) = split_first_word(text);
    if word == keyword { rest } else { text }
}

/// `mv` with `ranks` added to the number of each rank.
fn shifted(mv: &str, ranks: i64) -> String {
    if ranks == 0 { mv.to_owned() } else { shift_ranks(mv, ranks) }
}
