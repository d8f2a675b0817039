//! Serving UCI and UCCI, which differ only in their keywords.

use std::fmt::Write;

use super::{ServedBot, Server, split, time_for_move};
use crate::engine::shift_ranks;
use crate::error::{Error, Result};
use crate::game::{Limits, START, Score, Seat};

pub struct Uci {
    is_ucci: bool,
    position: String,
    /// 1 if the GUI counts xiangqi's ranks from 1, and otherwise 0.
    first_rank: i64,
    /// The length of UCCI's unit of time, in milliseconds.
    unit: u64,
    /// The reply to `go infinite` or `go ponder`, which is held back until `stop` or `ponderhit`.
    pending_reply: String,
}

impl Uci {
    pub fn new(is_ucci: bool) -> Self {
        Self {
            is_ucci,
            position: START.to_owned(),
            first_rank: 0,
            unit: 1000,
            pending_reply: String::new(),
        }
    }

    fn identify(&self, bot: &ServedBot, out: &mut String) {
        let (option, done) =
            if self.is_ucci { ("option", "ucciok") } else { ("option name", "uciok") };
        let own = match bot.variant() {
            _ if self.is_ucci => "usemillisec type check default false".to_owned(),
            Some("xiangqi") => "FirstRank type spin default 0 min 0 max 1".to_owned(),
            None => "UCI_Chess960 type check default false".to_owned(),
            Some("chess960") => "UCI_Chess960 type check default true".to_owned(),
            Some(variant) => format!("UCI_Variant type combo default {variant} var {variant}"),
        };
        let seed = format!(
            "Seed type spin default {} min 0 max {}",
            bot.spec.seed.min(i32::MAX as u64),
            i32::MAX
        );
        let _ = writeln!(out, "id name {}\nid author the rungs contributors", bot.name);
        let _ = writeln!(out, "{option} {seed}\n{option} {own}\n{done}");
    }

    fn set_option(&mut self, bot: &mut ServedBot, text: &str) -> Result<()> {
        let words: Vec<&str> =
            text.split_whitespace().filter(|w| !matches!(*w, "name" | "value")).collect();
        let [name, value] = words[..] else { return Ok(()) };
        match name.to_ascii_lowercase().as_str() {
            "seed" => bot.spec.seed = value.parse().unwrap_or(bot.spec.seed),
            "firstrank" => self.first_rank = i64::from(value == "1"),
            "usemillisec" => self.unit = if matches!(value, "true" | "on") { 1 } else { 1000 },
            "uci_chess960" => {
                bot.set_rule("variant", if value == "true" { "960" } else { "standard" })?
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

    /// Searches, writes an `info` line, and returns the move.
    fn search(&self, bot: &ServedBot, words: &[&str], out: &mut String) -> Result<Option<String>> {
        let number = |key: &str| {
            words.windows(2).find(|pair| pair[0] == key).and_then(|p| p[1].parse::<i64>().ok())
        };
        let number = |key| number(key).map(|value| value.max(0) as u64);
        let (left, increment, unit) =
            match number("wtime").map(|_| bot.set_up(&self.position)).transpose()? {
                None => ("time", "increment", self.unit),
                Some(state) if state.turn() == Seat::First => ("wtime", "winc", 1),
                Some(_) => ("btime", "binc", 1),
            };
        let in_ms = |key| number(key).map(|time| time.saturating_mul(unit));
        let share = |left| time_for_move(left, in_ms(increment).unwrap_or(0), number("movestogo"));
        let time = number("movetime").or(in_ms(left).map(share));
        let limits = Limits {
            nodes: number("nodes"),
            depth: number("depth").map(|depth| depth.min(64) as u32),
        };
        let Some(played) = bot.search(&self.position, limits, time)? else { return Ok(None) };
        let mv = shift_ranks(&played.mv, self.first_rank);
        let _ = write!(out, "info depth {}", played.data.depth.unwrap_or(0));
        let _ =
            played.data.score.map(Score::points).map(|score| {
                write!(out, " score {}{score}", if self.is_ucci { "" } else { "cp " })
            });
        let _ = writeln!(out, " nodes {} pv {mv}", played.data.nodes.unwrap_or(0));
        Ok(Some(mv))
    }
}

impl Server for Uci {
    fn command(&mut self, bot: &mut ServedBot, line: &str, out: &mut String) -> bool {
        let (word, rest) = split(line);
        let error_line = |error: Error| format!("info string {}\n", error.message());
        match word {
            "uci" | "ucci" => self.identify(bot, out),
            "isready" => out.push_str("readyok\n"),
            "setoption" => out.extend(self.set_option(bot, rest).err().map(error_line)),
            "position" => self.set_position(rest),
            "go" => {
                let words: Vec<&str> = rest.split_whitespace().collect();
                let found = self.search(bot, &words, out);
                self.pending_reply = match found.map_err(|error| out.push_str(&error_line(error))) {
                    Ok(Some(mv)) => format!("bestmove {mv}\n"),
                    _ if self.is_ucci => "nobestmove\n".to_owned(),
                    _ => "bestmove (none)\n".to_owned(),
                };
                if !words.iter().any(|word| matches!(*word, "infinite" | "ponder")) {
                    out.push_str(&std::mem::take(&mut self.pending_reply));
                }
            }
            "stop" | "ponderhit" => out.push_str(&std::mem::take(&mut self.pending_reply)),
            "quit" if self.is_ucci => out.push_str("bye\n"),
            _ => {}
        }
        word != "quit"
    }
}
