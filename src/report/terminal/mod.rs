//! The report for people: the bar, a table of rungs, a table of steps, and the verdict.

pub(super) mod check;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use super::table::{BLANK, Table, or_blank};
use super::title::Title;
use super::verdict;
use crate::analysis::{Figures, PairingSummary, Summary, UNKNOWN_ENDING};
use crate::stats::bar::{Bar, DEFAULT_RISK, Opponents, Rule};
use crate::stats::elo;
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{chosen_percent, counted, grouped, percent};
use crate::text::wrap;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading: Vec<String> = heading(self).iter().map(|line| wrap(line)).collect();
        writeln!(f, "{}\n", heading.join("\n"))?;
        let has_games = self.pairings.iter().any(|step| step.figures.games > 0);
        if self.is_ladder() && has_games {
            super::standings::write(f, "Rung", self)?;
        }
        // A ladder's gaps in Elo are those of its ratings, and a check has no ratings.
        writeln!(f, "{}\n", steps_with(self, !self.is_ladder()))?;
        if self.stopping_rule.is_none() && has_games && !self.is_self_play() {
            super::standings::write(f, "Player", self)?;
        }
        super::seats::worth(self).iter().try_for_each(|seats| writeln!(f, "{seats}\n"))?;
        super::block::all(self).iter().try_for_each(|block| writeln!(f, "{block}\n"))?;
        writeln!(f, "{}\n", wrap(&legend(self)))?;
        let word = |(ending, count): (&str, u64)| {
            format!("{} {:.40}", grouped(count), ending.escape_debug().to_string())
        };
        let endings: Vec<String> = endings(self).into_iter().map(word).collect();
        if !endings.is_empty() {
            writeln!(f, "{}\n", wrap(&format!("Endings: {}.", endings.join(", "))))?;
        }
        if let Some(faults) = faults(self) {
            writeln!(f, "{}\n", wrap(&faults))?;
        }
        for advice in self.pairings.iter().filter_map(|step| step.advice.as_deref()) {
            writeln!(f, "{}\n", wrap(advice))?;
        }
        for gate in &self.gates.results {
            writeln!(f, "{}:\n", gate.title)?;
            if let Some(table) = verdict::gate_table(gate) {
                writeln!(f, "{table}\n")?;
            }
            for paragraph in verdict::gate_paragraphs(self, gate) {
                writeln!(f, "{}\n", wrap(&paragraph))?;
            }
        }
        if let Some(aside) = verdict::games_aside(self) {
            writeln!(f, "{}\n", wrap(&aside))?;
        }
        f.write_str(&verdict::headline(self))
    }
}

/// The title line, followed by the pass criterion if there is one.
pub fn heading(summary: &Summary) -> Vec<String> {
    let (Title { kind, subject }, Summary { game, seed, .. }) = (Title::new(summary, "`"), summary);
    let rungs =
        summary.is_ladder().then(|| format!(", {}", counted(summary.players.len() as u64, "rung")));
    let seats = summary.seating.map_or(String::new(), |it| format!(", {}", it.in_words()));
    let title =
        format!("{kind} {subject}: {game}{seats}{}, seed {seed}", rungs.unwrap_or_default());
    [title].into_iter().chain(terms(summary)).collect()
}

/// The pass criterion as a sentence, or `None` for a match.
pub fn terms(summary: &Summary) -> Option<String> {
    Some(match summary.stopping_rule? {
        StoppingRule::Bar(bar) if bar.opponents == Opponents::All => {
            format!("Each rung must score {}.", describe_rule(&bar))
        }
        StoppingRule::Bar(bar) => {
            format!("Each rung must score {} against the one below.", describe_rule(&bar))
        }
        StoppingRule::Sprt(sprt) => check::terms(&sprt, summary),
    })
}

/// The table of pairings.
pub fn steps(summary: &Summary) -> Table {
    steps_with(summary, true)
}

fn steps_with(summary: &Summary, has_elo: bool) -> Table {
    let who = match summary.stopping_rule {
        Some(StoppingRule::Bar(_)) if summary.has_distant_pairings() => "Pairing",
        Some(StoppingRule::Bar(_)) => "Step",
        Some(StoppingRule::Sprt(_)) => "Candidate vs baseline",
        None => "Pairing",
    };
    if summary.seating.is_some() {
        return super::seats::steps(summary, who, |step| {
            has_elo.then(|| elo_difference(&step.figures))
        });
    }
    let header =
        [who, "Games", "Won", "Drawn", "Lost", "Score", "True score", "Elo", "LLR", "Verdict"];
    Table::new(&header, summary.pairings.iter().map(|step| step_row(step, has_elo)))
}

/// Each player's forfeits, restarts and overruns, if there were any.
pub fn faults(summary: &Summary) -> Option<String> {
    let totals = summary.faults();
    (!totals.0.is_empty()).then(|| format!("Faults: {}.", totals.in_words()))
}

/// How many of the games that count ended in each way, the commonest first. It is empty if a driver
/// reported no endings.
pub fn endings(summary: &Summary) -> Vec<(&str, u64)> {
    let mut counts = BTreeMap::<&str, u64>::new();
    for (ending, count) in summary.pairings.iter().flat_map(|step| &step.endings) {
        *counts.entry(ending).or_default() += count;
    }
    if counts.keys().all(|&ending| ending == UNKNOWN_ENDING) {
        return Vec::new();
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts
}

/// A stopping rule in words: `at least 60%`, `SPRT [-10, 0] logistic Elo`.
pub fn describe_rule(stopping_rule: impl Into<StoppingRule>) -> String {
    let bar = match stopping_rule.into() {
        StoppingRule::Bar(bar) => bar,
        StoppingRule::Sprt(Sprt { elo0, elo1, model, .. }) => {
            return format!("SPRT [{elo0}, {elo1}] {} Elo", model.name());
        }
    };
    if bar.opponents == Opponents::All {
        let [step, distant] = [1, 2]
            .map(|apart| describe_rule(&Bar { opponents: Opponents::Next, ..bar.between(apart) }));
        return match bar.max_score {
            Some(_) => {
                format!("{step} against the one below, and {distant} against all lower ones")
            }
            None => format!("{step} against every rung below"),
        };
    }
    let range = match bar.max_score {
        None => format!("at least {}", bar.describe_limit(bar.score)),
        Some(max) => {
            format!("from {} to {}", bar.describe_limit(bar.score), bar.describe_limit(max))
        }
    };
    match bar.rule {
        Rule::Sequential { .. } => range,
        Rule::Observed { games } => format!("{range} in {}", counted(games, "game")),
    }
}

pub fn legend(summary: &Summary) -> String {
    let stopping_rule = summary.stopping_rule;
    let scoring =
        summary.seating.map_or("A draw scores half a win.".to_owned(), super::seats::legend);
    let figure =
        if stopping_rule.and_then(|it| it.bar()?.points).is_some() { "margin" } else { "score" };
    let judged = match stopping_rule {
        Some(StoppingRule::Bar(bar)) if bar.is_observed() => {
            " The observed rule uses only the score, not the range."
        }
        Some(StoppingRule::Bar(_)) => " A step passes only when that whole range clears the bar.",
        Some(StoppingRule::Sprt(_)) => {
            let seats = summary.seating.map(|_| scoring + " ");
            return seats.unwrap_or_default() + &check::legend(summary);
        }
        None if summary.is_self_play() => " Results are those of the side that moves first.",
        None => "",
    };
    format!(
        "{scoring} The true {figure} is the {figure} over infinitely many games; each \
         end of its range is a one-sided {} bound.{judged}",
        chosen_percent(1.0 - stopping_rule.map_or(DEFAULT_RISK, StoppingRule::alpha)),
    )
}

/// The Elo difference with its error. A clean sweep gives only a bound.
pub fn elo_difference(figures: &Figures) -> String {
    let Figures { elo, elo_error, .. } = *figures;
    if figures.games == 0 {
        BLANK.to_owned()
    } else if let Some(sign) = figures.bound_sign() {
        format!("{sign} {}", signed(elo))
    } else if elo_error < 9.5 {
        format!("{:+.2} ± {elo_error:.2}", elo::rounded(elo, 2))
    } else {
        format!("{} ± {elo_error:.0}", signed(elo))
    }
}

pub fn signed(elo: f64) -> String {
    if elo.round() == 0.0 { "0".to_owned() } else { format!("{elo:+.0}") }
}

fn step_row(step: &PairingSummary, has_elo: bool) -> [String; 10] {
    let has_games = step.figures.games > 0;
    [
        format!("{} vs {}", step.a, step.b),
        grouped(step.figures.games),
        grouped(step.wins),
        grouped(step.draws),
        grouped(step.losses),
        or_blank(has_games.then(|| percent(step.figures.score))),
        or_blank((has_games && step.llr.is_none()).then(|| step.figures.range())),
        or_blank(has_elo.then(|| elo_difference(&step.figures))),
        or_blank(step.llr.map(|llr| format!("{llr:.2}"))),
        or_blank(step.verdict.map(|verdict| verdict.to_string())),
    ]
}
