//! Finds Python, whose command has several names on Windows.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::executable;

/// The name that the files we write give Python, on every system.
const USUAL_NAME: &str = "python3";

/// The names of an interpreter on Windows, where either stands for the other.
const INTERPRETERS: [&str; 2] = [USUAL_NAME, "python"];

/// Windows's launcher, which starts the default interpreter.
const LAUNCHER: &str = "py";

/// The `cmd` that starts Python. It is a full path if rungs is installed in a virtual environment
/// whose Python is not the one on `PATH`.
pub fn python() -> String {
    let Some(folder) = virtual_environment_bin() else {
        return USUAL_NAME.to_owned();
    };
    if installed(USUAL_NAME).is_some_and(|found| found.parent() == Some(&folder)) {
        return USUAL_NAME.to_owned();
    }
    let name = if cfg!(windows) { "python.exe" } else { USUAL_NAME };
    folder.join(name).display().to_string()
}

/// The folder of our own executable, if that is inside a virtual environment of Python's.
fn virtual_environment_bin() -> Option<PathBuf> {
    let own_path = std::env::current_exe().ok()?;
    let folder = own_path.parent()?;
    folder.with_file_name("pyvenv.cfg").exists().then(|| folder.to_owned())
}

/// The program on `PATH` that is called `name`.
///
/// On Windows, `python3` and `python` both mean the first interpreter on `PATH` that has either name,
/// or else the launcher. A virtual environment has only `python`, and must come before the Store's
/// `python3`.
pub fn installed(name: &str) -> Option<PathBuf> {
    if !cfg!(windows) || !INTERPRETERS.contains(&name) {
        return executable(name);
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    for folder in std::env::split_paths(&path).filter(|folder| folder.is_absolute()) {
        let names =
            std::iter::once(name).chain(INTERPRETERS.into_iter().filter(|&other| other != name));
        let mut programs = names.filter_map(|name| executable(folder.join(name)));
        if let Some(interpreter) = programs.find(|program| !only_opens_the_store(program)) {
            return Some(interpreter);
        }
    }
    executable(LAUNCHER)
}

/// Whether `program` is the stand-in that Windows has on `PATH` until Python is installed. It has the
/// same path as the Store's real Python, but fails if it is given any argument.
fn only_opens_the_store(program: &Path) -> bool {
    if !program.parent().is_some_and(|folder| folder.ends_with("WindowsApps")) {
        return false;
    }
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output();
    !output.is_ok_and(|output| output.status.success())
}
