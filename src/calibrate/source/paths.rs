//! Rewrites the relative paths in a ladder file that is being written to another folder.

use std::collections::BTreeSet;
use std::path::{self, Path};

use toml_edit::{Item, Table, TableLike, Value};

use super::SourceLadder;
use super::keys::{get_mut, put};
use crate::error::Result;
use crate::spec::RelativePath;
use crate::spec::folder_of;

struct Rebaser<'a> {
    /// The old file's folder.
    from: &'a Path,
    /// The path from the new file's folder to `from`.
    prefix: RelativePath,
    /// The keys of rules and bots that name files.
    file_keys: BTreeSet<&'a str>,
}

pub fn rebase(top: &mut Table, source: &SourceLadder, new_file: &Path) -> Result<()> {
    let (spec, from) = (&source.spec, &source.spec.sources.folder);
    let prefix = RelativePath::between(folder_of(new_file), from)?;
    if prefix.is_empty() {
        return Ok(());
    }
    let settings = spec.players.iter().flat_map(|player| player.settings()).chain(&spec.rules);
    let files = settings
        .filter(|(_, value)| value.as_str().is_some_and(|text| spec.files.contains_key(text)));
    let rebaser = Rebaser { from, prefix, file_keys: files.map(|(key, _)| key.as_str()).collect() };

    rebaser.rebase_path(top, "inputs");
    if let Some(openings) = get_mut(top, "openings").and_then(Item::as_table_like_mut) {
        rebaser.rebase_path(openings, "file");
    }
    let adjudication = get_mut(top, "adjudication").and_then(Item::as_table_like_mut);
    if let Some(tb) = adjudication.and_then(|it| get_mut(it, "tb")?.as_table_like_mut()) {
        let folders = spec.adjudication.tb.iter().flat_map(|tb| &tb.folders);
        put(tb, "path", folders.map(|folder| rebaser.prefix.join(folder)).collect());
    }
    let mut has_default_dir = false;
    for key in ["rules", "driver", "referee", "player"] {
        if let Some(table) = get_mut(top, key).and_then(Item::as_table_like_mut) {
            rebaser.rebase_player(table, false);
            has_default_dir = key == "player" && get_mut(table, "dir").is_some();
        }
    }
    let rungs = get_mut(top, "rung").and_then(Item::as_array_of_tables_mut);
    rungs
        .into_iter()
        .flat_map(|rungs| rungs.iter_mut())
        .for_each(|rung| rebaser.rebase_player(rung, has_default_dir));
    Ok(())
}

impl Rebaser<'_> {
    /// Rebases a player's paths. A program keeps the old folder as its working directory, because
    /// its arguments and options may hold paths relative to it.
    fn rebase_player(&self, table: &mut dyn TableLike, has_default_dir: bool) {
        self.file_keys
            .iter()
            .chain(&["dir", "inputs"])
            .for_each(|key| self.rebase_path(table, key));
        let Some(cmd) = get_mut(table, "cmd").and_then(|cmd| cmd.as_str()) else { return };
        if cmd.contains(path::is_separator) && self.from.join(cmd.trim()).exists() {
            self.rebase_path(table, "cmd");
        }
        if !has_default_dir && get_mut(table, "dir").is_none() {
            put(table, "dir", self.prefix.join(".").into());
        }
    }

    /// Rebases the path, or the list of paths, under `key`.
    fn rebase_path(&self, table: &mut dyn TableLike, key: &str) {
        let rebase_path = |value: &mut Value| {
            if let Some(path) = value.as_str().map(|path| self.prefix.join(path.trim())) {
                let decor = value.decor().clone();
                *value = path.into();
                *value.decor_mut() = decor;
            }
        };
        match get_mut(table, key).and_then(Item::as_value_mut) {
            Some(Value::Array(paths)) => paths.iter_mut().for_each(rebase_path),
            path => path.into_iter().for_each(rebase_path),
        }
    }
}
