//! The ledger of a history's folder: the batches that have been played, and the commits that could not.
//!
//! It names commits by their ids. So it stays true when a range grows, moves or is rebased.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::option::{FRESH, OUT};
use crate::seed::{SEED_MASK, fingerprint};
use crate::spec::Seating;
use crate::store::{FORMAT, Folder, read_json};

pub const LEDGER_JSON: &str = "ledger.json";

#[derive(Serialize, Deserialize)]
pub struct BatchLedger {
    format: u64,
    /// What the user gave that decides the games, by a name that a message can use.
    settings: BTreeMap<String, Value>,
    /// A digest of the game's rules, openings and adjudication, once a batch has been played.
    pub conditions: Option<String>,
    /// Why each commit that could not be built or started could not, by its id.
    pub failures: BTreeMap<String, String>,
    /// In the order that they were played.
    pub batches: Vec<StoredBatch>,
}

/// Which games a batch is.
#[derive(Clone, Serialize, Deserialize)]
pub struct BatchKey {
    /// The ids of the two commits.
    pub older: String,
    pub newer: String,
    /// How many pairs the two had played before.
    pub earlier_pairs: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredBatch {
    #[serde(flatten)]
    pub key: BatchKey,
    /// The hash of its run, which covers the two programs.
    pub run: String,
    /// Whether a search for a drop played it.
    pub is_of_search: bool,
    pub games: u32,
    pub forfeits_of_older: u32,
    pub forfeits_of_newer: u32,
    pub pairs: Vec<StoredPair>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct StoredPair {
    /// The newer commit's, from 0 to 1.
    pub score: f64,
    /// Whether the two commits made the same moves.
    pub mirrored: bool,
    /// A digest of the opening and the moves, unless a driver gave none.
    pub moves: Option<u64>,
}

impl StoredPair {
    pub fn of(record: &PairRecord, seating: Seating) -> Self {
        let moves = record.games.iter().map(|game| game.moves.as_str());
        let digest = fingerprint(moves.chain([record.opening.as_str()])) & SEED_MASK;
        Self {
            score: record.sample(seating).score,
            mirrored: record.is_mirrored(),
            moves: record.has_moves().then_some(digest),
        }
    }
}

impl BatchLedger {
    /// Reads the ledger of `folder`, or begins one there. Refuses one of other `settings`.
    pub fn open(folder: &Folder, settings: BTreeMap<String, Value>) -> Result<Self> {
        let path = folder.path().join(LEDGER_JSON);
        let help = format!("choose another folder with {OUT}, or add {FRESH} to set it aside");
        let refusal = |holds: &str| {
            Error::input(format!("{} holds {holds}", folder.path().display())).help(&help)
        };
        if !path.exists() {
            if folder.stored_run()?.is_some() {
                return Err(refusal("a run, and not a history"));
            }
            let ledger = Self {
                format: FORMAT,
                settings,
                conditions: None,
                failures: BTreeMap::new(),
                batches: Vec::new(),
            };
            ledger.write(folder)?;
            return Ok(ledger);
        }

        let mut ledger: Self = read_json(&path, "ledger", &help)?;
        if !ledger.has_valid_scores() {
            return Err(refusal("a damaged ledger, with a score that is not from 0 to 1"));
        }
        let differs = |(name, value): &(&String, &Value)| ledger.settings.get(*name) != Some(value);
        if let Some((name, _)) = settings.iter().find(differs) {
            if !ledger.batches.is_empty() {
                return Err(refusal(&format!("a history that differs in its {name}")));
            }
            ledger.settings = settings;
        }
        // Without a game, a failure may well have been that of a mistyped command.
        if ledger.batches.is_empty() {
            ledger.failures.clear();
        }
        Ok(ledger)
    }

    fn has_valid_scores(&self) -> bool {
        let mut pairs = self.batches.iter().flat_map(|batch| &batch.pairs);
        pairs.all(|pair| (0.0..=1.0).contains(&pair.score))
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        folder.replace(LEDGER_JSON, |out| Ok(serde_json::to_writer(out, self)?))
    }

    /// The key of the next batch of two commits.
    pub fn next_key(&self, older: &str, newer: &str) -> BatchKey {
        let is_theirs = |batch: &&StoredBatch| batch.key.older == older && batch.key.newer == newer;
        let earlier = self.batches.iter().filter(is_theirs).map(|batch| batch.pairs.len() as u64);
        BatchKey { older: older.to_owned(), newer: newer.to_owned(), earlier_pairs: earlier.sum() }
    }

    /// Forgets the commits that failed, and every match that has a forfeit.
    pub fn forget_faults(&mut self) {
        let commits = |batch: &StoredBatch| [batch.key.older.clone(), batch.key.newer.clone()];
        let has_forfeit =
            |batch: &&StoredBatch| batch.forfeits_of_older > 0 || batch.forfeits_of_newer > 0;
        let faulty: BTreeSet<_> = self.batches.iter().filter(has_forfeit).map(commits).collect();
        self.batches.retain(|batch| !faulty.contains(&commits(batch)));
        self.failures.clear();
    }
}
