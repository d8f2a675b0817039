//! `--shard I/N`: which pairs it plays, and where it keeps them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::analysis::Tally;
use crate::spec::Contest;
use crate::store::{Manifest, SHARDS, Shard, Share};

#[derive(Clone, Debug)]
pub struct Sharding {
    /// Counted from 1.
    pub number: u64,
    pub of: u64,
    /// The games of each pairing to stop at, short of the cap.
    pub until: Option<u64>,
    /// The command line, less the flags that tell one shard from another.
    pub command: Vec<String>,
}

/// The folder of shard `number` of `of`, in the run folder `out`.
pub(super) fn folder_of(out: &Path, number: u64, of: u64) -> PathBuf {
    out.join(SHARDS).join(format!("{number}-of-{of}"))
}

impl Sharding {
    /// Each shard has a folder of its own, so any number of them may be given the same `out`.
    pub fn folder(&self, out: &Path) -> PathBuf {
        folder_of(out, self.number, self.of)
    }

    /// What its manifest says of it, given the one that its folder holds already.
    pub fn describe(&self, contest: &Contest, stored: Option<&Manifest>, fresh: bool) -> Shard {
        let stored = stored.and_then(|stored| stored.shard.as_ref());
        let end = self.until.map_or(u64::MAX, |games| games.div_ceil(2));
        let range = |tally: &Tally| self.number - 1..tally.cap.min(end);
        let pairs = Tally::for_spec(&contest.spec).iter().map(range).collect();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        Shard {
            share: Share { stride: self.of, pairs },
            began: stored.map_or(now, |shard| shard.began),
            fresh: stored.map_or(fresh, |shard| shard.fresh),
            until: self.until,
            command: self.command.clone(),
            cwd: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
            home: contest.folder.to_string_lossy().into_owned(),
        }
    }
}

/// An empty tally for each pairing. Those of a shard judge nothing: they end with its share.
pub fn tallies(manifest: &Manifest) -> Vec<Tally> {
    let Some(Shard { share, .. }) = &manifest.shard else { return Tally::for_spec(&manifest.spec) };
    let mut spec = manifest.spec.clone();
    spec.stopping_rule = None;
    let mut tallies = Tally::for_spec(&spec);
    for (pairing, tally) in tallies.iter_mut().enumerate() {
        tally.cap = share.count(pairing);
    }
    tallies
}
