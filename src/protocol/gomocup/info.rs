//! The `INFO` lines that carry a Gomocup engine's options and limits.

use std::fmt::Write;

use crate::clock::Clock;
use crate::protocol::fault::Fault;
use crate::protocol::options::{DeclaredOptions, Kind, ONE_ZERO, Setting, read_check};
use crate::protocol::search::GameLimits;
use crate::protocol::setup::EngineSetup;

/// The time limits, in milliseconds, that are sent if the user sets none. We avoid 0, because
/// engines disagree on what it means.
const TURN_TIME: u64 = 30_000;
const MATCH_TIME: u64 = 100_000_000;

/// The values of `max_node` and `max_depth` that set no limit.
const UNLIMITED_NODES: u64 = 0;
const UNLIMITED_DEPTH: u32 = 99;

/// The keys that we send ourselves, each with the setting that it comes from.
const RESERVED: [(&str, &str); 6] = [
    ("rule", "the rules' `rule`"),
    ("max_node", "`nodes`"),
    ("max_depth", "`depth`"),
    ("timeout_turn", "`movetime`"),
    ("timeout_match", "`tc`"),
    ("time_left", "`tc`"),
];

/// The `INFO` lines of the game's rule and of the user's options.
///
/// An engine declares no options, so any key may be sent. Only the values of the keys that the
/// protocol defines are checked.
pub fn options(setup: &EngineSetup) -> Result<String, Fault> {
    let mut declared = DeclaredOptions::default();
    declared.add("max_memory", Kind::Spin { min: 0, max: i64::MAX });
    declared.add("thread_num", Kind::Spin { min: 1, max: 1024 });
    declared.add("game_type", Kind::Spin { min: 0, max: 3 });
    declared.add("folder", Kind::Text);
    let mut defaults = vec![("thread_num", "1")];
    if setup.options.ponder {
        declared.add("pondering", Kind::Check);
        defaults.push(("pondering", "1"));
    }
    for (name, value) in &setup.options.values {
        check_sendable(name, value)?;
        let kind = if read_check(value).is_some() { Kind::Check } else { Kind::Text };
        declared.add(name, kind);
    }

    let mut info = format!("INFO rule {}\r\n", setup.protocol.gomocup_rule());
    for Setting { name, value } in declared.settings(&defaults, &setup.options, ONE_ZERO)? {
        let _ = write!(info, "INFO {name} {}\r\n", value.unwrap_or_default());
    }
    Ok(info)
}

/// Refuses an option that we send ourselves, or that does not fit an `INFO` line.
fn check_sendable(name: &str, value: &str) -> Result<(), Fault> {
    if let Some((_, setting)) = RESERVED.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)) {
        let message = format!("`{name}` is not an option");
        return Err(Fault::unsupported(message, format!("set {setting}")));
    }
    if name.is_empty() || name.contains(char::is_whitespace) || value.is_empty() {
        let help = "in Gomocup, an option is one word with a value";
        return Err(Fault::unsupported(format!("the option `{name}` cannot be sent"), help));
    }
    Ok(())
}

/// Writes the limits of a game. Limits that are not set are sent too, to replace the engine's
/// defaults.
pub fn write_limits(commands: &mut String, limits: GameLimits) {
    let match_time = time_for_match(limits.timing.map(Clock::new));
    let nodes = limits.search.nodes.unwrap_or(UNLIMITED_NODES);
    let depth = limits.search.depth.unwrap_or(UNLIMITED_DEPTH);
    let _ = write!(commands, "INFO timeout_match {match_time}\r\n");
    let _ = write!(commands, "INFO max_node {nodes}\r\nINFO max_depth {depth}\r\n");
}

/// Writes the time for one move.
pub fn write_time(commands: &mut String, clock: Option<Clock>) {
    let turn_time = clock.map_or(TURN_TIME, |clock| clock.left());
    let time_left = time_for_match(clock);
    let _ = write!(commands, "INFO timeout_turn {turn_time}\r\nINFO time_left {time_left}\r\n");
}

/// The milliseconds for the rest of the game. A time for each move does not limit them.
fn time_for_match(clock: Option<Clock>) -> u64 {
    match clock {
        Some(clock) if clock.control().is_some() => clock.left(),
        _ => MATCH_TIME,
    }
}
