//! The Gomocup protocol, for gomoku.

mod info;
mod message;

use std::fmt::Write;
use std::time::{Duration, Instant};

use super::client::{Client, Connected, EngineInfo, Next};
use super::fault::Fault;
use super::pipes::Pipes;
use super::reply::Reply;
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use super::uci;
use crate::game_api::{History, gomoku_point_name, gomoku_points};

/// How long to wait for an answer to a command that an engine may ignore.
const OPTIONAL_WAIT: Duration = Duration::from_secs(1);

/// How long to wait before `ABOUT` is sent again. The wait doubles each time.
const FIRST_SYNC_WAIT: Duration = Duration::from_millis(1);

const DEFAULT_SIZE: u8 = 15;

/// How `BOARD` says whose a stone is.
const OWN_STONE: u8 = 1;
const OPPONENTS_STONE: u8 = 2;

struct GomocupClient {
    name: String,
    size: u8,
    /// The `INFO` lines of the rule and the options.
    options: String,
    limits: GameLimits,
    can_restart: bool,
    /// The engine's answer to `ABOUT`, if it gives one.
    about: Option<String>,
    /// How many bytes of the move history the engine has been sent. `None` while its board is empty.
    sent_bytes: Option<usize>,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let size = setup.protocol.board_size.unwrap_or(DEFAULT_SIZE);
    let options = info::options(setup)?;
    if let Some(refusal) = start(pipes, size)? {
        return Err(Fault::Refused(format!("it refused a board of {size}: {refusal}")));
    }

    let can_restart = ask(pipes, "RESTART", OPTIONAL_WAIT)?.is_some_and(|line| is_ok(&line));
    // An engine without `RESTART` is started anew for each game. Skip `ABOUT` for it, because that
    // could add a second timeout to every game just to get a name.
    let about = if can_restart { ask(pipes, "ABOUT", OPTIONAL_WAIT)? } else { None };
    if about.is_some() && !setup.options.values.is_empty() {
        check_options(pipes, setup, &options)?;
    }

    let name = about.as_deref().and_then(name_in).unwrap_or_default().to_owned();
    Ok(Box::new(GomocupClient {
        name,
        size,
        options,
        limits: GameLimits::default(),
        can_restart,
        about,
        sent_bytes: None,
    }))
}

pub fn reply_in(line: &str) -> Option<Reply> {
    if is_move(line) {
        return Some(Reply::Move(gomoku_point_name(line).unwrap_or_else(|| format!("{line:.20}"))));
    }
    (is_ok(line) || starts_with(line, &["SUGGEST"])).then_some(Reply::Other)
}

/// The value of `name="..."` in an answer to `ABOUT`.
fn name_in(about: &str) -> Option<&str> {
    let (_, after_key) = about.split_once("name=\"")?;
    after_key.split('"').next()
}

/// Sends the options, and refuses one that the engine calls unknown, as Rapfi does.
fn check_options(pipes: &mut Pipes, setup: &EngineSetup, options: &str) -> Result<(), Fault> {
    // `INFO` has no answer, so the answer to `ABOUT` marks the end of any complaints.
    pipes.send(&format!("{options}ABOUT\r\n"));
    loop {
        let line = pipes.line()?;
        if !is_log_message(&line) {
            return Ok(());
        }
        let mentions =
            |wanted: &str| line.split([' ', ':']).any(|word| word.eq_ignore_ascii_case(wanted));
        for (name, _) in &setup.options.values {
            if mentions("unknown") && mentions(name) {
                let message = format!("it has no option `{name}`: it said \"{line:.200}\"");
                let help = "check the spelling in the engine's manual";
                return Err(Fault::unsupported(message, help));
            }
        }
    }
}

/// Whether the first word of `line` is one of `words`, in any case.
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

/// Whether `line` looks like a move, `X,Y`. The point need not be on the board.
fn is_move(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit() || c == '-') && line.contains(',')
}

/// Sends `START` for a board of `size`, and returns the engine's refusal, if it refuses.
fn start(pipes: &mut Pipes, size: u8) -> Result<Option<String>, Fault> {
    pipes.send(&format!("START {size}\r\n"));
    loop {
        let line = pipes.line()?;
        if is_ok(&line) {
            return Ok(None);
        }
        if starts_with(&line, &["ERROR", "UNKNOWN"]) {
            return Ok(Some(format!("{line:.200}")));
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
        }
        // An engine that never stops writing messages would keep this loop going.
        if Instant::now() >= deadline + OPTIONAL_WAIT {
            break;
        }
    }
    Ok(None)
}

/// Writes the command that gives the engine the whole position and asks for its move.
fn write_board(commands: &mut String, history: &History) {
    let stones: Vec<_> =
        gomoku_points(&history.start).chain(gomoku_points(&history.moves)).collect();
    if stones.is_empty() {
        commands.push_str("BEGIN\r\n");
        return;
    }
    commands.push_str("BOARD\r\n");
    for (index, (x, y)) in stones.iter().enumerate() {
        let plies_ago = stones.len() - index;
        let owner = if plies_ago.is_multiple_of(2) { OWN_STONE } else { OPPONENTS_STONE };
        let _ = write!(commands, "{x},{y},{owner}\r\n");
    }
    commands.push_str("DONE\r\n");
}

impl GomocupClient {
    /// Waits until the engine reads commands again after its move.
    ///
    /// Rapfi drops every word that comes while it counts as thinking, which lasts until just after it
    /// has printed its move. So `ABOUT`, which changes nothing, is sent until it is answered.
    fn sync(&self, pipes: &mut Pipes) -> Result<(), Fault> {
        pipes.discard()?;
        if self.about.is_none() || self.has_empty_board() {
            return Ok(());
        }
        let mut wait = FIRST_SYNC_WAIT;
        while ask(pipes, "ABOUT", wait)?.is_none() {
            wait = wait.saturating_mul(2).min(OPTIONAL_WAIT);
        }
        Ok(())
    }

    fn has_empty_board(&self) -> bool {
        self.sent_bytes.is_none()
    }

    /// Empties the engine's board. An engine that has `RESTART` is sent `earlier_commands` first.
    fn restart(&mut self, pipes: &mut Pipes, earlier_commands: &str) -> Result<(), Fault> {
        self.sent_bytes = None;
        if self.can_restart {
            pipes.send(&format!("{earlier_commands}RESTART\r\n"));
            while !is_ok(&pipes.line()?) {}
        } else {
            start(pipes, self.size)?;
        }
        Ok(())
    }

    /// The opponent's move, if the only new moves in `history` are the engine's own and that reply.
    fn reply_in(&self, history: &History) -> Option<(u8, u8)> {
        let mut new_moves = gomoku_points(&history.moves[self.sent_bytes?..]);
        let reply = new_moves.nth(1)?;
        if new_moves.next().is_some() { None } else { Some(reply) }
    }
}

impl Client for GomocupClient {
    fn info(&self) -> EngineInfo {
        EngineInfo::named(&self.name)
    }

    fn is_reusable(&self) -> bool {
        self.can_restart
    }

    fn keeps_limits(&self) -> bool {
        true
    }

    fn set_tuned_options(&mut self, _: &mut Pipes, setup: &EngineSetup) -> Result<(), Fault> {
        self.options = info::options(setup)?;
        Ok(())
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        _: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        self.limits = limits;
        self.sync(pipes)?;
        if !self.has_empty_board() {
            // Rapfi and Yixin keep their hash table through `RESTART`. Other engines answer
            // `YXHASHCLEAR` with `UNKNOWN`.
            self.restart(pipes, "YXHASHCLEAR\r\n")?;
        }
        Ok(())
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, _: &Go) -> Result<Answer, Fault> {
        self.sync(pipes)?;
        // Without a single reply to send, `go` will send `BOARD`, which need not remove old stones.
        if !self.has_empty_board() && self.reply_in(history).is_none() {
            self.restart(pipes, "")?;
        }
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) {
        let mut commands = String::new();
        if self.has_empty_board() {
            commands.push_str(&self.options);
            info::write_limits(&mut commands, self.limits);
        }
        info::write_time(&mut commands, go.clock);
        if let Some((x, y)) = self.reply_in(history) {
            let _ = write!(commands, "TURN {x},{y}\r\n");
        } else {
            write_board(&mut commands, history);
        }
        pipes.send(&commands);
        self.sent_bytes = Some(history.moves.len());
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        if self.about.as_ref().is_some_and(|about| line.starts_with(about)) {
            // `sync` may have sent `ABOUT` more than once, and this is a late answer.
        } else if is_log_message(line) {
            // A message may have the words of UCI's `info`, or Rapfi's.
            uci::read_info(line.split_ascii_whitespace().skip(1), answer);
            message::read(line, answer);
        } else if starts_with(line, &["SUGGEST"]) {
            // The engine has not made the move, and makes it when told to.
            let point = line["SUGGEST".len()..].trim();
            return Ok(Next::Send(format!("PLAY {point:.20}\r\n")));
        } else if starts_with(line, &["ERROR"]) {
            answer.error = Some(format!("{line:.200}"));
        } else if is_move(line) {
            answer.mv = gomoku_point_name(line).unwrap_or_else(|| format!("{line:.20}"));
            return Ok(Next::Done);
        }
        Ok(Next::Read)
    }
}
