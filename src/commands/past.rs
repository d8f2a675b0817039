//! The games that a folder holds already: reading them, confirming them, and retrying forfeits.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::{Event, Observer};
use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::cluster;
use crate::error::{Error, Result};
use crate::runner::{self, Stage, Workers};
use crate::store::{self, Folder, Manifest, journal};
use crate::text::number::counted;
use crate::watch::lock;

const FRESH: &str = "run with --fresh to set those games aside and play again";

/// The most stored pairs that `--slurm` plays again where it runs, which is a login node.
const MAX_PAIRS_ON_SUBMITTER: u64 = 100;

pub struct Past {
    pub tallies: Vec<Tally>,
    /// For each pairing, how many pairs should replay, and the latest of them.
    replayable: Vec<(u64, Option<PairRecord>)>,
    /// For each pairing, whether any pair is stored.
    has_pairs: Vec<bool>,
    pub has_forfeits: bool,
}

impl Past {
    pub fn read(manifest: &Manifest, journal: &mut journal::Reader) -> Result<Self> {
        let (plan, tallies) = (&manifest.plan, cluster::tallies(manifest));
        let (replayable, has_pairs) = (vec![(0, None); tallies.len()], vec![false; tallies.len()]);
        let mut past = Self { tallies, replayable, has_pairs, has_forfeits: false };
        for record in journal {
            let record = record?;
            past.tallies[record.pairing].add(&record);
            past.has_pairs[record.pairing] = true;
            past.has_forfeits |= record.has_forfeit();
            if plan.declaration.should_replay(&record) {
                let known = &mut past.replayable[record.pairing];
                *known = (known.0 + 1, Some(record));
            }
        }
        Ok(past)
    }

    /// Refuses to play a cluster's worth of games again on the machine that only submits jobs.
    pub fn check_is_light(&self, folder: &Folder, stored: &Manifest) -> Result<()> {
        let declared = &stored.plan.declaration;
        let of_bots = self.replayable.iter().enumerate().filter(|(at, _)| declared.has_bot(*at));
        let pairs: u64 = of_bots.map(|(_, (pairs, _))| pairs).sum();
        if stored.build == store::this_build() || pairs <= MAX_PAIRS_ON_SUBMITTER {
            return Ok(());
        }
        let games = counted(2 * pairs, "game");
        let path = folder.path();
        let copy = cluster::slurm::kept_build(path, stored.build.as_deref().unwrap_or_default());
        let build =
            if copy.exists() { copy.display().to_string() } else { "that build".to_owned() };
        Err(Error::input(format!(
            "another build's bots played the {games} in {}, and confirming them means playing \
             them all again",
            path.display(),
        ))
        .help(format!(
            "resume with {build}; or add --fresh to play them again on the cluster, which costs \
             the same; or leave out --slurm to confirm them on this machine"
        )))
    }

    /// Refuses stored games that today's players would not play.
    ///
    /// One pair of each pairing shows most changes, and a program's files are part of the
    /// declaration. But built-in bots are part of the executable, and an edit to one may show in
    /// any game, so after a new build each of their pairs is played again.
    pub fn confirm(
        &self,
        stage: &Stage,
        workers: &Workers,
        folder: &Folder,
        stored: &Manifest,
        observe: Observer,
    ) -> Result<()> {
        let declared = stage.declared;
        let same_build = stored.build.is_some() && stored.build == store::this_build();
        let in_full = |pairing| !same_build && declared.has_bot(pairing);
        let is_unchecked = |&at: &usize| self.has_pairs[at] && !declared.is_replayable(at);
        if declared.is_judged() && (0..self.tallies.len()).filter(is_unchecked).any(in_full) {
            return Err(Error::input(format!(
                "another build's bot played the games in {}, against an engine that is not \
                 replayable",
                folder.path().display(),
            ))
            .help(format!(
                "resume with that build, since nothing shows that the \
                 bot is the same; or {FRESH}"
            )));
        }
        let samples = self.replayable.iter().filter_map(|(_, latest)| latest.as_ref());
        let new_build = samples.clone().any(|record| in_full(record.pairing));
        let count = |record: &PairRecord| {
            if in_full(record.pairing) { self.replayable[record.pairing].0 } else { 1 }
        };
        let pairs = samples.clone().map(count).sum();
        if pairs == 0 {
            return Ok(());
        }
        observe(Event::Checking { pairs, new_build });
        let whole = new_build.then(|| journal::Reader::open(folder.path(), stored)).transpose()?;
        let whole = whole.into_iter().flatten().filter(|record| {
            record
                .as_ref()
                .map_or(true, |record| in_full(record.pairing) && declared.should_replay(record))
        });
        let records =
            samples.filter(|record| !in_full(record.pairing)).cloned().map(Ok).chain(whole);
        confirm_pairs(stage, workers, records, folder, observe)
    }
}

/// Plays `records` of the run in `folder` again, and refuses them if one comes out otherwise.
pub fn confirm_pairs(
    stage: &Stage,
    workers: &Workers,
    records: impl Iterator<Item = Result<PairRecord>> + Send,
    folder: &Folder,
    observe: Observer,
) -> Result<()> {
    let declared = stage.declared;
    let mismatch = runner::play_again(stage, workers, records, |stored, replayed| {
        observe(Event::Confirmed);
        let Some(mismatch) = runner::difference(declared, &stored, &replayed) else {
            return Ok(None);
        };
        if !declared.has_program(stored.pairing) {
            return Ok(Some(mismatch));
        }
        // A program may have had a passing fault, which says nothing of its play.
        let again = stage.play_again(&stored, &workers.watch())?;
        Ok(runner::difference(declared, &stored, &again).map(|_| mismatch))
    })?;
    let Some(mismatch) = mismatch else { return Ok(()) };
    let mut help = FRESH.to_owned();
    if (0..declared.pairings.len()).any(|pairing| declared.has_program(pairing)) {
        help += "; or, if a program is unchanged but varies by itself, set `replayable = false` \
                 on it to keep them. List the files behind a script in its `inputs`, and a \
                 change to one makes a new run by itself";
    }
    let changed = format!("a player has changed since the games in {}", folder.path().display());
    Err(Error::input(mismatch).context(changed).help(help))
}

/// Plays each stored pair that has a forfeit again, and puts the new pair in its place.
pub fn retry_forfeits(
    stage: &Stage,
    workers: &Workers,
    folder: &Folder,
    manifest: &Manifest,
    observe: Observer,
) -> Result<u64> {
    let open = || journal::Reader::open(folder.path(), manifest);
    let forfeited = open()?.filter(|record| record.as_ref().map_or(true, PairRecord::has_forfeit));
    observe(Event::Retrying);
    let retried = Mutex::new(BTreeMap::new());
    runner::play_again(stage, workers, forfeited, |_, record| {
        folder.keep_transcripts(&record)?;
        lock(&retried).insert((record.pairing, record.pair), record);
        Ok(None::<()>)
    })?;
    let mut retried = std::mem::take(&mut *lock(&retried));
    let games = 2 * retried.len() as u64;
    folder.remove_outputs()?;
    let renew = |old: PairRecord| retried.remove(&(old.pairing, old.pair)).unwrap_or(old);
    journal::rewrite(folder, manifest, renew).map(|()| games)
}
