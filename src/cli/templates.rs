//! The programs that `rungs init` writes for a user who has none.

use std::path::Path;
use std::process::Command;

use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::spec::Section;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Template {
    Python,
    Javascript,
    Openspiel,
}

/// What a template gives a first ladder.
pub struct Sample {
    /// Each file's name and text.
    pub files: Vec<(&'static str, &'static str)>,
    pub budgets: [u64; 3],
    pub bar: f64,
}

/// What the OpenSpiel template says of a game.
#[derive(Deserialize)]
#[serde(untagged)]
enum Description {
    Refused { refused: String },
    Playable { seats: u64, teams: Value, budgets: [u64; 3] },
}

impl Template {
    /// Fills in `[driver]`. OpenSpiel's game is named by `[rules]`, which is removed.
    pub fn apply(self, top: &mut Section) -> Result<Sample> {
        let (name, text) = match self {
            Self::Python => ("driver.py", include_str!("../../examples/templates/driver.py")),
            Self::Javascript => ("driver.mjs", include_str!("../../examples/templates/driver.mjs")),
            Self::Openspiel => ("driver.py", include_str!("../../examples/templates/openspiel.py")),
        };
        let usual = if self == Self::Javascript { "node".to_owned() } else { python() };
        let cmd = top.table("driver")?.text("cmd")?.unwrap_or(usual);
        let mut sample = Sample { files: vec![(name, text)], budgets: [1, 4, 200], bar: 0.6 };
        let (mut args, mut seats) =
            (vec![name.to_owned()], top.table("driver")?.count("seats", 1..=16)?);
        if self == Self::Openspiel {
            args.push(openspiel_game(&top.table("rules")?)?);
            top.remove("rules");
            match describe(&cmd, text, &args[1])? {
                Description::Refused { refused } => {
                    return Err(Error::input(format!("`{}` cannot be played: {refused}", args[1]))
                        .help(
                            "choose a turn-based game such as connect_four, backgammon or hearts",
                        ));
                }
                Description::Playable { seats: count, teams, budgets } => {
                    // Many of these games have much luck in them.
                    (sample.budgets, sample.bar, seats) = (budgets, 0.52, Some(count));
                    if !teams.is_null() {
                        top.insert(&["driver", "teams"], teams);
                    }
                }
            }
        }
        top.insert(&["driver", "cmd"], cmd.into());
        top.insert(&["driver", "args"], json!(args));
        top.insert(&["driver", "seats"], seats.unwrap_or(2).into());
        Ok(sample)
    }
}

/// The Python whose environment rungs is installed in, if that is not the one on `PATH` anyway.
pub fn python() -> String {
    let name = if cfg!(windows) { "python" } else { "python3" };
    let folder = std::env::current_exe().ok().and_then(|exe| Some(exe.parent()?.to_owned()));
    let in_environment = folder.filter(|it| it.with_file_name("pyvenv.cfg").exists());
    let is_on_path = |folder: &Path| which::which(name).is_ok_and(|it| it.parent() == Some(folder));
    in_environment
        .filter(|it| !is_on_path(it))
        .map_or(name.to_owned(), |it| it.join(name).display().to_string())
}

/// Such as `oh_hell(players=4)`.
fn openspiel_game(rules: &Section) -> Result<String> {
    let game = rules.text("game")?.ok_or_else(|| {
        Error::input("the OpenSpiel template needs a game")
            .help("name one, as in --rules game=hearts")
    })?;
    let others = rules.as_words()?.into_iter().filter(|(key, _)| key != "game");
    let parameters = Vec::from_iter(others.map(|(key, value)| format!("{key}={value}")));
    Ok(if parameters.is_empty() { game } else { format!("{game}({})", parameters.join(",")) })
}

fn describe(python: &str, script: &str, game: &str) -> Result<Description> {
    let refuse = |why: &str| {
        Error::input(format!("cannot ask OpenSpiel about `{game}`: {why:.300}"))
            .help(format!("check the game's parameters, and that `{python} -m pip install open_spiel` has been run"))
    };
    let asked = Command::new(python).args(["-c", script, game, "--describe"]).output();
    let output = asked.map_err(|cause| refuse(&format!("{python}: {cause}")))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    serde_json::from_str(stdout.lines().last().unwrap_or_default())
        .map_err(|_| refuse(stderr.trim().lines().last().unwrap_or("it gave no answer")))
}
