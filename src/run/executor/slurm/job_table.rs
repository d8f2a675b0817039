//! Tracks the jobs of the current wave, and the pairs that each task has yet to deliver.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::request::JobRequest;
use super::work_folder;
use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::error::Result;
use crate::run::merge::{JournalKind, JournalMerger};
use crate::store::{Manifest, Share};

pub struct Job {
    pub folder: PathBuf,
    pub name: String,
    /// For each array index, that task's number within the wave.
    pub numbers: Vec<usize>,
    /// The error from `sbatch`, if the submission failed.
    pub submit_error: Option<String>,
}

pub struct Task {
    /// The pairs that it has yet to deliver.
    pub remaining: Share,
    /// Its latest job, as an index into [`JobTable::jobs`].
    pub job: usize,
    /// Its index in that job's array.
    pub array_index: usize,
    /// How many pairs remained when that job was submitted.
    pub submitted_pairs: u64,
    /// When it was first found to be missing from the queue.
    pub missing_since: Option<Instant>,
    /// How many times it has been resubmitted.
    pub retries: u32,
    /// How many attempts in a row have delivered no pair.
    pub stalled_retries: u32,
}

pub struct JobTable<'a> {
    pub jobs: Vec<Job>,
    /// The tasks that have pairs remaining, keyed by their number within the wave.
    pub tasks: BTreeMap<usize, Task>,
    pub merger: JournalMerger<'a>,
    /// The merger's index for each journal found so far.
    journals: HashMap<PathBuf, usize>,
    journal_id: String,
    /// How many of `jobs`, from the start, were adopted from an earlier submitter.
    pub adopted: usize,
    /// For each pairing, how many pairs [`Self::samples`] has returned, and the index after the
    /// last.
    sampled: Vec<(u64, u64)>,
}

impl<'a> JobTable<'a> {
    pub fn new(manifest: &'a Manifest) -> Self {
        let spec = &manifest.spec;
        Self {
            jobs: Vec::new(),
            tasks: BTreeMap::new(),
            merger: JournalMerger::new(spec),
            journals: HashMap::new(),
            journal_id: manifest.shard_journal_id(),
            adopted: 0,
            sampled: vec![(0, 0); spec.pairings.len()],
        }
    }

    /// Adds a job. Each of its tasks replaces any earlier task with the same number.
    pub fn add_job(&mut self, folder: &Path, request: JobRequest) {
        let (job, mut numbers) = (self.jobs.len(), Vec::new());
        for (array_index, task) in request.tasks.into_iter().enumerate() {
            let earlier = self.tasks.get(&task.number);
            let (retries, stalled_retries) =
                earlier.map_or((0, 0), |it| (it.retries, it.stalled_retries));
            let (submitted_pairs, remaining) = (task.share.total(), task.share);
            self.tasks.insert(
                task.number,
                Task {
                    remaining,
                    job,
                    array_index,
                    submitted_pairs,
                    missing_since: None,
                    retries,
                    stalled_retries,
                },
            );
            numbers.push(task.number);
        }
        let name = work_folder::job_name(folder);
        self.jobs.push(Job { folder: folder.to_owned(), name, numbers, submit_error: None });
    }

    /// Looks for new pairs in the journals of every attempt at each unfinished task.
    pub fn scan(&mut self) {
        for job in &self.jobs {
            for (array_index, folder) in work_folder::numbered(&job.folder) {
                if job
                    .numbers
                    .get(array_index)
                    .is_some_and(|number| self.tasks.contains_key(number))
                {
                    let add = |folder: &PathBuf| {
                        self.merger.add(folder, self.journal_id.clone(), JournalKind::Shard)
                    };
                    let source = *self.journals.entry(folder).or_insert_with_key(add);
                    // A file that another host is writing may have holes for a while, so errors are
                    // ignored. If the damage is permanent, the pairs from there on stay remaining,
                    // and are played again.
                    let _ = self.merger.scan(source);
                }
            }
        }
    }

    /// Pairs from adopted jobs for the submitter to confirm by replay, up to `quota` for each
    /// pairing over all calls. Pairs that arrive later are sampled too, because a task that has
    /// written nothing yet may still be running an old version of a player.
    pub fn samples(&mut self, tallies: &[Tally], quota: u64) -> Result<Vec<PairRecord>> {
        let (jobs, mut samples) = (&self.jobs[..self.adopted], Vec::new());
        let is_adopted = |journal: &Path| jobs.iter().any(|job| journal.starts_with(&job.folder));
        for (pairing, tally) in tallies.iter().enumerate().filter(|(_, it)| it.end.is_none()) {
            let (count, next) = &mut self.sampled[pairing];
            let pairs = self.merger.replayable(pairing, tally.played.max(*next), is_adopted);
            for record in pairs.take((quota - *count) as usize) {
                let record = record?;
                (*count, *next) = (*count + 1, record.pair + 1);
                samples.push(record);
            }
        }
        Ok(samples)
    }

    /// Removes from each task the pairs that have arrived or are no longer needed, and then removes
    /// the tasks that have none left.
    pub fn remove_finished(&mut self, tallies: &[Tally]) {
        self.tasks.retain(|_, Task { remaining, .. }| {
            for (pairing, (range, tally)) in remaining.pairs.iter_mut().zip(tallies).enumerate() {
                range.end = if tally.end.is_some() { 0 } else { range.end.min(tally.max_pairs) };
                while range.start < range.end
                    && (range.start < tally.played || self.merger.holds(pairing, range.start))
                {
                    range.start = range.start.saturating_add(remaining.stride);
                }
            }
            remaining.total() > 0
        });
    }

    /// Explains why a task failed, with the error from `sbatch` or the end of the task's log.
    pub fn failure_details(&self, task: &Task) -> String {
        let job = &self.jobs[task.job];
        let log = job.folder.join(format!("{}.log", task.array_index));
        let text = fs::read(&log).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        let mut last: Vec<&str> = text.lines().rev().take(8).collect();
        last.reverse();
        match &job.submit_error {
            Some(message) => message.clone(),
            None if last.is_empty() => format!("it wrote nothing to {}", log.display()),
            None => format!("{} ends:\n{}", log.display(), last.join("\n")),
        }
    }
}
