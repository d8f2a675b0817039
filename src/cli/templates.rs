//! The programs that `rungs init` writes for a user who has none.

use std::process::Command;

use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalog;
use crate::error::{Error, Result};
use crate::program::{installed, python};
use crate::spec::Section;

/// The score that a first ladder asks of each step.
pub const USUAL_BAR: f64 = 0.6;

/// The bar for OpenSpiel's games, many of which have much luck in them.
const OPENSPIEL_BAR: f64 = 0.52;

const PYTHON_DRIVER: Script =
    Script { name: "driver.py", text: include_str!("../../examples/templates/driver.py") };
const JAVASCRIPT_DRIVER: Script =
    Script { name: "driver.mjs", text: include_str!("../../examples/templates/driver.mjs") };
const OPENSPIEL_DRIVER: Script = Script {
    name: "driver.py",
    text: include_str!("../../examples/templates/openspiel_driver.py"),
};
const OPENSPIEL_REFEREE: Script = Script {
    name: "referee.py",
    text: include_str!("../../examples/templates/openspiel_referee.py"),
};
const OPENSPIEL_BOT: Script =
    Script { name: "bot.py", text: include_str!("../../examples/templates/openspiel_bot.py") };
const OPENSPIEL_SEARCH: Script = Script {
    name: "openspiel_search.py",
    text: include_str!("../../examples/templates/openspiel_search.py"),
};
const REFEREE: Script =
    Script { name: "referee.py", text: include_str!("../../examples/templates/referee.py") };
const BOT: Script =
    Script { name: "bot.py", text: include_str!("../../examples/templates/bot.py") };

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Template {
    Python,
    Javascript,
    Openspiel,
}

/// A program to write beside the ladder file.
#[derive(Clone, Copy)]
pub struct Script {
    pub name: &'static str,
    pub text: &'static str,
}

/// The key that the rungs of a first ladder differ in.
#[derive(Clone, Copy)]
pub enum Dial {
    Nodes,
    /// The share of random moves, as a percentage.
    RandomMoves,
}

/// Sample programs, and the rungs and the bar that suit them.
pub struct Sample {
    pub scripts: Vec<Script>,
    pub dial: Dial,
    /// The dial's setting for each rung, weakest first.
    pub settings: [u64; 3],
    pub bar: f64,
}

impl Sample {
    /// The sample of some of our own scripts, whose bots all take the same budgets.
    fn of(scripts: Vec<Script>) -> Self {
        Self { scripts, dial: Dial::Nodes, settings: [1, 4, 200], bar: USUAL_BAR }
    }

    fn without_scripts(dial: Dial, settings: [u64; 3]) -> Self {
        Self { scripts: Vec::new(), dial, settings, bar: USUAL_BAR }
    }
}

/// What the OpenSpiel template says of a game.
#[derive(Deserialize)]
#[serde(untagged)]
enum Description {
    Refused { refused: String },
    Playable(OpenspielGame),
}

#[derive(Deserialize)]
struct OpenspielGame {
    seats: u64,
    teams: Value,
    budgets: [u64; 3],
}

impl Template {
    /// Fills in the tables of the programs. With `needs_driver`, that is `[driver]` for any game.
    pub fn apply(self, top: &mut Section, needs_driver: bool) -> Result<Sample> {
        match self {
            Self::Python => driver(top, PYTHON_DRIVER, python()),
            Self::Javascript => driver(top, JAVASCRIPT_DRIVER, "node".to_owned()),
            Self::Openspiel => openspiel(top, needs_driver),
        }
    }
}

/// Fills in `[driver]` with a `script`, which `interpreter` runs unless the table names another.
fn driver(top: &mut Section, script: Script, interpreter: String) -> Result<Sample> {
    let driver = top.table("driver")?;
    let cmd = driver.text("cmd")?.unwrap_or(interpreter);
    let seats = driver.count("seats", 1..=16)?.unwrap_or(2);
    top.insert(&["driver", "cmd"], cmd.into());
    top.insert(&["driver", "args"], json!([script.name]));
    top.insert(&["driver", "seats"], seats.into());
    Ok(Sample::of(vec![script]))
}

/// Fills in a referee and a bot for a game of two seats, and a driver for any other. The game is
/// named by `[rules]`, which is removed. The keys given for `[driver]` go to each program.
fn openspiel(top: &mut Section, needs_driver: bool) -> Result<Sample> {
    let name = openspiel_name(&top.table("rules")?)?;
    let mut given = top.table("driver")?;
    let cmd = given.text("cmd")?.unwrap_or_else(python);
    let game = ask_openspiel(&cmd, &name)?;
    top.remove("rules");
    top.remove("driver");
    given.remove("seats");

    let has_referee = game.seats == 2 && !needs_driver;
    let programs: &[(&str, Script)] = if has_referee {
        &[("referee", OPENSPIEL_REFEREE), ("player", OPENSPIEL_BOT)]
    } else {
        &[("driver", OPENSPIEL_DRIVER)]
    };
    let mut scripts = Vec::new();
    for &(table, script) in programs {
        top.set_table(&[table], given.clone());
        top.insert(&[table, "cmd"], cmd.as_str().into());
        top.insert(&[table, "args"], json!([script.name, name]));
        top.insert(&[table, "inputs"], json!([OPENSPIEL_SEARCH.name]));
        scripts.push(script);
    }
    scripts.push(OPENSPIEL_SEARCH);

    if has_referee {
        top.insert(&["game"], catalog::REFEREE.into());
    } else {
        top.insert(&["driver", "seats"], game.seats.into());
        if !game.teams.is_null() {
            top.insert(&["driver", "teams"], game.teams);
        }
    }
    Ok(Sample { settings: game.budgets, bar: OPENSPIEL_BAR, ..Sample::of(scripts) })
}

/// Fills in `[referee]` with the sample referee, and `[player]` with its bot unless there is one.
pub fn referee(top: &mut Section) -> Sample {
    let mut scripts = vec![REFEREE];
    set_python_script(top, "referee", REFEREE);
    if !top.has("player") {
        scripts.push(BOT);
        set_python_script(top, "player", BOT);
    }
    Sample::of(scripts)
}

fn set_python_script(top: &mut Section, table: &str, script: Script) {
    top.insert(&[table, "cmd"], python().into());
    top.insert(&[table, "args"], json!([script.name]));
}

/// Fills in `[player]` for Go, which has no bot. The player is GNU Go unless another is named.
pub fn go(top: &mut Section) -> Result<Sample> {
    let player = top.table("player")?;
    let cmd = player.text("cmd")?.unwrap_or("gnugo".to_owned());
    if !cmd.contains("gnugo") {
        return Ok(Sample::without_scripts(Dial::Nodes, [1, 10, 100]));
    }

    if !player.has("args") {
        let args = ["--mode", "gtp", "--chinese-rules", "--capture-all-dead"];
        top.insert(&["player", "args"], json!(args));
    }
    top.insert(&["player", "cmd"], cmd.into());
    // GNU Go's own levels hardly differ in strength, so the rungs differ in random moves.
    top.insert(&["player", "options", "level"], 0.into());
    Ok(Sample::without_scripts(Dial::RandomMoves, [30, 10, 0]))
}

/// OpenSpiel's name for the game that `rules` describes, such as `oh_hell(players=4)`.
fn openspiel_name(rules: &Section) -> Result<String> {
    let Some(game) = rules.text("game")? else {
        return Err(Error::input("the OpenSpiel template needs a game")
            .help("name one, as in --rules game=hearts"));
    };
    let others = rules.as_words()?.into_iter().filter(|(key, _)| key != "game");
    let parameters: Vec<String> = others.map(|(key, value)| format!("{key}={value}")).collect();
    Ok(if parameters.is_empty() { game } else { format!("{game}({})", parameters.join(",")) })
}

/// Runs the OpenSpiel template under `python`, to learn the seats and the budgets of `game`.
fn ask_openspiel(python: &str, game: &str) -> Result<OpenspielGame> {
    let cannot_ask = |why: &str| {
        let install = format!("{python} -m pip install open_spiel");
        Error::input(format!("cannot ask OpenSpiel about `{game}`: {why:.300}"))
            .help(format!("check the game's parameters, and that `{install}` has been run"))
    };
    let output = Command::new(installed(python).unwrap_or(python.into()))
        .args(["-c", OPENSPIEL_SEARCH.text, game])
        .output()
        .map_err(|cause| cannot_ask(&format!("{python}: {cause}")))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);

    match serde_json::from_str(stdout.lines().last().unwrap_or_default()) {
        Ok(Description::Playable(playable)) => Ok(playable),
        Ok(Description::Refused { refused }) => {
            Err(Error::input(format!("`{game}` cannot be played: {refused}"))
                .help("choose a turn-based game such as connect_four, backgammon or hearts"))
        }
        Err(_) => Err(cannot_ask(stderr.trim().lines().last().unwrap_or("it gave no answer"))),
    }
}
