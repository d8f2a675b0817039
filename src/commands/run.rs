//! Runs a ladder or a match: opens or resumes its folder, plays what is missing, and writes the
//! outputs.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::past::{self, Past};
use super::{Event, Observer, dismiss, warn_before_games};
use crate::analysis::Summary;
use crate::error::{Error, Result};
use crate::plan::{Contest, Ladder};
use crate::report;
use crate::runner::{self, Stage, Workers};
use crate::store::{self, Folder, Manifest, journal};
use crate::watch::{Stop, Timeouts};

/// How to run a ladder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The run folder. The default is `results/NAME/HASH` under the current folder.
    pub out: Option<PathBuf>,
    /// How many games to play at once. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// How long an engine without a clock may take over a move, or a driver over a game. The
    /// default is a minute.
    pub move_timeout: Option<Duration>,
    /// How long an engine may take to get ready. The default is ten seconds.
    pub start_timeout: Option<Duration>,
    /// Whether to play the stored pairs that have a forfeit again.
    pub retry_forfeits: bool,
    /// Whether to set a stored run aside and play again.
    pub fresh: bool,
    /// Keep a clone of this to interrupt the run.
    pub stop: Stop,
    /// Whether to leave the folder with its manifest and its journal alone.
    pub(crate) without_outputs: bool,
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
        self.contest.run(options, &|_| {})
    }
}

impl RunOptions {
    pub(crate) fn workers(&self) -> Result<Workers> {
        let usual = Timeouts::default();
        let start = self.start_timeout.unwrap_or(usual.start);
        let timeouts = Timeouts { start, answer: self.move_timeout.unwrap_or(usual.answer) };
        Workers::new(self.threads, timeouts, self.stop.clone())
    }
}

impl Contest {
    pub(crate) fn run(&self, options: &RunOptions, observe: Observer) -> Result<Run> {
        let run = self.run_to_the_end(options, observe);
        dismiss(&*self.arena, observe);
        run
    }

    fn run_to_the_end(&self, options: &RunOptions, observe: Observer) -> Result<Run> {
        let (plan, workers) = (&self.plan, &options.workers()?);
        let stage = &Stage::new(&plan.declaration, &*self.arena, self.book.as_deref());
        stage.greet_all(workers)?;
        let path = options.out.clone().unwrap_or_else(|| store::default_path(plan));
        let folder = Folder::lock(&path)?;
        if options.fresh
            && let Some(aside) = folder.set_aside()?
        {
            observe(Event::SetAside(&aside));
        }
        let stored = folder.stored_run()?;
        let manifest = match &stored {
            Some(stored) => self.resumed(&folder, stored)?,
            None => Manifest::new(self, &path, folder.earlier_bars(&plan.declaration)),
        };
        warn_before_games(&manifest, observe);

        let read = || -> Result<_> {
            let mut reader = journal::Reader::open(&path, &manifest)?;
            Ok((Past::read(plan, &mut reader)?, reader))
        };
        let (mut past, mut reader) = read()?;
        if let Some(stored) = &stored {
            past.confirm(stage, workers, &folder, stored, observe)?;
        }
        let mut new_games = 0;
        if options.retry_forfeits && past.has_forfeits {
            new_games = past::retry_forfeits(stage, workers, &folder, &manifest, observe)?;
            (past, reader) = read()?;
        }
        let mut tallies = past.tallies;
        let unfinished = tallies.iter().any(|tally| tally.end.is_none());
        if unfinished {
            folder.remove_outputs()?;
        }
        if stored.as_ref() != Some(&manifest) {
            folder.write_manifest(&manifest)?;
        }
        if unfinished {
            let mut journal = reader.into_writer(&folder, &manifest)?;
            observe(Event::Playing { plan, tallies: &tallies, folder: &path });
            let played = runner::play(stage, workers, &mut tallies, |record, tally| {
                folder.keep_transcripts(record)?;
                journal.append(record)?;
                new_games += 2;
                observe(Event::Folded { pairing: record.pairing, tally });
                Ok(())
            });
            played.and(journal.sync())?;
        }
        let summary = if options.without_outputs {
            Summary::new(plan, &tallies)
        } else {
            report::write_all(&folder, &manifest, &tallies, Some(&*self.arena))?
        };
        let bar_declared_beforehand = manifest.earlier_bars.is_empty();
        Ok(Run { summary, folder: path, new_games, bar_declared_beforehand })
    }

    /// The manifest of a stored run that goes on as this contest, which must declare the same.
    fn resumed(&self, folder: &Folder, stored: &Manifest) -> Result<Manifest> {
        let manifest = Manifest::new(self, folder.path(), stored.earlier_bars.clone());
        if manifest.id == stored.id {
            return Ok(manifest);
        }
        let differences = self.plan.declaration.differences(&stored.plan.declaration);
        Err(Error::input(format!(
            "{} holds a run that was declared otherwise:\n{}",
            folder.path().display(),
            differences.join("\n"),
        ))
        .help("choose another folder with --out, or run with --fresh to set that run aside"))
    }
}
