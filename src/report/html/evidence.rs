//! How the evidence of each step grew, game by game.

use std::f64::consts::LN_10;

use askama::Template;
use libm::{exp10, log10};

use super::Run;
use super::axis::{Axis, short};
use super::chart::{Chart, Estimate, Legend, Symbol};
use super::common::left_out;
use crate::analysis::PairingSummary;
use crate::stats::bar::{Bar, Bet, Rule};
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
    /// The smallest spacing of its ticks, and their formatter.
    ticks: (f64, fn(f64) -> String),
    describe: fn(f64) -> String,
    /// Each threshold, with its label and its CSS class.
    rules: Vec<(f64, String, &'static str)>,
    /// The games before which nothing is judged.
    min_games: u64,
    /// How many leading points to skip: 1 if the statistic is undefined before the first pair.
    first: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let steps = &run.summary.pairings;
        let cells = run.tallies.first().map_or(0, |tally| tally.judged().cells());
        let statistic = |apart: usize| match run.summary.stopping_rule {
            Some(StoppingRule::Bar(
                bar @ Bar { rule: Rule::Sequential { beta, min_games }, .. },
            )) => {
                let limits = bar.limits(run.summary.players.len().saturating_sub(1));
                e_values(bar.between(apart), beta / limits as f64, min_games, cells)
            }
            Some(StoppingRule::Bar(bar)) => score(Some(bar.between(apart))),
            None => score(None),
            Some(StoppingRule::Sprt(sprt)) => {
                let (fail, pass) = sprt.for_one_of(steps.len()).bounds();
                Statistic {
                    caption: "The log-likelihood ratio rises with results that favour elo1, and \
                              falls with results that favour elo0.",
                    legend: test_legend("Log-likelihood ratio", 0),
                    title: "Log-likelihood ratio",
                    value: Box::new(move |pairs| sprt.llr(pairs)),
                    ticks: (1.0, short),
                    describe: |llr| format!("LLR {llr:.2}"),
                    rules: vec![
                        (pass, format!("passes at {pass:.2}"), "pass"),
                        (fail, format!("fails at {fail:.2}"), "fail"),
                    ],
                    min_games: 0,
                    first: 0,
                }
            }
        };
        let panels: Vec<Panel> = run
            .excerpts
            .pairings
            .iter()
            .map(|(&at, excerpt)| {
                statistic(run.manifest.spec.steps_apart(at)).panel(&steps[at], &excerpt.history)
            })
            .collect();
        let played = steps.iter().filter(|step| step.figures.games > 0).count();
        let left_out = left_out(panels.len(), played, "pairing", "games.csv");
        let Statistic { caption, legend, .. } = statistic(1);
        Self { caption, legend, panels, left_out }
    }
}

impl Statistic {
    fn panel<'a>(&self, step: &'a PairingSummary, history: &[Histogram]) -> Panel<'a> {
        let point = |pairs: &Histogram| (stats::games(pairs) as f64, (self.value)(pairs));
        let points: Vec<(f64, f64)> = history.iter().skip(self.first).map(point).collect();
        let (x, y) = points.last().copied().unwrap_or_default();
        let end = format!("{}, after {}", (self.describe)(y), counted(step.figures.games, "game"));
        let heights =
            points.iter().map(|point| point.1).chain(self.rules.iter().map(|rule| rule.0));
        let mut chart = Chart::new(
            format!("{} of {} against {}: {end}", self.title, step.a, step.b),
            Axis::linear("Games", [0.0, x], 2.0, short),
            Axis::padded(self.title, heights, self.ticks.0, self.ticks.1),
        );
        chart.shade_until(self.min_games as f64);
        self.rules.iter().for_each(|(y, label, tone)| chart.rule(*y, label.clone(), tone));
        chart.line(points.into_iter());
        chart.dot(Estimate { x, y, error: 0.0 }, "", end.clone());
        Panel { step, end, chart }
    }
}

/// The legend of a sequential test that tracks `statistic`.
fn test_legend(statistic: &str, min_games: u64) -> Legend {
    let entries = [
        (Symbol::Line, statistic),
        (Symbol::PassThreshold, "Pass threshold"),
        (Symbol::FailThreshold, "Fail threshold"),
    ];
    let shade = (min_games > 0).then_some((Symbol::Shade, "Too few games for a verdict"));
    Legend::new(entries.into_iter().chain(shade))
}

/// The e-values of the bar's test, as powers of ten. Evidence that the step is within its limits is
/// plotted upwards, and evidence that it is not, downwards. At most one of the two exceeds 1, so
/// one line shows both. `beta` is the share of each limit.
fn e_values(bar: Bar, beta: f64, min_games: u64, cells: usize) -> Statistic {
    let floor = [Bet::above(bar.score, cells), Bet::below(bar.score, cells)];
    let ceiling = bar.max_score.map(|max| [Bet::below(max, cells), Bet::above(max, cells)]);
    let limits: Vec<[Bet; 2]> = [floor].into_iter().chain(ceiling).collect();
    let (pass, fail) = (-log10(bar.alpha), log10(beta));
    Statistic {
        caption: "Evidence that the step clears the bar, after each pair of games. It is an \
                  e-value: if the step did not clear the bar, the chance of ever reaching 20× in \
                  favour would be at most 1 in 20.",
        legend: test_legend("Evidence", min_games),
        title: "Evidence in favour (up) and against (down)",
        value: Box::new(move |pairs| {
            let wealths = |side: usize| limits.iter().map(move |bets| bets[side].ln_wealth(pairs));
            let within = wealths(0).fold(f64::MAX, f64::min);
            (within.max(0.0) - wealths(1).fold(0.0, f64::max)) / LN_10
        }),
        ticks: (1.0, times),
        describe: |power| match power {
            0.0 => "no evidence either way".to_owned(),
            _ => format!("{} {}", times(power), if power > 0.0 { "in favour" } else { "against" }),
        },
        rules: vec![
            (pass, format!("passes at {}", times(pass)), "pass"),
            (fail, format!("fails at {}", times(fail)), "fail"),
        ],
        min_games,
        first: 0,
    }
}

fn times(power: f64) -> String {
    match power.abs() {
        power @ ..1.0 => format!("{}×", (exp10(power) * 10.0).round() / 10.0),
        power @ ..3.0 => format!("{:.0}×", exp10(power)),
        power @ ..15.0 => {
            let unit = exp10(power.floor() - 1.0);
            format!("{}×", short((exp10(power) / unit).round() * unit))
        }
        power => format!("1e{}×", power.floor()),
    }
}

fn score(bar: Option<Bar>) -> Statistic {
    let (points, describe) = (bar.and_then(|it| it.points), |at| {
        bar.map_or(chosen_percent(at), |it| it.describe_limit(at))
    });
    let shown = move |score| points.map_or(score, |it| it.to_margin(score));
    let level = |at: f64, name: &str| (shown(at), format!("{name} {}", describe(at)), "none");
    let title = if points.is_some() { "Margin in points" } else { "Score" };
    let floor = bar.map_or(level(0.5, "even"), |bar| level(bar.score, "bar"));
    let ceiling = bar.and_then(|bar| Some(level(bar.max_score?, "ceiling")));
    Statistic {
        caption: "The result so far, after each opening.",
        legend: Legend::new([(Symbol::Line, title)]),
        title,
        value: Box::new(move |counts| shown(stats::score(counts))),
        ticks: (0.01, if points.is_some() { short } else { chosen_percent }),
        describe: if points.is_some() { stats::points::signed } else { percent },
        rules: [floor].into_iter().chain(ceiling).collect(),
        min_games: 0,
        first: 1,
    }
}
