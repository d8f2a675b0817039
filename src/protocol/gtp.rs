//! GTP, the Go Text Protocol. It has no options and no budget, so a player's options are commands.

use std::collections::BTreeSet;

use super::client::{Client, Connected, EngineInfo, Next};
use super::fault::Fault;
use super::pipes::Pipes;
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use crate::clock::{Clock, Timing};
use crate::game_api::{History, PASS, Protocol, Seat};

/// The commands that are used if the engine has them.
const OPTIONAL: [&str; 9] = [
    "clear_cache",
    "final_score",
    "kata-set-param",
    "kata-set-rules",
    "kgs-genmove_cleanup",
    "restricted_genmove",
    "set_random_seed",
    "time_left",
    "time_settings",
];

/// GTP's unit of time, in milliseconds.
const SECOND: u64 = 1000;

struct GtpClient {
    info: EngineInfo,
    /// Those of the [`OPTIONAL`] commands that the engine has.
    known: BTreeSet<&'static str>,
    /// The commands that clear the board and set the rules.
    new_game: Vec<String>,
    /// The player's options, as commands.
    options: Vec<String>,
    /// How many bytes of the history's moves are on the engine's board.
    sent_bytes: usize,
    /// The side to move after those moves.
    to_move: Seat,
    /// Whether the next move of the history is on the engine's board already, as its own.
    has_own_move: bool,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let name = ask_optional(pipes, "name")?.unwrap_or_default();
    let version = ask_optional(pipes, "version")?.unwrap_or_default();
    let mut known = BTreeSet::new();
    for command in OPTIONAL {
        let response = ask_optional(pipes, &format!("known_command {command}"))?;
        if response.as_deref() == Some("true") {
            known.insert(command);
        }
    }

    let options = setup.options.values.iter().map(|(name, value)| format!("{name} {value}"));
    Ok(Box::new(GtpClient {
        info: EngineInfo::named(format!("{name} {version}").trim()),
        new_game: new_game_commands(setup.protocol, &known),
        known,
        options: options.collect(),
        sent_bytes: 0,
        to_move: Seat::First,
        has_own_move: false,
    }))
}

/// The commands that clear the board and set the rules, for an engine with the `known` commands.
fn new_game_commands(protocol: Protocol, known: &BTreeSet<&str>) -> Vec<String> {
    let mut commands = Vec::new();
    if let Some(size) = protocol.board_size {
        commands.push(format!("boardsize {size}"));
    }
    commands.push("clear_board".to_owned());
    if let Some(half_points) = protocol.half_points_of_komi {
        if known.contains("kata-set-rules") {
            let ko_rule = protocol.variant.unwrap_or_default().to_uppercase();
            commands.push("kata-set-rules tromp-taylor".to_owned());
            commands.push("kata-set-rule suicide false".to_owned());
            commands.push(format!("kata-set-rule ko {ko_rule}"));
        }
        commands.push(format!("komi {}", f64::from(half_points) / 2.0));
    }
    // A cache or a random generator that is left alone makes a game depend on the games before it.
    if known.contains("clear_cache") {
        commands.push("clear_cache".to_owned());
    }
    if known.contains("set_random_seed") {
        commands.push("set_random_seed 1".to_owned());
    }
    commands
}

/// The first line of a response, without its mark and its id.
enum Response<'a> {
    Success(&'a str),
    Failure(&'a str),
}

impl<'a> Response<'a> {
    /// `None` unless `line` begins a response.
    fn parse(line: &'a str) -> Option<Self> {
        let (mark, rest) = line.split_at_checked(1)?;
        let text = rest.trim_start_matches(|c: char| c.is_ascii_digit()).trim();
        match mark {
            "=" => Some(Self::Success(text)),
            "?" => Some(Self::Failure(text)),
            _ => None,
        }
    }
}

/// Sends `command`, and returns the first line of its response. A failure is `Fault::Refused`.
fn ask(pipes: &mut Pipes, command: &str) -> Result<String, Fault> {
    pipes.send(&format!("{command}\n"));
    loop {
        match Response::parse(&pipes.line()?) {
            Some(Response::Success(text)) => return Ok(format!("{text:.100}")),
            Some(Response::Failure(why)) => {
                return Err(Fault::Refused(format!("it refuses `{command:.100}`: {why:.100}")));
            }
            None => {}
        }
    }
}

/// As [`ask`], for a command that the engine may refuse. A refusal is `None`.
fn ask_optional(pipes: &mut Pipes, command: &str) -> Result<Option<String>, Fault> {
    match ask(pipes, command) {
        Ok(text) => Ok(Some(text)),
        Err(Fault::Refused(_)) => Ok(None),
        Err(fault) => Err(fault),
    }
}

fn colour(seat: Seat) -> &'static str {
    match seat {
        Seat::First => "black",
        Seat::Second => "white",
    }
}

/// The command that tells `seat` of its time.
fn time_left_command(seat: Seat, clock: Clock) -> String {
    // The last number is the stones to play in that time: 1 in byoyomi, and 0 in the main time.
    let (milliseconds, stones) = match clock.control() {
        None => (clock.left(), 1),
        Some(control) if clock.left() < SECOND && control.byoyomi > 0 => (control.byoyomi, 1),
        Some(_) => (clock.left(), 0),
    };
    format!("time_left {} {} {stones}", colour(seat), milliseconds / SECOND)
}

impl GtpClient {
    /// The commands that set a game's limits. Refuses limits that the engine has no command for.
    fn limit_commands(&self, limits: GameLimits) -> Result<Vec<String>, Fault> {
        let takes_nodes = self.known.contains("kata-set-param");
        if limits.search.depth.is_some() || (limits.search.nodes.is_some() && !takes_nodes) {
            let message = "GTP has no `depth`, and only KataGo takes `nodes`";
            let help = "set its strength by a command of its own, as in options = { level = 3 } \
                        for GNU Go";
            return Err(Fault::unsupported(message, help));
        }
        let mut commands = Vec::new();
        if let Some(nodes) = limits.search.nodes {
            commands.push(format!("kata-set-param maxVisits {nodes}"));
        }
        if let Some(timing) = limits.timing {
            commands.push(self.time_settings_command(timing)?);
        }
        Ok(commands)
    }

    fn time_settings_command(&self, timing: Timing) -> Result<String, Fault> {
        let (main_time, byoyomi) = match timing {
            Timing::Movetime { time, .. } => (0, time),
            Timing::Clock { control, .. } => (control.base, control.byoyomi),
        };
        if !self.known.contains("time_settings") || main_time.max(byoyomi) < SECOND {
            let message =
                "over GTP, a clock needs whole seconds, and an engine with `time_settings`";
            return Err(Fault::unsupported(message, "give it a second or more, or no clock"));
        }
        let byoyomi_stones = u8::from(byoyomi >= SECOND);
        Ok(format!("time_settings {} {} {byoyomi_stones}", main_time / SECOND, byoyomi / SECOND))
    }

    /// Plays the moves of `history` that are not yet on the engine's board.
    fn catch_up(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        for mv in history.since(&mut self.sent_bytes) {
            if self.has_own_move {
                self.has_own_move = false;
            } else {
                ask(pipes, &format!("play {} {mv}", colour(self.to_move)))?;
            }
            self.to_move = self.to_move.other();
        }
        Ok(())
    }
}

impl Client for GtpClient {
    fn info(&self) -> EngineInfo {
        self.info.clone()
    }

    fn keeps_limits(&self) -> bool {
        true
    }

    fn answers_once(&self) -> bool {
        true
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        let limit_commands = self.limit_commands(limits)?;
        for command in self.new_game.iter().chain(&limit_commands).chain(&self.options) {
            let response = ask(pipes, command);
            if let Err(Fault::Refused(why)) = response {
                let help = "check the rules, and that each of its `options` is a command of it";
                return Err(Fault::unsupported(why, help));
            }
            response?;
        }
        if !history.is_usual_start {
            let mut seat = Seat::First;
            for mv in history.start.split(',') {
                ask(pipes, &format!("play {} {mv}", colour(seat)))?;
                seat = seat.other();
            }
        }
        self.sent_bytes = 0;
        self.to_move = history.first_to_move;
        self.has_own_move = false;
        Ok(())
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<Answer, Fault> {
        self.catch_up(pipes, history)?;
        if let Some(clock) = go.clock
            && self.known.contains("time_left")
        {
            ask(pipes, &time_left_command(go.seat, clock))?;
        }
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, _: &History, go: &Go) {
        let colour = colour(go.seat);
        if let Some(ban) = go.ban
            && self.known.contains("restricted_genmove")
        {
            // `restricted_genmove` chooses a move without playing it.
            self.has_own_move = false;
            let mut command = format!("restricted_genmove {colour}");
            for point in ban.legal.iter().filter(|mv| *mv != PASS) {
                command.extend([" ", point]);
            }
            pipes.send(&(command + "\n"));
            return;
        }
        self.has_own_move = true;
        // Under `kgs-genmove_cleanup`, an engine passes only once it has captured the dead stones,
        // which our count would take for alive.
        let can_clean_up = self.known.contains("kgs-genmove_cleanup");
        let command = if can_clean_up { "kgs-genmove_cleanup" } else { "genmove" };
        pipes.send(&format!("{command} {colour}\n"));
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        match Response::parse(line) {
            Some(Response::Success(mv)) => {
                answer.resigns = mv.eq_ignore_ascii_case("resign");
                answer.mv = format!("{mv:.20}");
                Ok(Next::Done)
            }
            Some(Response::Failure(why)) => {
                Err(Fault::Refused(format!("it refuses to move: {why:.100}")))
            }
            None => Ok(Next::Read),
        }
    }

    fn final_margin(&mut self, pipes: &mut Pipes, history: &History) -> Result<Option<f64>, Fault> {
        if !self.known.contains("final_score") {
            return Ok(None);
        }
        self.catch_up(pipes, history)?;
        let score = ask_optional(pipes, "final_score")?;
        Ok(score.as_deref().and_then(read_score))
    }
}

/// Black's lead in a score such as `W+2.5` or `0`.
fn read_score(score: &str) -> Option<f64> {
    let (winner, margin) = score.split_once('+').unwrap_or(("B", score));
    let points: f64 = margin.split_whitespace().next()?.parse().ok()?;
    if !points.is_finite() {
        return None;
    }
    Some(if winner.eq_ignore_ascii_case("w") { -points } else { points })
}
