//! Folds shards into a run folder, which is then like one that a single process played.

mod inputs;
mod journal_kind;
mod merger;
mod missing;

use std::path::{Path, PathBuf};

use self::inputs::MergeInputs;
pub(super) use self::journal_kind::JournalKind;
pub(super) use self::merger::JournalMerger;
use super::session::Finished;
use super::verify::{StoredPairs, Verifier, small_sample};
use super::{Event, Observer, Runner, fold_journal, warn_before_games};
use crate::analysis::{Tally, Warning, pairs_to_replay};
use crate::catalog::Catalog;
use crate::error::{ErrorKind, Result};
use crate::option::{FRESH, OUT};
use crate::run::recorder::Recorder;
use crate::store::{self, Folder, Manifest, journal};
use crate::text::number::{counted, grouped};

/// Merges the shards and runs in `folders` with what `out` holds, unless that is to be set aside.
/// If a pair is missing, those before it are kept, as an unfinished run.
pub fn merge(
    folders: &[PathBuf],
    out: &Path,
    catalog: &Catalog,
    runner: &Runner,
    observe: Observer,
) -> Result<Finished> {
    let mut inputs = MergeInputs::find(folders, out)?;
    let folder = Folder::lock(out)?;
    if runner.options.fresh
        && let Some(aside) = folder.set_aside()?
    {
        observe(Event::SetAside(&aside));
    }
    let stored = folder.stored_run()?;
    stored.iter().for_each(|stored| inputs.inherit(stored));
    let mut merger = JournalMerger::new(inputs.spec());
    let mut manifest = match &stored {
        Some(stored) => {
            let help =
                &format!("choose another folder with {OUT}, or add {FRESH} to set that run aside");
            inputs.check(stored, out, help)?;
            let source = merger.add(out, stored.journal_id(), JournalKind::Destination);
            merger.scan(source)?;
            inputs.manifest(out, stored.earlier_bars.clone())
        }
        None => inputs.manifest(out, store::earlier_bars(out, inputs.spec())),
    };
    let count = counted(inputs.all.len() as u64, "shard");
    observe(Event::Note(&format!("Merging {count} into {}", out.display())));
    if inputs.caps.len() > 1 {
        let cap = grouped(manifest.spec.max_games);
        observe(Event::Note(&format!("Their caps differ. That of {cap} games holds.")));
    }
    for input in &inputs.all {
        let source = merger.add(&input.folder, input.journal_id.clone(), input.kind());
        merger.scan(source)?;
    }
    let differing = merger.deduplicate()?;
    // A later copy that differs may come from a changed player, and nothing can show that it does not.
    let spec = &manifest.spec;
    let has_chance = (0..spec.pairings.len()).any(|at| !spec.is_replayable(at));
    manifest.spec.has_unchecked_games |= differing > 0 && has_chance;
    warn_before_games(&manifest, observe);
    inputs.changed_programs().iter().for_each(|warning| observe(Event::Warning(warning)));
    if differing > 0 {
        let message = format!(
            "The games of {} were played more than once and came out differently, by a forfeit or by \
             chance. The earliest copy counts, whatever its result.",
            counted(differing, "pair"),
        );
        observe(Event::Warning(&Warning { code: "copies-differ", message }));
    }

    let mut reader = journal::Reader::open(out, &manifest)?;
    let mut tallies = fold_journal(&mut reader, &manifest, |_| {})?;
    if tallies.iter().any(|tally| tally.end.is_none()) {
        folder.remove_outputs()?;
    }
    folder.write_manifest(&manifest)?;
    folder.write_gates(&runner.options.gates_before_games())?;
    // No game is played here, so there are no input files to watch.
    let journal = reader.into_writer(&folder, &manifest, Default::default())?;
    let mut recorder = Recorder::new(&folder, journal, &|_| {});
    merger.fold(&mut tallies, &mut recorder, &runner.options.stop).and(recorder.sync())?;
    inputs.check_complete(&tallies, &merger, out)?;
    drop(merger);
    let new_games = recorder.games;
    drop(recorder);
    let programs = out.join(manifest.ladder_folder.as_deref().unwrap_or_default());
    manifest.spec = manifest.spec.with_sources(catalog, &programs);
    let is_verified = match verify_programs(&manifest, out, &tallies, runner, observe) {
        // This machine need not be able to run them.
        Err(error) if error.kind() == ErrorKind::Broken => false,
        Err(error) if error.kind() == ErrorKind::Input && new_games > 0 => {
            manifest.spec.has_unchecked_games = true;
            let help = &format!(
                "play the shards again with {FRESH}. If you mean to merge old shards, `rungs \
                 report` now shows their games, marked as unchecked"
            );
            return folder.write_manifest(&manifest).and(Err(error.help(help)));
        }
        verified => verified?,
    };
    if !is_verified {
        observe(Event::Note(
            "Nothing was played: these are the stored games. `rungs replay` confirms them here.",
        ));
    }
    Ok(Finished { folder, manifest, tallies, new_games, pairs: Vec::new() })
}

/// Replays a small sample if the run's programs are on this machine, and tells whether it did. A
/// file that the hash does not cover may have changed between one shard and the next.
fn verify_programs(
    manifest: &Manifest,
    folder: &Path,
    tallies: &[Tally],
    runner: &Runner,
    observe: Observer,
) -> Result<bool> {
    let spec = &manifest.spec;
    let can_replay = |at: usize| {
        spec.has_program(at)
            && spec.is_replayable(at)
            && (!spec.has_bot(at) || manifest.is_of_this_build())
    };
    let is_here = || spec.check_programs(&spec.sources.folder).is_ok();
    if spec.driver_varies || !(0..tallies.len()).any(can_replay) || !is_here() {
        return Ok(false);
    }
    let stored = StoredPairs::count(spec, journal::all_pairs(folder, manifest)?)?;
    let needed = pairs_to_replay(spec, tallies.iter().map(|tally| tally.judged()));
    let count = |at: usize| match can_replay(at) {
        true => needed[at].min(small_sample(tallies.len())).min(stored[at].replayable),
        false => 0,
    };
    let (pairs, counts) =
        (&runner.pair_runner(spec)?, Vec::from_iter((0..tallies.len()).map(count)));
    let verifier = Verifier { pairs, workers: &runner.workers, folder, observe };
    verifier.verify_sample(manifest, &stored, &counts, false).map(|()| true)
}
