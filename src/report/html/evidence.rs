//! How the evidence of each step grew, game by game.

use std::f64::consts::LN_10;

use askama::Template;
use libm::{exp10, log10};

use super::Run;
use super::axis::{Axis, short};
use super::chart::{Chart, Measured};
use super::words::left_out;
use crate::analysis::PairingSummary;
use crate::stats::bar::{Bar, Bet, Rule};
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{self, Pentanomial};
use crate::text::number::{chosen_percent, counted, percent};

#[derive(Template)]
#[template(path = "evidence.html")]
pub struct Evidence<'a> {
    legend: &'static str,
    panels: Vec<Panel<'a>>,
    left_out: String,
}

struct Panel<'a> {
    step: &'a PairingSummary,
    /// Where the line ends, in words.
    end: String,
    chart: Chart,
}

/// What is followed from pair to pair.
struct Gauge {
    legend: &'static str,
    title: &'static str,
    read: Box<dyn Fn(&Pentanomial) -> f64>,
    /// How near its marks may be, and how they are written.
    ticks: (f64, fn(f64) -> String),
    tell: fn(f64) -> String,
    /// Each level to reach, with its label and its tone.
    rules: Vec<(f64, String, &'static str)>,
    /// The games before which nothing is judged.
    min_games: u64,
    /// 1 if it has no reading before the first pair.
    first: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let steps = &run.summary.pairings;
        let gauge = match run.summary.stopping_rule() {
            Some(StoppingRule::Bar(
                bar @ Bar { rule: Rule::Sequential { beta, min_games }, .. },
            )) => wealth(bar, beta / steps.len() as f64, min_games),
            Some(StoppingRule::Bar(bar)) => score(Some(bar)),
            None => score(None),
            Some(StoppingRule::Sprt(sprt)) => {
                let (fail, pass) = sprt.for_one_of(steps.len()).bounds();
                Gauge {
                    legend: "The log-likelihood ratio rises with results that favour elo1, and \
                             falls with those that favour elo0. The test stops at either line.",
                    title: "Log-likelihood ratio",
                    read: Box::new(move |pairs| sprt.llr(pairs)),
                    ticks: (1.0, short),
                    tell: |llr| format!("LLR {llr:.2}"),
                    rules: vec![
                        (pass, format!("passes at {pass:.2}"), "pass"),
                        (fail, format!("fails at {fail:.2}"), "fail"),
                    ],
                    min_games: 0,
                    first: 0,
                }
            }
        };
        let panels: Vec<Panel> =
            run.notes.0.iter().map(|(&at, noted)| gauge.panel(&steps[at], &noted.trail)).collect();
        let played = steps.iter().filter(|step| step.figures.games > 0).count();
        let left_out = left_out(panels.len(), played, "pairing", "games.csv");
        Self { legend: gauge.legend, panels, left_out }
    }
}

impl Gauge {
    fn panel<'a>(&self, step: &'a PairingSummary, trail: &[Pentanomial]) -> Panel<'a> {
        let point = |pairs: &Pentanomial| (stats::games(pairs) as f64, (self.read)(pairs));
        let points: Vec<(f64, f64)> = trail.iter().skip(self.first).map(point).collect();
        let (x, y) = point(&step.figures.pairs);
        let end = format!("{}, after {}", (self.tell)(y), counted(step.figures.games, "game"));
        let heights =
            points.iter().map(|point| point.1).chain(self.rules.iter().map(|rule| rule.0));
        let mut chart = Chart::new(
            format!("{} of {} against {}: {end}", self.title, step.a, step.b),
            Axis::linear("Games", [0.0, x], 2.0, short),
            Axis::roomy(self.title, heights, self.ticks.0, self.ticks.1),
        );
        chart.shade_until(self.min_games as f64);
        self.rules.iter().for_each(|(y, label, tone)| chart.rule(*y, label.clone(), tone));
        chart.line(points.into_iter());
        chart.dot(Measured { x, y, error: 0.0 }, "", end.clone());
        Panel { step, end, chart }
    }
}

/// The bets of the bar's test, in powers of ten: upwards the bet that the step is within its
/// limits, and downwards the bet that it is not. Only one of them can be ahead, so one line shows
/// both.
fn wealth(bar: Bar, beta: f64, min_games: u64) -> Gauge {
    let floor = [Bet::above(bar.score), Bet::below(bar.score)];
    let ceiling = bar.max_score.map(|max| [Bet::below(max), Bet::above(max)]);
    let limits: Vec<[Bet; 2]> = [floor].into_iter().chain(ceiling).collect();
    let (pass, fail) = (-log10(bar.alpha), log10(beta / limits.len() as f64));
    Gauge {
        legend: "The test bets on each pair of games, both that the step clears the bar and that it \
                 misses. The line shows how many times over the leading bet has won its stake. \
                 Nothing is judged in the grey part, before the least number of games.",
        title: "Evidence in favour (up) and against (down)",
        read: Box::new(move |pairs| {
            let wealths = |side: usize| limits.iter().map(move |bets| bets[side].ln_wealth(pairs));
            let within = wealths(0).fold(f64::MAX, f64::min);
            (within.max(0.0) - wealths(1).fold(0.0, f64::max)) / LN_10
        }),
        ticks: (1.0, times),
        tell: |power| match power {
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

fn score(bar: Option<Bar>) -> Gauge {
    let level = |at: f64, name: &str| (at, format!("{name} {}", chosen_percent(at)), "none");
    let floor = bar.map_or(level(0.5, "even"), |bar| level(bar.score, "bar"));
    let ceiling = bar.and_then(|bar| Some(level(bar.max_score?, "ceiling")));
    Gauge {
        legend: "The score so far, after each pair of games.",
        title: "Score",
        read: Box::new(stats::score),
        ticks: (0.01, chosen_percent),
        tell: percent,
        rules: [floor].into_iter().chain(ceiling).collect(),
        min_games: 0,
        first: 1,
    }
}
