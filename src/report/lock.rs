//! The table and the sentences of a lock's report.

use super::table::{Table, or_blank};
use super::wording::{WHAT_ELO_IS, elo_difference};
use crate::analysis::{Change, PairingSummary, Summary};
use crate::stats::Verdict;
use crate::stats::lock::Lock;
use crate::text::listed;
use crate::text::number::{chosen_percent, counted, grouped, percent};

/// A headline names at most this many levels that moved one way, and counts any more.
const MAX_NAMED: usize = 8;

/// The test that the lock applies, with its error rates.
pub fn terms(Lock { within, alpha, beta, .. }: Lock) -> String {
    format!(
        "Each level must be shown to be within {within} Elo of its old self, with alpha {alpha} and \
         beta {beta}."
    )
}

/// How to read the table of levels.
pub fn legend(lock: Lock) -> String {
    format!(
        "Results are those of each level against its old self, so more Elo is harder. Each end of \
         the true change is a one-sided {} bound. A level passes only when that whole range is \
         within the margin. {WHAT_ELO_IS}",
        chosen_percent(1.0 - lock.alpha),
    )
}

pub fn table(summary: &Summary) -> Table {
    let header = [
        "Level",
        "Games",
        "Won",
        "Drawn",
        "Lost",
        "Score",
        "Elo",
        "True change",
        "Moved",
        "Verdict",
    ];
    Table::new(&header, summary.pairings.iter().map(row))
}

fn row(level: &PairingSummary) -> [String; 10] {
    let has_games = level.figures.games > 0;
    // At a table of several seats, a game is not simply won or lost.
    let result = |count: u64| level.table.is_none().then(|| grouped(count));
    let direction = match change_of(level) {
        Change::Harder => Some("harder".to_owned()),
        Change::Easier => Some("easier".to_owned()),
        Change::Within | Change::Undecided => None,
    };
    let cells = [
        Some(level.a.clone()),
        Some(grouped(level.figures.games)),
        result(level.wins),
        result(level.draws),
        result(level.losses),
        has_games.then(|| percent(level.figures.score)),
        Some(elo_difference(&level.figures)),
        level.lock.filter(|_| has_games).map(|change| change.range()),
        direction,
        level.verdict.map(|verdict| verdict.to_string()),
    ];
    cells.map(or_blank)
}

fn change_of(level: &PairingSummary) -> Change {
    level.lock.map_or(Change::Undecided, |lock| lock.change)
}

/// What the lock found, as the sentence that follows the verdict.
pub fn finding(Lock { within, .. }: Lock, verdict: Verdict, summary: &Summary) -> String {
    let is_identical = summary.pairings.iter().all(|level| level.identical == Some(true));
    match verdict {
        Verdict::Pass => {
            let has_new_levels = summary.players.len() > 2 * summary.pairings.len();
            let levels = if has_new_levels { "every old level" } else { "every level" };
            let aside = if is_identical { ", and no move changed" } else { "" };
            format!("{levels} is within {within} Elo of its old self{aside}.")
        }
        Verdict::Fail => {
            let harder = subject(summary, Change::Harder).map(|levels| levels + " harder");
            let easier = subject(summary, Change::Easier).map(|levels| levels + " easier");
            let clauses: Vec<String> = harder.into_iter().chain(easier).collect();
            format!("{}, by more than {within} Elo.", clauses.join(", and "))
        }
        Verdict::Inconclusive => {
            let levels = subject(summary, Change::Undecided).unwrap_or_default();
            format!("{levels} not shown to be within {within} Elo.")
        }
    }
}

/// The levels with this `change`, followed by `is` or `are`. `None` if there are none.
fn subject(summary: &Summary, change: Change) -> Option<String> {
    let levels = summary.pairings.iter().filter(|level| change_of(level) == change);
    let names: Vec<String> = levels.map(|level| level.a.clone()).collect();
    match names.len() {
        0 => None,
        1 => Some(format!("{} is", names[0])),
        2..=MAX_NAMED => Some(format!("{} are", listed(names))),
        count => Some(format!("{} are", counted(count as u64, "level"))),
    }
}
