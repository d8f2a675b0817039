//! A part of a run's pairs, which one process plays into a folder of its own.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Where the shards of a run go, inside its folder.
pub const SHARDS: &str = "shards";

/// Every `stride`-th pair of a range, in each pairing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub stride: u64,
    pub pairs: Vec<Range<u64>>,
}

impl Share {
    /// How many pairs it has of a pairing.
    pub fn count(&self, pairing: usize) -> u64 {
        let Range { start, end } = self.pairs[pairing];
        end.saturating_sub(start).div_ceil(self.stride)
    }

    pub fn total(&self) -> u64 {
        (0..self.pairs.len()).map(|pairing| self.count(pairing)).sum()
    }

    /// The index of its `nth` pair of a pairing.
    pub fn pair(&self, pairing: usize, nth: u64) -> u64 {
        self.pairs[pairing].start.saturating_add(nth.saturating_mul(self.stride))
    }

    /// Whether a stored share can be one of a plan with so many pairings.
    pub fn fits(&self, pairings: usize) -> bool {
        self.stride > 0 && self.pairs.len() == pairings
    }
}

/// What the manifest of a shard has beyond that of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    #[serde(flatten)]
    pub share: Share,
    /// When it first ran, in milliseconds since 1970. Of two copies of a pair, the earlier counts.
    pub began: u64,
    /// Whether it began with `--fresh`. Then no earlier copy may count in place of its own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fresh: bool,
    /// The games of each pairing that it stops at, short of the cap.
    pub until: Option<u64>,
    /// The command line, less the flags that tell one shard from another.
    pub command: Vec<String>,
    /// The folder that the command ran in.
    pub cwd: String,
    /// The folder that its programs were found from.
    pub home: String,
}
