//! UCCI, the xiangqi protocol that grew out of UCI.

use std::fmt::Write;

use super::pipes::Pipes;
use super::protocol::{Client, Connected};
use super::uci::{self, Position};
use super::{Answer, EngineOptions, Fault, Go, Timing};
use crate::error::Error;
use crate::game::{History, Limits, Protocol};

struct Ucci {
    name: String,
    position: Position,
    /// The length of the engine's unit of time, in milliseconds.
    unit: u64,
    new_game: String,
}

pub fn handshake(pipes: &mut Pipes, options: &EngineOptions, _: Protocol) -> Connected {
    let (name, declared) = uci::identify(pipes, "ucci", "option ")?;
    let defaults = [("usebook", "false"), ("usemillisec", "true")];
    let mut in_milliseconds = name.starts_with("Fairy-Stockfish");
    let mut commands = String::new();
    for (name, value) in declared.settings(&defaults, &options.values)? {
        if name.eq_ignore_ascii_case("usemillisec") {
            in_milliseconds = value.as_deref() == Some("true");
        }
        let value = value.map_or(String::new(), |value| format!(" {value}"));
        let _ = writeln!(commands, "setoption {name}{value}");
    }
    pipes.send(&(commands + "isready\n"));
    pipes.wait_for("readyok")?;
    // Some engines keep their hash table after `newgame`, or do not support that option.
    let mut new_game = "setoption newgame\n".to_owned();
    for button in ["clearhash", "Clear_Hash"].into_iter().filter(|button| declared.has(button)) {
        let _ = writeln!(new_game, "setoption {button}");
    }
    new_game.push_str("isready\n");
    let unit = if in_milliseconds { 1 } else { 1000 };
    Ok(Box::new(Ucci { name, position: Position::default(), unit, new_game }))
}

impl Client for Ucci {
    fn name(&self) -> &str {
        &self.name
    }

    fn check(&self, _: Limits, timing: Option<Timing>) -> Result<(), Error> {
        if timing.is_some_and(|timing| super::Clock::new(timing).left() < self.unit) {
            return Err(
                Error::input("it counts time in whole seconds").help("give it a second or more")
            );
        }
        Ok(())
    }

    fn new_game(&mut self, pipes: &mut Pipes, history: &History) -> Result<(), Fault> {
        self.position.reset(history);
        pipes.send(&self.new_game);
        pipes.wait_for("readyok")
    }

    fn go(&mut self, pipes: &mut Pipes, history: &History, go: &Go) -> Result<(), Fault> {
        self.position.go(pipes, history, go, |command| {
            let Some(own) = go.clock else { return };
            let _ = write!(command, " time {}", (own.left() / self.unit).max(1));
            let _ = match (own.control(), own.moves_to_go()) {
                (Some(control), None) => {
                    write!(command, " increment {}", control.increment / self.unit)
                }
                (_, moves) => write!(command, " movestogo {}", moves.unwrap_or(1)),
            };
        });
        Ok(())
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<bool, Fault> {
        Ok(uci::parse_line(line, answer))
    }
}
