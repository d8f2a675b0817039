//! Paths as the system writes them. On Windows they have backslashes and drive letters.

use std::path::{MAIN_SEPARATOR as SLASH, PathBuf};

use libtest_mimic::Trial;

use crate::support::Sandbox;
use crate::trials;
use crate::wrapper::{column, short_match};

pub fn all() -> Vec<Trial> {
    let mut all = trials![
        paths_survive_in_flags,
        paths_survive_in_a_written_ladder,
        a_path_that_toml_would_mangle_is_refused,
    ];
    // These need Syzygy tables in RUNGS_SYZYGY. `.ci/windows` puts them on a drive of their own.
    let with_tables = trials![tablebases_may_be_on_any_drive];
    all.extend(with_tables.into_iter().map(|trial| trial.with_ignored_flag(true)));
    all
}

fn own_path() -> String {
    std::env::current_exe().unwrap().display().to_string()
}

/// The whole path of `name`, with the system's own separator.
fn whole_path(sandbox: &Sandbox, name: &str) -> String {
    sandbox.path(name).components().collect::<PathBuf>().display().to_string()
}

fn paths_survive_in_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("work/nets/a.bin", "a");
    sandbox.write("tables/new b.bin", "b");
    sandbox.write("books/test.txt", "startpos moves e2e4\nstartpos moves d2d4");
    let table = whole_path(&sandbox, "tables/new b.bin");
    let engine = format!(
        "'cmd={}' dir=.{SLASH}work 'args=engine reads=nets{SLASH}a.bin' 'inputs=\"{table}\" work' \
         outputs=.{SLASH}alive 'stderr={}'",
        own_path(),
        whole_path(&sandbox, "tables/errors.log"),
    );
    let line = format!("{} --openings books{SLASH}test.txt", short_match(&engine))
        .replace("--out out", &format!("--out '{}'", whole_path(&sandbox, "out")));
    sandbox.rungs(&line).exits(0).says("0 forfeits");
    assert!(sandbox.path("tables/errors.log").exists());
    sandbox.rungs("replay out").exits(0);

    // Both files are known to be the engine's, so a change to either is seen.
    for (file, name) in
        [("work/nets/a.bin", format!("nets{SLASH}a.bin")), ("tables/new b.bin", table)]
    {
        sandbox.write(file, "changed");
        sandbox.rungs(&line).exits(2).says(&name);
    }
}

fn paths_survive_in_a_written_ladder() {
    let sandbox = Sandbox::new();
    sandbox.write("nets/a.bin", "a");
    let net = whole_path(&sandbox, "nets/a.bin");
    let engine =
        format!("'cmd={}' 'args=engine \"reads={net}\"' inputs=nets{SLASH}a.bin", own_path());
    let ladder = format!("new{SLASH}ladder.toml");
    sandbox
        .rungs(&format!("init {ladder} --game chess --engine {engine}"))
        .exits(0)
        .says(&format!("rungs run {ladder}"));

    let written: toml::Table = sandbox.read(&ladder).parse().unwrap();
    assert_eq!(written["player"]["inputs"][0].as_str(), Some("../nets/a.bin"));
    sandbox.write(&ladder, sandbox.read(&ladder) + "\n[adjudication]\nmax_moves = 1\n");
    sandbox.rungs(&format!("run {ladder} --max-games 2 --out out")).exits(3);
    assert_eq!(column(&sandbox, "termination"), ["adjudicated-move-cap"; 4]);
}

fn a_path_that_toml_would_mangle_is_refused() {
    for path in [r"C:\new\bot", r"nets\test.nnue", r"..\bin\net.exe", r"C:\Users\me"] {
        let sandbox = Sandbox::with_ladder(&format!("game = 'chess'\nplayer.args = [\"{path}\"]"));
        sandbox.rungs("run ladder.toml").exits(2).says("ladder.toml:2:").says("in single quotes");
    }
}

fn tablebases_may_be_on_any_drive() {
    let tables = PathBuf::from(std::env::var("RUNGS_SYZYGY").unwrap());
    let sandbox = Sandbox::new();
    sandbox.write("none/notes.txt", "");
    // The king's only move takes a piece. That leaves a rook that wins, or a bishop that cannot.
    sandbox.write("book", "kR6/7R/8/8/8/8/8/4K3 b - - 0 1\nkR6/8/1K6/8/8/8/8/1B6 b - - 0 1\n");
    let folders = std::env::join_paths([sandbox.path("none"), tables]).unwrap();
    let line = format!("{} --openings book --tb '{}'", short_match(""), folders.display());
    sandbox.rungs(&line).exits(0);
    assert_eq!(column(&sandbox, "winner"), ["first", "first", "draw", "draw"]);
    assert_eq!(column(&sandbox, "termination")[0], "adjudicated-tablebase");
    sandbox.rungs("replay out").exits(0);
}
