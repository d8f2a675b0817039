//! A history's results in words, and as a table.

use std::fmt;

use super::{Elo, HISTORY_CSV, HistoryOutcome, Loss, Report, Row, Standing};
use crate::builds::Commit;
use crate::history::search::drops::Findings;
use crate::option::FIND_DROP;
use crate::report::html::common::truncated;
use crate::report::table::{Table, or_blank};
use crate::stats::Verdict;
use crate::stats::elo::rounded;
use crate::store::REPORT_HTML;
use crate::text::number::{counted, grouped};
use crate::text::{listed, wrap};

/// The most characters of a subject in the table, and in a sentence.
const SUBJECT_IN_TABLE: usize = 32;
const SUBJECT_IN_SENTENCE: usize = 100;

/// The most suspects that a sentence names one by one.
const MAX_SUSPECTS_NAMED: usize = 8;

/// A probability in whole percent, which never rounds to certainty.
fn chance(probability: f64) -> String {
    match probability {
        ..0.01 => "under 1%".to_owned(),
        0.99.. => "over 99%".to_owned(),
        _ => format!("{:.0}%", 100.0 * probability),
    }
}

impl fmt::Display for Elo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elo = rounded(self.elo, 0);
        let signed = |elo: f64| if elo == 0.0 { "0".to_owned() } else { format!("{elo:+}") };
        if self.elo_is_bound {
            let least = rounded(elo.signum() * (elo.abs() - self.elo_error).max(0.0), 0);
            write!(f, "{} {}", if elo < 0.0 { "<" } else { ">" }, signed(least))
        } else if self.elo_error == 0.0 {
            f.write_str(&signed(elo))
        } else {
            write!(f, "{} ± {:.0}", signed(elo), self.elo_error.max(1.0))
        }
    }
}

/// How far a search is, for a line of progress.
pub fn state_of_search(findings: &Findings, commits: &[Commit]) -> String {
    let found = findings.drops.iter().map(|drop| commits[drop.ends.newer].short().to_owned());
    if !findings.drops.is_empty() {
        return format!("found {}, and looking for others", listed(found));
    }
    match findings.suspect {
        Some(suspect) if suspect.chance >= 0.1 => {
            let newest = commits[suspect.ends.newer].short();
            let place = match suspect.ends.newer - suspect.ends.older {
                1 => newest.to_owned(),
                count => format!("the {count} commits up to {newest}"),
            };
            format!("{} on {place}", chance(suspect.chance))
        }
        _ => "no suspect".to_owned(),
    }
}

impl Report {
    /// The answer: a word in capitals, a colon and a sentence.
    pub fn headline(&self) -> String {
        let commits = counted(self.commits.len() as u64, "commit");
        match (self.outcome, &self.drop) {
            (HistoryOutcome::SeveralDrops, _) => {
                format!("MORE THAN ONE DROP: strength was lost in {} places.", self.drops.len())
            }
            (_, Some(drop)) => format!("DROP: {}", self.describe(drop)),
            (HistoryOutcome::NoDrop, _) => {
                "NO DROP: no commit was found to have lost strength.".to_owned()
            }
            (HistoryOutcome::GradualLoss, _) => {
                "GRADUAL LOSS: strength was lost, but no single commit is the cause.".to_owned()
            }
            (HistoryOutcome::Rated, _) => {
                let rated = self.commits.iter().filter(|row| row.elo.is_some()).count();
                format!("RATED: {} of {commits} are on one scale.", grouped(rated as u64))
            }
            _ => "UNDECIDED: no drop was found, and none was ruled out.".to_owned(),
        }
    }

    /// The paragraphs that go with the headline.
    pub fn details(&self) -> Vec<String> {
        let mut details = Vec::new();
        for drop in &self.drops {
            if self.outcome == HistoryOutcome::SeveralDrops {
                details.push(self.describe(drop));
            }
            details.extend(self.remarks(drop));
        }
        if let Some(suspect) = self.suspect.as_ref().filter(|suspect| suspect.confidence >= 0.1) {
            let place = self.name_of(suspect);
            let chance = chance(suspect.confidence);
            details.push(format!("Not shown, but likeliest: {place}, with a chance of {chance}."));
        }

        let mut sentences = Vec::new();
        if let Some(net) = self.net {
            sentences.push(format!("From the first commit to the last: {net} Elo."));
        }
        if let Some(other) = &self.other_drop {
            let article = if self.drops.is_empty() { "a" } else { "another" };
            let chance = chance(other.probability);
            let size = other.elo;
            sentences
                .push(format!("The chance of {article} drop of {size} Elo or more is {chance}."));
        }
        if matches!(self.outcome, HistoryOutcome::NoDrop | HistoryOutcome::GradualLoss) {
            sentences.push(format!(
                "A loss that a later commit made good can go unseen; without {FIND_DROP}, every \
                 commit is rated."
            ));
        }
        details.push(sentences.join(" "));
        details.extend(self.advice.clone());
        details
    }

    fn describe(&self, drop: &Loss) -> String {
        let Elo { elo, elo_error, elo_is_bound } = drop.change;
        let size = if elo_is_bound {
            format!("at least {:.0}", (-elo - elo_error).max(0.0))
        } else {
            format!("{:.0} ± {elo_error:.0}", -elo)
        };
        let confidence = chance(drop.confidence);
        format!("{} lost {size} Elo, with {confidence} confidence.", self.name_of(drop))
    }

    /// The commit of a loss with its subject, or all of its suspects.
    fn name_of(&self, loss: &Loss) -> String {
        match &self.commits[loss.places.clone()] {
            [only] => {
                format!("{} \"{}\"", only.name, truncated(&only.subject, SUBJECT_IN_SENTENCE))
            }
            all @ [first, .., last] if all.len() > MAX_SUSPECTS_NAMED => {
                format!("one of the {} commits from {} to {}", all.len(), first.name, last.name)
            }
            all => format!("one of {}", listed(all.iter().map(|row| row.name.clone()))),
        }
    }

    /// What else there is to know of a drop.
    fn remarks(&self, drop: &Loss) -> Vec<String> {
        let row = &self.commits[*drop.places.end()];
        let name = &row.name;
        let mut remarks = Vec::new();
        if drop.commit.is_none() {
            remarks.push(format!(
                "The suspects before {name} were skipped, so no game can tell them apart."
            ));
        }
        if row.forfeits > 0 {
            let games = counted(row.games, "game");
            remarks.push(format!("{name} forfeited {} of its {games}.", grouped(row.forfeits)));
        }
        if drop.regained {
            remarks.push(format!("Commits after {name} have gained the loss back."));
        }
        if let Some(inner) = &drop.inner_range {
            remarks.push(format!("{name} brings in other commits. To search those, give {inner}."));
        }
        remarks
    }

    /// The rows of the table, with their places. A search leaves out the commits that it did not need.
    pub(super) fn shown_rows(&self) -> impl Iterator<Item = (usize, &Row)> {
        let is_shown =
            |row: &Row| self.outcome == HistoryOutcome::Rated || row.status != Standing::Unrated;
        self.commits.iter().enumerate().filter(move |(_, row)| is_shown(row))
    }

    pub(super) fn is_drop(&self, place: usize) -> bool {
        self.drops.iter().any(|drop| drop.places.contains(&place))
    }

    pub(super) fn table(&self) -> Table {
        let cells = |(place, row): (usize, &Row)| {
            let change = match row.status {
                Standing::Same => Some("same moves".to_owned()),
                Standing::Skipped => Some("skipped".to_owned()),
                Standing::Rated | Standing::Unrated => row.change.map(|change| change.to_string()),
            };
            let width = self.commits.len().to_string().len();
            let subject = truncated(&row.subject, SUBJECT_IN_TABLE);
            [
                format!("{:>width$} {} {subject}", place + 1, row.name),
                or_blank(row.rating().map(|rating| rating.to_string())),
                or_blank(change),
                grouped(row.games),
            ]
        };
        let marks =
            self.shown_rows().map(|(place, _)| self.is_drop(place).then_some(Verdict::Fail));
        Table::new(&["Commit", "Elo", "Change", "Games"], self.shown_rows().map(cells))
            .with_verdicts(marks)
    }

    pub(super) fn legend(&self) -> &'static str {
        if self.outcome == HistoryOutcome::Rated {
            "Elo is over the first commit, from all games, with its 95% interval. Change is from \
             the games against the commit before alone."
        } else {
            "These are the commits that the search needed. Elo is over the first, as the search \
             estimates it, with its 95% interval. Change is from the games against the commit before \
             alone."
        }
    }

    pub(super) fn facts(&self) -> [String; 2] {
        [counted(self.commits.len() as u64, "commit"), counted(self.games, "game")]
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [commits, games] = self.facts();
        let new_games = grouped(self.new_games);
        writeln!(f, "History of {}: {commits}, {games} ({new_games} new)\n", self.range)?;
        writeln!(f, "{}\n\n{}\n", self.table(), wrap(self.legend()))?;
        for name in [REPORT_HTML, HISTORY_CSV] {
            writeln!(f, "{}", self.folder.join(name).display())?;
        }
        write!(f, "\n{}", wrap(&self.headline()))?;
        for detail in self.details() {
            write!(f, "\n{}", wrap(&detail))?;
        }
        Ok(())
    }
}
