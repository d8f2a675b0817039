//! [`Runner`], which plays one spec after another and keeps its engines between them.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use super::executor::threads;
use super::played_game::GameOfPair;
use super::recorder::Recorder;
use super::session::{Finished, FolderOptions, Session, with_stored_rulings};
use super::verify::Verifier;
use super::workers::Workers;
use super::{Event, Observer, PairRunner, PlayedGame, RunEvent, RunOptions, fold_journal};
use crate::analysis::{self, Gate, Gates, Summary, Tally};
use crate::arena::Processes;
use crate::error::Result;
use crate::report;
use crate::report::html::{self, PageWriter};
use crate::spec::{Ladder, RunSpec};
use crate::store::{self, Manifest, journal};
use crate::text::composed;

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
        let (manifest, mut games) = (Manifest::read(&self.folder)?, Vec::<PlayedGame>::new());
        fold_journal(&mut journal::Reader::open(&self.folder, &manifest)?, &manifest, |pair| {
            games.extend(
                (0..pair.games.len())
                    .map(|game| GameOfPair::new(&manifest.spec, pair, game).into()),
            );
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
        Ok(Run {
            summary: report::write_all(
                folder,
                manifest,
                tallies,
                &manifest.spec.sources.catalog,
                write_page,
            )?,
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
        let processes = Arc::new(Processes::new(options.log.clone(), options.keeps_searches));
        Self { workers: Workers::new(&options), options, processes }
    }

    /// Plays `spec` to its end in its run folder, resuming from the games that the folder holds, and
    /// writes the reports there.
    pub fn run(&self, spec: &RunSpec, on_event: impl Fn(RunEvent) + Sync) -> Result<Run> {
        self.prepare_for(spec);
        self.play(spec, &|event| event.publish(&on_event))?.report(html::write_page)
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
        analysis::before_any_game(spec).iter().for_each(|it| observe(Event::Warning(it)));
        let (mut tallies, mut recorder) = (Tally::for_spec(spec), Recorder::in_memory(observe));
        let played = threads::play(&pairs, &self.workers, &mut tallies, &mut recorder, observe);
        spec.sources.inputs.check().and(played)?;
        let (workers, folder) = (&self.workers, "".as_ref());
        let verifier = Verifier { pairs: &pairs, workers, folder, observe };
        let driver_varies = recorder.deciding_pair.is_some_and(|it| verifier.driver_varies(&it));
        Ok(Summary::new(&RunSpec { driver_varies, ..spec.clone() }, &tallies))
    }

    /// A program may be rebuilt between two calls of a library user, and a process of the old one
    /// must then not play for the new one.
    pub(crate) fn prepare_for(&self, spec: &RunSpec) {
        spec.sources.inputs.forget_stale_loaded_files();
        self.processes.keep_only_if_unchanged(spec);
    }

    /// Plays `spec` in the folder that the options name, and writes no outputs yet.
    pub(crate) fn play(&self, spec: &RunSpec, observe: Observer) -> Result<Finished> {
        let spec = &self.with_stored_names(spec);
        let (out, fresh) = (&self.out(spec), self.options.fresh);
        self.play_in(spec, FolderOptions { fresh, ..FolderOptions::new(out) }, observe)
    }

    /// Plays the pairs of `spec` that a folder lacks.
    pub(crate) fn play_in(
        &self,
        spec: &RunSpec,
        folder: FolderOptions,
        observe: Observer,
    ) -> Result<Finished> {
        let spec = &*with_stored_rulings(self, spec, folder)?;
        let finished = Session::open(self, spec, folder, observe)?.play_to_end()?;
        spec.sources.inputs.check().map(|()| finished)
    }

    pub(super) fn pair_runner<'a>(&self, spec: &'a RunSpec) -> Result<PairRunner<'a>> {
        self.workers.make_room_for(spec)?;
        PairRunner::new(spec, &self.processes)
    }

    /// The run folder of `spec`. A shard's own folder is inside it.
    pub(crate) fn out(&self, spec: &RunSpec) -> PathBuf {
        self.options.out.clone().unwrap_or_else(|| store::default_path(spec))
    }

    /// `spec`, with its players' names spelt as in a stored run of it. Format 1 kept a name whose
    /// accents were stored apart from their letters, and its seeds derive from that spelling.
    fn with_stored_names<'a>(&self, spec: &'a RunSpec) -> Cow<'a, RunSpec> {
        let (options, out) = (&self.options, self.out(spec));
        if options.fresh || spec.players.iter().all(|player| player.name.is_ascii()) {
            return Cow::Borrowed(spec);
        }
        let siblings = options.out.is_none().then(|| store::folders_in(&out.with_file_name("")));
        let read = |out: PathBuf| match options.executor.sharding() {
            Some(sharding) => Manifest::read_shard(&sharding.folder(&out)).ok(),
            None => Manifest::read(&out).ok(),
        };
        let is_same = |stored: &Manifest| {
            let mut theirs = stored.spec.clone();
            theirs.players.iter_mut().for_each(|it| it.name = composed(&it.name).into_owned());
            theirs.id() == spec.id()
        };
        let folders = [out].into_iter().chain(siblings.into_iter().flatten());
        let Some(stored) = folders.filter_map(read).find(is_same) else {
            return Cow::Borrowed(spec);
        };
        let mut spec = spec.clone();
        for (ours, theirs) in spec.players.iter_mut().zip(stored.spec.players) {
            let anchor = spec.anchors.remove(&ours.name);
            spec.anchors.extend(anchor.map(|elo| (theirs.name.clone(), elo)));
            if let Some(error) = spec.anchor_errors.remove(&ours.name) {
                spec.anchor_errors.insert(theirs.name.clone(), error);
            }
            ours.name = theirs.name;
        }
        Cow::Owned(spec)
    }
}
