//! What decides a build besides its source and its command: the compilers and their variables.
//!
//! A base from an older compiler against a candidate from a newer one would measure the compilers.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;

use super::snapshot::is_executable;
use crate::text::{file, words};

/// The variables that the usual compilers and makefiles read.
const VARIABLES: [&str; 20] = [
    "ARCH",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_TARGET",
    "CARGO_ENCODED_RUSTFLAGS",
    "CC",
    "CFLAGS",
    "CMAKE_BUILD_TYPE",
    "COMP",
    "CPPFLAGS",
    "CXX",
    "CXXFLAGS",
    "EVALFILE",
    "GOAMD64",
    "GOFLAGS",
    "JAVA_HOME",
    "LDFLAGS",
    "LDLIBS",
    "RUSTC",
    "RUSTFLAGS",
    "RUSTUP_TOOLCHAIN",
];

/// The variables that the shell of each build sets anew.
const OWN_VARIABLES: [&str; 2] = ["PWD", "OLDPWD"];

const COMPILERS: [&str; 10] =
    ["cc", "c++", "gcc", "g++", "clang", "clang++", "cl", "go", "javac", "zig"];

/// The extensions of files that direct a build without being executable.
const SCRIPT_EXTENSIONS: [&str; 7] = ["sh", "py", "mk", "cmake", "bat", "cmd", "ps1"];

/// The state of each thing outside the repository that `command` is known to depend on, by its name.
/// The command is typed in the folder `here`, of the working tree `top`.
pub fn of(command: &str, here: &Path, top: &Path) -> BTreeMap<String, String> {
    let mut states = variables_in(command);
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if VARIABLES.contains(&&*name) || name.starts_with("CARGO_PROFILE_") {
            states.insert(name.into_owned(), value.to_string_lossy().into_owned());
        }
    }

    let named_by_variables = ["CC", "CXX"].into_iter().flat_map(env::var);
    let named = words_in(command).into_iter().chain(named_by_variables);
    for word in named.chain(COMPILERS.map(String::from)) {
        let state = match outside_path(&word, here, top) {
            Some(path) => digest_of_script(&path),
            None if word.contains(std::path::is_separator) => None,
            None => installed_version(&word),
        };
        states.extend(state.map(|state| (format!("program {word}"), state)));
    }
    states.extend(rustc_version().map(|version| ("program rustc".to_owned(), version)));
    states
}

/// The value of each variable that `command` names, as `$NAME`, `${NAME}` or `%NAME%`.
pub fn variables_in(command: &str) -> BTreeMap<String, String> {
    let mut values = BTreeMap::new();
    for rest in command.split(['$', '%']).skip(1) {
        let mut parts =
            rest.trim_start_matches('{').split(|c: char| !c.is_alphanumeric() && c != '_');
        let name = parts.next().unwrap_or_default();
        if let Some(value) = env::var_os(name).filter(|_| !OWN_VARIABLES.contains(&name)) {
            values.insert(name.to_owned(), value.to_string_lossy().into_owned());
        }
    }
    values
}

/// The words of `command` that may name a file, with the value of each `KEY=VALUE`, and with the home
/// folder and the variables filled in.
pub fn words_in(command: &str) -> BTreeSet<String> {
    let variables = variables_in(command);
    let home = env::home_dir().unwrap_or_default();
    let mut found = BTreeSet::new();
    for word in words::split(command).unwrap_or_default() {
        for part in word.split(['=', ';', '&', '|', '(', ')']).filter(|part| !part.is_empty()) {
            let mut part = match part.strip_prefix("~/") {
                Some(rest) => home.join(rest).display().to_string(),
                None => part.to_owned(),
            };
            // In reverse, `$AB` is filled in before `$A`.
            for (name, value) in variables.iter().rev() {
                for spelling in [format!("${{{name}}}"), format!("${name}"), format!("%{name}%")] {
                    part = part.replace(&spelling, value);
                }
            }
            found.insert(part);
        }
    }
    found
}

/// The path that `word` names, unless each build has a copy of its own there.
fn outside_path(word: &str, here: &Path, top: &Path) -> Option<PathBuf> {
    let path = dunce::canonicalize(here.join(word)).ok()?;
    (Path::new(word).is_absolute() || !path.starts_with(top)).then_some(path)
}

/// The digest of a file that may direct a build. Any other file may be one that the build writes.
fn digest_of_script(path: &Path) -> Option<String> {
    let extension = path.extension().unwrap_or_default();
    let is_script = is_executable(&path.metadata().ok()?)
        || SCRIPT_EXTENSIONS.iter().any(|known| extension == *known)
        || path.ends_with("Makefile");
    is_script.then(|| file::digest(path).ok()).flatten()
}

/// The place, the size and the date of the program `name` on PATH, which change with its version.
fn installed_version(name: &str) -> Option<String> {
    let path = dunce::canonicalize(which::which(name).ok()?).ok()?;
    let metadata = path.metadata().ok()?;
    let date = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
    Some(format!("{} {} {}", path.display(), metadata.len(), date.as_secs()))
}

/// The `rustc` on PATH is usually rustup's stand-in, whose file stays the same in an update.
fn rustc_version() -> Option<String> {
    let mut command = Command::new("rustc");
    command.arg("--version").current_dir(env::temp_dir()).stdin(Stdio::null());
    let output = command.env("RUSTUP_AUTO_INSTALL", "0").output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).into_owned())
}
