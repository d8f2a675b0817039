//! [`Runner`], which plays one spec after another and keeps its engines between them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::executor::threads;
use super::played_game::GameOfPair;
use super::recorder::Recorder;
use super::session::{Finished, FolderOptions, RunSession};
use super::verify::Verifier;
use super::workers::Workers;
use super::{Event, Observer, PairRunner, PlayedGame, RunEvent, RunOptions, fold_journal};
use crate::analysis::{self, Doubts, Gate, Gates, Summary, Tally};
use crate::arena::Processes;
use crate::error::Result;
use crate::report;
use crate::report::html::{self, PageWriter};
use crate::spec::{Ladder, RunSpec};
use crate::store::{self, Manifest, journal};

/// Plays ladders, checks and matches. It keeps its engines running from one to the next, and ends
/// them when it is dropped.
///
/// ```
/// use std::sync::atomic::{AtomicU32, Ordering};
/// use rungs::{Catalog, Keys, RunEvent, RunOptions, RunSpec, Runner};
///
/// let players = RunSpec::builder("gomoku").player(Keys::new().nodes(200)).player(Keys::bot("random"));
/// let spec = players.build_match(10, &Catalog::default())?;
/// let games = AtomicU32::new(0);
/// let summary = Runner::new(RunOptions::default()).run_in_memory(&spec, |event| {
///     if let RunEvent::GameEnded(_) = event {
///         games.fetch_add(1, Ordering::Relaxed);
///     }
/// })?;
/// assert_eq!((games.into_inner(), summary.pairings[0].figures.score), (10, 1.0));
/// # Ok::<(), rungs::Error>(())
/// ```
pub struct Runner {
    pub(crate) options: RunOptions,
    pub(crate) workers: Workers,
    pub(crate) processes: Arc<Processes>,
}

/// A finished run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The results.
    pub summary: Summary,
    /// Where the games and the outputs are.
    pub folder: PathBuf,
    /// How many games this call added to the results.
    pub new_games: u64,
    /// False if a neighbouring run had judged the same games by another bar first.
    pub bar_declared_beforehand: bool,
}

impl Run {
    /// Reads the games of the results from the run's folder, in the order of `games.csv`.
    pub fn games(&self) -> Result<Vec<PlayedGame>> {
        let manifest = Manifest::read(&self.folder)?;
        let mut journal = journal::Reader::open(&self.folder, &manifest)?;
        let mut games: Vec<PlayedGame> = Vec::new();
        fold_journal(&mut journal, &manifest, |pair| {
            for game in 0..pair.games.len() {
                games.push(GameOfPair::new(&manifest.spec, pair, game).into());
            }
        })?;
        games.sort_by_key(|game| game.pairing);
        Ok(games)
    }
}

impl Finished {
    /// Stores the result of a gate, and writes the run's outputs. If the gate could not be judged,
    /// they are written without a verdict, and its error is returned.
    pub(crate) fn report_with(&self, gate: Result<Gate>, write_page: PageWriter) -> Result<Run> {
        match gate {
            Ok(gate) => {
                self.folder.write_gates(&Gates::decided(gate))?;
                self.report(write_page)
            }
            Err(error) => {
                self.report(write_page)?;
                Err(error)
            }
        }
    }

    /// Writes the run's outputs.
    pub(crate) fn report(&self, write_page: PageWriter) -> Result<Run> {
        let Self { folder, manifest, tallies, new_games, .. } = self;
        let catalog = &manifest.spec.sources.catalog;
        let summary = report::write_all(folder, manifest, tallies, catalog, write_page)?;
        Ok(Run {
            summary,
            folder: folder.path().to_owned(),
            new_games: *new_games,
            bar_declared_beforehand: manifest.earlier_bars.is_empty(),
        })
    }
}

impl Ladder {
    /// Plays every step to its verdict, resuming from the games that the folder holds. It is short
    /// for [`Runner::run`] with [`Ladder::spec`].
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
        Runner::new(options.clone()).run(&self.spec, |_| {})
    }
}

impl Runner {
    /// A runner that has started no thread and no engine yet.
    pub fn new(options: RunOptions) -> Self {
        let workers = Workers::new(&options);
        let processes = Processes::new(options.log.clone(), options.keeps_searches)
            .obeying(&workers.cancellation());
        Self { workers, options, processes }
    }

    /// Plays `spec` to its end in its run folder, resuming from the games that the folder holds, and
    /// writes the reports there.
    pub fn run(&self, spec: &RunSpec, on_event: impl Fn(RunEvent) + Sync) -> Result<Run> {
        self.prepare_for(spec);
        let finished = self.play(spec, &|event| event.publish(&on_event))?;
        finished.report(html::write_page)
    }

    /// As [`Runner::run`], but nothing is read from or written to a run folder. The games are seen
    /// only through `on_event`, and an interrupted run cannot be resumed.
    pub fn run_in_memory(
        &self,
        spec: &RunSpec,
        on_event: impl Fn(RunEvent) + Sync,
    ) -> Result<Summary> {
        self.prepare_for(spec);
        let observe: Observer = &|event| event.publish(&on_event);
        let pairs = self.pair_runner(spec)?;
        pairs.handshake_all(&self.workers)?;
        let workers = &self.workers;
        let verifier = Verifier { pairs: &pairs, workers, folder: Path::new(""), observe };
        let mut doubts =
            Doubts { engines_vary: verifier.engines_of_check_vary()?, ..Doubts::default() };
        for warning in analysis::before_any_game(spec, &doubts) {
            observe(Event::Warning(&warning));
        }

        let mut tallies = Tally::for_spec(spec);
        let mut recorder = Recorder::in_memory(observe);
        let played = threads::play(&pairs, workers, &mut tallies, &mut recorder, observe);
        // A file that has changed may be the cause of any other error, so it is reported first.
        spec.sources.inputs.check()?;
        played?;
        if let Some(pair) = &recorder.deciding_pair {
            doubts.driver_varies = verifier.driver_varies(pair);
        }
        Ok(Summary::new(spec, &doubts, &tallies))
    }

    /// Ends the processes whose files have changed since they were started. A library user may
    /// rebuild a program between two runs, and the old program must not play for the new one.
    pub(crate) fn prepare_for(&self, spec: &RunSpec) {
        spec.sources.inputs.forget_stale_loaded_files();
        self.processes.keep_only_if_unchanged(spec);
    }

    /// Plays `spec` in the folder that the options name, and writes no outputs yet.
    pub(crate) fn play(&self, spec: &RunSpec, observe: Observer) -> Result<Finished> {
        let out = self.out(spec);
        let options = FolderOptions {
            fresh: self.options.fresh,
            is_whole_run: true,
            awaits_gate: self.options.awaits_gate,
            ..FolderOptions::new(&out)
        };
        let finished = self.play_in(spec, options, observe)?;
        self.keep_boards(&finished, &[], true, observe);
        Ok(finished)
    }

    /// Plays the pairs of `spec` that a folder lacks.
    pub(crate) fn play_in(
        &self,
        spec: &RunSpec,
        folder: FolderOptions,
        observe: Observer,
    ) -> Result<Finished> {
        let finished = RunSession::open(self, spec, folder, observe)?.play_to_end()?;
        spec.sources.inputs.check()?;
        Ok(finished)
    }

    pub(super) fn pair_runner<'a>(&self, spec: &'a RunSpec) -> Result<PairRunner<'a>> {
        self.workers.make_room_for(spec)?;
        PairRunner::new(spec, &self.processes)
    }

    /// The run folder of `spec`. A shard's own folder is inside it.
    pub(crate) fn out(&self, spec: &RunSpec) -> PathBuf {
        self.options.out.clone().unwrap_or_else(|| store::default_path(spec))
    }
}
