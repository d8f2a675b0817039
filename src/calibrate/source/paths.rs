//! Rewrites the relative paths in a ladder file that is being written to another folder.

use std::collections::BTreeSet;
use std::path::{self, Path};

use toml_edit::{Item, Table, TableLike, Value};

use super::keys::{get, get_mut, put, replace, table_mut};
use crate::error::Result;
use crate::spec::{RelativePath, RunSpec, folder_of};

/// Makes the paths in `top`, the TOML of a ladder with this `spec`, lead to the same files from the
/// folder of `new_file`.
pub fn rebase(top: &mut Table, spec: &RunSpec, new_file: &Path) -> Result<()> {
    let old_folder = &spec.sources.folder;
    let prefix = RelativePath::between(folder_of(new_file), old_folder)?;
    if prefix.is_empty() {
        return Ok(());
    }
    let rebaser = Rebaser { old_folder, prefix, file_keys: file_keys(spec) };

    rebaser.rebase_key(top, "inputs");
    if let Some(openings) = table_mut(top, "openings") {
        rebaser.rebase_key(openings, "file");
    }
    if let Some(adjudication) = table_mut(top, "adjudication")
        && let Some(tablebases) = table_mut(adjudication, "tb")
    {
        let folders = spec.adjudication.tb.iter().flat_map(|tb| &tb.folders);
        put(tablebases, "path", folders.map(|folder| rebaser.prefix.join(folder)).collect());
    }
    if let Some(review) = table_mut(top, "review") {
        rebaser.rebase_key(review, "people");
        if let Some(judge) = table_mut(review, "judge") {
            rebaser.rebase_table(judge);
            rebaser.keep_working_directory(judge);
        }
    }
    for key in ["rules", "driver", "referee", "player"] {
        if let Some(table) = table_mut(top, key) {
            rebaser.rebase_table(table);
            rebaser.keep_working_directory(table);
        }
    }

    let has_default_dir = table_mut(top, "player").is_some_and(|table| get(table, "dir").is_some());
    if let Some(rungs) = get_mut(top, "rung").and_then(Item::as_array_of_tables_mut) {
        for rung in rungs.iter_mut() {
            rebaser.rebase_table(rung);
            if !has_default_dir {
                rebaser.keep_working_directory(rung);
            }
        }
    }
    Ok(())
}

/// The keys of the rules and of the bots whose values name files.
fn file_keys(spec: &RunSpec) -> BTreeSet<&str> {
    let settings = spec.players.iter().flat_map(|player| player.settings()).chain(&spec.rules);
    settings
        .filter(|(_, value)| value.as_str().is_some_and(|text| spec.files.contains_key(text)))
        .map(|(key, _)| key.as_str())
        .collect()
}

struct Rebaser<'a> {
    old_folder: &'a Path,
    /// The path from the new file's folder to the old one's.
    prefix: RelativePath,
    /// The keys of rules and bots that name files.
    file_keys: BTreeSet<&'a str>,
}

impl Rebaser<'_> {
    /// Rebases the paths in the table of a player, a program or the rules.
    fn rebase_table(&self, table: &mut dyn TableLike) {
        for key in self.file_keys.iter().chain(&["dir", "inputs", "variants"]) {
            self.rebase_key(table, key);
        }
        // A bare name is looked up on PATH, and stays as it is.
        if let Some(cmd) = get(table, "cmd").and_then(Item::as_str)
            && cmd.contains(path::is_separator)
            && self.old_folder.join(cmd.trim()).exists()
        {
            self.rebase_key(table, "cmd");
        }
    }

    /// Gives a program without a `dir` the old folder as its working directory, because its
    /// arguments and options may hold paths relative to that.
    fn keep_working_directory(&self, table: &mut dyn TableLike) {
        let is_program = get(table, "cmd").is_some_and(Item::is_str);
        if is_program && get(table, "dir").is_none() {
            put(table, "dir", self.prefix.join(".").into());
        }
    }

    /// Rebases the path, or the list of paths, under `key`.
    fn rebase_key(&self, table: &mut dyn TableLike, key: &str) {
        match get_mut(table, key).and_then(Item::as_value_mut) {
            Some(Value::Array(paths)) => {
                for path in paths.iter_mut() {
                    self.rebase_value(path);
                }
            }
            Some(path) => self.rebase_value(path),
            None => {}
        }
    }

    fn rebase_value(&self, value: &mut Value) {
        if let Some(path) = value.as_str() {
            let rebased = self.prefix.join(path.trim());
            replace(value, rebased.into());
        }
    }
}
