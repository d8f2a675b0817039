//! The Gomocup protocol, for gomoku.

use std::fmt::Write;
use std::time::{Duration, Instant};

use super::options::{DeclaredOptions, Kind};
use super::pipes::Pipes;
use super::protocol::{Client, Connected};
use super::{Answer, EngineOptions, Fault, Go, uci};
use crate::game::{History, Protocol, gomoku_point_name, gomoku_points};

/// How long to wait for an answer to a command that an engine may ignore.
const OPTIONAL_WAIT: Duration = Duration::from_secs(1);

/// The time limits, in milliseconds, that are sent if the user sets none. We avoid 0, because
/// engines disagree on what it means.
const TURN_TIME: u64 = 30_000;
const MATCH_TIME: u64 = 100_000_000;

const DEFAULT_SIZE: u8 = 15;

struct Gomocup {
    name: String,
    /// The `INFO` lines that every game starts with.
    info: String,
    can_restart: bool,
    is_used: bool,
    /// How many bytes of the move history have been sent. `None` before a game's first search.
    sent_bytes: Option<usize>,
}

pub fn handshake(pipes: &mut Pipes, options: &EngineOptions, protocol: Protocol) -> Connected {
    let (size, rule) = (protocol.board_size.unwrap_or(DEFAULT_SIZE), protocol.gomocup_rule());
    // A Gomocup engine neither declares nor acknowledges options, so the user's options are checked
    // against the keys that the protocol defines.
    let mut declared = DeclaredOptions::default();
    declared.add("max_memory", Kind::Spin(0, i64::MAX));
    declared.add("thread_num", Kind::Spin(1, 1024));
    declared.add("game_type", Kind::Spin(0, 3));
    declared.add("folder", Kind::Text);
    let mut info = format!("INFO rule {rule}\r\n");
    for (name, value) in declared.settings(&[("thread_num", "1")], &options.values)? {
        let _ = write!(info, "INFO {name} {}\r\n", value.unwrap_or_default());
    }
    pipes.send(&format!("START {size}\r\n"));
    loop {
        match pipes.line()? {
            line if line.eq_ignore_ascii_case("OK") => break,
            line if is_refusal(&line) => {
                return Err(Fault::Refused(format!("it refused a board of {size}: {line:.200}")));
            }
            _ => {}
        }
    }
    let can_restart = ask(pipes, "RESTART")?.is_some_and(|line| line.eq_ignore_ascii_case("OK"));
    // An engine without `RESTART` is started anew for each game. Skip `ABOUT` for it, because that
    // could add a second timeout to every game just to get a name.
    let about = if can_restart { ask(pipes, "ABOUT")? } else { None }.unwrap_or_default();
    let name = about.split_once("name=\"").and_then(|(_, rest)| rest.split('"').next());
    let name = name.unwrap_or_default().to_owned();
    Ok(Box::new(Gomocup { name, info, can_restart, is_used: false, sent_bytes: None }))
}

fn starts_with(line: &str, words: &[&str]) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    words.iter().any(|word| first.eq_ignore_ascii_case(word))
}

fn is_refusal(line: &str) -> bool {
    starts_with(line, &["ERROR", "UNKNOWN"])
}

fn is_log_message(line: &str) -> bool {
    starts_with(line, &["MESSAGE", "DEBUG"])
}

/// Sends an optional command, and returns the reply, or `None` if none comes in time.
fn ask(pipes: &mut Pipes, command: &str) -> Result<Option<String>, Fault> {
    pipes.send(&format!("{command}\r\n"));
    let deadline = Instant::now() + OPTIONAL_WAIT;
    while let Some(line) = pipes.line_before(deadline)?.filter(|_| Instant::now() < deadline) {
        if !is_log_message(&line) {
            return Ok(Some(format!("{line:.300}")));
        }
    }
    Ok(None)
}

impl Client for Gomocup {
    fn name(&self) -> &str {
        &self.name
    }

    fn is_reusable(&self) -> bool {
        self.can_restart
    }

    fn quit_command(&self) -> &'static str {
        "END\r\n"
    }

    fn new_game(&mut self, pipes: &mut Pipes, _: &History) -> Result<(), Fault> {
        self.sent_bytes = None;
        if std::mem::take(&mut self.is_used) {
            pipes.send("RESTART\r\n");
            while !pipes.line()?.eq_ignore_ascii_case("OK") {}
        }
        Ok(())
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault> {
        let control = go.clock.and_then(|clock| clock.control());
        let turn = go.clock.map_or(TURN_TIME, |clock| clock.left());
        let mut commands = String::new();
        if !std::mem::replace(&mut self.is_used, true) {
            let whole = control.map_or(MATCH_TIME, |control| control.base);
            let _ = write!(commands, "{}INFO timeout_match {whole}\r\n", self.info);
            // The process may still have another rung's limits, so both are always sent. 0 nodes
            // means no limit.
            let (nodes, depth) = (go.limits.nodes.unwrap_or(0), go.limits.depth.unwrap_or(99));
            let _ = write!(commands, "INFO max_node {nodes}\r\nINFO max_depth {depth}\r\n");
        }
        let left = if control.is_some() { turn } else { MATCH_TIME };
        let _ = write!(commands, "INFO timeout_turn {turn}\r\nINFO time_left {left}\r\n");

        // `TURN` is enough if the only new moves are the engine's own move and one reply.
        let new_moves = self
            .sent_bytes
            .replace(history.moves.len())
            .map(|sent_bytes| &history.moves[sent_bytes..]);
        let new_moves: Vec<_> = gomoku_points(new_moves.unwrap_or_default()).collect();
        let stones: Vec<_> =
            gomoku_points(&history.start).chain(gomoku_points(&history.moves)).collect();
        if let [_, (x, y)] = new_moves[..] {
            let _ = write!(commands, "TURN {x},{y}\r\n");
        } else if stones.is_empty() {
            commands.push_str("BEGIN\r\n");
        } else {
            commands.push_str("BOARD\r\n");
            for (at, (x, y)) in stones.iter().enumerate() {
                let _ = write!(commands, "{x},{y},{}\r\n", 1 + (stones.len() - at) % 2);
            }
            commands.push_str("DONE\r\n");
        }
        pipes.send(&commands);
        Ok(())
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault> {
        if is_log_message(line) {
            uci::read_info(line.split_ascii_whitespace().skip(1), answer);
        } else if let Some(point) = gomoku_point_name(line) {
            answer.mv = point;
            return Ok(true);
        } else if starts_with(line, &["ERROR"]) {
            return Err(Fault::Refused(format!("it refused the position: {line:.200}")));
        } else if line.starts_with(|c: char| c.is_ascii_digit() || c == '-') && line.contains(',') {
            answer.mv = format!("{line:.20}");
            return Ok(true);
        }
        Ok(false)
    }
}
