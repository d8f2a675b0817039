//! The XBoard protocol, for chess and its variants, such as xiangqi.
//!
//! The engine is put in force mode and sent `go` for each move, so it moves only when asked. An
//! engine that ponders is just sent its opponent's move.

mod commands;
mod features;
mod output;

use std::fmt::Write;

use self::features::Features;
use self::output::Rejected;
use super::client::{Client, Connected, EngineInfo, Next};
use super::fault::Fault;
use super::options::{ONE_ZERO, Setting};
use super::pipes::Pipes;
use super::reply::Reply;
use super::search::{Answer, GameLimits, Go};
use super::setup::EngineSetup;
use super::uci::with_h_and_e;
use crate::clock::Clock;
use crate::game_api::{History, Protocol};

/// A xiangqi position that has horses and elephants, in the letters that our FEN uses.
const LETTER_PROBE: &str = "1nbk5/9/9/9/9/9/9/9/9/1NB1K4 w - - 0 1";

struct XboardClient {
    features: Features,
    protocol: Protocol,
    ponders: bool,
    /// Whether the engine writes xiangqi's horse and elephant as H and E, as XBoard itself does.
    wants_h_and_e: bool,
    /// The number of the latest `ping`.
    pings: u32,
    game: GameSoFar,
}

/// What the engine has been told of the current game.
#[derive(Default)]
struct GameSoFar {
    limits: GameLimits,
    /// How many plies were played only to prepare for `edit`.
    setup_plies: u32,
    /// How many bytes of the history's moves the engine has been sent.
    sent_bytes: usize,
    /// Whether the next unsent move is the engine's own, which must not be sent back to it.
    has_moved: bool,
    /// The opponent's move, if sending that is to start the search in place of `go`.
    reply: Option<String>,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let protocol = setup.protocol;
    let features = Features::negotiate(pipes, protocol)?;
    if let Some(variant) = protocol.variant
        && !features.allow_variant(variant)
    {
        let message = format!("it does not list {variant} among its variants");
        return Err(Fault::unsupported(message, "use another engine"));
    }

    let mut commands = String::new();
    let defaults: &[_] =
        if setup.conventions.leaves_options_alone { &[] } else { &[("OwnBook", "0")] };
    let settings = features.options.settings(defaults, &setup.options, ONE_ZERO)?;
    for Setting { name, value } in settings {
        commands += &option_command(&name, value.as_deref());
    }
    pipes.send(&commands);

    let can_be_probed = features.is_on("setboard") && features.is_on("ping");
    let mut client = XboardClient {
        features,
        protocol,
        ponders: setup.options.ponder,
        wants_h_and_e: true,
        pings: 0,
        game: GameSoFar::default(),
    };
    if protocol.is_variant("xiangqi") && can_be_probed {
        let probe = format!("new\nvariant xiangqi\nforce\nsetboard {LETTER_PROBE}\n");
        let refusal = client.send_and_sync(pipes, probe)?;
        client.wants_h_and_e = refusal.is_some();
    }
    Ok(Box::new(client))
}

pub fn reply_in(line: &str) -> Option<Reply> {
    if let Some(mv) = output::move_in(line) {
        return Some(Reply::Move(mv.to_owned()));
    }
    if output::is_resignation(line) {
        return Some(Reply::Move("resign".to_owned()));
    }
    let ends_features = line.starts_with("feature") && line.contains("done=1");
    (ends_features || line.starts_with("pong")).then_some(Reply::Other)
}

/// The line that sets an option, or presses a button if there is no `value`.
fn option_command(name: &str, value: Option<&str>) -> String {
    match (name, value) {
        ("memory" | "cores", Some(value)) => format!("{name} {value}\n"),
        (_, Some(value)) => format!("option {name}={value}\n"),
        (_, None) => format!("option {name}\n"),
    }
}

impl XboardClient {
    /// The line of a `ping` with a new number.
    fn next_ping(&mut self) -> String {
        self.pings += 1;
        format!("ping {}\n", self.pings)
    }

    fn is_latest_pong(&self, line: &str) -> bool {
        line.strip_prefix("pong").is_some_and(|number| number.trim().parse() == Ok(self.pings))
    }

    /// Whether `line` rejects a move or a position. A line that rejects one of the player's limits is
    /// an error.
    fn is_refusal(&self, line: &str) -> Result<bool, Fault> {
        let command = match output::rejected_in(line) {
            None => return Ok(false),
            Some(Rejected::MoveOrPosition) => return Ok(true),
            Some(Rejected::Command(command)) => command,
        };
        let Some(key) = self.limit_sent_by(command) else { return Ok(false) };
        let message = format!("it does not take `{key}`: it said \"{line:.200}\"");
        Err(Fault::unsupported(message, "give it another kind of limit"))
    }

    /// The key of the player's limit that `command` carries in this game, if it carries one.
    fn limit_sent_by(&self, command: &str) -> Option<&'static str> {
        let GameLimits { search, timing } = self.game.limits;
        match command {
            "sd" if search.depth.is_some() => Some("depth"),
            "nps" | "st" if search.nodes.is_some() => Some("nodes"),
            "st" | "level" => {
                let has_time_control = Clock::new(timing?).control().is_some();
                Some(if has_time_control { "tc" } else { "movetime" })
            }
            _ => None,
        }
    }

    /// Sends `commands`, waits until the engine has dealt with them, and returns any refusal. An
    /// engine without `ping` cannot be waited for.
    fn send_and_sync(
        &mut self,
        pipes: &mut Pipes,
        commands: String,
    ) -> Result<Option<String>, Fault> {
        if !self.features.is_on("ping") {
            pipes.send(&commands);
            return Ok(None);
        }
        pipes.send(&(commands + &self.next_ping()));
        let mut refusal = None;
        loop {
            let line = pipes.line()?;
            if self.is_latest_pong(&line) {
                return Ok(refusal);
            }
            if self.is_refusal(&line)? {
                refusal = Some(format!("{line:.200}"));
            }
        }
    }

    /// Drops the output that is waiting. Fails if any of it rejects one of the player's limits.
    fn discard_output(&self, pipes: &mut Pipes) -> Result<(), Fault> {
        let mut first_fault = None;
        pipes.drain(|line| {
            if let Err(fault) = self.is_refusal(line) {
                first_fault.get_or_insert(fault);
            }
        })?;
        match first_fault {
            Some(fault) => Err(fault),
            None => Ok(()),
        }
    }

    fn write_move(&self, commands: &mut String, mv: &str) {
        let prefix = if self.features.is_on("usermove") { "usermove " } else { "" };
        let _ = writeln!(commands, "{prefix}{mv}");
    }

    /// Writes the commands that set up the start of `history`: `setboard`, or else `edit`.
    fn write_position(&mut self, commands: &mut String, history: &History) {
        let fen = if self.protocol.is_variant("xiangqi") && self.wants_h_and_e {
            &with_h_and_e(&history.start)
        } else {
            &history.start
        };
        let (placement, other_fields) = fen.split_once(' ').unwrap_or((fen, ""));

        if !self.features.is_on("setboard") {
            let moves = commands::moves_before_edit(self.protocol, history.first_to_move);
            for mv in moves {
                self.write_move(commands, mv);
            }
            self.game.setup_plies = moves.len() as u32;
            commands::write_edit(commands, placement, self.protocol);
            return;
        }

        // Engines differ on whether a FEN's move number counts towards the moves of a time control,
        // so under such a control the number is sent as 1.
        let control = self.game.limits.timing.and_then(|timing| Clock::new(timing).control());
        if control.is_some_and(|control| control.moves.is_some())
            && let Some((fields, _move_number)) = other_fields.rsplit_once(' ')
        {
            let _ = writeln!(commands, "setboard {placement} {fields} 1");
        } else {
            let _ = writeln!(commands, "setboard {placement} {other_fields}");
        }
    }

    /// Refuses limits that the protocol cannot carry to this engine.
    fn check_limits(&self, limits: GameLimits) -> Result<(), Fault> {
        let has_nodes = limits.search.nodes.is_some();
        if has_nodes && !self.features.is_on("nps") {
            let help =
                "an XBoard engine needs the feature nps=1 for that; give it `depth` or a time";
            return Err(Fault::unsupported("it takes no budget in nodes", help));
        }
        if has_nodes && limits.timing.is_some() {
            let help = "remove one of the two";
            return Err(Fault::unsupported("XBoard cannot limit both nodes and time", help));
        }
        Ok(())
    }
}

impl Client for XboardClient {
    fn info(&self) -> EngineInfo {
        let name = self.features.value("myname").unwrap_or_default();
        EngineInfo { options: Some(self.features.options.clone()), ..EngineInfo::named(name) }
    }

    /// Without `ping`, late output from one game could be mistaken for output of the next.
    fn is_reusable(&self) -> bool {
        self.features.is_on("ping") && !self.features.is_off("reuse")
    }

    /// `new` should clear `sd`, but Fairy-Max and Fairy-Stockfish keep it.
    fn keeps_limits(&self) -> bool {
        true
    }

    fn set_tuned_options(&mut self, pipes: &mut Pipes, setup: &EngineSetup) -> Result<(), Fault> {
        for (name, value) in setup.options.tuned_values() {
            pipes.send(&option_command(name, Some(value)));
        }
        Ok(())
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        self.check_limits(limits)?;
        self.game = GameSoFar { limits, ..GameSoFar::default() };

        let variant = commands::variant_line(self.protocol);
        let pondering = if self.ponders { "hard" } else { "easy" };
        let mut commands = format!("new\n{variant}force\n{pondering}\npost\n");
        if !history.is_usual_start {
            self.write_position(&mut commands, history);
        }
        commands::write_limits(&mut commands, limits);
        match self.send_and_sync(pipes, commands)? {
            Some(refusal) => Err(Fault::Refused(format!("it refused the opening: {refusal}"))),
            None => Ok(()),
        }
    }

    fn setup_plies(&self) -> u32 {
        self.game.setup_plies
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, _: &Go) -> Result<Answer, Fault> {
        self.discard_output(pipes)?;
        let has_moved = std::mem::take(&mut self.game.has_moved);
        let unsent = history.since(&mut self.game.sent_bytes);
        let new_moves: Vec<&str> = unsent.skip(usize::from(has_moved)).collect();
        if self.ponders
            && has_moved
            && let [reply] = new_moves[..]
        {
            self.game.reply = Some(reply.to_owned());
            return Ok(Answer::default());
        }

        let mut commands = "force\n".to_owned();
        for mv in new_moves {
            self.write_move(&mut commands, mv);
        }
        match self.send_and_sync(pipes, commands)? {
            Some(refusal) => Err(Fault::Refused(format!("it refused a legal move: {refusal}"))),
            None => Ok(Answer::default()),
        }
    }

    fn go(&mut self, pipes: &mut Pipes, _: &History, go: &Go) {
        let mut commands = String::new();
        if let Some(own) = go.clock
            && !commands::is_set_by_st(&own)
            && !self.features.is_off("time")
        {
            let centiseconds = |clock: Clock| (clock.left() / 10).max(1);
            let _ = writeln!(commands, "time {}", centiseconds(own));
            let _ = writeln!(commands, "otim {}", centiseconds(go.opponent_clock_or(own)));
        }
        match self.game.reply.take() {
            Some(mv) => self.write_move(&mut commands, &mv),
            None => commands.push_str("go\n"),
        }
        pipes.send(&commands);
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        if let Some(mv) = output::move_in(line) {
            answer.mv = mv.to_owned();
            self.game.has_moved = true;
            return Ok(Next::Done);
        }
        if output::is_resignation(line) {
            answer.resigns = true;
            return Ok(Next::Done);
        }
        if let Some(claim) = output::claim_in(line) {
            answer.claim = Some(claim);
            // The move that ends the game may follow the claim. `pong` comes after any move.
            let can_wait = self.features.is_on("ping");
            return Ok(if can_wait { Next::Send(self.next_ping()) } else { Next::Done });
        }
        if self.is_refusal(line)? {
            return Err(Fault::Refused(format!("it refused a legal move: {line:.200}")));
        }
        if answer.claim.is_some() && self.is_latest_pong(line) {
            return Ok(Next::Done);
        }
        output::read_thinking(line, answer);
        Ok(Next::Read)
    }

    fn end_game(&mut self, pipes: &mut Pipes) {
        if self.ponders {
            pipes.send("force\n");
        }
    }
}
