//! `rungs review`: has a judge go over the moves of a stored run.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Output, PlayArgs, Status, console, interruption};
use crate::calibrate;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::review::{PeopleFile, ReviewRequest, ReviewedRun};
use crate::run::Runner;
use crate::spec::RunSpec;
use crate::spec::flags::{Flags, has_limit};
use crate::text::number::{counted, grouped, parse_count};

/// The budget of a judge that is given no limit.
const DEFAULT_NODES: u64 = 20_000;

/// The score at which a game is decided, unless --cap or a large --blunder says otherwise.
const DEFAULT_CAP: u32 = 1000;

/// Have a judge go over each level's moves: blunders, finishing, openings, likeness to people
#[derive(Args)]
#[command(
    after_help = "Scores and losses are in the judge's units, such as centipawns. The review \
                        is stored as review.json, and report.html shows it.

Examples:
  rungs review results/reference/xiangqi
  rungs review results/reference/chess --judge cmd=stockfish nodes=20k --moves 2000"
)]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
    /// The judge, in the words of a match's --engine: cmd= or bot=, nodes=, option.NAME= and so on
    /// [default: the game's searching bot; nodes=20k]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    judge: Vec<String>,
    /// How many of each level's moves to judge
    #[arg(long, value_name = "N", default_value = "200", value_parser = up_to(100_000))]
    moves: u32,
    /// How many of each level's games to search for won positions, and how many it opens anew
    #[arg(long, value_name = "N", default_value = "100", value_parser = up_to(100_000))]
    games: u32,
    /// Also ask each level for its move in positions from these games of people
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// How many of the people's moves to ask about
    #[arg(long, value_name = "N", default_value = "1000", value_parser = up_to(100_000))]
    people_moves: u32,
    /// The least loss that is a blunder
    #[arg(long, value_name = "POINTS", default_value = "500", value_parser = up_to(10_000))]
    blunder: u32,
    /// The score at which a game is decided. No score counts for more, and moves in decided
    /// positions are not judged [default: 1000, or twice --blunder if that is more]
    #[arg(long, value_name = "POINTS", value_parser = up_to(20_000))]
    cap: Option<u32>,
    /// The seed of the sample
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    play_args: PlayArgs,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let &Arguments { moves, blunder, cap, seed, .. } = arguments;
    let cap = cap.unwrap_or(DEFAULT_CAP.max(2 * blunder));
    if cap < blunder {
        return Err(Error::input(format!(
            "with --cap {cap}, no move in an even position could lose the {blunder} of a blunder"
        ))
        .help("raise --cap, or lower --blunder"));
    }

    let run = ReviewedRun::open(&arguments.dir, catalog)?;
    let request = ReviewRequest {
        judge: read_judge(&arguments.judge, &run.spec.game, catalog)?,
        moves: moves as usize,
        games: arguments.games as usize,
        people: arguments.people.as_deref().map(PeopleFile::read).transpose()?,
        people_moves: arguments.people_moves as usize,
        seed,
        blunder,
        cap,
    };
    let name = &request.judge_player().name;
    let players = run.spec.players.len();
    let each = counted(moves.into(), "move");
    output.note(format!("`{name}` is judging up to {each} of each of {players} players."));

    let runner = Runner::new(arguments.play_args.options());
    let progress = ReviewProgress::new(request.steps(players) as u64, output);
    interruption::set_cannot_resume();
    let review = run.review(&request, &runner.workers, &|| progress.add_step());
    progress.bar.finish_and_clear();
    let review = review?;

    // The results are printed even if the folder cannot take them.
    let stored = run.store(&review, catalog, calibrate::write_page);
    output.note("");
    output.print(&review, &review).and(stored)?;
    if let Some(warning) = run.weak_judge(&request) {
        console::warning(&warning);
    }
    output.note(format!("review.json and report.html are in {}", arguments.dir.display()));
    Ok(Status::Pass)
}

/// Shows how much of a review is done.
struct ReviewProgress {
    bar: ProgressBar,
    steps_done: AtomicU64,
    total: u64,
    output: Output,
}

impl ReviewProgress {
    fn new(total: u64, output: Output) -> Self {
        let bar = if output.quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
        if let Ok(style) = ProgressStyle::with_template("{bar:24} {percent}%, {eta} left") {
            bar.set_style(style.progress_chars("=> "));
        }
        Self { bar, steps_done: AtomicU64::new(0), total, output }
    }

    fn add_step(&self) {
        let before = self.steps_done.fetch_add(1, Ordering::Relaxed);
        self.bar.inc(1);
        // A log has no bar, so it gets a line for each fifth of the work.
        let fifths = |steps: u64| 5 * steps / self.total;
        if self.bar.is_hidden() && fifths(before + 1) > fifths(before) {
            self.output.note(format!("{}% done", 20 * fifths(before + 1)));
        }
    }
}

/// A spec of `game` whose only player is the one that the `words` of --judge describe.
fn read_judge(words: &[String], game: &str, catalog: &Catalog) -> Result<RunSpec> {
    let mut flags = Flags::default();
    flags.insert(&["game"], game);
    let mut judge = flags.read_words("--judge", words);
    if !has_limit(&judge) {
        judge.insert(&["nodes"], DEFAULT_NODES.into());
    }
    flags.push_engine(judge);
    flags.read(|top| RunSpec::read_players(top, catalog))
}

/// A parser of counts from 1 to `most`.
fn up_to(most: u32) -> impl Fn(&str) -> Result<u32, String> + Clone {
    move |text| match parse_count(text) {
        Some(count) if (1..=most.into()).contains(&count) => Ok(count as u32),
        _ => Err(format!("give a whole number from 1 to {}", grouped(most.into()))),
    }
}
