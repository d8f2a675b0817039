//! The error for a merge that is missing a pair. It lists the commands that play the missing pairs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};

use super::inputs::MergeInputs;
use super::merger::JournalMerger;
use crate::analysis::Tally;
use crate::error::{Error, Result};
use crate::option::{OUT, SHARD, UNTIL};
use crate::run::executor::shard::folder_of;
use crate::store::Shard;
use crate::text::number::grouped;
use crate::text::words::quote;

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
        let Some(pairing) = tallies.iter().position(|tally| tally.end.is_none()) else {
            return Ok(());
        };
        let [player, opponent] = self.spec().names(pairing);
        let error = Error::input(format!(
            "pair {} of `{player}` against `{opponent}` is missing, and the results need it",
            tallies[pairing].played + 1,
        ));

        let how_to_play = match self.shard_that_can_finish() {
            Some(shard) => {
                let commands = self.commands_for_missing_pairs(shard, tallies, merger, out);
                format!("play what is missing, and then merge again:\n{}", commands.join("\n"))
            }
            None => format!(
                "give the run's command, with its cap of {} games and {OUT} {}, to play the rest",
                grouped(self.cap()),
                out.display(),
            ),
        };
        Err(error.help(format!(
            "if other folders have the rest, give them all: `rungs merge DIR... {OUT} DIR`\n\
             or {how_to_play}"
        )))
    }

    /// A shard whose command can play any missing pair. One with a lower cap than the run's cannot.
    fn shard_that_can_finish(&self) -> Option<&Shard> {
        let shard = self.primary.shard.as_ref()?;
        let reaches_cap = self.spec().max_games == self.cap();
        (reaches_cap && !shard.command.is_empty()).then_some(shard)
    }

    /// The lines of shell that play the missing pairs, made from the command of `shard`.
    fn commands_for_missing_pairs(
        &self,
        shard: &Shard,
        tallies: &[Tally],
        merger: &JournalMerger,
        out: &Path,
    ) -> Vec<String> {
        // If every game up to `--until` has been played, suggest twice as many.
        let unfinished = tallies.iter().filter(|tally| tally.end.is_none());
        let furthest = unfinished.map(Tally::games_played).max().unwrap_or_default();
        let until = shard.until.map(|games| if furthest < games { games } else { 2 * furthest });
        let max_pairs =
            until.map_or(u64::MAX, |games| games.div_ceil(self.spec().games_per_pair()));

        let of = shard.share.stride;
        let started_shards = self.started_shards(of);
        let mut numbers_by_out: BTreeMap<&Path, Vec<u64>> = BTreeMap::new();
        for number in incomplete_shards(tallies, merger, of, max_pairs) {
            let out = started_shards.get(&number).map_or(out, PathBuf::as_path);
            numbers_by_out.entry(out).or_default().push(number);
        }

        let mut lines = Vec::new();
        for (out, numbers) in numbers_by_out {
            let play = |number: &str| command(shard, &format!("{number}/{of}"), until, out);
            let numbers: Vec<String> = numbers.iter().map(u64::to_string).collect();
            if numbers.len() <= MAX_COMMANDS {
                lines.extend(numbers.iter().map(|number| play(number)));
            } else {
                let is_every_shard = numbers.len() as u64 == of;
                let list = if is_every_shard { format!("$(seq {of})") } else { numbers.join(" ") };
                lines.push(format!("for i in {list}; do {}; done", play("$i")));
            }
        }
        lines
    }

    /// For each of the `of` shards that has been started, the `--out` that resumes it. The others
    /// are given the merge's own `--out`, which a merge always searches.
    fn started_shards(&self, of: u64) -> BTreeMap<u64, PathBuf> {
        let mut started = BTreeMap::new();
        for input in &self.all {
            // A shard that has been moved out of its run folder cannot be resumed.
            if let Some(number) = input.shard_number()
                && let Some(out) = input.folder.ancestors().nth(2)
                && folder_of(out, number, of) == input.folder
            {
                let out = if out.as_os_str().is_empty() { Path::new(".") } else { out };
                started.insert(number, out.to_owned());
            }
        }
        started
    }
}

/// The numbers of those of `of` shards that lack one of an unfinished pairing's first `max_pairs`.
fn incomplete_shards(
    tallies: &[Tally],
    merger: &JournalMerger,
    of: u64,
    max_pairs: u64,
) -> BTreeSet<u64> {
    let mut numbers = BTreeSet::new();
    for (pairing, tally) in tallies.iter().enumerate() {
        if tally.end.is_some() {
            continue;
        }
        // Each of the next `of` pairs is the first that the tally lacks of one shard.
        let end = tally.max_pairs.min(max_pairs);
        for first in tally.played..end.min(tally.played.saturating_add(of)) {
            let mut pairs_of_shard = (first..end).step_by(of as usize);
            if pairs_of_shard.any(|pair| !merger.holds(pairing, pair)) {
                numbers.insert(first % of + 1);
            }
        }
    }
    numbers
}

/// The shell command that plays shard `which` into `out`. It first changes to the folder that
/// `shard` was run from, if that exists on this machine and is not the current one.
fn command(shard: &Shard, which: &str, until: Option<u64>, out: &Path) -> String {
    let cwd = Path::new(&shard.cwd);
    let is_elsewhere = cwd.is_dir() && std::env::current_dir().is_ok_and(|here| here != cwd);
    let out = if is_elsewhere { path::absolute(out).unwrap_or_default() } else { out.to_owned() };
    let out = out.to_string_lossy();

    // A path that starts with a dash would be read as a flag.
    let dot = if out.starts_with('-') { "./" } else { "" };
    let until = until.map(|games| format!(" {UNTIL} {games}")).unwrap_or_default();
    let flags = format!("{SHARD} {which}{until} {OUT} {dot}{}", quote(&out));

    let mut words: Vec<String> = shard.command.iter().map(|word| quote(word)).collect();
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.insert(end_of_flags, flags);
    let line = words.join(" ");
    if is_elsewhere { format!("(cd {} && {line})", quote(&shard.cwd)) } else { line }
}
