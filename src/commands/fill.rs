//! Opens or resumes the folder of a run or of a shard, and has the pairs that it lacks played.

use std::cell::RefCell;
use std::path::Path;

use super::local::Local;
use super::past::{Confirmed, Past, submitter_quota};
use super::{Event, Observer, RunOptions, warn_before_games};
use crate::analysis::{Tally, Warning, pairs_to_replay};
use crate::cluster::Sharding;
use crate::cluster::slurm::{SlurmEvent, Submitter, WorkFolder};
use crate::error::{Error, Result};
use crate::play::PairRecord;
use crate::runner::{Keeper, Stage};
use crate::spec::Contest;
use crate::store::{self, Folder, Manifest, SHARDS, SLURM_WORK, journal};

/// A folder whose journal has every pair that it is to have.
pub struct Filled {
    pub folder: Folder,
    pub manifest: Manifest,
    pub tallies: Vec<Tally>,
    pub new_games: u64,
}

/// The filling of the run folder `out`, or of the folder that a shard has in it.
#[derive(Clone, Copy)]
pub struct Filling<'a> {
    pub contest: &'a Contest,
    pub out: &'a Path,
    pub sharding: Option<&'a Sharding>,
    pub options: &'a RunOptions,
    pub observe: Observer<'a>,
}

impl Filling<'_> {
    pub fn finish(self) -> Result<Filled> {
        let filled = self.play_what_is_missing();
        self.contest.arena.shut_down();
        filled.and_then(|filled| self.contest.inputs.check().map(|()| filled))
    }

    fn play_what_is_missing(self) -> Result<Filled> {
        let Self { contest, options, observe, .. } = self;
        let (spec, workers) = (&contest.spec, &options.workers());
        let mut stage = Stage::new(&spec, &*contest.arena, contest.book.as_deref());
        stage.greet_all(workers)?;
        let (folder, stored, mut manifest) = self.open()?;
        if let Some(shard) = &manifest.shard {
            stage = stage.sharing(shard.share.clone());
        }
        warn_before_games(&manifest, observe);
        // A submitter on another host must step back before its journal is read.
        let work_folder = earlier_work_folder(folder.path(), options)?;
        let local = Local { stage: &stage, workers, folder: &folder, observe };

        let read = |manifest: &Manifest| -> Result<_> {
            let mut reader = journal::Reader::open(folder.path(), manifest)?;
            Ok((Past::read(manifest, &mut reader)?, reader))
        };
        let (mut past, mut reader) = read(&manifest)?;
        let mut half_pairs = folder.read_half_pairs()?;
        if let Some(stored) = &stored {
            let (confirmed, declared) = (past.confirm(local, stored, options)?, &spec);
            // Where nothing shows that the players are the same, a half pair is confirmed by
            // playing it again, unless it would not come out the same anyway.
            half_pairs.retain(|&(at, _), _| {
                confirmed.get(at).is_some_and(|&how| {
                    let has_new_bot = declared.has_bot(at) && !stored.is_of_this_build();
                    how == Confirmed::Players || !(declared.is_replayable(at) || has_new_bot)
                })
            });
            manifest.spec.has_unchecked_games = confirmed.contains(&Confirmed::Unchecked)
                || half_pairs.keys().any(|&(at, _)| !declared.is_replayable(at));
        }
        let mut new_games = 0;
        if options.retry_forfeits && (past.has_failures || past.waiting > 0) {
            new_games = local.retry_forfeits(&mut manifest, &contest.inputs)?;
            (past, reader) = read(&manifest)?;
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
            let folded = |pairing, tally: &Tally| observe(Event::Folded { pairing, tally });
            let journal = reader.into_writer(&folder, &manifest, contest.inputs.clone())?;
            let mut keeper = Keeper::new(&folder, journal, &folded);
            let waiting = 2 * past.waiting + half_pairs.len() as u64;
            observe(Event::Playing { spec, tallies: &tallies, waiting, folder: folder.path() });
            let before = manifest.clone();
            if let Some(slurm) = &options.slurm {
                let work_folder =
                    &work_folder.map_or_else(|| WorkFolder::claim(folder.path()), Ok)?;
                let (stage, home, cancel) = (&stage, &*contest.folder, workers.cancel());
                let tell = &|event: SlurmEvent| observe(event.into());
                let (quota, replayed) =
                    (submitter_quota(tallies.len()), RefCell::new(vec![0; tallies.len()]));
                let confirm = &|pairs: Vec<PairRecord>| {
                    pairs.iter().for_each(|pair| replayed.borrow_mut()[pair.pairing] += 1);
                    local.confirm(pairs.into_iter().map(Ok), true)
                };
                Submitter {
                    slurm,
                    work_folder,
                    manifest: &before,
                    home,
                    stage,
                    cancel,
                    on_event: tell,
                    confirm,
                    quota,
                }
                .play(&mut tallies, &mut keeper)
                .and(keeper.sync())?;
                let needed = pairs_to_replay(&spec, tallies.iter().map(|it| it.pairs));
                manifest.spec.has_unchecked_games |= (0..tallies.len()).any(|at| {
                    let was_cut_short = replayed.borrow()[at] == quota && quota < needed[at];
                    was_cut_short && spec.has_program(at)
                });
            } else {
                keeper.half_pairs = half_pairs;
                local.play(&mut tallies, &mut keeper)?;
                manifest.spec.driver_varies |=
                    keeper.deciding_pair.as_ref().is_some_and(|pair| local.driver_varies(pair));
            }
            if manifest != before {
                folder.write_manifest(&manifest)?;
                warn_before_games(&manifest, observe);
            }
            new_games += keeper.games;
        } else if let Some(work_folder) =
            work_folder.filter(|work_folder| work_folder.cancel_all().is_empty())
        {
            work_folder.remove();
        }
        Ok(Filled { folder, manifest, tallies, new_games })
    }

    /// The locked folder, the manifest that it holds, and the one that it is to hold.
    fn open(self) -> Result<(Folder, Option<Manifest>, Manifest)> {
        let Self { contest, out, sharding, options, observe } = self;
        let path = sharding.map_or_else(|| out.to_owned(), |sharding| sharding.folder(out));
        let is_inside_a_run = sharding.is_some() && Manifest::exists(out);
        if is_inside_a_run && !options.fresh && !Manifest::is_shard(&path) {
            self.check_is_same(out, &Manifest::read(out)?).map_err(|error| {
                error.help("choose another folder with --out, or add --fresh here and to the merge")
            })?;
        }
        let folder = Folder::lock(&path)?;
        if options.fresh {
            earlier_work_folder(&path, options)?.as_ref().map(WorkFolder::cancel_all);
            // Shards that stayed would bring the old games back at the next merge.
            if let Some(aside) = folder.set_aside_with(&[SHARDS])? {
                observe(Event::SetAside(&aside));
            }
        }
        let stored = if sharding.is_some() { folder.stored_shard() } else { folder.stored_run() }?;
        let earlier_bars = match &stored {
            Some(stored) => {
                self.check_is_same(&path, stored).map(|()| stored.earlier_bars.clone())?
            }
            None => store::earlier_bars(out, &contest.spec),
        };
        let mut manifest = Manifest::new(contest, &path, earlier_bars);
        if let Some(stored) = &stored {
            manifest.spec.driver_varies = stored.spec.driver_varies;
            manifest.retried.clone_from(&stored.retried);
        }
        manifest.shard = sharding.map(|it| it.describe(contest, stored.as_ref(), options.fresh));
        if is_inside_a_run
            && (options.fresh || !Manifest::read(out).is_ok_and(|run| run.id == manifest.id))
        {
            let message = format!(
                "{} still holds another run, whose results are not this shard's. \
                 `rungs merge --fresh` sets that run aside.",
                out.display(),
            );
            observe(Event::Warning(&Warning { code: "another-run", message }));
        }
        Ok((folder, stored, manifest))
    }

    /// Refuses to go on with a stored run that declared something else.
    fn check_is_same(self, folder: &Path, stored: &Manifest) -> Result<()> {
        if self.contest.spec.id() == stored.id {
            return Ok(());
        }
        let differences = self.contest.spec.differences(&stored.spec);
        let mut help =
            "choose another folder with --out, or run with --fresh to set that run aside"
                .to_owned();
        if differences.iter().all(|line| line.ends_with("margin_per_game was unset, now true")) {
            help += "; or resume it with `timemargin = 100`, the margin on each move that it had";
        }
        Err(Error::input(format!(
            "{} holds a run that was declared otherwise:\n{}",
            folder.display(),
            differences.join("\n"),
        ))
        .help(help))
    }
}

/// Takes charge of the jobs that an earlier `--slurm` left in `folder`, if this is one too.
fn earlier_work_folder(folder: &Path, options: &RunOptions) -> Result<Option<WorkFolder>> {
    let is_due = options.slurm.is_some() && folder.join(SLURM_WORK).is_dir();
    is_due.then(|| WorkFolder::claim(folder)).transpose()
}

impl<'a> From<SlurmEvent<'a>> for Event<'a> {
    fn from(event: SlurmEvent<'a>) -> Self {
        match event {
            SlurmEvent::Note(text) => Self::Note(text),
            SlurmEvent::Queue(text) => Self::Queue(text),
            SlurmEvent::Warning(warning) => Self::Warning(warning),
        }
    }
}
