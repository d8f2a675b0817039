//! How the evidence of each step grew, game by game.

use std::f64::consts::LN_10;

use askama::Template;
use libm::{exp10, log10};

use super::axis::{Axis, short};
use super::chart::{Chart, Estimate, Legend, Symbol};
use super::common::left_out;
use super::run::Run;
use crate::analysis::PairingSummary;
use crate::stats::bar::{Bar, Bet, Rule};
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, Histogram};
use crate::text::number::{chosen_percent, counted, percent};

#[derive(Template)]
#[template(path = "evidence.html")]
pub struct Evidence<'a> {
    caption: &'static str,
    legend: Legend,
    panels: Vec<Panel<'a>>,
    left_out: String,
}

struct Panel<'a> {
    step: &'a PairingSummary,
    /// The final value, in words.
    end: String,
    chart: Chart,
}

/// The statistic that is plotted after each pair.
struct Statistic {
    caption: &'static str,
    legend: Legend,
    title: &'static str,
    value: Box<dyn Fn(&Histogram) -> f64>,
    /// The smallest spacing of the ticks on its axis.
    finest_tick: f64,
    tick_label: fn(f64) -> String,
    /// Puts the final value into words.
    describe: fn(f64) -> String,
    thresholds: Vec<Threshold>,
    /// The games before which nothing is judged.
    min_games: u64,
    /// How many leading points to skip: 1 if the statistic is undefined before the first pair.
    skipped_points: usize,
}

/// A horizontal line that the statistic is compared with.
struct Threshold {
    value: f64,
    label: String,
    /// The CSS class that gives the line its colour.
    tone: &'static str,
}

impl<'a> Evidence<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let steps = &run.summary.pairings;
        let mut panels = Vec::new();
        for (&pairing, excerpt) in &run.excerpts.pairings {
            let statistic = Statistic::new(run, run.manifest.spec.steps_apart(pairing));
            panels.push(statistic.panel(&steps[pairing], &excerpt.history));
        }

        let played = steps.iter().filter(|step| step.figures.games > 0).count();
        let left_out = left_out(panels.len(), played, "pairing", "games.csv");
        let Statistic { caption, legend, .. } = Statistic::new(run, 1);
        Self { caption, legend, panels, left_out }
    }
}

impl Statistic {
    /// What the run's stopping rule tracks, for a pairing of rungs that are `steps_apart`.
    fn new(run: &Run, steps_apart: usize) -> Self {
        let summary = run.summary;
        match summary.stopping_rule {
            Some(StoppingRule::Bar(bar)) => match bar.rule {
                Rule::Sequential { beta, min_games } => {
                    let limits = bar.limits(summary.players.len().saturating_sub(1));
                    let cells = run.tallies.first().map_or(0, |tally| tally.judged().cells());
                    e_values(bar.between(steps_apart), beta / limits as f64, min_games, cells)
                }
                Rule::Observed { .. } => observed_result(bar.between(steps_apart)),
            },
            Some(StoppingRule::Sprt(sprt)) => log_likelihood_ratio(sprt, summary.pairings.len()),
            Some(StoppingRule::Lock(lock)) => {
                let bar = lock.as_bar();
                let limits = bar.limits(summary.pairings.len());
                let cells = run.tallies.first().map_or(0, |tally| tally.judged().cells());
                Statistic {
                    caption: "Evidence that the level is within the margin, after each pair of \
                              games. It is an e-value: if the level had moved by the margin, the \
                              chance of ever reaching 20× in favour would be at most 1 in 20.",
                    ..e_values(bar, lock.beta / limits as f64, 0, cells)
                }
            }
            None => {
                let label = format!("even {}", chosen_percent(0.5));
                running_score(vec![Threshold { value: 0.5, label, tone: "none" }])
            }
        }
    }

    /// The chart of a pairing whose counts after each pair are `history`.
    fn panel<'a>(&self, step: &'a PairingSummary, history: &[Histogram]) -> Panel<'a> {
        let mut points = Vec::new();
        for pairs in history.iter().skip(self.skipped_points) {
            points.push((stats::games(pairs) as f64, (self.value)(pairs)));
        }
        let (last_games, last_value) = points.last().copied().unwrap_or_default();
        let games = counted(step.figures.games, "game");
        let end = format!("{}, after {games}", (self.describe)(last_value));

        let mut heights: Vec<f64> = points.iter().map(|&(_, value)| value).collect();
        heights.extend(self.thresholds.iter().map(|threshold| threshold.value));
        let mut chart = Chart::new(
            format!("{} of {} against {}: {end}", self.title, step.a, step.b),
            Axis::linear("Games", [0.0, last_games], 2.0, short),
            Axis::padded(self.title, heights, self.finest_tick, self.tick_label),
        );
        chart.shade_until(self.min_games as f64);
        for threshold in &self.thresholds {
            chart.rule(threshold.value, threshold.label.clone(), threshold.tone);
        }
        chart.line(points.into_iter());
        chart.dot(Estimate { x: last_games, y: last_value, error: 0.0 }, "", end.clone());
        Panel { step, end, chart }
    }
}

/// The statistic of a check with so many `pairings`.
fn log_likelihood_ratio(sprt: Sprt, pairings: usize) -> Statistic {
    let (fail, pass) = sprt.for_one_of(pairings).bounds();
    Statistic {
        caption: "The log-likelihood ratio rises with results that favour elo1, and falls with \
                  results that favour elo0.",
        legend: test_legend("Log-likelihood ratio", 0),
        title: "Log-likelihood ratio",
        value: Box::new(move |pairs| sprt.llr(pairs)),
        finest_tick: 1.0,
        tick_label: short,
        describe: |llr| format!("LLR {llr:.2}"),
        thresholds: vec![
            Threshold { value: pass, label: format!("passes at {pass:.2}"), tone: "pass" },
            Threshold { value: fail, label: format!("fails at {fail:.2}"), tone: "fail" },
        ],
        min_games: 0,
        skipped_points: 0,
    }
}

/// The legend of a sequential test that tracks `statistic`.
fn test_legend(statistic: &str, min_games: u64) -> Legend {
    let mut entries = vec![
        (Symbol::Line, statistic),
        (Symbol::PassThreshold, "Pass threshold"),
        (Symbol::FailThreshold, "Fail threshold"),
    ];
    if min_games > 0 {
        entries.push((Symbol::Shade, "Too few games for a verdict"));
    }
    Legend::new(entries)
}

/// The two bets on one limit of a bar: that the step keeps within the limit, and that it does not.
struct LimitBets {
    within: Bet,
    outside: Bet,
}

/// The e-values of the bar's test, as powers of ten. Evidence that the step is within its limits is
/// plotted upwards, and evidence that it is not, downwards. At most one of the two exceeds 1, so
/// one line shows both. `beta` is each limit's share of the risk of a false fail.
fn e_values(bar: Bar, beta: f64, min_games: u64, cells: usize) -> Statistic {
    let mut limits = vec![LimitBets {
        within: Bet::above(bar.score, cells),
        outside: Bet::below(bar.score, cells),
    }];
    if let Some(ceiling) = bar.max_score {
        limits.push(LimitBets {
            within: Bet::below(ceiling, cells),
            outside: Bet::above(ceiling, cells),
        });
    }
    let pass = -log10(bar.alpha);
    let fail = log10(beta);
    Statistic {
        caption: "Evidence that the step clears the bar, after each pair of games. It is an \
                  e-value: if the step did not clear the bar, the chance of ever reaching 20× in \
                  favour would be at most 1 in 20.",
        legend: test_legend("Evidence", min_games),
        title: "Evidence in favour (up) and against (down)",
        value: Box::new(move |pairs| {
            // A pass needs evidence on every limit, and a fail on any one of them.
            let mut in_favour = f64::MAX;
            let mut against = 0.0_f64;
            for limit in &limits {
                in_favour = in_favour.min(limit.within.ln_wealth(pairs));
                against = against.max(limit.outside.ln_wealth(pairs));
            }
            (in_favour.max(0.0) - against) / LN_10
        }),
        finest_tick: 1.0,
        tick_label: times,
        describe: describe_evidence,
        thresholds: vec![
            Threshold { value: pass, label: format!("passes at {}", times(pass)), tone: "pass" },
            Threshold { value: fail, label: format!("fails at {}", times(fail)), tone: "fail" },
        ],
        min_games,
        skipped_points: 0,
    }
}

fn describe_evidence(power: f64) -> String {
    if power == 0.0 {
        "no evidence either way".to_owned()
    } else if power > 0.0 {
        format!("{} in favour", times(power))
    } else {
        format!("{} against", times(power))
    }
}

/// Ten to the absolute value of `power`, as a factor: `2.5×`, `400×`, `12k×`, `1e20×`.
fn times(power: f64) -> String {
    let power = power.abs();
    let factor = exp10(power);
    if power < 1.0 {
        format!("{}×", (factor * 10.0).round() / 10.0)
    } else if power < 3.0 {
        format!("{factor:.0}×")
    } else if power < 15.0 {
        // Rounding to this unit leaves two significant digits.
        let unit = exp10(power.floor() - 1.0);
        format!("{}×", short((factor / unit).round() * unit))
    } else {
        format!("1e{}×", power.floor())
    }
}

/// The score so far.
fn running_score(thresholds: Vec<Threshold>) -> Statistic {
    Statistic {
        caption: "The result so far, after each opening.",
        legend: Legend::new([(Symbol::Line, "Score")]),
        title: "Score",
        value: Box::new(stats::score),
        finest_tick: 0.01,
        tick_label: chosen_percent,
        describe: percent,
        thresholds,
        min_games: 0,
        skipped_points: 1,
    }
}

/// What the observed rule judges: the score so far, or the margin if the bar is in points.
fn observed_result(bar: Bar) -> Statistic {
    let threshold = |name: &str, score: f64| Threshold {
        value: bar.points.map_or(score, |points| points.to_margin(score)),
        label: format!("{name} {}", bar.describe_limit(score)),
        tone: "none",
    };
    let mut thresholds = vec![threshold("bar", bar.score)];
    if let Some(ceiling) = bar.max_score {
        thresholds.push(threshold("ceiling", ceiling));
    }

    let score = running_score(thresholds);
    let Some(points) = bar.points else { return score };
    let title = "Margin in points";
    Statistic {
        legend: Legend::new([(Symbol::Line, title)]),
        title,
        value: Box::new(move |counts| points.to_margin(stats::score(counts))),
        tick_label: short,
        describe: stats::points::signed,
        ..score
    }
}
