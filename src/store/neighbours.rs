//! What the runs beside a run folder have seen of its games.

use std::fs;
use std::path::{Path, PathBuf};

use super::{EARLIER, Manifest, journal, manifest};
use crate::plan::Declaration;
use crate::stats::standard::Standard;

/// The other bars or SPRTs that the runs beside `out` judged some of the same games by, before
/// `declared` was first declared.
pub fn earlier_bars(out: &Path, declared: &Declaration) -> Vec<Standard> {
    let (id, mut bars) = (declared.id(), Vec::new());
    let siblings = folders_in(&out.join(".."));
    let set_aside = siblings.iter().flat_map(|path| folders_in(&path.join(EARLIER)));
    for path in set_aside.collect::<Vec<_>>().iter().chain(&siblings) {
        let Ok(other) = Manifest::read(path) else { continue };
        let theirs = &other.plan.declaration;
        let has_games =
            || journal::Reader::open(path, &other).is_ok_and(|mut j| j.next().is_some());
        if other.id == id {
            return other.earlier_bars;
        } else if let Some(bar) = theirs.standard()
            && declared.standard().is_some_and(|ours| ours != bar)
            && !bars.contains(&bar)
            && theirs.shares_games_with(declared)
            && has_games()
        {
            bars.push(bar);
        }
    }
    bars
}

/// The run folders directly in `path`, and those that hold only runs that were set aside.
fn folders_in(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let holds_runs =
        |path: &PathBuf| path.join(manifest::NAME).is_file() || path.join(EARLIER).is_dir();
    let mut folders: Vec<PathBuf> = entries.filter(holds_runs).collect();
    folders.sort();
    folders
}
