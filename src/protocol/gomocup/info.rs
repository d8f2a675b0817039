//! The `INFO` lines that carry an engine's options and limits.

use std::fmt::Write;

use crate::protocol::options::{DeclaredOptions, Kind, ONE_ZERO, read_check};
use crate::protocol::protocol::unsupported;
use crate::protocol::{Clock, EngineSetup, Fault, GameLimits};

/// The time limits, in milliseconds, that are sent if the user sets none. We avoid 0, because
/// engines disagree on what it means.
const TURN_TIME: u64 = 30_000;
const MATCH_TIME: u64 = 100_000_000;

/// The keys that we send ourselves, each with what sets it.
const RESERVED: [(&str, &str); 6] = [
    ("rule", "the rules' `rule`"),
    ("max_node", "`nodes`"),
    ("max_depth", "`depth`"),
    ("timeout_turn", "`movetime`"),
    ("timeout_match", "`tc`"),
    ("time_left", "`tc`"),
];

/// The rule and the user's options.
///
/// An engine declares no options, so any key may be sent. Only those that the protocol defines are
/// checked.
pub fn options(setup: &EngineSetup) -> Result<String, Fault> {
    let mut declared = DeclaredOptions::default();
    declared.add("max_memory", Kind::Spin(0, i64::MAX));
    declared.add("thread_num", Kind::Spin(1, 1024));
    declared.add("game_type", Kind::Spin(0, 3));
    declared.add("folder", Kind::Text);
    let mut defaults = vec![("thread_num", "1")];
    if setup.options.ponder {
        declared.add("pondering", Kind::Check);
        defaults.push(("pondering", "1"));
    }
    for (name, value) in &setup.options.values {
        if let Some((_, key)) = RESERVED.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)) {
            return Err(unsupported(format!("`{name}` is not an option"), format!("set {key}")));
        } else if name.contains(char::is_whitespace) || name.is_empty() || value.is_empty() {
            let help = "in Gomocup, an option is one word with a value";
            return Err(unsupported(format!("the option `{name}` cannot be sent"), help));
        }
        declared.add(name, if read_check(value).is_some() { Kind::Check } else { Kind::Text });
    }
    let mut info = format!("INFO rule {}\r\n", setup.protocol.gomocup_rule());
    for (name, value) in declared.settings(&defaults, &setup.options.values, ONE_ZERO)? {
        let _ = write!(info, "INFO {name} {}\r\n", value.unwrap_or_default());
    }
    Ok(info)
}

/// The limits of a game. Those that are not set are sent too, in place of the engine's defaults.
pub fn write_limits(commands: &mut String, GameLimits { search, timing }: GameLimits) {
    let clock = timing.map(Clock::new).filter(|clock| clock.control().is_some());
    let _ = write!(commands, "INFO timeout_match {}\r\n", clock.map_or(MATCH_TIME, |it| it.left()));
    // 0 nodes means no limit.
    let (nodes, depth) = (search.nodes.unwrap_or(0), search.depth.unwrap_or(99));
    let _ = write!(commands, "INFO max_node {nodes}\r\nINFO max_depth {depth}\r\n");
}

/// The time for one move.
pub fn write_time(commands: &mut String, clock: Option<Clock>) {
    let turn = clock.map_or(TURN_TIME, |clock| clock.left());
    let left = if clock.is_some_and(|it| it.control().is_some()) { turn } else { MATCH_TIME };
    let _ = write!(commands, "INFO timeout_turn {turn}\r\nINFO time_left {left}\r\n");
}
