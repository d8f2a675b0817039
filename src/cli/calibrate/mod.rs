//! `rungs calibrate`.

mod watcher;

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use self::watcher::Watcher;
use super::progress::Progress;
use super::report::CiFiles;
use super::running::Running;
use super::{ForfeitLimit, Output, Status, count, report};
use crate::analysis::Summary;
use crate::calibrate::{Allowance, Calibrated, Goal, Order, TOLERANCE};
use crate::commands::Event;
use crate::commands::drift::history_warnings_of;
use crate::error::{Error, Result};
use crate::play::Catalog;
use crate::report::ci::Results;
use crate::spec::calibration::{Choices, Source};
use crate::stats::Verdict;
use crate::stats::elo::RATINGS;
use crate::text::number::ShareRange;

/// The most rungs that a calibration places.
const MAX_RUNGS: usize = 100;

/// Find the budgets that make an even ladder, write it, and confirm it on fresh seeds
#[derive(Args)]
#[command(after_help = "Examples:
  rungs calibrate ladders/xiangqi.toml --rungs 6 --write six.toml
  rungs calibrate ladders/xiangqi.toml --random-moves 0.5 --tolerance 40 --write as-many-as-fit.toml
  rungs calibrate ladders/stockfish.toml --elo 0,200,450,700 --write targets.toml")]
#[command(mut_arg("shard", |flag| flag.hide(true)), mut_arg("until", |flag| flag.hide(true)))]
pub struct Arguments {
    /// A ladder file; its lowest and its highest rung are the range to search
    file: PathBuf,
    /// The ladder file to write
    #[arg(long, value_name = "NEW")]
    write: PathBuf,
    /// Replace that file even if it was edited, or no calibration of this ladder wrote it
    #[arg(long)]
    force: bool,
    /// How many evenly spaced rungs to place [default: as many as clear the bar]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(2..=MAX_RUNGS as i64))]
    rungs: Option<u8>,
    /// Place rungs at these ratings instead, the lowest rung's being 0 unless a rung has an
    /// `anchor`
    #[arg(long, value_name = "A,B,...", conflicts_with = "rungs", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true, value_parser = rating)]
    elo: Vec<f64>,
    /// What to turn: nodes, depth, movetime or option.NAME [default: what the two ends differ in]
    #[arg(long, value_name = "KEY")]
    dial: Option<String>,
    /// Reach below the lowest rung, by making up to this share of its moves random
    #[arg(long, value_name = "SHARE", value_parser = |text: &str| ShareRange(0.0, 1.0).parse(text))]
    random_moves: Option<f64>,
    /// Search until the predicted error is this small; half of it costs four times the games
    #[arg(long, value_name = "ELO", default_value_t = TOLERANCE, value_parser = tolerance)]
    tolerance: f64,
    /// The search's allowance in games; a larger one goes on from where this ran out
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    /// The search's allowance in nodes
    #[arg(long, value_name = "N", value_parser = count)]
    max_nodes: Option<u64>,
    #[command(flatten)]
    forfeits: ForfeitLimit,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    arguments.ci.around(|| {
        let order = order(&arguments, catalog)?;
        let watcher = Watcher::new(output, order.tolerance);
        let calibrated = order
            .carry_out(&arguments.running.options()?, catalog, &|stage| watcher.observe(stage))?;
        watcher.progress.clear();
        let status = present(&calibrated, &order, &watcher.progress, output)?;
        match &calibrated.confirmation {
            Some(run) => arguments.ci.write_results(&Results {
                summary: &run.summary,
                drift: None,
                folder: &run.folder,
                history: history_warnings_of(&run.folder),
            })?,
            None if !calibrated.calibration.outcome.is_unmet() => {
                arguments.ci.write_no_results(&calibrated.calibration.explanation)?
            }
            None => arguments.ci.write_failure(&calibrated.calibration.explanation)?,
        }
        Ok(status)
    })
}

fn order(arguments: &Arguments, catalog: &Catalog) -> Result<Order> {
    let Arguments { rungs, random_moves, tolerance, force, .. } = *arguments;
    let goal = match arguments.elo.len() {
        0 => rungs.map_or(Goal::Most, |rungs| Goal::Even(rungs.into())),
        2..=MAX_RUNGS => Goal::Targets(arguments.elo.clone()),
        _ => {
            let error = Error::input(format!(
                "--elo takes from 2 to {MAX_RUNGS} ratings, one for each rung"
            ));
            return Err(error.help("write them with commas and no spaces, as in --elo 0,200,450"));
        }
    };
    let (seed, has_targets) = (arguments.running.seed, matches!(goal, Goal::Targets(_)));
    let (dial, max_forfeits) = (arguments.dial.clone(), arguments.forfeits.max_forfeits);
    let choices = Choices { dial, random_moves, seed, max_forfeits, has_targets };
    let source = Source::load(&arguments.file, &choices, catalog)?;
    let allowance = Allowance { games: arguments.max_games, nodes: arguments.max_nodes };
    Ok(Order { source, goal, tolerance, allowance, write: arguments.write.clone(), force })
}

fn present(
    calibrated: &Calibrated,
    order: &Order,
    progress: &Progress,
    output: Output,
) -> Result<Status> {
    let Calibrated { calibration, confirmation, folder } = calibrated;
    let new = order.write.display();
    let is_unmet = calibration.outcome.is_unmet();
    let unconfirmed = if is_unmet { Verdict::Fail } else { Verdict::Inconclusive };
    let (mut json, last) = match confirmation {
        Some(run) => (
            json!(run.summary),
            format!("{}\n\n{}", introduce(&run.summary, &order.write), run.summary),
        ),
        None => (
            json!({ "format": 1, "verdict": unconfirmed, "players": [], "pairings": [], "warnings": [] }),
            if !is_unmet {
                format!("INCONCLUSIVE: {new} is not calibrated yet.")
            } else if order.write.exists() {
                format!("FAIL: the goal cannot be met. {new} is left as it was before.")
            } else {
                format!("FAIL: the goal cannot be met, so {new} was not written.")
            },
        ),
    };
    json["calibration"] = json!(calibration);
    output.note("");
    output.print(&json, format_args!("{calibration}\n\n{last}"))?;
    let warnings = confirmation.iter().flat_map(|run| &run.summary.warnings);
    warnings.for_each(|warning| progress.observe(Event::Warning(warning)));
    if confirmation.as_ref().is_some_and(|run| run.summary.verdict == Some(Verdict::Inconclusive)) {
        let old = order.source.path.display();
        output.note(format!(
            "The confirmation's `max_games` comes from the bar in {old}: raise it there."
        ));
    }
    output.note(format!("curve.csv, calibration.json and report.html are in {}", folder.display()));
    Ok(confirmation.as_ref().map_or(unconfirmed.into(), |run| report::status(&run.summary)))
}

/// What leads from the numbered rungs to the confirmation, which calls them by name.
fn introduce(confirmation: &Summary, ladder: &Path) -> String {
    let names: Vec<&str> = confirmation.players.iter().map(|rung| rung.name.as_str()).collect();
    format!(
        "In {}, the rungs are called: {}.\nIts confirmation, on fresh seeds, tests the bar alone, \
         and stops too early to\nmeasure the spacing.",
        ladder.display(),
        names.join(", "),
    )
}

fn rating(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|elo| RATINGS.contains(elo))
        .ok_or("give ratings with commas between, as in 0,200,450")
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|elo| (1.0..=1000.0).contains(elo))
        .ok_or("give a number of Elo from 1 to 1000")
}
