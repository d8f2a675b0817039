//! What decides a build besides its source and its command: the compilers and their variables.
//!
//! A base from an older compiler against a candidate from a newer one would measure the compilers.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;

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

/// The words after which the next one is a script, a makefile or another program.
const RUNS_NEXT_WORD: [&str; 13] = [
    ".", "-f", "bash", "call", "env", "exec", "node", "perl", "python", "python3", "sh", "source",
    "time",
];

/// The characters after which a shell begins a new command.
const SEPARATORS: [char; 5] = [';', '&', '|', '(', ')'];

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

    // Any other file that the command names may be one that it writes.
    let run = words_in(command).into_iter().filter(|word| word.is_run).map(|word| word.text);
    let named_by_variables = ["CC", "CXX"].into_iter().flat_map(env::var);
    for word in run.chain(named_by_variables).chain(COMPILERS.map(String::from)) {
        let state = match outside_path(&word, here, top) {
            Some(path) => file::digest(&path).ok(),
            None if word.contains(std::path::is_separator) => None,
            None => installed_version(&word),
        };
        states.extend(state.map(|state| (format!("program {word}"), state)));
    }
    states.extend(rustc_version().map(|version| ("program rustc".to_owned(), version)));
    states
}

/// The value of each variable that `command` names, as `$NAME`, `${NAME}` or `%NAME%`.
fn variables_in(command: &str) -> BTreeMap<String, String> {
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

/// A word of a command, or the value of a `KEY=VALUE`, with the home folder and the variables filled in.
pub struct Word {
    pub text: String,
    /// Whether it names a program, a script or a makefile that the command runs.
    is_run: bool,
}

/// The words of `command`, as far as they can be told without running it.
pub fn words_in(command: &str) -> Vec<Word> {
    let variables = variables_in(command);
    let mut found = Vec::new();
    let mut is_run = true;
    for word in words::split(&command.replace('\n', " ; ")).unwrap_or_default() {
        for piece in word.split_inclusive(SEPARATORS) {
            let text = piece.trim_end_matches(SEPARATORS);
            if let Some((key, value)) = text.split_once('=') {
                let is_run = matches!(key, "CC" | "CXX");
                found.push(Word { text: expanded(value, &variables), is_run });
            } else if !text.is_empty() {
                found.push(Word { text: expanded(text, &variables), is_run });
                is_run = RUNS_NEXT_WORD.contains(&text);
            }
            is_run |= text != piece;
        }
    }
    found
}

fn expanded(word: &str, variables: &BTreeMap<String, String>) -> String {
    let mut word = match word.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => home.join(rest).display().to_string(),
        None => word.to_owned(),
    };
    // In reverse, `$AB` is filled in before `$A`.
    for (name, value) in variables.iter().rev() {
        for spelling in [format!("${{{name}}}"), format!("${name}"), format!("%{name}%")] {
            word = word.replace(&spelling, value);
        }
    }
    word
}

/// The path that `word` names, unless each build has a copy of its own there.
fn outside_path(word: &str, here: &Path, top: &Path) -> Option<PathBuf> {
    let path = dunce::canonicalize(here.join(word)).ok()?;
    (Path::new(word).is_absolute() || !path.starts_with(top)).then_some(path)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    #[test]
    fn what_a_command_runs_is_told_from_what_it_reads_or_writes() {
        let command = "A=/a /b/build /c&&sh \"/d e\" /f\n(make -f /g CC=/h; cp /i /j) >> /k";
        let run = words_in(command).into_iter().filter(|word| word.is_run);
        let run: Vec<String> = run.map(|word| word.text).filter(|text| text != ">>").collect();
        assert_eq!(run, ["/b/build", "sh", "/d e", "make", "/g", "/h", "cp"]);

        for command in mutants(&[command], 2000) {
            let is_plain = !command.contains(['$', '%', '~']);
            assert!(!is_plain || words_in(&command).iter().all(|word| !word.text.contains(';')));
        }
    }
}
