//! Warnings about a run folder's history. They are kept out of the summary, which must depend only
//! on the spec and the games.

use super::wording::describe_rule;
use crate::analysis::Warning;
use crate::store::Manifest;
use crate::text::listed;

pub fn history_warnings(manifest: &Manifest) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if !manifest.earlier_bars.is_empty() {
        warnings.push(bar_set_afterwards(manifest));
    }
    if !manifest.retried.is_empty() {
        warnings.push(forfeits_retried(manifest));
    }
    warnings
}

/// Says that a bar was set after its games had been seen.
fn bar_set_afterwards(manifest: &Manifest) -> Warning {
    let bars: Vec<String> = manifest.earlier_bars.iter().map(describe_rule).collect();
    Warning {
        code: "bar-not-declared-beforehand",
        message: format!(
            "This bar was not declared beforehand: a run in a neighbouring folder judged the same \
             games against a different bar ({}). For a valid verdict, run again with a new seed.",
            bars.join("; "),
        ),
    }
}

/// Says that games with a forfeit or a restart were played again. Retrying often enough would
/// otherwise hide any rate of crashes.
fn forfeits_retried(manifest: &Manifest) -> Warning {
    let counts = manifest.retried.iter().map(|(party, count)| format!("{count} of {party}"));
    Warning {
        code: "forfeits-retried",
        message: format!(
            "Games with a forfeit or a restart were played again, so these results leave out \
             failures: at least {}. That is fair only if the players did not cause the failures.",
            listed(counts),
        ),
    }
}
