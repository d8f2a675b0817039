//! Situations that could cause a wrong verdict or lose a game's record, and must not.

mod advice;
mod edits;
mod faults;
mod opponents;
mod repeats;
mod stops;
mod unverified;

use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::Sandbox;

const RUN: &str = "run ladder.toml --out out";

/// A sandbox whose driver lets `high` beat `low`. Before each reply it runs `before`, which has the
/// `$id` and the `$seed`, and may change the `$victor` and the `$moves`.
fn driver(before: &str, bar: &str) -> Sandbox {
    let sandbox = Sandbox::with_ladder(&format!(
        "game = 'driver'\ndriver = {{ cmd = 'sh', args = ['driver.sh'] }}\n\
         rung = [{{ name = 'low', nodes = 1 }}, {{ name = 'high', nodes = 2 }}]\n[bar]\n{bar}\n"
    ));
    let script = format!(
        r#"while read -r line; do
  id=${{line#*:}}; id=${{id%%,*}}; seed=${{line#*opening_seed\":}}; seed=${{seed%%,*}}
  victor=high; moves=m$id
  {before}
  case $victor$line in draw*) winner=draw;; *'"first":{{"name":"'$victor*) winner=first;; *) winner=second;; esac
  printf '{{"id":%s,"winner":"%s","moves":"%s"}}\n' "$id" "$winner" "$moves"
done
"#
    );
    sandbox.write("driver.sh", script);
    sandbox
}

fn start(sandbox: &Sandbox, line: &str) -> Child {
    sandbox.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn warning_codes(summary: &Value) -> Vec<&str> {
    let warnings = summary["warnings"].as_array().unwrap();
    warnings.iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

/// How many pairs the journal in `out` has.
fn stored_pairs(sandbox: &Sandbox) -> usize {
    let journal = std::fs::read_to_string(sandbox.path("out/journal.txt")).unwrap_or_default();
    journal.matches('\n').count().saturating_sub(1)
}

/// Asserts that every report of the run in `out` has `phrase`.
#[track_caller]
fn assert_in_every_report(sandbox: &Sandbox, phrase: &str) {
    sandbox.rungs("report out --junit out.xml --markdown out.md").says(phrase);
    for file in ["out/summary.json", "out/report.html", "out.xml", "out.md"] {
        assert!(sandbox.read(file).contains(phrase), "{file} lacks `{phrase}`");
    }
}
