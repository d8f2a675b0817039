//! The results of a history, as JSON, as text, as a CSV file and as a page.

mod csv;
mod html;
mod ratings;
mod text;
mod warnings;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::text::state_of_search;
pub use self::warnings::retry_advice;
use super::range::Range;
use super::results::RangeResults;
use super::search::drops::{Findings, Gap, Suspect};
use super::session::Task;
use crate::analysis::Warning;
use crate::builds::Commit;
use crate::error::Result;
use crate::stats::elo::{Z95, rounded};
use crate::store::{FORMAT, Folder, REPORT_HTML};

const HISTORY_JSON: &str = "history.json";
const HISTORY_CSV: &str = "history.csv";

/// The outputs that no run has.
pub const OWN_OUTPUTS: [&str; 2] = [HISTORY_JSON, HISTORY_CSV];

/// A commit that scores less than this against its parent may be weaker by any amount.
const SWEPT_SCORE: f64 = 0.02;

/// What a report is made from.
pub struct Inputs<'a> {
    pub range: &'a Range,
    pub task: Task,
    pub results: &'a RangeResults,
    /// `None` unless the task is to find a drop.
    pub findings: Option<&'a Findings>,
    pub new_games: u64,
    pub folder: &'a Path,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HistoryOutcome {
    /// The commits were rated, and no drop was looked for.
    Rated,
    Drop,
    SeveralDrops,
    /// The drop is in one of some commits that cannot be told apart, since they do not play.
    HiddenDrop,
    NoDrop,
    /// Strength was lost, but by no one commit.
    GradualLoss,
    Undecided,
}

/// An Elo difference, with half of its 95% interval.
#[derive(Clone, Copy, Serialize)]
pub struct Elo {
    pub elo: f64,
    pub elo_error: f64,
    /// Whether it rests on a perfect score, so that the true gap may be wider by any amount.
    pub elo_is_bound: bool,
}

impl Elo {
    fn new(mean: f64, variance: f64) -> Self {
        let elo_error = rounded(Z95 * variance.sqrt(), 1);
        Self { elo: rounded(mean, 1), elo_error, elo_is_bound: false }
    }
}

impl From<Gap> for Elo {
    fn from(gap: Gap) -> Self {
        Self::new(gap.mean, gap.variance)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Rated,
    /// It has played the same moves as the commit before it.
    Same,
    Skipped,
    /// It has no games that put it on the scale.
    Unrated,
}

/// One commit.
#[derive(Serialize)]
pub struct Row {
    pub commit: String,
    pub subject: String,
    pub date: String,
    pub tags: Vec<String>,
    pub status: Standing,
    /// Over the first commit that plays.
    pub elo: Option<f64>,
    pub elo_error: Option<f64>,
    pub elo_is_bound: bool,
    /// Over the commit before it, by the games of those two alone.
    pub change: Option<Elo>,
    /// The first of the commits in a row that play its moves.
    pub same_as: Option<String>,
    pub games: u64,
    pub forfeits: u64,
    /// Why it was skipped.
    pub reason: Option<String>,
    /// Its id in short, and its tag if it has one.
    #[serde(skip)]
    name: String,
}

/// A place where strength was lost, or may have been.
#[derive(Clone, Serialize)]
pub struct Loss {
    /// `None` if there are several `suspects`.
    pub commit: Option<String>,
    pub subject: Option<String>,
    /// The last commit before the loss.
    pub parent: String,
    /// The commits of which one is the cause, oldest first.
    pub suspects: Vec<String>,
    #[serde(flatten)]
    pub change: Elo,
    /// The probability that strength was lost here.
    pub confidence: f64,
    /// Whether later commits have gained most of it back.
    pub regained: bool,
    /// The range to search next, if the commit is a merge or a tag that stands for several.
    pub inner_range: Option<String>,
    /// The places of `suspects` in the range.
    #[serde(skip)]
    places: std::ops::RangeInclusive<usize>,
}

impl Loss {
    fn new(suspect: &Suspect, inputs: &Inputs) -> Result<Self> {
        let commits = &inputs.range.commits;
        let ends = suspect.ends;
        let places = ends.older + 1..=ends.newer;
        let only = (ends.older + 1 == ends.newer).then(|| &commits[ends.newer]);
        let direct = inputs.results.evidence.results(ends);
        let elo_is_bound = direct.points < SWEPT_SCORE * direct.pairs as f64;
        Ok(Self {
            commit: only.map(|commit| commit.id.clone()),
            subject: only.map(|commit| commit.subject.clone()),
            parent: commits[ends.older].id.clone(),
            suspects: commits[places.clone()].iter().map(|commit| commit.id.clone()).collect(),
            change: Elo { elo_is_bound, ..suspect.change.into() },
            confidence: rounded(suspect.chance, 4),
            regained: suspect.is_regained,
            inner_range: if only.is_some() { inputs.range.inner_range(ends.newer)? } else { None },
            places,
        })
    }
}

/// The chance of a drop that the search has not found.
#[derive(Serialize)]
pub struct OtherDrop {
    /// The least loss that counts.
    pub elo: f64,
    pub probability: f64,
}

#[derive(Serialize)]
pub struct Report {
    format: u64,
    pub range: String,
    pub outcome: HistoryOutcome,
    /// The largest of `drops`, of those that were not regained if there are any.
    pub drop: Option<Loss>,
    pub drops: Vec<Loss>,
    /// The likeliest place of a further drop, if the search was stopped before it was sure.
    pub suspect: Option<Loss>,
    pub other_drop: Option<OtherDrop>,
    /// The last commit that plays over the first.
    pub net: Option<Elo>,
    pub games: u64,
    pub new_games: u64,
    pub commits: Vec<Row>,
    pub warnings: Vec<Warning>,
    pub folder: PathBuf,
    /// Why the search ended without a whole answer, and what to do, if it did.
    #[serde(skip)]
    advice: Option<String>,
}

impl Report {
    pub fn new(inputs: &Inputs) -> Result<Self> {
        let mut rows = rows(inputs);
        match inputs.findings {
            Some(findings) => ratings::add_searched(&mut rows, inputs.results, findings),
            None => ratings::add_fitted(&mut rows, inputs.results),
        }
        let mut report = Self {
            format: FORMAT,
            range: inputs.range.name.clone(),
            outcome: HistoryOutcome::Rated,
            drop: None,
            drops: Vec::new(),
            suspect: None,
            other_drop: None,
            net: rows.iter().rfind(|row| row.status != Standing::Skipped).and_then(Row::rating),
            games: inputs.results.games,
            new_games: inputs.new_games,
            commits: rows,
            warnings: warnings::of(inputs),
            folder: inputs.folder.to_owned(),
            advice: None,
        };
        if let Some(findings) = inputs.findings {
            report.add_findings(findings, inputs)?;
        }
        Ok(report)
    }

    fn add_findings(&mut self, findings: &Findings, inputs: &Inputs) -> Result<()> {
        for drop in &findings.drops {
            self.drops.push(Loss::new(drop, inputs)?);
        }
        let is_worse = |one: &&Loss, other: &&Loss| {
            one.regained.cmp(&other.regained).then(one.change.elo.total_cmp(&other.change.elo))
        };
        self.drop = self.drops.iter().min_by(is_worse).cloned();
        let probability = rounded(findings.chance_of_other, 4);
        self.other_drop = Some(OtherDrop { elo: findings.other_size, probability });
        if let Some(suspect) = findings.suspect.as_ref().filter(|_| !findings.is_settled) {
            self.suspect = Some(Loss::new(suspect, inputs)?);
        }

        self.advice = warnings::advice(inputs, findings);
        self.outcome = match &self.drops[..] {
            [_, _, ..] => HistoryOutcome::SeveralDrops,
            [only] if only.commit.is_some() => HistoryOutcome::Drop,
            [_] => HistoryOutcome::HiddenDrop,
            [] if self.advice.is_some() => HistoryOutcome::Undecided,
            [] if findings.has_net_loss => HistoryOutcome::GradualLoss,
            [] => HistoryOutcome::NoDrop,
        };
        Ok(())
    }

    pub fn write(&self, folder: &Folder) -> Result<()> {
        folder.write_json(HISTORY_JSON, self)?;
        folder.replace(HISTORY_CSV, |out| csv::write(self, out))?;
        html::page(self).write(folder)
    }
}

/// Removes the outputs, before more games make them out of date.
pub fn remove_outputs(folder: &Folder) -> Result<()> {
    for name in [HISTORY_JSON, HISTORY_CSV, REPORT_HTML] {
        folder.remove(name)?;
    }
    Ok(())
}

/// A row for each commit, with no ratings yet.
fn rows(inputs: &Inputs) -> Vec<Row> {
    let row = |(place, commit): (usize, &Commit)| {
        let effort = inputs.results.efforts[place];
        let reason = inputs.results.reasons.get(&place).cloned();
        Row {
            commit: commit.id.clone(),
            subject: commit.subject.clone(),
            date: commit.date.clone(),
            tags: commit.tags.clone(),
            status: if reason.is_some() { Standing::Skipped } else { Standing::Unrated },
            elo: None,
            elo_error: None,
            elo_is_bound: false,
            change: None,
            same_as: None,
            games: effort.games,
            forfeits: effort.forfeits,
            reason,
            name: match commit.tags.first() {
                Some(tag) => format!("{} ({tag})", commit.short()),
                None => commit.short().to_owned(),
            },
        }
    };
    inputs.range.commits.iter().enumerate().map(row).collect()
}

impl Row {
    fn rating(&self) -> Option<Elo> {
        Some(Elo { elo: self.elo?, elo_error: self.elo_error?, elo_is_bound: self.elo_is_bound })
    }

    fn set_rating(&mut self, rating: Elo) {
        self.status = Standing::Rated;
        self.elo = Some(rating.elo);
        self.elo_error = Some(rating.elo_error);
        self.elo_is_bound = rating.elo_is_bound;
    }
}
