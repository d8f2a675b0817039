//! JUnit XML: a test case for each pairing, and a suite for each gate.
//!
//! Anything that makes the exit status non-zero is a failure or an error here, since CI systems
//! show a skipped test as green.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Results;
use crate::analysis::{Gate, PairingSummary, Summary};
use crate::report::review::Review;
use crate::report::table::{BLANK, Table};
use crate::report::title::Title;
use crate::report::{terminal, verdict};
use crate::stats::Verdict;

pub fn render(results: &Results) -> String {
    let summary = results.summary;
    let Title { kind, subject } = Title::new(summary, "");
    let name = format!("{kind} {subject}");
    let statuses = summary.pairings.iter().map(|step| pairing_status(summary, step));
    let mut suite = suite_of(&name, &terminal::steps(summary), statuses);

    suite.add_properties([("game", &*summary.game), ("seed", &summary.seed.to_string())]);
    suite.add_property(("folder", &*results.folder.to_string_lossy()));
    if let Some(stopping_rule) = summary.stopping_rule {
        suite.add_property(("bar", &*terminal::describe_rule(stopping_rule)));
    }
    let mut warnings = String::new();
    for warning in results.warnings() {
        warnings += &format!("warning[{}]: {}\n", warning.code, warning.message);
    }
    if !warnings.is_empty() {
        suite.set_system_err(warnings);
    }
    if summary.gates.awaited && summary.verdict != summary.games_verdict {
        let status = problem(NonSuccessKind::Error, "unfinished", &verdict::headline(summary));
        suite.add_test_case(TestCase::new("run", status));
    }

    let mut suites = vec![suite];
    suites.extend(summary.gates.results.iter().map(|gate| gate_suite(&name, gate)));
    document(suites)
}

/// The limits of a `review` of the run called `name`.
pub fn review(name: &str, review: &Review) -> String {
    document([gate_suite(name, &review.gate())])
}

/// The file's placeholder content until the run has results.
pub fn unfinished(why: &str) -> String {
    without_pairings(problem(NonSuccessKind::Error, "unfinished", why))
}

/// A failure that has no pairings to show.
pub fn failed(why: &str) -> String {
    without_pairings(problem(NonSuccessKind::Failure, "fail", why))
}

fn without_pairings(status: TestCaseStatus) -> String {
    let mut suite = TestSuite::new("rungs");
    suite.add_test_case(TestCase::new("run", status));
    document([suite])
}

fn document(suites: impl IntoIterator<Item = TestSuite>) -> String {
    let mut report = Report::new("rungs");
    report.add_test_suites(suites);
    // Writing to memory cannot fail.
    let xml = report.to_string().unwrap_or_default();
    // XML does not allow U+FFFE or U+FFFF, so each becomes the replacement character.
    xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// A test case for each row of the `table`.
fn suite_of(
    name: &str,
    table: &Table,
    statuses: impl Iterator<Item = TestCaseStatus>,
) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for (row, status) in table.rows.iter().zip(statuses) {
        let mut figures = String::new();
        for (column, cell) in table.header.iter().zip(row) {
            if cell != BLANK {
                figures += &format!("{column}: {cell}\n");
            }
        }
        let mut case = TestCase::new(&row[0], status);
        case.set_classname(name).set_system_out(figures);
        suite.add_test_case(case);
    }
    suite
}

fn pairing_status(summary: &Summary, step: &PairingSummary) -> TestCaseStatus {
    let advice = step.advice.as_deref().unwrap_or_default();
    let headline = verdict::games_headline(summary);
    let error = |kind| {
        let faults = terminal::faults(summary).unwrap_or_default();
        let forfeits = terminal::forfeits(summary).join(" ");
        problem(NonSuccessKind::Error, kind, format!("{headline} {faults} {forfeits}").trim_end())
    };
    match step.verdict {
        Some(Verdict::Fail) => status_of(Verdict::Fail, &format!("{headline} {advice}")),
        Some(verdict) => status_of(verdict, advice),
        None if summary.is_broken() => error("broken"),
        None if !summary.finished => error("unfinished"),
        None => TestCaseStatus::success(),
    }
}

/// A test case for each of the gate's rows, and one for the whole if no row has its verdict.
fn gate_suite(run_name: &str, gate: &Gate) -> TestSuite {
    let name = format!("{run_name}, {}", gate.title.to_lowercase());
    let statuses = gate.rows.iter().map(|row| match row.verdict {
        Some(verdict) => status_of(verdict, &row.message),
        None => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(&row.message);
            skipped
        }
    });
    let mut suite = match verdict::gate_table(gate) {
        Some(table) => suite_of(&name, &table, statuses),
        None => TestSuite::new(&name),
    };
    let finding = gate.headline();
    if !gate.rows.iter().any(|row| row.verdict == Some(gate.verdict)) {
        let mut whole = TestCase::new(&gate.name, status_of(gate.verdict, &finding));
        whole.set_classname(&name);
        suite.add_test_case(whole);
    }
    suite.set_system_out(format!("{finding}\n{}", gate.details.join("\n")));
    suite
}

fn status_of(verdict: Verdict, message: &str) -> TestCaseStatus {
    match verdict {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::Fail => problem(NonSuccessKind::Failure, "fail", message),
        Verdict::Inconclusive => problem(NonSuccessKind::Error, "inconclusive", message),
    }
}

fn problem(kind: NonSuccessKind, name: &str, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(message).set_description(message);
    status
}
