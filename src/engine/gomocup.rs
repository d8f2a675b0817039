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

/// The times sent where the user sets none. Engines disagree on what 0 means.
const TURN_TIME: u64 = 30_000;
const MATCH_TIME: u64 = 100_000_000;

const DEFAULT_SIZE: u8 = 15;

struct Gomocup {
    name: String,
    /// The `INFO` lines that every game starts with.
    info: String,
    can_restart: bool,
    is_used: bool,
    /// The bytes of the history that the engine has been told, once it has been told any.
    known: Option<usize>,
}

pub fn handshake(pipes: &mut Pipes, options: &EngineOptions, protocol: Protocol) -> Connected {
    let (size, rule) = (protocol.board_size.unwrap_or(DEFAULT_SIZE), protocol.gomocup_rule());
    // Nothing is declared or acknowledged, so these are the keys that the protocol has.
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
    // One that is started for each game is not kept waiting a second time, for a mere name.
    let about = if can_restart { ask(pipes, "ABOUT")? } else { None }.unwrap_or_default();
    let name = about.split_once("name=\"").and_then(|(_, rest)| rest.split('"').next());
    let name = name.unwrap_or_default().to_owned();
    Ok(Box::new(Gomocup { name, info, can_restart, is_used: false, known: None }))
}

fn starts_with(line: &str, words: &[&str]) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    words.iter().any(|word| first.eq_ignore_ascii_case(word))
}

fn is_refusal(line: &str) -> bool {
    starts_with(line, &["ERROR", "UNKNOWN"])
}

fn is_chatter(line: &str) -> bool {
    starts_with(line, &["MESSAGE", "DEBUG"])
}

/// The answer to a command that the engine need not know.
fn ask(pipes: &mut Pipes, command: &str) -> Result<Option<String>, Fault> {
    pipes.send(&format!("{command}\r\n"));
    let deadline = Instant::now() + OPTIONAL_WAIT;
    while let Some(line) = pipes.line_before(deadline)?.filter(|_| Instant::now() < deadline) {
        if !is_chatter(&line) {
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
        self.known = None;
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
            // A process may have played for another rung, so 0 takes a limit away again.
            let (nodes, depth) = (go.limits.nodes.unwrap_or(0), go.limits.depth.unwrap_or(99));
            let _ = write!(commands, "INFO max_node {nodes}\r\nINFO max_depth {depth}\r\n");
        }
        let left = if control.is_some() { turn } else { MATCH_TIME };
        let _ = write!(commands, "INFO timeout_turn {turn}\r\nINFO time_left {left}\r\n");

        // `TURN` will do if the news is the engine's own move and one reply.
        let news = self.known.replace(history.moves.len()).map(|known| &history.moves[known..]);
        let news: Vec<_> = gomoku_points(news.unwrap_or_default()).collect();
        let stones: Vec<_> =
            gomoku_points(&history.start).chain(gomoku_points(&history.moves)).collect();
        if let [_, (x, y)] = news[..] {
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
        if is_chatter(line) {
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
