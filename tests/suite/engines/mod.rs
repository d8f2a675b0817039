//! Engines as players: our own bots served over each protocol, scripted faults, and real engines.

mod advice;
mod debug;
mod doctor;
mod faults;
mod protocols;
pub mod quirks;
mod real;
mod records;
mod serving;
mod transcripts;
mod usi;
mod words;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::Sandbox;

pub const RUNGS: &str = env!("CARGO_BIN_EXE_rungs");

/// Writes an executable shell script, in which `$rungs` is our program. The script records its
/// process id in `pids`.
pub fn script(sandbox: &Sandbox, name: &str, body: &str) {
    // A file cannot be run while it is open for writing, and a child that another thread is starting
    // may have inherited it so. Therefore `cp` makes the file that is run.
    let source = format!("{name}.txt");
    sandbox.write(&source, format!("#!/bin/sh\necho $$ >> pids\nrungs='{RUNGS}'\n{body}\n"));
    let copied = Command::new("cp").arg(sandbox.path(&source)).arg(sandbox.path(name)).status();
    assert!(copied.unwrap().success());
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A sandbox with `./engine`: our chess bot over UCI, with `hook` run before each line of its
/// output is passed on. The hook has the `$line`, and `$move`, which counts a game's replies from 1
/// and is 0 on other lines.
pub fn hooked(hook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let body = format!(
        r#""$rungs" engine --game chess | while read -r line; do
  move=0
  case $line in readyok) n=0;; bestmove*) n=$((n + 1)); move=$n;; esac
  {hook}
  printf '%s\n' "$line"
done"#
    );
    script(&sandbox, "engine", &body);
    sandbox
}

/// A short chess match of `./engine`, with the extra settings `words`, against a built-in bot.
pub fn short_match(words: &str) -> String {
    format!(
        "match --game chess --games 4 --max-moves 6 --out out \
         --engine name=e cmd=./engine nodes=50 {words} --engine name=b nodes=60"
    )
}

/// The column `name` of the `games.csv` in `folder`.
pub fn column(sandbox: &Sandbox, folder: &str, name: &str) -> Vec<String> {
    sandbox.rows(&format!("{folder}/games.csv")).iter().map(|game| game[name].clone()).collect()
}
