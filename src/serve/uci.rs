//! Serving UCI, and UCCI, which differs from it only in its words.

use std::fmt::Write;

use super::{Brain, Session, share_of_clock, split};
use crate::engine::{Protocol, shift_ranks};
use crate::error::{Error, Result};
use crate::game::{Family, Limits, START, Seat};

pub struct Uci {
    is_ucci: bool,
    position: String,
    /// 1 if the other side counts xiangqi's ranks from 1.
    first_rank: i64,
    /// The milliseconds in UCCI's unit of time.
    unit: u64,
    /// The reply to a search that must not end before `stop`.
    held: String,
}

impl Uci {
    pub fn new(protocol: Protocol) -> Self {
        let is_ucci = protocol == Protocol::Ucci;
        Self { is_ucci, position: START.to_owned(), first_rank: 0, unit: 1000, held: String::new() }
    }

    fn introduce(&self, brain: &Brain, out: &mut String) {
        let (option, done) =
            if self.is_ucci { ("option", "ucciok") } else { ("option name", "uciok") };
        let own = match brain.family {
            _ if self.is_ucci => "usemillisec type check default false".to_owned(),
            Family::Xiangqi => "FirstRank type spin default 0 min 0 max 1".to_owned(),
            family => format!("UCI_Chess960 type check default {}", family == Family::Chess960),
        };
        let seed = format!(
            "Seed type spin default {} min 0 max {}",
            brain.service.seed.min(i32::MAX as u64),
            i32::MAX
        );
        let _ = writeln!(out, "id name {}\nid author the rungs contributors", brain.name);
        let _ = writeln!(out, "{option} {seed}\n{option} {own}\n{done}");
    }

    fn set_option(&mut self, brain: &mut Brain, text: &str) -> Result<()> {
        let words: Vec<&str> =
            text.split_whitespace().filter(|w| !matches!(*w, "name" | "value")).collect();
        let [name, value] = words[..] else { return Ok(()) };
        match name.to_ascii_lowercase().as_str() {
            "seed" => brain.service.seed = value.parse().unwrap_or(brain.service.seed),
            "firstrank" => self.first_rank = i64::from(value == "1"),
            "usemillisec" => self.unit = if matches!(value, "true" | "on") { 1 } else { 1000 },
            "uci_chess960" => {
                brain.set_rule("variant", if value == "true" { "960" } else { "standard" })?
            }
            _ => {}
        }
        Ok(())
    }

    fn set_position(&mut self, text: &str) {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = text.strip_prefix("fen ").unwrap_or(&text);
        self.position = match text.split_once(" moves ") {
            Some((start, moves)) => {
                format!("{start} moves {}", shift_ranks(moves, -self.first_rank))
            }
            None => text.to_owned(),
        };
    }

    /// Writes what the search found, and returns its move.
    fn search(&self, brain: &Brain, words: &[&str], out: &mut String) -> Result<Option<String>> {
        let number = |key: &str| {
            words.windows(2).find(|pair| pair[0] == key).and_then(|p| p[1].parse::<i64>().ok())
        };
        let number = |key| number(key).map(|value| value.max(0) as u64);
        let (left, increment, unit) =
            match number("wtime").map(|_| brain.look(&self.position)).transpose()? {
                None => ("time", "increment", self.unit),
                Some(snapshot) if snapshot.turn == Seat::First => ("wtime", "winc", 1),
                Some(_) => ("btime", "binc", 1),
            };
        let in_ms = |key| number(key).map(|time| time.saturating_mul(unit));
        let share = |left| share_of_clock(left, in_ms(increment).unwrap_or(0), number("movestogo"));
        let time = number("movetime").or(in_ms(left).map(share));
        let limits = Limits {
            nodes: number("nodes"),
            depth: number("depth").map(|depth| depth.min(64) as u32),
        };
        let Some(played) = brain.think(&self.position, limits, time)? else { return Ok(None) };
        let mv = shift_ranks(&played.mv, self.first_rank);
        let _ = write!(out, "info depth {}", played.depth.unwrap_or(0));
        let _ = played
            .score
            .map(|score| write!(out, " score {}{score}", if self.is_ucci { "" } else { "cp " }));
        let _ = writeln!(out, " nodes {} pv {mv}", played.nodes.unwrap_or(0));
        Ok(Some(mv))
    }
}

impl Session for Uci {
    fn command(&mut self, brain: &mut Brain, line: &str, out: &mut String) -> bool {
        let (word, rest) = split(line);
        let complain = |error: Error| format!("info string {}\n", error.message());
        match word {
            "uci" | "ucci" => self.introduce(brain, out),
            "isready" => out.push_str("readyok\n"),
            "setoption" => out.extend(self.set_option(brain, rest).err().map(complain)),
            "position" => self.set_position(rest),
            "go" => {
                let words: Vec<&str> = rest.split_whitespace().collect();
                let found = self.search(brain, &words, out);
                self.held = match found.map_err(|error| out.push_str(&complain(error))) {
                    Ok(Some(mv)) => format!("bestmove {mv}\n"),
                    _ if self.is_ucci => "nobestmove\n".to_owned(),
                    _ => "bestmove (none)\n".to_owned(),
                };
                if !words.iter().any(|word| matches!(*word, "infinite" | "ponder")) {
                    out.push_str(&std::mem::take(&mut self.held));
                }
            }
            "stop" | "ponderhit" => out.push_str(&std::mem::take(&mut self.held)),
            "quit" if self.is_ucci => out.push_str("bye\n"),
            _ => {}
        }
        word != "quit"
    }
}
