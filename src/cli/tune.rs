//! `rungs tune`: its flags, its progress, and what it prints when it has ended.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::players::PlayersArgs;
use super::progress::Progress;
use super::report::{self, CiFiles};
use super::run_args::RunArgs;
use super::stats::{hypothesis, model};
use super::{ForfeitLimit, Output, Status, console, count, interruption};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::report::ci::Results;
use crate::run::executor::Executor;
use crate::run::{Event, Runner};
use crate::stats::Verdict;
use crate::stats::bar::RISKS;
use crate::stats::sprt::{Model, Sprt};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::grouped;
use crate::text::wrap;
use crate::tune::{self, FinishedTuning, NO_BETTER_VALUES, ParameterList, Subject, Tuning};

/// Without a terminal, the time between two lines of progress.
const LINE_INTERVAL: Duration = Duration::from_secs(60);

/// Tune a player's numeric options, and test the new values against the old on fresh games
#[derive(Args)]
#[command(after_help = "Each line of the file is: name, int|float, value, min, max[, c_end, r_end]

Examples:
  rungs tune --game chess --engine cmd=./engine nodes=5k --params params.txt --games 20k
  rungs tune --game chess --engine cmd=toga2 depth=4 --param Material \"King Safety\" --games 4k
  rungs tune --game gomoku --engine nodes=100 --param \"temperature, int, 300, 0, 500\" --games 400")]
#[command(mut_arg("shard", |flag| flag.hide(true)), mut_arg("until", |flag| flag.hide(true)))]
#[command(mut_arg("slurm", |flag| flag.hide(true)), mut_arg("sbatch", |flag| flag.hide(true)))]
#[command(mut_arg("file", |flag| flag.hide(true)))]
#[command(mut_arg("openings", |flag| flag.help("A book, then any of format= order= plies=; half of it \
    is kept for the confirmation [default: generated from the seed]")))]
pub struct Arguments {
    #[command(flatten)]
    players: PlayersArgs,
    /// The parameters, in OpenBench's form; at most 500
    #[arg(long, value_name = "FILE", required_unless_present = "param")]
    params: Option<PathBuf>,
    /// In place of a file: an option whose range the engine declares, or one line of such a file
    #[arg(long, value_name = "NAME", num_args = 1.., conflicts_with = "params")]
    #[arg(aliases = ["option", "options"])]
    param: Vec<String>,
    /// The games of the tuning, before the confirmation; a larger number extends it
    #[arg(long, value_name = "N", value_parser = count)]
    games: u64,
    #[command(flatten)]
    run_args: RunArgs,
    #[command(flatten)]
    confirmation: ConfirmationArgs,
    #[command(flatten)]
    ci: CiFiles,
}

#[derive(Args)]
#[command(next_help_heading = "Confirmation")]
struct ConfirmationArgs {
    /// The gain in Elo that should fail
    #[arg(long, value_name = "X", value_parser = hypothesis, allow_negative_numbers = true)]
    #[arg(default_value = "0")]
    elo0: f64,
    /// The gain in Elo that should pass
    #[arg(long, value_name = "Y", value_parser = hypothesis, allow_negative_numbers = true)]
    #[arg(default_value = "10")]
    elo1: f64,
    /// The scale of that Elo
    #[arg(long, value_parser = model(), default_value = "logistic")]
    model: Model,
    /// The chance that a gain of elo0 passes
    #[arg(long, value_parser = |text: &str| RISKS.parse(text), default_value = "0.05")]
    alpha: f64,
    /// The chance that a gain of elo1 fails
    #[arg(long, value_parser = |text: &str| RISKS.parse(text), default_value = "0.05")]
    beta: f64,
    /// The cap on the confirmation's games; a larger one extends it [default: 20000]
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    #[command(flatten)]
    forfeits: ForfeitLimit,
}

pub fn execute(arguments: &Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    arguments.ci.around(|| {
        let runner = arguments.run_args.unsharded_runner()?;
        let tuning = arguments.tuning(catalog, &runner)?;
        for warning in &tuning.subject.warnings {
            console::warning(warning);
        }

        let progress = Progress::new(output);
        let games_per_pair = tuning.subject.spec.games_per_pair();
        let counter = GameCounter::new(tuning.pairs * games_per_pair, output);
        let bar = &counter.bar;
        let observe = |event: Event| match event {
            Event::GameEnded(game) if !game.record.has_failure() => {}
            event => bar.suspend(|| progress.observe(event)),
        };
        let finished = tuning.run(&runner, &observe, &|pairs| counter.show(pairs * games_per_pair));
        bar.finish_and_clear();
        progress.clear();
        present(&finished?, &progress, &arguments.ci, output)
    })
}

impl Arguments {
    fn tuning(&self, catalog: &Catalog, runner: &Runner) -> Result<Tuning> {
        if let Some(file) = &self.players.file {
            return Err(Error::input(format!("`{}` follows no flag", file.display())).help(
                "give the player with --game and --engine, and the parameters with --params",
            ));
        }
        if !matches!(runner.options.executor, Executor::Threads) {
            return Err(Error::input("a tuning is played on one machine")
                .help("leave --slurm out, and run the whole command as one job"));
        }
        let ConfirmationArgs { elo0, elo1, model, alpha, beta, max_games, .. } = self.confirmation;
        let max_forfeits = self.confirmation.forfeits.max_forfeits;
        let sprt =
            Sprt { elo0, elo1, model, alpha, beta, max_forfeits, ..Sprt::default() }.checked()?;

        let list = match &self.params {
            Some(file) => ParameterList::load(file)?,
            None => ParameterList::from_words("--param", &self.param)?,
        };
        let mut subject = Subject::read(&self.players.flags(), &list, catalog, runner)?;
        let spec = &mut subject.spec;
        spec.seed = self.run_args.seed.unwrap_or(spec.seed);
        spec.stopping_rule = Some(StoppingRule::Sprt(sprt));
        if let Some(games) = max_games {
            spec.set_max_games("--max-games", games)?;
        }

        let mut tuning_games = spec.clone();
        tuning_games.set_max_games("--games", self.games)?;
        Ok(Tuning { pairs: tuning_games.max_pairs(0), subject })
    }
}

/// Shows how many of the tuning's games are played: as a bar on a terminal, and else in a few lines.
struct GameCounter {
    bar: ProgressBar,
    total: u64,
    output: Output,
    last_line: Cell<Instant>,
}

impl GameCounter {
    fn new(total: u64, output: Output) -> Self {
        let bar = if output.quiet { ProgressBar::hidden() } else { ProgressBar::new(total) };
        // The bar stays empty, and so unseen, until the first count.
        bar.set_style(Self::style(""));
        Self { bar, total, output, last_line: Cell::new(Instant::now()) }
    }

    fn style(template: &str) -> ProgressStyle {
        let style = ProgressStyle::with_template(template);
        style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ")
    }

    fn show(&self, games: u64) {
        interruption::set_games(games);
        if games == self.total {
            self.bar.finish_and_clear();
        } else if !self.bar.is_hidden() {
            let is_first_count = self.bar.position() == 0;
            self.bar.set_position(games);
            if is_first_count {
                self.bar.reset_eta();
                self.bar.set_style(Self::style("Tuning [{bar:24}] {pos}/{len} games, {eta} left"));
            }
        } else if self.last_line.get().elapsed() >= LINE_INTERVAL {
            self.last_line.set(Instant::now());
            self.output.note(format!(
                "Tuning: {} of {} games",
                grouped(games),
                grouped(self.total)
            ));
        }
    }
}

fn present(
    finished: &FinishedTuning,
    progress: &Progress,
    ci: &CiFiles,
    output: Output,
) -> Result<Status> {
    let FinishedTuning { outcome, confirmation, folder } = finished;
    output.note("");
    let status = if let Some(summary) = confirmation {
        let results = Results::new(summary, folder);
        let mut json = json!(results);
        outcome.add_to_json(&mut json);
        output.print(&json, format_args!("{outcome}\n\n{summary}"))?;

        let repeated = tune::repeated_confirmation(folder);
        for warning in results.warnings().chain(&repeated) {
            progress.observe(Event::Warning(warning));
        }
        ci.write_results(&results)?;
        report::status(summary)
    } else {
        let mut json = json!({
            "format": 1,
            "verdict": Verdict::Fail,
            "players": [],
            "pairings": [],
            "warnings": [],
            "folder": folder.display().to_string(),
        });
        outcome.add_to_json(&mut json);
        output.print(&json, format_args!("{outcome}\n\n{}", wrap(NO_BETTER_VALUES)))?;
        ci.write_failure(NO_BETTER_VALUES.trim_start_matches("FAIL: "))?;
        Status::Fail
    };
    output.note(format!("report.html, parameters.csv and tuned.txt are in {}", folder.display()));
    Ok(status)
}
