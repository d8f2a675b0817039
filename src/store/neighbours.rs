//! Looks through neighbouring run folders for other stopping rules that judged the same games.

use std::fs;
use std::path::{Path, PathBuf};

use super::{EARLIER, Manifest, journal};
use crate::spec::RunSpec;
use crate::stats::bar::{Bar, Opponents};
use crate::stats::stopping_rule::StoppingRule;

/// The other bars or SPRTs that runs in the folders next to `out` applied to some of the same
/// games, before `spec` was first run.
pub fn earlier_bars(out: &Path, spec: &RunSpec) -> Vec<StoppingRule> {
    let siblings = folders_in(&out.join(".."));
    let mut neighbours = Vec::new();
    for sibling in &siblings {
        neighbours.extend(folders_in(&sibling.join(EARLIER)));
    }
    neighbours.extend(siblings);

    let id = spec.id();
    let mut bars = Vec::new();
    for path in &neighbours {
        let Ok(other) = Manifest::read(path) else { continue };
        if other.id == id {
            // This spec has been run before, and that run recorded the bars that came before it.
            return other.earlier_bars;
        }
        let theirs = &other.spec;
        if let Some(bar) = theirs.stopping_rule
            && spec.stopping_rule.is_some_and(|ours| is_another_bar(ours, bar))
            && !bars.contains(&bar)
            && theirs.shares_games_with(spec)
            && has_games(path, &other)
        {
            bars.push(bar);
        }
    }
    bars
}

fn has_games(folder: &Path, manifest: &Manifest) -> bool {
    journal::all_pairs(folder, manifest).is_ok_and(|mut pairs| pairs.next().is_some())
}

/// Whether `ours` could pass games that `theirs` did not. Meeting more opponents only makes a pass
/// harder.
fn is_another_bar(ours: StoppingRule, theirs: StoppingRule) -> bool {
    let stricter = theirs.bar().map(|bar| Bar { opponents: Opponents::All, ..bar });
    ours != theirs && (stricter.is_none() || ours.bar() != stricter)
}

/// The direct subfolders of `path`, sorted.
pub fn folders_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return Vec::new() };
    let paths = entries.filter_map(Result::ok).map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = paths.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}
