//! A calibration: the measured curve, the rungs that were placed on it, and what the search cost.

use askama::Template;

use super::Run;
use super::axis::{Axis, short};
use super::chart::{Chart, Measured};
use super::page::Page;
use super::verdict::Banner;
use super::words::{Prose, clipped};
use crate::analysis::calibration::{Calibration, Cost, Ending, Point};
use crate::report::CALIBRATION_JSON;
use crate::report::terminal::{demand, signed};
use crate::stats::elo::{self, RATINGS};
use crate::store::Folder;
use crate::text::file;
use crate::text::number::{counted, grouped, percent};

const KIND: &str = "Calibration";

#[derive(Template)]
#[template(path = "calibration.html")]
struct Search<'a> {
    curve: Option<Chart>,
    /// Each rung's setting, its rating, and its step and its score over the one below.
    rungs: Vec<(&'a str, [String; 3])>,
    capacity: String,
    rounds: String,
    progress: Option<Chart>,
    costs: Vec<(&'static str, [String; 2])>,
    is_confirmed: bool,
}

/// The folder's calibration, if it has one. Damage to it is only a warning, as the run's own
/// results do not depend on it.
pub fn stored(folder: &Folder) -> Result<Option<Calibration>, (String, Prose)> {
    let path = folder.path().join(CALIBRATION_JSON);
    let read = || {
        let text =
            file::read(&path, file::SETTINGS_MIB).map_err(|_| "it cannot be read".to_owned())?;
        serde_json::from_str(&text).map_err(|cause| clipped(&cause.to_string(), 200))
    };
    path.exists().then(read).transpose().map_err(|why| {
        let message = format!(
            "The search is not shown, because {CALIBRATION_JSON} is damaged: {why}. The same \
             `rungs calibrate` command writes it again."
        );
        ("calibration-damaged".to_owned(), Prose(message))
    })
}

/// The page of a search whose rungs were not worth confirming.
pub fn alone(calibration: &Calibration) -> Page<'_> {
    let (tone, line) = match calibration.outcome {
        Ending::Placed => ("inconclusive", "NO VERDICT: the rungs are not confirmed yet."),
        Ending::AllowanceSpent => ("inconclusive", "INCONCLUSIVE: the search spent its allowance."),
        Ending::OpeningsSpent => ("inconclusive", "INCONCLUSIVE: the search ran out of openings."),
        _ => ("fail", "FAIL: the goal cannot be met."),
    };
    let mut banner = Banner::new(tone, line, &[]);
    explain(&mut banner, calibration);
    Page {
        kind: KIND,
        name: &calibration.name,
        facts: facts(calibration),
        banner,
        sections: vec![Search::new(calibration, None).to_string()],
        needs_script: false,
        release: env!("CARGO_PKG_VERSION"),
    }
}

/// The page of the run that confirms a search, with the search ahead of the run's own sections.
pub fn confirmed<'a>(calibration: &'a Calibration, run: &Run<'a>) -> Page<'a> {
    let efforts = run.tallies.iter().flat_map(|tally| &tally.effort);
    let cost = Cost {
        games: run.tallies.iter().map(|tally| 2 * tally.played).sum(),
        nodes: efforts.filter_map(|effort| effort.nodes).fold(0, u64::saturating_add),
    };
    let mut page = run.page();
    explain(&mut page.banner, calibration);
    page.sections.insert(0, Search::new(calibration, Some(cost)).to_string());
    Page { kind: KIND, facts: facts(calibration), ..page }
}

fn explain(banner: &mut Banner, calibration: &Calibration) {
    banner.details.insert(0, Prose(calibration.explanation.clone()));
    let notes =
        calibration.notes.iter().map(|note| (note.code.clone(), Prose(note.message.clone())));
    banner.warnings.extend(notes);
}

fn facts(Calibration { game, goal, dial, seed, .. }: &Calibration) -> Vec<String> {
    vec![game.clone(), goal.clone(), format!("by {dial}"), format!("seed {seed}")]
}

impl<'a> Search<'a> {
    fn new(calibration: &'a Calibration, confirmation: Option<Cost>) -> Self {
        let Calibration { rungs, rounds, bar, .. } = calibration;
        let row = |(at, rung): (usize, &'a Point)| {
            let step = at.checked_sub(1).map(|below| measured(rung).y - measured(&rungs[below]).y);
            let [step, score] = step.map_or_else(
                || ["–", "–"].map(String::from),
                |step| [signed(step), percent(elo::to_score(step))],
            );
            (rung.label.as_str(), [rating(rung), step, score])
        };
        let cost = |cost: Cost| {
            [grouped(cost.games), if cost.nodes > 0 { grouped(cost.nodes) } else { "–".to_owned() }]
        };
        let costs = [("Search", Some(calibration.search)), ("Confirmation", confirmation)];
        Self {
            curve: curve(calibration),
            rungs: rungs.iter().enumerate().map(row).collect(),
            capacity: calibration.capacity.map_or(String::new(), |capacity| {
                format!(
                    "Between its ends there is room for about {}, each scoring {} against the one \
                 below.",
                    counted(capacity as u64, "rung"),
                    demand(bar),
                )
            }),
            rounds: format!(
                "After {}, the rungs were expected to be {:.0} Elo from the goal, as a root mean \
                 square.",
                counted(rounds.len() as u64, "round"),
                sane(calibration.predicted_error),
            ),
            progress: progress(calibration),
            costs: costs
                .into_iter()
                .filter_map(|(name, spent)| Some((name, cost(spent?))))
                .collect(),
            is_confirmed: confirmation.is_some(),
        }
    }
}

/// The figures come from a file, which may hold any number.
fn sane(elo: f64) -> f64 {
    elo.clamp(*RATINGS.start(), *RATINGS.end())
}

fn measured(point: &Point) -> Measured {
    Measured { x: point.position, y: sane(point.elo), error: sane(point.error) }
}

/// With no plus sign, since an anchor may make a rating more than a difference.
fn plain(elo: f64) -> String {
    signed(elo).replace('+', "")
}

fn rating(point: &Point) -> String {
    match measured(point) {
        Measured { y, error: ..0.5, .. } => plain(y),
        Measured { y, error, .. } => format!("{} ± {error:.0}", plain(y)),
    }
}

fn curve(Calibration { curve, rungs, dial, .. }: &Calibration) -> Option<Chart> {
    let nearest = |quarter: u8| {
        let distance = |point: &Point| (point.position - f64::from(quarter) / 4.0).abs();
        curve.iter().min_by(|one, other| distance(one).total_cmp(&distance(other)))
    };
    let mark = |point: &Point| match point.random_moves {
        0.0 => (point.position, short(point.budget.as_f64().unwrap_or_default())),
        share => (point.position, format!("{:.0}%", 100.0 * share)),
    };
    let mut marks: Vec<(f64, String)> =
        (0..=4).map(|at| nearest(at).map(mark)).collect::<Option<_>>()?;
    marks.dedup();
    let is_random = curve.iter().any(|point| point.random_moves > 0.0);
    let title = if is_random { format!("Random moves (%), then {dial}") } else { dial.clone() };
    let points: Vec<Measured> = curve.iter().map(measured).collect();
    let mut chart = Chart::new(
        format!(
            "Elo against {dial}, with the rungs marked. The list that follows has the figures."
        ),
        Axis::labelled(&title, marks),
        Axis::roomy("Elo", points.iter().flat_map(|point| point.ends()), 1.0, plain),
    );
    chart.curve(&points);
    let tip = |point: &Point| {
        format!("{}: {} Elo, {}", point.label, rating(point), counted(point.games, "game"))
    };
    for point in curve.iter().filter(|point| point.games > 0) {
        chart.speck(measured(point), tip(point));
    }
    for (rung, number) in rungs.iter().zip(1..) {
        chart.dot(Measured { error: 0.0, ..measured(rung) }, &format!("rung {number}"), tip(rung));
    }
    Some(chart)
}

fn progress(Calibration { rounds, .. }: &Calibration) -> Option<Chart> {
    let points =
        || rounds.iter().map(|round| (round.cost.games as f64, sane(round.predicted_error)));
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
        let tip = format!("Round {number}: {y:.0} Elo after {}", counted(round.cost.games, "game"));
        chart.dot(Measured { x, y, error: 0.0 }, "", tip);
    }
    Some(chart)
}
