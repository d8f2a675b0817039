//! Paths on the command line, made ready to stand in a ladder file.

use std::path::{self, Path};

use super::RelativePath;
use crate::engine::Program;
use crate::error::{Error, Result};
use crate::text::number::parse_count;

/// Rewrites paths that start at the current folder, as typed ones do, into those that the ladder
/// file would hold. Left alone, `./engine` could name the candidate beside the ladder.
pub struct Paths<'a> {
    /// The ladder's folder.
    pub folder: &'a Path,
    /// The rung's working folder.
    pub working: &'a Path,
    /// The working folder that was typed in its place.
    pub dir: Option<String>,
}

impl Paths<'_> {
    pub fn word(&self, word: &str) -> Result<String> {
        let Some((key, value)) = word.split_once('=') else { return Ok(word.to_owned()) };
        let each = |change: &dyn Fn(&str) -> String| {
            let words: Vec<String> = shlex::split(value)?.iter().map(|word| change(word)).collect();
            shlex::try_join(words.iter().map(String::as_str)).ok()
        };
        let is_file = || Path::new(value).is_file() || self.folder.join(value).is_file();
        let moved = match key {
            "cmd" if value.contains(path::is_separator) => Some(self.program(value)?),
            "cmd" | "bot" | "proto" | "protocol" => None,
            "outputs" => each(&|name| self.passed_on(name)),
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
        let found = Program::only_one(cmd, places.into_iter().filter(|path| path.is_file()))?;
        let found = found.ok_or_else(|| {
            Error::input(format!("the program `{cmd}` was not found"))
                .help("its path starts at the current folder")
        })?;
        // Without a slash, it would be looked up on PATH.
        let way = from(self.folder, found);
        Ok(if way.contains(path::is_separator) { way } else { format!("./{way}") })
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
    RelativePath::between(start, Path::new("")).unwrap_or_default().join(path)
}
