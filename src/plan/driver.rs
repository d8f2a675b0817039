//! The `[driver]` table, and the digests of the files that decide how the driver plays.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::PlayerSpec;
use super::section::Section;
use crate::engine::Program;
use crate::error::{Error, Result};
use crate::game::OPTIONS;
use crate::text::file;

/// How deep a folder in `inputs` is followed. Only a loop of links goes deeper.
const MAX_NESTING: usize = 32;

/// A driver as the ladder file gave it. Paths stay as written, so a run may move with its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DriverSpec {
    pub cmd: String,
    pub args: Vec<String>,
    pub dir: String,
    /// False if the same request may give another game.
    pub replayable: bool,
    /// The SHA-256 of the program and of each file that it is known to read.
    pub digests: BTreeMap<String, String>,
}

impl DriverSpec {
    /// Reads the table of a ladder file in `folder`.
    pub(super) fn read(section: &Section, folder: &Path) -> Result<(Self, Program)> {
        section.allow(&["cmd", "args", "dir", "inputs", "replayable"])?;
        let missing = || {
            let error = Error::input("the ladder names no driver").help(
                "add [driver], with `cmd = \"python3\"` and `args = [\"game.py\"]` for example",
            );
            section.blame("cmd", error)
        };
        let mut spec = Self {
            cmd: section.text("cmd")?.ok_or_else(missing)?,
            args: section.texts("args")?,
            dir: section.text("dir")?.unwrap_or_else(|| ".".to_owned()),
            replayable: section.flag("replayable")?.unwrap_or(true),
            digests: BTreeMap::new(),
        };
        let program = spec.locate(folder, |key, error| section.blame(key, error))?;
        spec.add(&spec.cmd.clone(), &program.path, 0).map_err(|e| section.blame("cmd", e))?;
        for arg in &program.args {
            let after_flag = arg.split_once('=').map(|(_, value)| value);
            for name in [arg.as_str()].into_iter().chain(after_flag) {
                spec.add_if_file(name, &program.dir).map_err(|e| section.blame("args", e))?;
            }
        }
        spec.add_inputs(section, folder)?;
        Ok((spec, program))
    }

    /// The program, found from `folder`. `blame` gets each error with the key at fault.
    pub fn locate(&self, folder: &Path, blame: impl Fn(&str, Error) -> Error) -> Result<Program> {
        let folder = Path::new(".").join(folder);
        Ok(Program {
            path: Program::find(&self.cmd, &folder).map_err(|error| blame("cmd", error))?,
            args: self.args.clone(),
            dir: Program::working_dir(&self.dir, &folder).map_err(|error| blame("dir", error))?,
        })
    }

    /// Adds the files and folders that `section` lists as `inputs`.
    pub(super) fn add_inputs(&mut self, section: &Section, folder: &Path) -> Result<()> {
        let names = section.texts("inputs")?;
        let added =
            names.iter().try_for_each(|name| self.add(name, &folder.join(name), MAX_NESTING));
        added.map_err(|error| section.blame("inputs", error))
    }

    /// Adds the files that the players' options name, from the working folder `dir`.
    pub(super) fn add_options(&mut self, players: &[PlayerSpec], dir: &Path) -> Result<()> {
        let tables = players.iter().filter_map(|player| player.settings.get(OPTIONS));
        let mut values: Vec<&serde_json::Value> = tables.collect();
        while let Some(value) = values.pop() {
            values.extend(value.as_object().into_iter().flat_map(|table| table.values()));
            values.extend(value.as_array().into_iter().flatten());
            value.as_str().map_or(Ok(()), |name| self.add_if_file(name, dir))?;
        }
        Ok(())
    }

    fn add_if_file(&mut self, name: &str, dir: &Path) -> Result<()> {
        let path = dir.join(name);
        if path.is_file() { self.add(name, &path, 0) } else { Ok(()) }
    }

    /// Adds a file, or the files of a folder, leaving out hidden ones and Python's caches.
    fn add(&mut self, name: &str, path: &Path, nesting: usize) -> Result<()> {
        let unreadable = |cause| Error::unreadable(path, &cause);
        if nesting == 0 || !path.is_dir() {
            let digest = file::digest(path).map_err(unreadable)?;
            // One name can stand for two files, found from two folders. Both count.
            let known = self.digests.entry(name.to_owned()).or_default();
            if !known.contains(&digest) {
                known.push_str(&digest);
            }
            return Ok(());
        }
        for entry in path.read_dir().map_err(unreadable)? {
            let path: PathBuf = entry.map_err(unreadable)?.path();
            let inner = path.file_name().unwrap_or_default().to_string_lossy();
            if !inner.starts_with('.') && inner != "__pycache__" {
                self.add(&format!("{name}/{inner}"), &path, nesting - 1)?;
            }
        }
        Ok(())
    }
}
