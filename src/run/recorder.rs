//! Stores each pair as soon as it is finished, wherever it was played, and adds the pairs to their
//! tallies in index order.

use std::collections::{BTreeMap, HashSet};

use super::{Event, Observer};
use crate::analysis::Tally;
use crate::arena::{GameRecord, PairRecord};
use crate::error::Result;
use crate::store::{Folder, HalfPairs, journal};

/// Takes the finished pairs of one run, in any order.
pub struct Recorder<'a> {
    store: Store<'a>,
    observe: Observer<'a>,
    /// The finished first games of pairs that a stop cut short.
    pub half_pairs: HalfPairs,
    /// How many new games have been added to the tallies.
    pub games: u64,
    /// The new pairs that are not in a tally yet. Other pairs that wait were stored before a resume.
    new_pairs: HashSet<(usize, u64)>,
    /// The last pair of the first pairing to end.
    pub deciding_pair: Option<PairRecord>,
    /// Each pair that has been added to a tally. `None` if the pairs are not to be kept.
    pub collected: Option<Vec<PairRecord>>,
}

/// Where pairs wait until those before them have been played.
enum Store<'a> {
    Folder(&'a Folder, Box<journal::Writer>),
    /// By pairing and index. Pairs are dropped once they are in a tally.
    Memory(BTreeMap<(usize, u64), PairRecord>),
}

impl<'a> Recorder<'a> {
    pub fn new(folder: &'a Folder, journal: journal::Writer, observe: Observer<'a>) -> Self {
        Self { store: Store::Folder(folder, Box::new(journal)), ..Self::in_memory(observe) }
    }

    pub fn in_memory(observe: Observer<'a>) -> Self {
        Self {
            store: Store::Memory(BTreeMap::new()),
            observe,
            half_pairs: HalfPairs::new(),
            games: 0,
            new_pairs: HashSet::new(),
            deciding_pair: None,
            collected: None,
        }
    }

    pub fn has_folder(&self) -> bool {
        matches!(self.store, Store::Folder(..))
    }

    /// Whether a pair is stored, and waits for one before it.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        match &self.store {
            Store::Folder(_, journal) => journal.holds(pairing, pair),
            Store::Memory(waiting) => waiting.contains_key(&(pairing, pair)),
        }
    }

    /// Stores a new pair, and adds to `tally` every pair that no longer waits for an earlier one.
    /// `line` is the pair's line in another journal, if there is one, which saves serializing it.
    pub fn record(
        &mut self,
        record: PairRecord,
        line: Option<&[u8]>,
        tally: &mut Tally,
    ) -> Result<()> {
        let key = record.key();
        let pairing = record.pairing;
        self.half_pairs.remove(&key);
        self.new_pairs.insert(key);
        let mut next = match &mut self.store {
            Store::Folder(folder, journal) => {
                folder.write_transcripts(key, &record.games)?;
                journal.append(record, line)?
            }
            Store::Memory(waiting) => {
                waiting.insert(key, record);
                waiting.remove(&(pairing, tally.played))
            }
        };

        while let Some(record) = next {
            tally.add(&record);
            let is_new = self.new_pairs.remove(&record.key());
            if is_new {
                self.games += record.games.len() as u64;
            }
            if let Some(collected) = &mut self.collected {
                collected.push(record.clone());
            }
            (self.observe)(Event::Folded { pairing, tally });
            if tally.end.is_some() {
                self.deciding_pair.get_or_insert(record);
                break;
            }
            next = match &mut self.store {
                Store::Folder(_, journal) => journal.take_next(pairing)?,
                Store::Memory(waiting) => waiting.remove(&(pairing, tally.played)),
            };
        }
        Ok(())
    }

    /// Stores the first game of a pair whose second was cut short.
    pub fn record_half(&mut self, pair: (usize, u64), game: GameRecord) -> Result<()> {
        if let Store::Folder(folder, journal) = &mut self.store {
            journal.flush()?;
            folder.write_transcripts(pair, std::slice::from_ref(&game))?;
            self.half_pairs.insert(pair, game);
        }
        Ok(())
    }

    /// Writes the buffered pairs if it is time to, and fails if one of the run's files has changed.
    pub fn flush_if_due(&mut self) -> Result<()> {
        let Store::Folder(_, journal) = &mut self.store else { return Ok(()) };
        journal.flush_if_due()
    }

    /// Writes the buffered pairs through to the disk at once, and then the half pairs.
    pub fn sync(&mut self) -> Result<()> {
        let Store::Folder(folder, journal) = &mut self.store else { return Ok(()) };
        journal.sync()?;
        folder.write_half_pairs(&self.half_pairs)
    }
}
