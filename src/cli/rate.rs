//! `rungs rate`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::export::{self, check_may_replace};
use super::{Output, Status, console};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::rate::levels::{self, LevelReport};
use crate::rate::{Request, rate};
use crate::spec::Ladder;
use crate::stats::elo::RATINGS;
use crate::text::number::ShareRange;

/// Rate the players of games in CSV or PGN files
#[derive(Args)]
#[command(after_help = "Examples:
  rungs rate results/reference/xiangqi-engines/games.csv
  rungs rate week1.pgn week2.pgn --anchor \"Stockfish 15=3500\"
  rungs rate club.csv --columns host,guest,points
  rungs rate people.csv --ladder levels.toml --html people.html --offers offers.csv")]
#[command(group(ArgGroup::new("of_levels").args(["ladder", "levels"])))]
pub struct Arguments {
    /// A PGN file, a CSV file with two names and a result on each line, a run folder, or - for
    /// stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Fix a player's rating; may be repeated [default: the weakest is 0]
    #[arg(long, value_name = "NAME=ELO", value_parser = anchor, allow_hyphen_values = true)]
    anchor: Vec<(String, f64)>,
    /// The CSV columns to read, by heading or by number from 1 [default: found from the header]
    #[arg(long, value_name = "FIRST,SECOND,RESULT", value_parser = columns)]
    columns: Option<[String; 3]>,
    /// Report how hard this ladder's rungs are for the people who played them
    #[arg(long, value_name = "FILE", help_heading = "Levels")]
    ladder: Option<PathBuf>,
    /// The same for the players of these names, weakest first
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', help_heading = "Levels")]
    levels: Vec<String>,
    /// Also write that report as a web page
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
    #[arg(value_parser = |text: &str| ShareRange(0.0, 1.0).parse(text))]
    win_chance: f64,
}

pub fn execute(arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let Arguments { files, anchor, columns, ladder, levels, html, offers, win_chance } = &arguments;
    let request = Request { files, anchors: anchor, columns: columns.as_ref() };
    if ladder.is_none() && levels.is_empty() {
        let ranking = rate(&request)?;
        output.print(&ranking, &ranking)?;
        ranking.warnings.iter().for_each(console::warning);
        return Ok(Status::Pass);
    }
    html.iter().try_for_each(|file| check_may_replace("--html", file, "<!doctype html>"))?;
    offers
        .iter()
        .try_for_each(|file| check_may_replace("--offers", file, LevelReport::OFFERS_HEADER))?;
    let ladder = ladder.as_ref().map(|file| Ladder::load_with(file, catalog)).transpose()?;
    let names = match &ladder {
        Some(ladder) => Vec::from_iter(ladder.spec.players.iter().map(|it| it.name.clone())),
        None => levels.iter().map(|name| name.trim().to_owned()).collect(),
    };
    let report = levels::rate(&request, &names, ladder.as_ref().map(Ladder::spec))?;
    let name = ladder.as_ref().map_or("the levels", Ladder::name);
    html.iter().try_for_each(|file| export::write(file, |out| report.write_page(name, out)))?;
    offers
        .iter()
        .try_for_each(|file| export::write(file, |out| report.write_offers(*win_chance, out)))?;
    output.print(&report, &report)?;
    report.warnings.iter().for_each(console::warning);
    Ok(Status::Pass)
}

fn anchor(text: &str) -> Result<(String, f64), String> {
    let (name, elo) = text.rsplit_once('=').ok_or("write NAME=ELO, as in beginner=800")?;
    let elo: Option<f64> = elo.trim().parse().ok().filter(|elo| RATINGS.contains(elo));
    let refuse = || format!("give a rating from {} to {}", RATINGS.start(), RATINGS.end());
    Ok((name.trim().to_owned(), elo.ok_or_else(refuse)? + 0.0))
}

fn columns(text: &str) -> Result<[String; 3], &'static str> {
    let names: Vec<String> = text.split(',').map(|name| name.trim().to_lowercase()).collect();
    let are_distinct = |[a, b, c]: &[String; 3]| a != b && b != c && a != c;
    let columns = names.try_into().ok().filter(are_distinct);
    columns.ok_or("give three different columns, as in white,black,result or 2,3,5")
}
