//! A program that plays, and the digests of the files that decide how it plays.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::inputs::{is_within_any, real_path};
use super::section::Section;
use super::{Inputs, RunSpec};
use crate::error::{Error, Result};
use crate::program::Program;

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
        // A file that cannot be read has an empty digest.
        let digest = |path: &Path| inputs.digest(path).unwrap_or_default();
        for spec in self.programs() {
            let program = spec.locate(folder, |_, error| error)?;
            for (name, recorded) in &spec.digests {
                let found = DigestsOfName {
                    program: if *name == spec.cmd { digest(&program.path) } else { String::new() },
                    in_working_dir: digest(&program.dir.join(name)),
                    in_folder: digest(&folder.join(name)),
                };
                if !found.match_recorded(recorded) {
                    changed.insert(name.as_str(), found.any_exists());
                }
            }
        }
        Ok(changed)
    }
}

/// The digests of the files that one name in [`ProgramSpec::digests`] can stand for. Each is empty
/// if there is no such file.
struct DigestsOfName {
    program: String,
    in_working_dir: String,
    in_folder: String,
}

impl DigestsOfName {
    /// Whether `recorded` is these digests concatenated: first the program's, and then none, one or
    /// both of the others, in either order.
    fn match_recorded(&self, recorded: &str) -> bool {
        let Self { program, in_working_dir, in_folder } = self;
        let Some(rest) = recorded.strip_prefix(program) else { return false };
        rest.is_empty()
            || rest == in_working_dir
            || rest == in_folder
            || rest == format!("{in_working_dir}{in_folder}")
            || rest == format!("{in_folder}{in_working_dir}")
    }

    fn any_exists(&self) -> bool {
        !self.program.is_empty() || !self.in_working_dir.is_empty() || !self.in_folder.is_empty()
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

    /// Reads the keys of a program from `section`, finds the program, and hashes it and its inputs.
    pub fn read(&mut self, section: &Section) -> Result<(ProgramSpec, Program)> {
        let Some(cmd) = section.text("cmd")? else {
            let error = Error::input("no `cmd` names the program").help(
                "add `cmd = \"python3\"` and `args = [\"game.py\"]` under [driver] or [referee], \
                 for example",
            );
            return Err(section.error_at("cmd", error));
        };
        let mut spec = ProgramSpec {
            cmd: cmd.clone(),
            args: section.texts("args")?,
            dir: section.text("dir")?.unwrap_or_else(|| ".".to_owned()),
            replayable: section.flag("replayable")?.unwrap_or(true),
            digests: BTreeMap::new(),
        };
        let program = spec.locate(self.folder, |key, error| section.error_at(key, error))?;
        self.add_file(&mut spec, &cmd, &program.path)
            .map_err(|error| section.error_at("cmd", error))?;

        let outputs = section.texts("outputs")?;
        self.outputs = outputs.iter().map(|name| real_path(&program.dir.join(name))).collect();

        // An argument may name a file, alone or as in `--weights=FILE`.
        let flag_values =
            program.args.iter().filter_map(|arg| arg.split_once('=')).map(|(_, value)| value);
        for name in program.args.iter().map(String::as_str).chain(flag_values) {
            self.add_if_file(&mut spec, name, &program)
                .map_err(|error| section.error_at("args", error))?;
        }

        for table in [self.top, section] {
            for name in table.texts("inputs")? {
                self.add_input(&mut spec, &name)
                    .map_err(|error| table.error_at("inputs", error))?;
            }
        }
        Ok((spec, program))
    }

    /// Adds the digest of each file that a string in `value` names, relative to the program's
    /// working folder.
    pub fn add_referenced_files(
        &mut self,
        spec: &mut ProgramSpec,
        value: &Value,
        program: &Program,
    ) -> Result<()> {
        match value {
            Value::Array(items) => {
                for item in items {
                    self.add_referenced_files(spec, item, program)?;
                }
            }
            Value::Object(table) => {
                for item in table.values() {
                    self.add_referenced_files(spec, item, program)?;
                }
            }
            Value::String(name) => self.add_if_file(spec, name, program)?,
            _ => {}
        }
        Ok(())
    }

    /// Adds the file `name` of the program's working folder, if there is one and it is no output. A
    /// name that ends in `.log` counts as an output.
    fn add_if_file(&mut self, spec: &mut ProgramSpec, name: &str, program: &Program) -> Result<()> {
        let path = program.dir.join(name);
        if name.ends_with(".log") || !path.is_file() || is_within_any(&path, &self.outputs) {
            return Ok(());
        }
        self.add_file(spec, name, &path)
    }

    /// Adds a file or a folder that is listed in `inputs`. Where it overlaps with `outputs`, the more
    /// specific path wins.
    pub fn add_input(&mut self, spec: &mut ProgramSpec, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        let real = real_path(&path);
        if self.outputs.contains(&real) {
            return Err(Error::input(format!("`{name}` is both an input and an output"))
                .help("remove it from one of the two lists"));
        }
        if !path.is_dir() {
            return self.add_file(spec, name, &path);
        }

        let outputs_inside = self.outputs.iter().filter(|output| output.starts_with(&real));
        for file in self.inputs.watch_folder(&path, outputs_inside.cloned().collect())? {
            // The name is hashed, so it has forward slashes on every system.
            let mut file_name = name.to_owned();
            for part in &file {
                file_name.push('/');
                file_name.push_str(&part.to_string_lossy());
            }
            self.add_file(spec, &file_name, &path.join(&file))?;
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
