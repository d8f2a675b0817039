//! The games that a folder holds already, and how far a resumed run may rely on them.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::executor::{self, Executor};
use super::session::RunSession;
use super::verify::StoredPairs;
use super::{Event, verify};
use crate::analysis::{PairingFaults, Tally, is_sample_blind, pairs_to_replay};
use crate::arena::PairRecord;
use crate::cancel::lock;
use crate::error::Result;
use crate::store::{HalfPairs, Manifest, journal};

/// What a run starts from. For a new run, all of it is empty.
pub struct ResumeState {
    pub tallies: Vec<Tally>,
    /// The journal, which has been read to its end.
    pub journal: journal::Reader,
    pub half_pairs: HalfPairs,
    /// How many pairs are in no tally, since an earlier one is missing.
    pub waiting: u64,
    /// How many games were played to replace those with a forfeit or a restart.
    pub new_games: u64,
    /// The pairs in the tallies, if the session collects them.
    pub pairs: Option<Vec<PairRecord>>,
    /// What the journal holds of each pairing.
    stored: Vec<StoredPairs>,
}

/// What replaying showed of a pairing's stored games.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verified {
    /// Enough were replayed to show that the players are the same.
    Players,
    /// All were replayed, if there were any, so today's players give the same games.
    Games,
    /// A cluster's submitter replayed as many as it may, which is fewer than usual.
    SmallSample,
    /// Replaying them cannot show that the players are the same.
    Nothing,
}

/// How many of a pairing's stored pairs to replay, and what that shows if they come out the same.
struct SamplePlan {
    pairs: u64,
    shows: Verified,
}

impl ResumeState {
    /// Reads the session's folder, verifies its games, and retries its forfeits if that was asked
    /// for. What it finds goes into `manifest`.
    ///
    /// Returns `None` if the stored games are of no use, because they would decide the result by
    /// themselves although nothing shows that they are those of today's players.
    pub fn load(session: &RunSession, manifest: &mut Manifest) -> Result<Option<Self>> {
        let options = &session.runner.options;
        let mut state = Self::read(session, manifest)?;
        let mut half_pairs = session.folder.read_half_pairs()?;
        let has_failures = state.stored.iter().any(|pairs| pairs.faults.most_failures() > 0);
        let retries = options.retry_forfeits && has_failures;

        if let Some(stored) = &session.stored {
            let verified = state.verify(session, stored, manifest)?;
            let is_doubted = verified.contains(&Verified::Nothing) && !options.same_players;
            if is_doubted && state.cannot_be_outweighed(session, retries) {
                return Ok(None);
            }
            half_pairs.retain(|&(pairing, _), _| {
                verified.get(pairing).is_some_and(|&how| keeps_half_pair(session, pairing, how))
            });

            let spec = &manifest.spec;
            let is_unchecked =
                |how: &Verified| matches!(how, Verified::SmallSample | Verified::Nothing);
            manifest.doubts.has_unchecked_games = verified.iter().any(is_unchecked)
                || half_pairs.keys().any(|&(pairing, _)| !spec.is_replayable(pairing));

            let mut unverified_pairs = Vec::new();
            if is_doubted && spec.is_judged() {
                for (how, pairs) in verified.iter().zip(&state.stored) {
                    unverified_pairs.push(if *how == Verified::Nothing { pairs.end } else { 0 });
                }
            }
            if unverified_pairs != manifest.doubts.unverified_pairs {
                manifest.doubts.unverified_pairs = unverified_pairs;
                state = Self::read(session, manifest)?;
            }
        }

        if retries {
            let new_games = retry_forfeits(session, manifest)?;
            state = Self { new_games, ..Self::read(session, manifest)? };
        }
        Ok(Some(Self { half_pairs, ..state }))
    }

    /// Reads the journal into tallies, and verifies nothing.
    fn read(session: &RunSession, manifest: &Manifest) -> Result<Self> {
        let spec = &manifest.spec;
        let path = session.folder.path();
        let mut tallies = executor::tallies(manifest);
        let mut pairs = session.options.collect_pairs.then(Vec::new);
        let mut journal = journal::Reader::open(path, manifest)?;
        let mut stored = vec![StoredPairs::default(); tallies.len()];
        for record in &mut journal {
            let record = record?;
            stored[record.pairing].add(spec, &record);
            if tallies[record.pairing].end.is_none() {
                tallies[record.pairing].add(&record);
                if let Some(pairs) = &mut pairs {
                    pairs.push(record);
                }
            }
        }

        // The reader holds back pairs that follow a missing one, so those are not counted yet.
        let pairings = 0..tallies.len();
        if pairings.clone().any(|pairing| journal.waiting(pairing) > 0) {
            stored = StoredPairs::count(spec, journal::all_pairs(path, manifest)?)?;
        }
        let open = pairings.filter(|&pairing| tallies[pairing].end.is_none());
        let waiting = open.map(|pairing| journal.waiting(pairing)).sum();
        let half_pairs = HalfPairs::new();
        Ok(Self { tallies, journal, half_pairs, waiting, new_games: 0, pairs, stored })
    }

    /// Whether no new games could make up for the stored ones. That is so if none are left to play,
    /// and under the observed rule, which counts all of a fixed number.
    fn cannot_be_outweighed(&self, session: &RunSession, retries: bool) -> bool {
        let spec = session.pair_runner.spec;
        let is_finished = !retries && self.tallies.iter().all(|tally| tally.end.is_some());
        let has_result = spec.is_judged() || session.options.is_whole_run;
        let is_observed = spec.bar().is_some_and(|bar| bar.is_observed());
        (is_finished && has_result) || is_observed
    }

    /// Refuses stored games that today's players would not play, and says of each pairing how far
    /// that is known. If a program turns out to vary by itself, that goes into `manifest`.
    fn verify(
        &self,
        session: &RunSession,
        stored: &Manifest,
        manifest: &mut Manifest,
    ) -> Result<Vec<Verified>> {
        let plans = self.plan_samples(session, stored, manifest)?;
        let counts: Vec<u64> = plans.iter().map(|plan| plan.pairs).collect();
        let is_new_build =
            (0..counts.len()).any(|pairing| counts[pairing] > 0 && session.has_new_bot(pairing));
        let verifier = session.verifier();
        match verifier.find_mismatch(stored, &self.stored, &counts, is_new_build)? {
            None => Ok(plans.iter().map(|plan| plan.shows).collect()),
            Some(mismatch) if mismatch.is_by_chance => {
                if manifest.spec.driver().is_some() {
                    manifest.doubts.driver_varies = true;
                } else {
                    manifest.doubts.engines_vary = true;
                }
                // The pairs of a program that varies are not replayed, so the recursion ends.
                self.verify(session, stored, manifest)
            }
            Some(mismatch) => Err(verifier.changed(mismatch)),
        }
    }

    /// Decides how many stored pairs of each pairing to replay.
    ///
    /// A program may have changed in a file that the hash does not cover, so a sample of its pairs
    /// is played again. Built-in bots are part of the executable: under the same build one pair will
    /// do, and after a new build all of their pairs are played again.
    fn plan_samples(
        &self,
        session: &RunSession,
        stored: &Manifest,
        manifest: &Manifest,
    ) -> Result<Vec<SamplePlan>> {
        let spec = &manifest.spec;
        let options = &session.runner.options;
        let mut most_pairs = u64::MAX;
        if let Executor::Slurm(slurm) = &options.executor {
            let of_bots = (0..self.tallies.len()).filter(|&pairing| session.has_new_bot(pairing));
            let pairs = of_bots.map(|pairing| self.stored[pairing].replayable).sum();
            slurm.check_replay_is_small(pairs, session.folder.path(), stored)?;
            most_pairs = verify::small_sample(self.tallies.len());
        }

        let mut plans = Vec::new();
        let needed = pairs_to_replay(spec, self.tallies.iter().map(Tally::judged));
        for (pairing, needed) in needed.into_iter().enumerate() {
            let StoredPairs { all, replayable, .. } = self.stored[pairing];
            let is_sampled = spec.has_program(pairing) && !session.options.players_verified;
            let wanted = if is_sampled { needed } else { 1 };
            let pairs = wanted.min(replayable);
            let mut plan = if all > 0 && !manifest.doubts.can_verify(spec, pairing) {
                SamplePlan { pairs: 0, shows: Verified::Nothing }
            } else if session.has_new_bot(pairing) {
                SamplePlan { pairs: replayable, shows: Verified::Games }
            } else if pairs > most_pairs {
                SamplePlan { pairs: most_pairs, shows: Verified::SmallSample }
            } else if pairs < wanted && spec.has_program(pairing) {
                SamplePlan { pairs, shows: Verified::Games }
            } else {
                SamplePlan { pairs, shows: Verified::Players }
            };

            // A forfeit need not recur, so no replay can verify a pair that has one.
            let rests_on_forfeits = is_sample_blind(needed, all - replayable, all)
                || self.tallies[pairing].recurring_fault.is_some();
            if rests_on_forfeits && !options.retry_forfeits {
                plan.shows = Verified::Nothing;
            }
            plans.push(plan);
        }
        Ok(plans)
    }
}

/// Whether the stored first game of a pair may be completed. If not, it is played again, which is
/// the only way to verify it.
fn keeps_half_pair(session: &RunSession, pairing: usize, verified: Verified) -> bool {
    let spec = session.pair_runner.spec;
    if verified == Verified::Players {
        return true;
    }
    // A game that is not replayable would not come out the same anyway. It stays, unless a verdict
    // is at stake.
    let is_trusted = !spec.is_judged() || session.runner.options.same_players;
    is_trusted && !spec.is_replayable(pairing) && !session.has_new_bot(pairing)
}

/// Plays each stored pair that has a forfeit or a restart again, puts the new pair in its place, and
/// returns how many games that was. The manifest goes on counting the failures that were replaced.
fn retry_forfeits(session: &RunSession, manifest: &mut Manifest) -> Result<u64> {
    let RunSession { pair_runner, folder, .. } = session;
    let spec = pair_runner.spec;
    let all = journal::all_pairs(folder.path(), manifest)?;
    let failed = journal::filter_ok(all, PairRecord::has_failure);
    (session.observe)(Event::Retrying);

    let new_pairs = Mutex::new(BTreeMap::new());
    let replaced_failures = Mutex::new(&mut manifest.retried);
    verify::play_again(pair_runner, &session.runner.workers, failed, |old, new| {
        folder.write_transcripts(new.key(), &new.games)?;
        let mut faults = PairingFaults::default();
        faults.add(&old);
        for (party, faults) in faults.by_party(spec.names(old.pairing)) {
            if faults.failures() > 0 {
                *lock(&replaced_failures).entry(party).or_default() += faults.failures();
            }
        }
        lock(&new_pairs).insert(new.key(), new);
        Ok(None::<()>)
    })?;
    spec.sources.inputs.check()?;

    let mut new_pairs = std::mem::take(&mut *lock(&new_pairs));
    let games = spec.games_per_pair() * new_pairs.len() as u64;
    folder.remove_outputs()?;
    folder.write_manifest(manifest)?;
    journal::rewrite(folder, manifest, |old| new_pairs.remove(&old.key()).unwrap_or(old))?;
    Ok(games)
}
