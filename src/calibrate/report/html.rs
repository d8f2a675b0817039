//! A calibration: the measured curve, the rungs that were placed on it, and what the search cost.

use std::path::Path;

use askama::Template;

use super::curve::rung_table;
use crate::analysis::Summary;
use crate::calibrate::explain::finding;
use crate::calibrate::outcome::{Calibration, Cost, Ending, Point};
use crate::error;
use crate::report::html::Run;
use crate::report::html::axis::{Axis, short};
use crate::report::html::chart::{Chart, Estimate, Legend, Symbol};
use crate::report::html::common::{HtmlTable, Prose, truncated};
use crate::report::html::page::Page;
use crate::report::html::verdict::Banner;
use crate::report::prose::Names;
use crate::report::table::{Table, or_blank};
use crate::report::terminal::{describe_rule, signed};
use crate::report::title::{Title, custom_name};
use crate::stats::Verdict;
use crate::stats::elo::RATINGS;
use crate::store::{self, CALIBRATION_JSON, Folder, Manifest};
use crate::text::number::{counted, grouped};

#[derive(Template)]
#[template(path = "calibration.html")]
struct Search {
    curve: Option<Chart>,
    legend: Legend,
    rungs: HtmlTable,
    capacity: String,
    rounds: String,
    progress: Option<Chart>,
    costs: HtmlTable,
    is_confirmed: bool,
}

/// Writes the page of a run, led by the calibration that it confirms, if it confirms one.
pub fn write_page(folder: &Folder, run: &Run) -> error::Result<()> {
    match stored(folder.path()) {
        Ok(Some(search)) if search.confirmation_id.as_ref() == Some(&run.manifest.id) => {
            confirmed(&search, &Run { summary: &search.rate(run.summary), ..*run }).write(folder)
        }
        other => {
            let mut page = run.page();
            page.banner.warnings.extend(other.err());
            page.write(folder)
        }
    }
}

/// The summary of the run in `folder`, with the ratings of the calibration that it confirms, if any.
pub fn rated(folder: &Path, summary: Summary) -> Summary {
    let id = Manifest::read(folder).ok().map(|manifest| manifest.id);
    let search =
        stored(folder).ok().flatten().filter(|it| id.is_some() && it.confirmation_id == id);
    search.map(|search| search.rate(&summary)).unwrap_or(summary)
}

/// Writes the page of a calibration that ended without a confirmation.
pub fn write_unconfirmed(folder: &Folder, calibration: &Calibration) -> error::Result<()> {
    unconfirmed(calibration).write(folder)
}

/// The folder's calibration, if it has one. Damage to it is only a warning, as the run's own
/// results do not depend on it.
fn stored(folder: &Path) -> Result<Option<Calibration>, (String, Prose)> {
    let path = folder.join(CALIBRATION_JSON);
    if !path.exists() {
        return Ok(None);
    }
    let help = "the same `rungs calibrate` command writes it again";
    let mut calibration: Calibration =
        store::read_json(&path, "calibration", help).map_err(|error| {
            let why = error.message().replace(&path.display().to_string(), CALIBRATION_JSON);
            let why = truncated(&why, 200);
            let advice = error.advice().map_or(String::new(), |advice| format!("; {advice}"));
            let message = format!("The calibration is not shown: {why}{advice}.");
            ("calibration-damaged".to_owned(), Prose::new(&Names::default(), &message))
        })?;
    // An edited file may hold any number, so clamp the ratings before drawing them.
    let Calibration { curve, rungs, rounds, predicted_error, .. } = &mut calibration;
    let points = curve.iter_mut().chain(rungs).flat_map(|point| [&mut point.elo, &mut point.error]);
    let errors = rounds.iter_mut().map(|round| &mut round.predicted_error);
    for elo in points.chain(errors).chain([predicted_error]) {
        *elo = elo.clamp(*RATINGS.start(), *RATINGS.end());
    }
    Ok(Some(calibration))
}

/// The page of a search whose rungs were not worth confirming.
fn unconfirmed(calibration: &Calibration) -> Page {
    let (tone, line) = match calibration.outcome {
        Ending::Placed => ("inconclusive", "NO VERDICT: the rungs are not confirmed yet."),
        Ending::SearchBudgetSpent => (
            "inconclusive",
            "INCONCLUSIVE: the search reached its limit on \
            games or nodes.",
        ),
        Ending::OpeningsSpent => ("inconclusive", "INCONCLUSIVE: the search ran out of openings."),
        _ => ("fail", "FAIL: the goal cannot be met."),
    };
    let mut banner = Banner::new(tone, line);
    explain(&mut banner, calibration);
    Page {
        title: title(calibration),
        facts: facts(calibration),
        banner,
        sections: vec![Search::new(calibration, None).to_string()],
        folded: Vec::new(),
        needs_script: false,
        footer: format!("Played by rungs {}.", env!("CARGO_PKG_VERSION")),
    }
}

/// The page of the run that confirms a search, with the search ahead of the run's statistics.
fn confirmed<'a>(calibration: &Calibration, run: &Run<'a>) -> Page {
    let efforts = run.tallies.iter().flat_map(|tally| &tally.effort);
    let cost = Cost {
        games: run.tallies.iter().map(|tally| tally.games_played()).sum(),
        nodes: efforts.filter_map(|effort| effort.nodes).fold(0, u64::saturating_add),
    };
    let mut page = run.page();
    explain(&mut page.banner, calibration);
    if run.summary.verdict == Some(Verdict::Pass) {
        page.banner.sentence = format!("{}.", finding(calibration));
    }
    page.folded.insert(0, Search::new(calibration, Some(cost)).to_string());
    Page { title: title(calibration), facts: facts(calibration), ..page }
}

fn explain(banner: &mut Banner, calibration: &Calibration) {
    let prose = |message| Prose::new(&Names::default(), message);
    banner.details.insert(0, prose(&calibration.explanation));
    let notes = calibration.notes.iter().map(|note| (note.code.clone(), prose(&note.message)));
    banner.warnings.extend(notes);
}

fn title(Calibration { name, game, .. }: &Calibration) -> Title {
    Title { kind: "Calibration", subject: custom_name(name).unwrap_or(game).to_owned() }
}

fn facts(Calibration { game, goal, dial, seed, .. }: &Calibration) -> Vec<String> {
    vec![game.clone(), goal.clone(), format!("by {dial}"), format!("seed {seed}")]
}

impl Search {
    fn new(calibration: &Calibration, confirmation: Option<Cost>) -> Self {
        let Calibration { rungs, rounds, bar, .. } = calibration;
        let cost = |(name, cost): (&str, Option<Cost>)| {
            let Cost { games, nodes } = cost?;
            Some([name.to_owned(), grouped(games), or_blank((nodes > 0).then(|| grouped(nodes)))])
        };
        let costs = [("Search", Some(calibration.search)), ("Confirmation", confirmation)];
        Self {
            curve: curve(calibration),
            legend: Legend::new([
                (Symbol::Line, "Estimated Elo"),
                (Symbol::Band, "95% interval"),
                (Symbol::Ring, "Setting that played games"),
                (Symbol::Dot, "Chosen rung"),
            ]),
            rungs: HtmlTable(rung_table(if confirmation.is_some() { &[] } else { rungs })),
            capacity: calibration.capacity.map_or(String::new(), |capacity| {
                format!(
                    "Between the weakest and the strongest setting there is room for about {}, \
                     each scoring {} against the one \
                     below.",
                    counted(capacity as u64, "rung"),
                    describe_rule(bar),
                )
            }),
            rounds: format!(
                "After {}, the rungs were expected to miss the goal by {:.0} Elo (root mean \
                 square).",
                counted(rounds.len() as u64, "round"),
                calibration.predicted_error,
            ),
            progress: progress(calibration),
            costs: HtmlTable(Table::new(
                &["Cost", "Games", "Nodes"],
                costs.into_iter().filter_map(cost),
            )),
            is_confirmed: confirmation.is_some(),
        }
    }
}

fn measured(point: &Point) -> Estimate {
    Estimate { x: point.position, y: point.elo, error: point.error }
}

/// Formats a rating without a plus sign, since anchored ratings are absolute.
fn plain(elo: f64) -> String {
    signed(elo).replace('+', "")
}

fn curve(Calibration { curve, rungs, dial, .. }: &Calibration) -> Option<Chart> {
    let nearest = |quarter: u8| {
        let distance = |point: &Point| (point.position - f64::from(quarter) / 4.0).abs();
        curve.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)))
    };
    // Several dials move at once, and the axis has room for the values of only the first.
    let has_several = curve.iter().any(|point| !point.settings.is_empty());
    let mark = |point: &Point| match point.random_moves {
        share if share > 0.0 && !has_several => (point.position, format!("{:.0}%", 100.0 * share)),
        _ => (point.position, short(point.budget.as_f64().unwrap_or_default())),
    };
    let mut marks: Vec<(f64, String)> =
        (0..=4).map(|at| nearest(at).map(mark)).collect::<Option<_>>()?;
    marks.dedup();
    let is_random = curve.iter().any(|point| point.random_moves > 0.0);
    let title = match dial.split_once(", ").or(dial.split_once(" and ")).filter(|_| has_several) {
        Some((first, others)) => format!("{first} (with {others})"),
        None if is_random => format!("Random moves (%), then {dial}"),
        None => dial.clone(),
    };
    let points: Vec<Estimate> = curve.iter().map(measured).collect();
    let mut chart = Chart::new(
        format!(
            "Elo against {dial}, with the rungs marked. The list that follows has the figures."
        ),
        Axis::labelled(&title, marks),
        Axis::padded("Elo", points.iter().flat_map(|point| point.ends()), 1.0, plain),
    );
    chart.curve(&points);
    let tooltip = |point: &Point| {
        format!("{}: {} Elo, {}", point.label, point.rating(), counted(point.games, "game"))
    };
    for point in curve.iter().filter(|point| point.games > 0) {
        chart.ring(measured(point), tooltip(point));
    }
    for (rung, number) in rungs.iter().zip(1..) {
        chart.dot(
            Estimate { error: 0.0, ..measured(rung) },
            &format!("rung {number}"),
            tooltip(rung),
        );
    }
    Some(chart)
}

fn progress(Calibration { rounds, .. }: &Calibration) -> Option<Chart> {
    let points = || rounds.iter().map(|round| (round.cost.games as f64, round.predicted_error));
    if rounds.len() < 2 {
        return None;
    }
    let title = "Predicted error in Elo";
    let mut chart = Chart::new(
        format!("{title} after each round"),
        Axis::linear("Games", points().map(|(games, _)| games).chain([0.0]), 2.0, short),
        Axis::linear(title, points().map(|(_, error)| 1.1 * error).chain([0.0]), 1.0, short),
    );
    chart.line(points());
    for (((x, y), round), number) in points().zip(rounds).zip(1..) {
        let tooltip =
            format!("Round {number}: {y:.0} Elo after {}", counted(round.cost.games, "game"));
        chart.dot(Estimate { x, y, error: 0.0 }, "", tooltip);
    }
    Some(chart)
}
