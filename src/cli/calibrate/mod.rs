//! `rungs calibrate`: its flags, and what it prints when it has ended.

mod progress;

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use self::progress::CalibrationProgress;
use super::check::margin;
use super::progress::Progress;
use super::rate::{FitProgress, parse_columns};
use super::report::CiFiles;
use super::run_args::RunArgs;
use super::{ForfeitLimit, Output, Status, console, count, report};
use crate::analysis::Summary;
use crate::calibrate::outcome::Calibration;
use crate::calibrate::{
    CalibrateOptions, CalibrationRequest, FinishedCalibration, MAX_RUNGS, TOLERANCE, TOLERANCES,
    finding, retuning_tolerance,
};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::people::rate_for_calibration;
use crate::rate;
use crate::report::ci::Results;
use crate::run::Event;
use crate::spec::flags::Flags;
use crate::spec::{Baselines, Ladder};
use crate::stats::Verdict;
use crate::stats::elo::RATINGS;
use crate::stats::lock::DEFAULT_MARGIN;
use crate::text::number::ShareRange;
use crate::text::wrap;

/// Find the settings that make an even ladder, write it, and confirm it on fresh seeds
#[derive(Args)]
#[command(after_help = "Examples:
  rungs calibrate ladders/xiangqi.toml --rungs 6 --write six.toml
  rungs calibrate ladders/xiangqi.toml --random-moves 0.5 --tolerance 40 --write as-many-as-fit.toml
  rungs calibrate ladders/gomoku.toml --rungs 4 --prove-even 80 --write proved.toml
  rungs calibrate ladders/stockfish.toml --elo 0,200,450,700 --write targets.toml
  rungs calibrate new.toml --like old.toml --write tuned.toml")]
#[command(mut_arg("shard", |flag| flag.hide(true)), mut_arg("until", |flag| flag.hide(true)))]
pub struct Arguments {
    /// A ladder file; the search goes from its lowest rung to its highest, through the others
    file: PathBuf,
    /// The ladder file to write
    #[arg(long, value_name = "NEW")]
    write: PathBuf,
    /// Overwrite that file even if it was edited or was not written by calibrating this ladder
    #[arg(long)]
    force: bool,
    /// How many evenly spaced rungs to place [default: as many as clear the bar]
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u8).range(2..=MAX_RUNGS as i64))]
    rungs: Option<u8>,
    /// Place rungs at these ratings instead; the file's lowest rung is rated 0 unless rungs have an
    /// `anchor`, and several anchors give the scale between them
    #[arg(long, value_name = "A,B,...", conflicts_with = "rungs", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true, value_parser = parse_rating)]
    elo: Vec<f64>,
    /// Name each rung by its rating in --elo
    #[arg(long, requires = "elo", alias = "name-by-rating")]
    name_by_elo: bool,
    /// Retune instead: make a rung that is even with each level of this older ladder file, with its
    /// name and weight
    #[arg(long, value_name = "OLD", conflicts_with_all = ["rungs", "elo", "people", "prove_even"])]
    like: Option<PathBuf>,
    /// Change these keys in each level of --like, as in cmd=./old or option.build=old
    #[arg(long, value_name = "KEY=VALUE", num_args = 1.., requires = "like")]
    baseline: Vec<String>,
    /// The margin of the lock that confirms --like [default: 50]
    #[arg(long, value_name = "ELO", value_parser = margin, requires = "like")]
    #[arg(allow_negative_numbers = true)]
    within: Option<f64>,
    /// Space the rungs evenly for people, by these games of theirs against the file's rungs
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// The CSV columns of --people, by heading or by number from 1 [default: found from the header]
    #[arg(long, value_name = "FIRST,SECOND,RESULT", value_parser = parse_columns, requires = "people")]
    columns: Option<[String; 3]>,
    /// The one setting to vary, such as nodes or option.NAME [default: all numbers that differ
    /// between neighbouring rungs, together]
    #[arg(long, value_name = "KEY")]
    dial: Option<String>,
    /// Also search below the lowest rung, by making up to this share of its moves random
    #[arg(long, value_name = "SHARE", value_parser = |text: &str| ShareRange(0.0, 1.0).parse(text))]
    random_moves: Option<f64>,
    /// Search until the predicted error is this small; halving it takes four times the games
    /// [default: 20, or two fifths of --within]
    #[arg(long, value_name = "ELO", value_parser = parse_tolerance)]
    tolerance: Option<f64>,
    /// Prove that each step is within this many Elo of the designed one, with a bar and a ceiling
    /// around it; 60 takes about 1,000 games a step
    #[arg(long, value_name = "ELO", conflicts_with = "elo")]
    prove_even: Option<f64>,
    /// Stop the search after this many games; run again with a larger limit to continue it
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    /// Stop the search after about this many nodes
    #[arg(long, value_name = "N", value_parser = count)]
    max_nodes: Option<u64>,
    #[command(flatten)]
    forfeits: ForfeitLimit,
    #[command(flatten)]
    run_args: RunArgs,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    arguments.ci.around(|| {
        let request = request(&arguments, catalog, output)?;
        let progress = CalibrationProgress::new(output, request.tolerance);
        let runner = arguments.run_args.unsharded_runner()?;
        let finished = request.run(&runner, &|event| progress.observe(event))?;
        progress.run.clear();

        let status = match &finished.confirmation {
            Some(run) => {
                present_confirmed(&finished, &run.summary, &request, &progress.run, output)?;
                let summary = finished.calibration.rate(&run.summary);
                arguments.ci.write_results(&Results::new(&summary, &run.folder))?;
                report::status(&summary)
            }
            None => present_unconfirmed(&finished, &request, &arguments.ci, output)?,
        };
        let folder = finished.folder.display();
        output.note(format!("curve.csv, calibration.json and report.html are in {folder}"));
        Ok(status)
    })
}

fn request(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<CalibrationRequest> {
    if arguments.elo.len() == 1 || arguments.elo.len() > MAX_RUNGS {
        let message = format!("--elo takes from 2 to {MAX_RUNGS} ratings, one for each rung");
        let help = "write them with commas and no spaces, as in --elo 0,200,450";
        return Err(Error::input(message).help(help));
    }
    let options = CalibrateOptions {
        rungs: arguments.rungs.map(usize::from),
        elo: arguments.elo.clone(),
        name_by_elo: arguments.name_by_elo,
        like: arguments.like.clone(),
        within: arguments.within.unwrap_or(DEFAULT_MARGIN),
        people: ratings_for_people(arguments, catalog, output)?,
        dial: arguments.dial.clone(),
        seed: arguments.run_args.seed,
        max_forfeits: arguments.forfeits.max_forfeits,
        random_moves: arguments.random_moves,
        tolerance: arguments
            .tolerance
            .or(arguments.within.map(retuning_tolerance))
            .unwrap_or(TOLERANCE),
        prove_even: arguments.prove_even,
        max_games: arguments.max_games,
        max_nodes: arguments.max_nodes,
        force: arguments.force,
    };

    let mut flags = Flags::default();
    let changes = flags.read_words("--baseline", &arguments.baseline);
    flags.read(|_| Ok(()))?;
    let baselines =
        Baselines { old: None, changes: &changes, in_changes: &|error| flags.locate(error) };
    CalibrationRequest::new(&arguments.file, &arguments.write, &options, &baselines, catalog)
}

/// The names of the file's rungs with their ratings against people. Empty without `--people`.
fn ratings_for_people(
    arguments: &Arguments,
    catalog: &Catalog,
    output: Output,
) -> Result<Vec<(String, f64)>> {
    let Some(file) = &arguments.people else { return Ok(Vec::new()) };
    let spec = Ladder::load_with(&arguments.file, catalog)?.spec;
    let names: Vec<String> = spec.players.iter().map(|player| player.name.clone()).collect();
    let input = rate::Input {
        files: std::slice::from_ref(file),
        anchors: &[],
        columns: arguments.columns.as_ref(),
    };
    let progress = FitProgress::new(output);
    let report = rate_for_calibration(&input, &names, Some(&spec), &|| progress.count_pass())?;

    output.note(format!("{}\n", report.table()));
    for warning in &report.warnings {
        console::warning(warning);
    }
    let levels = report.levels.into_iter();
    Ok(levels.filter_map(|level| Some((level.name, level.for_people?.rating.elo))).collect())
}

/// Prints the calibration, followed by the confirmation with this `summary`.
fn present_confirmed(
    finished: &FinishedCalibration,
    summary: &Summary,
    request: &CalibrationRequest,
    progress: &Progress,
    output: Output,
) -> Result<()> {
    let text = describe_confirmation(&finished.calibration, summary, request);
    print(finished, json!(summary), &text, output)?;

    for warning in &summary.warnings {
        progress.observe(Event::Warning(warning));
    }
    if summary.verdict == Some(Verdict::Inconclusive) {
        let old = request.source.path.display();
        let table = if summary.is_ladder() { "[bar]" } else { "[sprt]" };
        output.note(format!(
            "The confirmation's `max_games` comes from {table} in {old}: raise it there."
        ));
    }
    Ok(())
}

/// Prints a calibration that has no confirmation, writes the files for CI, and returns the status.
fn present_unconfirmed(
    finished: &FinishedCalibration,
    request: &CalibrationRequest,
    ci: &CiFiles,
    output: Output,
) -> Result<Status> {
    let Calibration { outcome, explanation, .. } = &finished.calibration;
    let verdict = if outcome.is_unmet() { Verdict::Fail } else { Verdict::Inconclusive };
    let new = request.write.display();
    let headline = if !outcome.is_unmet() {
        format!("INCONCLUSIVE: {new} is not calibrated yet.")
    } else if request.write.exists() {
        format!("FAIL: the goal cannot be met. {new} is left as it was before.")
    } else {
        format!("FAIL: the goal cannot be met, so {new} was not written.")
    };
    let empty_summary =
        json!({ "format": 1, "verdict": verdict, "players": [], "pairings": [], "warnings": [] });
    print(finished, empty_summary, &headline, output)?;

    if outcome.is_unmet() {
        ci.write_failure(explanation)?;
    } else {
        ci.write_no_results(explanation)?;
    }
    Ok(verdict.into())
}

/// Prints the calibration and then the `ending` or, for `--json`, the `summary` with the calibration
/// added to it.
fn print(
    finished: &FinishedCalibration,
    mut summary: Value,
    ending: &str,
    output: Output,
) -> Result<()> {
    let FinishedCalibration { calibration, folder, .. } = finished;
    summary["folder"] = json!(folder.display().to_string());
    summary["calibration"] = json!(calibration);
    output.note("");
    output.print(&summary, format_args!("{calibration}\n\n{ending}"))
}

/// The confirmation's results, and what they do and do not show.
fn describe_confirmation(
    calibration: &Calibration,
    summary: &Summary,
    request: &CalibrationRequest,
) -> String {
    let what_it_tests = if let Some(proof) = calibration.proof {
        proof.announcement()
    } else if calibration.retuning.is_some() {
        "It locks each level to its old self, and does not test the bar.".to_owned()
    } else if request.checks_targets() {
        "It tests the bar, and looks for a missed target.".to_owned()
    } else if request.could_prove_even() {
        "It tests only the bar. --prove-even tests the spacing too.".to_owned()
    } else {
        "It tests only the bar.".to_owned()
    };
    let ladder = request.write.display();
    let introduction =
        wrap(&format!("The confirmation runs {ladder} on fresh seeds. {what_it_tests}"));

    let mut text = format!("{introduction}\n\n{}", calibration.rate(summary));
    if calibration.proof.is_some() && summary.verdict == Some(Verdict::Pass) {
        text += "\n";
        text += &wrap(&format!("PROVED: {}.", finding(calibration)));
    }
    text
}

fn parse_rating(text: &str) -> Result<f64, &'static str> {
    match text.trim().parse() {
        Ok(elo) if RATINGS.contains(&elo) => Ok(elo),
        _ => Err("give ratings with commas between, as in 0,200,450"),
    }
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(elo) if TOLERANCES.contains(&elo) => Ok(elo),
        _ => Err("give a number of Elo from 1 to 1000"),
    }
}
