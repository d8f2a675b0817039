//! Finds the folders that a merge reads, and checks that they belong to the same run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::JournalKind;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::option::{FRESH, SHARD};
use crate::spec::{Inputs, RelativePath, RunSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::store::{self, Manifest, SHARDS, Shard};

/// How many levels below a given folder to search for shards. Downloaded CI artifacts add one or
/// two.
const MAX_DEPTH: usize = 5;

/// A shard, or a run folder with some of the pairs.
pub struct MergeInput {
    pub folder: PathBuf,
    pub journal_id: String,
    pub(super) shard: Option<Shard>,
}

impl MergeInput {
    pub fn kind(&self) -> JournalKind {
        match &self.shard {
            None => JournalKind::Run,
            Some(shard) if shard.fresh => JournalKind::FreshShard,
            Some(_) => JournalKind::Shard,
        }
    }
}

pub struct MergeInputs {
    /// Sorted by start time, so the order of the command's arguments does not matter.
    pub all: Vec<MergeInput>,
    /// The manifest that the merged run is based on, and its folder.
    pub(super) primary: (Manifest, PathBuf),
    earlier_bars: Vec<StoppingRule>,
    driver_varies: bool,
    has_unchecked_games: bool,
    retried: BTreeMap<String, u64>,
    /// The `max_games` of the inputs and of the run they are merged into. The largest applies, just
    /// as a larger cap extends a resumed run.
    pub caps: BTreeSet<u64>,
}

impl MergeInputs {
    /// Finds the runs and shards in `folders`, and the shards in `out`. The run in `out` itself is
    /// not an input.
    pub fn find(folders: &[PathBuf], out: &Path) -> Result<Self> {
        let mut found = Vec::new();
        for folder in folders {
            let before = found.len();
            fs::read_dir(folder).map_err(|cause| Error::unreadable(folder, &cause))?;
            if Manifest::exists(folder) {
                found.push(folder.clone());
            }
            find_shards(folder, MAX_DEPTH, &mut found);
            if found.len() == before {
                return Err(no_shards(folder));
            }
        }
        find_shards(&out.join(SHARDS), 1, &mut found);
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut seen = BTreeSet::new();
        found.retain(|path| {
            (real(path) != real(out) || Manifest::is_shard(path)) && seen.insert(real(path))
        });
        found.sort_by_cached_key(|path| real(path));
        let mut found = found.into_iter();
        let first = found.next().ok_or_else(|| no_shards(out))?;
        let primary = (read(&first)?, first);
        let mut inputs = Self {
            all: Vec::new(),
            primary: primary.clone(),
            earlier_bars: Vec::new(),
            driver_varies: false,
            has_unchecked_games: false,
            retried: BTreeMap::new(),
            caps: BTreeSet::new(),
        };
        inputs.add(primary.0, primary.1);
        for folder in found {
            let manifest = read(&folder)?;
            inputs.check(
                &manifest,
                &folder,
                &format!("move it away, or play it again with {FRESH}"),
            )?;
            inputs.add(manifest, folder);
        }
        inputs.all.sort_by_key(|input| input.shard.as_ref().map(|shard| shard.began));
        Ok(inputs)
    }

    /// Carries over the cap, the warning flags and the retry counts from the manifest of an input,
    /// or of the run that is being merged into.
    pub fn inherit(&mut self, manifest: &Manifest) {
        self.caps.insert(manifest.spec.max_games);
        self.driver_varies |= manifest.spec.driver_varies;
        self.has_unchecked_games |= manifest.spec.has_unchecked_games;
        for (party, &count) in &manifest.retried {
            let known = self.retried.entry(party.clone()).or_default();
            *known = count.max(*known);
        }
    }

    /// Adds an input. The shard with the largest cap becomes the primary one, because its command
    /// can play any pair that is missing.
    fn add(&mut self, manifest: Manifest, folder: PathBuf) {
        self.inherit(&manifest);
        let rank = |Manifest { spec, shard, .. }: &Manifest| {
            let nondeterministic = (0..spec.pairings.len()).filter(|&at| !spec.is_replayable(at));
            let shard = shard.as_ref().map(|shard| (shard.until.unwrap_or(u64::MAX), shard.began));
            (shard.is_some(), spec.max_games, nondeterministic.count(), shard)
        };
        for bar in &manifest.earlier_bars {
            if !self.earlier_bars.contains(bar) {
                self.earlier_bars.push(*bar);
            }
        }
        let (journal_id, shard) = (manifest.journal_id(), manifest.shard.clone());
        self.all.push(MergeInput { folder: folder.clone(), journal_id, shard });
        if rank(&manifest) > rank(&self.primary.0) {
            self.primary = (manifest, folder);
        }
    }

    /// Fails if `other` has a different spec, or if its bots were played by a different build.
    pub fn check(&self, other: &Manifest, folder: &Path, help: &str) -> Result<()> {
        let (primary, spec) = (&self.primary.0, &self.primary.0.spec);
        let (ours, theirs) = (self.primary.1.display(), folder.display());
        let problem = if other.id != primary.id {
            let differences = other.spec.differences(spec).join("\n");
            let what = match differences.contains(".digests.") {
                true => "was played with another binary or input file than",
                false => "was played with different settings than",
            };
            format!("{theirs} {what} {ours}:\n{differences}")
        } else if other.spec.rulings() != spec.rulings() {
            format!("{theirs} and {ours} were played by releases of rungs with different rulings")
        } else if spec.has_any_bot() && (other.build != primary.build || primary.build.is_none()) {
            format!(
                "{theirs} was played by another build of rungs than {ours}, so its bots may differ"
            )
        } else {
            return Ok(());
        };
        Err(Error::input(problem).help(help))
    }

    /// The manifest of the merged run in `out`. The inputs' earlier bars are added to
    /// `earlier_bars`. It records the build that played the games, not the one that merges them.
    pub fn manifest(&self, out: &Path, mut earlier_bars: Vec<StoppingRule>) -> Manifest {
        let primary = &self.primary.0;
        let more: Vec<_> =
            self.earlier_bars.iter().filter(|bar| !earlier_bars.contains(bar)).collect();
        earlier_bars.extend(more);
        let ladder_folder = primary.ladder_folder.as_ref().and_then(|_| {
            let program_folders = self.program_folders();
            let has_programs = |home: &&PathBuf| primary.spec.check_programs(home).is_ok();
            let home = program_folders.iter().find(has_programs).unwrap_or(&program_folders[0]);
            RelativePath::between(out, home).ok().map(|relative| relative.join(""))
        });
        let mut manifest = Manifest { shard: None, earlier_bars, ladder_folder, ..primary.clone() };
        manifest.spec.max_games = self.cap();
        manifest.spec.driver_varies = self.driver_varies;
        manifest.spec.has_unchecked_games = self.has_unchecked_games;
        (manifest.format, manifest.retried) = (store::FORMAT, self.retried.clone());
        manifest
    }

    pub(super) fn cap(&self) -> u64 {
        self.caps.last().copied().unwrap_or(self.primary.0.spec.max_games)
    }

    /// The folders that the programs may be in. There are several candidates, because a shard may
    /// have been moved with or without its programs, or to another machine.
    fn program_folders(&self) -> Vec<PathBuf> {
        let (primary, folder) = &self.primary;
        let beside = primary.ladder_folder.iter().map(|relative| folder.join(relative));
        let home = primary.shard.iter().map(|shard| PathBuf::from(&shard.home));
        beside.chain(home).chain([".".into()]).collect()
    }

    /// Warns if the programs exist here but differ from those that played. This is not an error,
    /// because old shards may be merged on purpose, and this machine may have a different
    /// `python3`.
    pub fn changed_programs(&self) -> Option<Warning> {
        let mut changed = BTreeSet::new();
        for home in self.program_folders() {
            let Ok(unlike) = self.primary.0.spec.changed_files(&home, &Inputs::default()) else {
                continue;
            };
            if unlike.is_empty() {
                return None;
            }
            changed.extend(unlike.iter().filter(|(_, is_here)| **is_here).map(|(name, _)| *name));
        }
        let names: Vec<String> = changed.iter().map(|name| format!("`{name}`")).collect();
        let message = format!(
            "These results do not describe the current programs: the games were played with \
             another {}. To test the current ones, give {FRESH} to every shard and to the merge.",
            names.join(", "),
        );
        (!names.is_empty()).then_some(Warning { code: "programs-changed", message })
    }

    pub fn spec(&self) -> &RunSpec {
        &self.primary.0.spec
    }
}

fn read(folder: &Path) -> Result<Manifest> {
    if Manifest::is_shard(folder) { Manifest::read_shard(folder) } else { Manifest::read(folder) }
}

fn no_shards(folder: &Path) -> Error {
    Error::input(format!("{} holds no shard", folder.display()))
        .help(format!("give the folders that {SHARD} played into, such as results/NAME/HASH"))
}

/// Adds the shards at or below `folder` to `found`. Skips hidden folders, and shards that were set
/// aside.
fn find_shards(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    if Manifest::is_shard(folder) {
        found.push(folder.to_owned());
    } else if depth > 0 {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name != store::EARLIER && !name.to_string_lossy().starts_with('.') {
                find_shards(&entry.path(), depth - 1, found);
            }
        }
    }
}
