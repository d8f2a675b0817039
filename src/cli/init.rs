//! `rungs init`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::flags::Flags;
use super::starter::starter;
use super::templates::{self, Template};
use super::{Output, Status};
use crate::arena::RefereedGames;
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::error::{Error, Result};
use crate::spec::{Ladder, PathRewriter};
use crate::text::listed;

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
    /// Write this kind of driver beside the file; openspiel plays the game of --rules game=NAME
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

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let folder = arguments.file.parent().unwrap_or(Path::new(""));
    let is_new = !Path::new(".").join(folder).exists();
    fs::create_dir_all(folder).map_err(|cause| Error::unusable(folder, &cause))?;
    let names = write(arguments, folder, catalog)
        .inspect_err(|_| drop(is_new.then(|| fs::remove_dir(folder))))?;
    let quoted = shlex::try_quote(&names[0]).unwrap_or_default();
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

/// Returns the names of the files.
fn write(arguments: &Arguments, folder: &Path, catalog: &Catalog) -> Result<Vec<String>> {
    let Arguments { file, game, engine, driver, driver_template, referee, rules } = arguments;
    let has_program = engine.iter().any(|word| word.starts_with("cmd="));
    let usual = if !driver.is_empty() || driver_template.is_some() {
        DRIVER
    } else if !referee.is_empty() {
        REFEREE
    } else if has_program {
        "chess"
    } else {
        "xiangqi"
    };
    let game = game.as_deref().unwrap_or(usual);
    let needs_sample =
        game.eq_ignore_ascii_case(DRIVER) && !driver.iter().any(|it| it.starts_with("cmd="));
    let template = driver_template.or(needs_sample.then_some(Template::Python));
    let mut flags = Flags::default();
    flags.value("--game", &["game"], Some(game));
    flags.table("--engine", &["player"], engine);
    flags.table("--driver", &["driver"], driver);
    flags.table("--referee", &["referee"], referee);
    flags.table("--rules", &["rules"], rules);
    let (text, sample) = flags.read(|top| {
        let (mut top, paths) = (top.clone(), PathRewriter { folder, working: folder });
        for key in ["player", "driver", "referee"] {
            if top.has(key) {
                top.set_table(&[key], paths.rewrite(&top.table(key)?)?);
            }
        }
        let sample = match template {
            Some(template) => Some(template.apply(&mut top)?),
            None if game.eq_ignore_ascii_case(REFEREE) && referee.is_empty() => {
                Some(templates::referee(&mut top))
            }
            None if game.eq_ignore_ascii_case("go") => Some(templates::go(&mut top)?),
            None => None,
        };
        let gentle = starter(&top, catalog, true, sample.as_ref())?;
        let is_gentle = can_play(&gentle, file, catalog);
        Ok((
            if is_gentle { gentle } else { starter(&top, catalog, false, sample.as_ref())? },
            sample,
        ))
    })?;

    Ladder::parse(&text, file, catalog)
        .map_err(|error| error.context("the ladder would not work"))?;
    let sample =
        sample.into_iter().flat_map(|it| it.files).map(|(name, text)| (folder.join(name), text));
    let files: Vec<(PathBuf, &str)> = [(file.clone(), &*text)].into_iter().chain(sample).collect();
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(exists(path));
    }
    files.iter().try_for_each(|(path, text)| create(path, text))?;

    Ok(files.iter().map(|(path, _)| path.display().to_string()).collect())
}

/// Whether the lowest rung of a ladder has what it needs. An engine is started to see.
fn can_play(text: &str, file: &Path, catalog: &Catalog) -> bool {
    let ladder = Ladder::parse(text, file, catalog);
    let games = ladder.and_then(|it| RefereedGames::new(&it.spec, &Default::default()));
    games.and_then(|games| games.handshake(0, &Default::default())).is_ok()
}

fn create(path: &Path, text: &str) -> Result<()> {
    let mut file = File::create_new(path).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => exists(path),
        _ => Error::unusable(path, &cause),
    })?;
    file.write_all(text.as_bytes()).map_err(|cause| {
        // Half a file would stand in the way of the next try.
        let _ = fs::remove_file(path);
        Error::unwritable(path, &cause)
    })
}

fn exists(path: &Path) -> Error {
    Error::input(format!("{} exists already", path.display()))
        .help("give another file or folder, as in `rungs init new/ladder.toml`")
}
