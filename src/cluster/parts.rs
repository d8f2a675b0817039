//! The folders that a merge reads: finding them, and checking that they are of one run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Origin;
use crate::analysis::Warning;
use crate::error::{Error, Result};
use crate::spec::{Inputs, RelativePath, RunSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::store::{self, Manifest, SHARDS, Shard};

/// How far below a given folder shards are looked for. Downloaded artifacts add a level or two.
const MAX_DEPTH: usize = 5;

/// A shard, or a run folder with some of the pairs.
pub struct Part {
    pub folder: PathBuf,
    pub journal_id: String,
    pub(super) shard: Option<Shard>,
}

impl Part {
    pub fn origin(&self) -> Origin {
        match &self.shard {
            None => Origin::Run,
            Some(shard) if shard.fresh => Origin::Fresh,
            Some(_) => Origin::Share,
        }
    }
}

pub struct Parts {
    /// In the order that they began, which no order of arguments changes.
    pub all: Vec<Part>,
    /// The part whose plan the merged run takes, and its folder.
    pub(super) lead: (Manifest, PathBuf),
    earlier_bars: Vec<StoppingRule>,
    driver_varies: bool,
    has_unchecked_games: bool,
    retried: BTreeMap<String, u64>,
    /// The caps of the parts, and of the run that they join. The largest holds, as it would extend
    /// a run.
    pub caps: BTreeSet<u64>,
}

impl Parts {
    /// Finds the parts in `folders`, and the shards in `out`. The run in `out` is none of them.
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
        let lead = (read(&first)?, first);
        let mut parts = Self {
            all: Vec::new(),
            lead: lead.clone(),
            earlier_bars: Vec::new(),
            driver_varies: false,
            has_unchecked_games: false,
            retried: BTreeMap::new(),
            caps: BTreeSet::new(),
        };
        parts.add(lead.0, lead.1);
        for folder in found {
            let manifest = read(&folder)?;
            parts.check(&manifest, &folder, "move it away, or play it again with --fresh")?;
            parts.add(manifest, folder);
        }
        parts.all.sort_by_key(|part| part.shard.as_ref().map(|shard| shard.began));
        Ok(parts)
    }

    /// Takes over the cap and the reasons for doubt of a part, or of the run that the parts join.
    pub fn inherit(&mut self, manifest: &Manifest) {
        self.caps.insert(manifest.spec.max_games);
        self.driver_varies |= manifest.spec.driver_varies;
        self.has_unchecked_games |= manifest.spec.has_unchecked_games;
        for (party, &count) in &manifest.retried {
            let known = self.retried.entry(party.clone()).or_default();
            *known = count.max(*known);
        }
    }

    /// The shard of the largest cap leads, since it knows the command that plays what is missing.
    fn add(&mut self, manifest: Manifest, folder: PathBuf) {
        self.inherit(&manifest);
        let rank = |Manifest { spec, shard, .. }: &Manifest| {
            let declared = &spec;
            let chancy = (0..declared.pairings.len()).filter(|&at| !declared.is_replayable(at));
            let shard = shard.as_ref().map(|shard| (shard.until.unwrap_or(u64::MAX), shard.began));
            (shard.is_some(), spec.max_games, chancy.count(), shard)
        };
        for bar in &manifest.earlier_bars {
            if !self.earlier_bars.contains(bar) {
                self.earlier_bars.push(*bar);
            }
        }
        let (journal_id, shard) = (manifest.journal_id(), manifest.shard.clone());
        self.all.push(Part { folder: folder.clone(), journal_id, shard });
        if rank(&manifest) > rank(&self.lead.0) {
            self.lead = (manifest, folder);
        }
    }

    /// Refuses the games of another declaration, or of other bots.
    pub fn check(&self, other: &Manifest, folder: &Path, help: &str) -> Result<()> {
        let (lead, declared) = (&self.lead.0, &self.lead.0.spec);
        let (ours, theirs) = (self.lead.1.display(), folder.display());
        let problem = if other.id != lead.id {
            let differences = other.spec.differences(declared).join("\n");
            let what = match differences.contains(".digests.") {
                true => "was played with another binary or input file than",
                false => "was declared otherwise than",
            };
            format!("{theirs} {what} {ours}:\n{differences}")
        } else if declared.has_any_bot() && (other.build != lead.build || lead.build.is_none()) {
            format!(
                "{theirs} was played by another build of rungs than {ours}, so its bots may differ"
            )
        } else {
            return Ok(());
        };
        Err(Error::input(problem).help(help))
    }

    /// The manifest of the merged run in `out`, whose bar was preceded by `earlier_bars` at least.
    /// It names the build that played, whichever merges.
    pub fn manifest(&self, out: &Path, mut earlier_bars: Vec<StoppingRule>) -> Manifest {
        let lead = &self.lead.0;
        let more: Vec<_> =
            self.earlier_bars.iter().filter(|bar| !earlier_bars.contains(bar)).collect();
        earlier_bars.extend(more);
        let ladder_folder = lead.ladder_folder.as_ref().and_then(|_| {
            let homes = self.homes();
            let has_programs = |home: &&PathBuf| lead.spec.check_programs(home).is_ok();
            let home = homes.iter().find(has_programs).unwrap_or(&homes[0]);
            RelativePath::between(out, home).ok().map(|way| way.join(""))
        });
        let mut manifest = Manifest { shard: None, earlier_bars, ladder_folder, ..lead.clone() };
        manifest.spec.max_games = self.cap();
        manifest.spec.driver_varies = self.driver_varies;
        manifest.spec.has_unchecked_games = self.has_unchecked_games;
        (manifest.format, manifest.retried) = (store::FORMAT, self.retried.clone());
        manifest
    }

    pub(super) fn cap(&self) -> u64 {
        self.caps.last().copied().unwrap_or(self.lead.0.spec.max_games)
    }

    /// Where the programs may be. A shard may have moved with them, or without them, or to another
    /// machine.
    fn homes(&self) -> Vec<PathBuf> {
        let (lead, folder) = &self.lead;
        let beside = lead.ladder_folder.iter().map(|way| folder.join(way));
        let home = lead.shard.iter().map(|shard| PathBuf::from(&shard.home));
        beside.chain(home).chain([".".into()]).collect()
    }

    /// A warning if the programs are here, and are not those that played. It is no refusal, since
    /// old shards may be merged on purpose, and this machine may have another `python3`.
    pub fn changed_programs(&self) -> Option<Warning> {
        let mut changed = BTreeSet::new();
        for home in self.homes() {
            let Ok(unlike) = self.lead.0.spec.unlike_files(&home, &Inputs::default()) else {
                continue;
            };
            if unlike.is_empty() {
                return None;
            }
            changed.extend(unlike.iter().filter(|(_, is_here)| **is_here).map(|(name, _)| *name));
        }
        let names: Vec<String> = changed.iter().map(|name| format!("`{name}`")).collect();
        let message = format!(
            "These results are not of the programs that are here now: the games were played with \
             another {}. To judge today's, give --fresh to every shard and to the merge.",
            names.join(", "),
        );
        (!names.is_empty()).then_some(Warning { code: "programs-changed", message })
    }

    pub fn declaration(&self) -> &RunSpec {
        &self.lead.0.spec
    }
}

fn read(folder: &Path) -> Result<Manifest> {
    if Manifest::is_shard(folder) { Manifest::read_shard(folder) } else { Manifest::read(folder) }
}

fn no_shards(folder: &Path) -> Error {
    Error::input(format!("{} holds no shard", folder.display()))
        .help("give the folders that --shard played into, such as results/NAME/HASH")
}

/// Leaves out hidden folders, and shards that were set aside.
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
