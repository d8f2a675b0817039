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

/// How many lines from the end of a failed task's log are shown.
const LOG_LINES_SHOWN: usize = 8;

/// One submission to Slurm, which is an array of tasks.
pub struct Job {
    pub folder: PathBuf,
    pub name: String,
    /// For each array index, that task's number within the wave.
    pub task_numbers: Vec<usize>,
    /// The error from `sbatch`, if the submission failed.
    pub submit_error: Option<String>,
}

/// One share of a wave, over all attempts to play it.
pub struct Task {
    /// The pairs that the task has yet to deliver.
    pub remaining: Share,
    /// The task's latest job, as an index into [`JobTable::jobs`].
    pub job: usize,
    /// The task's index in that job's array.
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

/// How far the pairs of one pairing have been sampled for replay.
#[derive(Clone, Default)]
struct Sampled {
    count: u64,
    /// The index after that of the last sampled pair.
    next_pair: u64,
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
    /// For each pairing, what [`Self::samples`] has returned so far.
    sampled: Vec<Sampled>,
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
            sampled: vec![Sampled::default(); spec.pairings.len()],
        }
    }

    /// Adds a job. Each of its tasks replaces any earlier task with the same number.
    pub fn add_job(&mut self, folder: &Path, request: JobRequest) {
        let mut task_numbers = Vec::new();
        for (array_index, requested) in request.tasks.into_iter().enumerate() {
            let earlier = self.tasks.get(&requested.number);
            let task = Task {
                submitted_pairs: requested.share.total(),
                remaining: requested.share,
                job: self.jobs.len(),
                array_index,
                missing_since: None,
                retries: earlier.map_or(0, |task| task.retries),
                stalled_retries: earlier.map_or(0, |task| task.stalled_retries),
            };
            self.tasks.insert(requested.number, task);
            task_numbers.push(requested.number);
        }
        let name = work_folder::job_name(folder);
        self.jobs.push(Job { folder: folder.to_owned(), name, task_numbers, submit_error: None });
    }

    /// Looks for new pairs in the journals of every attempt at each unfinished task.
    pub fn scan(&mut self) {
        for job in &self.jobs {
            for attempt in work_folder::numbered(&job.folder) {
                let task_number = job.task_numbers.get(attempt.number);
                if !task_number.is_some_and(|number| self.tasks.contains_key(number)) {
                    continue;
                }
                let source = *self.journals.entry(attempt.path).or_insert_with_key(|folder| {
                    self.merger.add(folder, self.journal_id.clone(), JournalKind::Shard)
                });
                // A file that another host is writing may have holes for a while, so errors are
                // ignored. If the damage is permanent, the pairs from there on stay remaining, and
                // are played again.
                let _ = self.merger.scan(source);
            }
        }
    }

    /// Pairs from adopted jobs for the submitter to confirm by replay, up to `quota` for each
    /// pairing over all calls. Pairs that arrive later are sampled too, because a task that has
    /// written nothing yet may still be running an old version of a player.
    pub fn samples(&mut self, tallies: &[Tally], quota: u64) -> Result<Vec<PairRecord>> {
        let adopted_jobs = &self.jobs[..self.adopted];
        let is_adopted =
            |journal: &Path| adopted_jobs.iter().any(|job| journal.starts_with(&job.folder));

        let mut samples = Vec::new();
        for (pairing, tally) in tallies.iter().enumerate() {
            if tally.end.is_some() {
                continue;
            }
            let sampled = &mut self.sampled[pairing];
            let first = tally.played.max(sampled.next_pair);
            let wanted = (quota - sampled.count) as usize;
            for record in self.merger.replayable(pairing, first, is_adopted).take(wanted) {
                let record = record?;
                sampled.count += 1;
                sampled.next_pair = record.pair + 1;
                samples.push(record);
            }
        }
        Ok(samples)
    }

    /// Removes from each task the pairs that have arrived or are no longer needed, and then removes
    /// the tasks that have none left.
    pub fn remove_finished(&mut self, tallies: &[Tally]) {
        for Task { remaining, .. } in self.tasks.values_mut() {
            for (pairing, tally) in tallies.iter().enumerate() {
                let range = &mut remaining.pairs[pairing];
                range.end = if tally.end.is_some() { 0 } else { range.end.min(tally.max_pairs) };

                let has_arrived = |pair| pair < tally.played || self.merger.holds(pairing, pair);
                while range.start < range.end && has_arrived(range.start) {
                    range.start = range.start.saturating_add(remaining.stride);
                }
            }
        }
        self.tasks.retain(|_, task| task.remaining.total() > 0);
    }

    /// Explains why a task failed, with the error from `sbatch` or the end of the task's log.
    pub fn failure_details(&self, task: &Task) -> String {
        let job = &self.jobs[task.job];
        if let Some(message) = &job.submit_error {
            return message.clone();
        }

        let log = job.folder.join(format!("{}.log", task.array_index));
        let bytes = fs::read(&log).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut last_lines: Vec<&str> = text.lines().rev().take(LOG_LINES_SHOWN).collect();
        last_lines.reverse();
        if last_lines.is_empty() {
            format!("it wrote nothing to {}", log.display())
        } else {
            format!("{} ends:\n{}", log.display(), last_lines.join("\n"))
        }
    }
}
