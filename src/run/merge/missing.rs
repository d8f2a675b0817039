//! The error for a merge that is missing a pair. It lists the commands that play the missing pairs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};

use super::{JournalMerger, MergeInputs};
use crate::analysis::Tally;
use crate::error::{Error, Result};
use crate::option::{OUT, SHARD, UNTIL};
use crate::run::executor::shard::folder_of;
use crate::store::Shard;
use crate::text::number::grouped;

fn elsewhere() -> String {
    format!("if other folders have the rest, give them all: `rungs merge DIR... {OUT} DIR`")
}

/// For more shards than this, the error shows one shell loop instead of a command for each.
const MAX_COMMANDS: usize = 8;

impl MergeInputs {
    /// Fails if any tally is unfinished after every pair in `merger` has been added.
    pub fn check_complete(
        &self,
        tallies: &[Tally],
        merger: &JournalMerger,
        out: &Path,
    ) -> Result<()> {
        let open = || tallies.iter().enumerate().filter(|(_, tally)| tally.end.is_none());
        let Some((pairing, tally)) = open().next() else { return Ok(()) };
        let [a, b] = self.spec().names(pairing);
        let error = Error::input(format!(
            "pair {} of `{a}` against `{b}` is missing, and the results need it",
            tally.played + 1,
        ));
        // If the shard has a lower cap than the run, its command would never play the missing
        // pairs.
        let reaches_cap = self.primary.0.spec.max_games == self.cap();
        let Some(shard) =
            self.primary.0.shard.as_ref().filter(|it| reaches_cap && !it.command.is_empty())
        else {
            let (out, cap) = (out.display(), grouped(self.cap()));
            return Err(error.help(format!(
                "{}\nor give the run's command, with its cap of {cap} games and {OUT} {out}, \
                 to play the rest",
                elsewhere()
            )));
        };
        // If every game up to `--until` has been played, suggest twice as many.
        let furthest = open().map(|(_, tally)| tally.games_played()).max().unwrap_or_default();
        let until = shard.until.map(|games| if furthest < games { games } else { 2 * furthest });
        let of = shard.share.stride;
        let mut numbers = BTreeSet::new();
        for (pairing, tally) in open() {
            let end = tally.max_pairs.min(until.map_or(u64::MAX, |games| games.div_ceil(2)));
            let has_gap = |first: &u64| {
                (*first..end).step_by(of as usize).any(|pair| !merger.holds(pairing, pair))
            };
            let firsts = tally.played..end.min(tally.played.saturating_add(of));
            numbers.extend(firsts.filter(has_gap).map(|pair| pair % of + 1));
        }
        let started_shards = self.started_shards(of);
        let mut by_out: BTreeMap<&Path, Vec<u64>> = BTreeMap::new();
        for &number in &numbers {
            by_out
                .entry(started_shards.get(&number).map_or(out, |out| out))
                .or_default()
                .push(number);
        }
        let mut lines =
            vec![format!("{}\nor play what is missing, and then merge again:", elsewhere())];
        for (out, group) in by_out {
            let play = |number: &str| command(shard, &format!("{number}/{of}"), until, out);
            let words = group.iter().map(u64::to_string);
            if group.len() <= MAX_COMMANDS {
                lines.extend(words.map(|number| play(&number)));
            } else {
                let all = format!("$(seq {of})");
                let list = if group.len() as u64 == of {
                    all
                } else {
                    words.collect::<Vec<_>>().join(" ")
                };
                lines.push(format!("for i in {list}; do {}; done", play("$i")));
            }
        }
        Err(error.help(lines.join("\n")))
    }

    /// For each of the `of` shards that has been started, the `--out` that resumes it. The others
    /// are given the merge's own `--out`, which a merge always searches.
    fn started_shards(&self, of: u64) -> BTreeMap<u64, PathBuf> {
        let resumable = self.all.iter().filter_map(|input| {
            let number = input.shard.as_ref()?.share.pairs.first()?.start.checked_add(1)?;
            let out = input.folder.parent()?.parent()?;
            let is_in_place = folder_of(out, number, of) == input.folder;
            is_in_place
                .then(|| (number, if out.as_os_str().is_empty() { ".".into() } else { out.into() }))
        });
        resumable.collect()
    }
}

/// The shell command that plays shard `which` into `out`. It first changes to the folder that
/// `shard` was run from, if that exists on this machine and is not the current one.
fn command(shard: &Shard, which: &str, until: Option<u64>, out: &Path) -> String {
    let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let cwd = Path::new(&shard.cwd);
    let is_elsewhere = cwd.is_dir() && std::env::current_dir().is_ok_and(|here| here != cwd);
    let out = if is_elsewhere { path::absolute(out).unwrap_or_default() } else { out.to_owned() };
    let dot = if out.to_string_lossy().starts_with('-') { "./" } else { "" };
    let until = until.map(|games| format!(" {UNTIL} {games}")).unwrap_or_default();
    let flags = format!("{SHARD} {which}{until} {OUT} {dot}{}", quote(&out.to_string_lossy()));
    let mut words: Vec<String> = shard.command.iter().map(|word| quote(word)).collect();
    words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), flags);
    match is_elsewhere {
        true => format!("(cd {} && {})", quote(&shard.cwd), words.join(" ")),
        false => words.join(" "),
    }
}
