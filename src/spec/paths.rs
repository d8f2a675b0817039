//! Rewrites the paths of a player that was typed, or comes from another file, so that they can
//! stand in a ladder file. Left alone, `./engine` could name a file beside the ladder.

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
    /// A copy of the table of a typed `player`, with each of its paths rewritten.
    pub fn rewrite(&self, player: &Section) -> Result<Section> {
        self.rewrite_from(Path::new(""), player)
    }

    /// As [`Self::rewrite`], for a `player` whose paths start at the folder `origin`.
    pub fn rewrite_from(&self, origin: &Path, player: &Section) -> Result<Section> {
        let dir = player.text("dir")?;
        let paths =
            PlayerPaths { origin, dir: dir.as_deref(), folder: self.folder, working: self.working };
        let mut rewritten = player.clone();
        rewritten.update_values(&mut |key, value| {
            if let Value::String(text) = value {
                *text = paths.rewrite(key, text)?;
            }
            Ok(())
        })?;
        Ok(rewritten)
    }
}

/// Where one player's paths start, and where they are to start.
struct PlayerPaths<'a> {
    origin: &'a Path,
    /// The player's own working folder.
    dir: Option<&'a str>,
    folder: &'a Path,
    working: &'a Path,
}

impl PlayerPaths<'_> {
    /// Rewrites one `text` under `key`, if it is a path.
    fn rewrite(&self, key: &str, text: &str) -> Result<String> {
        Ok(match key {
            "cmd" if text.contains(path::is_separator) => self.program(text)?,
            "cmd" | "bot" | "protocol" | "initstr" => text.to_owned(),
            "dir" | "inputs" | "stderr" | "variants" => self.relative_to(self.folder, text),
            "args" => match text.split_once('=') {
                Some((flag, name)) => format!("{flag}={}", self.for_program(name)),
                None => self.for_program(text),
            },
            "outputs" | OPTIONS => self.for_program(text),
            _ if self.names_file(text) => self.relative_to(self.folder, text),
            _ => text.to_owned(),
        })
    }

    /// Whether the value of a key that is not known here, such as a bot's own, is a file's path.
    fn names_file(&self, text: &str) -> bool {
        let is_file = self.origin.join(text).is_file() || self.folder.join(text).is_file();
        is_file && parse_count(text).is_none()
    }

    /// The path of the program `cmd`, which is in the `origin` or in the working folder `dir`.
    fn program(&self, cmd: &str) -> Result<String> {
        let places = ["", self.dir.unwrap_or("")].map(|dir| self.origin.join(dir).join(cmd));
        let files = places.into_iter().filter(|path| path.is_file());
        let Some(found) = Program::only_one(cmd, files)? else {
            return Err(Error::input(format!("the program `{cmd}` was not found"))
                .help("its path is relative to the current folder"));
        };
        let path = self.relative_to(self.folder, found.strip_prefix(self.origin).unwrap_or(&found));
        // Without a slash, the program would be looked up on PATH.
        Ok(if path.contains(path::is_separator) { path } else { format!("./{path}") })
    }

    /// A word that the program reads. It is rewritten only if it is plainly a file's path: `old` may
    /// be the name of a build, even though a file has that name too.
    fn for_program(&self, word: &str) -> String {
        let is_path = word.contains(|c| c == '.' || path::is_separator(c));
        if is_path && self.dir.is_none() && self.origin.join(word).is_file() {
            return self.relative_to(self.working, word);
        }
        word.to_owned()
    }

    /// A `path` that is relative to the `origin`, as it is written from the folder `start`.
    fn relative_to(&self, start: &Path, path: impl AsRef<Path>) -> String {
        RelativePath::between(start, self.origin).unwrap_or_default().join(path)
    }
}
