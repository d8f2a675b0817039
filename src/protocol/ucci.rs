//! UCCI, the xiangqi protocol that grew out of UCI.

use std::fmt::Write;

use super::client::Connected;
use super::fault::Fault;
use super::options::{DeclaredOptions, Setting, TRUE_FALSE};
use super::pipes::Pipes;
use super::search::{GameLimits, Go};
use super::setup::EngineSetup;
use super::uci::{self, Dialect, FirstRank, UciClient};
use crate::clock::{Clock, Timing};

struct Ucci {
    /// The length of the engine's unit of time, in milliseconds.
    time_unit: u64,
    /// Whether the engine reads `go` as UCI has it, as Fairy-Stockfish does: with several limits, and
    /// with `searchmoves` in place of `banmoves`. Other engines ignore all limits but one.
    has_uci_go: bool,
}

pub fn handshake(pipes: &mut Pipes, setup: &EngineSetup) -> Connected {
    let options = &setup.options;
    let (mut info, declared) = uci::identify(pipes, "ucci", "option ")?;
    let has_uci_go = info.is_fairy_stockfish();

    let mut defaults = vec![("usebook", "false"), ("usemillisec", "true")];
    if options.ponder {
        defaults.push(("ponder", "true"));
    }
    if options.debug {
        defaults.push(("debug", "true"));
    }
    let mut counts_milliseconds =
        options.value("usemillisec").map_or(has_uci_go, |on| on == "true");
    let mut commands = String::new();
    for Setting { name, value } in declared.settings(&defaults, options, TRUE_FALSE)? {
        if name.eq_ignore_ascii_case("usemillisec") {
            counts_milliseconds = value.as_deref() == Some("true");
        }
        let _ = match value {
            Some(value) => writeln!(commands, "setoption {name} {value}"),
            None => writeln!(commands, "setoption {name}"),
        };
    }
    commands.push_str("isready\n");
    pipes.send(&commands);
    pipes.wait_for("readyok")?;

    let dialect = Ucci { time_unit: if counts_milliseconds { 1 } else { 1000 }, has_uci_go };
    // UCCI counts ranks from 0, as we do, but Sjaak II counts from 1.
    let first_rank = if info.is_sjaak() { FirstRank::OneHigher } else { FirstRank::AsOurs };
    let new_game = new_game_commands(&declared);
    info.options = Some(declared);
    let mut client = UciClient::new(dialect, info, new_game, setup);
    client.position.first_rank = first_rank;
    Ok(Box::new(client))
}

fn new_game_commands(declared: &DeclaredOptions) -> String {
    let mut commands = "setoption newgame\n".to_owned();
    // Some engines keep their hash table after `newgame`, or do not support that option.
    for button in ["clearhash", "Clear_Hash"] {
        if declared.has(button) {
            let _ = writeln!(commands, "setoption {button}");
        }
    }
    commands + "isready\n"
}

impl Dialect for Ucci {
    fn option_command(name: &str, value: &str) -> String {
        format!("setoption {name} {value}\n")
    }

    fn check(&self, limits: GameLimits) -> Result<(), Fault> {
        let GameLimits { search, timing } = limits;
        let limit_count = u8::from(search.nodes.is_some())
            + u8::from(search.depth.is_some())
            + u8::from(timing.is_some());
        if limit_count > 1 && !self.has_uci_go {
            let help = "keep only one of `nodes`, `depth` and the time";
            return Err(Fault::unsupported("UCCI takes one limit for a search", help));
        }
        // Fairy-Stockfish ignores its clock once it has another limit, though not `movetime`.
        if limit_count > 1 && matches!(timing, Some(Timing::Clock { .. })) {
            let help = "remove `nodes` and `depth`, or use `movetime` in place of `tc`";
            return Err(Fault::unsupported(
                "over UCCI it ignores a clock beside another limit",
                help,
            ));
        }
        if timing.is_some_and(|timing| Clock::new(timing).left() < self.time_unit) {
            let help = "give it a second or more";
            return Err(Fault::unsupported("it counts time in whole seconds", help));
        }
        Ok(())
    }

    fn write_before_go(&self, command: &mut String, go: &Go, first_rank: FirstRank) {
        if let Some(ban) = go.ban
            && !self.has_uci_go
        {
            command.push_str("\nbanmoves");
            for mv in &ban.banned {
                first_rank.push_move(command, mv);
            }
        }
    }

    fn write_limits(&self, command: &mut String, go: &Go, _: FirstRank) {
        let has_other_limit = go.limits.nodes.is_some() || go.limits.depth.is_some();
        if let Some(own) = go.clock
            && has_other_limit
        {
            // `check` allows this only for a fixed time, and an engine that reads UCI's `go`.
            let _ = write!(command, " movetime {}", own.left());
        } else if let Some(own) = go.clock {
            let _ = write!(command, " time {}", (own.left() / self.time_unit).max(1));
            let _ = match (own.control(), own.moves_to_go()) {
                (_, Some(moves)) => write!(command, " movestogo {moves}"),
                (Some(control), None) => {
                    write!(command, " increment {}", control.increment / self.time_unit)
                }
                // A time for each move is sent as a time control of one move.
                (None, None) => write!(command, " movestogo 1"),
            };
        }
        if let Some(ban) = go.ban
            && self.has_uci_go
        {
            let _ = write!(command, " searchmoves {}", ban.legal.join(" "));
        }
    }
}
