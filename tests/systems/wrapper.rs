//! Puts the misbehaving engine behind a script, as users do with theirs, and watches its processes.

use std::fs::File;
use std::path::PathBuf;

use crate::engine::ALIVE;
use crate::support::{Sandbox, wait_until};

/// The words that name the script of [`sandbox_with_engine`].
pub const ENGINE: &str = if cfg!(windows) { r"cmd=.\engine.bat" } else { "cmd=sh arg=engine.sh" };

/// A batch file that runs the engine, with its own arguments.
pub fn batch_file() -> String {
    format!("@\"{}\" engine %*\r\n", std::env::current_exe().unwrap().display())
}

pub fn sandbox_with_engine() -> Sandbox {
    let sandbox = Sandbox::new();
    let program = std::env::current_exe().unwrap();
    sandbox.write("engine.bat", batch_file());
    sandbox.write("engine.sh", format!("'{}' engine \"$@\"\nexit\n", program.display()));
    sandbox
}

/// A short chess match of an engine, which has these `words`, against a built-in bot.
pub fn short_match(words: &str) -> String {
    format!(
        "match --game chess --games 4 --max-moves 4 --threads 1 --out out \
         --engine name=e nodes=20 {words} --engine name=b nodes=30"
    )
}

/// The column `name` of `out/games.csv`.
pub fn column(sandbox: &Sandbox, name: &str) -> Vec<String> {
    sandbox.rows("out/games.csv").iter().map(|game| game[name].clone()).collect()
}

/// A file for each process of the engine that has started.
pub fn process_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = sandbox.path(ALIVE).read_dir().into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Waits until all of the engine's processes have ended, and returns how many there were.
#[track_caller]
pub fn assert_all_end(sandbox: &Sandbox) -> usize {
    let files = process_files(sandbox);
    for path in &files {
        let file = File::open(path).unwrap();
        wait_until(|| file.try_lock().is_ok());
    }
    files.len()
}
