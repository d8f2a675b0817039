//! The games that a folder holds already, and which of them a resume must confirm.

use super::Event;
use super::local::{FRESH, Local};
use crate::analysis::Tally;
use crate::arena::PairRecord;
use crate::cluster;
use crate::error::{Error, Result};
use crate::store::{Folder, Manifest, journal};
use crate::text::number::counted;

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
        if stored.is_of_this_build() || pairs <= MAX_PAIRS_ON_SUBMITTER {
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
    pub fn confirm(&self, local: Local, stored: &Manifest) -> Result<()> {
        let (declared, folder) = (local.stage.declared, local.folder);
        let same_build = stored.is_of_this_build();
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
        (local.observe)(Event::Checking { pairs, new_build });
        let is_due =
            |record: &PairRecord| in_full(record.pairing) && declared.should_replay(record);
        let whole = new_build.then(|| journal::Reader::open(folder.path(), stored)).transpose()?;
        let whole = whole.map(|journal| journal.only(is_due)).into_iter().flatten();
        let samples = samples.filter(|record| !in_full(record.pairing));
        local.confirm(samples.cloned().map(Ok).chain(whole))
    }
}
