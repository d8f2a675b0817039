//! UCCI, the xiangqi protocol that grew out of UCI.

use std::fmt::Write;

use super::options::TRUE_FALSE;
use super::pipes::Pipes;
use super::protocol::{Connected, unsupported};
use super::uci::{self, Dialect, UciClient};
use super::{Clock, EngineSetup, Fault, GameLimits, Go};

struct Ucci {
    /// The length of the engine's unit of time, in milliseconds.
    unit: u64,
    /// Whether `go` may have several limits. UCCI allows one, and engines ignore the others.
    combines_limits: bool,
    /// Whether the engine takes UCI's `searchmoves`, and not `banmoves`.
    takes_searchmoves: bool,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let (options, (info, declared)) = (&setup.options, uci::identify(pipes, "ucci", "option ")?);
    let mut defaults = vec![("usebook", "false"), ("usemillisec", "true")];
    defaults.extend(options.ponder.then_some(("ponder", "true")));
    defaults.extend(options.debug.then_some(("debug", "true")));
    // Fairy-Stockfish reads `go` as UCI has it.
    let has_uci_go = info.is_fairy_stockfish();
    let mut in_milliseconds = has_uci_go;
    let mut commands = String::new();
    for (name, value) in declared.settings(&defaults, &options.values, TRUE_FALSE)? {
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
    let dialect = Ucci {
        unit: if in_milliseconds { 1 } else { 1000 },
        combines_limits: has_uci_go || setup.rulings.is_first(),
        takes_searchmoves: has_uci_go,
    };
    // UCCI counts ranks from 0, and Sjaak II from 1.
    let from_one = info.is_sjaak();
    let mut client = UciClient::new(dialect, info, new_game, setup);
    client.position.from_one = from_one;
    Ok(Box::new(client))
}

impl Dialect for Ucci {
    fn check(&self, GameLimits { search, timing }: GameLimits) -> Result<(), Fault> {
        let modes = [search.nodes.is_some(), search.depth.is_some(), timing.is_some()];
        if !self.combines_limits && modes.into_iter().filter(|&is_set| is_set).count() > 1 {
            let help = "keep only one of `nodes`, `depth` and the time";
            Err(unsupported("UCCI takes one limit for a search", help))
        } else if timing.is_some_and(|timing| Clock::new(timing).left() < self.unit) {
            Err(unsupported("it counts time in whole seconds", "give it a second or more"))
        } else {
            Ok(())
        }
    }

    fn write_before_go(&self, command: &mut String, go: &Go, from_one: bool) {
        if let Some(ban) = go.ban.filter(|_| !self.takes_searchmoves) {
            command.push_str("\nbanmoves");
            ban.banned.iter().for_each(|mv| uci::push_move(command, mv, from_one));
        }
    }

    fn write_limits(&self, command: &mut String, go: &Go, _: bool) {
        if let Some(own) = go.clock {
            let _ = write!(command, " time {}", (own.left() / self.unit).max(1));
            let _ = match (own.control(), own.moves_to_go()) {
                (Some(control), None) => {
                    write!(command, " increment {}", control.increment / self.unit)
                }
                (_, moves) => write!(command, " movestogo {}", moves.unwrap_or(1)),
            };
        }
        if let Some(ban) = go.ban.filter(|_| self.takes_searchmoves) {
            let _ = write!(command, " searchmoves {}", ban.legal.join(" "));
        }
    }
}
