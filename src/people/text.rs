//! The table and the sentences of a report on levels, and their layout for the terminal.

use std::fmt;

use super::among_bots::BotRating;
use super::report::{ForPeople, Level, LevelReport};
use super::steps::{Finding, Step};
use crate::option::PEOPLE;
use crate::rate::{Interval, show_rating};
use crate::report::table::{Table, or_blank};
use crate::report::terminal::WHAT_ELO_IS;
use crate::stats::Verdict;
use crate::stats::elo::to_score;
use crate::stats::ratings::Rating;
use crate::text::number::{counted, grouped, percent};
use crate::text::{listed, wrap};

const HEADER: [&str; 8] =
    ["Level", "For people", "Step", "Finding", "Would win", "Stronger", "Games", "Among bots"];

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

    /// A level's rating for people, in words.
    pub(super) fn show_level(&self, figures: &ForPeople) -> String {
        let is_anchored = self.rated_people > 0 || self.rated().any(|(_, rating)| rating.anchored);
        show_rating(&figures.rating, figures.interval, is_anchored)
    }

    /// The step up to a `level`, unless it is the lowest that people have played.
    pub(super) fn step_to(&self, level: &Level) -> Option<&Step> {
        self.steps.iter().find(|step| step.a == level.name)
    }

    pub fn table(&self) -> Table {
        let row = |level: &Level| {
            let figures = level.for_people.as_ref();
            let step = self.step_to(level);
            let cells = [
                Some(level.name.clone()),
                figures.map(|figures| self.show_level(figures)),
                step.map(show_step),
                step.and_then(|step| step.finding).map(|finding| finding.label().to_owned()),
                figures.map(|figures| format!("{:.0}%", 100.0 * figures.would_win)),
                figures.map(|figures| format!("{:.0}%", 100.0 * figures.stronger)),
                figures.map(|figures| grouped(figures.results.games)),
                level.among_bots.map(show_among_bots),
            ];
            cells.map(or_blank)
        };
        let verdict = |level| self.step_to(level)?.finding.map(|_| Verdict::Fail);
        let verdicts = self.levels.iter().map(verdict);
        Table::new(&HEADER, self.levels.iter().map(row)).with_verdicts(verdicts)
    }

    pub(super) fn legend(&self) -> String {
        let mut sentences = vec![WHAT_ELO_IS.to_owned()];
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
            "Each ± is a 95% interval. \"Step\" is the gap to the level below. \"Would win\" is the \
             share of all these people who would win a game against the level, and \"Stronger\" the \
             share who are rated above it."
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

    /// A paragraph for each step with a finding, and then one on how to mend them all.
    pub(super) fn findings(&self) -> Vec<String> {
        // A wrong order comes first, since it may be the cause of the other findings.
        let mut steps: Vec<&Step> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.finding != Some(Finding::Reversed));
        let mut paragraphs: Vec<String> =
            steps.into_iter().filter_map(|step| self.describe_finding(step)).collect();
        if !paragraphs.is_empty() {
            let first = if self.is_out_of_order() { "Once the order is right, " } else { "" };
            paragraphs.push(format!("{first}{}", how_to_space_evenly()));
        }
        paragraphs
    }

    pub(super) fn is_out_of_order(&self) -> bool {
        self.steps.iter().any(|step| step.finding == Some(Finding::Reversed))
    }

    fn describe_finding(&self, step: &Step) -> Option<String> {
        let Step { a, b, elo, interval, .. } = step;
        let score = match (interval.elo_lower, interval.elo_upper) {
            (Some(lower), None) => format!("under {}", percent(to_score(-lower))),
            (None, Some(upper)) => format!("over {}", percent(to_score(-upper))),
            _ => percent(to_score(-elo)),
        };
        Some(match step.finding? {
            Finding::Cliff => format!(
                "The step from `{b}` to `{a}` is a cliff: someone who is even with the first scores \
                 {score} against the second. {}",
                self.how_to_bridge(step),
            ),
            Finding::Waste if *elo < 0.0 => format!(
                "The step from `{b}` to `{a}` is wasted, and may be the wrong way round: someone who \
                 is even with the first scores {score} against the second. Drop one, or make `{a}` \
                 harder."
            ),
            Finding::Waste => format!(
                "The step from `{b}` to `{a}` is wasted: someone who is even with the first still \
                 scores {score} against the second. Drop one, or move them apart."
            ),
            Finding::Reversed => {
                let gap = match (interval.elo_lower, interval.elo_upper) {
                    (None, Some(upper)) => format!("at least {:.0}", -upper),
                    _ => format!("{:.0} ± {:.0}", -elo, step.elo_error),
                };
                format!(
                    "The order is wrong: `{a}` is {gap} Elo easier than `{b}`, and should be harder. \
                     Someone who is even with `{b}` scores {score} against it. List `{a}` before \
                     `{b}`, or make it harder."
                )
            }
        })
    }

    /// What to do about a `cliff`, which may be one only because other levels are out of place.
    fn how_to_bridge(&self, cliff: &Step) -> String {
        let elo_of = |name: &str| {
            self.rated().find(|(level, _)| level.name == name).map(|(_, rating)| rating.elo)
        };
        let mut between = Vec::new();
        for (level, rating) in self.rated() {
            if elo_of(&cliff.b) < Some(rating.elo) && Some(rating.elo) < elo_of(&cliff.a) {
                between.push(format!("`{}`", level.name));
            }
        }
        if between.is_empty() || !self.is_out_of_order() {
            return "Add a level between them.".to_owned();
        }
        format!("People put {} between them, so mend the order first.", listed(between))
    }

    /// The conclusion: a word in capitals, a colon and a sentence.
    pub(super) fn last_line(&self) -> String {
        if self.findings_withheld {
            return "WITHHELD: the games cannot tell skill from level, so no step is judged."
                .to_owned();
        }
        let count = self.steps.iter().filter(|step| step.finding.is_some()).count();
        if count == 0 && self.undecided_steps > 0 {
            return format!(
                "UNDECIDED: there are too few games to judge {} of {}.",
                self.undecided_steps,
                counted(self.levels.len() as u64 - 1, "step"),
            );
        }
        if count == 0 {
            return "RATED: no step is shown to be a cliff, a waste or in the wrong order."
                .to_owned();
        }
        let order = if self.is_out_of_order() { "the order is wrong, and " } else { "" };
        let steps = counted(count as u64, "step");
        format!("UNEVEN: {order}{steps} should be changed for these people.")
    }
}

/// A sentence that names the command which mends uneven steps.
pub(super) fn how_to_space_evenly() -> String {
    format!(
        "`rungs calibrate {PEOPLE}`, given these games and the ladder, writes a new ladder whose steps \
         are even for these people."
    )
}

fn show_among_bots(BotRating { rating, limits }: BotRating) -> String {
    show_rating(&rating, Interval::new(rating.elo, rating.elo_error, limits), false)
}

pub(super) fn show_step(step: &Step) -> String {
    let gap = Rating { elo: step.elo, elo_error: step.elo_error, ..Rating::default() };
    show_rating(&gap, step.interval, false)
}

fn people(count: usize) -> String {
    if count == 1 { "1 person".to_owned() } else { format!("{} people", grouped(count as u64)) }
}

impl fmt::Display for LevelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n\n{}\n\n{}\n\n", self.heading(), self.table(), wrap(&self.legend()))?;
        write!(f, "{}", self.felt_wrong)?;
        for finding in self.findings() {
            write!(f, "{}\n\n", wrap(&finding))?;
        }
        f.write_str(&self.last_line())
    }
}
