//! The order of imports that docs/architecture.md states.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::source;

/// The calls that only `cli` may make.
const PRINTING_CALLS: [&str; 5] = ["println!", "print!", "stdout()", "stderr()", "process::exit"];

/// The Rust files in a folder and below it.
fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// The row of each module in the page's table.
fn rows() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(source("docs/architecture.md")).unwrap();
    let (_, from_header) = page.split_once("| `src/` |").unwrap();
    let (table, _) = from_header.split_once("\n\n").unwrap();

    let mut rows = BTreeMap::new();
    for (row, line) in table.lines().skip(2).enumerate() {
        let first_cell = line.split('|').nth(1).unwrap();
        for quoted in first_cell.split('`').skip(1).step_by(2) {
            rows.insert(quoted.trim_end_matches('/').to_owned(), row);
        }
    }
    rows
}

/// The name that follows each `crate::` in a line.
fn modules_used(line: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !c.is_alphanumeric() && c != '_';
    line.split("crate::").skip(1).map(move |path| path.split(ends_name).next().unwrap())
}

#[test]
fn a_module_uses_only_those_in_the_rows_above_its_own_and_only_cli_prints() {
    let rows = rows();
    let mut imports = 0;
    for path in rust_files(&source("src")) {
        let top = path.strip_prefix(source("src")).unwrap().iter().next().unwrap();
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own_row = rows.get(module).unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let may_print = module == "cli" || path.to_string_lossy().ends_with("tests.rs");

        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for used in modules_used(line) {
                let is_above = rows.get(used).is_some_and(|row| row < own_row);
                assert!(used == module || is_above, "{}: {line}", path.display());
                imports += 1;
            }
            let prints = PRINTING_CALLS.iter().any(|call| line.contains(call));
            assert!(may_print || !prints, "{}: {line}", path.display());
        }
    }
    assert!(imports > 300, "{imports}");
}
