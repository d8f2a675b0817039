//! Starts each engine once before the tournament, to settle its name and its options.

use std::path::Path;
use std::sync::Arc;

use super::settings::Settings;
use super::tool::Tool;
use crate::arena::{Processes, RefereedGames};
use crate::cancel::{Cancellation, Timeouts};
use crate::error::Result;
use crate::protocol::{DeclaredOptions, EngineInfo, OptionKind, TRUE_FALSE};
use crate::spec::{EngineOptions, PlayerSpec};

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

    // Under cutechess's `-debug`, the processes that play are numbered from 0, so these are not shown.
    let log = settings.options.log.clone().filter(|_| settings.tool == Tool::Fastchess);
    let processes = Arc::new(Processes::new(log, false));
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

        let name = player.name.clone();
        if let Some(engine) = player.engine_mut() {
            engine.options.values.clone_from(&requested.options);
            // The tools' lenient rules for a wrong option are those of UCI.
            if let Some(declared) = &info.options
                && engine.options.protocol == "uci"
            {
                let warnings = settle_options(settings.tool, &name, &mut engine.options, declared);
                introductions.warnings.extend(warnings);
            }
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

/// Leaves of an engine's `options` those that the tool would send, in its order. Returns the tool's
/// warning for each of the others.
fn settle_options(
    tool: Tool,
    engine: &str,
    options: &mut EngineOptions,
    declared: &DeclaredOptions,
) -> Vec<String> {
    let mut warnings = Vec::new();
    for (name, value) in std::mem::take(&mut options.values) {
        let Some(kind) = declared.kind_of_exactly(&name) else {
            warnings.push(match tool {
                Tool::Fastchess => format!("Warning; {engine} doesn't have option {name}"),
                Tool::Cutechess => format!("Warning: {engine} doesn't have option {name}"),
            });
            continue;
        };
        if is_spelled_exactly(kind, &value) && declared.check(&name, &value, TRUE_FALSE).is_ok() {
            options.values.push((name, value));
        } else {
            warnings.push(match tool {
                Tool::Fastchess => format!("Warning; Invalid value for option {name}; {value}"),
                Tool::Cutechess => format!("Warning: Invalid value for option {name}: {value}"),
            });
        }
    }

    match tool {
        // `Threads` goes first, since a hash table is cleared faster by all the threads.
        Tool::Fastchess => options.values.sort_by_key(|(name, _)| name != "Threads"),
        Tool::Cutechess => {
            // An engine that expects to ponder would plan its time for that.
            if declared.has("Ponder") && !options.ponder && options.value("Ponder").is_none() {
                options.values.push(("Ponder".to_owned(), "false".to_owned()));
            }
            options.values.sort();
        }
    }
    warnings
}

/// Whether `value` is one of an option's words as they are declared. Neither tool takes another case,
/// or 1 for true.
fn is_spelled_exactly(kind: &OptionKind, value: &str) -> bool {
    match kind {
        OptionKind::Check => matches!(value, "true" | "false"),
        OptionKind::Combo(choices) => choices.iter().any(|choice| choice == value),
        _ => true,
    }
}
