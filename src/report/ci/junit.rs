//! JUnit XML: a test case for each pairing, and one for each step of a comparison.
//!
//! Whatever keeps the exit status from 0 is a failure or an error here, since CI systems show a
//! skipped test as green.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Results, drift};
use crate::analysis::drift::Step;
use crate::analysis::{PairingSummary, Summary};
use crate::report::terminal;
use crate::stats::Verdict;

pub fn render(results: &Results) -> String {
    let summary = results.summary;
    let (header, rows) = terminal::steps(summary);
    let mut suite = TestSuite::new(&summary.name);
    suite.add_properties([("game", &*summary.game), ("seed", &summary.seed.to_string())]);
    suite.add_properties(summary.standard().map(terminal::demand).as_deref().map(|s| ("bar", s)));
    for (step, row) in summary.pairings.iter().zip(rows) {
        let name = format!("{} vs {}", step.a, step.b);
        suite.add_test_case(case(&summary.name, &name, status(summary, step), &header, &row));
    }
    let warnings = results.warnings().map(|w| format!("warning[{}]: {}\n", w.code, w.message));
    if let Some(warnings) = warnings.reduce(|all, next| all + &next) {
        suite.set_system_err(warnings);
    }
    let comparison = results.drift.map(|comparison| {
        let name = format!("{} drift", summary.name);
        let mut suite = TestSuite::new(&name);
        for step in &comparison.steps {
            let row = drift::row(step);
            suite.add_test_case(case(&name, &row[0], drift_status(step), &drift::HEADER, &row));
        }
        suite
    });
    document([suite].into_iter().chain(comparison))
}

/// What stands in the file until a run has its results.
pub fn unfinished(why: &str) -> String {
    let mut suite = TestSuite::new("rungs");
    suite.add_test_case(TestCase::new("run", problem(NonSuccessKind::Error, "unfinished", why)));
    document([suite])
}

/// A failure that has no pairings to show.
pub fn failed(why: &str) -> String {
    let mut suite = TestSuite::new("rungs");
    suite.add_test_case(TestCase::new("run", problem(NonSuccessKind::Failure, "fail", why)));
    document([suite])
}

fn document(suites: impl IntoIterator<Item = TestSuite>) -> String {
    let mut report = Report::new("rungs");
    report.add_test_suites(suites);
    // Writing to memory cannot fail. XML has no way to write these two characters.
    report.to_string().unwrap_or_default().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn case(
    suite: &str,
    name: &str,
    status: TestCaseStatus,
    header: &[&str],
    row: &[String],
) -> TestCase {
    let figures = header.iter().zip(row).map(|(column, cell)| format!("{column}: {cell}\n"));
    let mut case = TestCase::new(name, status);
    case.set_classname(suite).set_system_out(figures.collect::<Vec<_>>().concat());
    case
}

fn status(summary: &Summary, step: &PairingSummary) -> TestCaseStatus {
    let advice = step.advice.as_deref().unwrap_or_default();
    let error = |kind| problem(NonSuccessKind::Error, kind, &terminal::last_line(summary));
    match step.verdict {
        Some(Verdict::Pass) => TestCaseStatus::success(),
        Some(Verdict::Fail) => problem(NonSuccessKind::Failure, "fail", advice),
        Some(Verdict::Inconclusive) => problem(NonSuccessKind::Error, "inconclusive", advice),
        None if summary.is_broken() => error("broken"),
        None if !summary.finished => error("unfinished"),
        None => TestCaseStatus::success(),
    }
}

fn drift_status(step: &Step) -> TestCaseStatus {
    let [_, _, before, _, now, change] = drift::row(step);
    if step.change.is_move() {
        let message = format!("The score {change} from {before} to {now}, by more than noise.");
        return problem(NonSuccessKind::Failure, "drift", &message);
    }
    let mut skipped = TestCaseStatus::skipped();
    skipped.set_message(change);
    if step.change.is_compared() { TestCaseStatus::success() } else { skipped }
}

fn problem(kind: NonSuccessKind, name: &str, message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(message).set_description(message);
    status
}
