//! Serves the XBoard protocol, also known as CECP.

use std::time::Duration;

use super::player::{MAX_SPIN, OptionOutcome, ServedPlayer};
use super::search::{SearchResult, SearchTask};
use super::server::{Next, Reply, SearchEffect, Server, one_line, split_first_word};
use crate::arena::{GameLine, PlayedMove};
use crate::game_api::{Limits, Outcome, START, Score, Seat};

/// The commands that need no answer and change nothing here, separated by spaces. Ignoring `draw`
/// declines the offer.
const IGNORED: &str = "xboard accepted rejected random hard easy otim draw hint bk name rating ics \
                       computer white black . ?";

/// The commands after which an analysis starts again. A move restarts it too.
const RESTARTS_ANALYSIS: [&str; 6] = ["analyze", "new", "setboard", "undo", "remove", "option"];

/// The score of a mate, before its distance in moves is added.
const MATE_SCORE: i32 = 100_000;

// The protocol's units of time, in milliseconds.
const CENTISECOND: f64 = 10.0;
const SECOND: f64 = 1_000.0;
const MINUTE: f64 = 60_000.0;

pub struct Xboard {
    line: GameLine,
    mode: Mode,
    /// Set by `post`, and cleared by `nopost`.
    shows_thinking: bool,
    depth: Option<u32>,
    /// Set by `nps`, under which the clock counts nodes and not real time.
    nodes_per_second: Option<u64>,
    /// The fixed time for each move, which overrides the clock.
    move_time_ms: Option<u64>,
    /// The time that the clock starts a game with.
    base_ms: Option<u64>,
    /// The time that is left on the clock.
    left_ms: Option<u64>,
    increment_ms: u64,
    /// The number of moves after which the clock gets its base time again.
    moves_per_period: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// The engine replies to each move.
    Play,
    /// The engine only records moves.
    Force,
    /// The engine searches each position, and makes no move.
    Analyze,
}

impl Xboard {
    pub fn new() -> Self {
        Self {
            line: GameLine::new(START),
            mode: Mode::Play,
            shows_thinking: true,
            depth: None,
            nodes_per_second: None,
            move_time_ms: None,
            base_ms: None,
            left_ms: None,
            increment_ms: 0,
            moves_per_period: None,
        }
    }

    fn new_game(&mut self, served: &mut ServedPlayer) {
        served.new_game();
        self.line = GameLine::new(START);
        self.depth = None;
        self.nodes_per_second = None;
        self.left_ms = self.base_ms;
        if self.mode != Mode::Analyze {
            self.mode = Mode::Play;
        }
    }

    /// Reads the arguments of `level`: `MOVES MINUTES[:SECONDS] INCREMENT`.
    fn set_time_control(&mut self, text: &str) {
        let mut words = text.split_whitespace();
        self.moves_per_period = words.next().and_then(parse_positive);
        self.base_ms = words.next().and_then(parse_base_time);
        self.increment_ms = words.next().and_then(|word| parse_time(word, SECOND)).unwrap_or(0);
        self.move_time_ms = None;
        self.left_ms = self.base_ms;
    }

    fn set_board(&mut self, served: &ServedPlayer, position: &str, out: &mut Reply) {
        self.line = GameLine::new(position);
        if let Err(error) = served.set_up(&self.line) {
            out.line(format!("tellusererror Illegal position: {}", one_line(&error)));
        }
    }

    /// Records the opponent's move, and starts the search that the mode calls for.
    fn user_move(&mut self, served: &ServedPlayer, mv: &str, out: &mut Reply) -> Next {
        self.line.moves.push(mv.to_owned());
        if served.set_up(&self.line).is_err() {
            self.line.moves.pop();
            out.line(format!("Illegal move: {mv}"));
        } else if self.mode == Mode::Play {
            match self.result_line(served) {
                Some(result) => out.line(result),
                None => return Next::Search(self.move_search()),
            }
        }
        self.restart_analysis()
    }

    fn take_back(&mut self, command: &str, plies: usize, out: &mut Reply) {
        match self.line.moves.len().checked_sub(plies) {
            Some(length) => self.line.moves.truncate(length),
            None => out.line(format!("Error (command not legal now): {command}")),
        }
    }

    /// The line that announces the result, if the rules have ended the game.
    fn result_line(&self, served: &ServedPlayer) -> Option<String> {
        let Outcome { winner, termination } = served.set_up(&self.line).ok()?.outcome()?;
        let result = match winner {
            Some(Seat::First) => "1-0",
            Some(Seat::Second) => "0-1",
            None => "1/2-1/2",
        };
        Some(format!("{result} {{{termination}}}"))
    }

    /// The search for the engine's own move, under the current limits and clock.
    fn move_search(&self) -> SearchTask {
        let limits = Limits { nodes: None, depth: self.depth };
        let mut task = SearchTask::new(self.line.clone(), limits);

        if let Some(time_ms) = self.move_time_ms {
            task.limit_by_move_time(time_ms);
        } else if let Some(left_ms) = self.left_ms {
            let moves_made = self.line.moves.len() as u64 / 2;
            let moves_to_go = self.moves_per_period.map(|moves| moves - moves_made % moves);
            task.limit_by_clock(left_ms, self.increment_ms, moves_to_go);
        }

        if let Some(rate) = self.nodes_per_second
            && let Some(target_ms) = task.target_ms
        {
            let nodes = rate.saturating_mul(target_ms) / 1000;
            task.limits.nodes = Some(nodes.max(1));
            task.target_ms = None;
            task.deadline_ms = None;
        }
        task
    }

    /// In analysis mode, searches the position, which has just changed.
    fn restart_analysis(&self) -> Next {
        if self.mode != Mode::Analyze {
            return Next::Command;
        }
        let mut task = SearchTask::new(self.line.clone(), Limits::default());
        task.is_analysis = true;
        Next::Search(task)
    }
}

impl Server for Xboard {
    fn command(&mut self, served: &mut ServedPlayer, line: &str, out: &mut Reply) -> Next {
        let (command, rest) = split_first_word(line);
        match command {
            "protover" => write_features(served, out),
            "new" => self.new_game(served),
            "variant" if rest == variant_name(served) => {}
            "variant" => out.line(format!("Error (unsupported variant): {rest}")),
            "option" => {
                let (name, value) = rest.split_once('=').unwrap_or((rest, ""));
                match served.set_option(name.trim(), value.trim()) {
                    Ok(OptionOutcome::Set) => {}
                    Ok(OptionOutcome::Unknown) => {
                        out.line(format!("Error (unknown option): {line}"));
                    }
                    Err(_) => out.line(format!("Error (bad value): {line}")),
                }
            }

            // GUIs send `force` while they set up a position to analyze.
            "force" if self.mode == Mode::Analyze => {}
            "force" | "result" | "exit" => self.mode = Mode::Force,
            "playother" => self.mode = Mode::Play,
            "analyze" => self.mode = Mode::Analyze,
            "go" => {
                self.mode = Mode::Play;
                return Next::Search(self.move_search());
            }

            "usermove" => return self.user_move(served, rest, out),
            "setboard" => self.set_board(served, rest, out),
            "undo" => self.take_back(command, 1, out),
            "remove" => self.take_back(command, 2, out),

            "post" => self.shows_thinking = true,
            "nopost" => self.shows_thinking = false,
            "sd" => self.depth = rest.parse().ok(),
            "st" => self.move_time_ms = parse_time(rest, SECOND),
            "nps" => self.nodes_per_second = parse_positive(rest),
            "time" => self.left_ms = parse_time(rest, CENTISECOND),
            "level" => self.set_time_control(rest),

            "ping" => out.line(format!("pong {rest}")),
            "quit" => return Next::Quit,
            _ if IGNORED.split(' ').any(|ignored| ignored == command) => {}
            mv if rest.is_empty() && is_bare_move(mv) => return self.user_move(served, mv, out),
            _ => out.line(format!("Error (unknown command): {command}")),
        }

        if RESTARTS_ANALYSIS.contains(&command) { self.restart_analysis() } else { Next::Command }
    }

    fn during_search(&mut self, line: &str, out: &mut Reply) -> SearchEffect {
        let (command, rest) = split_first_word(line);
        if self.mode == Mode::Analyze {
            return match command {
                "." | "?" | "hint" | "bk" => SearchEffect::Answered,
                "ping" => {
                    out.line(format!("pong {rest}"));
                    SearchEffect::Answered
                }
                _ => SearchEffect::NextSearch,
            };
        }

        match command {
            "?" => SearchEffect::STOP,
            "force" | "result" | "new" | "quit" => SearchEffect::LEAVE,
            "go" | "usermove" | "analyze" => SearchEffect::NextSearch,
            _ if is_bare_move(command) => SearchEffect::NextSearch,
            // `ping` waits too: when the engine is to move, `pong` must come after the move.
            _ => SearchEffect::Later,
        }
    }

    fn waits_for_stop(&self) -> bool {
        self.mode == Mode::Analyze
    }

    fn report(&self, played: &PlayedMove, elapsed: Duration, out: &mut Reply) {
        if !self.shows_thinking && self.mode != Mode::Analyze {
            return;
        }
        let score = match played.score() {
            Some(Score::Mate(moves)) if moves > 0 => moves.saturating_add(MATE_SCORE),
            Some(Score::Mate(moves)) => moves.saturating_sub(MATE_SCORE),
            Some(Score::Points(points)) => points,
            None => 0,
        };
        let depth = played.data.depth.unwrap_or(0);
        let nodes = played.data.nodes.unwrap_or(0);
        let centiseconds = elapsed.as_millis() / 10;
        out.line(format!("{depth} {score} {centiseconds} {nodes} {}", played.mv));
    }

    fn finish(&mut self, served: &ServedPlayer, result: SearchResult, out: &mut Reply) {
        match result {
            Err(error) => out.line(format!("tellusererror {}", one_line(&error))),
            Ok(_) if self.mode == Mode::Analyze => {}
            Ok(Some(played)) => {
                out.line(format!("move {}", played.mv));
                self.line.moves.push(played.mv);
                if let Some(result) = self.result_line(served) {
                    out.line(result);
                }
            }
            Ok(None) => match self.result_line(served) {
                Some(result) => out.line(result),
                None => out.line("resign"),
            },
        }
    }
}

fn variant_name(served: &ServedPlayer) -> &'static str {
    served.variant().unwrap_or("normal")
}

/// Answers `protover` with the engine's options and features.
fn write_features(served: &ServedPlayer, out: &mut Reply) {
    let mut levels = served.level_labels().to_vec();
    if let Some(selected) = levels.get_mut(served.level) {
        selected.insert(0, '*');
        out.line(format!("feature option=\"Level -combo {}\"", levels.join(" /// ")));
    }
    out.line(format!("feature option=\"Seed -spin {} -1 {MAX_SPIN}\"", served.seed_option()));
    out.line(format!(
        "feature myname=\"{}\" variants=\"{}\" setboard=1 usermove=1 ping=1 nps=1 playother=1 \
         colors=0 analyze=1 sigint=0 sigterm=0 done=1",
        served.name,
        variant_name(served),
    ));
}

/// Whether `word` is a move. A GUI that ignores the feature `usermove` sends moves bare, and no
/// command has a digit in it.
fn is_bare_move(word: &str) -> bool {
    let has_square = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.contains(|c: char| c.is_ascii_digit());
    has_square || word.starts_with("O-O")
}

fn parse_positive(text: &str) -> Option<u64> {
    text.parse().ok().filter(|&number| number > 0)
}

/// The milliseconds in `text`, which counts units of `unit_ms`. A negative time is 0.
fn parse_time(text: &str, unit_ms: f64) -> Option<u64> {
    let units: f64 = text.parse().ok()?;
    Some((units * unit_ms) as u64)
}

/// The milliseconds in `MINUTES[:SECONDS]`. A time of 0 means that there is no clock.
fn parse_base_time(text: &str) -> Option<u64> {
    let (minutes, seconds) = text.split_once(':').unwrap_or((text, "0"));
    let total_ms = parse_time(minutes, MINUTE)?.checked_add(parse_time(seconds, SECOND)?)?;
    (total_ms > 0).then_some(total_ms)
}
