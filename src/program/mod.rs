//! Finds an external program, and builds the command that starts it. No shell is involved.

mod python;

use std::path::{self, Path, PathBuf};
use std::process::Command;

pub use self::python::{installed, python};
use crate::error::{Error, Result};

/// The environment variable from which `rungs engine` takes its seed, unless a flag gives one. It
/// is set for every program that we start, so that the games of a served bot replay.
pub const SEED_VARIABLE: &str = "RUNGS_SEED";

/// A command line and its working folder. The paths are absolute, so the program that runs is
/// exactly the one that was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub path: PathBuf,
    pub args: Vec<String>,
    pub dir: PathBuf,
}

#[cfg(feature = "harness")]
fn executable(name: impl AsRef<Path>) -> Option<PathBuf> {
    let name = name.as_ref();
    // On Windows a path may begin at a root and name no drive. The system knows which drive it means.
    let lacks_drive = name.has_root() && !name.is_absolute();
    let name = if lacks_drive { path::absolute(name).ok()? } else { name.to_owned() };
    which::which(name).ok()
}

/// Always `None`: without the `harness` feature no program can be started. [`Program::find`]
/// reports that before it calls this.
#[cfg(not(feature = "harness"))]
fn executable(_: impl AsRef<Path>) -> Option<PathBuf> {
    None
}

/// The error for a `cmd` that names no executable. `nearby` are the paths that it may have meant.
fn not_found(cmd: &str, nearby: &[PathBuf]) -> Error {
    let is_path = cmd.contains(path::is_separator);
    let is_file = nearby.iter().any(|path| path.is_file());
    let error = |problem: &str| Error::input(format!("the program `{cmd}` {problem}"));
    if is_file && is_path && cfg!(windows) {
        error("is not executable")
            .help("give a script's interpreter as `cmd`, and the script in `args`")
    } else if is_file && is_path {
        error("is not executable").help("run `chmod +x` on it")
    } else if is_file {
        error("is not on PATH").help(format!("write ./{cmd} for the file in this folder"))
    } else if cmd.contains(' ') {
        error("was not found").help("`cmd` is the program alone; list the rest in `args`")
    } else if is_path {
        error("was not found").help(
            "a path is relative to the file's folder, or to the current folder if given as a flag",
        )
    } else {
        error("is not on PATH").help("install it, or give its path")
    }
}

impl Program {
    pub fn new(path: PathBuf, args: Vec<String>, dir: PathBuf) -> Self {
        Self { path, args, dir }
    }

    /// Resolves the working folder `dir` relative to `folder`.
    pub fn working_dir(dir: &str, folder: &Path) -> Result<PathBuf> {
        let dir = folder.join(dir);
        path::absolute(&dir).ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
            Error::input(format!("there is no folder {}", dir.display()))
                .help("`dir` is relative to the file's folder, or to the current folder if given as a flag")
        })
    }

    /// Resolves `cmd` relative to `folder` or to the working folder `dir`. If it has no slash,
    /// looks on `PATH` and then in `/usr/games`, where Debian installs engines.
    pub fn find(cmd: &str, folder: &Path, dir: &Path) -> Result<PathBuf> {
        if !cfg!(feature = "harness") {
            return Err(Error::input("this build of rungs cannot start programs")
                .help("use a `bot`, or turn on the cargo feature `harness`"));
        }
        let nearby = [folder.join(cmd), dir.join(cmd)];
        let found = if cmd.contains(path::is_separator) {
            Self::find_nearby(cmd, &nearby)?
        } else {
            Self::find_on_path(cmd, &nearby)?
        };
        found.and_then(|path| path::absolute(path).ok()).ok_or_else(|| not_found(cmd, &nearby))
    }

    /// The executable among the `nearby` paths. A file that is not executable still makes `cmd`
    /// ambiguous.
    fn find_nearby(cmd: &str, nearby: &[PathBuf]) -> Result<Option<PathBuf>> {
        let existing = |path: &PathBuf| executable(path).or(path.is_file().then(|| path.clone()));
        let file = Self::only_one(cmd, nearby.iter().filter_map(existing))?;
        Ok(file.and_then(executable))
    }

    /// The installed program called `cmd`. Other match runners would prefer a `nearby` file of that
    /// name, so the user may mean that one. It is an error if the two differ.
    fn find_on_path(cmd: &str, nearby: &[PathBuf]) -> Result<Option<PathBuf>> {
        let installed = installed(cmd).or_else(|| executable(Path::new("/usr/games").join(cmd)));
        let Some(installed) = installed else { return Ok(None) };
        let local = nearby.iter().filter_map(executable);
        Self::only_one(cmd, std::iter::once(installed).chain(local))
    }

    /// The first of the `files` that `cmd` could mean. It is an error if they are not all the same
    /// file.
    pub fn only_one(
        cmd: &str,
        mut files: impl Iterator<Item = PathBuf>,
    ) -> Result<Option<PathBuf>> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let Some(first) = files.next() else { return Ok(None) };
        let Some(other) = files.find(|other| real(other) != real(&first)) else {
            return Ok(Some(first));
        };
        let both = format!("{} and {}", real(&first).display(), real(&other).display());
        Err(Error::input(format!("`{cmd}` could mean two different programs: {both}"))
            .help("give `cmd` the full path of the one that you mean, or remove the other"))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.args).current_dir(&self.dir).env(SEED_VARIABLE, "1");
        // Python on Windows would take its pipes to be in a legacy code page.
        if cfg!(windows) && std::env::var_os("PYTHONIOENCODING").is_none() {
            command.env("PYTHONIOENCODING", "utf-8");
        }
        command
    }
}
