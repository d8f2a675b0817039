//! Plays every ladder in `ladders/` again, and checks that its results are those in
//! `results/reference/`. It needs the ladders' engines, and Python.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

/// The outputs that must be the same byte for byte.
const COMPARED: [&str; 3] = ["games.csv", "pairings.csv", "summary.json"];

/// Plays `ladder` into `out`, and returns whether its games can be expected to replay.
fn play(ladder: &Path, out: &Path) -> bool {
    let is_match = fs::read_to_string(ladder).unwrap().contains("[[engine]]");
    let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
    command.arg(if is_match { "match" } else { "run" }).arg(ladder);
    let output = command.arg("--out").arg(out).output().unwrap();
    !String::from_utf8_lossy(&output.stderr).contains("not-replayable")
}

fn have_same_results(ours: &Path, stored: &Path) -> bool {
    let read = |folder: &Path, file: &str| fs::read(folder.join(file)).unwrap();
    COMPARED.iter().all(|file| read(ours, file) == read(stored, file))
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scratch = tempfile::tempdir().unwrap();
    let entries = fs::read_dir(root.join("ladders")).unwrap();
    let mut ladders: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    ladders.sort();

    for ladder in ladders {
        let name = ladder.file_stem().unwrap();
        let out = scratch.path().join(name);
        let began = Instant::now();
        let is_replayable = play(&ladder, &out);

        let is_same = have_same_results(&out, &root.join("results/reference").join(name));
        assert!(is_same || !is_replayable, "{} has changed", name.display());
        let finding = if is_replayable { "the same" } else { "not replayable" };
        println!("{:24} {:5.0} s  {finding}", name.display(), began.elapsed().as_secs_f64());
    }
}
