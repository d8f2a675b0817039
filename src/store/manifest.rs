//! `manifest.json`: a run's spec, written before its first game, and where its games came from.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::{FORMAT, SHARDS, Shard, read_json};
use crate::analysis::{Doubts, Tally};
use crate::error::{Error, Result};
use crate::option::{FRESH, OUT};
use crate::spec::{RelativePath, RunSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::file;

pub const NAME: &str = "manifest.json";
pub const SHARD_NAME: &str = "shard.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    /// The version of rungs that wrote it.
    pub rungs: String,
    /// The digest of the spec.
    pub id: String,
    /// The digest of the executable that played every stored game, or confirmed it by replay.
    pub build: Option<String>,
    /// Other bars or SPRTs that were applied to some of the same games before this run's was
    /// chosen.
    pub earlier_bars: Vec<StoppingRule>,
    /// For each player, and for the driver, the number of forfeits and restarts in games that were
    /// later replayed and replaced.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub retried: BTreeMap<String, u64>,
    /// The ladder file's folder, relative to the run folder. Paths of programs are resolved from
    /// it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ladder_folder: Option<String>,
    /// Set if the folder holds only a share of the pairs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(flatten, with = "crate::spec::stored::whole")]
    pub spec: RunSpec,
    #[serde(flatten)]
    pub doubts: Doubts,
}

impl Manifest {
    /// The manifest of a run of `spec` in `folder`.
    pub fn new(spec: &RunSpec, folder: &Path, earlier_bars: Vec<StoppingRule>) -> Self {
        let has_program = (0..spec.pairings.len()).any(|pairing| spec.has_program(pairing));
        let has_paths = has_program || spec.adjudication.tb.is_some() || !spec.review.is_empty();
        let relative =
            if has_paths { RelativePath::between(folder, &spec.sources.folder).ok() } else { None };
        Self {
            format: FORMAT,
            rungs: env!("CARGO_PKG_VERSION").to_owned(),
            id: spec.id(),
            build: this_build(),
            earlier_bars,
            retried: BTreeMap::new(),
            ladder_folder: relative.map(|relative| relative.join("")),
            shard: None,
            spec: spec.clone(),
            doubts: Doubts::default(),
        }
    }

    /// An empty tally for each pairing of the whole run.
    pub fn empty_tallies(&self) -> Vec<Tally> {
        Tally::for_run(&self.spec, &self.doubts)
    }

    /// Whether `folder` has a run's manifest, even one that cannot be read.
    pub fn exists(folder: &Path) -> bool {
        fs::symlink_metadata(folder.join(NAME)).is_ok()
    }

    /// Fails unless the folder holds a run.
    pub fn require(folder: &Path) -> Result<()> {
        if Self::exists(folder) {
            return Ok(());
        }
        if Self::is_shard(folder) || folder.join(SHARDS).is_dir() {
            return Err(Error::input(format!(
                "{} holds shards that have not been merged into a run",
                folder.display()
            ))
            .help(format!("`rungs merge DIR... {OUT} DIR` merges them")));
        }
        Err(Error::input(format!("{} is not a run folder: it has no {NAME}", folder.display()))
            .help("give the folder that `rungs run` named, such as results/NAME/HASH"))
    }

    pub fn read(folder: &Path) -> Result<Self> {
        Self::require(folder)?;
        Self::read_file(folder, NAME)
    }

    pub fn is_shard(folder: &Path) -> bool {
        folder.join(SHARD_NAME).exists()
    }

    pub fn read_shard(folder: &Path) -> Result<Self> {
        Self::read_file(folder, SHARD_NAME)
    }

    fn read_file(folder: &Path, name: &str) -> Result<Self> {
        let help =
            &format!("restore the file, or run with {FRESH} to set the run aside and play again");
        let path = folder.join(name);
        let manifest: Self = read_json(&path, "manifest", help)?;
        let problem = if !manifest.is_intact() {
            "the settings in this file were edited after the run began"
        } else if manifest.file_name() != name {
            "a shard's manifest must be named shard.json, and a run's manifest.json"
        } else {
            return Ok(manifest);
        };
        Err(Error::input(problem).context(path.display()).help(help))
    }

    /// Whether the manifest is consistent: its spec matches its digest, and its indices are in
    /// range.
    pub fn is_intact(&self) -> bool {
        let spec = &self.spec;
        spec.id() == self.id
            && spec.pairings.iter().all(|pairing| pairing.a.max(pairing.b) < spec.players.len())
            && spec.max_games >= spec.games_per_pair()
            && self.shard.as_ref().is_none_or(|shard| shard.share.fits(spec.pairings.len()))
    }

    /// Whether the running executable is known to be the one that played the run's games.
    pub fn is_of_this_build(&self) -> bool {
        self.build.is_some() && self.build == this_build()
    }

    /// The name of the manifest's file. A shard's differs, so that its folder is never mistaken for
    /// a run's.
    pub(super) fn file_name(&self) -> &'static str {
        if self.shard.is_some() { SHARD_NAME } else { NAME }
    }

    /// The id in the header of its journal.
    pub fn journal_id(&self) -> String {
        if self.shard.is_some() { self.shard_journal_id() } else { self.id.clone() }
    }

    /// The id in the header of the journal of any shard of this run.
    pub fn shard_journal_id(&self) -> String {
        format!("shard of {}", self.id)
    }
}

/// The digest of the running executable. It identifies the code of the built-in bots.
pub fn this_build() -> Option<String> {
    static BUILD: OnceLock<Option<String>> = OnceLock::new();
    // On Linux, `/proc/self/exe` is the running code even if a newer build has replaced the file.
    let digest = || {
        file::digest(Path::new("/proc/self/exe"))
            .or_else(|_| file::digest(&std::env::current_exe()?))
    };
    BUILD.get_or_init(|| digest().ok()).clone()
}
