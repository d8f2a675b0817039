//! `rungs check`: an SPRT or a lock of a candidate against its baseline, and perhaps a gate on its
//! speed.

mod commits;
mod equal_time;

use std::path::Path;
use std::time::Duration;

use clap::{ArgGroup, Args};

use self::commits::{CommitArgs, Sides};
use super::play_args::seconds;
use super::players::PlayersArgs;
use super::report::CiFiles;
use super::run_args::{JudgeGate, RunArgs};
use super::stats::{hypothesis, model};
use super::{ForfeitLimit, Output, Status, count};
use crate::analysis::Tally;
use crate::catalog::Catalog;
use crate::error::Result;
use crate::spec::flags::Flags;
use crate::spec::{Baselines, OldLadder, RunSpec, section};
use crate::speed::{self, SpeedGate};
use crate::stats::bar::RISKS;
use crate::stats::lock::MARGINS;
use crate::stats::sprt::{Model, Sprt};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::ShareRange;

/// Gate a change: test a candidate, or each level, against a baseline, and exit with the verdict
#[derive(Args)]
#[command(group(ArgGroup::new("timed").args(["max_slowdown", "equal_time"])))]
#[command(
    after_help = "The first --engine is the candidate, and the second is the baseline. With --base, both are built.

Examples:
  rungs check --game chess --each nodes=5k --base main --build 'make EXE={out}'
  rungs check --game chess --each nodes=5k --base main --build 'make EXE={out}' --equal-time
  rungs check ladder.toml --within 50 --base v1 --build 'cargo build -r' --product target/release/a
  rungs check --game chess --each nodes=5k --engine cmd=./new --engine cmd=./old
  rungs check --game chess --each nodes=5k --engine cmd=./new --engine cmd=./old --max-slowdown 2%
  rungs check --game gomoku --engine nodes=200 --engine nodes=400 --elo0 -30 --elo1 0
  rungs check ladder.toml --baseline cmd=./old --within 50 --junit check.xml
  rungs check ladder.toml --baseline old/ladder.toml --within 50
  rungs check driver-ladder.toml --baseline option.build=old"
)]
pub struct Arguments {
    #[command(flatten)]
    players: PlayersArgs,
    /// Test each rung of the ladder in FILE against the rung of its name in the ladder file OLD,
    /// against itself with these keys changed, or both; paths start at the current folder
    #[arg(long, value_name = "OLD|KEY=VALUE", num_args = 1.., requires = "file")]
    #[arg(conflicts_with_all = ["game", "engine"])]
    baseline: Vec<String>,
    /// Lock the strength: pass only if each candidate is shown to be within this many Elo of its
    /// baseline, so that harder fails like easier
    #[arg(long, value_name = "ELO", value_parser = margin, allow_negative_numbers = true)]
    #[arg(conflicts_with_all = ["elo0", "elo1", "model"])]
    within: Option<f64>,
    /// The Elo difference that should fail [default: -10]
    #[arg(long, value_name = "X", value_parser = hypothesis, allow_negative_numbers = true)]
    elo0: Option<f64>,
    /// The Elo difference that should pass [default: 0]
    #[arg(long, value_name = "Y", value_parser = hypothesis, allow_negative_numbers = true)]
    elo1: Option<f64>,
    /// The scale of that Elo [default: logistic]
    #[arg(long, value_parser = model())]
    model: Option<Model>,
    /// The chance that a candidate at elo0, or at the margin of --within, passes [default: 0.05]
    #[arg(long, value_parser = |text: &str| RISKS.parse(text))]
    alpha: Option<f64>,
    /// The chance that a candidate at elo1, or inside that margin, fails, or any rung of a ladder
    /// [default: 0.05]
    #[arg(long, value_parser = |text: &str| RISKS.parse(text))]
    beta: Option<f64>,
    /// The cap on the games of each candidate; a larger one extends the run [default: 20000]
    #[arg(long, value_name = "N", value_parser = count)]
    max_games: Option<u64>,
    /// Also fail if the candidate takes this much more CPU time than the baseline, such as 2%
    #[arg(long, value_name = "SHARE", conflicts_with = "shard")]
    #[arg(value_parser = |text: &str| ShareRange(0.0, 1.0).parse(text))]
    max_slowdown: Option<f64>,
    /// Judge strength and speed as one figure: measure the speed first, and scale the candidate's
    /// nodes to take the baseline's time
    #[arg(long, conflicts_with_all = ["shard", "within"])]
    equal_time: bool,
    /// How long to measure speed, unless that is precise enough sooner
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value = "60", requires = "timed")]
    speed_time: Duration,
    #[command(flatten)]
    forfeits: ForfeitLimit,
    #[command(flatten)]
    run_args: RunArgs,
    #[command(flatten)]
    ci: CiFiles,
    #[command(flatten)]
    commits: CommitArgs,
}

pub fn execute(mut arguments: Arguments, catalog: &Catalog, output: Output) -> Result<Status> {
    let ci = std::mem::take(&mut arguments.ci);
    ci.around(|| {
        let outputs = [ci.paths(), arguments.run_args.log_path()].concat();
        let sides = arguments.commits.build(&outputs, output)?;
        let mut spec = arguments.spec(sides.as_ref(), catalog)?;

        let mut gate = None;
        if let Some(share) = arguments.max_slowdown {
            gate = Some(judge_speed(SpeedGate::new(&spec, share, arguments.speed_time)?, output));
        }
        if arguments.equal_time {
            let run_args = &mut arguments.run_args;
            let folder = run_args.out.get_or_insert(equal_time::default_folder(&spec)).clone();
            spec = equal_time::scale(&spec, &folder, arguments.speed_time, run_args, output)?;
            gate = Some(Box::new(|run, _| speed::equal_time::gate(&run.manifest.spec).map(Ok)));
        }
        arguments.run_args.play(spec, gate, &ci, output)
    })
}

impl Arguments {
    /// The check that the file or the flags describe, with the flags overriding the file.
    fn spec(&self, sides: Option<&Sides>, catalog: &Catalog) -> Result<RunSpec> {
        let mut spec = match sides {
            Some(sides) => sides.read_players(&self.players, catalog)?,
            None => self.read_players(catalog)?,
        };
        let declared = spec.sprt().unwrap_or_default();
        let sprt = Sprt {
            elo0: self.elo0.unwrap_or(declared.elo0),
            elo1: self.elo1.unwrap_or(declared.elo1),
            model: self.model.unwrap_or(declared.model),
            alpha: self.alpha.unwrap_or(declared.alpha),
            beta: self.beta.unwrap_or(declared.beta),
            max_forfeits: self.forfeits.max_forfeits.or(declared.max_forfeits),
            equal_time: None,
        };
        spec.stopping_rule = Some(StoppingRule::Sprt(sprt.checked()?));
        if let Some(within) = self.within {
            spec.set_lock(within);
        }

        if let Some(games) = self.max_games {
            spec.set_max_games("--max-games", games)?;
        }
        spec.seed = self.run_args.seed.unwrap_or(spec.seed);
        Ok(spec)
    }

    /// Reads a check's file, a ladder with `--baseline`, or the `--engine` flags.
    fn read_players(&self, catalog: &Catalog) -> Result<RunSpec> {
        let Some(file) = &self.players.file else {
            let flags = self.players.flags();
            return flags.read(|top| RunSpec::read_check(top, "check".as_ref(), catalog));
        };
        if self.baseline.is_empty() {
            return RunSpec::load_check(file, catalog);
        }

        let (old, words) = match &self.baseline[..] {
            [first, rest @ ..] if names_ladder(first) => {
                (Some(OldLadder::load(first.as_ref(), file, catalog)?), rest)
            }
            words => (None, words),
        };
        let mut flags = Flags::default();
        let changes = flags.read_words("--baseline", words);
        flags.read(|_| Ok(()))?;
        let in_changes = |error| flags.locate(error);
        let baselines = Baselines { old: old.as_ref(), changes: &changes, in_changes: &in_changes };
        RunSpec::parse_ladder_check(&section::load(file)?, file, &baselines, catalog)
    }
}

/// Whether the first word after `--baseline` is a ladder file, and not a key with its value. The
/// name of a program, such as `./old`, is neither.
fn names_ladder(word: &str) -> bool {
    let path = Path::new(word);
    let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    if word.contains('=') {
        return is_toml && path.is_file();
    }
    // A pipe, as from `<(git show v1:levels.toml)`, can be read only once.
    let is_pipe = path.exists() && !path.is_file() && !path.is_dir();
    let has_rungs = || section::load(path).is_ok_and(|text| text.contains("[[rung]]"));
    is_toml || is_pipe || has_rungs()
}

/// Parses the margin of a lock for clap.
pub fn margin(text: &str) -> Result<f64, String> {
    let lowercase = text.trim().to_lowercase();
    let number = lowercase.trim_start_matches('±').trim_end_matches("elo").trim();
    match number.parse() {
        Ok(elo) if MARGINS.contains(&elo) => Ok(elo),
        _ => Err(format!("give a number of Elo from {} to {}", MARGINS.start(), MARGINS.end())),
    }
}

fn judge_speed(speed_gate: SpeedGate, output: Output) -> JudgeGate<'static> {
    Box::new(move |run, cancel| {
        // A player that keeps failing would fail here too, and hide what the games found.
        if run.tallies.iter().any(Tally::was_ended_by_faults) {
            return None;
        }
        output.note("Measuring speed.");
        Some(speed_gate.measure(cancel).map(|speed| speed.gate()))
    })
}
