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
    let (id, mut bars) = (spec.id(), Vec::new());
    let siblings = folders_in(&out.join(".."));
    let set_aside = siblings.iter().flat_map(|path| folders_in(&path.join(EARLIER)));
    for path in set_aside.collect::<Vec<_>>().iter().chain(&siblings) {
        let Ok(other) = Manifest::read(path) else { continue };
        let theirs = &other.spec;
        let has_games = || journal::all_pairs(path, &other).is_ok_and(|mut j| j.next().is_some());
        if other.id == id {
            return other.earlier_bars;
        } else if let Some(bar) = theirs.stopping_rule
            && spec.stopping_rule.is_some_and(|ours| is_another_bar(ours, bar))
            && !bars.contains(&bar)
            && theirs.shares_games_with(spec)
            && has_games()
        {
            bars.push(bar);
        }
    }
    bars
}

/// Whether `ours` could pass games that `theirs` did not. Meeting more opponents only makes a pass
/// harder.
fn is_another_bar(ours: StoppingRule, theirs: StoppingRule) -> bool {
    let stricter = theirs.bar().map(|bar| Bar { opponents: Opponents::All, ..bar });
    ours != theirs && (stricter.is_none() || ours.bar() != stricter)
}

/// The direct subfolders of `path`, sorted.
pub fn folders_in(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<PathBuf> = entries.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}
