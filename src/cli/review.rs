//! `rungs review`: has a judge go over the moves of a stored run.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use super::report::CiFiles;
use super::{Output, PlayArgs, Status, console, interruption};
use crate::calibrate;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::review::{PeopleFile, ReviewRequest, ReviewedRun, choose_judge};
use crate::run::Runner;
use crate::spec::RunSpec;
use crate::spec::flags::Flags;
use crate::spec::review::{
    DEFAULT_BLUNDER, DEFAULT_GAMES, DEFAULT_MOVES, DEFAULT_PEOPLE_MOVES, MAX_BLUNDER, MAX_CAP,
    MAX_SAMPLE,
};
use crate::text::number::{counted, grouped, parse_count};

/// The score at which a game is decided, unless --cap or a large --blunder says otherwise.
const DEFAULT_CAP: u32 = 1000;

/// Have a judge go over each level's moves: blunders, finishing, openings, likeness to people
#[derive(Args)]
#[command(
    after_help = "Scores and losses are in the judge's units, such as centipawns. The review \
is stored as review.json, and report.html shows it. The flags override the ladder's [review]. If the \
ladder declares limits, they decide the exit status.

Examples:
  rungs review results/reference/xiangqi
  rungs review results/reference/chess --judge cmd=stockfish nodes=20k --moves 2000
  rungs review results/reference/chess-levels --people games.pgn --junit review.xml"
)]
pub struct Arguments {
    /// The run folder
    dir: PathBuf,
    /// Take [review] and the limits from this ladder file as it is now, and not as it was run
    #[arg(long, value_name = "FILE")]
    ladder: Option<PathBuf>,
    /// The judge, in the words of a match's --engine: cmd= or bot=, nodes=, option.NAME= and so on
    /// [default: the game's searching bot at nodes=20k, or else the run's strongest engine]
    #[arg(long, value_name = "KEY=VALUE", num_args = 1..)]
    judge: Vec<String>,
    /// How many of each level's moves to judge [default: 200]
    #[arg(long, value_name = "N", value_parser = up_to(MAX_SAMPLE))]
    moves: Option<u32>,
    /// How many of each level's games to search for won positions, and how many it opens anew
    /// [default: 100]
    #[arg(long, value_name = "N", value_parser = up_to(MAX_SAMPLE))]
    games: Option<u32>,
    /// Also ask each level for its move in positions from these games of people
    #[arg(long, value_name = "FILE")]
    people: Option<PathBuf>,
    /// How many of the people's moves to ask about [default: 1000]
    #[arg(long, value_name = "N", value_parser = up_to(MAX_SAMPLE))]
    people_moves: Option<u32>,
    /// The least loss that is a blunder [default: 500]
    #[arg(long, value_name = "POINTS", value_parser = up_to(MAX_BLUNDER))]
    blunder: Option<u32>,
    /// The score at which a position is won. No score counts for more, and moves in such positions
    /// have no loss measured [default: 1000, or twice --blunder if that is more]
    #[arg(long, value_name = "POINTS", value_parser = up_to(MAX_CAP))]
    cap: Option<u32>,
    /// The seed of the samples
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    play_args: PlayArgs,
    #[command(flatten)]
    ci: CiFiles,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    arguments.ci.around(|| review(arguments, catalog, output))
}

fn review(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let mut run = ReviewedRun::open(&arguments.dir, catalog)?;
    if let Some(ladder) = &arguments.ladder {
        run.follow_ladder(ladder)?;
    }
    let request = arguments.request(&run.spec)?;
    let name = &request.judge_player().name;
    let players = run.spec.players.len();
    let each = counted(request.moves as u64, "move");
    output.note(format!("`{name}` is judging up to {each} of each of {players} players."));

    let runner = Runner::new(arguments.play_args.options());
    let progress = ReviewProgress::new(request.steps(players) as u64, output);
    interruption::set_cannot_resume();
    let review = run.review(&request, &runner.workers, &|| progress.add_step());
    progress.bar.finish_and_clear();
    let review = review?;

    // The results are printed even if the folder cannot take them.
    let stored = run.store(&review, calibrate::write_page, &runner.workers.cancellation());
    output.note("");
    let boards_missing = output.print(&review, &review).and(stored)?;
    arguments.ci.write_review(&run.spec.name, &review)?;
    for warning in [run.weak_judge(&request), boards_missing].iter().flatten() {
        console::warning(warning);
    }
    output.note(format!("review.json and report.html are in {}", arguments.dir.display()));
    Ok(review.verdict.map_or(Status::Pass, Status::from))
}

impl Arguments {
    /// What the flags ask for. The ladder of the `run` gives the rest.
    fn request(&self, run: &RunSpec) -> Result<ReviewRequest> {
        let plan = &run.review;
        let blunder = self.blunder.or(plan.blunder).unwrap_or(DEFAULT_BLUNDER);
        let cap = self.cap.or(plan.cap).unwrap_or(DEFAULT_CAP.max(2 * blunder));
        if cap < blunder {
            return Err(Error::input(format!(
                "with --cap {cap}, no move in an even position could lose the {blunder} of a blunder"
            ))
            .help("raise --cap, or lower --blunder"));
        }

        let planned_people = plan.people.as_ref().map(|file| run.sources.folder.join(file));
        let people = self.people.as_ref().or(planned_people.as_ref());
        let people_moves = self.people_moves.or(plan.people_moves).unwrap_or(DEFAULT_PEOPLE_MOVES);
        Ok(ReviewRequest {
            judge: self.read_judge(run)?,
            moves: self.moves.or(plan.moves).unwrap_or(DEFAULT_MOVES) as usize,
            games: self.games.or(plan.games).unwrap_or(DEFAULT_GAMES) as usize,
            people: people.map(|path| PeopleFile::read(path)).transpose()?,
            people_moves: people_moves as usize,
            seed: self.seed,
            blunder,
            cap,
        })
    }

    fn read_judge(&self, run: &RunSpec) -> Result<RunSpec> {
        if self.judge.is_empty() && run.review.judge.is_some() {
            let judge = choose_judge(run, &run.review.judge_table(), &run.sources.folder);
            return judge.map_err(|error| error.context("the `judge` of the ladder's [review]"));
        }
        let mut flags = Flags::default();
        let keys = flags.read_words("--judge", &self.judge);
        flags.read(|_| choose_judge(run, &keys, Path::new("")))
    }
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

/// A parser of counts from 1 to `most`.
fn up_to(most: u32) -> impl Fn(&str) -> Result<u32, String> + Clone {
    move |text| match parse_count(text) {
        Some(count) if (1..=most.into()).contains(&count) => Ok(count as u32),
        _ => Err(format!("give a whole number from 1 to {}", grouped(most.into()))),
    }
}
