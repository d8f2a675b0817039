//! The commands that set up a game: its board, its rules, and the player's limits and options.

use super::abilities::Abilities;
use super::exchange::{ask, ask_optional};
use super::time::TimeCommands;
use crate::game_api::{Limits, Protocol};
use crate::protocol::fault::Fault;
use crate::protocol::pipes::Pipes;
use crate::protocol::setup::EngineSetup;

/// The commands that lift the limits in KataGo's config file, other than that on visits.
const LIFT_OTHER_LIMITS: [&str; 2] =
    ["kata-set-param maxTime 1e20", "kata-set-param maxPlayouts 1000000000000"];

/// GTP's way to say that there is no clock. It is not for every engine: Pachi takes it for a second
/// a move, and an engine with no other limit may think for ever.
const NO_CLOCK: &str = "time_settings 0 1 0";

/// What is the same for all the games of one engine.
pub struct GameSetup {
    pub protocol: Protocol,
    /// The player's options, as commands.
    options: Vec<String>,
}

impl GameSetup {
    pub fn new(setup: &EngineSetup) -> Result<Self, Fault> {
        let options = setup.options.values.iter().map(|(name, value)| format!("{name} {value}"));
        let options: Vec<String> = options.collect();
        if let Some(option) = options.iter().find(|option| option.contains('#')) {
            let message = format!("`{option:.100}` cannot be sent: in GTP, `#` begins a comment");
            return Err(Fault::unsupported(message, "give the engine this setting in `args`"));
        }
        Ok(Self { protocol: setup.protocol, options })
    }

    /// Clears the board, and sets all but the stones. Refuses limits that the engine has no command
    /// for.
    pub fn send(
        &self,
        pipes: &mut Pipes,
        abilities: &Abilities,
        limits: Limits,
        time: Option<&TimeCommands>,
    ) -> Result<(), Fault> {
        if limits.depth.is_some() || (limits.nodes.is_some() && !abilities.has("kata-set-param")) {
            let message = "GTP has no `depth`, and only KataGo takes `nodes`";
            let help = "set its strength by a command of its own, as in options = { level = 3 } \
                        for GNU Go";
            return Err(Fault::unsupported(message, help));
        }
        self.send_rules(pipes, abilities)?;

        // A cache or a random generator that is left alone makes a game depend on the games before it.
        if abilities.has("clear_cache") {
            require(pipes, "clear_cache")?;
        }
        if abilities.has("set_random_seed") {
            require(pipes, "set_random_seed 1")?;
        }

        if let Some(nodes) = limits.nodes {
            require(pipes, &format!("kata-set-param maxVisits {nodes}"))?;
            for command in LIFT_OTHER_LIMITS {
                ask_optional(pipes, command)?;
            }
        }
        if let Some(time) = time {
            require(pipes, &time.settings())?;
        } else if limits.nodes.is_some() || self.has_katago_limit() {
            // If its config file names no limit, KataGo keeps a clock of 5 seconds a move.
            ask_optional(pipes, NO_CLOCK)?;
        }

        for option in &self.options {
            require(pipes, option)?;
        }
        Ok(())
    }

    /// Whether one of the options sets a limit of KataGo's search.
    fn has_katago_limit(&self) -> bool {
        let is_limit = |option: &String| {
            option.starts_with("kata-set-param")
                && ["maxVisits", "maxPlayouts", "maxTime"]
                    .iter()
                    .any(|limit| option.contains(limit))
        };
        self.options.iter().any(is_limit)
    }

    fn send_rules(&self, pipes: &mut Pipes, abilities: &Abilities) -> Result<(), Fault> {
        let Protocol { board_size, half_points_of_komi, variant, handicap, .. } = self.protocol;
        if let Some(size) = board_size {
            require(pipes, &format!("boardsize {size}"))?;
        }
        require(pipes, "clear_board")?;
        let Some(half_points) = half_points_of_komi else { return Ok(()) };

        if abilities.is_katago() {
            let ko_rule = variant.unwrap_or_default().to_uppercase();
            require(pipes, "kata-set-rules tromp-taylor")?;
            require(pipes, "kata-set-rule suicide false")?;
            require(pipes, &format!("kata-set-rule ko {ko_rule}"))?;
            if handicap > 0 {
                require(pipes, "kata-set-rule whiteHandicapBonus N")?;
            }
        } else if abilities.has("kgs-rules") {
            ask_optional(pipes, "kgs-rules chinese")?;
        }

        // An engine that is given the handicap stones as moves does not know to give White a point
        // for each.
        let compensation = if abilities.has("set_free_handicap") { 0 } else { handicap };
        require(pipes, &format!("komi {}", f64::from(half_points) / 2.0 + f64::from(compensation)))
    }
}

/// Sends a `command` without which the game cannot be played as the user asks.
pub fn require(pipes: &mut Pipes, command: &str) -> Result<(), Fault> {
    match ask(pipes, command) {
        Ok(_) => Ok(()),
        Err(Fault::Refused(why)) => {
            let help = "check the rules, and that each of its `options` is a command of it";
            Err(Fault::unsupported(why, help))
        }
        Err(fault) => Err(fault),
    }
}
