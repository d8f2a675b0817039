//! The XBoard protocol, for chess and its variants, such as xiangqi.
//!
//! The engine is kept in force mode and sent `go` for each move, so it moves only when asked.

mod features;

use std::collections::BTreeMap;
use std::fmt::Write;

use super::pipes::Pipes;
use super::protocol::{Client, Connected, unsupported};
use super::{Answer, EngineOptions, Fault, Go, Timing};
use crate::error::Error;
use crate::game::{History, Limits, Protocol, Score, Seat};

/// A xiangqi position that has horses and elephants, in the letters that our FEN uses.
const LETTER_PROBE: &str = "1nbk5/9/9/9/9/9/9/9/9/1NB1K4 w - - 0 1";

/// MaxQi's `edit` does not clear the a-file, so these moves empty that file beforehand.
const EMPTY_FILE_A: [&str; 8] = ["a3a4", "a6a5", "a4a5", "a9a5", "a0a1", "a5b5", "a1b1", "i9i8"];

struct Xboard {
    features: BTreeMap<String, String>,
    protocol: Protocol,
    /// Whether the engine writes xiangqi's horse and elephant as H and E, as XBoard itself does.
    wants_h_and_e: bool,
    pings: u32,
    sent_bytes: usize,
    /// Whether the next unsent move is the engine's own, which must not be sent back to it.
    has_moved: bool,
    limits_sent: bool,
}

pub fn handshake(pipes: &mut Pipes, options: &EngineOptions, protocol: Protocol) -> Connected {
    let (features, declared) = features::negotiate(pipes, protocol)?;
    let mut engine = Xboard {
        features,
        protocol,
        wants_h_and_e: true,
        pings: 0,
        sent_bytes: 0,
        has_moved: false,
        limits_sent: false,
    };
    let variants = engine.features.get("variants");
    let supports =
        |name: &str| variants.is_none_or(|list| list.split(',').any(|v| v.trim() == name));
    if let Some(variant) = protocol.variant.filter(|variant| !supports(variant)) {
        let message = format!("it does not list {variant} among its variants");
        return Err(unsupported(message, "use another engine"));
    }
    let mut commands = String::new();
    for (name, value) in declared.settings(&[], &options.values)? {
        let _ = match (name.as_str(), value.as_deref()) {
            ("memory" | "cores", Some(value)) => writeln!(commands, "{name} {value}"),
            (_, Some("true")) => writeln!(commands, "option {name}=1"),
            (_, Some("false")) => writeln!(commands, "option {name}=0"),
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

/// The move that `line` announces, as `move MOVE` or in the old form `NUMBER ... MOVE`.
fn move_in(line: &str) -> Option<&str> {
    match line.split_ascii_whitespace().take(4).collect::<Vec<_>>()[..] {
        ["move", mv, ..] | [_, "...", mv] => Some(mv),
        _ => None,
    }
}

/// Whether the line rejects a move or a position. Other errors are about optional commands, and are
/// ignored.
fn is_refusal(line: &str) -> bool {
    let lower = format!("{line:.40}").to_ascii_lowercase();
    ["illegal", "error (illegal", "tellusererror"].iter().any(|start| lower.starts_with(start))
}

impl Xboard {
    fn has(&self, feature: &str) -> bool {
        self.features.get(feature).is_some_and(|value| value == "1")
    }

    fn lacks(&self, feature: &str) -> bool {
        self.features.get(feature).is_some_and(|value| value == "0")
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
        self.pings += 1;
        pipes.send(&format!("{commands}ping {}\n", self.pings));
        let (pong, mut refusal) = (format!("pong {}", self.pings), None);
        loop {
            match pipes.line()? {
                line if line == pong => return Ok(refusal),
                line if is_refusal(&line) => refusal = Some(format!("{line:.200}")),
                _ => {}
            }
        }
    }

    fn write_move(&self, commands: &mut String, mv: &str) {
        let _ = writeln!(commands, "{}{mv}", if self.has("usermove") { "usermove " } else { "" });
    }

    fn write_position(&self, commands: &mut String, history: &History) {
        let xiangqi = self.protocol.is_variant("xiangqi");
        let (placement, rest) = history.start.split_once(' ').unwrap_or((&history.start, ""));
        let relettered = |c| match "NBnb".find(c) {
            Some(at) if xiangqi && self.wants_h_and_e => char::from(b"HEhe"[at]),
            _ => c,
        };
        let placement: String = placement.chars().map(relettered).collect();
        if self.has("setboard") {
            let _ = writeln!(commands, "setboard {placement} {rest}");
            return;
        }
        // `edit` does not change the side to move, so dummy moves are played first to set it.
        let prelude: &[&str] = match (xiangqi, history.first_to_move) {
            (true, Seat::First) => &EMPTY_FILE_A,
            (true, Seat::Second) => &EMPTY_FILE_A[..7],
            (false, Seat::First) => &[],
            (false, Seat::Second) => &["a2a3"],
        };
        prelude.iter().for_each(|mv| self.write_move(commands, mv));
        let mut sides = [String::new(), String::new()];
        for (row, rank) in placement.rsplit('/').zip(u8::from(!xiangqi)..) {
            let mut file = b'a';
            for c in row.chars() {
                if c.is_ascii_alphabetic() {
                    let side = &mut sides[usize::from(c.is_ascii_lowercase())];
                    let _ = writeln!(side, "{}{}{rank}", c.to_ascii_uppercase(), char::from(file));
                }
                file += c.to_digit(10).unwrap_or(1) as u8;
            }
        }
        let _ = write!(commands, "edit\n#\n{}c\n{}.\n", sides[0], sides[1]);
    }
}

/// The commands that set a game's limits, which `new` clears.
fn write_limits(commands: &mut String, go: &Go) {
    let _ = go.limits.depth.map(|depth| writeln!(commands, "sd {depth}"));
    let _ = match (go.limits.nodes, go.clock.map(|clock| (clock.left(), clock.control()))) {
        // The protocol has no node limit, but `nps` defines one second as that many nodes.
        (Some(nodes), _) => writeln!(commands, "nps {nodes}\nst 1"),
        (None, None) => writeln!(commands, "st 3600"),
        (None, Some((time, None))) if time % 1000 == 0 => writeln!(commands, "st {}", time / 1000),
        // `st` takes whole seconds, so any other time is sent as a time control of one move.
        (None, Some((time, None))) => writeln!(commands, "level 1 0:{:02} 0", time.div_ceil(1000)),
        (None, Some((_, Some(control)))) => {
            let (seconds, increment) =
                (control.base.div_ceil(1000), control.increment as f64 / 1e3);
            let moves = control.moves.unwrap_or(0);
            writeln!(commands, "level {moves} {}:{:02} {increment}", seconds / 60, seconds % 60)
        }
    };
}

impl Client for Xboard {
    fn name(&self) -> &str {
        self.features.get("myname").map_or("", String::as_str)
    }

    fn check(&self, limits: Limits, timing: Option<Timing>) -> Result<(), Error> {
        match limits.nodes {
            Some(_) if !self.has("nps") => Err(Error::input("it takes no budget in nodes").help(
                "an XBoard engine needs the feature nps=1 for that; give it `depth` or a time",
            )),
            Some(_) if timing.is_some() => {
                Err(Error::input("XBoard cannot limit both nodes and time")
                    .help("remove one of the two"))
            }
            _ => Ok(()),
        }
    }

    /// Without `ping`, late output from one game could be mistaken for output of the next.
    fn is_reusable(&self) -> bool {
        self.has("ping") && !self.lacks("reuse")
    }

    fn new_game(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        (self.sent_bytes, self.has_moved, self.limits_sent) = (0, false, false);
        let mut commands = format!("new\n{}force\neasy\npost\n", variant_command(self.protocol));
        if !history.is_usual_start {
            self.write_position(&mut commands, history);
        }
        let refused = |refusal| Err(Fault::Refused(format!("it refused the opening: {refusal}")));
        self.send_and_sync(pipes, commands)?.map_or(Ok(()), refused)
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault> {
        let mut commands = "force\n".to_owned();
        let own = usize::from(std::mem::take(&mut self.has_moved));
        for mv in history.since(&mut self.sent_bytes).skip(own) {
            self.write_move(&mut commands, mv);
        }
        if let Some(refusal) = self.send_and_sync(pipes, commands)? {
            return Err(Fault::Refused(format!("it refused a legal move: {refusal}")));
        }
        let mut commands = String::new();
        if !std::mem::replace(&mut self.limits_sent, true) {
            write_limits(&mut commands, go);
        }
        let by_st =
            |clock: &super::Clock| clock.control().is_none() && clock.left().is_multiple_of(1000);
        if let Some(own) = go.clock.filter(|clock| !by_st(clock) && !self.lacks("time")) {
            let [own, other] = [own, go.opponent_or(own)].map(|clock| (clock.left() / 10).max(1));
            let _ = write!(commands, "time {own}\notim {other}\n");
        }
        pipes.send(&(commands + "go\n"));
        Ok(())
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault> {
        if let Some(mv) = move_in(line) {
            (answer.mv, self.has_moved) = (mv.to_owned(), true);
            return Ok(true);
        }
        match line.split_ascii_whitespace().take(4).collect::<Vec<_>>()[..] {
            ["resign", ..] => answer.resigns = true,
            ["1-0" | "0-1", ..] if line.to_ascii_lowercase().contains("resign") => {
                answer.resigns = true
            }
            ["1-0" | "0-1" | "1/2-1/2", ..] => {
                return Err(Fault::Refused(format!(
                    "it claims a result that the rules do not give: {line:.200}"
                )));
            }
            _ if is_refusal(line) => {
                return Err(Fault::Refused(format!("it refused a legal move: {line:.200}")));
            }
            [depth, score, _, nodes] => {
                if let (Ok(depth), Ok(score), Ok(nodes)) =
                    (depth.parse::<u8>(), score.parse(), nodes.parse())
                {
                    answer.nodes = Some(nodes);
                    // A `!` or `?` after the principal variation means that the score is only a
                    // bound.
                    if !line.ends_with(['!', '?']) {
                        (answer.depth, answer.score) =
                            (Some(depth.into()), Some(Score::Points(score)));
                    }
                }
                return Ok(false);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
