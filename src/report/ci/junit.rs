//! JUnit XML: a test case for each pairing, and one for each step of a comparison.
//!
//! Anything that makes the exit status non-zero is a failure or an error here, since CI systems
//! show a skipped test as green.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Results, drift, speed};
use crate::analysis::drift::Step;
use crate::analysis::{PairingSummary, Speed, Summary};
use crate::report::table::{BLANK, Table};
use crate::report::terminal;
use crate::report::title::Title;
use crate::stats::Verdict;

pub fn render(results: &Results) -> String {
    let summary = results.summary;
    let Title { kind, subject } = Title::new(summary, "");
    let name = format!("{kind} {subject}");
    let statuses = summary.pairings.iter().map(|step| status(summary, step));
    let mut suite = suite_of(&name, &terminal::steps(summary), statuses);
    suite.add_properties([("game", &*summary.game), ("seed", &summary.seed.to_string())]);
    suite.add_property(("folder", &*results.folder.to_string_lossy()));
    suite.add_properties(
        summary.stopping_rule.map(terminal::describe_rule).as_deref().map(|s| ("bar", s)),
    );
    suite.add_test_cases(results.speed.map(|measured| speed_case(&name, measured)));
    let warnings = results.warnings().map(|w| format!("warning[{}]: {}\n", w.code, w.message));
    if let Some(warnings) = warnings.reduce(|all, next| all + &next) {
        suite.set_system_err(warnings);
    }
    let comparison = results.drift.map(|comparison| {
        let statuses = comparison.steps.iter().map(drift_status);
        suite_of(&format!("{name}, against the stored run"), &drift::table(comparison), statuses)
    });
    document([suite].into_iter().chain(comparison))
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
    // Writing to memory cannot fail. XML does not allow these two characters.
    report.to_string().unwrap_or_default().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// A test case for each row of the `table`.
fn suite_of(
    name: &str,
    table: &Table,
    statuses: impl Iterator<Item = TestCaseStatus>,
) -> TestSuite {
    let mut suite = TestSuite::new(name);
    for (row, status) in table.rows.iter().zip(statuses) {
        let cells = table.header.iter().zip(row).filter(|(_, cell)| *cell != BLANK);
        let figures: Vec<_> = cells.map(|(column, cell)| format!("{column}: {cell}\n")).collect();
        let mut case = TestCase::new(&row[0], status);
        case.set_classname(name).set_system_out(figures.concat());
        suite.add_test_case(case);
    }
    suite
}

fn status(summary: &Summary, step: &PairingSummary) -> TestCaseStatus {
    let advice = step.advice.as_deref().unwrap_or_default();
    let error = |kind| {
        let sentences = [terminal::last_line(summary)].into_iter().chain(terminal::faults(summary));
        problem(NonSuccessKind::Error, kind, &Vec::from_iter(sentences).join(" "))
    };
    match step.verdict {
        Some(Verdict::Pass) => TestCaseStatus::success(),
        Some(Verdict::Fail) => {
            let message = format!("{} {advice}", terminal::last_line(summary));
            problem(NonSuccessKind::Failure, "fail", &message)
        }
        Some(Verdict::Inconclusive) => problem(NonSuccessKind::Error, "inconclusive", advice),
        None if summary.is_broken() => error("broken"),
        None if !summary.finished => error("unfinished"),
        None => TestCaseStatus::success(),
    }
}

fn speed_case(class: &str, measured: &Speed) -> TestCase {
    let message = speed::last_line(measured, None);
    let status = match measured.verdict {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::Fail => problem(NonSuccessKind::Failure, "fail", &message),
        Verdict::Inconclusive => problem(NonSuccessKind::Error, "inconclusive", &message),
    };
    let mut case = TestCase::new("speed", status);
    case.set_classname(class).set_system_out(speed::figures(measured));
    case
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
