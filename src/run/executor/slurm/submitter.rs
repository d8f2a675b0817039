//! Submits the waves, merges the pairs that the tasks write, and resubmits tasks that end early.
//!
//! Progress is read from the journals. The queue only shows whether a task may still write more. So
//! neither Slurm's accounting nor a task's exit status is needed.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::job_table::{Job, JobTable};
use super::request::{self, JobRequest, TaskRequest};
use super::settings::Slurm;
use super::tools::{self, Queue};
use super::wave;
use super::work_folder::{self, WorkFolder, discard};
use crate::analysis::{Tally, Warning};
use crate::arena::PairRecord;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::option::SBATCH;
use crate::run::recorder::Recorder;
use crate::run::{Event, Observer, PairRunner};
use crate::store::{FORMAT, Manifest, Share};
use crate::text::number::counted;

/// How many times a task may be resubmitted in total.
const MAX_RETRIES: u32 = 20;
/// How many times in a row a task may be resubmitted without having delivered a pair.
const MAX_STALLED_RETRIES: u32 = 3;

// These times are multiples of the poll interval, which is one second by default.
/// The longest pause between two polls of the queue.
const MAX_PAUSE: u32 = 15;
/// How long a task's last pairs may take to appear on the shared file system after it leaves the
/// queue. The wait doubles after each attempt that delivers nothing.
const WRITE_DELAY: u32 = 10;
/// How long `squeue` may keep failing before the run is abandoned.
const MAX_OUTAGE: u32 = 900;

/// The pause between two polls is the age of the wave divided by this, so long waves are polled less.
const POLLS_PER_WAVE: u32 = 20;

static HAS_JOBS: AtomicBool = AtomicBool::new(false);

/// Whether this process may have submitted jobs that it needs time to cancel before it exits.
pub fn has_jobs() -> bool {
    HAS_JOBS.load(Ordering::Relaxed)
}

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
        let mut table = self.adopt_jobs()?;
        let array_limit = tools::array_limit();
        let mut wave_began = Instant::now();
        let mut last_answer = Instant::now();
        let mut any_accepted = false;
        loop {
            // Read the queue before the journals. A task that has already left the queue will write
            // nothing more.
            let names: Vec<&str> = table.jobs.iter().map(|job| job.name.as_str()).collect();
            let queue = Queue::read(&names);
            if queue.is_ok() {
                last_answer = Instant::now();
            }
            self.collect(&mut table, tallies, recorder)?;
            if tallies.iter().all(|tally| tally.end.is_some()) {
                return Ok(());
            }
            table.remove_finished(tallies);

            let to_submit = if table.tasks.is_empty() {
                discard_all(&table.jobs);
                table = JobTable::new(self.manifest);
                wave_began = Instant::now();
                self.next_wave(tallies)
            } else {
                match &queue {
                    Ok(queue) => {
                        self.report_queue(queue);
                        self.lost_tasks(&mut table, queue)?
                    }
                    Err(message) => {
                        self.report_outage(message, last_answer.elapsed())?;
                        Vec::new()
                    }
                }
            };

            // Write every request before submitting any, so that a submitter that takes over after
            // a crash finds the whole wave.
            let first_new_job = table.jobs.len();
            for tasks in to_submit.chunks(array_limit) {
                self.create_job(&mut table, tasks)?;
            }
            self.submit(&mut table.jobs[first_new_job..], &mut any_accepted)?;

            let pause = wave_began.elapsed() / POLLS_PER_WAVE;
            self.pause(pause.clamp(self.slurm.poll, self.slurm.poll * MAX_PAUSE));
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
        self.check_may_continue()?;
        table.merger.fold(tallies, recorder, &self.cancel.run)?;
        recorder.sync()
    }

    /// Adopts the jobs that an earlier submitter left. Discards those with a different spec, or
    /// whose bots are played by a different build.
    fn adopt_jobs(&self) -> Result<JobTable<'a>> {
        let mut table = JobTable::new(self.manifest);
        for job in work_folder::numbered(&self.work_folder.path) {
            match self.adoptable_request(&job.path)? {
                Some(request) => table.add_job(&job.path, request),
                None => discard(&job.path),
            }
        }
        table.adopted = table.jobs.len();
        if !table.jobs.is_empty() {
            self.note(format!("Picking up {}.", counted(table.jobs.len() as u64, "earlier job")));
        }
        Ok(table)
    }

    /// The request of the job in `folder`, if it has one and plays the same games as this run.
    fn adoptable_request(&self, folder: &Path) -> Result<Option<JobRequest>> {
        if !folder.join(request::NAME).exists() {
            return Ok(None);
        }
        let request = JobRequest::read(folder)?;
        let has_same_spec = request.manifest.id == self.manifest.id;
        let has_same_bots =
            request.manifest.build == self.manifest.build || !self.manifest.spec.has_any_bot();
        Ok((has_same_spec && has_same_bots).then_some(request))
    }

    /// Fails if the user has stopped the run, or another submitter has taken it over.
    fn check_may_continue(&self) -> Result<()> {
        if self.cancel.run.is_requested() {
            return Err(Error::interrupted());
        }
        if !self.work_folder.is_ours() {
            let folder = self.work_folder.path.display();
            return Err(Error::broken(format!("another process has taken over {folder}"))
                .help("let that one finish the run"));
        }
        Ok(())
    }

    fn next_wave(&self, tallies: &[Tally]) -> Vec<TaskRequest> {
        let cores = self.slurm.tasks * self.slurm.threads.unwrap_or(1) as u64;
        let shares = wave::distribute(&wave::next(tallies, cores), self.slurm.tasks);

        let pairs: u64 = shares.iter().map(Share::total).sum();
        let games = counted(self.pairs.spec.games_per_pair() * pairs, "game");
        self.note(format!("A wave of {games} in {}.", counted(shares.len() as u64, "task")));
        (1..).zip(shares).map(|(number, share)| TaskRequest::new(number, share)).collect()
    }

    /// The tasks to resubmit, with their remaining pairs: those that left the queue unfinished. A
    /// task that keeps failing is an error only once no other task is left, because the others may
    /// still reach a verdict without it.
    fn lost_tasks(&self, table: &mut JobTable, queue: &Queue) -> Result<Vec<TaskRequest>> {
        let mut lost = Vec::new();
        let mut exhausted = Vec::new();
        for (&number, task) in &mut table.tasks {
            if queue.has(&table.jobs[task.job].name, task.array_index) {
                task.missing_since = None;
                continue;
            }
            let missing_since = task.missing_since.get_or_insert_with(Instant::now);
            if missing_since.elapsed() < self.slurm.poll * (WRITE_DELAY << task.stalled_retries) {
                continue;
            }

            let has_delivered = task.remaining.total() < task.submitted_pairs;
            let stalled_retries = if has_delivered { 0 } else { task.stalled_retries + 1 };
            if stalled_retries > MAX_STALLED_RETRIES || task.retries >= MAX_RETRIES {
                exhausted.push(number);
            } else {
                task.retries += 1;
                task.stalled_retries = stalled_retries;
                lost.push(TaskRequest::new(number, task.remaining.clone()));
            }
        }

        if exhausted.len() == table.tasks.len() {
            let task = &table.tasks[&exhausted[0]];
            let tries = task.retries + 1;
            let failure_details = table.failure_details(task);
            return Err(Error::broken(format!("a task failed {tries} times: {failure_details}"))
                .help(
                    "the games so far are kept; fix the cause, and run the same command to resume",
                ));
        }
        if let Some(first) = lost.first() {
            let tasks = counted(lost.len() as u64, "task");
            let failure_details = table.failure_details(&table.tasks[&first.number]);
            self.note(format!("Resubmitting {tasks} that ended early: {failure_details}"));
        }
        Ok(lost)
    }

    /// Writes the request for a job with these `tasks`, and adds the job to `table`.
    fn create_job(&self, table: &mut JobTable, tasks: &[TaskRequest]) -> Result<()> {
        let mut request = JobRequest {
            format: FORMAT,
            manifest: self.manifest.clone(),
            home: self.pairs.spec.sources.folder.clone(),
            threads: self.slurm.threads,
            move_timeout: self.cancel.timeouts.answer,
            start_timeout: self.cancel.timeouts.start,
            tasks: tasks.to_vec(),
        };
        let folder = self.work_folder.write_job(&mut request, self.pairs)?;
        table.add_job(&folder, request);
        Ok(())
    }

    /// Submits `jobs`. Until Slurm has accepted one job, a rejection probably means that the user's
    /// options are wrong, and is an error. After that, a rejected job is resubmitted like a lost
    /// one.
    fn submit(&self, jobs: &mut [Job], any_accepted: &mut bool) -> Result<()> {
        for index in 0..jobs.len() {
            self.check_may_continue()?;
            let Job { name, folder, task_numbers, submit_error } = &mut jobs[index];
            let script = folder.join(work_folder::SCRIPT);
            match tools::submit(name, &script, task_numbers.len(), folder, &self.slurm.options) {
                Ok(id) => {
                    *any_accepted = true;
                    self.note(format!("Submitted job {id}, {name}."));
                }
                Err(message) if *any_accepted || tools::is_transient(&message) => {
                    *submit_error = Some(message);
                }
                Err(message) => {
                    discard_all(jobs);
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

    /// Reports that `squeue` failed with `message`, and gives up if the `outage` is too long.
    fn report_outage(&self, message: &str, outage: Duration) -> Result<()> {
        if outage > self.slurm.poll * MAX_OUTAGE {
            return Err(Error::broken(format!("squeue keeps failing: {message}"))
                .help("once Slurm is back, run the same command to resume"));
        }
        (self.observe)(Event::Queue(&format!("Slurm does not answer: {message}")));
        Ok(())
    }

    fn note(&self, text: String) {
        (self.observe)(Event::Note(&text));
    }

    /// Sleeps for `length`, or until the user stops the run.
    fn pause(&self, length: Duration) {
        let began = Instant::now();
        while began.elapsed() < length && !self.cancel.run.is_requested() {
            std::thread::sleep(length.min(Duration::from_millis(20)));
        }
    }
}

fn discard_all(jobs: &[Job]) {
    for job in jobs {
        discard(&job.folder);
    }
}
