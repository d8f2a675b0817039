//! Finds the folders that a merge reads, and checks that they belong to the same run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::journal_kind::JournalKind;
use crate::analysis::Doubts;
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
    shard: Option<Shard>,
}

impl MergeInput {
    pub fn kind(&self) -> JournalKind {
        match &self.shard {
            None => JournalKind::Run,
            Some(shard) if shard.fresh => JournalKind::FreshShard,
            Some(_) => JournalKind::Shard,
        }
    }

    /// The `I` of `--shard I/N`, if this is a shard.
    pub fn shard_number(&self) -> Option<u64> {
        let first_pair = self.shard.as_ref()?.share.pairs.first()?.start;
        first_pair.checked_add(1)
    }
}

pub struct MergeInputs {
    /// Sorted by start time, so the order of the command's arguments does not matter.
    pub all: Vec<MergeInput>,
    /// The manifest that the merged run is based on.
    pub(super) primary: Manifest,
    primary_folder: PathBuf,
    // The next three are gathered from all inputs, for the manifest's fields of the same names.
    earlier_bars: Vec<StoppingRule>,
    doubts: Doubts,
    retried: BTreeMap<String, u64>,
    /// The `max_games` of the inputs and of the run they are merged into. The largest applies, just
    /// as a larger cap extends a resumed run.
    pub caps: BTreeSet<u64>,
}

impl MergeInputs {
    /// Finds the runs and shards in `folders`, and the shards in `out`. The run in `out` itself is
    /// not an input.
    pub fn find(folders: &[PathBuf], out: &Path) -> Result<Self> {
        let mut found = find_folders(folders, out)?.into_iter();
        let first_folder = found.next().ok_or_else(|| no_shards(out))?;
        let first = read_manifest(&first_folder)?;
        let mut inputs = Self {
            all: Vec::new(),
            primary: first.clone(),
            primary_folder: first_folder.clone(),
            earlier_bars: Vec::new(),
            doubts: Doubts::default(),
            retried: BTreeMap::new(),
            caps: BTreeSet::new(),
        };
        inputs.add(first, first_folder);

        let help = format!("move it away, or play it again with {FRESH}");
        for folder in found {
            let manifest = read_manifest(&folder)?;
            inputs.check(&manifest, &folder, &help)?;
            inputs.add(manifest, folder);
        }
        inputs.all.sort_by_key(|input| input.shard.as_ref().map(|shard| shard.began));
        Ok(inputs)
    }

    /// Carries over the cap, the doubts and the retry counts from the manifest of an input,
    /// or of the run that is being merged into.
    pub fn inherit(&mut self, manifest: &Manifest) {
        self.caps.insert(manifest.spec.max_games);
        self.doubts.include(&manifest.doubts);
        for (party, &count) in &manifest.retried {
            let known = self.retried.entry(party.clone()).or_default();
            *known = count.max(*known);
        }
    }

    /// Adds an input, and makes it the primary one if it is the most suitable so far.
    fn add(&mut self, manifest: Manifest, folder: PathBuf) {
        self.inherit(&manifest);
        self.earlier_bars.extend(&manifest.earlier_bars);
        self.all.push(MergeInput {
            folder: folder.clone(),
            journal_id: manifest.journal_id(),
            shard: manifest.shard.clone(),
        });
        if Suitability::of(&manifest) > Suitability::of(&self.primary) {
            self.primary = manifest;
            self.primary_folder = folder;
        }
    }

    /// Fails if `other` has a different spec, or if its bots were played by a different build.
    pub fn check(&self, other: &Manifest, folder: &Path, help: &str) -> Result<()> {
        let primary = &self.primary;
        let spec = &primary.spec;
        let ours = self.primary_folder.display();
        let theirs = folder.display();

        let problem = if other.id != primary.id {
            let differences = other.spec.differences(spec).join("\n");
            let what = if differences.contains(".digests.") {
                "was played with another binary or input file than"
            } else {
                "was played with different settings than"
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
        for bar in &self.earlier_bars {
            if !earlier_bars.contains(bar) {
                earlier_bars.push(*bar);
            }
        }
        let mut manifest = Manifest {
            format: store::FORMAT,
            shard: None,
            earlier_bars,
            ladder_folder: self.ladder_folder(out),
            retried: self.retried.clone(),
            doubts: self.doubts.clone(),
            ..self.primary.clone()
        };
        manifest.spec.max_games = self.cap();
        manifest
    }

    /// The path from `out` to the folder of the run's programs, if the run records one.
    fn ladder_folder(&self, out: &Path) -> Option<String> {
        self.primary.ladder_folder.as_ref()?;
        let candidates = self.program_folders();
        let with_programs = candidates.iter().find(|home| self.spec().check_programs(home).is_ok());
        let home = with_programs.unwrap_or(&candidates[0]);
        Some(RelativePath::between(out, home).ok()?.join(""))
    }

    /// The `max_games` of the merged run.
    pub(super) fn cap(&self) -> u64 {
        self.caps.last().copied().unwrap_or(self.primary.spec.max_games)
    }

    /// The folders that the programs may be in. There are several candidates, because a shard may
    /// have been moved with or without its programs, or to another machine.
    fn program_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        if let Some(relative) = &self.primary.ladder_folder {
            folders.push(self.primary_folder.join(relative));
        }
        if let Some(shard) = &self.primary.shard {
            folders.push(PathBuf::from(&shard.home));
        }
        folders.push(PathBuf::from("."));
        folders
    }

    /// Warns if the programs exist here but differ from those that played. This is not an error,
    /// because old shards may be merged on purpose, and this machine may have a different
    /// `python3`.
    pub fn changed_programs(&self) -> Option<Warning> {
        let mut changed = BTreeSet::new();
        for home in self.program_folders() {
            let Ok(unlike) = self.primary.spec.changed_files(&home, &Inputs::default()) else {
                continue;
            };
            if unlike.is_empty() {
                return None;
            }
            for (name, is_here) in unlike {
                if is_here {
                    changed.insert(name);
                }
            }
        }
        if changed.is_empty() {
            return None;
        }

        let names: Vec<String> = changed.iter().map(|name| format!("`{name}`")).collect();
        let message = format!(
            "These results do not describe the current programs: the games were played with \
             another {}. To test the current ones, give {FRESH} to every shard and to the merge.",
            names.join(", "),
        );
        Some(Warning { code: "programs-changed", message })
    }

    pub fn spec(&self) -> &RunSpec {
        &self.primary.spec
    }
}

/// How well an input serves as the primary one. The fields are compared in order. A shard with the
/// largest cap is best, because its command can play any pair that is missing.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Suitability {
    is_shard: bool,
    max_games: u64,
    /// A player that was declared not replayable for one input stays so in the merged run.
    unreplayable_pairings: usize,
    until: u64,
    began: u64,
}

impl Suitability {
    fn of(Manifest { spec, shard, .. }: &Manifest) -> Self {
        let pairings = 0..spec.pairings.len();
        Self {
            is_shard: shard.is_some(),
            max_games: spec.max_games,
            unreplayable_pairings: pairings.filter(|&pairing| !spec.is_replayable(pairing)).count(),
            until: shard.as_ref().and_then(|shard| shard.until).unwrap_or(u64::MAX),
            began: shard.as_ref().map_or(0, |shard| shard.began),
        }
    }
}

/// The folders of the inputs that [`MergeInputs::find`] describes, each once, sorted by real path.
fn find_folders(folders: &[PathBuf], out: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for folder in folders {
        fs::read_dir(folder).map_err(|cause| Error::unreadable(folder, &cause))?;
        let found_before = found.len();
        if Manifest::exists(folder) {
            found.push(folder.clone());
        }
        find_shards(folder, MAX_DEPTH, &mut found);
        if found.len() == found_before {
            return Err(no_shards(folder));
        }
    }
    find_shards(&out.join(SHARDS), 1, &mut found);

    let real_path = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let real_out = real_path(out);
    let mut by_real_path = BTreeMap::new();
    for folder in found {
        let real = real_path(&folder);
        if real != real_out || Manifest::is_shard(&folder) {
            by_real_path.entry(real).or_insert(folder);
        }
    }
    Ok(by_real_path.into_values().collect())
}

fn read_manifest(folder: &Path) -> Result<Manifest> {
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
