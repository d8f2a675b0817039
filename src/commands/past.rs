//! The games that a folder holds already, and which of them a resume must confirm.

use super::local::{FRESH, Local};
use super::{Event, RunOptions};
use crate::analysis::{Tally, pairs_to_replay};
use crate::cluster;
use crate::error::{Error, Result};
use crate::play::PairRecord;
use crate::store::{Folder, Manifest, journal};
use crate::text::number::counted;

/// The most stored pairs that `--slurm` plays again where it runs, which is a login node.
const MAX_PAIRS_ON_SUBMITTER: u64 = 100;

/// The share of those that each pairing gets.
pub fn submitter_quota(pairings: usize) -> u64 {
    (MAX_PAIRS_ON_SUBMITTER / pairings as u64).max(1)
}

pub struct Past {
    pub tallies: Vec<Tally>,
    /// For each pairing, how many pairs are stored, and how many of those should replay.
    stored: Vec<u64>,
    replayable: Vec<u64>,
    /// How many pairs are in no tally, since an earlier one is missing.
    pub waiting: u64,
    pub has_failures: bool,
}

/// What replaying showed of a pairing's stored games.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confirmed {
    /// Enough were replayed to show that the players are the same.
    Players,
    /// All were replayed, if there were any, so today's players give the same games.
    Games,
    /// Nothing, or too little.
    Unchecked,
}

impl Past {
    pub fn read(manifest: &Manifest, journal: &mut journal::Reader) -> Result<Self> {
        let (declared, tallies) = (&manifest.spec, cluster::tallies(manifest));
        let (stored, replayable) = (vec![0; tallies.len()], vec![0; tallies.len()]);
        let mut past = Self { tallies, stored, replayable, waiting: 0, has_failures: false };
        for record in &mut *journal {
            let record = record?;
            past.tallies[record.pairing].add(&record);
            past.stored[record.pairing] += 1;
            past.replayable[record.pairing] += u64::from(declared.should_replay(&record));
            past.has_failures |= record.has_failure();
        }
        for (pairing, tally) in past.tallies.iter().enumerate() {
            let waiting = journal.waiting(pairing);
            past.stored[pairing] += waiting;
            past.replayable[pairing] += if declared.is_replayable(pairing) { waiting } else { 0 };
            past.waiting += if tally.end.is_none() { waiting } else { 0 };
        }
        Ok(past)
    }

    /// Refuses to play a cluster's worth of games again on the machine that only submits jobs.
    fn check_is_light(&self, folder: &Folder, stored: &Manifest) -> Result<()> {
        let declared = &stored.spec;
        let of_bots = self.replayable.iter().enumerate().filter(|(at, _)| declared.has_bot(*at));
        let pairs: u64 = of_bots.map(|(_, pairs)| pairs).sum();
        if stored.is_of_this_build() || pairs <= MAX_PAIRS_ON_SUBMITTER {
            return Ok(());
        }
        let games = counted(2 * pairs, "game");
        let path = folder.path();
        let copy =
            cluster::slurm::executable_copy(path, stored.build.as_deref().unwrap_or_default());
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

    /// Refuses stored games that today's players would not play, and says of each pairing how far
    /// that is known.
    ///
    /// A program may have changed in a file that the declaration does not cover, so a sample of its
    /// pairs is played again. Built-in bots are part of the executable: under the same build one
    /// pair will do, and after a new build all of their pairs are played again.
    pub fn confirm(
        &self,
        local: Local,
        stored: &Manifest,
        options: &RunOptions,
    ) -> Result<Vec<Confirmed>> {
        let (declared, folder) = (local.stage.declared, local.folder);
        if options.slurm.is_some() {
            self.check_is_light(folder, stored)?;
        }
        let same_build = stored.is_of_this_build();
        let has_new_bot = |pairing| !same_build && declared.has_bot(pairing);
        let is_unchecked = |&at: &usize| self.stored[at] > 0 && !declared.is_replayable(at);
        if declared.is_judged() && (0..self.tallies.len()).filter(is_unchecked).any(has_new_bot) {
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
        let most = options.slurm.as_ref().map_or(u64::MAX, |_| submitter_quota(self.tallies.len()));
        let needed = pairs_to_replay(declared, self.tallies.iter().map(|tally| tally.pairs));
        let plan_replays = |(at, needed): (usize, u64)| {
            let available = self.replayable[at];
            let needed =
                if declared.has_program(at) && !options.players_confirmed { needed } else { 1 };
            match needed.min(available) {
                _ if is_unchecked(&at) => (0, Confirmed::Unchecked),
                _ if has_new_bot(at) => (available, Confirmed::Games),
                count if count > most => (most, Confirmed::Unchecked),
                count if count < needed && declared.has_program(at) => (count, Confirmed::Games),
                count => (count, Confirmed::Players),
            }
        };
        let (counts, confirmed): (Vec<u64>, Vec<_>) =
            needed.into_iter().enumerate().map(plan_replays).unzip();
        let pairs = counts.iter().sum();
        if pairs > 0 {
            let new_build = (0..counts.len()).any(|at| counts[at] > 0 && has_new_bot(at));
            (local.observe)(Event::Checking { pairs, new_build });
            let (all, mut seen) =
                (journal::all_pairs(folder.path(), stored)?, vec![0; counts.len()]);
            // The sample is spread evenly over each pairing's pairs, and ends with its last.
            let is_sampled = |record: &PairRecord| {
                let (at, is_due) = (record.pairing, declared.should_replay(record));
                seen[at] += u64::from(is_due);
                is_due && seen[at] * counts[at] % self.replayable[at] < counts[at]
            };
            local.confirm(journal::filter_ok(all, is_sampled), self.has_failures)?;
        }
        Ok(confirmed)
    }
}
