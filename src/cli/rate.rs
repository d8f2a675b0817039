//! `rungs rate`.

use std::path::PathBuf;

use clap::Args;

use super::{Output, Status, console};
use crate::catalog::Catalog;
use crate::error::Result;
use crate::rate::{Request, rate};
use crate::stats::elo::RATINGS;

/// Rate the players of games in CSV or PGN files
#[derive(Args)]
#[command(after_help = "Examples:
  rungs rate results/reference/xiangqi-engines/games.csv
  rungs rate week1.pgn week2.pgn --anchor \"Stockfish 15=3500\"
  rungs rate club.csv --columns host,guest,points")]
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
}

pub fn execute(arguments: Arguments, _: &Catalog, output: Output) -> Result<Status> {
    let Arguments { files, anchor, columns } = &arguments;
    let ranking = rate(&Request { files, anchors: anchor, columns: columns.as_ref() })?;
    output.print(&ranking, &ranking)?;
    ranking.warnings.iter().for_each(console::warning);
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
