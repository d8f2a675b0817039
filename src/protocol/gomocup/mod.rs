//! The Gomocup protocol, for gomoku.

mod info;
mod message;

use std::fmt::Write;
use std::time::{Duration, Instant};

use super::pipes::Pipes;
use super::protocol::{Client, Connected, Next, unsupported};
use super::{Answer, EngineInfo, EngineSetup, Fault, GameLimits, Go, uci};
use crate::game_api::{History, gomoku_point_name, gomoku_points};
use crate::spec::Rulings;

/// How long to wait for an answer to a command that an engine may ignore.
const OPTIONAL_WAIT: Duration = Duration::from_secs(1);

/// How long to wait before `ABOUT` is sent again. The wait doubles each time.
const FIRST_SYNC_WAIT: Duration = Duration::from_millis(1);

const DEFAULT_SIZE: u8 = 15;

struct Gomocup {
    name: String,
    size: u8,
    rulings: Rulings,
    /// The `INFO` lines of the rule and the options.
    options: String,
    limits: GameLimits,
    can_restart: bool,
    /// Its answer to `ABOUT`, if it gives one.
    about: Option<String>,
    /// How many bytes of the move history the engine has been sent. `None` while its board is empty.
    sent_bytes: Option<usize>,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (size, options) =
        (setup.protocol.board_size.unwrap_or(DEFAULT_SIZE), info::options(setup)?);
    pipes.send(&format!("START {size}\r\n"));
    if let Some(line) = refusal_or_ok(pipes)? {
        return Err(Fault::Refused(format!("it refused a board of {size}: {line}")));
    }
    let can_restart = ask(pipes, "RESTART", OPTIONAL_WAIT)?.is_some_and(|line| is_ok(&line));
    // An engine without `RESTART` is started anew for each game. Skip `ABOUT` for it, because that
    // could add a second timeout to every game just to get a name.
    let about = if can_restart { ask(pipes, "ABOUT", OPTIONAL_WAIT)? } else { None };
    if about.is_some() && !setup.options.values.is_empty() {
        check_options(pipes, setup, &options)?;
    }
    let name = about.as_ref().and_then(|it| it.split_once("name=\"")?.1.split('"').next());
    Ok(Box::new(Gomocup {
        name: name.unwrap_or_default().to_owned(),
        size,
        rulings: setup.rulings,
        options,
        limits: GameLimits::default(),
        can_restart,
        about,
        sent_bytes: None,
    }))
}

/// Sends the options, and refuses one that the engine calls unknown, as Rapfi does.
fn check_options(pipes: &mut Pipes, setup: &EngineSetup, options: &str) -> Result<(), Fault> {
    pipes.send(&format!("{options}ABOUT\r\n"));
    loop {
        let line = pipes.line()?;
        if !is_log_message(&line) {
            return Ok(());
        }
        let has = |word: &str| line.split([' ', ':']).any(|it| it.eq_ignore_ascii_case(word));
        let mut names = setup.options.values.iter().map(|(name, _)| name);
        if let Some(name) = names.find(|name| has("unknown") && has(name)) {
            let message = format!("it has no option `{name}`: it said \"{line:.200}\"");
            return Err(unsupported(message, "check the spelling in the engine's manual"));
        }
    }
}

fn starts_with(line: &str, words: &[&str]) -> bool {
    let first = line.split_ascii_whitespace().next().unwrap_or_default();
    words.iter().any(|word| first.eq_ignore_ascii_case(word))
}

fn is_ok(line: &str) -> bool {
    line.eq_ignore_ascii_case("OK")
}

fn is_log_message(line: &str) -> bool {
    starts_with(line, &["MESSAGE", "DEBUG"])
}

/// Reads up to the answer to `START`, and returns it if it is a refusal.
fn refusal_or_ok(pipes: &mut Pipes) -> Result<Option<String>, Fault> {
    loop {
        let line = pipes.line()?;
        if is_ok(&line) || starts_with(&line, &["ERROR", "UNKNOWN"]) {
            return Ok((!is_ok(&line)).then(|| format!("{line:.200}")));
        }
    }
}

/// Sends an optional command, and returns the reply, or `None` if none comes in time.
fn ask(pipes: &mut Pipes, command: &str, wait: Duration) -> Result<Option<String>, Fault> {
    pipes.send(&format!("{command}\r\n"));
    let deadline = Instant::now() + wait;
    while let Some(line) = pipes.line_before(deadline)? {
        if !is_log_message(&line) {
            return Ok(Some(format!("{line:.300}")));
        } else if Instant::now() >= deadline + OPTIONAL_WAIT {
            break;
        }
    }
    Ok(None)
}

impl Gomocup {
    /// Waits until the engine reads commands again after its move.
    ///
    /// Rapfi drops every word that comes while it counts as thinking, which lasts until just after it
    /// has printed its move. So `ABOUT`, which changes nothing, is sent until it is answered.
    fn sync(&self, pipes: &mut Pipes) -> Result<(), Fault> {
        pipes.discard()?;
        if self.about.is_none() || self.sent_bytes.is_none() {
            return Ok(());
        } else if cfg!(not(unix)) {
            // A read cannot time out there, so a lost `ABOUT` could not be sent again.
            std::thread::sleep(10 * FIRST_SYNC_WAIT);
        }
        let mut wait = FIRST_SYNC_WAIT;
        while ask(pipes, "ABOUT", wait)?.is_none() {
            wait = wait.saturating_mul(2).min(OPTIONAL_WAIT);
        }
        Ok(())
    }

    /// Empties the engine's board, after any `other_commands`.
    fn restart(&mut self, pipes: &mut Pipes, other_commands: &str) -> Result<(), Fault> {
        self.sent_bytes = None;
        if !self.can_restart {
            pipes.send(&format!("START {}\r\n", self.size));
            return refusal_or_ok(pipes).map(drop);
        }
        pipes.send(&format!("{other_commands}RESTART\r\n"));
        while !is_ok(&pipes.line()?) {}
        Ok(())
    }

    /// The opponent's move, if the only new moves are the engine's own and that one.
    fn reply_in(&self, history: &History) -> Option<(u8, u8)> {
        let mut new_moves = gomoku_points(&history.moves[self.sent_bytes?..]);
        new_moves.nth(1).filter(|_| new_moves.next().is_none())
    }
}

impl Client for Gomocup {
    fn info(&self) -> EngineInfo {
        EngineInfo { name: self.name.clone(), ..EngineInfo::default() }
    }

    fn is_reusable(&self) -> bool {
        self.can_restart
    }

    fn quit_command(&self) -> &'static str {
        "END\r\n"
    }

    fn keeps_limits(&self) -> bool {
        true
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        _: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        self.limits = limits;
        self.sync(pipes)?;
        // Rapfi and Yixin keep their hash table through `RESTART`. Other engines answer `UNKNOWN`.
        let clear = if self.rulings.is_first() { "" } else { "YXHASHCLEAR\r\n" };
        self.sent_bytes.map_or(Ok(()), |_| self.restart(pipes, clear))
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, _: &Go) -> Result<Answer, Fault> {
        self.sync(pipes)?;
        // `BOARD` need not remove the stones that are there.
        if self.sent_bytes.is_some() && self.reply_in(history).is_none() && !self.rulings.is_first()
        {
            self.restart(pipes, "")?;
        }
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) {
        let mut commands = String::new();
        if self.sent_bytes.is_none() {
            commands.push_str(&self.options);
            info::write_limits(&mut commands, self.limits);
        }
        info::write_time(&mut commands, go.clock);
        let stones: Vec<_> =
            gomoku_points(&history.start).chain(gomoku_points(&history.moves)).collect();
        if let Some((x, y)) = self.reply_in(history) {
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
        self.sent_bytes = Some(history.moves.len());
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        if self.about.as_ref().is_some_and(|about| line.starts_with(about)) {
            // `ABOUT` may have been sent more than once.
        } else if is_log_message(line) {
            uci::read_info(line.split_ascii_whitespace().skip(1), answer);
            if !self.rulings.is_first() {
                message::read(line, answer);
            }
        } else if starts_with(line, &["SUGGEST"]) {
            // The engine has not made the move, and makes it when told to.
            return Ok(Next::Send(format!("PLAY {:.20}\r\n", line["SUGGEST".len()..].trim())));
        } else if starts_with(line, &["ERROR"]) {
            answer.error = Some(format!("{line:.200}"));
        } else if line.starts_with(|c: char| c.is_ascii_digit() || c == '-') && line.contains(',') {
            answer.mv = gomoku_point_name(line).unwrap_or_else(|| format!("{line:.20}"));
            return Ok(Next::Done);
        }
        Ok(Next::Read)
    }
}
