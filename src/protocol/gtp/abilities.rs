//! What an engine can do besides the commands that GTP requires.

use std::collections::BTreeSet;

use super::analysis;
use super::exchange::ask_optional;
use crate::protocol::fault::Fault;
use crate::protocol::pipes::Pipes;

/// The commands that are used if the engine has them.
const OPTIONAL: [&str; 14] = [
    "clear_cache",
    "final_score",
    "final_status_list",
    "kata-set-param",
    "kata-set-rules",
    "kata-time_settings",
    "kgs-genmove_cleanup",
    "kgs-rules",
    "kgs-time_settings",
    "restricted_genmove",
    "set_free_handicap",
    "set_random_seed",
    "time_left",
    "time_settings",
];

/// Those of the [`OPTIONAL`] commands that an engine has.
pub struct Abilities(pub BTreeSet<&'static str>);

impl Abilities {
    /// Asks the engine of this `name` which commands it has.
    pub fn ask(pipes: &mut Pipes, name: &str) -> Result<Self, Fault> {
        let mut known = BTreeSet::new();
        for command in OPTIONAL {
            if is_known(pipes, command)? {
                known.insert(command);
            }
        }
        // Leela Zero lists no stone as dead in any position, and its cleanup forbids it to pass, so
        // that it would fill its own seki. Its ordinary moves reckon with every stone being alive.
        if name.starts_with("Leela Zero") {
            known.remove("final_status_list");
            known.remove("kgs-genmove_cleanup");
        }
        Ok(Self(known))
    }

    /// Whether the engine can score a position. Only a review's judge is asked.
    pub fn can_analyse(pipes: &mut Pipes) -> Result<bool, Fault> {
        is_known(pipes, analysis::COMMAND)
    }

    pub fn has(&self, command: &str) -> bool {
        self.0.contains(command)
    }

    pub fn is_katago(&self) -> bool {
        self.has("kata-set-rules")
    }
}

fn is_known(pipes: &mut Pipes, command: &str) -> Result<bool, Fault> {
    let response = ask_optional(pipes, &format!("known_command {command}"))?;
    Ok(response.is_some_and(|response| response.eq_ignore_ascii_case("true")))
}
