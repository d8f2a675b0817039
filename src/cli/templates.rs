//! The programs that `rungs init` writes for a user who has none.

use std::process::Command;

use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::program::python;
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
    /// The key that the rungs differ in, and its values.
    pub key: &'static str,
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
        let mut sample =
            Sample { files: vec![(name, text)], key: "nodes", budgets: [1, 4, 200], bar: 0.6 };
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

/// Fills in `[referee]`, and `[player]` unless that names a program.
pub fn referee(top: &mut Section) -> Sample {
    let mut files = vec![("referee.py", include_str!("../../examples/templates/referee.py"))];
    if !top.has("player") {
        files.push(("bot.py", include_str!("../../examples/templates/bot.py")));
    }
    for (table, (name, _)) in ["referee", "player"].into_iter().zip(&files) {
        top.insert(&[table, "cmd"], python().into());
        top.insert(&[table, "args"], json!([name]));
    }
    Sample { files, key: "nodes", budgets: [1, 4, 200], bar: 0.6 }
}

/// Go has no bot, so the player is GNU Go unless another engine is named.
pub fn go(top: &mut Section) -> Result<Sample> {
    let player = top.table("player")?;
    let cmd = player.text("cmd")?.unwrap_or("gnugo".to_owned());
    if !cmd.contains("gnugo") {
        return Ok(Sample { files: Vec::new(), key: "nodes", budgets: [1, 10, 100], bar: 0.6 });
    } else if !player.has("args") {
        top.insert(
            &["player", "args"],
            json!(["--mode", "gtp", "--chinese-rules", "--capture-all-dead"]),
        );
    }
    top.insert(&["player", "cmd"], cmd.into());
    // Its own levels hardly differ in strength.
    top.insert(&["player", "options", "level"], 0.into());
    Ok(Sample { files: Vec::new(), key: "random_moves", budgets: [30, 10, 0], bar: 0.6 })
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
