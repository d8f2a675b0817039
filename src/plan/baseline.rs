//! `--baseline`: the older self of each rung of a ladder.

use std::path::{self, Path, PathBuf};

use super::Flags;
use super::players::{Field, Role};
use super::section::Section;
use crate::error::{Error, Result};
use crate::text::number::parse_count;

const FLAG: &str = "--baseline";

/// Adds a baseline for each rung in `field`: the rung as `top` has it, with `words` on top.
pub fn enter_all(top: &Section, folder: &Path, words: &[String], field: &mut Field) -> Result<()> {
    let typed = read(words, |typed| {
        if field.driver.is_some() {
            let help = "give it an option that names the build, as in --baseline option.build=old";
            for key in ["cmd", "args", "dir", "inputs"] {
                typed.refuse(key, "one driver plays both sides of a game", help)?;
            }
        }
        typed.refuse("name", "a baseline is named after its rung", "remove this")?;
        if typed.has("bot") {
            typed.refuse("cmd", "a player is a `bot` or a `cmd`, not both", "remove one")?;
        }
        Ok(typed.clone())
    })?;
    let (defaults, rungs) = (top.table("player")?, field.players.clone());
    for (rung, spec) in top.tables("rung")?.iter().zip(&rungs) {
        let rung = rung.over(&defaults);
        let driver = field.driver.as_ref().map(|(driver, _)| driver.dir.clone());
        let working = folder.join(driver.or(rung.text("dir")?).unwrap_or_default());
        let paths = Paths { folder, working: &working, dir: typed.text("dir")? };
        let moved: Vec<String> =
            words.iter().map(|word| paths.word(word)).collect::<Result<_>>()?;
        let keys = read(&moved, |moved| Ok(moved.over(&rung)))?;

        // Among engines and bots, a `cmd` replaces only the engines and a `bot` only the bots.
        let is_mixed = rungs.iter().any(|other| other.engine.is_some() != spec.engine.is_some());
        let (usual, other) = if spec.engine.is_some() { ("cmd", "bot") } else { ("bot", "cmd") };
        let kind = if typed.has(other) && !is_mixed { other } else { usual };
        let mut own = Section::default();
        own.set(&[kind], 0..0, keys.text(kind)?.unwrap_or(spec.bot.clone()).into(), 0..0);
        let entered = field.enter(&own, &keys, Role::Entrant);
        entered.map_err(|error| error.about(&spec.name).context(FLAG))?;

        let mut name = format!("{} (baseline)", spec.name);
        while field.players.iter().any(|player| player.name == name) {
            name.push('\'');
        }
        let last = field.players.len() - 1;
        field.players[last].name = name;
    }
    read(words, |typed| field.check_defaults(typed))
}

/// Hands `words` to `reader` as a table, and points its errors at them.
fn read<T>(words: &[String], reader: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
    let mut flags = Flags::default();
    flags.table(FLAG, &["baseline"], words);
    flags.read(|top| reader(&top.table("baseline")?))
}

/// Rewrites paths that start at the current folder, as typed ones do, into those that the ladder
/// file would hold. Left alone, `./engine` could name the candidate beside the ladder.
struct Paths<'a> {
    /// The ladder's folder.
    folder: &'a Path,
    /// The rung's working folder.
    working: &'a Path,
    /// The working folder that was typed in its place.
    dir: Option<String>,
}

impl Paths<'_> {
    fn word(&self, word: &str) -> Result<String> {
        let Some((key, value)) = word.split_once('=') else { return Ok(word.to_owned()) };
        let each = |change: &dyn Fn(&str) -> String| {
            let words: Vec<String> = shlex::split(value)?.iter().map(|word| change(word)).collect();
            shlex::try_join(words.iter().map(String::as_str)).ok()
        };
        let is_file = || Path::new(value).is_file() || self.folder.join(value).is_file();
        let moved = match key {
            "cmd" if value.contains(path::is_separator) => Some(self.program(value)?),
            "cmd" | "bot" | "proto" | "protocol" => None,
            "dir" => Some(from(self.folder, value)),
            "inputs" => each(&|name| from(self.folder, name)),
            "args" => each(&|arg| match arg.split_once('=') {
                Some((flag, name)) => format!("{flag}={}", self.passed_on(name)),
                None => self.passed_on(arg),
            }),
            _ if key.starts_with("option.") => Some(self.passed_on(value)),
            _ => (is_file() && parse_count(value).is_none()).then(|| from(self.folder, value)),
        };
        Ok(format!("{key}={}", moved.as_deref().unwrap_or(value)))
    }

    fn program(&self, cmd: &str) -> Result<String> {
        let places = ["", self.dir.as_deref().unwrap_or("")].map(|dir| Path::new(dir).join(cmd));
        let found = places.iter().find(|path| path.exists()).ok_or_else(|| {
            Error::input(format!("{FLAG}: the program `{cmd}` was not found"))
                .help("its path starts at the current folder")
        })?;
        Ok(from(self.folder, found))
    }

    /// A word for the program to read. Only one that is plainly a file's path is rewritten: `old`
    /// may be a build's name though a file has it too.
    fn passed_on(&self, word: &str) -> String {
        let is_path = word.contains(|c| c == '.' || path::is_separator(c));
        if is_path && self.dir.is_none() && Path::new(word).is_file() {
            return from(self.working, word);
        }
        word.to_owned()
    }
}

/// The way from `start` to `path`, which both start at the current folder.
fn from(start: &Path, path: impl AsRef<Path>) -> String {
    let [here, start] =
        [Path::new(""), start].map(|to| Path::new(".").join(to).canonicalize().ok());
    let back = here.zip(start).and_then(|(here, start)| pathdiff::diff_paths(here, start));
    let way: PathBuf = back.unwrap_or_default().join(path).components().collect();
    way.to_string_lossy().into_owned()
}
