//! Each step's bounds, drawn against the bar or the SPRT's hypotheses.

use askama::Template;

use super::Run;
use super::axis::{Axis, Position, short};
use super::chart::{Interval, Legend, Symbol};
use super::common::{left_out, tone};
use super::excerpts::featured;
use crate::analysis::{Faults, Figures, PairingSummary, TableFigures};
use crate::report::seats;
use crate::report::terminal::elo_difference;
use crate::stats::bar::{DEFAULT_RISK, Opponents};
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
    /// Each vertical line's position and label.
    marks: Vec<(Position, String)>,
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

impl<'a> Steps<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let (all, stopping_rule) = (&run.summary.pairings, run.summary.stopping_rule);
        let shown: Vec<_> =
            featured(run.summary, MAX_ROWS).into_iter().map(|at| &all[at]).collect();
        let in_elo = matches!(stopping_rule, Some(StoppingRule::Sprt(_)));
        let in_points = stopping_rule.and_then(|it| it.bar()?.points).is_some();
        let margins = |it: TableFigures| Some([it.margin_lower?, it.margin, it.margin_upper?]);
        let bounds = |step: &PairingSummary| match &step.figures {
            _ if in_points => step.table.and_then(margins).unwrap_or_default(),
            figures if in_elo => elo_bounds(figures),
            figures => [figures.lower, figures.score, figures.upper],
        };
        let (levels, labels): (Vec<f64>, Vec<String>) = marks(stopping_rule).into_iter().unzip();
        let axis = if in_elo || in_points {
            let played = shown.iter().filter(|step| step.figures.games > 0);
            Axis::padded(
                "",
                played.flat_map(|step| bounds(step)).chain(levels.clone()),
                if in_elo { 1.0 } else { 0.01 },
                short,
            )
        } else {
            Axis::linear("", [0.0, 1.0], 0.1, chosen_percent)
        };
        let row = |step: &'a PairingSummary| Row {
            step,
            tone: tone(step.verdict),
            interval: (step.figures.games > 0).then(|| Interval::new(&axis, bounds(step), &levels)),
            figures: figures(step, in_elo, run.summary.is_ladder()),
        };
        Self {
            title: match stopping_rule {
                Some(StoppingRule::Bar(_)) => "Each step against its bar",
                Some(StoppingRule::Sprt(_)) => "The candidate against its baseline",
                None => "Pairings",
            },
            caption: match run.summary.seating {
                Some(seating) => format!("{} {}", seats::legend(seating), caption(stopping_rule)),
                None => caption(stopping_rule).to_owned(),
            },
            legend: legend(stopping_rule),
            marks: levels.iter().map(|&level| axis.place(level)).zip(labels).collect(),
            left_out: left_out(shown.len(), all.len(), "pairing", "pairings.csv"),
            rows: shown.into_iter().map(row).collect(),
            axis,
        }
    }
}

/// A clean sweep has no standard error, so its bounds come from the bounds on the score.
fn elo_bounds(figures: &Figures) -> [f64; 3] {
    if figures.elo_is_bound {
        [elo::from_score(figures.lower), figures.elo, elo::from_score(figures.upper)]
    } else {
        [figures.elo - figures.elo_error, figures.elo, figures.elo + figures.elo_error]
    }
}

fn marks(stopping_rule: Option<StoppingRule>) -> Vec<(f64, String)> {
    match stopping_rule {
        Some(StoppingRule::Bar(bar)) => {
            let limits = [(Some(bar.score), "bar"), (bar.max_score, "ceiling")].into_iter();
            let place = |score| bar.points.map_or(score, |it| it.to_margin(score));
            limits
                .filter_map(|(at, name)| {
                    Some((place(at?), format!("{name} {}", bar.describe_limit(at?))))
                })
                .collect()
        }
        Some(StoppingRule::Sprt(sprt)) if sprt.model == Model::Logistic => {
            vec![
                (sprt.elo0, format!("elo0 = {}", sprt.elo0)),
                (sprt.elo1, format!("elo1 = {}", sprt.elo1)),
            ]
        }
        Some(StoppingRule::Sprt(_)) => vec![(0.0, "even".to_owned())],
        None => vec![(0.5, "even".to_owned())],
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
        None => "Each score is that of the player named first.",
    }
}

fn legend(stopping_rule: Option<StoppingRule>) -> Legend {
    let (alpha, limit) = match stopping_rule {
        Some(StoppingRule::Sprt(_)) => {
            return Legend::new([
                (Symbol::Dot, "Elo difference"),
                (Symbol::Interval, "95% confidence interval"),
            ]);
        }
        Some(StoppingRule::Bar(bar)) if bar.max_score.is_some() => (bar.alpha, "Bar and ceiling"),
        Some(StoppingRule::Bar(bar)) => (bar.alpha, "Bar"),
        None => (DEFAULT_RISK, "Even score"),
    };
    let (figure, dot) = match stopping_rule.and_then(|it| it.bar()?.points) {
        Some(_) => ("margin", "Margin in points"),
        None => ("score", "Score (a draw is half a win)"),
    };
    let interval = format!(
        "Interval for the true {figure} (each end is a one-sided {} bound)",
        chosen_percent(1.0 - alpha),
    );
    Legend::new([(Symbol::Dot, dot), (Symbol::Interval, &interval), (Symbol::Limit, limit)])
}

/// The text under a row's interval, starting with the value that the interval shows.
fn figures(step: &PairingSummary, in_elo: bool, is_ladder: bool) -> Vec<String> {
    let (score, elo) = (percent(step.figures.score), elo_difference(&step.figures) + " Elo");
    let mut figures = if in_elo {
        vec![elo, format!("score {score}")]
    } else if is_ladder {
        vec![score, step.figures.range()]
    } else {
        vec![score, step.figures.range(), elo]
    };
    let [wins, draws, losses] = [step.wins, step.draws, step.losses].map(grouped);
    let games = counted(step.figures.games, "game");
    match step.table {
        Some(table) => {
            let margin = format!("{} points", points::signed(table.margin));
            match seats::margin_range(&table) {
                Some(range) => figures = vec![margin, range, format!("score {}", figures[0])],
                None => figures.push(margin),
            }
            let wins = percent(table.win_share);
            figures.push(match table.win_share_in_majority {
                Some(share) => {
                    format!("{games}: wins {wins} alone, and {} in the majority", percent(share))
                }
                None => format!("wins {wins} of {games}"),
            });
        }
        None => figures.push(format!("{games}: {wins} won, {draws} drawn, {losses} lost")),
    }
    let faults = [
        (&*step.a, step.faults.a),
        (&step.b, step.faults.b),
        (step.faults.third_party(), step.faults.driver),
    ];
    let at_fault = faults.into_iter().filter(|(_, faults)| *faults != Faults::default());
    figures.extend(at_fault.map(|(name, faults)| format!("{name}: {}", faults.in_words())));
    figures.extend((step.identical == Some(true)).then(|| "played identically".to_owned()));
    figures
}
