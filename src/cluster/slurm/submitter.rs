//! Submits the waves, folds what the tasks write, and replaces the tasks that are lost.
//!
//! The journals say what is done, and the queue only whether more may come. So neither accounting
//! nor a task's exit status is needed.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::desk::{self, Desk, discard};
use super::order::{self, Order, Task};
use super::roster::{Job, Roster};
use super::tools::{self, Queue};
use super::{HAS_JOBS, Slurm, wave};
use crate::analysis::{Tally, Warning};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::play::PairRecord;
use crate::runner::{Keeper, Stage};
use crate::store::{FORMAT, Manifest, Share};
use crate::text::number::counted;

/// How often a task is submitted again: in all, and running without a pair to show for it.
const MAX_RETRIES: u32 = 20;
const MAX_FRUITLESS: u32 = 3;

// These waits are in polls, which are seconds unless the user says otherwise.
/// The longest pause between two looks at the queue.
const MAX_PAUSE: u32 = 15;
/// How long the last pairs of a task may take to show. Each fruitless try doubles it.
const LAG: u32 = 10;
/// How long `squeue` may fail.
const MAX_OUTAGE: u32 = 900;

pub enum News<'a> {
    Note(&'a str),
    /// How the queue stands, which the next such news replaces.
    Queue(&'a str),
    Warning(&'a Warning),
}

pub struct Submitter<'a> {
    pub slurm: &'a Slurm,
    pub desk: &'a Desk,
    pub manifest: &'a Manifest,
    /// The folder that programs are found from.
    pub home: &'a Path,
    pub stage: &'a Stage<'a>,
    pub cancel: Cancellation,
    pub tell: &'a dyn Fn(News),
    /// Refuses pairs that today's players would not play.
    pub confirm: &'a dyn Fn(Vec<PairRecord>) -> Result<()>,
    /// The most pairs of each pairing, from an earlier submitter's jobs, that `confirm` is given.
    pub quota: u64,
}

impl<'a> Submitter<'a> {
    /// Has the cluster play until every tally has ended. However it ends, it leaves no job behind.
    pub fn play(&self, tallies: &mut [Tally], keeper: &mut Keeper) -> Result<()> {
        HAS_JOBS.store(true, Ordering::Relaxed);
        let played = self.play_waves(tallies, keeper);
        if self.desk.is_ours() {
            let failed = self.desk.cancel_all();
            if !failed.is_empty() {
                let message = format!("Jobs may be left. To cancel them: {}", failed.join("; "));
                (self.tell)(News::Warning(&Warning { code: "jobs-left", message }));
            } else if played.is_ok() {
                self.desk.remove();
            }
        }
        HAS_JOBS.store(false, Ordering::Relaxed);
        played
    }

    fn play_waves(&self, tallies: &mut [Tally], keeper: &mut Keeper) -> Result<()> {
        let (mut roster, limit) = (self.pick_up()?, tools::array_limit());
        let (mut began, mut answered, mut is_proven) = (Instant::now(), Instant::now(), false);
        loop {
            // The queue comes first: a task that it no longer has, has written all that it will.
            let names: Vec<&str> = roster.jobs.iter().map(|job| job.name.as_str()).collect();
            let queue = if names.is_empty() { Ok(Queue::default()) } else { Queue::read(&names) };
            answered = if queue.is_ok() { Instant::now() } else { answered };
            self.collect(&mut roster, tallies, keeper)?;
            if tallies.iter().all(|tally| tally.end.is_some()) {
                return Ok(());
            }
            roster.strike_off(tallies);
            let orders = match &queue {
                _ if roster.tasks.is_empty() => {
                    roster.jobs.iter().for_each(|job| discard(&job.folder));
                    (roster, began) = (Roster::new(self.manifest), Instant::now());
                    self.next_wave(tallies)
                }
                Ok(queue) => {
                    self.tell_of(queue);
                    self.lost_tasks(&mut roster, queue)?
                }
                Err(complaint) if answered.elapsed() > self.slurm.poll * MAX_OUTAGE => {
                    return Err(Error::broken(format!("squeue keeps failing: {complaint}"))
                        .help("once Slurm is back, the same command resumes"));
                }
                Err(complaint) => {
                    (self.tell)(News::Queue(&format!("Slurm does not answer: {complaint}")));
                    Vec::new()
                }
            };
            // Every order is on the disk first, so that whoever picks up knows of the whole wave.
            let earlier = roster.jobs.len();
            orders.chunks(limit).try_for_each(|tasks| self.order(&mut roster, tasks))?;
            self.submit(&mut roster.jobs[earlier..], &mut is_proven)?;
            self.pause((began.elapsed() / 20).clamp(self.slurm.poll, self.slurm.poll * MAX_PAUSE));
        }
    }

    /// Folds what the tasks have written since the last look.
    fn collect(
        &self,
        roster: &mut Roster,
        tallies: &mut [Tally],
        keeper: &mut Keeper,
    ) -> Result<()> {
        roster.scan();
        roster.gatherer.settle()?;
        let samples = roster.samples(tallies, self.quota)?;
        if !samples.is_empty() {
            let games = counted(2 * samples.len() as u64, "picked-up game");
            self.note(format!("Playing {games} again to confirm them."));
            (self.confirm)(samples)?;
        }
        self.check_in_charge()?;
        roster.gatherer.fold(tallies, keeper, &self.cancel.run)?;
        keeper.sync()
    }

    /// The jobs that an earlier submitter left, less those whose bots another build plays.
    fn pick_up(&self) -> Result<Roster<'a>> {
        let (ours, mut roster) = (self.manifest, Roster::new(self.manifest));
        for (_, job) in desk::numbered(&self.desk.path) {
            let order = job.join(order::NAME).exists().then(|| Order::read(&job)).transpose()?;
            let is_usable = |Order { manifest, .. }: &Order| {
                manifest.id == ours.id && (manifest.build == ours.build || !ours.spec.has_any_bot())
            };
            match order.filter(is_usable) {
                Some(order) => roster.enter(&job, order),
                None => discard(&job),
            }
        }
        roster.picked_up = roster.jobs.len();
        if !roster.jobs.is_empty() {
            self.note(format!("Picking up {}.", counted(roster.jobs.len() as u64, "earlier job")));
        }
        Ok(roster)
    }

    fn check_in_charge(&self) -> Result<()> {
        if self.cancel.run.is_requested() {
            return Err(Error::interrupted());
        } else if self.desk.is_ours() {
            return Ok(());
        }
        Err(Error::broken(format!("another process has taken over {}", self.desk.path.display()))
            .help("let that one finish the run"))
    }

    fn next_wave(&self, tallies: &[Tally]) -> Vec<(usize, Share)> {
        let cores = self.slurm.tasks * self.slurm.threads.unwrap_or(1) as u64;
        let shares = wave::deal(&wave::next(tallies, cores), self.slurm.tasks);
        let games = counted(2 * shares.iter().map(Share::total).sum::<u64>(), "game");
        self.note(format!("A wave of {games} in {}.", counted(shares.len() as u64, "task")));
        (1..).zip(shares).collect()
    }

    /// What the tasks that have left the queue still owe. One that keeps failing breaks the run,
    /// but only once no other can bring the verdict without it.
    fn lost_tasks(&self, roster: &mut Roster, queue: &Queue) -> Result<Vec<(usize, Share)>> {
        let (mut lost, mut hopeless) = (Vec::new(), Vec::new());
        for (&number, task) in &mut roster.tasks {
            let is_queued = queue.has(&roster.jobs[task.job].name, task.place);
            task.gone = if is_queued { None } else { task.gone.or(Some(Instant::now())) };
            let lag = self.slurm.poll * (LAG << task.fruitless);
            if task.gone.is_none_or(|since| since.elapsed() < lag) {
                continue;
            }
            let fruitless = if task.owed.total() < task.ordered { 0 } else { task.fruitless + 1 };
            if fruitless > MAX_FRUITLESS || task.retries >= MAX_RETRIES {
                hopeless.push(number);
            } else {
                (task.retries, task.fruitless) = (task.retries + 1, fruitless);
                lost.push((number, task.owed.clone()));
            }
        }
        if hopeless.len() == roster.tasks.len() {
            let task = &roster.tasks[&hopeless[0]];
            let (tries, account) = (task.retries + 1, roster.account(task));
            return Err(Error::broken(format!("a task failed {tries} times: {account}"))
                .help("the games so far are kept; mend the cause, and the same command resumes"));
        }
        if let Some((number, _)) = lost.first() {
            let tasks = counted(lost.len() as u64, "task");
            let account = roster.account(&roster.tasks[number]);
            self.note(format!("Submitting {tasks} again that ended early: {account}"));
        }
        Ok(lost)
    }

    /// Writes the order of a job, and enters it.
    fn order(&self, roster: &mut Roster, tasks: &[(usize, Share)]) -> Result<()> {
        let task = |(number, share): &(usize, Share)| Task {
            number: *number,
            share: share.clone(),
            openings: None,
        };
        let mut order = Order {
            format: FORMAT,
            manifest: self.manifest.clone(),
            home: self.home.to_owned(),
            threads: self.slurm.threads,
            move_timeout: self.cancel.timeouts.answer,
            start_timeout: self.cancel.timeouts.start,
            tasks: tasks.iter().map(task).collect(),
        };
        let folder = self.desk.write_job(&mut order, self.stage)?;
        roster.enter(&folder, order);
        Ok(())
    }

    /// A refusal is the user's to mend until one job has been taken, and a lost job from then on.
    fn submit(&self, jobs: &mut [Job], is_proven: &mut bool) -> Result<()> {
        for at in 0..jobs.len() {
            self.check_in_charge()?;
            let Job { name, folder, numbers, refusal } = &mut jobs[at];
            let script = folder.join(desk::SCRIPT);
            match tools::submit(name, &script, numbers.len(), folder, &self.slurm.options) {
                Ok(id) => {
                    *is_proven = true;
                    self.note(format!("Submitted job {id}, {name}."));
                }
                Err(complaint) if *is_proven || tools::is_passing(&complaint) => {
                    *refusal = Some(complaint)
                }
                Err(complaint) => {
                    jobs.iter().for_each(|job| discard(&job.folder));
                    return Err(Error::input(format!("Slurm refused the job: {complaint}"))
                        .help("give what your cluster needs, as in --sbatch='--partition=short'"));
                }
            }
        }
        Ok(())
    }

    fn tell_of(&self, queue: &Queue) {
        let why = queue.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
        let running = counted(queue.running, "task");
        (self.tell)(News::Queue(&format!(
            "Slurm: {running} running, {} waiting{why}",
            queue.waiting
        )));
    }

    fn note(&self, text: String) {
        (self.tell)(News::Note(&text));
    }

    fn pause(&self, length: Duration) {
        let began = Instant::now();
        while began.elapsed() < length && !self.cancel.run.is_requested() {
            std::thread::sleep(length.min(Duration::from_millis(20)));
        }
    }
}
