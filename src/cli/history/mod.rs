//! `rungs history`: the strength of a range of commits, or the commit that lost some.

mod progress;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use self::progress::HistoryProgress;
use super::builds::{self, BuildArgs};
use super::players::PlayersArgs;
use super::{Output, PlayArgs, Status, console, count};
use crate::builds::{Build, Commit, Repository, Source, with_players};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::history::{
    DEFAULT_GAMES, DEFAULT_MAX_GAMES, Goal, HistoryOutcome, HistoryRequest, HistorySession, Range,
    Selection, Task,
};
use crate::run::{RunOptions, Runner};
use crate::spec::{RunSpec, Section, folder_of, section};
use crate::text::number::ShareRange;

/// The confidence that may be asked for. The search's probabilities are from a sample, which is too
/// small to show a higher one.
const CONFIDENCES: ShareRange = ShareRange(0.6, 0.99);

const DROPS: std::ops::RangeInclusive<f64> = 2.0..=400.0;
const GAMES: std::ops::RangeInclusive<u64> = 2..=10_000_000;

/// Rate a git repository's commits or tags on one scale, or find the commit that lost strength
#[derive(Args)]
#[command(after_help = "Examples:
  rungs history v1.0..main --build 'make EXE={out}' --game chess --each nodes=5k
  rungs history --tags --build 'make EXE={out}' --game chess --each nodes=5k --games 400
  rungs history HEAD~32.. --find-drop --build 'make EXE={out}' --game chess --each nodes=5k")]
pub struct Arguments {
    /// The commits: A..B along first parents, with A as the first; a pattern of tags such as 'v*';
    /// or names with commas between
    #[arg(required_unless_present = "tags")]
    range: Option<String>,
    #[command(flatten)]
    players: PlayersArgs,
    /// Only the commits with a tag, or with one that matches PATTERN
    #[arg(long, value_name = "PATTERN", num_args = 0..=1, default_missing_value = "*")]
    tags: Option<String>,
    /// The games that each commit plays against earlier ones, unless its moves are the same; a larger
    /// number extends the run [default: 1000]
    #[arg(long, value_name = "N", value_parser = games, conflicts_with = "find_drop")]
    games: Option<u64>,
    /// Find the commit that lost strength, and play only the games that this needs
    #[arg(long)]
    find_drop: bool,
    /// How sure the answer must be [default: 95%]
    #[arg(long, value_name = "SHARE", requires = "find_drop")]
    #[arg(value_parser = |text: &str| CONFIDENCES.parse(text))]
    confidence: Option<f64>,
    /// The smallest drop to look for [default: 10]
    #[arg(long, value_name = "ELO", value_parser = drop_size, requires = "find_drop")]
    #[arg(allow_negative_numbers = true)]
    min_drop: Option<f64>,
    /// The cap on the games of the search; a larger one extends it [default: 40000]
    #[arg(long, value_name = "N", value_parser = games, requires = "find_drop")]
    max_games: Option<u64>,
    /// The folder of the games; a later call adds only what it lacks [default: results/history/HASH]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The seed [default: the file's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Set aside the games stored in the folder, and start again
    #[arg(long)]
    fresh: bool,
    /// Try the skipped commits again, and replay the games that had a forfeit
    #[arg(long, alias = "retry-forfeits")]
    retry_failed: bool,
    /// Vouch that the commits play as they did, although their files have changed
    #[arg(long)]
    same_players: bool,
    #[command(flatten)]
    play_args: PlayArgs,
    #[command(flatten)]
    builds: BuildArgs,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    if !arguments.builds.is_given() {
        return Err(Error::input("nothing says how a commit is built").help(
            "give the command, as in --build 'make EXE={out}'. For a script, give --product FILE",
        ));
    }
    let repository = Repository::discover()?;
    let range = Range::select(&repository, &arguments.selection())?;
    let builder = arguments.builds.builder(&repository)?;
    let players = Players::new(&arguments.players)?;

    let settings = BTreeMap::from([
        ("build command, inputs or compilers".to_owned(), json!(builder.recipe_id())),
        ("game or players".to_owned(), players.read(|top| Ok(top.to_json()))?),
        ("seed".to_owned(), json!(arguments.seed.map_or_else(|| players.seed(), Ok)?)),
    ]);
    let read_spec = |builds: &[(&str, &Build)]| {
        let mut spec = players.spec(builds, catalog)?;
        spec.seed = arguments.seed.unwrap_or(spec.seed);
        Ok(spec)
    };
    let build = |commit: &Commit| builds::build(&builder, &Source::of(&repository, commit), output);
    let progress = HistoryProgress::new(output);
    let request = HistoryRequest {
        range: &range,
        task: arguments.task(),
        settings,
        build: &build,
        read_spec: &read_spec,
        observe: &|event| progress.observe(event),
    };

    let runner = Runner::new(RunOptions {
        out: arguments.out.clone(),
        fresh: arguments.fresh,
        retry_forfeits: arguments.retry_failed,
        same_players: arguments.same_players,
        ..arguments.play_args.options()
    });
    let report = HistorySession::open(request, &runner).and_then(HistorySession::run);
    progress.clear();
    let report = report?;

    for warning in &report.warnings {
        console::warning(warning);
    }
    output.print(&report, &report)?;
    Ok(match report.outcome {
        HistoryOutcome::Undecided | HistoryOutcome::HiddenDrop => Status::Inconclusive,
        _ => Status::Pass,
    })
}

impl Arguments {
    fn selection(&self) -> Selection<'_> {
        match (self.range.as_deref(), self.tags.as_deref()) {
            // In `--tags A..B`, the flag has taken the range for its pattern.
            (None, Some(range)) if range.contains("..") => {
                Selection { range: Some(range), tags: Some("*") }
            }
            (range, tags) => Selection { range, tags },
        }
    }

    fn task(&self) -> Task {
        if !self.find_drop {
            return Task::Rate { games: self.games.unwrap_or(DEFAULT_GAMES) };
        }
        let default = Goal::default();
        let goal = Goal {
            confidence: self.confidence.unwrap_or(default.confidence),
            min_drop: self.min_drop.unwrap_or(default.min_drop),
        };
        Task::FindDrop { goal, max_games: self.max_games.unwrap_or(DEFAULT_MAX_GAMES) }
    }
}

/// The game and the keys that every commit plays with.
enum Players<'a> {
    Flags(&'a PlayersArgs),
    File { path: &'a Path, text: String },
}

impl<'a> Players<'a> {
    fn new(arguments: &'a PlayersArgs) -> Result<Self> {
        Ok(match &arguments.file {
            Some(path) => Self::File { path, text: section::load(path)? },
            None => Self::Flags(arguments),
        })
    }

    /// Hands `read` the tables of a check without its engines.
    fn read<T>(&self, read: impl FnOnce(&Section) -> Result<T>) -> Result<T> {
        let read_shared = |top: &Section| read(&with_one_player(top)?);
        match self {
            Self::Flags(arguments) => arguments.flags_for_builds().read(read_shared),
            Self::File { path, text } => section::read(text, path, read_shared),
        }
    }

    fn seed(&self) -> Result<u64> {
        self.read(|top| Ok(top.count("seed", 0..=u64::MAX)?.unwrap_or(1)))
    }

    fn spec(&self, builds: &[(&str, &Build)], catalog: &Catalog) -> Result<RunSpec> {
        let path = match self {
            Self::Flags(_) => Path::new("history"),
            Self::File { path, .. } => path,
        };
        self.read(|top| {
            RunSpec::read_check(&with_players(top, folder_of(path), builds)?, path, catalog)
        })
    }
}

/// `top` with the keys of its one engine, if it has one, among the defaults of every player.
fn with_one_player(top: &Section) -> Result<Section> {
    top.refuse("rung", "a history has one player, not a ladder", "put its keys under [player]")?;
    let mut player = top.table("player")?;
    match top.tables("engine")? {
        [] => {}
        [engine] => player = engine.over(&player),
        [_, second, ..] => {
            let error = Error::input("the players of a history are its commits")
                .help("give the keys that all of them play with once, by --each or under [player]");
            return Err(error.at(second.span.clone()));
        }
    }
    player.remove("name");

    let mut shared = top.clone();
    shared.remove("engine");
    shared.set_table(&["player"], player);
    Ok(shared)
}

/// Parses a number of games for clap.
fn games(text: &str) -> Result<u64, String> {
    let games = count(text)?;
    if GAMES.contains(&games) {
        return Ok(games);
    }
    Err(format!("give a number from {} to {}", GAMES.start(), GAMES.end()))
}

/// Parses the size of a drop for clap. A minus sign makes no difference.
fn drop_size(text: &str) -> Result<f64, String> {
    let number = text.trim().to_lowercase().trim_end_matches("elo").trim().parse().map(f64::abs);
    match number {
        Ok(elo) if DROPS.contains(&elo) => Ok(elo),
        _ => Err(format!("give a number of Elo from {} to {}", DROPS.start(), DROPS.end())),
    }
}
