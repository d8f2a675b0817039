//! A summary in GitHub's Markdown, for a job's page or a comment on a pull request.

use super::Results;
use crate::report::prose::{Names, Span};
use crate::report::review::Review;
use crate::report::table::Table;
use crate::report::wording::WHAT_ELO_IS;
use crate::report::{block, terminal, verdict};
use crate::stats::Verdict;
use crate::store::TranscriptEnd;
use crate::text::number::counted;

pub fn render(results: &Results) -> String {
    let summary = results.summary;
    let names = Names::of(summary);

    let mut blocks = vec![format!("### {}", prose(&names, &verdict::headline(summary)))];
    for line in terminal::heading(summary) {
        blocks.push(prose(&names, &line));
    }
    blocks.push(table(&terminal::steps(summary)));
    for block in block::all(summary) {
        blocks.push(fenced(&block));
    }

    if let Some(faults) = terminal::faults(summary) {
        blocks.push(prose(&names, &faults));
    }
    if let Some(aside) = verdict::games_aside(summary) {
        blocks.push(prose(&names, &aside));
    }
    for advice in summary.pairings.iter().filter_map(|step| step.advice.as_deref()) {
        blocks.push(prose(&names, advice));
    }

    for gate in &summary.gates.results {
        blocks.push(format!("#### {}", text(&gate.title)));
        if let Some(gate_table) = verdict::gate_table(gate) {
            blocks.push(table(&gate_table));
        }
        for paragraph in verdict::gate_paragraphs(summary, gate) {
            blocks.push(prose(&names, &paragraph));
        }
    }

    blocks.extend(forfeits(results, &names));

    let mut warnings = Vec::new();
    for warning in results.warnings() {
        warnings.push(format!("- **{}**: {}", warning.code, prose(&names, &warning.message)));
    }
    if !warnings.is_empty() {
        blocks.push(format!("#### Warnings\n\n{}", warnings.join("\n")));
    }

    blocks.push(format!("The run's folder is {}.", code(&results.folder.display().to_string())));
    let mut legend = terminal::legend(summary);
    if !legend.contains(WHAT_ELO_IS) {
        legend = format!("{legend} {WHAT_ELO_IS}");
    }
    blocks.push(format!("<sub>{}</sub>", text(&legend)));
    blocks.join("\n\n") + "\n"
}

/// The blocks that say who forfeited and how, each with the end of its transcript.
fn forfeits(results: &Results, names: &Names) -> Vec<String> {
    let mut blocks = Vec::new();
    let all = results.summary.forfeits();
    if !all.is_empty() {
        blocks.push("#### Forfeits".to_owned());
    }
    for (forfeits, sentence) in all.into_iter().take(terminal::MAX_FORFEIT_KINDS) {
        let sentence = prose(names, &sentence);
        let Some(end) = TranscriptEnd::read(&results.folder.join(&forfeits.transcript)) else {
            blocks.push(sentence);
            continue;
        };
        blocks.push(format!("{sentence} The cause: {}.", text(&end.cause)));
        blocks.push(format!("<details><summary>The end of {}</summary>", forfeits.transcript));
        blocks.push(fenced(&end.lines));
        blocks.push("</details>".to_owned());
    }
    blocks.extend(terminal::forfeits_left_out(results.summary));
    blocks
}

/// The limits and the figures of a `review` of the run called `name`.
pub fn review(name: &str, review: &Review) -> String {
    let names = Names::new(review.players.iter().map(|player| player.name.as_str()));
    let gate = review.gate();
    let mut blocks = vec![format!("### {}", text(&gate.headline()))];
    blocks.push(format!("A review of {} of {}.", counted(review.games, "game"), code(name)));
    blocks.extend(verdict::gate_table(&gate).as_ref().map(table));
    for paragraph in gate.details.iter().chain(&review.unavailable_note()) {
        blocks.push(prose(&names, paragraph));
    }

    for topic in std::iter::once(review.mistakes()).chain(review.topics("Player")) {
        blocks.push(format!("#### {}", text(topic.title)));
        blocks.push(table(&topic.table));
        blocks.push(prose(&names, &topic.legend));
    }
    blocks.join("\n\n") + "\n"
}

/// The file's placeholder content until the run has results. Any lines of `why` after its first are
/// shown as they are, since they may be a compiler's.
pub fn unfinished(why: &str) -> String {
    let (sentence, lines) = why.split_once('\n').unwrap_or((why, ""));
    let mut blocks = vec!["### NO VERDICT".to_owned(), prose(&Names::default(), sentence)];
    if !lines.is_empty() {
        blocks.push(fenced(lines));
    }
    blocks.join("\n\n") + "\n"
}

/// A failure that has no pairings to show.
pub fn failed(why: &str) -> String {
    format!("### FAIL\n\n{}\n", prose(&Names::default(), why))
}

/// A table whose first column is aligned left, and the others right. A row that failed is bold.
fn table(table: &Table) -> String {
    let alignments = format!("| :-- |{}", " --: |".repeat(table.header.len() - 1));
    let mut lines = vec![table_row(&table.header, ""), alignments];
    for (index, row) in table.rows.iter().enumerate() {
        let emphasis = if table.verdict(index) == Some(Verdict::Fail) { "**" } else { "" };
        lines.push(table_row(row, emphasis));
    }
    lines.join("\n")
}

fn table_row(cells: &[String], emphasis: &str) -> String {
    let marked = |cell: &String| format!("{emphasis}{}{emphasis}", text(cell.trim()));
    let cells: Vec<String> = cells.iter().map(marked).collect();
    format!("| {} |", cells.join(" | "))
}

/// Converts a message to Markdown, keeping its code spans. Not for table cells.
fn prose(names: &Names, sentence: &str) -> String {
    let mut marked = String::new();
    for span in names.split(sentence) {
        match span {
            Span::Text(plain) => marked += &text(&plain),
            // Two fences that touch would read as one.
            Span::Code(plain) if marked.ends_with('`') => marked += &format!(" {}", code(&plain)),
            Span::Code(plain) => marked += &code(&plain),
        }
    }
    marked
}

fn longest_run_of_backticks(plain: &str) -> usize {
    plain.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code block, which nothing in it can end.
fn fenced(lines: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(lines).max(2) + 1);
    format!("{fence}\n{lines}\n{fence}")
}

/// A code span, with a fence longer than any run of backticks in it.
fn code(plain: &str) -> String {
    let longest = longest_run_of_backticks(plain);
    let fence = "`".repeat(longest + 1);
    let pad = if longest > 0 { " " } else { "" };
    format!("{fence}{pad}{}{pad}{fence}", plain.replace(char::is_control, " "))
}

/// Escapes text so that GitHub shows it literally and creates no links from it.
fn text(plain: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in plain.char_indices() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub links mentions and issue references even when they are escaped. A zero-width
            // space prevents that.
            '@' => escaped.push_str("@&#8203;"),
            '#' => escaped.push_str("\\#&#8203;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            ':' if plain[at..].starts_with("://") => escaped.push_str("\\:"),
            // `GH-1` is an issue reference too.
            '-' if plain.as_bytes()[at.saturating_sub(2)..at].eq_ignore_ascii_case(b"gh") => {
                escaped.push_str("-&#8203;");
            }
            // GitHub would turn `:word:` into an emoji.
            ':' if plain[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '+') => {
                escaped.push_str(":&#8203;");
            }
            '.' if plain[..at].ends_with("www") => escaped.push_str("\\."),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_keeps_its_code_and_gains_no_markup() {
        for (message, marked) in [
            ("set `max_games = 8` now", "set `max_games = 8` now"),
            ("`a\n# <b>` and `open <b>", "`a # <b>` and \\`open &lt;b&gt;"),
            ("`a``b`", "`a` `b`"),
            ("`` [a](b)", "\\`\\` \\[a\\](b)"),
            ("GH-1 :tada: a", "GH-&#8203;1 :&#8203;tada: a"),
            ("@all #1 http://a www.a.b", r"@&#8203;all \#&#8203;1 http\://a www\.a.b"),
        ] {
            assert_eq!(prose(&Names::default(), message), marked);
        }
    }
}
