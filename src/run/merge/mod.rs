//! Merges shards into a run folder, which is then like one that a single process played.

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
use crate::analysis::{Gates, Tally, Warning, pairs_to_replay};
use crate::catalog::Catalog;
use crate::error::{Error, ErrorKind, Result};
use crate::option::{FRESH, OUT, SAME_PLAYERS};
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
    let earlier_bars = match &stored {
        Some(stored) => {
            inputs.inherit(stored);
            let help =
                format!("choose another folder with {OUT}, or add {FRESH} to set that run aside");
            inputs.check(stored, out, &help)?;
            stored.earlier_bars.clone()
        }
        None => store::earlier_bars(out, inputs.spec()),
    };
    let mut manifest = inputs.manifest(out, earlier_bars);

    announce(&inputs, out, observe);
    let mut merger = index_journals(&inputs, stored.as_ref(), out)?;
    let differing = merger.deduplicate()?;
    // A later copy that differs may come from a changed player, and nothing can show that it does not.
    let spec = &manifest.spec;
    let has_chance =
        (0..spec.pairings.len()).any(|pairing| !manifest.doubts.can_verify(spec, pairing));
    let may_mix_players = differing > 0 && has_chance;
    if runner.options.same_players {
        manifest.doubts.unverified_pairs.clear();
    } else if may_mix_players && spec.is_judged() {
        return Err(may_be_of_two_versions(differing));
    }
    manifest.doubts.has_unchecked_games |= may_mix_players;

    warn_before_games(&manifest, observe);
    if let Some(warning) = inputs.changed_programs() {
        observe(Event::Warning(&warning));
    }
    if differing > 0 {
        observe(Event::Warning(&copies_differ(differing)));
    }

    let mut reader = journal::Reader::open(out, &manifest)?;
    let mut tallies = fold_journal(&mut reader, &manifest, |_| {})?;
    if tallies.iter().any(|tally| tally.end.is_none()) {
        folder.remove_outputs()?;
    }
    folder.write_manifest(&manifest)?;
    folder.write_gates(&Gates::before_games(runner.options.awaits_gate))?;

    // No game is played here, so there are no input files to watch.
    let journal = reader.into_writer(&folder, &manifest, Default::default())?;
    let mut recorder = Recorder::new(&folder, journal, &|_| {});
    let folded = merger.fold(&mut tallies, &mut recorder, &runner.options.stop);
    let synced = recorder.sync();
    folded.and(synced)?;
    inputs.check_complete(&tallies, &merger, out)?;
    drop(merger);
    let new_games = recorder.games;
    drop(recorder);

    let programs = out.join(manifest.ladder_folder.as_deref().unwrap_or_default());
    manifest.spec = manifest.spec.with_sources(catalog, &programs);
    let mut merged = Finished { folder, manifest, tallies, new_games, pairs: Vec::new() };
    confirm(&mut merged, runner, observe)?;

    let shards: Vec<&Path> = inputs.all.iter().map(|input| input.folder.as_path()).collect();
    let spec = &merged.manifest.spec;
    let has_referee = spec.outside_referee().is_some() && spec.check_programs(&programs).is_ok();
    runner.keep_boards(&merged, &shards, has_referee, observe);
    Ok(merged)
}

fn announce(inputs: &MergeInputs, out: &Path, observe: Observer) {
    let count = counted(inputs.all.len() as u64, "shard");
    observe(Event::Note(&format!("Merging {count} into {}", out.display())));
    if inputs.caps.len() > 1 {
        let cap = grouped(inputs.cap());
        observe(Event::Note(&format!("Their caps differ. That of {cap} games holds.")));
    }
}

/// Finds where each pair is. The run that is `stored` in `out` comes first, so its copies count.
fn index_journals<'a>(
    inputs: &'a MergeInputs,
    stored: Option<&Manifest>,
    out: &Path,
) -> Result<JournalMerger<'a>> {
    let mut merger = JournalMerger::new(inputs.spec());
    if let Some(stored) = stored {
        let source = merger.add(out, stored.journal_id(), JournalKind::Destination);
        merger.scan(source)?;
    }
    for input in &inputs.all {
        let source = merger.add(&input.folder, input.journal_id.clone(), input.kind());
        merger.scan(source)?;
    }
    Ok(merger)
}

/// Refuses so many `pairs` whose copies differ, between players that no replay can verify.
fn may_be_of_two_versions(pairs: u64) -> Error {
    let message = format!(
        "the games of {} were played more than once, and nothing can show that the same players \
         played each copy",
        counted(pairs, "pair"),
    );
    Error::input(message).help(format!(
        "merge only the newer shards, with {FRESH} to set aside what the run folder has; or, if no \
         player has changed, add {SAME_PLAYERS}"
    ))
}

/// The warning for so many `pairs` whose copies differ.
fn copies_differ(pairs: u64) -> Warning {
    let message = format!(
        "The games of {} were played more than once and came out differently, by a forfeit or by \
         chance. The earliest copy counts, whatever its result.",
        counted(pairs, "pair"),
    );
    Warning { code: "copies-differ", message }
}

/// Confirms the merged games by replay, or says that it could not. If new games do not replay, the
/// run is marked as unchecked, and that is an error.
fn confirm(merged: &mut Finished, runner: &Runner, observe: Observer) -> Result<()> {
    let Finished { folder, manifest, tallies, new_games, .. } = merged;
    match verify_programs(manifest, folder.path(), tallies, runner, observe) {
        Ok(true) => return Ok(()),
        Ok(false) => {}
        // This machine need not be able to run the programs.
        Err(error) if error.kind() == ErrorKind::Broken => {}
        Err(error) if error.kind() == ErrorKind::Input && *new_games > 0 => {
            manifest.doubts.has_unchecked_games = true;
            manifest.doubts.unverified_pairs = tallies.iter().map(|tally| tally.played).collect();
            folder.write_manifest(manifest)?;
            return Err(error.help(format!(
                "play the shards again with {FRESH}, and merge them with {FRESH}. `rungs report` \
                 shows these games, but gives them no pass"
            )));
        }
        Err(error) => return Err(error),
    }
    observe(Event::Note(
        "Nothing was played: these are the stored games. `rungs replay` confirms them here.",
    ));
    Ok(())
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
    let can_replay = |pairing: usize| {
        let has_same_bots = !spec.has_bot(pairing) || manifest.is_of_this_build();
        spec.has_program(pairing) && manifest.doubts.can_verify(spec, pairing) && has_same_bots
    };
    if !(0..tallies.len()).any(can_replay) {
        return Ok(false);
    }
    if spec.check_programs(&spec.sources.folder).is_err() {
        return Ok(false);
    }

    let stored = StoredPairs::count(spec, journal::all_pairs(folder, manifest)?)?;
    let needed = pairs_to_replay(spec, tallies.iter().map(|tally| tally.judged()));
    let most = small_sample(tallies.len());
    let mut counts = vec![0; tallies.len()];
    for (pairing, count) in counts.iter_mut().enumerate() {
        if can_replay(pairing) {
            *count = needed[pairing].min(most).min(stored[pairing].replayable);
        }
    }

    let pairs = &runner.pair_runner(spec)?;
    let verifier = Verifier { pairs, workers: &runner.workers, folder, observe };
    verifier.verify_sample(manifest, &stored, &counts, false)?;
    Ok(true)
}
