//! Starts each engine once before the tournament, to settle its name and its options.

use std::path::Path;
use std::sync::Arc;

use super::settings::{RequestedEngine, Settings};
use super::tool::Tool;
use crate::arena::{Processes, RefereedGames};
use crate::cancel::{Cancellation, Timeouts};
use crate::error::Result;
use crate::protocol::{EngineInfo, TRUE_FALSE};
use crate::spec::PlayerSpec;

/// The options that rungs sets unless they are given, with its values. The other tools leave them
/// alone, so each is set to the engine's own default instead.
const RUNGS_DEFAULTS: [(&str, &str); 2] = [("Threads", "1"), ("OwnBook", "false")];

/// What the handshakes showed.
#[derive(Default)]
pub struct Introductions {
    /// What each player said of itself.
    pub engines: Vec<EngineInfo>,
    /// A line for each option that was asked for and is left out.
    pub warnings: Vec<String>,
}

/// Gives each player of `settings.spec` a name of its own, and those of its options that it has.
pub fn introduce(settings: &mut Settings) -> Result<Introductions> {
    let spec = &mut settings.spec;
    for (player, requested) in spec.players.iter_mut().zip(&settings.engines) {
        player.name = requested.name.clone().unwrap_or_else(|| program_name(player));
    }

    let processes = Arc::new(Processes::new(settings.options.log.clone(), false));
    let games = RefereedGames::new(spec, &processes)?;
    let cancel = Cancellation {
        run: settings.options.stop.clone(),
        timeouts: Timeouts { start: settings.startup_timeout, ..Timeouts::default() },
        ..Cancellation::default()
    };

    let mut introductions = Introductions::default();
    let mut names = Vec::new();
    for (index, player) in spec.players.iter_mut().enumerate() {
        let requested = &settings.engines[index];
        let info = games.handshake(index, &cancel).map_err(|error| error.about(&player.name))?;

        // cutechess calls an unnamed engine what it calls itself.
        if settings.tool == Tool::Cutechess && requested.name.is_none() && !info.name.is_empty() {
            player.name = info.name.replace(char::is_control, " ");
        }
        names.push(player.name.clone());
        let namesakes = names.iter().filter(|name| **name == player.name).count();
        if namesakes > 1 {
            player.name += &format!("_{namesakes}");
        }

        let options = settle_options(&player.name, requested, &info, &mut introductions.warnings);
        if let Some(engine) = player.engine_mut() {
            engine.options.values = options;
        }
        introductions.engines.push(info);
    }
    Ok(introductions)
}

/// The name of a player's program, without its folder and its extension.
fn program_name(player: &PlayerSpec) -> String {
    let stem = player.engine().and_then(|engine| Path::new(&engine.program.cmd).file_stem());
    stem.unwrap_or_default().to_string_lossy().into_owned()
}

/// The name and the value of each option to set. An option that the engine did not declare, or whose
/// value it does not take, is left out with a warning.
fn settle_options(
    engine: &str,
    requested: &RequestedEngine,
    info: &EngineInfo,
    warnings: &mut Vec<String>,
) -> Vec<(String, String)> {
    // In some protocols an engine declares no options, so nothing can be checked.
    let Some(declared) = &info.options else {
        return requested.options.clone();
    };

    let mut options = Vec::new();
    for (name, value) in &requested.options {
        if declared.check(name, value, TRUE_FALSE).is_ok() {
            options.push((name.clone(), value.clone()));
        } else if declared.has(name) {
            warnings.push(format!("Warning; Invalid value for option {name}; {value}"));
        } else {
            warnings.push(format!("Warning; {engine} doesn't have option {name}"));
        }
    }

    for (name, rungs_default) in RUNGS_DEFAULTS {
        let is_given = options.iter().any(|(given, _)| given.eq_ignore_ascii_case(name));
        if !is_given
            && let Some(default) = declared.default_of(name)
            && default != rungs_default
            && declared.check(name, default, TRUE_FALSE).is_ok()
        {
            options.push((name.to_owned(), default.to_owned()));
        }
    }

    // `Threads` goes first, since a hash table is cleared faster by all the threads.
    options.sort_by_key(|(name, _)| name != "Threads");
    options
}
