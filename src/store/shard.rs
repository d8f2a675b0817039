//! A part of a run's pairs, which one process plays into a folder of its own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The subfolder of a run folder that holds its shards.
pub const SHARDS: &str = "shards";

/// The pairs assigned to a shard or a Slurm task: for each pairing, every `stride`-th index of a
/// range.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub stride: u64,
    pub pairs: Vec<Range<u64>>,
}

impl Share {
    /// How many pairs of a pairing are in this share.
    pub fn count(&self, pairing: usize) -> u64 {
        let Range { start, end } = self.pairs[pairing];
        end.saturating_sub(start).div_ceil(self.stride)
    }

    /// How many pairs of all pairings are in this share.
    pub fn total(&self) -> u64 {
        (0..self.pairs.len()).map(|pairing| self.count(pairing)).sum()
    }

    /// The index of this share's `nth` pair of a pairing.
    pub fn pair(&self, pairing: usize, nth: u64) -> u64 {
        self.pairs[pairing].start.saturating_add(nth.saturating_mul(self.stride))
    }

    /// The indices of this share's pairs of a pairing.
    pub fn pairs_of(&self, pairing: usize) -> impl Iterator<Item = u64> {
        (0..self.count(pairing)).map(move |nth| self.pair(pairing, nth))
    }

    /// Whether a share read from a file is valid for a run with this many pairings.
    pub fn fits(&self, pairings: usize) -> bool {
        self.stride > 0 && self.pairs.len() == pairings
    }
}

/// The fields that a shard's manifest has in addition to those of a run's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    #[serde(flatten)]
    pub share: Share,
    /// When the shard first ran, in milliseconds since 1970. If two shards have the same pair, the earlier
    /// shard's copy is used.
    pub began: u64,
    /// Whether the shard was started with `--fresh`. If so, a merge refuses earlier copies of its pairs
    /// that differ from its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fresh: bool,
    /// The value of `--until`: it plays only this many games into each pairing, even if the cap is
    /// higher.
    pub until: Option<u64>,
    /// The command line, without the flags that differ between shards.
    pub command: Vec<String>,
    /// The folder that the command ran in.
    pub cwd: String,
    /// The folder that the paths of its programs were resolved from.
    pub home: String,
}
