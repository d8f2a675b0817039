//! Folds the pairs of many journals in index order.
//!
//! It first notes where each pair lies, and then fetches them a few megabytes at a time. So it has
//! one file open, whatever the number of journals and the order within each.

use std::collections::BTreeMap;
use std::path::Path;

use super::origin::{self, Origin};
use crate::analysis::Tally;
use crate::cancel::Stop;
use crate::error::{Error, Result};
use crate::play::PairRecord;
use crate::runner::{self, Keeper};
use crate::spec::RunSpec;
use crate::store::journal::{self, Scanner, Spot};
use crate::store::read_transcripts;

/// How many bytes of pairs are fetched at once.
const LOAD: usize = 16 << 20;

/// A pair's line, and which journal has it.
#[derive(Clone, Copy)]
struct Place {
    source: usize,
    spot: Spot,
}

impl Place {
    /// Lines that look alike are alike.
    fn look(&self) -> (u32, u32) {
        (self.spot.length, self.spot.checksum)
    }

    fn key(&self) -> (usize, u64) {
        (self.spot.pairing as usize, self.spot.pair)
    }
}

pub struct Gatherer<'a> {
    declared: &'a RunSpec,
    sources: Vec<Scanner>,
    /// Where each of `sources` comes from.
    origins: Vec<Origin>,
    /// The pairs that are not yet folded. [`Self::settle`] leaves one copy of each, in order.
    held: Vec<Place>,
}

impl<'a> Gatherer<'a> {
    pub fn new(declared: &'a RunSpec) -> Self {
        Self { declared, sources: Vec::new(), origins: Vec::new(), held: Vec::new() }
    }

    /// Adds the journal in `folder`, whose header says `id`, and returns its number.
    pub fn add(&mut self, folder: &Path, id: String, origin: Origin) -> usize {
        self.origins.push(origin);
        self.sources.push(Scanner::new(folder, id, self.declared.pairings.len()));
        self.sources.len() - 1
    }

    /// Notes the pairs that a journal has gained.
    pub fn scan(&mut self, source: usize) -> Result<()> {
        self.sources[source].scan(|spot| self.held.push(Place { source, spot }))
    }

    /// Keeps of each pair the copy in the journal that was added first, whatever its result.
    /// Refuses copies that should be alike and are not, and returns how many others differed.
    pub fn settle(&mut self) -> Result<u64> {
        self.held.sort_unstable_by_key(|place| (place.key(), place.source, place.spot.offset));
        self.check_none_is_outdated()?;
        let mut differing = 0;
        for copies in self.copies() {
            let mut differs = false;
            for &other in &copies[1..] {
                let Some((how, may_differ)) = self.compare(copies[0], other)? else { continue };
                if !may_differ {
                    let both = [copies[0], other].map(|place| self.source(place.source));
                    return Err(origin::disagreement(how, both));
                }
                differs = true;
            }
            differing += u64::from(differs);
        }
        self.held.dedup_by_key(|place| place.key());
        Ok(differing)
    }

    /// The copies of each pair, once they are sorted.
    fn copies(&self) -> impl Iterator<Item = &[Place]> {
        self.held.chunk_by(|one, two| one.key() == two.key())
    }

    /// Refuses every journal that has other games than a later shard that began with `--fresh`.
    fn check_none_is_outdated(&self) -> Result<()> {
        let is_fresh = |place: &Place| self.origins[place.source] == Origin::Fresh;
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
        Err(origin::outdated(self.sources[fresh].folder(), &older))
    }

    /// How two copies of a pair differ, if they do, and whether a forfeit or chance may be why.
    fn compare(&self, one: Place, two: Place) -> Result<Option<(String, bool)>> {
        if one.look() == two.look() {
            return Ok(None);
        }
        let records = [self.read(one)?, self.read(two)?];
        let may_differ = !records.iter().all(|record| self.declared.should_replay(record));
        Ok(runner::difference(self.declared, &records[0], &records[1]).map(|how| (how, may_differ)))
    }

    fn source(&self, source: usize) -> (Origin, &Path) {
        (self.origins[source], self.sources[source].folder())
    }

    /// The settled pairs of `pairing`, from index `first` on, that should replay and are in one of
    /// the journals whose folders are `wanted`.
    pub fn replayable(
        &self,
        pairing: usize,
        first: u64,
        wanted: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = Result<PairRecord>> {
        let rest = &self.held[self.held.partition_point(|place| place.key() < (pairing, first))..];
        let pairs = (rest.iter())
            .take_while(move |place| place.key().0 == pairing)
            .filter(move |place| wanted(self.sources[place.source].folder()))
            .map(|&place| self.read(place));
        journal::only(pairs, |record| self.declared.should_replay(record))
    }

    /// Whether a settled pair is waiting for its turn.
    pub fn holds(&self, pairing: usize, pair: u64) -> bool {
        self.held.binary_search_by_key(&(pairing, pair), Place::key).is_ok()
    }

    /// Folds the settled pairs, until each pairing ends or lacks its next.
    pub fn fold(&mut self, tallies: &mut [Tally], keeper: &mut Keeper, stop: &Stop) -> Result<()> {
        let mut rest = self.held.iter();
        while let load @ [_, ..] = &next_load(&mut rest, tallies)[..] {
            if stop.is_requested() {
                return Err(Error::interrupted());
            }
            let mut lines = &self.fetch(load)?[..];
            for &place in load {
                let line;
                (line, lines) = lines.split_at(place.spot.length as usize);
                let tally = &mut tallies[place.key().0];
                // The journal may have had this pair already, waiting behind a missing one.
                if tally.end.is_none() && place.spot.pair == tally.played {
                    let mut record = self.decode(place, line)?;
                    read_transcripts(self.sources[place.source].folder(), &mut record);
                    keeper.keep(record, Some(line), tally)?;
                }
            }
        }
        self.held.retain(|place| {
            let tally = &tallies[place.key().0];
            tally.end.is_none() && place.spot.pair >= tally.played
        });
        Ok(())
    }

    /// The lines of `places`, one after the other.
    fn fetch(&self, places: &[Place]) -> Result<Vec<u8>> {
        let mut bytes = vec![0; places.iter().map(|place| place.spot.length as usize).sum()];
        let (mut free, mut wanted) = (&mut bytes[..], Vec::with_capacity(places.len()));
        for place in places {
            let line;
            (line, free) = free.split_at_mut(place.spot.length as usize);
            wanted.push((place.source, place.spot.offset, line));
        }
        wanted.sort_unstable_by_key(|&(source, offset, _)| (source, offset));
        for lines in wanted.chunk_by_mut(|one, two| one.0 == two.0) {
            let source = &self.sources[lines[0].0];
            source.fetch(lines.iter_mut().map(|(_, offset, line)| (*offset, &mut **line)))?;
        }
        Ok(bytes)
    }

    fn read(&self, place: Place) -> Result<PairRecord> {
        self.decode(place, &self.fetch(&[place])?)
    }

    fn decode(&self, place: Place, line: &[u8]) -> Result<PairRecord> {
        self.sources[place.source].decode(place.spot, line)
    }
}

/// Takes from `places` those that continue the tallies without a gap, up to [`LOAD`] bytes.
fn next_load<'a>(places: &mut impl Iterator<Item = &'a Place>, tallies: &[Tally]) -> Vec<Place> {
    let mut next: Vec<u64> = tallies.iter().map(|tally| tally.played).collect();
    let (mut load, mut bytes) = (Vec::new(), 0);
    while bytes < LOAD
        && let Some(place) = places.next()
    {
        let (pairing, pair) = place.key();
        if tallies[pairing].end.is_none() && pair == next[pairing] {
            next[pairing] += 1;
            bytes += place.spot.length as usize;
            load.push(*place);
        }
    }
    load
}
