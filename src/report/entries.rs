//! The pairs that make up a run's results, read once for all of its outputs.

use std::path::Path;

use rayon::ThreadPoolBuilder;

use crate::analysis::{PlayedOpenings, Tally};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::store::{Manifest, journal};

/// How many pairs are read ahead while the ones before them are visited.
const BATCH_SIZE: usize = 256;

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

    /// The number of a pair's `game`, which is counted from 0, unless the pair is past its pairing's end.
    pub fn of(&self, record: &PairRecord, game: usize) -> Option<u64> {
        let earlier_in_pairing = record.games.len() as u64 * record.pair + game as u64;
        let number = self.before[record.pairing] + earlier_in_pairing + 1;
        (number <= self.before[record.pairing + 1]).then_some(number)
    }
}

/// A pair of the results.
pub struct Entry {
    pub record: PairRecord,
    /// The number of its first game. The others follow.
    pub number: u64,
    /// False if the pair repeats the opening of an earlier one, and so is left out of the statistics.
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
    let openings_to_track = |(pairing, tally): (usize, &Tally)| {
        (tally.repeated_games() > 0).then(|| PlayedOpenings::new(&manifest.spec, pairing))
    };
    let mut seen: Vec<_> = tallies.iter().enumerate().map(openings_to_track).collect();

    // A pair past the end of its pairing has no entry.
    let mut entry = move |record: PairRecord| {
        let number = numbering.of(&record, 0)?;
        let counted = seen[record.pairing].as_mut().is_none_or(|seen| seen.admit(&record.opening));
        Some(Entry { record, number, counted })
    };
    let records = journal::Reader::open(folder, manifest)?;
    Ok(records.filter_map(move |record| record.map(&mut entry).transpose()))
}

/// Hands `visit` each entry of [`read`], while another thread reads ahead.
pub fn visit_all(
    folder: &Path,
    manifest: &Manifest,
    tallies: &[Tally],
    mut visit: impl FnMut(&Entry) -> Result<()>,
) -> Result<()> {
    let mut entries = read(folder, manifest, tallies)?;
    let Ok(pool) = ThreadPoolBuilder::new().num_threads(1).build() else {
        // The system grants no thread, so this one does the reading too.
        for entry in entries {
            visit(&entry?)?;
        }
        return Ok(());
    };

    let mut current: Vec<Result<Entry>> = entries.by_ref().take(BATCH_SIZE).collect();
    let mut next = Vec::new();
    while !current.is_empty() {
        pool.in_place_scope(|scope| -> Result<()> {
            scope.spawn(|_| {
                // Memory is freed fastest by the thread that allocated it.
                next.clear();
                next.extend(entries.by_ref().take(BATCH_SIZE));
            });
            for entry in &current {
                visit(entry.as_ref().map_err(Error::clone)?)?;
            }
            Ok(())
        })?;
        std::mem::swap(&mut current, &mut next);
    }
    Ok(())
}
