//! The games that a folder holds already, and which of them a resume must play again.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::executor::{self, Executor};
use super::session::Session;
use super::verify::{StoredPairs, advise_fresh};
use super::{Event, verify};
use crate::analysis::{PairingFaults, Tally, is_sample_blind, pairs_to_replay};
use crate::arena::PairRecord;
use crate::cancel::lock;
use crate::error::{Error, Result};
use crate::store::{HalfPairs, Manifest, journal};

pub struct ResumeState {
    pub tallies: Vec<Tally>,
    /// It has been read to its end.
    pub journal: journal::Reader,
    pub half_pairs: HalfPairs,
    /// How many pairs are in no tally, since an earlier one is missing.
    pub waiting: u64,
    /// How many games were played to replace those with a forfeit or a restart.
    pub new_games: u64,
    /// The pairs in the tallies, if the session collects them.
    pub pairs: Option<Vec<PairRecord>>,
    /// By pairing.
    stored: Vec<StoredPairs>,
}

/// What replaying showed of a pairing's stored games.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verified {
    /// Enough were replayed to show that the players are the same.
    Players,
    /// All were replayed, if there were any, so today's players give the same games.
    Games,
    /// Nothing, or too little.
    Unchecked,
}

impl ResumeState {
    /// Reads the session's folder, verifies its games, and retries its forfeits if that was asked
    /// for. What it finds goes into `manifest`.
    pub fn load(session: &Session, manifest: &mut Manifest) -> Result<Self> {
        let (spec, mut state) = (session.pair_runner.spec, Self::read(session, manifest)?);
        let mut half_pairs = session.folder.read_half_pairs()?;
        if let Some(stored) = &session.stored {
            let verified = state.verify(session, stored)?;
            // Where nothing shows that the players are the same, a half pair is verified by
            // playing it again, unless it would not come out the same anyway.
            half_pairs.retain(|&(at, _), _| {
                verified.get(at).is_some_and(|&how| {
                    let has_new_bot = spec.has_bot(at) && !stored.is_of_this_build();
                    how == Verified::Players || !(spec.is_replayable(at) || has_new_bot)
                })
            });
            manifest.spec.has_unchecked_games = verified.contains(&Verified::Unchecked)
                || half_pairs.keys().any(|&(at, _)| !spec.is_replayable(at));
        }
        let has_failures = state.stored.iter().any(|it| it.faults.most_failures() > 0);
        if session.runner.options.retry_forfeits && has_failures {
            let new_games = retry_forfeits(session, manifest)?;
            state = Self { new_games, ..Self::read(session, manifest)? };
        }
        Ok(Self { half_pairs, ..state })
    }

    fn read(session: &Session, manifest: &Manifest) -> Result<Self> {
        let (spec, path) = (&manifest.spec, session.folder.path());
        let (mut tallies, mut pairs) =
            (executor::tallies(manifest), session.options.collect_pairs.then(Vec::new));
        let mut journal = journal::Reader::open(path, manifest)?;
        let mut stored = vec![StoredPairs::default(); tallies.len()];
        for record in &mut journal {
            let record = record?;
            stored[record.pairing].add(spec, &record);
            if tallies[record.pairing].end.is_none() {
                tallies[record.pairing].add(&record);
                pairs.iter_mut().for_each(|pairs| pairs.push(record.clone()));
            }
        }
        if (0..tallies.len()).any(|at| journal.waiting(at) > 0) {
            stored = StoredPairs::count(spec, journal::all_pairs(path, manifest)?)?;
        }
        let open = (0..tallies.len()).filter(|&at| tallies[at].end.is_none());
        let (waiting, half_pairs) = (open.map(|at| journal.waiting(at)).sum(), HalfPairs::new());
        Ok(Self { tallies, journal, half_pairs, waiting, new_games: 0, pairs, stored })
    }

    /// Refuses stored games that today's players would not play, and says of each pairing how far
    /// that is known.
    ///
    /// A program may have changed in a file that the hash does not cover, so a sample of its pairs
    /// is played again. Built-in bots are part of the executable: under the same build one pair will
    /// do, and after a new build all of their pairs are played again.
    fn verify(&self, session: &Session, stored: &Manifest) -> Result<Vec<Verified>> {
        let (spec, path) = (session.pair_runner.spec, session.folder.path());
        let (options, same_build) = (&session.runner.options, stored.is_of_this_build());
        let has_new_bot = |pairing| !same_build && spec.has_bot(pairing);
        let pairings = || 0..self.tallies.len();
        let mut most = u64::MAX;
        if let Executor::Slurm(slurm) = &options.executor {
            let of_bots = pairings().filter(|&at| has_new_bot(at));
            slurm.check_replay_is_small(
                of_bots.map(|at| self.stored[at].replayable).sum(),
                path,
                stored,
            )?;
            most = verify::small_sample(self.tallies.len());
        }
        let cannot_replay = |at: usize| self.stored[at].all > 0 && !spec.is_replayable(at);
        if spec.is_judged() && pairings().any(|at| cannot_replay(at) && has_new_bot(at)) {
            return Err(Error::input(format!(
                "another build's bot played the games in {}, against an engine that is not \
                 replayable",
                path.display(),
            ))
            .help(format!(
                "resume with that build, since nothing shows that the bot is the same; or {}",
                advise_fresh()
            )));
        }
        let sample_size = |(at, needed): (usize, u64)| {
            let StoredPairs { all, replayable, .. } = self.stored[at];
            // A forfeit need not recur, so no replay can verify a pair that has one.
            let is_blind =
                !options.retry_forfeits && is_sample_blind(needed, all - replayable, all);
            let is_sampled = spec.has_program(at) && !session.options.players_verified;
            let needed = if is_sampled { needed } else { 1 };
            let (count, verified) = match needed.min(replayable) {
                _ if cannot_replay(at) => (0, Verified::Unchecked),
                _ if has_new_bot(at) => (replayable, Verified::Games),
                count if count > most => (most, Verified::Unchecked),
                count if count < needed && spec.has_program(at) => (count, Verified::Games),
                count => (count, Verified::Players),
            };
            (count, if is_blind { Verified::Unchecked } else { verified })
        };
        let needed = pairs_to_replay(spec, self.tallies.iter().map(|tally| tally.judged()));
        let (counts, verified): (Vec<u64>, Vec<_>) =
            needed.into_iter().enumerate().map(sample_size).unzip();
        let new_build = pairings().any(|at| counts[at] > 0 && has_new_bot(at));
        session.verifier().verify_sample(stored, &self.stored, &counts, new_build)?;
        Ok(verified)
    }
}

/// Plays each stored pair that has a forfeit or a restart again, puts the new pair in its place, and
/// returns how many games that was. The manifest goes on counting the failures that were replaced.
fn retry_forfeits(session: &Session, manifest: &mut Manifest) -> Result<u64> {
    let (Session { pair_runner: pairs, folder, observe, .. }, spec) =
        (session, session.pair_runner.spec);
    let all = journal::all_pairs(folder.path(), manifest)?;
    observe(Event::Retrying);
    let retried = Mutex::new((BTreeMap::new(), &mut manifest.retried));
    let failed = journal::filter_ok(all, PairRecord::has_failure);
    verify::play_again(pairs, &session.runner.workers, failed, |old, new| {
        folder.write_transcripts(new.key(), &new.games)?;
        let mut faults = PairingFaults::default();
        faults.add(&old);
        let (new_pairs, counts) = &mut *lock(&retried);
        let parties = faults.by_party(spec.names(old.pairing));
        for (party, faults) in parties.filter(|(_, faults)| faults.failures() > 0) {
            *counts.entry(party).or_default() += faults.failures();
        }
        new_pairs.insert(new.key(), new);
        Ok(None::<()>)
    })?;
    spec.sources.inputs.check()?;
    let mut retried = std::mem::take(&mut lock(&retried).0);
    let games = spec.games_per_pair() * retried.len() as u64;
    folder.remove_outputs()?;
    folder.write_manifest(manifest)?;
    let replace = |old: PairRecord| retried.remove(&old.key()).unwrap_or(old);
    journal::rewrite(folder, manifest, replace).map(|()| games)
}
