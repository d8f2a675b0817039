//! A program to start. No shell is involved.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};

/// Its paths are absolute, so exactly the program that was found is the one that runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub path: PathBuf,
    pub args: Vec<String>,
    pub dir: PathBuf,
}

#[cfg(feature = "harness")]
fn executable(name: impl AsRef<Path>) -> Option<PathBuf> {
    which::which(name.as_ref()).ok()
}

/// Without the harness no program can be started, and [`Program::find`] says so first.
#[cfg(not(feature = "harness"))]
fn executable(_: impl AsRef<Path>) -> Option<PathBuf> {
    None
}

impl Program {
    pub fn new(path: PathBuf, args: Vec<String>, dir: PathBuf) -> Self {
        Self { path, args, dir }
    }

    /// The working folder `dir`, which is found from `folder`.
    pub fn working_dir(dir: &str, folder: &Path) -> Result<PathBuf> {
        let dir = folder.join(dir);
        path::absolute(&dir).ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
            Error::input(format!("there is no folder {}", dir.display()))
                .help("`dir` starts at the file's folder, or at the current one for a flag")
        })
    }

    /// Finds `cmd` from `folder` or from the working folder `dir`, or on `PATH` if it has no slash.
    /// Debian keeps engines in a folder that is not on every user's `PATH`.
    pub fn find(cmd: &str, folder: &Path, dir: &Path) -> Result<PathBuf> {
        if !cfg!(feature = "harness") {
            return Err(Error::input("this build of rungs cannot start programs")
                .help("use a `bot`, or turn on the cargo feature `harness`"));
        }
        let bare = !cmd.contains(path::is_separator);
        let nearby = [folder, dir].map(|start| start.join(cmd));
        let executables = nearby.iter().filter_map(executable);
        let found = if bare {
            let on_path = executable(cmd).or_else(|| executable(Path::new("/usr/games").join(cmd)));
            // Other match runners would take the file nearby, so the user may mean that one.
            on_path
                .map_or(Ok(None), |it| Self::only_one(cmd, [it].into_iter().chain(executables)))?
        } else {
            let files =
                nearby.iter().flat_map(|it| executable(it).or(it.is_file().then(|| it.clone())));
            Self::only_one(cmd, files)?.and_then(executable)
        };
        found.and_then(|path| path::absolute(path).ok()).ok_or_else(|| {
            let (problem, help) = match (bare, nearby.iter().any(|path| path.is_file())) {
                (false, true) => ("is not executable", "run `chmod +x` on it".to_owned()),
                (true, true) => {
                    ("is not on PATH", format!("write ./{cmd} for the file in this folder"))
                }
                _ if cmd.contains(' ') => (
                    "was not found",
                    "`cmd` is the program alone; list the rest in `args`".to_owned(),
                ),
                (true, false) => ("is not on PATH", "install it, or give its path".to_owned()),
                (false, false) => (
                    "was not found",
                    "a path starts at the file's folder, or at the current one for a flag"
                        .to_owned(),
                ),
            };
            Error::input(format!("the program `{cmd}` {problem}")).help(help)
        })
    }

    /// The first of the `files` that `cmd` could mean. Refused if another is a different file.
    pub fn only_one(cmd: &str, files: impl Iterator<Item = PathBuf>) -> Result<Option<PathBuf>> {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let files = Vec::from_iter(files);
        let Some(first) = files.first() else { return Ok(None) };
        let Some(other) = files.iter().find(|other| real(other) != real(first)) else {
            return Ok(Some(first.clone()));
        };
        let [one, two] = [first, other].map(|path| real(path).display().to_string());
        Err(Error::input(format!("`{cmd}` could mean two different programs: {one} and {two}"))
            .help("give `cmd` the whole path of the one that you mean, or remove the other"))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.args).current_dir(&self.dir);
        command
    }
}
