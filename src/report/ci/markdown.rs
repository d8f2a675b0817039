//! A summary in GitHub's Markdown, for a job's page or a comment on a pull request.

use super::{Results, drift};
use crate::report::terminal;

pub fn render(results: &Results) -> String {
    let summary = results.summary;
    let verdict = terminal::last_line(summary);
    // A move fails the run whatever the ladder's verdict, so it comes first.
    let (headline, own_verdict) = match results.drift.filter(|drift| drift.moved) {
        Some(drift) => (drift::last_line(drift), Some(verdict)),
        None => (verdict, None),
    };
    let mut blocks = vec![format!("### {}", text(&headline))];
    blocks.extend(terminal::heading(summary).iter().map(|line| text(line)));
    let (header, rows) = terminal::steps(summary);
    blocks.push(table(&header, rows));
    blocks.extend(own_verdict.as_deref().map(text));
    blocks.extend(summary.pairings.iter().filter_map(|step| step.advice.as_deref()).map(text));
    if let Some(comparison) = results.drift {
        blocks.push("#### Against the stored run".to_owned());
        blocks.push(table(&drift::HEADER, comparison.steps.iter().map(|s| drift::row(s).to_vec())));
        blocks.push(text(&drift::last_line(comparison)));
    }
    let warnings = results.warnings().map(|w| format!("- **{}**: {}", w.code, text(&w.message)));
    let warnings = warnings.reduce(|all, next| all + "\n" + &next);
    blocks.extend(warnings.map(|list| format!("#### Warnings\n\n{list}")));
    blocks.push(format!("<sub>{}</sub>", text(&terminal::legend(summary))));
    blocks.join("\n\n") + "\n"
}

/// What stands in the file until a run has its results.
pub fn unfinished(why: &str) -> String {
    format!("### NO VERDICT\n\n{}\n", text(why))
}

/// A failure that has no pairings to show.
pub fn failed(why: &str) -> String {
    format!("### FAIL\n\n{}\n", text(why))
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let rule = (0..header.len()).map(|at| if at == 0 { ":--" } else { "--:" }.to_owned());
    let mut lines =
        vec![line(header.iter().map(|name| text(name)).collect()), line(rule.collect())];
    lines.extend(rows.into_iter().map(|row| line(row.iter().map(|cell| text(cell)).collect())));
    lines.join("\n")
}

/// Text that shows as it is. A name may hold a backtick, so ours are not let through as code
/// either.
fn text(plain: &str) -> String {
    let mut escaped = String::new();
    for c in plain.chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => escaped.extend(['\\', c]),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}
