//! A program to start. No shell is involved.

use std::path::{self, Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};

/// `rungs engine` takes its seed from this, unless a flag gives one. It is set for every program that
/// we start, so that the games of a served bot replay.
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
    which::which(name.as_ref()).ok()
}

/// Without the `harness` feature no program can be started. [`Program::find`] reports that before
/// it calls this.
#[cfg(not(feature = "harness"))]
fn executable(_: impl AsRef<Path>) -> Option<PathBuf> {
    None
}

/// The Python whose environment rungs is installed in, if that is not the one on `PATH` anyway.
pub fn python() -> String {
    let name = if cfg!(windows) { "python" } else { "python3" };
    let folder = std::env::current_exe().ok().and_then(|exe| Some(exe.parent()?.to_owned()));
    let in_environment = folder.filter(|it| it.with_file_name("pyvenv.cfg").exists());
    let is_on_path = |folder: &Path| executable(name).is_some_and(|it| it.parent() == Some(folder));
    in_environment
        .filter(|it| !is_on_path(it))
        .map_or(name.to_owned(), |it| it.join(name).display().to_string())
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
        let bare = !cmd.contains(path::is_separator);
        let nearby = [folder, dir].map(|start| start.join(cmd));
        let executables = nearby.iter().filter_map(executable);
        let found = if bare {
            let on_path = executable(cmd).or_else(|| executable(Path::new("/usr/games").join(cmd)));
            // Other match runners would prefer a local file of that name, so the user may mean that
            // one. It is an error if it differs from the one on `PATH`.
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
                    "a path is relative to the file's folder, or to the current folder if given as a flag"
                        .to_owned(),
                ),
            };
            Error::input(format!("the program `{cmd}` {problem}")).help(help)
        })
    }

    /// The first of the `files` that `cmd` could mean. It is an error if they are not all the same
    /// file.
    pub fn only_one(cmd: &str, files: impl Iterator<Item = PathBuf>) -> Result<Option<PathBuf>> {
        let real = |path: &PathBuf| path.canonicalize().unwrap_or_else(|_| path.clone());
        let files = Vec::from_iter(files);
        let Some(first) = files.first() else { return Ok(None) };
        let Some(other) = files.iter().find(|other| real(other) != real(first)) else {
            return Ok(Some(first.clone()));
        };
        let [one, two] = [first, other].map(|path| real(path).display().to_string());
        Err(Error::input(format!("`{cmd}` could mean two different programs: {one} and {two}"))
            .help("give `cmd` the full path of the one that you mean, or remove the other"))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.args).current_dir(&self.dir).env(SEED_VARIABLE, "1");
        command
    }
}
