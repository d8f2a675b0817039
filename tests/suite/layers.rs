//! The order of imports that docs/architecture.md states.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::source;

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| rust_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(
            path.extension().is_some_and(|kind| kind == "rs").then(|| path.to_owned()),
        ),
    }
}

/// Each module of the page's table with its row.
fn rows() -> Vec<(String, usize)> {
    let page = fs::read_to_string(source("docs/architecture.md")).unwrap();
    let table = page.split("| `src/` |").nth(1).unwrap().split("\n\n").next().unwrap();
    let modules = |(row, line): (usize, &str)| -> Vec<(String, usize)> {
        let names = line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
        names.map(|name| (name.trim_end_matches('/').to_owned(), row)).collect()
    };
    table.lines().skip(2).enumerate().flat_map(modules).collect()
}

#[test]
fn a_module_uses_only_those_in_the_rows_above_its_own_and_only_cli_prints() {
    let rows = rows();
    let row_of = |module: &str| rows.iter().find(|row| row.0 == module).map(|row| row.1);
    let mut imports = 0;
    for path in rust_files(&source("src")) {
        let top = path.strip_prefix(source("src")).unwrap().iter().next().unwrap();
        let module = top.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own = row_of(module).unwrap_or_else(|| panic!("the table lacks `{module}`"));
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for line in code.lines().filter(|line| !line.trim_start().starts_with("//")) {
            for rest in line.split("crate::").skip(1) {
                let used = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
                let is_above = row_of(used).is_some_and(|row| row < own);
                assert!(used == module || is_above, "{}: {line}", path.display());
                imports += 1;
            }
            let prints = ["println!", "print!", "stdout()", "stderr()", "process::exit"]
                .iter()
                .any(|call| line.contains(call));
            assert!(
                !prints || module == "cli" || path.to_string_lossy().ends_with("tests.rs"),
                "{}: {line}",
                path.display()
            );
        }
    }
    assert!(imports > 300, "{imports}");
}
