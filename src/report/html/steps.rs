//! Each step's bounds, drawn against what it had to reach.

use askama::Template;

use super::Run;
use super::axis::{Axis, Place, short};
use super::chart::Interval;
use super::notes::featured;
use super::words::{left_out, tone};
use crate::analysis::{Faults, Figures, PairingSummary};
use crate::report::terminal::elo_difference;
use crate::stats::bar::DEFAULT_RISK;
use crate::stats::elo;
use crate::stats::sprt::Model;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{chosen_percent, counted, grouped, percent};

const MAX_ROWS: usize = 60;

#[derive(Template)]
#[template(path = "steps.html")]
pub struct Steps<'a> {
    title: &'static str,
    legend: String,
    axis: Axis,
    /// Each upright line's place and label.
    marks: Vec<(Place, String)>,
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
        let (all, stopping_rule) = (&run.summary.pairings, run.summary.stopping_rule());
        let shown: Vec<_> =
            featured(run.summary, MAX_ROWS).into_iter().map(|at| &all[at]).collect();
        let in_elo = matches!(stopping_rule, Some(StoppingRule::Sprt(_)));
        let bounds = |step: &PairingSummary| match &step.figures {
            figures if in_elo => elo_bounds(figures),
            figures => [figures.lower, figures.score, figures.upper],
        };
        let (levels, labels): (Vec<f64>, Vec<String>) = marks(stopping_rule).into_iter().unzip();
        let axis = if in_elo {
            let played = shown.iter().filter(|step| step.figures.games > 0);
            Axis::roomy("", played.flat_map(|step| bounds(step)).chain(levels.clone()), 1.0, short)
        } else {
            Axis::linear("", [0.0, 1.0], 0.1, chosen_percent)
        };
        let row = |step: &'a PairingSummary| Row {
            step,
            tone: tone(step.verdict),
            interval: (step.figures.games > 0).then(|| Interval::new(&axis, bounds(step), &levels)),
            figures: figures(step, in_elo),
        };
        Self {
            title: match stopping_rule {
                Some(StoppingRule::Bar(_)) => "Each step against its bar",
                Some(StoppingRule::Sprt(_)) => "The candidate against its baseline",
                None => "Pairings",
            },
            legend: legend(stopping_rule),
            marks: levels.iter().map(|&level| axis.place(level)).zip(labels).collect(),
            left_out: left_out(shown.len(), all.len(), "pairing", "pairings.csv"),
            rows: shown.into_iter().map(row).collect(),
            axis,
        }
    }
}

/// A clean sweep has no error, only the bound that its score has.
fn elo_bounds(figures: &Figures) -> [f64; 3] {
    match figures.score {
        0.0 | 1.0 => [figures.lower, figures.score, figures.upper].map(elo::from_score),
        _ => [-1.0, 0.0, 1.0]
            .map(|side| figures.elo + side * elo::conservative_error(&figures.pairs)),
    }
}

fn marks(stopping_rule: Option<StoppingRule>) -> Vec<(f64, String)> {
    match stopping_rule {
        Some(StoppingRule::Bar(bar)) => {
            let limits = [(Some(bar.score), "bar"), (bar.max_score, "ceiling")].into_iter();
            limits
                .filter_map(|(at, name)| Some((at?, format!("{name} {}", chosen_percent(at?)))))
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

fn legend(stopping_rule: Option<StoppingRule>) -> String {
    let (alpha, judged) = match stopping_rule {
        Some(StoppingRule::Sprt(_)) => {
            return "The dot is the Elo difference, and the stripe is its 95% interval. They \
                    only describe, and an early stop exaggerates them. The test below decides."
                .to_owned();
        }
        Some(StoppingRule::Bar(bar)) if bar.is_observed() => {
            (bar.alpha, " The observed rule judges by the dot alone.")
        }
        Some(StoppingRule::Bar(bar)) if bar.max_score.is_some() => {
            (bar.alpha, " A step passes only when the whole stripe is between the two lines.")
        }
        Some(StoppingRule::Bar(bar)) => {
            (bar.alpha, " A step passes only when the whole stripe clears the bar.")
        }
        None => (DEFAULT_RISK, ""),
    };
    format!(
        "The dot is the score, with a draw as half a win. The stripe is where the true score may \
         lie: each end is a one-sided {} bound.{judged}",
        chosen_percent(1.0 - alpha),
    )
}

/// The figure that is drawn, and then the rest.
fn figures(step: &PairingSummary, in_elo: bool) -> Vec<String> {
    let (score, elo) = (percent(step.figures.score), elo_difference(&step.figures) + " Elo");
    let mut figures = if in_elo {
        vec![elo, format!("score {score}")]
    } else {
        vec![score, step.figures.range(), elo]
    };
    let [wins, draws, losses] = [step.wins, step.draws, step.losses].map(grouped);
    let games = counted(step.figures.games, "game");
    figures.push(format!("{games}: {wins} won, {draws} drawn, {losses} lost"));
    let faults =
        [(&*step.a, step.faults.a), (&step.b, step.faults.b), ("driver", step.faults.driver)];
    let at_fault = faults.into_iter().filter(|(_, faults)| *faults != Faults::default());
    figures.extend(at_fault.map(|(name, faults)| format!("{name}: {}", faults.in_words())));
    figures.extend((step.identical == Some(true)).then(|| "played identically".to_owned()));
    figures
}
