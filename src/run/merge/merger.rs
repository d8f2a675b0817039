//! Merges the pairs of many journals, and adds them to the tallies in index order.
//!
//! It first indexes where each pair is, and then reads them in batches of a few megabytes. So only
//! one file is open at a time, however many journals there are and however each is ordered.

use std::collections::BTreeMap;
use std::path::Path;

use super::journal_kind::{self, JournalKind, JournalSource};
use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::cancel::Stop;
use crate::error::{Error, Result};
use crate::run::recorder::Recorder;
use crate::spec::RunSpec;
use crate::store::journal::{self, IndexEntry, Scanner};
use crate::store::read_transcripts;

/// How many bytes of journal lines are read in one batch.
const BATCH_BYTES: usize = 16 << 20;

/// One journal's copy of a pair: the journal's index, and the line within it.
#[derive(Clone, Copy)]
struct PairCopy {
    source: usize,
    entry: IndexEntry,
}

impl PairCopy {
    /// Whether both lines have the same length and checksum, and so are assumed to be identical.
    fn has_same_line(&self, other: &Self) -> bool {
        self.entry.length == other.entry.length && self.entry.checksum == other.entry.checksum
    }

    fn pairing(&self) -> usize {
        self.entry.pairing as usize
    }

    /// The pairing and the pair's index, which all copies of a pair share.
    fn key(&self) -> (usize, u64) {
        (self.pairing(), self.entry.pair)
    }

    /// The length of the line in bytes.
    fn length(&self) -> usize {
        self.entry.length as usize
    }
}

/// How two copies of a pair differ.
struct CopyDifference {
    description: String,
    /// Whether a forfeit or a nondeterministic player could explain the difference.
    is_allowed: bool,
}

/// A line that is to be read from a journal into `buffer`.
struct WantedLine<'a> {
    source: usize,
    offset: u64,
    buffer: &'a mut [u8],
}

pub struct JournalMerger<'a> {
    spec: &'a RunSpec,
    sources: Vec<Scanner>,
    /// The kind of each journal in `sources`.
    kinds: Vec<JournalKind>,
    /// The pairs that are not in the tallies yet. [`Self::deduplicate`] sorts them, and leaves one
    /// copy of each.
    pending: Vec<PairCopy>,
}

impl<'a> JournalMerger<'a> {
    pub fn new(spec: &'a RunSpec) -> Self {
        Self { spec, sources: Vec::new(), kinds: Vec::new(), pending: Vec::new() }
    }

    /// Adds the journal in `folder`, whose header must have `id`, and returns its index.
    pub fn add(&mut self, folder: &Path, id: String, kind: JournalKind) -> usize {
        self.kinds.push(kind);
        self.sources.push(Scanner::new(folder, id, self.spec.pairings.len()));
        self.sources.len() - 1
    }

    /// Indexes the pairs that were appended to a journal since its last scan.
    pub fn scan(&mut self, source: usize) -> Result<()> {
        self.sources[source].scan(|entry| self.pending.push(PairCopy { source, entry }))
    }

    /// Keeps one copy of each pair: that in the journal that was added first, whatever its result.
    /// Fails if copies differ although the pair should be reproducible. Otherwise returns the
    /// number of pairs whose copies differed.
    pub fn deduplicate(&mut self) -> Result<u64> {
        self.pending.sort_unstable_by_key(|copy| (copy.key(), copy.source, copy.entry.offset));
        self.check_none_is_outdated()?;
        let mut differing = 0;
        for copies in self.copies() {
            let mut differs = false;
            for &other in &copies[1..] {
                let Some(difference) = self.compare(copies[0], other)? else { continue };
                if !difference.is_allowed {
                    let both = [copies[0], other].map(|copy| self.source(copy.source));
                    return Err(journal_kind::disagreement(difference.description, both));
                }
                differs = true;
            }
            differing += u64::from(differs);
        }
        self.pending.dedup_by_key(|copy| copy.key());
        Ok(differing)
    }

    /// Groups `pending` by pair. It must already be sorted.
    fn copies(&self) -> impl Iterator<Item = &[PairCopy]> {
        self.pending.chunk_by(|one, two| one.key() == two.key())
    }

    /// Fails if a journal's copy of a pair differs from that of a later shard started with
    /// `--fresh`.
    fn check_none_is_outdated(&self) -> Result<()> {
        let is_fresh = |copy: &PairCopy| self.kinds[copy.source] == JournalKind::FreshShard;
        // For each outdated journal, the fresh one that showed it to be so.
        let mut outdated_by = BTreeMap::new();
        for copies in self.copies() {
            let Some(fresh) = copies.iter().rposition(is_fresh) else { continue };
            for &older in &copies[..fresh] {
                if !outdated_by.contains_key(&older.source)
                    && self.compare(older, copies[fresh])?.is_some()
                {
                    outdated_by.insert(older.source, copies[fresh].source);
                }
            }
        }
        let Some(&fresh) = outdated_by.values().max() else { return Ok(()) };
        let older: Vec<_> = outdated_by.keys().map(|&source| self.source(source)).collect();
        Err(journal_kind::outdated(self.sources[fresh].folder(), &older))
    }

    /// How two copies of a pair differ, if they do.
    fn compare(&self, one: PairCopy, two: PairCopy) -> Result<Option<CopyDifference>> {
        if one.has_same_line(&two) {
            return Ok(None);
        }
        let one = self.read(one)?;
        let two = self.read(two)?;
        let is_allowed = !self.spec.should_replay(&one) || !self.spec.should_replay(&two);
        let description = crate::run::difference(self.spec, &one, &two);
        Ok(description.map(|description| CopyDifference { description, is_allowed }))
    }

    fn source(&self, source: usize) -> JournalSource<'_> {
        JournalSource { kind: self.kinds[source], folder: self.sources[source].folder() }
    }

    /// The pending pairs of `pairing`, from index `first` on, that should be reproducible and come
    /// from a journal whose folder is `wanted`. Call [`Self::deduplicate`] first.
    pub fn replayable(
        &self,
        pairing: usize,
        first: u64,
        wanted: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = Result<PairRecord>> {
        let start = self.pending.partition_point(|copy| copy.key() < (pairing, first));
        let pairs = self.pending[start..]
            .iter()
            .take_while(move |copy| copy.pairing() == pairing)
            .filter(move |copy| wanted(self.sources[copy.source].folder()))
            .map(|&copy| self.read(copy));
        journal::filter_ok(pairs, |record| self.spec.should_replay(record))
    }

    /// Whether a pair has been found but is not in the tallies yet. Call [`Self::deduplicate`]
    /// first.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        self.pending.binary_search_by_key(&(pairing, pair), PairCopy::key).is_ok()
    }

    /// Stores the pending pairs and adds them to the tallies, until each pairing either ends or
    /// reaches a missing pair. Call [`Self::deduplicate`] first.
    pub fn fold(
        &mut self,
        tallies: &mut [Tally],
        recorder: &mut Recorder,
        stop: &Stop,
    ) -> Result<()> {
        let mut rest = self.pending.iter();
        loop {
            let batch = next_batch(&mut rest, tallies);
            if batch.is_empty() {
                break;
            }
            if stop.is_requested() {
                return Err(Error::interrupted());
            }

            let lines = self.fetch(&batch)?;
            let mut start = 0;
            for copy in batch {
                let line = &lines[start..start + copy.length()];
                start += copy.length();
                let tally = &mut tallies[copy.pairing()];
                // The destination journal may already have had this pair, stored after a gap.
                if tally.end.is_none() && copy.entry.pair == tally.played {
                    let mut record = self.decode(copy, line)?;
                    read_transcripts(self.sources[copy.source].folder(), &mut record);
                    recorder.record(record, Some(line), tally)?;
                }
            }
        }

        self.pending.retain(|copy| {
            let tally = &tallies[copy.pairing()];
            tally.end.is_none() && copy.entry.pair >= tally.played
        });
        Ok(())
    }

    /// Reads the lines of `copies`, concatenated in that order.
    fn fetch(&self, copies: &[PairCopy]) -> Result<Vec<u8>> {
        let mut bytes = vec![0; copies.iter().map(PairCopy::length).sum()];
        let mut unassigned = &mut bytes[..];
        let mut wanted = Vec::with_capacity(copies.len());
        for copy in copies {
            let (buffer, rest) = unassigned.split_at_mut(copy.length());
            unassigned = rest;
            wanted.push(WantedLine { source: copy.source, offset: copy.entry.offset, buffer });
        }

        // Each journal is opened once, and read from front to back.
        wanted.sort_unstable_by_key(|line| (line.source, line.offset));
        for lines in wanted.chunk_by_mut(|one, two| one.source == two.source) {
            let source = &self.sources[lines[0].source];
            source.fetch(lines.iter_mut().map(|line| (line.offset, &mut *line.buffer)))?;
        }
        Ok(bytes)
    }

    fn read(&self, copy: PairCopy) -> Result<PairRecord> {
        self.decode(copy, &self.fetch(&[copy])?)
    }

    fn decode(&self, copy: PairCopy, line: &[u8]) -> Result<PairRecord> {
        self.sources[copy.source].decode(copy.entry, line)
    }
}

/// Takes from `copies` those that continue the tallies without a gap, up to [`BATCH_BYTES`].
fn next_batch<'a>(
    copies: &mut impl Iterator<Item = &'a PairCopy>,
    tallies: &[Tally],
) -> Vec<PairCopy> {
    let mut next: Vec<u64> = tallies.iter().map(|tally| tally.played).collect();
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(copy) = copies.next()
    {
        let (pairing, pair) = copy.key();
        if tallies[pairing].end.is_none() && pair == next[pairing] {
            next[pairing] += 1;
            bytes += copy.length();
            batch.push(*copy);
        }
    }
    batch
}
