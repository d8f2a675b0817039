//! Plays every ladder in `ladders/` again, and checks that its results are those in
//! `results/reference/`. It needs the ladders' engines, and Python.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

fn main() {
    let (root, out) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let ladders = fs::read_dir(root.join("ladders")).unwrap().map(|entry| entry.unwrap().path());
    let mut ladders = Vec::from_iter(ladders);
    ladders.sort();
    for ladder in ladders {
        let (name, began) = (ladder.file_stem().unwrap(), Instant::now());
        let is_match = fs::read_to_string(&ladder).unwrap().contains("[[engine]]");
        let mut command = Command::new(env!("CARGO_BIN_EXE_rungs"));
        command.arg(if is_match { "match" } else { "run" }).arg(&ladder);
        let output = command.arg("--out").arg(out.path().join(name)).output().unwrap();
        let is_same = |file: &&str| {
            let folders = [out.path().join(name), root.join("results/reference").join(name)];
            let [ours, stored] = folders.map(|folder| fs::read(folder.join(file)).unwrap());
            ours == stored
        };
        let is_replayable = !String::from_utf8_lossy(&output.stderr).contains("not-replayable");
        let all_same = ["games.csv", "pairings.csv", "summary.json"].iter().all(is_same);
        assert!(all_same || !is_replayable, "{} has changed", name.display());
        let finding = if is_replayable { "the same" } else { "not replayable" };
        println!("{:24} {:5.0} s  {finding}", name.display(), began.elapsed().as_secs_f64());
    }
}
