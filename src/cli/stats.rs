//! `rungs stats`: the figures and the verdict for results that were played elsewhere.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args};
use serde::Serialize;

use super::{Output, Status};
use crate::analysis::Figures;
use crate::error::{Error, Result};
use crate::report::terminal::{describe_rule, elo_difference};
use crate::stats::bar::{Bar, Bet, DEFAULT_RISK, Finding, Opponents, RISKS, Rule, SCORES, Test};
use crate::stats::sprt::{HYPOTHESES, Model, Sprt};
use crate::stats::{Pentanomial, Verdict, elo};
use crate::text::number::{chosen_percent, grouped, parse_count, percent, round_up};

/// The largest count accepted for one pentanomial outcome.
const MAX_PAIRS: u64 = 1_000_000_000_000;

/// Compute the score, Elo and verdict from counts of pairs or of games, without playing
#[derive(Args)]
#[command(group(ArgGroup::new("test").args(["bar", "elo0"])))]
#[command(group(ArgGroup::new("counts").args(["pairs", "wins"]).required(true)))]
#[command(after_help = "With a bar or an SPRT, the exit status is the verdict.

Examples:
  rungs stats --pairs 5,15,60,70,50 --bar 60%
  rungs stats --pairs 34,54,63,64,75 --elo0 0 --elo1 5
  rungs stats --wins 410 --draws 820 --losses 370")]
pub struct Arguments {
    /// The pentanomial counts: how many pairs were lost twice, lost and drawn, even, won and drawn,
    /// and won twice
    #[arg(long, value_name = "LL,LD,DD,WD,WW", value_parser = pairs, allow_hyphen_values = true)]
    pairs: Option<Pentanomial>,
    /// The games won, if the games were not played in pairs
    #[arg(long, value_name = "N", value_parser = games, requires = "losses")]
    wins: Option<u64>,
    /// The games drawn [default: 0]
    #[arg(long, value_name = "N", value_parser = games, conflicts_with = "pairs")]
    draws: Option<u64>,
    /// The games lost
    #[arg(long, value_name = "N", value_parser = games, conflicts_with = "pairs")]
    losses: Option<u64>,
    /// Test whether the true score is at least this
    #[arg(long, value_name = "SCORE", value_parser = |text: &str| SCORES.parse(text))]
    bar: Option<f64>,
    /// Also test whether the true score is at most this
    #[arg(long, value_name = "SCORE", value_parser = |text: &str| SCORES.parse(text), requires = "bar")]
    max_score: Option<f64>,
    /// The SPRT's null hypothesis: an Elo difference that should fail
    #[arg(long, value_name = "X", value_parser = hypothesis, allow_negative_numbers = true)]
    #[arg(requires = "elo1")]
    elo0: Option<f64>,
    /// The SPRT's alternative hypothesis: an Elo difference that should pass
    #[arg(long, value_name = "Y", value_parser = hypothesis, allow_negative_numbers = true)]
    #[arg(requires = "elo0")]
    elo1: Option<f64>,
    /// The Elo model of --elo0 and --elo1
    #[arg(long, default_value = "logistic")]
    #[arg(value_parser = model())]
    model: Model,
    /// The chance of a false pass
    #[arg(long, value_parser = |text: &str| RISKS.parse(text), default_value_t = DEFAULT_RISK)]
    alpha: f64,
    /// The chance of a false fail
    #[arg(long, value_parser = |text: &str| RISKS.parse(text), default_value_t = DEFAULT_RISK)]
    beta: f64,
}

/// The output of `--json`.
#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    figures: Figures,
    verdict: Option<Verdict>,
    #[serde(flatten)]
    evidence: Option<Evidence>,
}

/// What a verdict rests on: the logs of the e-values of a bar, or the LLR of an SPRT.
#[derive(Serialize)]
#[serde(untagged)]
enum Evidence {
    Bar { ln_above: f64, ln_below: f64 },
    Sprt { llr: f64 },
}

/// The outcome of the test that the flags ask for.
struct Judgement {
    verdict: Verdict,
    evidence: Evidence,
}

impl Arguments {
    /// The losses, draws and wins of games that were not played in pairs.
    fn results(&self) -> [u64; 3] {
        [self.losses, self.draws, self.wins].map(Option::unwrap_or_default)
    }
}

pub fn execute(arguments: &Arguments, output: Output) -> Result<Status> {
    let figures = match &arguments.pairs {
        Some(pairs) => Figures::new(pairs, arguments.alpha),
        None => Figures::new(&arguments.results(), arguments.alpha),
    };
    let confidence = chosen_percent(1.0 - arguments.alpha);
    let mut lines = vec![
        ("Games", grouped(figures.games)),
        ("Score", percent(figures.score)),
        ("True score", format!("{}; each end is a one-sided {confidence} bound", figures.range())),
        ("Elo", elo_difference(&figures)),
    ];
    if !figures.elo_is_bound {
        let nelo = elo::rounded(figures.nelo, 2);
        lines.push(("nElo", format!("{nelo:+.2} ± {:.2}", figures.nelo_error)));
        lines.push(("LOS", format!("{:.2}%", 100.0 * figures.los)));
    }

    let judgement = if let Some(score) = arguments.bar {
        Some(judge_bar(arguments, score, &mut lines)?)
    } else if let (Some(elo0), Some(elo1)) = (arguments.elo0, arguments.elo1) {
        Some(judge_sprt(arguments, elo0, elo1, &mut lines)?)
    } else {
        None
    };
    let mut answer = Answer { figures, verdict: None, evidence: None };
    if let Some(Judgement { verdict, evidence }) = judgement {
        lines.push(("Verdict", verdict.to_string()));
        answer.verdict = Some(verdict);
        answer.evidence = Some(evidence);
    }

    let text: Vec<String> = lines.iter().map(|(name, value)| format!("{name:12}{value}")).collect();
    output.print(&answer, text.join("\n"))?;
    Ok(answer.verdict.map_or(Status::Pass, Status::from))
}

/// The terminal's output: the name and the value on each line.
type Lines = Vec<(&'static str, String)>;

/// Tests the counts against a bar at `score`, and adds the lines that describe the test.
fn judge_bar(arguments: &Arguments, score: f64, lines: &mut Lines) -> Result<Judgement> {
    let Arguments { max_score, alpha, beta, .. } = *arguments;
    if max_score.is_some_and(|max| max <= score) {
        return Err(Error::input("--max-score is not above --bar").help("raise it, or remove it"));
    }
    let bar = Bar {
        points: None,
        score,
        max_score,
        alpha,
        rule: Rule::Sequential { beta, min_games: 0 },
        max_forfeits: None,
        opponents: Opponents::default(),
    };
    lines.push(("Bar", describe_rule(&bar)));

    // The test holds for any score from 0 to 1, so a single game may stand as a pair.
    let [losses, draws, wins] = arguments.results();
    let pairs = arguments.pairs.unwrap_or([losses, 0, draws, 0, wins]);
    let test = Test::new(bar, 1);
    let finding = test.judge(&pairs, false).unwrap_or(Finding::Undecided);
    if finding == Finding::Undecided
        && let Some(games) = test.games_to_decide(&pairs)
    {
        // The test counts two games for each pair, even for one that is a single game.
        let games = if arguments.pairs.is_some() { games } else { games / 2 };
        lines.push(("To decide", format!("about {} games in all", grouped(round_up(games)))));
    }

    let evidence = Evidence::Bar {
        ln_above: Bet::above(score, pairs.len()).ln_wealth(&pairs),
        ln_below: Bet::below(score, pairs.len()).ln_wealth(&pairs),
    };
    Ok(Judgement { verdict: finding.verdict(), evidence })
}

/// Tests the counts by an SPRT, and adds the line that gives its LLR.
fn judge_sprt(arguments: &Arguments, elo0: f64, elo1: f64, lines: &mut Lines) -> Result<Judgement> {
    let Arguments { model, alpha, beta, .. } = *arguments;
    let sprt = Sprt { elo0, elo1, model, alpha, beta, ..Sprt::default() }.checked()?;
    let llr = match &arguments.pairs {
        Some(pairs) => sprt.llr(pairs),
        None => sprt.llr(&arguments.results()),
    };
    let (lower, upper) = sprt.bounds();
    lines.push(("LLR", format!("{llr:.2}; it fails at {lower:.2} and passes at {upper:.2}")));
    Ok(Judgement { verdict: sprt.verdict(llr), evidence: Evidence::Sprt { llr } })
}

/// Parses `--pairs`, which may be pasted with brackets and spaces, as in `[5, 15, 60, 70, 50]`.
fn pairs(text: &str) -> Result<Pentanomial, &'static str> {
    const HELP: &str = "give five counts, as in 5,15,60,70,50";

    let words = text.trim_matches(['[', ']']).split([',', ' ']).filter(|word| !word.is_empty());
    let mut counts = Vec::new();
    for word in words {
        counts.push(parse_count(word).filter(|&count| count <= MAX_PAIRS).ok_or(HELP)?);
    }
    counts.try_into().map_err(|_| HELP)
}

/// Parses `--wins`, `--draws` or `--losses`.
fn games(text: &str) -> Result<u64, &'static str> {
    parse_count(text).filter(|&count| count <= MAX_PAIRS).ok_or("give a whole number of games")
}

/// Parses `--elo0` or `--elo1`.
pub fn hypothesis(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|elo| HYPOTHESES.contains(elo)).ok_or("give an Elo from -1000 to 1000")
}

/// The parser of `--model`.
pub fn model() -> impl TypedValueParser<Value = Model> {
    PossibleValuesParser::new(Model::ALL.map(Model::name)).map(|name| {
        if name == Model::Normalized.name() { Model::Normalized } else { Model::Logistic }
    })
}
