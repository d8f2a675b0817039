//! Rewrites the paths of a player that are relative to the current folder, as typed ones are, so
//! that they can stand in a ladder file. Left alone, `./engine` could name a file beside the ladder.

use std::path::{self, Path};

use serde_json::Value;

use super::{RelativePath, Section};
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::program::Program;
use crate::text::number::parse_count;

pub struct PathRewriter<'a> {
    /// The ladder's folder.
    pub folder: &'a Path,
    /// The program's working folder, unless the player gives a `dir` of its own.
    pub working: &'a Path,
}

impl PathRewriter<'_> {
    pub fn rewrite(&self, player: &Section) -> Result<Section> {
        let dir = player.text("dir")?;
        let mut rewritten = player.clone();
        rewritten.update_values(&mut |key, value| {
            let Value::String(text) = value else { return Ok(()) };
            let for_program = |word: &str| self.for_program(word, dir.is_some());
            let is_file = || Path::new(text).is_file() || self.folder.join(&*text).is_file();
            *text = match key {
                "cmd" if text.contains(path::is_separator) => self.program(text, dir.as_deref())?,
                "cmd" | "bot" | "protocol" | "initstr" => return Ok(()),
                "dir" | "inputs" | "stderr" => relative_to(self.folder, &text),
                "args" => match text.split_once('=') {
                    Some((flag, name)) => format!("{flag}={}", for_program(name)),
                    None => for_program(text),
                },
                "outputs" | OPTIONS => for_program(text),
                _ if is_file() && parse_count(text).is_none() => relative_to(self.folder, &text),
                _ => return Ok(()),
            };
            Ok(())
        })?;
        Ok(rewritten)
    }

    fn program(&self, cmd: &str, dir: Option<&str>) -> Result<String> {
        let places = ["", dir.unwrap_or("")].map(|dir| Path::new(dir).join(cmd));
        let found = Program::only_one(cmd, places.into_iter().filter(|path| path.is_file()))?;
        let found = found.ok_or_else(|| {
            Error::input(format!("the program `{cmd}` was not found"))
                .help("its path is relative to the current folder")
        })?;
        // Without a slash, it would be looked up on PATH.
        let path = relative_to(self.folder, found);
        Ok(if path.contains(path::is_separator) { path } else { format!("./{path}") })
    }

    /// A word that the program reads. It is rewritten only if it is plainly a file's path: `old` may
    /// be the name of a build, even though a file has that name too.
    fn for_program(&self, word: &str, has_own_dir: bool) -> String {
        let is_path = word.contains(|c| c == '.' || path::is_separator(c));
        if is_path && !has_own_dir && Path::new(word).is_file() {
            return relative_to(self.working, word);
        }
        word.to_owned()
    }
}

/// `path` as it is written from `start`. Both are relative to the current folder.
fn relative_to(start: &Path, path: impl AsRef<Path>) -> String {
    RelativePath::between(start, Path::new("")).unwrap_or_default().join(path)
}
