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
    /// A copy of a `player`'s table, with each of its paths rewritten.
    pub fn rewrite(&self, player: &Section) -> Result<Section> {
        let dir = player.text("dir")?;
        let mut rewritten = player.clone();
        rewritten.update_values(&mut |key, value| {
            if let Value::String(text) = value {
                *text = self.rewrite_text(key, text, dir.as_deref())?;
            }
            Ok(())
        })?;
        Ok(rewritten)
    }

    /// Rewrites one `text` under `key`, if it is a path. `dir` is the player's own working folder.
    fn rewrite_text(&self, key: &str, text: &str, dir: Option<&str>) -> Result<String> {
        Ok(match key {
            "cmd" if text.contains(path::is_separator) => self.program(text, dir)?,
            "cmd" | "bot" | "protocol" | "initstr" => text.to_owned(),
            "dir" | "inputs" | "stderr" => relative_to(self.folder, text),
            "args" => match text.split_once('=') {
                Some((flag, name)) => format!("{flag}={}", self.for_program(name, dir)),
                None => self.for_program(text, dir),
            },
            "outputs" | OPTIONS => self.for_program(text, dir),
            _ if self.names_file(text) => relative_to(self.folder, text),
            _ => text.to_owned(),
        })
    }

    /// Whether the value of a key that is not known here, such as a bot's own, is a file's path.
    fn names_file(&self, text: &str) -> bool {
        let is_file = Path::new(text).is_file() || self.folder.join(text).is_file();
        is_file && parse_count(text).is_none()
    }

    /// The path of the program `cmd`, which is in the current folder or in the working folder `dir`.
    fn program(&self, cmd: &str, dir: Option<&str>) -> Result<String> {
        let places = ["", dir.unwrap_or("")].map(|dir| Path::new(dir).join(cmd));
        let files = places.into_iter().filter(|path| path.is_file());
        let Some(found) = Program::only_one(cmd, files)? else {
            return Err(Error::input(format!("the program `{cmd}` was not found"))
                .help("its path is relative to the current folder"));
        };
        let path = relative_to(self.folder, found);
        // Without a slash, the program would be looked up on PATH.
        Ok(if path.contains(path::is_separator) { path } else { format!("./{path}") })
    }

    /// A word that the program reads. It is rewritten only if it is plainly a file's path: `old` may
    /// be the name of a build, even though a file has that name too.
    fn for_program(&self, word: &str, own_dir: Option<&str>) -> String {
        let is_path = word.contains(|c| c == '.' || path::is_separator(c));
        if is_path && own_dir.is_none() && Path::new(word).is_file() {
            return relative_to(self.working, word);
        }
        word.to_owned()
    }
}

/// `path` as it is written from `start`. Both are relative to the current folder.
fn relative_to(start: &Path, path: impl AsRef<Path>) -> String {
    RelativePath::between(start, Path::new("")).unwrap_or_default().join(path)
}
