//! One spec in one folder: opens or resumes the folder, and has the missing pairs played.

use std::borrow::Cow;
use std::path::Path;

use super::executor::slurm::WorkFolder;
use super::recorder::Recorder;
use super::resume::ResumeState;
use super::verify::Verifier;
use super::{Event, Observer, PairRunner, Runner, warn_before_games};
use crate::analysis::{Tally, Warning};
use crate::arena::PairRecord;
use crate::error::{Error, ErrorKind, Result};
use crate::option::{FRESH, OUT};
use crate::spec::{Rulings, RunSpec};
use crate::store::{self, Folder, Manifest, SHARDS};

/// Which folder a spec is played in, and how.
#[derive(Clone, Copy)]
pub struct FolderOptions<'a> {
    /// The run folder. A shard's own folder is inside it.
    pub out: &'a Path,
    /// Whether to set aside the run that the folder holds.
    pub fresh: bool,
    /// Whether these players have just been shown to be unchanged, in an earlier round of a search.
    pub players_verified: bool,
    /// Whether to return the pairs of the results, stored ones included.
    pub collect_pairs: bool,
}

impl<'a> FolderOptions<'a> {
    pub fn new(out: &'a Path) -> Self {
        Self { out, fresh: false, players_verified: false, collect_pairs: false }
    }
}

/// A folder whose journal has every pair that it is to have. It is still locked.
pub struct Finished {
    pub folder: Folder,
    pub manifest: Manifest,
    pub tallies: Vec<Tally>,
    pub new_games: u64,
    /// If they were asked for. Those of each pairing are in index order.
    pub pairs: Vec<PairRecord>,
}

pub struct Session<'a> {
    pub runner: &'a Runner,
    pub pair_runner: PairRunner<'a>,
    pub options: FolderOptions<'a>,
    pub observe: Observer<'a>,
    pub folder: Folder,
    /// The manifest that the folder held.
    pub stored: Option<Manifest>,
    /// The jobs that an earlier submitter left, if this run submits to Slurm too.
    pub earlier_jobs: Option<WorkFolder>,
}

impl<'a> Session<'a> {
    /// Starts the engines and locks the folder. Refused if it holds a run of another spec.
    pub fn open(
        runner: &'a Runner,
        spec: &'a RunSpec,
        options: FolderOptions<'a>,
        observe: Observer<'a>,
    ) -> Result<Self> {
        let (pair_runner, executor) = (runner.pair_runner(spec)?, &runner.options.executor);
        pair_runner.handshake_all(&runner.workers)?;
        let (FolderOptions { out, fresh, .. }, sharding) = (options, executor.sharding());
        let path = sharding.map_or_else(|| out.to_owned(), |sharding| sharding.folder(out));
        if sharding.is_some() && Manifest::exists(out) && !fresh && !Manifest::is_shard(&path) {
            check_same_spec(spec, out, &Manifest::read(out)?).map_err(|error| {
                error.help(format!(
                    "choose another folder with {OUT}, or add {FRESH} here and to the merge"
                ))
            })?;
        }
        let folder = Folder::lock(&path)?;
        if fresh {
            executor.earlier_jobs(&path)?.as_ref().map(WorkFolder::cancel_all);
            // Shards that stayed would bring the old games back at the next merge.
            if let Some(aside) = folder.set_aside_with(&[SHARDS])? {
                observe(Event::SetAside(&aside));
            }
        }
        let stored = if sharding.is_some() { folder.stored_shard() } else { folder.stored_run() }?;
        stored.iter().try_for_each(|stored| check_same_spec(spec, &path, stored))?;
        // A submitter on another host must stop writing before the journal is read.
        let earlier_jobs = executor.earlier_jobs(&path)?;
        Ok(Self { runner, pair_runner, options, observe, folder, stored, earlier_jobs })
    }

    /// Verifies the stored games, and plays until every pairing has ended.
    pub fn play_to_end(mut self) -> Result<Finished> {
        let mut manifest = self.new_manifest();
        if let Some(shard) = &manifest.shard {
            self.pair_runner.share = Some(shard.share.clone());
        }
        warn_before_games(&manifest, self.observe);
        let ResumeState {
            mut tallies, journal, half_pairs, waiting, mut new_games, mut pairs, ..
        } = ResumeState::load(&self, &mut manifest)?;
        let is_unfinished = tallies.iter().any(|tally| tally.end.is_none());
        if is_unfinished {
            self.folder.remove_outputs()?;
        }
        if self.stored.as_ref() != Some(&manifest) {
            self.folder.write_manifest(&manifest)?;
        }
        self.folder.write_gates(&self.runner.options.gates_before_games())?;
        if is_unfinished {
            let (spec, folder, observe) = (self.pair_runner.spec, &self.folder, self.observe);
            let journal = journal.into_writer(folder, &manifest, spec.sources.inputs.clone())?;
            let mut recorder = Recorder::new(folder, journal, observe);
            let waiting = spec.games_per_pair() * waiting + half_pairs.len() as u64;
            (recorder.half_pairs, recorder.collected) = (half_pairs, pairs);
            observe(Event::Playing { spec, tallies: &tallies, waiting, folder: folder.path() });
            let before = manifest.clone();
            let played = self.runner.options.executor.play(
                &self,
                &mut manifest,
                &mut tallies,
                &mut recorder,
            );
            if played.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted)
                && manifest.shard.is_none()
            {
                observe(Event::Stopped { spec: &manifest.spec, tallies: &tallies });
            }
            played?;
            if manifest != before {
                folder.write_manifest(&manifest)?;
                warn_before_games(&manifest, observe);
            }
            (new_games, pairs) = (new_games + recorder.games, recorder.collected);
        } else if let Some(jobs) = self.earlier_jobs.filter(|jobs| jobs.cancel_all().is_empty()) {
            jobs.remove();
        }
        let pairs = pairs.unwrap_or_default();
        Ok(Finished { folder: self.folder, manifest, tallies, new_games, pairs })
    }

    pub fn verifier(&self) -> Verifier<'_> {
        let (workers, folder) = (&self.runner.workers, self.folder.path());
        Verifier { pairs: &self.pair_runner, workers, folder, observe: self.observe }
    }

    /// The manifest that the folder is to hold.
    fn new_manifest(&self) -> Manifest {
        let (FolderOptions { out, fresh, .. }, spec) = (self.options, self.pair_runner.spec);
        let earlier_bars = match &self.stored {
            Some(stored) => stored.earlier_bars.clone(),
            None => store::earlier_bars(out, spec),
        };
        let mut manifest = Manifest::new(spec, self.folder.path(), earlier_bars);
        if let Some(stored) = &self.stored {
            manifest.spec.driver_varies = stored.spec.driver_varies;
            manifest.retried.clone_from(&stored.retried);
        }
        let Some(sharding) = self.runner.options.executor.sharding() else { return manifest };
        manifest.shard = Some(sharding.describe(spec, self.stored.as_ref(), fresh));
        let is_same_run = || Manifest::read(out).is_ok_and(|run| run.id == manifest.id);
        if Manifest::exists(out) && (fresh || !is_same_run()) {
            let message = format!(
                "{} still holds another run, whose results are not this shard's. \
                 `rungs merge {FRESH}` sets that run aside.",
                out.display(),
            );
            (self.observe)(Event::Warning(&Warning { code: "another-run", message }));
        }
        manifest
    }
}

/// `spec`, under the rulings of the run that it is to resume. A new shard follows the run that it will
/// be merged into.
pub fn with_stored_rulings<'a>(
    runner: &Runner,
    spec: &'a RunSpec,
    FolderOptions { out, fresh, .. }: FolderOptions,
) -> Result<Cow<'a, RunSpec>> {
    let shard = runner.options.executor.sharding().map(|sharding| sharding.folder(out));
    let stored = shard.and_then(|shard| Manifest::read_shard(&shard).ok());
    let stored = stored.or_else(|| Manifest::read(out).ok());
    let stored =
        stored.filter(|it| !fresh && it.spec.rulings() != spec.rulings() && it.id == spec.id());
    let Some(rulings) = stored.map(|it| it.spec.rulings()) else { return Ok(Cow::Borrowed(spec)) };
    if rulings > Rulings::CURRENT {
        let message = format!("{} was played under the rulings of a newer release", out.display());
        return Err(Error::input(message).help(format!("upgrade rungs, or run with {FRESH}")));
    }
    let mut spec = spec.clone();
    spec.adjudication.rulings = rulings;
    Ok(Cow::Owned(spec))
}

/// Refuses to resume a stored run of another spec.
fn check_same_spec(spec: &RunSpec, folder: &Path, stored: &Manifest) -> Result<()> {
    if spec.id() == stored.id {
        return Ok(());
    }
    let differences = spec.differences(&stored.spec);
    let mut help =
        format!("choose another folder with {OUT}, or run with {FRESH} to set that run aside")
            .to_owned();
    if differences.iter().all(|line| line.ends_with("margin_per_game was unset, now true")) {
        help += "; or resume it with `timemargin = 100`, the margin on each move that it had";
    }
    let (folder, differences) = (folder.display(), differences.join("\n"));
    let message = format!("{folder} holds a run with different settings:\n{differences}");
    Err(Error::input(message).help(help))
}
