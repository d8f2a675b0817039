//! `rungs init`: writes a first ladder file, and any sample programs that it needs.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::starter::{LowerRungs, starter};
use super::templates::{self, Sample, Template};
use super::{Output, Status};
use crate::arena::RefereedGames;
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::error::{Error, Result};
use crate::spec::flags::Flags;
use crate::spec::{Ladder, PathRewriter, Section};
use crate::text::listed;
use crate::text::words::quote;

/// Write a commented ladder file that works, for a built-in bot, an engine, a driver or a referee
#[derive(Args)]
#[command(after_help = "Examples:
  rungs init --game gomoku
  rungs init levels.toml --game chess --engine cmd=stockfish option.Hash=16
  rungs init mine/ladder.toml --driver-template javascript --driver seats=4
  rungs init mine/ladder.toml --game referee
  rungs init --referee variant=shogi --engine cmd=fairy-stockfish
  rungs init hearts/ladder.toml --driver-template openspiel --rules game=hearts")]
pub struct Arguments {
    /// The file to write; it must not exist
    #[arg(default_value = "ladder.toml")]
    file: PathBuf,
    /// The game: xiangqi, chess, gomoku, battleship, go, driver or referee [default: xiangqi, or chess for an
    /// engine]
    #[arg(long)]
    game: Option<String>,
    /// The player of every rung: cmd= or bot=, and any of args= dir= proto= option.NAME=
    /// [default: the game's searching bot]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    engine: Vec<String>,
    /// The program that plays whole games: cmd= args= dir=, and the game's seats= and teams=
    /// [default: a sample in Python, written beside the file]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    driver: Vec<String>,
    /// Write this kind of driver beside the file; openspiel plays the game of --rules game=NAME,
    /// and for two players is a referee and a bot, unless --game is driver
    #[arg(long, value_name = "KIND", conflicts_with = "engine")]
    driver_template: Option<Template>,
    /// The program that knows the rules: cmd= args= dir= proto=, or variant= for pyffish's
    /// [default for --game referee: a sample in Python, with a bot, written beside the file]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., requires = "engine")]
    referee: Vec<String>,
    /// Rule choices, such as rule=renju
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    rules: Vec<String>,
}

impl Arguments {
    /// The folder of the ladder file.
    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    /// The game that `--game` names, or else the one that the other flags imply.
    fn game(&self) -> &str {
        if let Some(game) = &self.game {
            game
        } else if !self.driver.is_empty() || self.driver_template.is_some() {
            DRIVER
        } else if !self.referee.is_empty() {
            REFEREE
        } else if names_program(&self.engine) {
            "chess"
        } else {
            "xiangqi"
        }
    }

    fn flags(&self) -> Flags {
        let mut flags = Flags::default();
        flags.value("--game", &["game"], Some(self.game()));
        flags.table("--engine", &["player"], &self.engine);
        flags.table("--driver", &["driver"], &self.driver);
        flags.table("--referee", &["referee"], &self.referee);
        flags.table("--rules", &["rules"], &self.rules);
        flags
    }
}

fn names_program(words: &[String]) -> bool {
    words.iter().any(|word| word.starts_with("cmd="))
}

/// The text of a new ladder file, and the sample that it is made for, if any.
struct Draft {
    ladder: String,
    sample: Option<Sample>,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let folder = arguments.folder();
    let is_missing = |folder: &&Path| !Path::new(".").join(folder).exists();
    let new_folders: Vec<&Path> = folder.ancestors().take_while(is_missing).collect();
    let written = fs::create_dir_all(folder)
        .map_err(|cause| Error::unusable(folder, &cause))
        .and_then(|()| write_files(arguments, catalog));
    if written.is_err() {
        for new_folder in new_folders {
            let _ = fs::remove_dir(new_folder);
        }
    }
    let names = written?;

    let quoted = quote(&names[0]);
    output.print(
        &json!({ "written": names }),
        format_args!(
            "Wrote {}. Edit the rungs to suit, and then:\n  \
             to check them:       rungs run {quoted}\n  \
             to space them anew:  rungs calibrate {quoted} --rungs 5 --write NEW.toml",
            listed(names.clone())
        ),
    )?;
    Ok(Status::Pass)
}

/// Writes the ladder file and the sample's files: all of them, or none if any exists or cannot be
/// written. Returns their names, the ladder's first.
fn write_files(arguments: &Arguments, catalog: &Catalog) -> Result<Vec<String>> {
    let draft = arguments.flags().read(|given| draft(arguments, given, catalog))?;
    let mut files = vec![(arguments.file.clone(), draft.ladder.as_str())];
    if let Some(sample) = &draft.sample {
        for script in &sample.scripts {
            files.push((arguments.folder().join(script.name), script.text));
        }
    }
    for (path, _) in &files {
        if path.symlink_metadata().is_ok() {
            return Err(exists(path));
        }
    }

    let remove = |written: &[(PathBuf, &str)]| {
        for (path, _) in written {
            let _ = fs::remove_file(path);
        }
    };
    for (index, (path, text)) in files.iter().enumerate() {
        create(path, text).inspect_err(|_| remove(&files[..index]))?;
    }
    // The ladder is checked last, since it may list the sample's files among its inputs.
    Ladder::parse(&draft.ladder, &arguments.file, catalog)
        .map_err(|error| error.context("the ladder would not work"))
        .inspect_err(|_| remove(&files))?;
    Ok(files.iter().map(|(path, _)| path.display().to_string()).collect())
}

/// Drafts a ladder from the tables that the flags have `given`.
fn draft(arguments: &Arguments, given: &Section, catalog: &Catalog) -> Result<Draft> {
    let mut top = given.clone();
    let paths = PathRewriter { folder: arguments.folder(), working: arguments.folder() };
    for key in ["player", "driver", "referee"] {
        if top.has(key) {
            top.set_table(&[key], paths.rewrite(&top.table(key)?)?);
        }
    }
    let sample = add_sample(arguments, &mut top)?;

    let mut ladder = starter(&top, catalog, LowerRungs::MakeMistakes, sample.as_ref())?;
    if check_lowest_rung(&ladder, &arguments.file, catalog).is_err() {
        ladder = starter(&top, catalog, LowerRungs::OnlySearchLess, sample.as_ref())?;
    }
    Ok(Draft { ladder, sample })
}

/// Fills in the programs that the game needs and the user has not named.
fn add_sample(arguments: &Arguments, top: &mut Section) -> Result<Option<Sample>> {
    let is_game = |name: &str| arguments.game().eq_ignore_ascii_case(name);
    let sample = if let Some(template) = arguments.driver_template {
        template.apply(top, arguments.game.is_some() && is_game(DRIVER))?
    } else if is_game(DRIVER) && !names_program(&arguments.driver) {
        Template::Python.apply(top, true)?
    } else if is_game(REFEREE) && arguments.referee.is_empty() {
        templates::referee(top)
    } else if is_game("go") {
        templates::go(top)?
    } else {
        return Ok(None);
    };
    Ok(Some(sample))
}

/// Fails if the lowest rung of a ladder cannot play as it is set up. An engine is started to see.
fn check_lowest_rung(text: &str, file: &Path, catalog: &Catalog) -> Result<()> {
    let ladder = Ladder::parse(text, file, catalog)?;
    let games = RefereedGames::new(&ladder.spec, &Default::default())?;
    games.handshake(0, &Default::default())?;
    Ok(())
}

fn create(path: &Path, text: &str) -> Result<()> {
    let mut file = File::create_new(path).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => exists(path),
        _ => Error::unusable(path, &cause),
    })?;
    // A network's file system may report a full disk only when the file is flushed.
    file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).map_err(|cause| {
        // Half a file would stand in the way of the next try.
        let _ = fs::remove_file(path);
        Error::unwritable(path, &cause)
    })
}

fn exists(path: &Path) -> Error {
    Error::input(format!("{} exists already", path.display()))
        .help("give another file or folder, as in `rungs init new/ladder.toml`")
}
