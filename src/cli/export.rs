//! `rungs export`: the flags, and writing the files.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::rate::{FitProgress, parse_columns};
use super::{Output, Status, console, extra_file};
use crate::adaptive::Adaptive;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::export::{self, ExportedFile, Runtime};
use crate::people::LevelReport;
use crate::rate::Input;
use crate::spec::{Ladder, RunSpec};
use crate::text::file;

/// No exported file is this large.
const MAX_FILE_MIB: u64 = 16;

/// Write a ladder's levels, and one source file that plays them, for an app in another language
#[derive(Args)]
#[command(after_help = "Examples:
  rungs export levels.toml --runtime csharp --out Assets/Levels
  rungs export levels.toml --runtime js --out web --win-chance 60% --people people.csv")]
pub struct Arguments {
    /// A ladder file
    ladder: PathBuf,
    /// The app's language
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    runtime: Runtime,
    /// The folder for levels.json, the source file and the test vectors
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The chance of winning that adaptive difficulty aims to give
    #[arg(long, value_name = "SHARE", default_value = "50%", value_parser = super::share)]
    win_chance: f64,
    /// Rate the levels for adaptive difficulty by these games of people [default: even steps]
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// The CSV columns of --people, by heading or by number from 1 [default: found from the header]
    #[arg(long, value_name = "FIRST,SECOND,RESULT", value_parser = parse_columns, requires = "people")]
    columns: Option<[String; 3]>,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let ladder = Ladder::load_with(&arguments.ladder, catalog)?;
    let adaptive = adaptive(arguments, ladder.spec(), output)?;
    let files = export::files(&ladder, &adaptive, arguments.runtime)?;

    let folder = &arguments.out;
    for file in &files {
        check_may_replace(folder, file)?;
    }
    fs::create_dir_all(folder).map_err(|cause| Error::unusable(folder, &cause))?;
    let mut paths = Vec::new();
    for file in &files {
        let path = folder.join(file.name);
        extra_file::write(&path, |out| out.write_all(file.text.as_bytes()))?;
        paths.push(path.display().to_string());
    }

    let warnings: Vec<_> = export::warning(&ladder).into_iter().collect();
    let result = json!({ "files": paths, "warnings": warnings });
    output.print(&result, format_args!("Wrote {}", paths.join(", ")))?;
    for warning in &warnings {
        console::warning(warning);
    }
    Ok(Status::Pass)
}

fn adaptive(arguments: &Arguments, spec: &RunSpec, output: Output) -> Result<Adaptive> {
    let Some(games) = &arguments.people else {
        return Adaptive::evenly_spaced(spec.players.len(), arguments.win_chance);
    };
    let names: Vec<String> = spec.players.iter().map(|player| player.name.clone()).collect();
    let input = Input {
        files: std::slice::from_ref(games),
        anchors: &[],
        columns: arguments.columns.as_ref(),
    };
    let progress = FitProgress::new(output);
    let report = LevelReport::new(&input, &names, Some(spec), &|| progress.count_pass())?;
    for warning in &report.warnings {
        console::warning(warning);
    }

    let mut ratings = Vec::new();
    for (name, rating) in names.iter().zip(report.ratings_for_adaptive()) {
        let Some(rating) = rating else {
            return Err(Error::input(format!("{} has no game against `{name}`", games.display()))
                .help("run the ladder, so that bots rate that level, or leave out --people"));
        };
        ratings.push(rating.round());
    }
    Adaptive::new(ratings, arguments.win_chance)
}

/// Refuses to overwrite a file of the app's own that has the name of an `exported` one.
fn check_may_replace(folder: &Path, exported: &ExportedFile) -> Result<()> {
    let path = folder.join(exported.name);
    if !path.exists() {
        return Ok(());
    }
    let bytes = file::read_bytes(&path, MAX_FILE_MIB)?;
    if bytes.is_empty() || String::from_utf8_lossy(&bytes).contains(exported.mark) {
        return Ok(());
    }
    Err(Error::input(format!("{} is not from `rungs export`", path.display()))
        .help("give another --out, or move that file away"))
}
