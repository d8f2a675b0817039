//! Which pairs a shard plays, and where it stores them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::analysis::Tally;
use crate::spec::RunSpec;
use crate::store::{Manifest, SHARDS, Shard, Share};

#[derive(Clone, Debug)]
pub struct Sharding {
    /// Which shard this is, counted from 1.
    pub number: u64,
    /// How many shards the run has.
    pub of: u64,
    /// Play only this many games into each pairing, even if the cap is higher.
    pub until: Option<u64>,
    /// The command line, without the flags that differ between shards.
    pub command: Vec<String>,
}

/// The folder of shard `number` of `of`, in the run folder `out`.
pub fn folder_of(out: &Path, number: u64, of: u64) -> PathBuf {
    out.join(SHARDS).join(format!("{number}-of-{of}"))
}

impl Sharding {
    /// The shard's own folder for `out`. Any number of shards may be given the same `out`.
    pub fn folder(&self, out: &Path) -> PathBuf {
        folder_of(out, self.number, self.of)
    }

    /// The shard's part of its manifest. If the folder has a `stored` manifest, the start time and
    /// the `--fresh` flag are kept from that.
    pub fn describe(&self, spec: &RunSpec, stored: Option<&Manifest>, fresh: bool) -> Shard {
        let stored = stored.and_then(|stored| stored.shard.as_ref());
        let max_pairs = self.until.map_or(u64::MAX, |games| games.div_ceil(spec.games_per_pair()));
        let first_pair = self.number - 1;
        let pairs = Tally::for_spec(spec)
            .iter()
            .map(|tally| first_pair..tally.max_pairs.min(max_pairs))
            .collect();
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;

        Shard {
            share: Share { stride: self.of, pairs },
            began: stored.map_or(now, |shard| shard.began),
            fresh: stored.map_or(fresh, |shard| shard.fresh),
            until: self.until,
            command: self.command.clone(),
            cwd: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned(),
            home: spec.sources.folder.to_string_lossy().into_owned(),
        }
    }
}

/// An empty tally for each pairing. A shard's tallies have no stopping rule, and end once its share
/// has been played.
pub fn tallies(manifest: &Manifest) -> Vec<Tally> {
    let Some(Shard { share, .. }) = &manifest.shard else { return manifest.empty_tallies() };
    let mut spec = manifest.spec.clone();
    spec.stopping_rule = None;
    let mut tallies = Tally::for_spec(&spec);
    for (pairing, tally) in tallies.iter_mut().enumerate() {
        tally.max_pairs = share.count(pairing);
    }
    tallies
}
