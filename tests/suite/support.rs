//! Runs `rungs` in a folder of its own, as a user would.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

/// The files of a run folder that hold its results.
pub const OUTPUTS: [&str; 3] = ["games.csv", "pairings.csv", "summary.json"];

/// A path in the repository.
pub fn source(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A row of a CSV file, by the names of its columns.
pub type Row = BTreeMap<String, String>;

pub fn read_csv(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

/// A xiangqi ladder of these budgets, with `bar` as the lines of its `[bar]`.
pub fn ladder(budgets: &[u64], bar: &str) -> String {
    let rungs: String =
        budgets.iter().map(|nodes| format!("[[rung]]\nnodes = {nodes}\n")).collect();
    format!("game = \"xiangqi\"\n{rungs}[bar]\n{bar}\n")
}

/// Sends a signal, such as `INT`, to a child.
#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    let line = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
}

/// Waits until `condition` holds, and fails the test if that takes two minutes.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(120), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A temporary folder to run commands in. Its path has spaces, as a user's may.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("rungs test ").tempdir().unwrap())
    }

    /// A sandbox that holds `text` as `ladder.toml`.
    pub fn with_ladder(text: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("ladder.toml", text);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces `old`, which must be there, in a file.
    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no {old}");
        self.write(name, text.replace(old, new));
    }

    /// Copies the files of a folder into the folder `name`.
    pub fn copy(&self, from: &Path, name: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                let file = format!("{name}/{}", entry.file_name().display());
                self.write(&file, fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn rows(&self, name: &str) -> Vec<Row> {
        read_csv(&self.path(name))
    }

    /// The three outputs of a run folder.
    pub fn outputs(&self, folder: &str) -> [String; 3] {
        OUTPUTS.map(|name| self.read(&format!("{folder}/{name}")))
    }

    /// The command of `line`, which splits on spaces outside single quotes.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
        for (index, part) in line.split('\'').enumerate() {
            let is_quoted = index % 2 == 1;
            if is_quoted {
                command.arg(part);
            } else {
                command.args(part.split_whitespace());
            }
        }
        command.current_dir(&self.0).env("NO_COLOR", "1").env_remove("RUST_BACKTRACE");
        command
    }

    /// Runs the command of `line` to its end.
    pub fn rungs(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }
}

/// A command that has ended, and did not panic.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("internal error") && !stderr.contains("panicked"), "{stderr}");
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Whether either stream has `phrase`, however its lines are broken, and whichever separator its
    /// paths have.
    pub fn mentions(&self, phrase: &str) -> bool {
        let words = self.stdout.split_whitespace().chain(self.stderr.split_whitespace());
        let with_slashes = |text: &str| text.replace(std::path::MAIN_SEPARATOR, "/");
        with_slashes(&words.collect::<Vec<_>>().join(" ")).contains(&with_slashes(phrase))
    }

    /// Asserts that the command [`mentions`](Self::mentions) `phrase`.
    #[track_caller]
    pub fn says(self, phrase: &str) -> Self {
        assert!(self.mentions(phrase), "no `{phrase}` in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

/// Waits until every process whose id is listed in `file` has exited.
pub fn assert_all_end(sandbox: &Sandbox, file: &str) {
    let is_running = |pid: &str| {
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
        // A process that has exited has no state, or is a zombie.
        !matches!(state.stdout.trim_ascii(), [] | [b'Z', ..])
    };
    for pid in sandbox.read(file).lines() {
        let mut waits = 0;
        while is_running(pid) {
            assert!(waits < 500, "process {pid} was left behind");
            std::thread::sleep(Duration::from_millis(20));
            waits += 1;
        }
    }
}
