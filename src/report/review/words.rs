//! A review in words and figures, and its report for the terminal.

use std::fmt;

use super::{Estimate, Mistake, OPENING_PLIES, PlayerReview, Review, SKIPPED_PLIES};
use crate::report::table::{BLANK, Table, or_blank};
use crate::report::verdict::gate_table;
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

/// How many of each player's mistakes the terminal lists.
const MISTAKES_LISTED: usize = 3;

/// One table of a review, with a row for each player.
pub struct Topic {
    pub title: &'static str,
    pub table: Table,
    /// How to read the table.
    pub legend: String,
}

impl Review {
    /// How to read the figures.
    pub fn legend(&self) -> String {
        let is_checked_in_full = |player: &PlayerReview| {
            player.wins_in_one_turns.is_none_or(|turns| turns == player.moves_played)
        };
        let wins_in_one = if self.players.iter().all(|player| player.wins_in_one_turns == Some(0)) {
            ""
        } else if self.players.iter().all(is_checked_in_full) {
            " Wins in one are found by the rules, in all moves."
        } else {
            " Wins in one are found by the rules, in a sample of games."
        };
        format!(
            "A move's loss is how far it lowers the score of the judge, `{}`, in its own units (for \
             chess, a pawn is 100). A blunder loses {} or more. Scores are capped at {} for either side, \
             and moves in positions that had reached the cap are left out.{wins_in_one} Intervals are 95%.",
            self.judge,
            grouped(self.blunder.into()),
            grouped(self.cap.into()),
        )
    }

    /// The table of the judged moves and the wins in one.
    pub fn mistakes(&self) -> Topic {
        let row = |player: &PlayerReview| {
            [
                player.name.clone(),
                grouped(player.moves_judged),
                or_blank(player.loss()),
                or_blank(player.blunder_share()),
                or_blank(player.blunder_interval()),
                player.missed(),
            ]
        };
        let header =
            ["Player", "Judged", "Mean loss", "Blunders", "Interval", "Wins in one missed"];
        let table = Table::new(&header, self.players.iter().map(row));
        Topic { title: "Mistakes", table, legend: self.legend() }
    }

    /// The tables of the figures beyond those of the judged moves. A review from an older release
    /// has none.
    pub fn topics(&self, noun: &str) -> Vec<Topic> {
        let topics = [self.finishing(noun), self.openings(noun), self.agreement(noun)];
        topics.into_iter().filter(|topic| topic.table.header.len() > 1).collect()
    }

    fn finishing(&self, noun: &str) -> Topic {
        let row = |player: &PlayerReview| {
            let won = player.won_positions.as_ref();
            let length = player.length.as_ref();
            let median = length.and_then(|length| length.median_plies);
            [
                Some(player.name.clone()),
                won.map(|won| format!("{} of {}", grouped(won.unwon), grouped(won.games))),
                won.filter(|won| won.cut_short > 0).map(|won| grouped(won.cut_short)),
                won.and_then(|won| won.unwon_rate).map(Estimate::as_share),
                median.map(Estimate::as_count),
                length.map(|length| grouped(length.longest_plies)),
            ]
            .map(or_blank)
        };
        let header = [noun, "Failed to win", "Cut short", "Share", "Median plies", "Longest"];

        let mut legend = format!(
            "\"Failed to win\" counts the sampled games in which the judge scored one of the player's \
             turns at {}, and which it then drew or lost. A ply is one move by one side, and plies \
             are counted after the opening.",
            grouped(self.cap.into())
        );
        let mut all_won = self.players.iter().filter_map(|player| player.won_positions.as_ref());
        if all_won.any(|won| won.cut_short > 0) {
            legend += " A game that was cut short by adjudication or a forfeit does not show whether \
                       the player could finish it, so the interval allows for either.";
        }
        let mut lengths = self.players.iter().filter_map(|player| player.length.as_ref());
        if lengths.any(|length| length.shortest_adjudicated_plies.is_some()) {
            legend += " Some games were adjudicated, and would have been longer.";
        }
        Topic {
            title: "Finishing",
            table: Table::new(&header, self.players.iter().map(row)),
            legend,
        }
    }

    fn openings(&self, noun: &str) -> Topic {
        let row = |player: &PlayerReview| {
            let openings = player.openings.as_ref();
            [
                Some(player.name.clone()),
                openings
                    .map(|seen| format!("{} of {}", grouped(seen.distinct), grouped(seen.games))),
                openings.and_then(|seen| seen.same_opening_rate).map(Estimate::as_share),
                openings.filter(|seen| seen.commonest_games > 1).map(|seen| {
                    format!("{:.60} ({})", seen.commonest, grouped(seen.commonest_games))
                }),
            ]
            .map(or_blank)
        };
        let header = [noun, "Different", "Two games alike", "Commonest (games)"];
        let legend = format!(
            "An opening is the first {OPENING_PLIES} plies of a game that the player began against \
             itself, from where a person's game starts."
        );
        Topic {
            title: "Openings",
            table: Table::new(&header, self.players.iter().map(row)),
            legend,
        }
    }

    fn agreement(&self, noun: &str) -> Topic {
        let row = |player: &PlayerReview| {
            let people = player.people.as_ref();
            [
                Some(player.name.clone()),
                people
                    .map(|seen| format!("{} of {}", grouped(seen.same_moves), grouped(seen.moves))),
                people.and_then(|seen| seen.same_move_rate).map(Estimate::as_share),
            ]
            .map(or_blank)
        };
        let legend = self.people.as_ref().map(|sample| {
            format!(
                "Each player was asked about the same positions, from {} of `{}`. They are after ply \
                 {SKIPPED_PLIES}, and the judge scores them within {} of even.",
                counted(sample.games, "game"),
                sample.file,
                grouped(sample.near_even.into()),
            )
        });
        Topic {
            title: "People's moves",
            table: Table::new(&[noun, "Same move", "Share"], self.players.iter().map(row)),
            legend: legend.unwrap_or_default(),
        }
    }

    /// Why the review lacks figures of openings, if a player could not be asked for them.
    pub fn unavailable_note(&self) -> Option<String> {
        let why = self.openings_failure.as_ref()?;
        Some(format!("Openings could not be measured: {why:.300}."))
    }
}

impl Estimate {
    /// Such as `2.5% (1.1% to 5.7%)`.
    pub fn as_share(self) -> String {
        format!("{} ({} to {})", percent(self.value), percent(self.lower), percent(self.upper))
    }

    /// Such as `84 (78 to 91)`.
    pub fn as_count(self) -> String {
        format!("{:.0} ({:.0} to {:.0})", self.value, self.lower, self.upper)
    }
}

impl PlayerReview {
    /// The share of the judged moves that are blunders, such as `2.5%`.
    pub fn blunder_share(&self) -> Option<String> {
        // A share without its interval would look more exact than it is.
        self.blunder_interval()?;
        self.blunder_rate.map(percent)
    }

    /// The interval of the share of blunders, such as `1.1% to 5.7%`.
    fn blunder_interval(&self) -> Option<String> {
        let lower = percent(self.blunder_rate_lower?);
        let upper = percent(self.blunder_rate_upper?);
        Some(format!("{lower} to {upper}"))
    }

    /// The mean loss of a move, such as `41 ± 9`.
    pub fn loss(&self) -> Option<String> {
        Some(format!("{:.0} ± {:.0}", self.mean_loss?, self.mean_loss_error?))
    }

    /// How many wins in one move the player missed, such as `5 of 14`.
    pub fn missed(&self) -> String {
        if self.wins_in_one_turns == Some(0) {
            return BLANK.to_owned();
        }
        format!("{} of {}", grouped(self.wins_in_one_missed), grouped(self.wins_in_one))
    }

    /// At most `count` of its mistakes: the worst moves, and then a missed win in one and an unwon
    /// game if it has those.
    pub fn mistakes(&self, count: usize) -> impl Iterator<Item = &Mistake> {
        let unwon = self.won_positions.as_ref().and_then(|won| won.examples.first());
        let others = self.missed_wins.first().into_iter().chain(unwon);
        let worst_count = count.saturating_sub(others.clone().count());
        self.worst_moves.iter().take(worst_count).chain(others)
    }
}

impl Mistake {
    /// Where the move was played, and what was wrong with it.
    pub fn describe(&self) -> String {
        let Self { game, ply, played, better, .. } = self;
        let fault = match (self.loss, &self.ending) {
            (Some(loss), _) => format!("loses {}; {better} is better", grouped(loss.into())),
            (None, Some(ending)) => {
                format!("is its last move in a won position; the game is {ending}")
            }
            (None, None) => format!("misses the win by {better}"),
        };
        format!("Game {game}, ply {ply}: {played} {fault}")
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Review of {}, seed {}\n", counted(self.games, "game"), self.seed)?;
        let Topic { table, legend, .. } = self.mistakes();
        write!(f, "{table}\n\n{}", wrap(&legend))?;

        let unscored: u64 = self.players.iter().map(|player| player.moves_unscored).sum();
        if unscored > 0 {
            write!(f, "\nThe judge gave no score for {}.", counted(unscored, "sampled move"))?;
        }

        for Topic { title, table, legend } in self.topics("Player") {
            write!(f, "\n\n{title}\n\n{table}\n\n{}", wrap(&legend))?;
        }
        if let Some(note) = self.unavailable_note() {
            write!(f, "\n\n{}", wrap(&note))?;
        }

        for player in &self.players {
            let mistakes: Vec<&Mistake> = player.mistakes(MISTAKES_LISTED).collect();
            if !mistakes.is_empty() {
                write!(f, "\n\nWorst moves of `{}`:", player.name)?;
            }
            for mistake in mistakes {
                write!(f, "\n  {}", mistake.describe())?;
            }
        }

        let gate = self.gate();
        if let Some(table) = gate_table(&gate) {
            write!(f, "\n\n{}\n\n{table}\n", gate.title)?;
            for paragraph in &gate.details {
                write!(f, "\n{}", wrap(paragraph))?;
            }
            let gap = if gate.details.is_empty() { "\n" } else { "\n\n" };
            write!(f, "{gap}{}", gate.headline())?;
        }
        Ok(())
    }
}
