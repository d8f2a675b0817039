//! Runs played in shards or on Slurm give byte for byte the output of a local run.
#![cfg(unix)]

mod edits;
mod merging;
mod mock;
mod real;
mod shards;
mod slurm;

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Ran, Sandbox, wait_until};

const RUNGS: &str = env!("CARGO_BIN_EXE_rungs");

/// Three rungs of a driver. The first step takes several waves, and the second decides at once.
const LADDER: &str = r#"game = "driver"
driver = { cmd = "sh", args = ["driver.sh"] }
rung = [{ name = "low", nodes = 1 }, { name = "mid", nodes = 2 }, { name = "top", nodes = 3 }]
bar = { score = 0.63, max_games = 1000 }
"#;

/// `top` always wins, and `mid` seven games in ten. `$SALT` changes the moves, and the file
/// `before-game` may hold shell commands to run before each answer.
const DRIVER: &str = r#"while read -r line; do
  id=${line#*:}; id=${id%%,*}; seed=${line#*opening_seed\":}; seed=${seed%%,*}
  case $line in
  *'"first":{"name":"top"'*) winner=first;;
  *'"name":"top"'*) winner=second;;
  *'"first":{"name":"mid"'*) [ $((seed % 10)) -lt 7 ] && winner=first || winner=second;;
  *) [ $((seed / 10 % 10)) -lt 7 ] && winner=second || winner=first;;
  esac
  [ ! -e before-game ] || . ./before-game
  printf '{"id":%s,"winner":"%s","moves":"m%s%s"}\n' "$id" "$winner" "$id" "$SALT"
done
"#;

/// A sandbox with [`LADDER`], and its run in `local`.
fn driven() -> Sandbox {
    let sandbox = Sandbox::with_ladder(LADDER);
    sandbox.write("driver.sh", DRIVER);
    sandbox.rungs("run ladder.toml --out local").exits(0);
    sandbox
}

/// A sandbox with a small ladder of built-in bots and a shuffled book, and its run in `local`.
fn with_bots() -> Sandbox {
    let sandbox = Sandbox::with_ladder(
        "game = 'chess'\nrung = [{ bot = 'random' }, { nodes = 30 }, { nodes = 60 }]\n\
         bar = { score = 0.6, rule = 'observed', games = 14, opponents = 'next' }\n\
         openings = { file = 'book.epd' }\nadjudication = { max_moves = 10 }",
    );
    let book = crate::support::source("examples/openings.epd");
    sandbox.write("book.epd", std::fs::read(book).unwrap());
    sandbox.rungs("run ladder.toml --out local").exits(1);
    sandbox
}

/// Asserts that the run in `folder` has the same outputs as that in `local`.
#[track_caller]
fn assert_is_local(sandbox: &Sandbox, folder: &str) {
    assert!(sandbox.outputs(folder) == sandbox.outputs("local"), "{folder} differs");
}

/// Runs `command` to its end.
fn finish(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

/// Runs a line of shell in a folder of the sandbox. `$rungs` is our program.
fn shell(sandbox: &Sandbox, folder: &str, line: &str) -> Ran {
    let mut shell = Command::new("sh");
    finish(shell.args(["-c", line]).env("rungs", RUNGS).current_dir(sandbox.path(folder)))
}

/// The same program with another digest, as after an edit that changed no bot.
fn another_build(sandbox: &Sandbox) -> PathBuf {
    shell(sandbox, "", r#"cp "$rungs" other && echo >> other"#).exits(0);
    sandbox.path("other")
}
