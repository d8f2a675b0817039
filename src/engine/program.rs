//! A program to start. No shell is involved.

use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use crate::error::{Error, Result};

/// Its paths are absolute, so exactly the program that was found is the one that runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub path: PathBuf,
    pub args: Vec<String>,
    pub dir: PathBuf,
    /// The size and the date of the file when it was found.
    stamp: Option<(u64, SystemTime)>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)))
}

impl Program {
    pub fn new(path: PathBuf, args: Vec<String>, dir: PathBuf) -> Self {
        Self { stamp: stamp(&path), path, args, dir }
    }

    /// The working folder `dir`, which is found from `folder`.
    pub fn working_dir(dir: &str, folder: &Path) -> Result<PathBuf> {
        let dir = folder.join(dir);
        path::absolute(&dir).ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
            Error::input(format!("there is no folder {}", dir.display()))
                .help("`dir` starts at the file's folder, or at the current one for a flag")
        })
    }

    /// Finds `cmd` from `folder` or else from the working folder `dir`, or on `PATH` if it has no
    /// slash. Debian keeps engines in a folder that is not on every user's `PATH`.
    pub fn find(cmd: &str, folder: &Path, dir: &Path) -> Result<PathBuf> {
        let (beside, bare) = (folder.join(cmd), !cmd.contains(path::is_separator));
        let found = if bare {
            which::which(cmd).or_else(|_| which::which(Path::new("/usr/games").join(cmd)))
        } else {
            which::which(if beside.exists() { beside.clone() } else { dir.join(cmd) })
        };
        found.ok().and_then(|path| path::absolute(path).ok()).ok_or_else(|| {
            let (problem, help) = match (bare, beside.is_file()) {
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

    /// Refuses a file that has been replaced, which would play under the old one's digest.
    pub(super) fn command(&self) -> io::Result<Command> {
        if stamp(&self.path) != self.stamp {
            return Err(io::Error::other("its file has changed since the run began"));
        }
        let mut command = Command::new(&self.path);
        command.args(&self.args).current_dir(&self.dir);
        Ok(command)
    }
}
