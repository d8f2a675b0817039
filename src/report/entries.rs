//! The pairs that make up a run's results, read once for all of its outputs.

use std::path::Path;
use std::sync::mpsc;
use std::thread;

use crate::analysis::{PlayedOpenings, Tally};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::store::{Manifest, journal};

/// Numbers a run's games from 1, in the order of the rows of `games.csv`.
pub struct Numbering {
    /// How many games come before each pairing's, followed by the total.
    before: Vec<u64>,
}

impl Numbering {
    pub fn new(tallies: &[Tally]) -> Self {
        let mut before = vec![0];
        for (pairing, tally) in tallies.iter().enumerate() {
            before.push(before[pairing] + tally.games_played());
        }
        Self { before }
    }

    pub fn total(&self) -> u64 {
        self.before[self.before.len() - 1]
    }

    /// The number of game 0 or 1 of a pair, unless the pair is past its pairing's end.
    pub fn of(&self, record: &PairRecord, game: usize) -> Option<u64> {
        let number =
            self.before[record.pairing] + record.games.len() as u64 * record.pair + game as u64 + 1;
        (number <= self.before[record.pairing + 1]).then_some(number)
    }
}

pub struct Entry {
    pub record: PairRecord,
    /// The number of its first game. The others follow.
    pub number: u64,
    /// False if its inputs are those of an earlier pair.
    pub counted: bool,
}

/// Each pair of the journal that `tallies` includes. Pairings may interleave.
pub fn read(
    folder: &Path,
    manifest: &Manifest,
    tallies: &[Tally],
) -> Result<impl Iterator<Item = Result<Entry>> + use<>> {
    let numbering = Numbering::new(tallies);
    // Repeats need only be looked for where the tally has found some.
    let openings = |(pairing, tally): (usize, &Tally)| {
        (tally.repeated_games() > 0).then(|| PlayedOpenings::new(&manifest.spec, pairing))
    };
    let mut seen: Vec<_> = tallies.iter().enumerate().map(openings).collect();
    let mut entry = move |record: PairRecord| {
        let number = numbering.of(&record, 0)?;
        let counted = seen[record.pairing].as_mut().is_none_or(|seen| seen.admit(&record.opening));
        Some(Entry { record, number, counted })
    };
    let records = journal::Reader::open(folder, manifest)?;
    Ok(records.filter_map(move |record| record.map(&mut entry).transpose()))
}

/// Hands `visit` each entry of [`read`], while another thread reads ahead.
pub fn for_each(
    folder: &Path,
    manifest: &Manifest,
    tallies: &[Tally],
    mut visit: impl FnMut(&Entry) -> Result<()>,
) -> Result<()> {
    const BATCH: usize = 64;
    let mut entries = read(folder, manifest, tallies)?;
    thread::scope(|scope| {
        let (to_visit, batches) = mpsc::sync_channel::<Vec<Result<Entry>>>(4);
        // Memory is freed fastest by the thread that allocated it, so the batches go back.
        let (give_back, visited) = mpsc::channel::<Vec<Result<Entry>>>();
        let read_ahead = move || loop {
            let mut batch = visited.try_recv().unwrap_or_default();
            batch.clear();
            batch.extend(entries.by_ref().take(BATCH));
            if batch.is_empty() || to_visit.send(batch).is_err() {
                break;
            }
        };
        thread::Builder::new()
            .spawn_scoped(scope, read_ahead)
            .map_err(|cause| Error::unreadable(folder, &cause))?;
        for batch in batches {
            batch.iter().try_for_each(|entry| visit(entry.as_ref().map_err(Error::clone)?))?;
            let _ = give_back.send(batch);
        }
        Ok(())
    })
}
