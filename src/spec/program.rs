//! A program that plays, and the digests of the files that decide how it plays.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::section::Section;
use super::{Inputs, RunSpec};
use crate::engine::Program;
use crate::error::{Error, Result};

/// The keys that describe a program.
pub const KEYS: [&str; 6] = ["cmd", "args", "dir", "inputs", "outputs", "replayable"];

/// How deep a folder in `inputs` is followed. Only a loop of links goes deeper.
const MAX_NESTING: usize = 32;

/// A program as the user gave it. Paths stay as written, so a run may move with its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramSpec {
    pub cmd: String,
    pub args: Vec<String>,
    pub dir: String,
    /// False if the same question may get another answer.
    pub replayable: bool,
    /// The SHA-256 of the program and of each file that it is known to read.
    pub digests: BTreeMap<String, String>,
}

impl ProgramSpec {
    /// The program, found from `folder`. `blame` gets each error with the key at fault.
    pub fn locate(&self, folder: &Path, blame: impl Fn(&str, Error) -> Error) -> Result<Program> {
        let folder = Path::new(".").join(folder);
        let dir = Program::working_dir(&self.dir, &folder).map_err(|error| blame("dir", error))?;
        let path = Program::find(&self.cmd, &folder, &dir).map_err(|error| blame("cmd", error))?;
        Ok(Program::new(path, self.args.clone(), dir))
    }
}

impl RunSpec {
    /// The files of the programs, found from `folder`. Refused if they are not the ones that were
    /// declared.
    pub fn check_programs(&self, folder: &Path) -> Result<Inputs> {
        let inputs = Inputs::default();
        let Some((name, _)) = self.unlike_files(folder, &inputs)?.pop_first() else {
            return Ok(inputs);
        };
        Err(Error::input(format!("`{name}` is not the file that the run declared"))
            .help("every machine needs the same programs and inputs, at the same paths"))
    }

    /// The files of the programs, found from `folder`, that are not as they were declared, and
    /// whether each is there at all.
    pub(crate) fn unlike_files(
        &self,
        folder: &Path,
        inputs: &Inputs,
    ) -> Result<BTreeMap<&str, bool>> {
        let (declared, mut unlike) = (self, BTreeMap::new());
        let engines = declared.players.iter().filter_map(|player| player.engine());
        let digest = |path: PathBuf| inputs.digest(&path).unwrap_or_default();
        for spec in engines.map(|engine| &engine.program).chain(&declared.driver) {
            let program = spec.locate(folder, |_, error| error)?;
            for (name, known) in &spec.digests {
                // A name stands for the program, then for files found from either folder.
                let own =
                    if *name == spec.cmd { digest(program.path.clone()) } else { String::new() };
                let [near, far] = [&*program.dir, folder].map(|from| digest(from.join(name)));
                let ways = ["", &near, &far, &format!("{near}{far}"), &format!("{far}{near}")];
                if !ways.iter().any(|rest| known.strip_prefix(&own) == Some(rest)) {
                    unlike
                        .insert(name.as_str(), [&own, &near, &far].iter().any(|it| !it.is_empty()));
                }
            }
        }
        Ok(unlike)
    }
}

/// Reads the programs of one file, and each file that they use only once.
pub struct Reader<'a> {
    pub folder: &'a Path,
    /// The file's top level, whose `inputs` count for every program.
    top: &'a Section,
    pub inputs: Inputs,
    /// The files and folders that the latest program writes, which are no inputs.
    outputs: Vec<PathBuf>,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Path, top: &'a Section) -> Self {
        Self { folder, top, inputs: Inputs::default(), outputs: Vec::new() }
    }

    pub fn read(&mut self, section: &Section) -> Result<(ProgramSpec, Program)> {
        let missing = || {
            let error = Error::input("no `cmd` names the program").help(
                "add `cmd = \"python3\"` and `args = [\"game.py\"]` under [driver], for example",
            );
            section.blame("cmd", error)
        };
        let mut spec = ProgramSpec {
            cmd: section.text("cmd")?.ok_or_else(missing)?,
            args: section.texts("args")?,
            dir: section.text("dir")?.unwrap_or_else(|| ".".to_owned()),
            replayable: section.flag("replayable")?.unwrap_or(true),
            digests: BTreeMap::new(),
        };
        let program = spec.locate(self.folder, |key, error| section.blame(key, error))?;
        let cmd = spec.cmd.clone();
        self.outputs.clear();
        self.add(&mut spec, &cmd, &program.path, 0).map_err(|error| section.blame("cmd", error))?;
        let outputs = section.texts("outputs")?;
        self.outputs.extend(outputs.iter().flat_map(|name| program.dir.join(name).canonicalize()));
        let after_flags = program.args.iter().filter_map(|arg| Some(arg.split_once('=')?.1));
        let args: Value = program.args.iter().map(String::as_str).chain(after_flags).collect();
        self.add_named(&mut spec, &args, &program).map_err(|error| section.blame("args", error))?;
        for section in [self.top, section] {
            for name in section.texts("inputs")? {
                let added = self.add(&mut spec, &name, &self.folder.join(&name), MAX_NESTING);
                added.map_err(|error| section.blame("inputs", error))?;
            }
        }
        Ok((spec, program))
    }

    /// Adds the files that any text in `value` names, from the program's working folder. A name
    /// that ends in `.log` is an output, as if it were listed in `outputs`.
    pub fn add_named(
        &mut self,
        spec: &mut ProgramSpec,
        value: &Value,
        program: &Program,
    ) -> Result<()> {
        match value {
            Value::Array(items) => {
                items.iter().try_for_each(|item| self.add_named(spec, item, program))
            }
            Value::Object(table) => {
                table.values().try_for_each(|item| self.add_named(spec, item, program))
            }
            Value::String(name) if !name.ends_with(".log") && program.dir.join(name).is_file() => {
                self.add(spec, name, &program.dir.join(name), 0)
            }
            _ => Ok(()),
        }
    }

    /// Adds a file, or the files of a folder, leaving out hidden ones, Python's caches, run folders
    /// and the program's outputs.
    fn add(
        &mut self,
        spec: &mut ProgramSpec,
        name: &str,
        path: &Path,
        nesting: usize,
    ) -> Result<()> {
        let unreadable = |cause| Error::unreadable(path, &cause);
        let is_output =
            |output: &PathBuf| path.canonicalize().is_ok_and(|it| it.starts_with(output));
        if self.outputs.iter().any(is_output) {
            return Ok(());
        } else if nesting > 0 && path.is_dir() {
            for entry in path.read_dir().map_err(unreadable)? {
                let path = entry.map_err(unreadable)?.path();
                let has = |file: &str| path.join(file).is_file();
                let is_run = has("shard.json") || (has("manifest.json") && has(".lock"));
                let inner = path.file_name().unwrap_or_default().to_string_lossy();
                if !inner.starts_with('.') && inner != "__pycache__" && !is_run {
                    self.add(spec, &format!("{name}/{inner}"), &path, nesting - 1)?;
                }
            }
            return Ok(());
        }
        let digest = self.inputs.digest(path).map_err(unreadable)?;
        // One name can stand for two files, found from two folders. Both count.
        let known = spec.digests.entry(name.to_owned()).or_default();
        if !known.contains(&digest) {
            known.push_str(&digest);
        }
        Ok(())
    }
}
