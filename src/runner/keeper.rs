//! Stores each pair as soon as it is finished, wherever it was played, and adds the pairs to their
//! tallies in index order.

use std::collections::HashSet;

use crate::analysis::Tally;
use crate::error::Result;
use crate::play::{GameRecord, PairRecord};
use crate::store::{Folder, HalfPairs, journal};

pub struct Keeper<'a> {
    pub folder: &'a Folder,
    journal: journal::Writer,
    /// The finished first games of pairs that a stop cut short.
    pub half_pairs: HalfPairs,
    /// Is told of each pair that is added to a tally, by its pairing and that tally.
    folded: &'a (dyn Fn(usize, &Tally) + Sync),
    /// How many new games it has added to the tallies.
    pub games: u64,
    /// The new pairs that are not in a tally yet. Other pairs that wait were stored before a resume.
    new_pairs: HashSet<(usize, u64)>,
    /// The last pair of the first pairing to end.
    pub deciding_pair: Option<PairRecord>,
}

impl<'a> Keeper<'a> {
    pub fn new(
        folder: &'a Folder,
        journal: journal::Writer,
        folded: &'a (dyn Fn(usize, &Tally) + Sync),
    ) -> Self {
        let (half_pairs, new_pairs) = (HalfPairs::new(), HashSet::new());
        Self { folder, journal, half_pairs, folded, games: 0, new_pairs, deciding_pair: None }
    }

    /// Whether a pair is stored, and waits for one before it.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        self.journal.holds(pairing, pair)
    }

    /// Stores a new pair, and adds to its `tally` every pair whose turn has now come. That is
    /// quicker if the pair's `line` in another journal is at hand.
    pub fn keep(
        &mut self,
        record: PairRecord,
        line: Option<&[u8]>,
        tally: &mut Tally,
    ) -> Result<()> {
        self.folder.write_transcripts(record.key(), &record.games)?;
        self.half_pairs.remove(&record.key());
        self.new_pairs.insert(record.key());
        let mut next = self.journal.append(record, line)?;
        while let Some(record) = next {
            tally.add(&record);
            self.games += 2 * u64::from(self.new_pairs.remove(&record.key()));
            (self.folded)(record.pairing, tally);
            if tally.end.is_some() {
                self.deciding_pair.get_or_insert(record);
                break;
            }
            next = self.journal.take_next(record.pairing)?;
        }
        Ok(())
    }

    /// Stores the first game of a pair whose second was cut short.
    pub fn keep_half(&mut self, pair: (usize, u64), game: GameRecord) -> Result<()> {
        self.journal.flush()?;
        self.folder.write_transcripts(pair, std::slice::from_ref(&game))?;
        self.half_pairs.insert(pair, game);
        Ok(())
    }

    /// Writes the pairs that are still in memory, and fails if one of the run's files has changed.
    pub fn flush_if_due(&mut self) -> Result<()> {
        self.journal.flush_if_due()
    }

    /// As [`Self::flush_if_due`], but at once and through to the disk, with the half pairs.
    pub fn sync(&mut self) -> Result<()> {
        self.journal.sync()?;
        self.folder.write_half_pairs(&self.half_pairs)
    }
}
