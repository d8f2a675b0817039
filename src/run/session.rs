//! One spec in one folder: opens or resumes the folder, and has the missing pairs played.

use std::path::Path;

use super::executor::Executor;
use super::executor::slurm::WorkFolder;
use super::recorder::Recorder;
use super::resume::ResumeState;
use super::verify::Verifier;
use super::{Event, Observer, PairRunner, Runner, warn_before_games};
use crate::analysis::{Doubts, Gates, Tally, Warning};
use crate::arena::PairRecord;
use crate::error::{Error, ErrorKind, Result};
use crate::option::{FRESH, OUT, SAME_PLAYERS};
use crate::spec::RunSpec;
use crate::stats::bar::Opponents;
use crate::store::{self, Folder, Manifest, SHARDS};
use crate::text::wrap;

/// Which folder a spec is played in, and how.
#[derive(Clone, Copy)]
pub struct FolderOptions<'a> {
    /// The run folder. A shard's own folder is inside it.
    pub out: &'a Path,
    /// Whether to set aside the run that the folder holds.
    pub fresh: bool,
    /// Whether the spec is all that the command plays, and not one round of a search.
    pub is_whole_run: bool,
    /// Whether a gate will be added to the verdict once the games are played.
    pub awaits_gate: bool,
    /// Whether these players have just been shown to be unchanged, in an earlier round of a search.
    pub players_verified: bool,
    /// Whether to return the pairs of the results, stored ones included.
    pub collect_pairs: bool,
}

impl<'a> FolderOptions<'a> {
    pub fn new(out: &'a Path) -> Self {
        Self {
            out,
            fresh: false,
            is_whole_run: false,
            awaits_gate: false,
            players_verified: false,
            collect_pairs: false,
        }
    }
}

/// A folder whose journal has every pair that it is to have. It is still locked.
pub struct Finished {
    pub folder: Folder,
    pub manifest: Manifest,
    pub tallies: Vec<Tally>,
    pub new_games: u64,
    /// The pairs of the results, if `collect_pairs` asked for them. Those of each pairing are in
    /// index order.
    pub pairs: Vec<PairRecord>,
}

/// One spec that is being played in one locked folder.
pub struct RunSession<'a> {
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

impl<'a> RunSession<'a> {
    /// Starts the engines and locks the folder. Fails if the folder holds a run that `spec` cannot
    /// continue.
    pub fn open(
        runner: &'a Runner,
        spec: &'a RunSpec,
        options: FolderOptions<'a>,
        observe: Observer<'a>,
    ) -> Result<Self> {
        let pair_runner = runner.pair_runner(spec)?;
        pair_runner.handshake_all(&runner.workers)?;

        let FolderOptions { out, fresh, .. } = options;
        let executor = &runner.options.executor;
        let sharding = executor.sharding();
        let path = sharding.map_or_else(|| out.to_owned(), |sharding| sharding.folder(out));
        // A new shard must be of the run that it will be merged into.
        let is_new_shard = sharding.is_some() && !Manifest::is_shard(&path);
        if is_new_shard && Manifest::exists(out) && !fresh {
            check_can_continue(spec, out, &Manifest::read(out)?).map_err(|error| {
                error.help(format!(
                    "choose another folder with {OUT}, or add {FRESH} here and to the merge"
                ))
            })?;
        }

        let folder = Folder::lock(&path)?;
        let mut session = Self {
            runner,
            pair_runner,
            options,
            observe,
            folder,
            stored: None,
            earlier_jobs: None,
        };
        if fresh {
            session.earlier_jobs = executor.earlier_jobs(&path)?;
            session.set_aside()?;
        }
        session.stored = match sharding {
            Some(_) => session.folder.stored_shard()?,
            None => session.folder.stored_run()?,
        };
        if let Some(stored) = &session.stored {
            check_can_continue(spec, &path, stored)?;
        }
        // A submitter on another host must stop writing before the journal is read.
        session.earlier_jobs = executor.earlier_jobs(&path)?;
        Ok(session)
    }

    /// Moves the run that the folder holds to `earlier/`, and cancels its jobs.
    fn set_aside(&mut self) -> Result<()> {
        if let Some(jobs) = self.earlier_jobs.take() {
            jobs.cancel_all();
        }
        // Shards that stayed would bring the old games back at the next merge.
        if let Some(aside) = self.folder.set_aside_with(&[SHARDS])? {
            (self.observe)(Event::SetAside(&aside));
        }
        self.stored = None;
        Ok(())
    }

    /// Verifies the stored games, and plays until every pairing has ended.
    pub fn play_to_end(mut self) -> Result<Finished> {
        let mut manifest = self.new_manifest();
        if let Some(shard) = &manifest.shard {
            self.pair_runner.share = Some(shard.share.clone());
        }
        warn_before_games(&manifest, self.observe);
        let Some(state) = ResumeState::load(&self, &mut manifest)? else {
            let note = format!(
                "No replay can show that the stored games are those of today's players, so the run \
                 is played afresh. `rungs report` shows a stored result without playing, and \
                 {SAME_PLAYERS} takes the players to be unchanged."
            );
            (self.observe)(Event::Note(&wrap(&note)));
            self.set_aside()?;
            return self.play_to_end();
        };
        let ResumeState {
            mut tallies, journal, half_pairs, waiting, mut new_games, mut pairs, ..
        } = state;

        let is_unfinished = tallies.iter().any(|tally| tally.end.is_none());
        if is_unfinished {
            self.folder.remove_outputs()?;
        }
        let plays_here = matches!(self.runner.options.executor, Executor::Threads);
        if plays_here && tallies.iter().all(|tally| tally.played == 0) {
            manifest.doubts.engines_vary |= self.verifier().engines_of_check_vary()?;
        }
        if manifest.doubts.program_varies() {
            warn_before_games(&manifest, self.observe);
        }
        if self.stored.as_ref() != Some(&manifest) {
            self.folder.write_manifest(&manifest)?;
        }
        self.folder.write_gates(&Gates::before_games(self.options.awaits_gate))?;

        if is_unfinished {
            let spec = self.pair_runner.spec;
            let folder = &self.folder;
            let journal = journal.into_writer(folder, &manifest, spec.sources.inputs.clone())?;
            let waiting_games = spec.games_per_pair() * waiting + half_pairs.len() as u64;
            let mut recorder = Recorder::new(folder, journal, self.observe);
            recorder.half_pairs = half_pairs;
            recorder.collected = pairs;
            (self.observe)(Event::Playing {
                spec,
                tallies: &tallies,
                waiting: waiting_games,
                folder: folder.path(),
            });
            self.play_missing(&mut manifest, &mut tallies, &mut recorder)?;
            new_games += recorder.games;
            pairs = recorder.collected;
        } else if let Some(jobs) = self.earlier_jobs {
            let jobs_left = jobs.cancel_all();
            if jobs_left.is_empty() {
                jobs.remove();
            }
        }
        let pairs = pairs.unwrap_or_default();
        Ok(Finished { folder: self.folder, manifest, tallies, new_games, pairs })
    }

    /// Has the executor play the missing pairs. If it changes the manifest, as when it finds that a
    /// driver varies, the manifest is written again.
    fn play_missing(
        &self,
        manifest: &mut Manifest,
        tallies: &mut [Tally],
        recorder: &mut Recorder,
    ) -> Result<()> {
        let before = manifest.clone();
        if let Err(error) = self.runner.options.executor.play(self, manifest, tallies, recorder) {
            if error.kind() == ErrorKind::Interrupted && manifest.shard.is_none() {
                (self.observe)(Event::Stopped { manifest, tallies });
            }
            return Err(error);
        }
        if *manifest != before {
            self.folder.write_manifest(manifest)?;
            warn_before_games(manifest, self.observe);
        }
        Ok(())
    }

    /// Whether a pairing has a built-in bot, and another build of rungs played its stored games.
    pub fn has_new_bot(&self, pairing: usize) -> bool {
        let is_new_build = self.stored.as_ref().is_some_and(|stored| !stored.is_of_this_build());
        is_new_build && self.pair_runner.spec.has_bot(pairing)
    }

    pub fn verifier(&self) -> Verifier<'_> {
        Verifier {
            pairs: &self.pair_runner,
            workers: &self.runner.workers,
            folder: self.folder.path(),
            observe: self.observe,
        }
    }

    /// The manifest that the folder is to hold.
    fn new_manifest(&self) -> Manifest {
        let FolderOptions { out, fresh, .. } = self.options;
        let spec = self.pair_runner.spec;
        let earlier_bars = match &self.stored {
            Some(stored) => stored.earlier_bars.clone(),
            None => store::earlier_bars(out, spec),
        };
        let mut manifest = Manifest::new(spec, self.folder.path(), earlier_bars);
        if let Some(stored) = &self.stored {
            // Whether the stored games are unchecked is decided anew on each resume.
            manifest.doubts = Doubts { has_unchecked_games: false, ..stored.doubts.clone() };
            manifest.retried.clone_from(&stored.retried);
        }
        if let Some(sharding) = self.runner.options.executor.sharding() {
            manifest.shard = Some(sharding.describe(spec, self.stored.as_ref(), fresh));
            self.warn_of_another_run(&manifest);
        }
        manifest
    }

    /// Warns if the run folder around a `shard` holds results that the shard will not be part of.
    fn warn_of_another_run(&self, shard: &Manifest) {
        let FolderOptions { out, fresh, .. } = self.options;
        let is_same_run = || Manifest::read(out).is_ok_and(|run| run.id == shard.id);
        if Manifest::exists(out) && (fresh || !is_same_run()) {
            let message = format!(
                "{} still holds another run, whose results are not this shard's. \
                 `rungs merge {FRESH}` sets that run aside.",
                out.display(),
            );
            (self.observe)(Event::Warning(&Warning { code: "another-run", message }));
        }
    }
}

/// Refuses to continue a stored run of another spec, or one that was played under other rulings.
fn check_can_continue(spec: &RunSpec, folder: &Path, stored: &Manifest) -> Result<()> {
    let folder = folder.display();
    let message = if spec.id() != stored.id {
        let differences = spec.differences(&stored.spec).join("\n");
        let mut message = format!("{folder} holds a run with different settings:\n{differences}");
        if spec.bar().map(|bar| bar.opponents) == Some(Opponents::All)
            && stored.spec.bar().map(|bar| bar.opponents) == Some(Opponents::Next)
        {
            message +=
                "\nIn that run only neighbours met, as with `opponents = \"next\"` under [bar]";
        }
        message
    } else if spec.rulings() != stored.spec.rulings() {
        format!(
            "{folder} cannot be continued: another release of rungs played it, under other rulings \
             on forfeits and adjudication. `rungs report` still shows it"
        )
    } else {
        return Ok(());
    };
    let help =
        format!("choose another folder with {OUT}, or run with {FRESH} to set that run aside");
    Err(Error::input(message).help(help))
}
