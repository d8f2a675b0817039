//! Submits the waves, merges the pairs that the tasks write, and resubmits tasks that end early.
//!
//! Progress is read from the journals. The queue only shows whether a task may still write more. So
//! neither Slurm's accounting nor a task's exit status is needed.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::job_table::{Job, JobTable};
use super::request::{self, JobRequest, Task};
use super::tools::{self, Queue};
use super::work_folder::{self, WorkFolder, discard};
use super::{HAS_JOBS, Slurm, wave};
use crate::analysis::{Tally, Warning};
use crate::arena::PairRecord;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::option::SBATCH;
use crate::run::recorder::Recorder;
use crate::run::{Event, Observer, PairRunner};
use crate::store::{FORMAT, Manifest, Share};
use crate::text::number::counted;

/// How many times a task may be resubmitted: in total, and in a row without delivering a pair.
const MAX_RETRIES: u32 = 20;
const MAX_STALLED_RETRIES: u32 = 3;

// These times are multiples of the poll interval, which is one second by default.
/// The longest pause between two polls of the queue.
const MAX_PAUSE: u32 = 15;
/// How long a task's last pairs may take to appear on the shared file system after it leaves the
/// queue. The wait doubles after each attempt that delivers nothing.
const WRITE_DELAY: u32 = 10;
/// How long `squeue` may keep failing before the run is abandoned.
const MAX_OUTAGE: u32 = 900;

pub struct Submitter<'a> {
    pub slurm: &'a Slurm,
    pub work_folder: &'a WorkFolder,
    pub manifest: &'a Manifest,
    pub pairs: &'a PairRunner<'a>,
    pub cancel: Cancellation,
    pub observe: Observer<'a>,
    /// Replays pairs locally, and fails if the current players play them differently.
    pub verify: &'a dyn Fn(Vec<PairRecord>) -> Result<()>,
    /// For each pairing, the maximum number of pairs from adopted jobs that are passed to
    /// `verify`.
    pub quota: u64,
}

impl<'a> Submitter<'a> {
    /// Plays on the cluster until every tally has ended. Whether that succeeds or not, it then
    /// cancels its jobs, unless another submitter has taken them over.
    pub fn play(&self, tallies: &mut [Tally], recorder: &mut Recorder) -> Result<()> {
        HAS_JOBS.store(true, Ordering::Relaxed);
        let played = self.play_waves(tallies, recorder);
        if self.work_folder.is_ours() {
            let failed = self.work_folder.cancel_all();
            if !failed.is_empty() {
                let message =
                    format!("Jobs may be left in the queue. To cancel them: {}", failed.join("; "));
                (self.observe)(Event::Warning(&Warning { code: "jobs-left", message }));
            } else if played.is_ok() {
                self.work_folder.remove();
            }
        }
        HAS_JOBS.store(false, Ordering::Relaxed);
        played
    }

    fn play_waves(&self, tallies: &mut [Tally], recorder: &mut Recorder) -> Result<()> {
        let (mut table, limit) = (self.adopt_jobs()?, tools::array_limit());
        let (mut began, mut last_answer, mut any_accepted) =
            (Instant::now(), Instant::now(), false);
        loop {
            // Read the queue before the journals. A task that has already left the queue will write
            // nothing more.
            let names: Vec<&str> = table.jobs.iter().map(|job| job.name.as_str()).collect();
            let queue = if names.is_empty() { Ok(Queue::default()) } else { Queue::read(&names) };
            last_answer = if queue.is_ok() { Instant::now() } else { last_answer };
            self.collect(&mut table, tallies, recorder)?;
            if tallies.iter().all(|tally| tally.end.is_some()) {
                return Ok(());
            }
            table.remove_finished(tallies);
            let to_submit = match &queue {
                _ if table.tasks.is_empty() => {
                    table.jobs.iter().for_each(|job| discard(&job.folder));
                    (table, began) = (JobTable::new(self.manifest), Instant::now());
                    self.next_wave(tallies)
                }
                Ok(queue) => {
                    self.report_queue(queue);
                    self.lost_tasks(&mut table, queue)?
                }
                Err(message) if last_answer.elapsed() > self.slurm.poll * MAX_OUTAGE => {
                    return Err(Error::broken(format!("squeue keeps failing: {message}"))
                        .help("once Slurm is back, run the same command to resume"));
                }
                Err(message) => {
                    (self.observe)(Event::Queue(&format!("Slurm does not answer: {message}")));
                    Vec::new()
                }
            };
            // Write every request before submitting any, so that a submitter that takes over after
            // a crash finds the whole wave.
            let earlier = table.jobs.len();
            to_submit.chunks(limit).try_for_each(|tasks| self.create_job(&mut table, tasks))?;
            self.submit(&mut table.jobs[earlier..], &mut any_accepted)?;
            self.pause((began.elapsed() / 20).clamp(self.slurm.poll, self.slurm.poll * MAX_PAUSE));
        }
    }

    /// Merges the pairs that the tasks have written since the last poll.
    fn collect(
        &self,
        table: &mut JobTable,
        tallies: &mut [Tally],
        recorder: &mut Recorder,
    ) -> Result<()> {
        table.scan();
        table.merger.deduplicate()?;
        let samples = table.samples(tallies, self.quota)?;
        if !samples.is_empty() {
            let games =
                counted(self.pairs.spec.games_per_pair() * samples.len() as u64, "picked-up game");
            self.note(format!("Playing {games} again to confirm them."));
            (self.verify)(samples)?;
        }
        self.check_still_owner()?;
        table.merger.fold(tallies, recorder, &self.cancel.run)?;
        recorder.sync()
    }

    /// Adopts the jobs that an earlier submitter left. Discards those with a different spec, or
    /// whose bots are played by a different build.
    fn adopt_jobs(&self) -> Result<JobTable<'a>> {
        let (ours, mut table) = (self.manifest, JobTable::new(self.manifest));
        for (_, job) in work_folder::numbered(&self.work_folder.path) {
            let request =
                job.join(request::NAME).exists().then(|| JobRequest::read(&job)).transpose()?;
            let is_usable = |JobRequest { manifest, .. }: &JobRequest| {
                manifest.id == ours.id && (manifest.build == ours.build || !ours.spec.has_any_bot())
            };
            match request.filter(is_usable) {
                Some(request) => table.add_job(&job, request),
                None => discard(&job),
            }
        }
        table.adopted = table.jobs.len();
        if !table.jobs.is_empty() {
            self.note(format!("Picking up {}.", counted(table.jobs.len() as u64, "earlier job")));
        }
        Ok(table)
    }

    fn check_still_owner(&self) -> Result<()> {
        if self.cancel.run.is_requested() {
            return Err(Error::interrupted());
        } else if self.work_folder.is_ours() {
            return Ok(());
        }
        Err(Error::broken(format!(
            "another process has taken over {}",
            self.work_folder.path.display()
        ))
        .help("let that one finish the run"))
    }

    fn next_wave(&self, tallies: &[Tally]) -> Vec<(usize, Share)> {
        let cores = self.slurm.tasks * self.slurm.threads.unwrap_or(1) as u64;
        let shares = wave::distribute(&wave::next(tallies, cores), self.slurm.tasks);
        let games = counted(
            self.pairs.spec.games_per_pair() * shares.iter().map(Share::total).sum::<u64>(),
            "game",
        );
        self.note(format!("A wave of {games} in {}.", counted(shares.len() as u64, "task")));
        (1..).zip(shares).collect()
    }

    /// The tasks to resubmit, with their remaining pairs: those that left the queue unfinished. A
    /// task that keeps failing is an error only once no other task is left, because the others may
    /// still reach a verdict without it.
    fn lost_tasks(&self, table: &mut JobTable, queue: &Queue) -> Result<Vec<(usize, Share)>> {
        let (mut lost, mut exhausted) = (Vec::new(), Vec::new());
        for (&number, task) in &mut table.tasks {
            let is_queued = queue.has(&table.jobs[task.job].name, task.array_index);
            task.missing_since =
                if is_queued { None } else { task.missing_since.or(Some(Instant::now())) };
            let delay = self.slurm.poll * (WRITE_DELAY << task.stalled_retries);
            if task.missing_since.is_none_or(|since| since.elapsed() < delay) {
                continue;
            }
            let stalled_retries = if task.remaining.total() < task.submitted_pairs {
                0
            } else {
                task.stalled_retries + 1
            };
            if stalled_retries > MAX_STALLED_RETRIES || task.retries >= MAX_RETRIES {
                exhausted.push(number);
            } else {
                (task.retries, task.stalled_retries) = (task.retries + 1, stalled_retries);
                lost.push((number, task.remaining.clone()));
            }
        }
        if exhausted.len() == table.tasks.len() {
            let task = &table.tasks[&exhausted[0]];
            let (tries, failure_details) = (task.retries + 1, table.failure_details(task));
            return Err(Error::broken(format!("a task failed {tries} times: {failure_details}"))
                .help(
                    "the games so far are kept; fix the cause, and run the same command to resume",
                ));
        }
        if let Some((number, _)) = lost.first() {
            let tasks = counted(lost.len() as u64, "task");
            let failure_details = table.failure_details(&table.tasks[number]);
            self.note(format!("Resubmitting {tasks} that ended early: {failure_details}"));
        }
        Ok(lost)
    }

    /// Writes the request for a job with these `tasks`, and adds the job to `table`.
    fn create_job(&self, table: &mut JobTable, tasks: &[(usize, Share)]) -> Result<()> {
        let task = |(number, share): &(usize, Share)| Task {
            number: *number,
            share: share.clone(),
            openings: None,
        };
        let mut request = JobRequest {
            format: FORMAT,
            manifest: self.manifest.clone(),
            home: self.pairs.spec.sources.folder.clone(),
            threads: self.slurm.threads,
            move_timeout: self.cancel.timeouts.answer,
            start_timeout: self.cancel.timeouts.start,
            tasks: tasks.iter().map(task).collect(),
        };
        let folder = self.work_folder.write_job(&mut request, self.pairs)?;
        table.add_job(&folder, request);
        Ok(())
    }

    /// Submits `jobs`. Until Slurm has accepted one job, a rejection probably means that the user's
    /// options are wrong, and is an error. After that, a rejected job is resubmitted like a lost
    /// one.
    fn submit(&self, jobs: &mut [Job], any_accepted: &mut bool) -> Result<()> {
        for at in 0..jobs.len() {
            self.check_still_owner()?;
            let Job { name, folder, numbers, submit_error } = &mut jobs[at];
            let script = folder.join(work_folder::SCRIPT);
            match tools::submit(name, &script, numbers.len(), folder, &self.slurm.options) {
                Ok(id) => {
                    *any_accepted = true;
                    self.note(format!("Submitted job {id}, {name}."));
                }
                Err(message) if *any_accepted || tools::is_transient(&message) => {
                    *submit_error = Some(message)
                }
                Err(message) => {
                    jobs.iter().for_each(|job| discard(&job.folder));
                    return Err(Error::input(format!("Slurm refused the job: {message}")).help(
                        format!("give what your cluster needs, as in {SBATCH}='--partition=short'"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn report_queue(&self, queue: &Queue) {
        let why = queue.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        let running = counted(queue.running, "task");
        (self.observe)(Event::Queue(&format!(
            "Slurm: {running} running, {} waiting{why}",
            queue.waiting
        )));
    }

    fn note(&self, text: String) {
        (self.observe)(Event::Note(&text));
    }

    fn pause(&self, length: Duration) {
        let began = Instant::now();
        while began.elapsed() < length && !self.cancel.run.is_requested() {
            std::thread::sleep(length.min(Duration::from_millis(20)));
        }
    }
}
