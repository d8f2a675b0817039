//! Makes the paths of a ladder file lead to the same files from another folder.

use std::collections::BTreeSet;
use std::path::{self, Path};

use toml_edit::{Item, Table, TableLike, Value};

use super::Source;
use super::keys::{get_mut, put};
use crate::error::Result;
use crate::spec::RelativePath;
use crate::spec::contest::folder_of;

struct Move<'a> {
    /// The old folder, and the way to it from the new one.
    from: &'a Path,
    way: RelativePath,
    /// The keys of rules and bots that name files.
    file_keys: BTreeSet<&'a str>,
}

pub fn rebase(top: &mut Table, source: &Source, new_file: &Path) -> Result<()> {
    let (spec, from) = (&source.contest.spec, &source.contest.folder);
    let way = RelativePath::between(folder_of(new_file), from)?;
    if way.is_empty() {
        return Ok(());
    }
    let settings = spec.players.iter().flat_map(|player| player.settings()).chain(&spec.rules);
    let files = settings
        .filter(|(_, value)| value.as_str().is_some_and(|text| spec.files.contains_key(text)));
    let moved = Move { from, way, file_keys: files.map(|(key, _)| key.as_str()).collect() };

    moved.mend(top, "inputs");
    if let Some(openings) = get_mut(top, "openings").and_then(Item::as_table_like_mut) {
        moved.mend(openings, "file");
    }
    let mut has_usual_dir = false;
    for key in ["rules", "driver", "player"] {
        if let Some(table) = get_mut(top, key).and_then(Item::as_table_like_mut) {
            moved.mend_player(table, false);
            has_usual_dir = key == "player" && get_mut(table, "dir").is_some();
        }
    }
    let rungs = get_mut(top, "rung").and_then(Item::as_array_of_tables_mut);
    rungs
        .into_iter()
        .flat_map(|rungs| rungs.iter_mut())
        .for_each(|rung| moved.mend_player(rung, has_usual_dir));
    Ok(())
}

impl Move<'_> {
    /// Arguments and options are found from a program's working folder, so that stays the old one.
    fn mend_player(&self, table: &mut dyn TableLike, has_usual_dir: bool) {
        self.file_keys.iter().chain(&["dir", "inputs"]).for_each(|key| self.mend(table, key));
        let Some(cmd) = get_mut(table, "cmd").and_then(|cmd| cmd.as_str()) else { return };
        if cmd.contains(path::is_separator) && self.from.join(cmd.trim()).exists() {
            self.mend(table, "cmd");
        }
        if !has_usual_dir && get_mut(table, "dir").is_none() {
            put(table, "dir", self.way.join(".").into());
        }
    }

    /// Mends a path, or a list of them.
    fn mend(&self, table: &mut dyn TableLike, key: &str) {
        let mend = |value: &mut Value| {
            if let Some(path) = value.as_str().map(|path| self.way.join(path.trim())) {
                let decor = value.decor().clone();
                *value = path.into();
                *value.decor_mut() = decor;
            }
        };
        match get_mut(table, key).and_then(Item::as_value_mut) {
            Some(Value::Array(paths)) => paths.iter_mut().for_each(mend),
            path => path.into_iter().for_each(mend),
        }
    }
}
