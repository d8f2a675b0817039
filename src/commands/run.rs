//! Runs a ladder: opens or resumes its folder, plays what is missing, and writes the outputs.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::{Event, Observer, dismiss, warn_before_games};
use crate::analysis::{Summary, Tally};
use crate::arena::PairRecord;
use crate::error::{Error, Result};
use crate::plan::{Ladder, Plan};
use crate::report;
use crate::runner::{self, Stage, Workers};
use crate::store::{self, Folder, Manifest, journal};
use crate::watch::Stop;

/// How to run a ladder. None of it changes a result.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The run folder. The default is `results/NAME/HASH` under the current folder.
    pub out: Option<PathBuf>,
    /// How many games to play at once. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// How long a driver may take over one game. The default is a minute.
    pub move_timeout: Option<Duration>,
    /// Whether to set a stored run aside and play again.
    pub fresh: bool,
    /// Keep a clone of this to interrupt the run.
    pub stop: Stop,
}

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The results.
    pub summary: Summary,
    /// Where the games and the outputs are.
    pub folder: PathBuf,
    /// How many games this call added to the folder.
    pub new_games: u64,
    /// False if a neighbouring run had judged the same games by another bar first.
    pub bar_declared_beforehand: bool,
}

impl Ladder {
    /// Plays every step to its verdict, resuming from the games that the folder holds.
    ///
    /// ```
    /// use rungs::{Catalog, Ladder, RunOptions, Verdict};
    ///
    /// let text = r#"
    ///     game = "xiangqi"
    ///     rung = [{ bot = "random" }, { nodes = 400 }]
    ///     bar = { score = "60%" }
    /// "#;
    /// let folder = tempfile::tempdir()?;
    /// let mut options = RunOptions::default();
    /// options.out = Some(folder.path().join("run"));
    /// let run = Ladder::parse(text, "quick.toml", &Catalog::default())?.run(&options)?;
    /// assert_eq!(run.summary.verdict, Some(Verdict::Pass));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, options: &RunOptions) -> Result<Run> {
        self.run_observed(options, &|_| {})
    }

    pub(crate) fn run_observed(&self, options: &RunOptions, observe: Observer) -> Result<Run> {
        let workers = Workers::new(options.threads, options.move_timeout, options.stop.clone())?;
        let run = self.run_on(&workers, options, observe);
        dismiss(&*self.arena, observe);
        run
    }

    fn run_on(&self, workers: &Workers, options: &RunOptions, observe: Observer) -> Result<Run> {
        let plan = &self.plan;
        let path = options.out.clone().unwrap_or_else(|| store::default_path(plan));
        let folder = Folder::lock(&path)?;
        if options.fresh
            && let Some(aside) = folder.set_aside()?
        {
            observe(Event::SetAside(&aside));
        }
        let stored = folder.stored_run()?;
        let manifest = match &stored {
            Some(stored) => resumed(&folder, stored, self)?,
            None => Manifest::new(self, &path, folder.earlier_bars(&plan.declaration)),
        };
        warn_before_games(&manifest, observe);

        let stage = Stage::new(&plan.declaration, &*self.arena, self.book.as_deref());
        let mut reader = journal::Reader::open(&path, &manifest)?;
        let mut past = Past::read(plan, &mut reader)?;
        if let Some(stored) = &stored {
            past.confirm(&stage, workers, &folder, stored, observe)?;
        }
        let mut tallies = past.tallies;
        let unfinished = tallies.iter().any(|tally| tally.finding.is_none());
        if unfinished {
            folder.remove_outputs()?;
        }
        if stored.as_ref() != Some(&manifest) {
            folder.write_manifest(&manifest)?;
        }

        let mut new_games = 0;
        if unfinished {
            let mut journal = reader.into_writer(&folder, &manifest)?;
            observe(Event::Playing { plan, tallies: &tallies, folder: &path });
            let played = runner::play(&stage, workers, &mut tallies, |record, tally| {
                journal.append(record)?;
                new_games += 2;
                observe(Event::Folded { pairing: record.pairing, tally });
                Ok(())
            });
            played.and(journal.sync())?;
        }
        let summary = report::write_all(&folder, &manifest, &tallies)?;
        let bar_declared_beforehand = manifest.earlier_bars.is_empty();
        Ok(Run { summary, folder: path, new_games, bar_declared_beforehand })
    }
}

/// The manifest of a stored run that goes on under `ladder`, which must declare the same.
fn resumed(folder: &Folder, stored: &Manifest, ladder: &Ladder) -> Result<Manifest> {
    let manifest = Manifest::new(ladder, folder.path(), stored.earlier_bars.clone());
    if manifest.id == stored.id {
        return Ok(manifest);
    }
    let differences = ladder.plan.declaration.differences(&stored.plan.declaration);
    Err(Error::input(format!(
        "{} holds a run that was declared otherwise:\n{}",
        folder.path().display(),
        differences.join("\n"),
    ))
    .help("choose another folder with --out, or run with --fresh to set that run aside"))
}

/// What the journal holds already.
struct Past {
    tallies: Vec<Tally>,
    /// The latest pair of each pairing.
    latest: Vec<Option<PairRecord>>,
    pairs: u64,
}

impl Past {
    fn read(plan: &Plan, journal: &mut journal::Reader) -> Result<Self> {
        let tallies = Tally::for_plan(plan);
        let mut past = Self { latest: vec![None; tallies.len()], tallies, pairs: 0 };
        for record in journal {
            let record = record?;
            let pairing = record.pairing;
            past.tallies[pairing].add(&record);
            past.latest[pairing] = Some(record);
            past.pairs += 1;
        }
        Ok(past)
    }

    /// Refuses stored games that today's players would not play.
    ///
    /// One pair of each pairing shows most changes. But built-in bots are part of the executable, and an
    /// edit to one may show in any game, so after a new build every pair is played again.
    fn confirm(
        &mut self,
        stage: &Stage,
        workers: &Workers,
        folder: &Folder,
        stored: &Manifest,
        observe: Observer,
    ) -> Result<()> {
        if self.pairs == 0 || !stage.declared.is_replayable() {
            return Ok(());
        }
        let same_build = stored.build.is_some() && stored.build == store::this_build();
        let new_build = !same_build && stage.declared.driver.is_none();
        let latest: Vec<PairRecord> = self.latest.drain(..).flatten().collect();
        let pairs = if new_build { self.pairs } else { latest.len() as u64 };
        observe(Event::Checking { pairs, new_build });
        let confirmed = || observe(Event::Confirmed);
        let mismatch = if new_build {
            runner::verify(stage, workers, journal::Reader::open(folder.path(), stored)?, confirmed)
        } else {
            runner::verify(stage, workers, latest.into_iter().map(Ok), confirmed)
        };
        mismatch?.map_or(Ok(()), |mismatch| {
            let folder = folder.path().display();
            let mut help = "run with --fresh to set those games aside and play again".to_owned();
            if stage.declared.driver.is_some() {
                help += "; if the driver is unchanged, it draws on something besides its seeds: \
                         fix that, or declare `replayable = false` under [driver]";
            }
            Err(Error::input(mismatch.description)
                .context(format!("a player has changed since the games in {folder}"))
                .help(help))
        })
    }
}
