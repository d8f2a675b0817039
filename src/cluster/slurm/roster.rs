//! The jobs of the wave under way, and what each task still owes.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::desk;
use super::order::Order;
use crate::analysis::Tally;
use crate::cluster::{Gatherer, Origin};
use crate::error::Result;
use crate::play::PairRecord;
use crate::store::{Manifest, Share};

pub struct Job {
    pub folder: PathBuf,
    pub name: String,
    /// The number within the wave of each of its tasks.
    pub numbers: Vec<usize>,
    /// What `sbatch` said, if it refused.
    pub refusal: Option<String>,
}

pub struct Task {
    /// The pairs that it has yet to deliver.
    pub owed: Share,
    /// Its latest job, and its place in that job's array.
    pub job: usize,
    pub place: usize,
    /// How many pairs it owed when that job was submitted.
    pub ordered: u64,
    /// Since when the queue has been without it.
    pub gone: Option<Instant>,
    /// How often it has been submitted again, and how often running without a pair to show.
    pub retries: u32,
    pub fruitless: u32,
}

pub struct Roster<'a> {
    pub jobs: Vec<Job>,
    /// The tasks that owe a pair, by their number within the wave.
    pub tasks: BTreeMap<usize, Task>,
    pub gatherer: Gatherer<'a>,
    /// The gatherer's number for each journal that has appeared.
    journals: HashMap<PathBuf, usize>,
    journal_id: String,
    /// How many of the jobs an earlier submitter left.
    pub picked_up: usize,
    /// For each pairing, how many pairs [`Self::samples`] has given, and the index after the last.
    sampled: Vec<(u64, u64)>,
}

impl<'a> Roster<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let declared = &manifest.spec;
        Self {
            jobs: Vec::new(),
            tasks: BTreeMap::new(),
            gatherer: Gatherer::new(declared),
            journals: HashMap::new(),
            journal_id: manifest.shard_journal_id(),
            picked_up: 0,
            sampled: vec![(0, 0); declared.pairings.len()],
        }
    }

    /// Adds a job, whose tasks take over from earlier ones of the same numbers.
    pub fn enter(&mut self, folder: &Path, order: Order) {
        let (job, mut numbers) = (self.jobs.len(), Vec::new());
        for (place, task) in order.tasks.into_iter().enumerate() {
            let earlier = self.tasks.get(&task.number);
            let (retries, fruitless) = earlier.map_or((0, 0), |it| (it.retries, it.fruitless));
            let (ordered, owed) = (task.share.total(), task.share);
            self.tasks.insert(
                task.number,
                Task { owed, job, place, ordered, gone: None, retries, fruitless },
            );
            numbers.push(task.number);
        }
        let name = desk::job_name(folder);
        self.jobs.push(Job { folder: folder.to_owned(), name, numbers, refusal: None });
    }

    /// Looks for new pairs from the tasks that owe any, in the journals of all their starts.
    pub fn scan(&mut self) {
        for job in &self.jobs {
            for (place, folder) in desk::numbered(&job.folder) {
                if job.numbers.get(place).is_some_and(|number| self.tasks.contains_key(number)) {
                    let add = |folder: &PathBuf| {
                        self.gatherer.add(folder, self.journal_id.clone(), Origin::Share)
                    };
                    let source = *self.journals.entry(folder).or_insert_with_key(add);
                    // A file that another host is writing may have holes for a while. If they
                    // stay, the task still owes the pairs from there on, and they are played again.
                    let _ = self.gatherer.scan(source);
                }
            }
        }
    }

    /// Settled pairs from the jobs that were picked up, until each pairing has given its `quota`.
    /// A task that has written nothing so far may still have the old player loaded.
    pub fn samples(&mut self, tallies: &[Tally], quota: u64) -> Result<Vec<PairRecord>> {
        let (jobs, mut samples) = (&self.jobs[..self.picked_up], Vec::new());
        let is_picked_up = |journal: &Path| jobs.iter().any(|job| journal.starts_with(&job.folder));
        for (pairing, tally) in tallies.iter().enumerate().filter(|(_, it)| it.end.is_none()) {
            let (count, next) = &mut self.sampled[pairing];
            let pairs = self.gatherer.replayable(pairing, tally.played.max(*next), is_picked_up);
            for record in pairs.take((quota - *count) as usize) {
                let record = record?;
                (*count, *next) = (*count + 1, record.pair + 1);
                samples.push(record);
            }
        }
        Ok(samples)
    }

    /// Strikes off the pairs that have arrived or are not needed, and the tasks that owe no more.
    pub fn strike_off(&mut self, tallies: &[Tally]) {
        self.tasks.retain(|_, Task { owed, .. }| {
            for (pairing, (range, tally)) in owed.pairs.iter_mut().zip(tallies).enumerate() {
                range.end = if tally.end.is_some() { 0 } else { range.end.min(tally.cap) };
                while range.start < range.end
                    && (range.start < tally.played || self.gatherer.holds(pairing, range.start))
                {
                    range.start = range.start.saturating_add(owed.stride);
                }
            }
            owed.total() > 0
        });
    }

    /// What is known of why a task was lost.
    pub fn account(&self, task: &Task) -> String {
        let job = &self.jobs[task.job];
        let log = job.folder.join(format!("{}.log", task.place));
        let text = fs::read(&log).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let mut last: Vec<&str> = text.lines().rev().take(8).collect();
        last.reverse();
        match &job.refusal {
            Some(complaint) => complaint.clone(),
            None if last.is_empty() => format!("it wrote nothing to {}", log.display()),
            None => format!("{} ends:\n{}", log.display(), last.join("\n")),
        }
    }
}
