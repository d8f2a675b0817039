//! `rungs export`: a ladder's levels as files for an app in another language.
//!
//! Each file of `runtimes/` repeats, in its language, how a JSON bot's move is picked under an outside
//! referee, and the rule of [`Adaptive`]. `vectors.json` is recorded from a real run, and the tests
//! hold both rungs and each runtime to it.

mod csharp;
mod levels_file;

use self::levels_file::LevelsFile;
use crate::adaptive::Adaptive;
use crate::analysis::Warning;
use crate::error::Result;
use crate::game_api::Protocol;
use crate::spec::{Ladder, PlayerSpec};

/// The language of an app.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Runtime {
    #[value(alias = "py")]
    Python,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "cs", alias = "c#")]
    Csharp,
}

pub struct ExportedFile {
    pub name: &'static str,
    pub text: String,
    /// Text that this file has whatever the ladder, and by which an earlier export is known.
    pub mark: &'static str,
}

/// `levels.json`, the source file of `runtime`, and the test vectors.
pub fn files(ladder: &Ladder, adaptive: &Adaptive, runtime: Runtime) -> Result<[ExportedFile; 3]> {
    let levels = LevelsFile::new(ladder, adaptive)?;
    let (name, text) = match runtime {
        Runtime::Python => ("rungs_levels.py", include_str!("runtimes/rungs_levels.py").to_owned()),
        Runtime::Js => ("rungs-levels.mjs", include_str!("runtimes/rungs-levels.mjs").to_owned()),
        Runtime::Csharp => ("RungsLevels.cs", csharp::source(&levels)),
    };
    let vectors = include_str!("vectors.json").to_owned();
    Ok([
        ExportedFile { name: "levels.json", text: levels.to_json(), mark: "\"win_chance\"" },
        ExportedFile { name, text, mark: "Written by `rungs export`" },
        ExportedFile { name: "vectors.json", text: vectors, mark: "\"winning_move\"" },
    ])
}

/// Says so if an app with these files will not play the very moves that a run of `ladder` does.
pub fn warning(ladder: &Ladder) -> Option<Warning> {
    let spec = &ladder.spec;
    let speaks_json = |player: &PlayerSpec| {
        player.engine().is_some_and(|engine| engine.options.protocol == Protocol::JSON.name)
    };
    let reason = if spec.driver().is_some() {
        "in a run the driver picks the moves by itself"
    } else if !spec.players.iter().all(speaks_json) {
        "in a run its bots or engines score only some of their moves"
    } else if spec.outside_referee().is_none() {
        "in a run rungs uses what it knows of the game, such as its prior and losses in one"
    } else {
        return None;
    };
    let message = format!(
        "An app will not play the very moves of this ladder's runs, because {reason}. For the same \
         moves, calibrate the app's own bot as a JSON bot under a referee, as `rungs init --game \
         referee` sets up."
    );
    Some(Warning { code: "other-moves", message })
}
