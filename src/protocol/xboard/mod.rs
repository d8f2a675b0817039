//! The XBoard protocol, for chess and its variants, such as xiangqi.
//!
//! The engine is put in force mode and sent `go` for each move, so it moves only when asked. One that
//! ponders is just sent its opponent's move.

mod commands;
mod features;
mod output;

use std::collections::BTreeMap;
use std::fmt::Write;

use output::Rejected;

use super::options::ONE_ZERO;
use super::pipes::Pipes;
use super::protocol::{Client, Connected, Next, unsupported};
use super::uci::with_h_and_e;
use super::{Answer, Clock, EngineInfo, EngineSetup, Fault, GameLimits, Go};
use crate::game_api::{History, Protocol};
use crate::spec::Rulings;

/// A xiangqi position that has horses and elephants, in the letters that our FEN uses.
const LETTER_PROBE: &str = "1nbk5/9/9/9/9/9/9/9/9/1NB1K4 w - - 0 1";

struct Xboard {
    features: BTreeMap<String, String>,
    protocol: Protocol,
    rulings: Rulings,
    ponders: bool,
    /// Whether the engine writes xiangqi's horse and elephant as H and E, as XBoard itself does.
    wants_h_and_e: bool,
    pings: u32,
    game: GameSoFar,
}

#[derive(Default)]
struct GameSoFar {
    limits: GameLimits,
    setup_plies: u32,
    sent_bytes: usize,
    /// Whether the next unsent move is the engine's own, which must not be sent back to it.
    has_moved: bool,
    /// The opponent's move, if that is to start the search in place of `go`.
    reply: Option<String>,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let EngineSetup { ref options, protocol, rulings, .. } = *setup;
    let (features, declared) = features::negotiate(pipes, protocol)?;
    let mut engine = Xboard {
        features,
        protocol,
        rulings,
        ponders: options.ponder,
        wants_h_and_e: true,
        pings: 0,
        game: GameSoFar::default(),
    };
    let variants = engine.features.get("variants");
    let supports =
        |name: &str| variants.is_none_or(|list| list.split(',').any(|v| v.trim() == name));
    if let Some(variant) = protocol.variant.filter(|variant| !supports(variant)) {
        let message = format!("it does not list {variant} among its variants");
        return Err(unsupported(message, "use another engine"));
    }
    let mut commands = String::new();
    let defaults: &[_] = if rulings.is_first() { &[] } else { &[("OwnBook", "0")] };
    for (name, value) in declared.settings(defaults, &options.values, ONE_ZERO)? {
        let _ = match (name.as_str(), value) {
            ("memory" | "cores", Some(value)) => writeln!(commands, "{name} {value}"),
            (_, Some(value)) => writeln!(commands, "option {name}={value}"),
            (_, None) => writeln!(commands, "option {name}"),
        };
    }
    pipes.send(&commands);
    if protocol.is_variant("xiangqi") && engine.has("setboard") && engine.has("ping") {
        let probe = format!("new\nvariant xiangqi\nforce\nsetboard {LETTER_PROBE}\n");
        engine.wants_h_and_e = engine.send_and_sync(pipes, probe)?.is_some();
    }
    Ok(Box::new(engine))
}

fn variant_command(protocol: Protocol) -> String {
    protocol.variant.map_or_else(String::new, |variant| format!("variant {variant}\n"))
}

impl Xboard {
    fn has(&self, feature: &str) -> bool {
        self.features.get(feature).is_some_and(|value| value == "1")
    }

    fn lacks(&self, feature: &str) -> bool {
        self.features.get(feature).is_some_and(|value| value == "0")
    }

    fn next_ping(&mut self) -> String {
        self.pings += 1;
        format!("ping {}\n", self.pings)
    }

    fn is_latest_pong(&self, line: &str) -> bool {
        line.strip_prefix("pong").is_some_and(|number| number.trim().parse() == Ok(self.pings))
    }

    /// Whether `line` rejects a move or a position. It is an error if it rejects one of the player's
    /// limits.
    fn is_refusal(&self, line: &str) -> Result<bool, Fault> {
        let GameLimits { search, timing } = self.game.limits;
        let key = match output::rejected_in(line) {
            Some(Rejected::MoveOrPosition) => return Ok(true),
            Some(Rejected::Command("sd")) if search.depth.is_some() => "depth",
            Some(Rejected::Command("nps" | "st")) if search.nodes.is_some() => "nodes",
            Some(Rejected::Command("st" | "level")) => match timing.map(Clock::new) {
                Some(clock) if clock.control().is_some() => "tc",
                Some(_) => "movetime",
                None => return Ok(false),
            },
            _ => return Ok(false),
        };
        let message = format!("it does not take `{key}`: it said \"{line:.200}\"");
        Err(unsupported(message, "give it another kind of limit"))
    }

    /// Sends `commands`, waits until the engine has dealt with them, and returns any refusal.
    fn send_and_sync(
        &mut self,
        pipes: &mut Pipes,
        commands: String,
    ) -> Result<Option<String>, Fault> {
        if !self.has("ping") {
            pipes.send(&commands);
            return Ok(None);
        }
        pipes.send(&(commands + &self.next_ping()));
        let mut refusal = None;
        loop {
            let line = pipes.line()?;
            if self.is_latest_pong(&line) {
                return Ok(refusal);
            } else if self.is_refusal(&line)? {
                refusal = Some(format!("{line:.200}"));
            }
        }
    }

    fn write_move(&self, commands: &mut String, mv: &str) {
        let _ = writeln!(commands, "{}{mv}", if self.has("usermove") { "usermove " } else { "" });
    }

    fn write_position(&mut self, commands: &mut String, history: &History) {
        let xiangqi = self.protocol.is_variant("xiangqi");
        let fen = if xiangqi && self.wants_h_and_e {
            &with_h_and_e(&history.start)
        } else {
            &history.start
        };
        let (placement, rest) = fen.split_once(' ').unwrap_or((fen, ""));
        if self.has("setboard") {
            // Engines differ on whether the move number counts towards the time control.
            let control = self.game.limits.timing.and_then(|it| Clock::new(it).control());
            let _ = match rest
                .rsplit_once(' ')
                .filter(|_| control.is_some_and(|it| it.moves.is_some()))
            {
                Some((rest, _)) => writeln!(commands, "setboard {placement} {rest} 1"),
                None => writeln!(commands, "setboard {placement} {rest}"),
            };
            return;
        }
        let moves = commands::moves_before_edit(history, xiangqi);
        moves.iter().for_each(|mv| self.write_move(commands, mv));
        self.game.setup_plies = moves.len() as u32;
        commands::write_edit(commands, placement, xiangqi);
    }
}

impl Client for Xboard {
    fn info(&self) -> EngineInfo {
        EngineInfo {
            name: (self.features.get("myname").map_or("", String::as_str)).to_owned(),
            ..EngineInfo::default()
        }
    }

    /// Without `ping`, late output from one game could be mistaken for output of the next.
    fn is_reusable(&self) -> bool {
        self.has("ping") && !self.lacks("reuse")
    }

    /// `new` should clear `sd`, but Fairy-Max and Fairy-Stockfish keep it.
    fn keeps_limits(&self) -> bool {
        true
    }

    fn new_game(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        limits: GameLimits,
    ) -> Result<(), Fault> {
        if limits.search.nodes.is_some() && !self.has("nps") {
            let help =
                "an XBoard engine needs the feature nps=1 for that; give it `depth` or a time";
            return Err(unsupported("it takes no budget in nodes", help));
        } else if limits.search.nodes.is_some() && limits.timing.is_some() {
            let help = "remove one of the two";
            return Err(unsupported("XBoard cannot limit both nodes and time", help));
        }
        self.game = GameSoFar { limits, ..GameSoFar::default() };
        let (variant, ponder) =
            (variant_command(self.protocol), if self.ponders { "hard" } else { "easy" });
        let mut commands = format!("new\n{variant}force\n{ponder}\npost\n");
        if !history.is_usual_start {
            self.write_position(&mut commands, history);
        }
        commands::write_limits(&mut commands, limits);
        let refused = |refusal| Err(Fault::Refused(format!("it refused the opening: {refusal}")));
        self.send_and_sync(pipes, commands)?.map_or(Ok(()), refused)
    }

    fn setup_plies(&self) -> u32 {
        self.game.setup_plies
    }

    fn prepare(&mut self, pipes: &mut Pipes, history: &History, _: &Go) -> Result<Answer, Fault> {
        let mut rejected_limit = Ok(false);
        pipes.drain(|line| {
            if rejected_limit.is_ok() {
                rejected_limit = self.is_refusal(line);
            }
        })?;
        rejected_limit?;
        let has_moved = std::mem::take(&mut self.game.has_moved);
        let moves = history.since(&mut self.game.sent_bytes).skip(has_moved.into());
        let moves = Vec::from_iter(moves);
        if self.ponders && has_moved && moves.len() == 1 {
            self.game.reply = Some(moves[0].to_owned());
            return Ok(Answer::default());
        }
        let mut commands = "force\n".to_owned();
        moves.iter().for_each(|mv| self.write_move(&mut commands, mv));
        match self.send_and_sync(pipes, commands)? {
            Some(refusal) => Err(Fault::Refused(format!("it refused a legal move: {refusal}"))),
            None => Ok(Answer::default()),
        }
    }

    fn go(&mut self, pipes: &mut Pipes, _: &History, go: &Go) {
        let mut commands = String::new();
        if let Some(own) = go.clock.filter(|it| !commands::is_set_by_st(it) && !self.lacks("time"))
        {
            let [own, other] = [own, go.opponent_or(own)].map(|clock| (clock.left() / 10).max(1));
            let _ = write!(commands, "time {own}\notim {other}\n");
        }
        match self.game.reply.take() {
            Some(mv) => self.write_move(&mut commands, &mv),
            None => commands.push_str("go\n"),
        }
        pipes.send(&commands);
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        if let Some(mv) = output::move_in(line) {
            (answer.mv, self.game.has_moved) = (mv.to_owned(), true);
        } else if output::is_resignation(line) {
            answer.resigns = true;
        } else if let Some(claim) = output::claim_in(line) {
            answer.claim = Some(claim);
            // The move that ends the game may follow the claim. `pong` comes after any move.
            if self.has("ping") {
                return Ok(Next::Send(self.next_ping()));
            }
        } else if self.is_refusal(line)? {
            return Err(Fault::Refused(format!("it refused a legal move: {line:.200}")));
        } else if answer.claim.is_none() || !self.is_latest_pong(line) {
            output::read_thinking(line, !self.rulings.is_first(), answer);
            return Ok(Next::Read);
        }
        Ok(Next::Done)
    }

    fn end_game(&mut self, pipes: &mut Pipes) {
        if self.ponders {
            pipes.send("force\n");
        }
    }
}
