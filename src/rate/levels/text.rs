//! The table and the sentences of a report on levels, and their layout for the terminal.

use std::fmt;

use super::steps::{Finding, Step};
use super::{Level, LevelReport};
use crate::report::standings::with_error;
use crate::report::table::{Table, or_blank};
use crate::report::terminal::signed;
use crate::stats::elo::to_score;
use crate::stats::ratings::Rating;
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

impl LevelReport {
    pub(super) fn heading(&self) -> String {
        format!(
            "{} of {} against {}",
            counted(self.games, "game"),
            people(self.people),
            counted(self.levels.len() as u64, "level")
        )
    }

    fn is_anchored(&self) -> bool {
        self.rated_people > 0 || self.rated().any(|(_, rating)| rating.anchored)
    }

    pub(super) fn rated(&self) -> impl Iterator<Item = (&Level, Rating)> {
        self.levels.iter().filter_map(|it| Some((it, it.for_people.as_ref()?.rating)))
    }

    pub fn table(&self) -> Table {
        let row = |level: &Level| {
            let (people, step) =
                (level.for_people.as_ref(), self.steps.iter().find(|it| it.a == level.name));
            let bots = level.bot_elo.zip(level.bot_elo_error).map(|(elo, elo_error)| Rating {
                elo,
                elo_error,
                ..Rating::default()
            });
            let cells = [
                Some(level.name.clone()),
                people.map(|it| with_error(&it.rating, self.is_anchored())),
                bots.map(|it| with_error(&it, false)),
                step.map(|it| format!("{} ± {:.0}", signed(it.elo), it.elo_error)),
                people.map(|it| grouped(it.results.games)),
                people.map(|it| format!("{:.0}%", 100.0 * it.would_win)),
                people.map(|it| format!("{:.0}%", 100.0 * it.stronger)),
            ];
            cells.map(or_blank)
        };
        let header =
            ["Level", "For people", "Among bots", "Step", "Games", "Would win", "Stronger"];
        Table::new(&header, self.levels.iter().map(row))
    }

    pub(super) fn legend(&self) -> String {
        let scale = match self.rated().find(|(_, rating)| rating.elo_error == 0.0) {
            _ if self.rated_people > 0 => {
                format!("The scale is that of the ratings of {}.", people(self.rated_people))
            }
            Some((level, rating)) => {
                format!("Ratings are relative to `{}` at {}.", level.name, rating.elo)
            }
            None => String::new(),
        };
        let mut legend = format!(
            "{scale} Each ± is a 95% interval. \"Would win\" is the share of all these people who would \
             win a game against the level, and \"Stronger\" the share who are rated above it."
        );
        if self.rated().any(|(_, rating)| rating.elo_is_bound) {
            legend += " A * marks a level that won or lost every game.";
        }
        if self.levels.iter().all(|it| it.bot_elo.is_none()) {
            legend += " For the ratings among bots, give the folder of the ladder's run too.";
        }
        legend
    }

    /// A sentence for each step that is a cliff or a waste.
    pub(super) fn findings(&self) -> Vec<String> {
        let sentence = |Step { a, b, elo, finding, .. }: &Step| {
            let score = percent(to_score(-elo));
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
        };
        self.steps.iter().filter_map(sentence).collect()
    }

    /// A word in capitals, a colon and a sentence.
    pub(super) fn last_line(&self) -> String {
        match self.findings().len() {
            0 => "RATED: no step is shown to be a cliff or a waste.".to_owned(),
            count => format!(
                "UNEVEN: {} should be changed for these people.",
                counted(count as u64, "step")
            ),
        }
    }
}

fn people(count: usize) -> String {
    if count == 1 { "1 person".to_owned() } else { format!("{} people", grouped(count as u64)) }
}

impl fmt::Display for LevelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}\n\n{}\n\n", self.heading(), self.table(), wrap(&self.legend()))?;
        self.findings().iter().try_for_each(|finding| write!(f, "{}\n\n", wrap(finding)))?;
        f.write_str(&self.last_line())
    }
}
