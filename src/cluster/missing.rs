//! What a merge says when it lacks a pair: the commands that play it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, Path, PathBuf};

use super::sharding::folder_of;
use super::{Gatherer, Parts};
use crate::analysis::Tally;
use crate::error::{Error, Result};
use crate::store::Shard;
use crate::text::number::grouped;

const ELSEWHERE: &str =
    "if other folders have the rest, give them all: `rungs merge DIR... --out DIR`";

/// More shards than this are played by a loop, in place of a command each.
const MAX_COMMANDS: usize = 8;

impl Parts {
    /// Refuses tallies that stop short of their ends, once all that `gatherer` had is folded.
    pub fn check_whole(&self, tallies: &[Tally], gatherer: &Gatherer, out: &Path) -> Result<()> {
        let open = || tallies.iter().enumerate().filter(|(_, tally)| tally.end.is_none());
        let Some((pairing, tally)) = open().next() else { return Ok(()) };
        let [a, b] = self.declaration().names(pairing);
        let error = Error::input(format!(
            "pair {} of `{a}` against `{b}` is missing, and the results need it",
            tally.played + 1,
        ));
        // The command of a shard with a lower cap would never play the rest.
        let reaches_cap = self.lead.0.spec.max_games == self.cap();
        let Some(shard) =
            self.lead.0.shard.as_ref().filter(|it| reaches_cap && !it.command.is_empty())
        else {
            let (out, cap) = (out.display(), grouped(self.cap()));
            return Err(error.help(format!(
                "{ELSEWHERE}\nor give the run's command, with its cap of {cap} games and --out {out}, \
                 to play the rest"
            )));
        };
        // Once a wave is played to its end, the next is twice as long.
        let furthest = open().map(|(_, tally)| 2 * tally.played).max().unwrap_or_default();
        let until = shard.until.map(|games| if furthest < games { games } else { 2 * furthest });
        let of = shard.share.stride;
        let mut numbers = BTreeSet::new();
        for (pairing, tally) in open() {
            let end = tally.cap.min(until.map_or(u64::MAX, |games| games.div_ceil(2)));
            let has_gap = |first: &u64| {
                (*first..end).step_by(of as usize).any(|pair| !gatherer.holds(pairing, pair))
            };
            let firsts = tally.played..end.min(tally.played.saturating_add(of));
            numbers.extend(firsts.filter(has_gap).map(|pair| pair % of + 1));
        }
        let begun = self.begun(of);
        let mut by_out: BTreeMap<&Path, Vec<u64>> = BTreeMap::new();
        for &number in &numbers {
            by_out.entry(begun.get(&number).map_or(out, |out| out)).or_default().push(number);
        }
        let mut lines =
            vec![format!("{ELSEWHERE}\nor play what is missing, and then merge again:")];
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

    /// The `--out` that resumes each shard of `of` that has begun. The others go to the merge's
    /// own, where it always looks.
    fn begun(&self, of: u64) -> BTreeMap<u64, PathBuf> {
        let resumable = self.all.iter().filter_map(|part| {
            let number = part.shard.as_ref()?.share.pairs.first()?.start.checked_add(1)?;
            let out = part.folder.parent()?.parent()?;
            let is_in_place = folder_of(out, number, of) == part.folder;
            is_in_place
                .then(|| (number, if out.as_os_str().is_empty() { ".".into() } else { out.into() }))
        });
        resumable.collect()
    }
}

/// The line for a shell that plays `which` shard into `out`, from where the others were played if
/// that is on this machine.
fn command(shard: &Shard, which: &str, until: Option<u64>, out: &Path) -> String {
    let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let cwd = Path::new(&shard.cwd);
    let is_elsewhere = cwd.is_dir() && std::env::current_dir().is_ok_and(|here| here != cwd);
    let out = if is_elsewhere { path::absolute(out).unwrap_or_default() } else { out.to_owned() };
    let dot = if out.to_string_lossy().starts_with('-') { "./" } else { "" };
    let until = until.map(|games| format!(" --until {games}")).unwrap_or_default();
    let flags = format!("--shard {which}{until} --out {dot}{}", quote(&out.to_string_lossy()));
    let mut words: Vec<String> = shard.command.iter().map(|word| quote(word)).collect();
    words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), flags);
    match is_elsewhere {
        true => format!("(cd {} && {})", quote(&shard.cwd), words.join(" ")),
        false => words.join(" "),
    }
}
