//! UCI, for chess and its variants, such as Chess960 and xiangqi.

use std::fmt::Write;

use super::options::DeclaredOptions;
use super::pipes::Pipes;
use super::protocol::{Client, Connected, unsupported};
use super::{Answer, EngineOptions, Fault, Go};
use crate::game::{History, Protocol, Score, Seat};

/// In this position Red has only its general, so any move shows whether the engine numbers the back
/// rank 0 or 1.
const RANK_PROBE: &str = "position fen 3k5/9/9/p8/9/9/9/9/9/4K4 w - - 0 1\ngo depth 1\n";

struct Uci {
    name: String,
    position: Position,
}

pub fn handshake(pipes: &mut Pipes, options: &EngineOptions, protocol: Protocol) -> Connected {
    let (name, declared) = identify(pipes, "uci", "option name ")?;
    let mut defaults = vec![("OwnBook", "false")];
    match protocol.variant {
        None => {}
        Some("chess960") if !declared.has("UCI_Chess960") => {
            return Err(unsupported(
                "it has no option UCI_Chess960",
                "use it for standard chess only",
            ));
        }
        Some("chess960") => defaults.push(("UCI_Chess960", "true")),
        // An engine that plays nothing but this variant need not have the option.
        Some(variant) => defaults.push(("UCI_Variant", variant)),
    }
    let mut commands = String::new();
    for (name, value) in declared.settings(&defaults, &options.values)? {
        let value = value.map_or(String::new(), |value| format!(" value {value}"));
        let _ = writeln!(commands, "setoption name {name}{value}");
    }
    pipes.send(&(commands + "isready\n"));
    pipes.wait_for("readyok")?;
    let from_one = match options.first_rank {
        _ if !protocol.is_variant("xiangqi") => false,
        Some(first) => first == 1,
        None => counts_ranks_from_one(pipes)?,
    };
    Ok(Box::new(Uci { name, position: Position { from_one, ..Position::default() } }))
}

/// Sends `command` (`uci` or `ucci`), and returns the name and the options that the engine
/// declares.
pub(super) fn identify(
    pipes: &mut Pipes,
    command: &str,
    option: &str,
) -> Result<(String, DeclaredOptions), Fault> {
    let (mut name, mut declared) = (String::new(), DeclaredOptions::default());
    pipes.send(&format!("{command}\n"));
    loop {
        let line = pipes.line()?;
        if line.strip_prefix(command) == Some("ok") {
            return Ok((name, declared));
        } else if let Some(text) = line.strip_prefix(option) {
            declared.add_uci(text);
        } else if let Some(text) = line.strip_prefix("id name ") {
            name = format!("{text:.100}");
        }
    }
}

fn counts_ranks_from_one(pipes: &mut Pipes) -> Result<bool, Fault> {
    pipes.send(RANK_PROBE);
    let mut answer = Answer::default();
    while !parse_line(&pipes.line()?, &mut answer) {}
    match answer.mv.as_str() {
        "e0e1" | "e0f0" => Ok(false),
        "e1e2" | "e1f1" => Ok(true),
        other => Err(Fault::Refused(format!(
            "it does not seem to play xiangqi: with only a general left, it played `{other:.20}`"
        ))),
    }
}

/// The `position` command of the current game. New moves are appended, so it is never rebuilt.
#[derive(Default)]
pub(super) struct Position {
    command: String,
    sent_bytes: usize,
    /// Whether the engine counts ranks from 1, where we count from 0.
    from_one: bool,
}

impl Position {
    pub fn reset(&mut self, history: &History) {
        self.sent_bytes = 0;
        self.command = if history.is_usual_start {
            "position startpos".to_owned()
        } else {
            format!("position fen {}", history.start)
        };
    }

    /// Sends the position with every move so far, and then `go`. `time` appends the time limits.
    pub fn go(
        &mut self,
        pipes: &mut Pipes,
        history: &History,
        go: &Go,
        time: impl FnOnce(&mut String),
    ) {
        if self.sent_bytes == 0 && !history.moves.is_empty() {
            self.command.push_str(" moves");
        }
        for mv in history.since(&mut self.sent_bytes) {
            self.command.push(' ');
            if self.from_one {
                self.command.push_str(&shift_ranks(mv, 1));
            } else {
                self.command.push_str(mv);
            }
        }
        let length = self.command.len();
        self.command.push_str("\ngo");
        let _ = go.limits.nodes.map(|nodes| write!(self.command, " nodes {nodes}"));
        let _ = go.limits.depth.map(|depth| write!(self.command, " depth {depth}"));
        time(&mut self.command);
        self.command.push('\n');
        pipes.send(&self.command);
        self.command.truncate(length);
    }
}

/// Adds `by` to each rank number of a move. A malformed move stays malformed.
pub fn shift_ranks(mv: &str, by: i64) -> String {
    let mut shifted = String::new();
    for part in mv.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let part = String::from_utf8_lossy(part);
        let _ = match part.parse::<u8>() {
            Ok(rank) => write!(shifted, "{}", i64::from(rank) + by),
            Err(_) => write!(shifted, "{part}"),
        };
    }
    shifted
}

/// Reads `info` and `bestmove`, in UCI's form or in UCCI's.
pub(super) fn parse_line(line: &str, answer: &mut Answer) -> bool {
    let mut words = line.split_ascii_whitespace();
    match words.next() {
        Some("bestmove") => {
            let mv = words.next().filter(|mv| !matches!(*mv, "(none)" | "0000"));
            answer.mv = mv.unwrap_or_default().to_owned();
            answer.resigns = words.any(|word| word == "resign");
            true
        }
        Some("nobestmove") => true,
        Some("info") => {
            read_info(words, answer);
            false
        }
        _ => false,
    }
}

pub(super) fn read_info<'a>(mut words: impl Iterator<Item = &'a str>, answer: &mut Answer) {
    let (mut depth, mut seldepth, mut score, mut is_exact) = (None, None, None, true);
    let number = |word: Option<&str>| word?.parse().ok();
    while let Some(word) = words.next() {
        match word {
            "pv" | "string" | "message" => break,
            "nodes" => answer.nodes = words.next().and_then(|n| n.parse().ok()).or(answer.nodes),
            "depth" => depth = words.next().and_then(|depth| depth.parse::<u8>().ok()),
            "seldepth" => seldepth = words.next().and_then(|depth| depth.parse::<u8>().ok()),
            "lowerbound" | "upperbound" => is_exact = false,
            "multipv" => is_exact &= words.next() == Some("1"),
            "score" => {
                score = match words.next() {
                    Some("cp") => number(words.next()).map(Score::Points),
                    Some("mate") => number(words.next()).map(Score::Mate),
                    points => number(points).map(Score::Points),
                };
            }
            _ => {}
        }
    }
    if is_exact && score.is_some() {
        (answer.score, answer.depth) = (score, depth.map(u32::from).or(answer.depth));
        answer.seldepth = seldepth.map(u32::from);
    }
}

impl Client for Uci {
    fn name(&self) -> &str {
        &self.name
    }

    fn new_game(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        self.position.reset(history);
        pipes.send("ucinewgame\nisready\n");
        pipes.wait_for("readyok")
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault> {
        self.position.go(pipes, history, go, |command| {
            let Some(own) = go.clock else { return };
            if own.control().is_none() {
                let _ = write!(command, " movetime {}", own.left());
                return;
            }
            let other = go.opponent_or(own);
            let clocks = if go.seat == Seat::First { [own, other] } else { [other, own] };
            let [white, black] = clocks.map(|clock| clock.left());
            let [winc, binc] =
                clocks.map(|clock| clock.control().map_or(0, |control| control.increment));
            let _ = write!(command, " wtime {white} btime {black} winc {winc} binc {binc}");
            let _ = own.moves_to_go().map(|moves| write!(command, " movestogo {moves}"));
        });
        Ok(())
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault> {
        let is_reply = parse_line(line, answer);
        if is_reply && self.position.from_one {
            answer.mv = shift_ranks(&answer.mv, -1);
        }
        Ok(is_reply)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_exact_scores_of_the_first_line_count() {
        let mut answer = Answer::default();
        let lines = [
            "info depth 4 seldepth 6 multipv 1 score cp -31 nodes 90 pv e2e4 nodes 7",
            "info depth 4 multipv 2 score cp -80 nodes 95",
            "info depth 5 score cp 200 lowerbound nodes 120",
            "info string nodes 1 score cp 1 bestmove a1a1",
            "info depth 9 currmove e2e4",
        ];
        assert!(!lines.iter().any(|line| parse_line(line, &mut answer)));
        assert!(parse_line("bestmove  e2e4 ponder e7e5", &mut answer));
        let mv = "e2e4".to_owned();
        assert_eq!(
            answer,
            Answer {
                mv,
                resigns: false,
                nodes: Some(120),
                depth: Some(4),
                seldepth: Some(6),
                score: Some(Score::Points(-31))
            }
        );
        parse_line("info depth 6 score mate -2", &mut answer);
        assert_eq!(answer.score, Some(Score::Mate(-2)));
    }

    #[test]
    fn ranks_shift_both_ways() {
        assert_eq!(shift_ranks("h9g7", 1), "h10g8");
        assert_eq!(shift_ranks("h10g8", -1), "h9g7");
        assert_eq!(shift_ranks("象a0b999", -1), "象a-1b999");
    }
}
