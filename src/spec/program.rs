//! A program that plays, and the digests of the files that decide how it plays.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::inputs::real_path;
use super::section::Section;
use super::{Inputs, RunSpec};
use crate::error::{Error, Result};
use crate::program::Program;

/// The keys that describe a program.
pub const KEYS: [&str; 6] = ["cmd", "args", "dir", "inputs", "outputs", "replayable"];

/// A program as the user gave it. Paths stay as written, so a run may move with its files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProgramSpec {
    pub cmd: String,
    pub args: Vec<String>,
    pub dir: String,
    /// False if the program may answer the same request differently.
    pub replayable: bool,
    /// The SHA-256 of the program and of each file that it is known to read.
    pub digests: BTreeMap<String, String>,
}

impl ProgramSpec {
    /// Finds the program relative to `folder`. Each error is passed through `error_at`, along with
    /// the key that caused it.
    pub fn locate(
        &self,
        folder: &Path,
        error_at: impl Fn(&str, Error) -> Error,
    ) -> Result<Program> {
        let folder = Path::new(".").join(folder);
        let dir =
            Program::working_dir(&self.dir, &folder).map_err(|error| error_at("dir", error))?;
        let path =
            Program::find(&self.cmd, &folder, &dir).map_err(|error| error_at("cmd", error))?;
        Ok(Program::new(path, self.args.clone(), dir))
    }
}

impl RunSpec {
    /// Hashes the programs' files, relative to `folder`. It is an error if any differs from its
    /// digest in the spec.
    pub(crate) fn check_programs(&self, folder: &Path) -> Result<Inputs> {
        let inputs = Inputs::default();
        let Some((name, _)) = self.changed_files(folder, &inputs)?.pop_first() else {
            return Ok(inputs);
        };
        Err(Error::input(format!("`{name}` differs from the file that the run started with"))
            .help("every machine needs the same programs and inputs, at the same paths"))
    }

    /// The programs' files, relative to `folder`, that differ from their digests in the spec. Each
    /// name maps to whether the file still exists.
    pub(crate) fn changed_files(
        &self,
        folder: &Path,
        inputs: &Inputs,
    ) -> Result<BTreeMap<&str, bool>> {
        let mut changed = BTreeMap::new();
        let digest = |path: PathBuf| inputs.digest(&path).unwrap_or_default();
        for spec in self.programs() {
            let program = spec.locate(folder, |_, error| error)?;
            for (name, recorded) in &spec.digests {
                // One name can cover several files, whose digests are concatenated: first the
                // program itself, and then a file in the working folder, one in `folder`, or both.
                let own =
                    if *name == spec.cmd { digest(program.path.clone()) } else { String::new() };
                let [in_dir, in_folder] =
                    [&*program.dir, folder].map(|from| digest(from.join(name)));
                let combinations = [
                    "",
                    &in_dir,
                    &in_folder,
                    &format!("{in_dir}{in_folder}"),
                    &format!("{in_folder}{in_dir}"),
                ];
                if !combinations.iter().any(|rest| recorded.strip_prefix(&own) == Some(rest)) {
                    changed.insert(
                        name.as_str(),
                        [&own, &in_dir, &in_folder].iter().any(|it| !it.is_empty()),
                    );
                }
            }
        }
        Ok(changed)
    }
}

/// Reads the programs of one file, and hashes the files that they use.
pub struct ProgramReader<'a> {
    folder: &'a Path,
    /// The file's top level, whose `inputs` count for every program.
    top: &'a Section,
    inputs: Arc<Inputs>,
    /// The canonical paths of the `outputs` of the program that was read last.
    outputs: Vec<PathBuf>,
}

impl<'a> ProgramReader<'a> {
    pub fn new(folder: &'a Path, top: &'a Section, inputs: Arc<Inputs>) -> Self {
        Self { folder, top, inputs, outputs: Vec::new() }
    }

    pub fn read(&mut self, section: &Section) -> Result<(ProgramSpec, Program)> {
        let missing = || {
            let error = Error::input("no `cmd` names the program").help(
                "add `cmd = \"python3\"` and `args = [\"game.py\"]` under [driver] or [referee], for example",
            );
            section.error_at("cmd", error)
        };
        let mut spec = ProgramSpec {
            cmd: section.text("cmd")?.ok_or_else(missing)?,
            args: section.texts("args")?,
            dir: section.text("dir")?.unwrap_or_else(|| ".".to_owned()),
            replayable: section.flag("replayable")?.unwrap_or(true),
            digests: BTreeMap::new(),
        };
        let program = spec.locate(self.folder, |key, error| section.error_at(key, error))?;
        let cmd = spec.cmd.clone();
        self.add_file(&mut spec, &cmd, &program.path)
            .map_err(|error| section.error_at("cmd", error))?;
        let outputs = section.texts("outputs")?;
        self.outputs = outputs.iter().map(|name| real_path(&program.dir.join(name))).collect();
        let after_flags = program.args.iter().filter_map(|arg| Some(arg.split_once('=')?.1));
        let args: Value = program.args.iter().map(String::as_str).chain(after_flags).collect();
        self.add_referenced_files(&mut spec, &args, &program)
            .map_err(|error| section.error_at("args", error))?;
        for section in [self.top, section] {
            for name in section.texts("inputs")? {
                let added = self.add_input(&mut spec, &name);
                added.map_err(|error| section.error_at("inputs", error))?;
            }
        }
        Ok((spec, program))
    }

    /// Adds the digest of each file that a string in `value` names, relative to the program's
    /// working folder. A name that ends in `.log` is skipped, as if it were listed in `outputs`.
    pub fn add_referenced_files(
        &mut self,
        spec: &mut ProgramSpec,
        value: &Value,
        program: &Program,
    ) -> Result<()> {
        match value {
            Value::Array(items) => {
                items.iter().try_for_each(|item| self.add_referenced_files(spec, item, program))
            }
            Value::Object(table) => {
                table.values().try_for_each(|item| self.add_referenced_files(spec, item, program))
            }
            Value::String(name) if !name.ends_with(".log") && program.dir.join(name).is_file() => {
                let path = program.dir.join(name);
                let is_output = self.outputs.iter().any(|it| real_path(&path).starts_with(it));
                if is_output { Ok(()) } else { self.add_file(spec, name, &path) }
            }
            _ => Ok(()),
        }
    }

    /// Adds a file or a folder that is listed in `inputs`. Where it overlaps with `outputs`, the more
    /// specific path wins.
    pub fn add_input(&mut self, spec: &mut ProgramSpec, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        let real = real_path(&path);
        if self.outputs.contains(&real) {
            return Err(Error::input(format!("`{name}` is both an input and an output"))
                .help("remove it from one of the two lists"));
        } else if !path.is_dir() {
            return self.add_file(spec, name, &path);
        }
        let inside = self.outputs.iter().filter(|output| output.starts_with(&real));
        for file in self.inputs.watch_folder(&path, inside.cloned().collect())? {
            let parts = file.iter().map(|part| format!("/{}", part.to_string_lossy()));
            self.add_file(spec, &format!("{name}{}", String::from_iter(parts)), &path.join(&file))?;
        }
        Ok(())
    }

    fn add_file(&mut self, spec: &mut ProgramSpec, name: &str, path: &Path) -> Result<()> {
        let digest = self.inputs.digest(path).map_err(|cause| Error::unreadable(path, &cause))?;
        // One name can refer to two files, relative to two folders. Both digests are kept.
        let recorded = spec.digests.entry(name.to_owned()).or_default();
        if !recorded.contains(&digest) {
            recorded.push_str(&digest);
        }
        Ok(())
    }
}
