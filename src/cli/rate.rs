//! `rungs rate`: ratings from files of games.

use std::cell::Cell;
use std::fmt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args};
use serde::Serialize;

use super::extra_file::{self, check_may_replace};
use super::{Output, Status, console};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::people::{self, LevelReport, MarkedMoves};
use crate::rate::{Input, Ranking};
use crate::spec::Ladder;
use crate::stats::elo::RATINGS;

/// How long a fit runs before its first line of progress.
const FIRST_PROGRESS: Duration = Duration::from_secs(2);

/// Rate the players of games in CSV, PGN or SGF files
#[derive(Args)]
#[command(after_help = "Examples:
  rungs rate results/reference/xiangqi-engines/games.csv
  rungs rate week1.pgn week2.pgn --anchor \"Stockfish 15=3500\"
  rungs rate club.csv --columns host,guest,points
  rungs rate people.csv --ladder levels.toml --html people.html --offers offers.csv")]
#[command(group(ArgGroup::new("of_levels").args(["ladder", "levels"])))]
pub struct Arguments {
    /// A PGN or SGF file, a CSV file with two names and a result on each line, a run folder, a folder
    /// of SGF files, or - for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Fix a player's rating; may be repeated [default: the weakest is 0]
    #[arg(long, value_name = "NAME=ELO", value_parser = anchor, allow_hyphen_values = true)]
    anchor: Vec<(String, f64)>,
    /// The CSV columns to read, by heading or by number from 1 [default: found from the header]
    #[arg(long, value_name = "FIRST,SECOND,RESULT", value_parser = parse_columns)]
    columns: Option<[String; 3]>,
    /// Report how hard this ladder's rungs are for the people who played them
    #[arg(long, value_name = "FILE", help_heading = "Levels")]
    ladder: Option<PathBuf>,
    /// Report how hard the players of these names are for people; list the weakest first
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Levels")]
    levels: Vec<String>,
    /// Also write the report on the levels as a web page, with the moves that felt wrong on their
    /// boards
    #[arg(long, value_name = "FILE", requires = "of_levels", help_heading = "Levels")]
    html: Option<PathBuf>,
    /// Also write a CSV file of the level to offer each person
    #[arg(long, value_name = "FILE", requires = "of_levels", help_heading = "Levels")]
    offers: Option<PathBuf>,
    /// The chance of winning that the offered level should give
    #[arg(
        long,
        value_name = "SHARE",
        default_value = "50%",
        requires = "offers",
        help_heading = "Levels"
    )]
    #[arg(value_parser = super::share)]
    win_chance: f64,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let input = Input {
        files: &arguments.files,
        anchors: &arguments.anchor,
        columns: arguments.columns.as_ref(),
    };
    let progress = FitProgress::new(output);
    let on_pass = || progress.count_pass();

    let warnings = if arguments.ladder.is_none() && arguments.levels.is_empty() {
        let mut ranking = people::rank(&input, &on_pass)
            .or_else(|error| fail_with_marks(error, &arguments, output))?;
        let felt_wrong = MarkedMoves::read(input.files, &[], &mut ranking.warnings);
        let report = PlainReport { ranking, felt_wrong };
        output.print(&report, &report)?;
        report.ranking.warnings
    } else {
        let report = report_on_levels(&arguments, &input, catalog, &on_pass, output)?;
        output.print(&report, &report)?;
        report.warnings
    };
    for warning in &warnings {
        console::warning(warning);
    }
    Ok(Status::Pass)
}

/// What `rate` reports if no levels are named.
#[derive(Serialize)]
struct PlainReport {
    #[serde(flatten)]
    ranking: Ranking,
    #[serde(skip_serializing_if = "MarkedMoves::is_empty")]
    felt_wrong: MarkedMoves,
}

impl fmt::Display for PlainReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.ranking)?;
        if !self.felt_wrong.is_empty() {
            write!(f, "\n\n{}", self.felt_wrong)?;
            f.write_str("To see these moves on their boards, add --ladder FILE --html FILE.")?;
        }
        Ok(())
    }
}

/// Rates the levels, and writes the files that `arguments` ask for.
fn report_on_levels(
    arguments: &Arguments,
    input: &Input,
    catalog: &Catalog,
    on_pass: &dyn Fn(),
    output: Output,
) -> Result<LevelReport> {
    if let Some(file) = &arguments.html {
        check_may_replace("--html", file, "<!doctype html>")?;
    }
    if let Some(file) = &arguments.offers {
        check_may_replace("--offers", file, LevelReport::OFFERS_HEADER)?;
    }

    let ladder =
        arguments.ladder.as_ref().map(|file| Ladder::load_with(file, catalog)).transpose()?;
    let spec = ladder.as_ref().map(Ladder::spec);
    let names: Vec<String> = match spec {
        Some(spec) => spec.players.iter().map(|player| player.name.clone()).collect(),
        None => arguments.levels.iter().map(|name| name.trim().to_owned()).collect(),
    };
    let mut report = LevelReport::new(input, &names, spec, on_pass)
        .or_else(|error| fail_with_marks(error, arguments, output))?;
    report.felt_wrong = MarkedMoves::read(input.files, &names, &mut report.warnings);

    if let Some(file) = &arguments.html {
        let name = ladder.as_ref().map_or("the levels", Ladder::name);
        extra_file::write(file, |out| report.write_page(name, out))?;
    }
    if let Some(file) = &arguments.offers {
        extra_file::write(file, |out| report.write_offers(arguments.win_chance, out))?;
    }
    Ok(report)
}

/// Gives the moves that felt wrong, and then the `error` that kept the games from being rated. People
/// may have marked moves before anyone has finished a game that counts.
fn fail_with_marks<T>(error: Error, arguments: &Arguments, output: Output) -> Result<T> {
    let felt_wrong = MarkedMoves::read(&arguments.files, &[], &mut Vec::new());
    if !felt_wrong.is_empty() {
        output.note(felt_wrong.to_string().trim_end());
        if let Some(file) = &arguments.html {
            extra_file::write(file, |out| felt_wrong.write_page(error.message(), out))?;
            output.note(format!("These moves are on their boards in {}", file.display()));
        }
    }
    Err(error)
}

/// Prints a line about a long fit each time that its age has doubled.
pub struct FitProgress {
    output: Output,
    began: Instant,
    passes: Cell<u64>,
    next_line: Cell<Duration>,
}

impl FitProgress {
    pub fn new(output: Output) -> Self {
        let next_line = Cell::new(FIRST_PROGRESS);
        Self { output, began: Instant::now(), passes: Cell::new(0), next_line }
    }

    pub fn count_pass(&self) {
        let passes = self.passes.get() + 1;
        self.passes.set(passes);
        let elapsed = self.began.elapsed();
        if elapsed >= self.next_line.get() {
            self.next_line.set(2 * elapsed);
            let seconds = elapsed.as_secs();
            self.output.note(format!(
                "Fitting the levels: pass {passes} over the games, after {seconds} s"
            ));
        }
    }
}

fn anchor(text: &str) -> Result<(String, f64), String> {
    let (name, elo) = text.rsplit_once('=').ok_or("write NAME=ELO, as in beginner=800")?;
    match elo.trim().parse::<f64>() {
        // Adding zero turns -0 into 0.
        Ok(elo) if RATINGS.contains(&elo) => Ok((name.trim().to_owned(), elo + 0.0)),
        _ => Err(format!("give a rating from {} to {}", RATINGS.start(), RATINGS.end())),
    }
}

pub fn parse_columns(text: &str) -> Result<[String; 3], &'static str> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().to_lowercase()).collect();
    let are_distinct = |[a, b, c]: &[String; 3]| a != b && b != c && a != c;
    let columns = names.try_into().ok().filter(are_distinct);
    columns.ok_or("give three different columns, as in white,black,result or 2,3,5")
}
