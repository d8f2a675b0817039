//! A calibration's `report.html`: the measured curve, the rungs that were placed on it, and what the
//! search cost.

use std::path::Path;

use askama::Template;

use super::charts;
use super::stored::confirmed_calibration;
use super::terminal::search_table;
use crate::calibrate::explain::finding;
use crate::calibrate::outcome::{Calibration, Cost, Ending};
use crate::error::{self, Error};
use crate::report::html::Run;
use crate::report::html::chart::{Chart, Legend, Symbol};
use crate::report::html::common::{HtmlTable, Prose, truncated};
use crate::report::html::page::Page;
use crate::report::html::verdict::Banner;
use crate::report::prose::Names;
use crate::report::table::{Table, or_blank};
use crate::report::terminal::describe_rule;
use crate::report::title::{Title, custom_name};
use crate::stats::Verdict;
use crate::store::{CALIBRATION_JSON, Folder};
use crate::text::number::{counted, grouped};

/// The most characters of an error message that the page shows.
const MAX_ERROR_CHARS: usize = 200;

/// Writes the page of a run, led by the calibration that it confirms, if it confirms one.
pub fn write_page(folder: &Folder, run: &Run) -> error::Result<()> {
    let page = match confirmed_calibration(folder.path(), run.manifest, run.summary) {
        Ok(Some(calibration)) => {
            let summary = calibration.rate(run.summary);
            confirmed_page(&calibration, &Run { summary: &summary, ..*run }, folder.path())
        }
        Ok(None) => run.page(folder.path()),
        // The run's own results do not depend on the calibration, so damage is only a warning.
        Err(error) => {
            let mut page = run.page(folder.path());
            let message = describe_damage(&error, folder.path());
            page.banner.warnings.push(("calibration-damaged".to_owned(), prose(&message)));
            page
        }
    };
    page.write(folder)
}

/// Says why the calibration in `folder` could not be read, without the folder's path.
fn describe_damage(error: &Error, folder: &Path) -> String {
    let path = folder.join(CALIBRATION_JSON).display().to_string();
    let cause = truncated(&error.message().replace(&path, CALIBRATION_JSON), MAX_ERROR_CHARS);
    match error.advice() {
        Some(advice) => format!("The calibration is not shown: {cause}; {advice}."),
        None => format!("The calibration is not shown: {cause}."),
    }
}

/// The page of a search whose rungs were not worth confirming.
pub fn unconfirmed_page(calibration: &Calibration) -> Page {
    let tone = if calibration.outcome.is_unmet() { "fail" } else { "inconclusive" };
    let headline = match calibration.outcome {
        Ending::Placed => "NO VERDICT: the rungs are not confirmed yet.",
        Ending::SearchBudgetSpent => {
            "INCONCLUSIVE: the search reached its limit on games or nodes."
        }
        Ending::OpeningsSpent => "INCONCLUSIVE: the search ran out of openings.",
        _ => "FAIL: the goal cannot be met.",
    };
    let mut banner = Banner::new(tone, headline);
    add_explanation(&mut banner, calibration);
    Page {
        title: title(calibration),
        facts: facts(calibration),
        banner,
        sections: vec![SearchSection::new(calibration, None).to_string()],
        folded: Vec::new(),
        needs_script: false,
        footer: format!("Played by rungs {}.", env!("CARGO_PKG_VERSION")),
    }
}

/// The page of the run that confirms a search, with the search ahead of the run's statistics.
fn confirmed_page(calibration: &Calibration, run: &Run, folder: &Path) -> Page {
    let efforts = run.tallies.iter().flat_map(|tally| &tally.effort);
    let cost = Cost {
        games: run.tallies.iter().map(|tally| tally.games_played()).sum(),
        nodes: efforts.filter_map(|effort| effort.nodes).fold(0, u64::saturating_add),
    };

    let mut page = run.page(folder);
    page.title = title(calibration);
    page.facts = facts(calibration);
    add_explanation(&mut page.banner, calibration);
    if run.summary.verdict == Some(Verdict::Pass) {
        page.banner.sentence = format!("{}.", finding(calibration));
    }
    page.folded.insert(0, SearchSection::new(calibration, Some(cost)).to_string());
    page
}

fn add_explanation(banner: &mut Banner, calibration: &Calibration) {
    banner.details.insert(0, prose(&calibration.explanation));
    for note in &calibration.notes {
        banner.warnings.push((note.code.clone(), prose(&note.message)));
    }
}

fn prose(text: &str) -> Prose {
    Prose::new(&Names::default(), text)
}

fn title(Calibration { name, game, .. }: &Calibration) -> Title {
    Title { kind: "Calibration", subject: custom_name(name).unwrap_or(game).to_owned() }
}

fn facts(Calibration { game, goal, dial, seed, .. }: &Calibration) -> Vec<String> {
    vec![game.clone(), goal.clone(), format!("by {dial}"), format!("seed {seed}")]
}

/// The part of the page that is about the search.
#[derive(Template)]
#[template(path = "calibration.html")]
struct SearchSection {
    curve: Option<Chart>,
    legend: Legend,
    rungs: HtmlTable,
    /// A sentence on how many rungs there is room for, or nothing.
    capacity: String,
    /// A sentence on the rounds, and the error that they left.
    rounds: String,
    progress: Option<Chart>,
    costs: HtmlTable,
    is_confirmed: bool,
}

impl SearchSection {
    fn new(calibration: &Calibration, confirmation_cost: Option<Cost>) -> Self {
        let is_confirmed = confirmation_cost.is_some();

        let capacity = match calibration.capacity {
            Some(rungs) => format!(
                "Between the weakest and the strongest setting there is room for about {}, each \
                 scoring {} against the one below.",
                counted(rungs as u64, "rung"),
                describe_rule(&calibration.bar),
            ),
            None => String::new(),
        };
        let rounds = format!(
            "After {}, the rungs were expected to miss the goal by {:.0} Elo (root mean square).",
            counted(calibration.rounds.len() as u64, "round"),
            calibration.predicted_error,
        );
        let mut costs = vec![cost_row("Search", calibration.search)];
        if let Some(cost) = confirmation_cost {
            costs.push(cost_row("Confirmation", cost));
        }

        Self {
            curve: charts::curve(calibration),
            legend: Legend::new([
                (Symbol::Line, "Estimated Elo"),
                (Symbol::Band, "95% interval"),
                (Symbol::Ring, "Setting that played games"),
                (Symbol::Dot, "Chosen rung, with its number"),
            ]),
            rungs: HtmlTable(search_table(calibration, is_confirmed)),
            capacity,
            rounds,
            progress: charts::progress(&calibration.rounds),
            costs: HtmlTable(Table::new(&["Cost", "Games", "Nodes"], costs)),
            is_confirmed,
        }
    }
}

fn cost_row(stage: &str, Cost { games, nodes }: Cost) -> [String; 3] {
    [stage.to_owned(), grouped(games), or_blank((nodes > 0).then(|| grouped(nodes)))]
}
