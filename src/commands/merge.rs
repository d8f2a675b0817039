//! Folds shards into a run folder, which is then like one that a single process played.

use std::path::{Path, PathBuf};

use super::{Event, Observer, Run, fold_journal, warn_before_games};
use crate::analysis::Warning;
use crate::cancel::Stop;
use crate::cluster::{JournalKind, JournalMerger, MergeInputs};
use crate::error::Result;
use crate::play::Catalog;
use crate::report;
use crate::runner::Keeper;
use crate::store::{self, Folder, journal};
use crate::text::number::{counted, grouped};

/// Merges the shards and runs in `folders` with what `out` holds, unless that is to be set aside.
/// If a pair is missing, those before it are kept, as an unfinished run.
pub fn merge(
    folders: &[PathBuf],
    out: &Path,
    fresh: bool,
    catalog: &Catalog,
    stop: &Stop,
    observe: Observer,
) -> Result<Run> {
    let mut inputs = MergeInputs::find(folders, out)?;
    let folder = Folder::lock(out)?;
    if fresh && let Some(aside) = folder.set_aside()? {
        observe(Event::SetAside(&aside));
    }
    let stored = folder.stored_run()?;
    stored.iter().for_each(|stored| inputs.inherit(stored));
    let mut merger = JournalMerger::new(inputs.spec());
    let manifest = match &stored {
        Some(stored) => {
            let help = "choose another folder with --out, or add --fresh to set that run aside";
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
    warn_before_games(&manifest, observe);
    inputs.changed_programs().iter().for_each(|warning| observe(Event::Warning(warning)));
    if differing > 0 {
        let message = format!(
            "The games of {} were played more than once and came out otherwise, by a forfeit or by \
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
    // No game is played here, so there are no input files to watch.
    let journal = reader.into_writer(&folder, &manifest, Default::default())?;
    let mut keeper = Keeper::new(&folder, journal, &|_, _| {});
    merger.fold(&mut tallies, &mut keeper, stop).and(keeper.sync())?;
    inputs.check_complete(&tallies, &merger, out)?;
    drop(merger);
    observe(Event::Note(
        "Nothing was played: these are the stored games. `rungs replay` confirms them here.",
    ));

    let rules = manifest.spec.rules(catalog).ok();
    let summary = report::write_all(&folder, &manifest, &tallies, rules.as_deref())?;
    Ok(Run::new(summary, &folder, &manifest, keeper.games))
}
