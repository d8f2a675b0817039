//! Each step's bounds, drawn against the bar, the SPRT's hypotheses or the lock's margin.

use askama::Template;

use super::axis::{Axis, Position, short};
use super::chart::{Bounds, Interval, Legend, Symbol};
use super::common::{left_out, tone};
use super::excerpts::featured;
use super::run::Run;
use crate::analysis::{Faults, Figures, PairingSummary, Summary};
use crate::report::seats;
use crate::report::wording::elo_difference;
use crate::stats::bar::{Bar, DEFAULT_RISK, Opponents};
use crate::stats::sprt::Model;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{elo, points};
use crate::text::number::{chosen_percent, counted, grouped, percent};

const MAX_ROWS: usize = 60;

#[derive(Template)]
#[template(path = "steps.html")]
pub struct Steps<'a> {
    title: &'static str,
    caption: String,
    legend: Legend,
    axis: Axis,
    marks: Vec<Mark>,
    rows: Vec<Row<'a>>,
    left_out: String,
}

struct Row<'a> {
    step: &'a PairingSummary,
    tone: &'static str,
    /// `None` before the first game.
    interval: Option<Interval>,
    figures: Vec<String>,
}

/// A labelled vertical line, such as the bar.
struct Mark {
    value: f64,
    label: String,
}

/// What the horizontal axis measures.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Score,
    /// The lead in points, under a bar that is given in points.
    Margin,
    Elo,
    /// The Elo that a level has gained on its old self, with the bounds that a lock judges.
    Change,
}

impl Scale {
    fn of(stopping_rule: Option<StoppingRule>) -> Self {
        match stopping_rule {
            Some(StoppingRule::Sprt(_)) => Self::Elo,
            Some(StoppingRule::Lock(_)) => Self::Change,
            Some(StoppingRule::Bar(bar)) if bar.points.is_some() => Self::Margin,
            _ => Self::Score,
        }
    }

    fn bounds(self, step: &PairingSummary) -> Bounds {
        let figures = &step.figures;
        match self {
            Self::Score => {
                Bounds { lower: figures.lower, value: figures.score, upper: figures.upper }
            }
            Self::Margin => margin_bounds(step).unwrap_or_default(),
            // A clean sweep has no standard error.
            Self::Elo if figures.elo_is_bound => bounds_from_score(figures),
            Self::Elo => Bounds {
                lower: figures.elo - figures.elo_error,
                value: figures.elo,
                upper: figures.elo + figures.elo_error,
            },
            Self::Change => bounds_from_score(figures),
        }
    }

    /// An axis that holds the intervals of `steps`, and the values that are `marked`.
    fn axis(self, steps: &[&PairingSummary], marked: &[f64]) -> Axis {
        let finest_tick = match self {
            Self::Score => return Axis::linear("", [0.0, 1.0], 0.1, chosen_percent),
            Self::Margin => 0.01,
            Self::Elo | Self::Change => 1.0,
        };
        let mut values = marked.to_vec();
        for step in steps.iter().filter(|step| step.figures.games > 0) {
            values.extend(self.bounds(step).finite_values());
        }
        Axis::padded("", values, finest_tick, short)
    }
}

impl<'a> Steps<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let summary = run.summary;
        let stopping_rule = summary.stopping_rule;
        let shown: Vec<&PairingSummary> =
            featured(summary, MAX_ROWS).into_iter().map(|index| &summary.pairings[index]).collect();

        let scale = Scale::of(stopping_rule);
        let marks = marks(stopping_rule);
        let marked: Vec<f64> = marks.iter().map(|mark| mark.value).collect();
        let axis = scale.axis(&shown, &marked);

        let mut rows = Vec::new();
        for step in shown {
            let has_games = step.figures.games > 0;
            rows.push(Row {
                step,
                tone: tone(step.verdict),
                interval: has_games.then(|| Interval::new(&axis, scale.bounds(step), &marked)),
                figures: figures(summary, step),
            });
        }

        let title = match stopping_rule {
            Some(StoppingRule::Bar(_)) => "Each step against its bar",
            Some(StoppingRule::Sprt(_)) => "The candidate against its baseline",
            Some(StoppingRule::Lock(_)) => "Each level against its old self",
            None => "Pairings",
        };
        let caption = match summary.seating {
            Some(seating) => format!("{} {}", seats::legend(seating), caption(stopping_rule)),
            None => caption(stopping_rule).to_owned(),
        };
        let left_out = left_out(rows.len(), summary.pairings.len(), "pairing", "pairings.csv");
        Self { title, caption, legend: legend(stopping_rule), axis, marks, rows, left_out }
    }

    fn position(&self, mark: &Mark) -> Position {
        self.axis.place(mark.value)
    }
}

fn margin_bounds(step: &PairingSummary) -> Option<Bounds> {
    let table = step.table?;
    Some(Bounds { lower: table.margin_lower?, value: table.margin, upper: table.margin_upper? })
}

/// The Elo difference, with the bounds on the score as Elo.
fn bounds_from_score(figures: &Figures) -> Bounds {
    Bounds {
        lower: elo::from_score(figures.lower),
        value: figures.elo,
        upper: elo::from_score(figures.upper),
    }
}

fn marks(stopping_rule: Option<StoppingRule>) -> Vec<Mark> {
    let even = |value| vec![Mark { value, label: "even".to_owned() }];
    match stopping_rule {
        Some(StoppingRule::Bar(bar)) => {
            let mut marks = vec![limit_mark(&bar, "bar", bar.score)];
            if let Some(ceiling) = bar.max_score {
                marks.push(limit_mark(&bar, "ceiling", ceiling));
            }
            marks
        }
        Some(StoppingRule::Sprt(sprt)) if sprt.model == Model::Logistic => vec![
            Mark { value: sprt.elo0, label: format!("elo0 = {}", sprt.elo0) },
            Mark { value: sprt.elo1, label: format!("elo1 = {}", sprt.elo1) },
        ],
        // Hypotheses in normalized Elo have no fixed place on an axis of logistic Elo.
        Some(StoppingRule::Sprt(_)) => even(0.0),
        Some(StoppingRule::Lock(lock)) => vec![
            Mark { value: -lock.within, label: format!("-{}", lock.within) },
            Mark { value: lock.within, label: format!("+{}", lock.within) },
        ],
        None => even(0.5),
    }
}

/// The mark of one of a bar's limits, which is at `score`.
fn limit_mark(bar: &Bar, name: &str, score: f64) -> Mark {
    Mark {
        value: bar.points.map_or(score, |points| points.to_margin(score)),
        label: format!("{name} {}", bar.describe_limit(score)),
    }
}

fn caption(stopping_rule: Option<StoppingRule>) -> &'static str {
    match stopping_rule {
        Some(StoppingRule::Sprt(_)) => {
            "The verdict comes from the SPRT below, not from this Elo estimate. Stopping early \
             tends to exaggerate the estimate."
        }
        Some(StoppingRule::Bar(bar)) if bar.is_observed() => {
            "Under the observed rule, the verdict depends only on the score, not on its interval."
        }
        Some(StoppingRule::Bar(bar))
            if bar.max_score.is_some() && bar.opponents == Opponents::All =>
        {
            "A pairing passes only when its whole interval is above the bar. Neighbouring rungs \
             must also be under the ceiling."
        }
        Some(StoppingRule::Bar(bar)) if bar.max_score.is_some() => {
            "A step passes only when its whole interval is between the bar and the ceiling."
        }
        Some(StoppingRule::Bar(_)) => {
            "A step passes only when its whole interval is above the bar."
        }
        Some(StoppingRule::Lock(_)) => {
            "More Elo is harder. A level passes only when its whole interval is within the margin."
        }
        None => "Each score is that of the player named first.",
    }
}

fn legend(stopping_rule: Option<StoppingRule>) -> Legend {
    let limit = match stopping_rule {
        Some(StoppingRule::Sprt(_)) => {
            return Legend::new([
                (Symbol::Dot, "Elo difference"),
                (Symbol::Interval, "95% confidence interval"),
            ]);
        }
        Some(StoppingRule::Bar(bar)) if bar.max_score.is_some() => "Bar and ceiling",
        Some(StoppingRule::Bar(_)) => "Bar",
        Some(StoppingRule::Lock(_)) => "Margin",
        None => "Even score",
    };
    let (dot, figure) = match Scale::of(stopping_rule) {
        Scale::Margin => ("Margin in points", "margin"),
        Scale::Change => ("Change in Elo", "change"),
        Scale::Score | Scale::Elo => ("Score (a draw is half a win)", "score"),
    };
    let alpha = stopping_rule.map_or(DEFAULT_RISK, StoppingRule::alpha);
    let interval = format!(
        "Interval for the true {figure} (each end is a one-sided {} bound)",
        chosen_percent(1.0 - alpha),
    );
    Legend::new([(Symbol::Dot, dot), (Symbol::Interval, &interval), (Symbol::Limit, limit)])
}

/// The text under a row's interval, starting with the value that the interval shows.
fn figures(summary: &Summary, step: &PairingSummary) -> Vec<String> {
    let score = percent(step.figures.score);
    let elo = elo_difference(&step.figures) + " Elo";
    let mut figures = if Scale::of(summary.stopping_rule) == Scale::Elo {
        vec![elo, format!("score {score}")]
    } else if let Some(change) = step.lock {
        vec![elo, change.range(), format!("score {score}")]
    } else if summary.is_ladder() {
        vec![score, step.figures.range()]
    } else {
        vec![score, step.figures.range(), elo]
    };
    if let Some(table) = step.table {
        let margin = format!("{} points", points::signed(table.margin));
        match seats::margin_range(&table) {
            Some(range) => figures = vec![margin, range, format!("score {}", figures[0])],
            None => figures.push(margin),
        }
    }
    figures.push(results_in_words(step));

    let faults_by_party = [
        (step.a.as_str(), step.faults.a),
        (step.b.as_str(), step.faults.b),
        (step.faults.third_party(), step.faults.driver),
    ];
    for (party, faults) in faults_by_party {
        if faults != Faults::default() {
            figures.push(format!("{party}: {}", faults.in_words()));
        }
    }
    if step.identical == Some(true) {
        figures.push("played identically".to_owned());
    }
    figures
}

/// How many games a pairing had, and how its first player fared in them.
fn results_in_words(step: &PairingSummary) -> String {
    let games = counted(step.figures.games, "game");
    let Some(table) = step.table else {
        return format!(
            "{games}: {} won, {} drawn, {} lost",
            grouped(step.wins),
            grouped(step.draws),
            grouped(step.losses),
        );
    };
    let wins = percent(table.win_share);
    match table.win_share_in_majority {
        Some(share) => {
            format!("{games}: wins {wins} alone, and {} in the majority", percent(share))
        }
        None => format!("wins {wins} of {games}"),
    }
}
