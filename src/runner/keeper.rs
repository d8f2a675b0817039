//! Stores each pair that a fold takes, wherever it was played.

use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::error::Result;
use crate::store::{Folder, journal};

pub struct Keeper<'a> {
    pub folder: &'a Folder,
    journal: journal::Writer,
    /// Hears of each pair, by its pairing and that pairing's tally.
    folded: &'a (dyn Fn(usize, &Tally) + Sync),
    /// How many games it has stored.
    pub games: u64,
}

impl<'a> Keeper<'a> {
    pub fn new(
        folder: &'a Folder,
        journal: journal::Writer,
        folded: &'a (dyn Fn(usize, &Tally) + Sync),
    ) -> Self {
        Self { folder, journal, folded, games: 0 }
    }

    pub fn keep(&mut self, record: &PairRecord, tally: &Tally) -> Result<()> {
        self.keep_as(None, record, tally)
    }

    /// Likewise, and quicker if the pair's `line` in another journal is at hand.
    pub fn keep_as(
        &mut self,
        line: Option<&[u8]>,
        record: &PairRecord,
        tally: &Tally,
    ) -> Result<()> {
        self.folder.keep_transcripts(record)?;
        match line {
            Some(line) => self.journal.append_line(line)?,
            None => self.journal.append(record)?,
        }
        self.games += 2;
        (self.folded)(record.pairing, tally);
        Ok(())
    }

    pub fn sync(&mut self) -> Result<()> {
        self.journal.sync()
    }
}
