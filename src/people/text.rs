//! The table and the sentences of a report on levels, and their layout for the terminal.

use std::fmt;

use super::among_bots::BotRating;
use super::report::{Level, LevelReport};
use super::steps::{Finding, Step};
use crate::rate::{Interval, show_rating};
use crate::report::table::{Table, or_blank};
use crate::stats::elo::to_score;
use crate::stats::ratings::Rating;
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

const HEADER: [&str; 7] =
    ["Level", "For people", "Among bots", "Step", "Games", "Would win", "Stronger"];

impl LevelReport {
    pub(super) fn heading(&self) -> String {
        format!(
            "{} of {} against {}",
            counted(self.games, "game"),
            people(self.people),
            counted(self.levels.len() as u64, "level")
        )
    }

    /// The levels that people have played, with their ratings.
    fn rated(&self) -> impl Iterator<Item = (&Level, Rating)> {
        self.levels.iter().filter_map(|level| Some((level, level.for_people.as_ref()?.rating)))
    }

    pub fn table(&self) -> Table {
        let is_anchored = self.rated_people > 0 || self.rated().any(|(_, rating)| rating.anchored);
        let row = |level: &Level| {
            let figures = level.for_people.as_ref();
            let step = self.steps.iter().find(|step| step.a == level.name);
            let cells = [
                Some(level.name.clone()),
                figures.map(|figures| show_rating(&figures.rating, figures.interval, is_anchored)),
                level.among_bots.map(show_among_bots),
                step.map(show_step),
                figures.map(|figures| grouped(figures.results.games)),
                figures.map(|figures| format!("{:.0}%", 100.0 * figures.would_win)),
                figures.map(|figures| format!("{:.0}%", 100.0 * figures.stronger)),
            ];
            cells.map(or_blank)
        };
        Table::new(&HEADER, self.levels.iter().map(row))
    }

    pub(super) fn legend(&self) -> String {
        let mut sentences = Vec::new();
        if self.rated_people > 0 {
            sentences.push(format!(
                "The scale is that of the ratings of {}.",
                people(self.rated_people)
            ));
        } else if let Some((level, rating)) =
            self.rated().find(|(_, rating)| rating.elo_error == 0.0)
        {
            sentences.push(format!("Ratings are relative to `{}` at {}.", level.name, rating.elo));
        }
        sentences.push(
            "Each ± is a 95% interval. \"Would win\" is the share of all these people who would win a \
             game against the level, and \"Stronger\" the share who are rated above it."
                .to_owned(),
        );

        let mut among_bots = self.levels.iter().filter_map(|level| level.among_bots).peekable();
        let has_bot_ratings = among_bots.peek().is_some();
        let has_sweep = self.basis.games.totals.iter().any(|level| level.is_sweep());
        if has_sweep || among_bots.any(|bots| bots.rating.elo_is_bound) {
            sentences.push("A * marks a bound: one side won every game.".to_owned());
        }
        if !has_bot_ratings {
            sentences.push(
                "For the ratings among bots, give the folder of the ladder's run too.".to_owned(),
            );
        }
        sentences.join(" ")
    }

    /// A sentence for each step that is a cliff or a waste.
    pub(super) fn findings(&self) -> Vec<String> {
        self.steps.iter().filter_map(describe_finding).collect()
    }

    /// The conclusion: a word in capitals, a colon and a sentence.
    pub(super) fn last_line(&self) -> String {
        if self.findings_withheld {
            return "WITHHELD: the games cannot tell skill from level, so no step is judged."
                .to_owned();
        }
        match self.findings().len() as u64 {
            0 => "RATED: no step is shown to be a cliff or a waste.".to_owned(),
            count => {
                format!("UNEVEN: {} should be changed for these people.", counted(count, "step"))
            }
        }
    }
}

fn show_among_bots(BotRating { rating, limits }: BotRating) -> String {
    show_rating(&rating, Interval::new(rating.elo, rating.elo_error, limits), false)
}

fn show_step(step: &Step) -> String {
    let gap = Rating { elo: step.elo, elo_error: step.elo_error, ..Rating::default() };
    show_rating(&gap, step.interval, false)
}

fn describe_finding(Step { a, b, elo, interval, finding, .. }: &Step) -> Option<String> {
    let score = match (interval.elo_lower, interval.elo_upper) {
        (Some(lower), None) => format!("under {}", percent(to_score(-lower))),
        (None, Some(upper)) => format!("over {}", percent(to_score(-upper))),
        _ => percent(to_score(-elo)),
    };
    Some(match (*finding)? {
        Finding::Cliff => format!(
            "The step from `{b}` to `{a}` is a cliff: someone who is even with the first scores \
             {score} against the second. Add a level between them."
        ),
        Finding::Waste => format!(
            "The step from `{b}` to `{a}` is wasted: someone who is even with the first still \
             scores {score} against the second. Drop one, or move them apart."
        ),
    })
}

fn people(count: usize) -> String {
    if count == 1 { "1 person".to_owned() } else { format!("{} people", grouped(count as u64)) }
}

impl fmt::Display for LevelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}\n\n{}\n\n", self.heading(), self.table(), wrap(&self.legend()))?;
        for finding in self.findings() {
            write!(f, "{}\n\n", wrap(&finding))?;
        }
        f.write_str(&self.last_line())
    }
}
