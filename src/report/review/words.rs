//! A review in words and figures, and its report for the terminal.

use std::fmt;

use super::{Mistake, PlayerReview, Review};
use crate::report::table::{Table, or_blank};
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

/// How many of each player's mistakes the terminal lists.
const MISTAKES_LISTED: usize = 3;

impl Review {
    /// How to read the figures.
    pub fn legend(&self) -> String {
        format!(
            "A move's loss is how far it lowers the score of the judge, `{}`. A blunder loses {} or \
             more. Scores are capped at {} for either side, and moves in positions that had reached the cap are \
             left out. Wins in one are found by the rules, in all moves. Intervals are 95%.",
            self.judge,
            grouped(self.blunder.into()),
            grouped(self.cap.into()),
        )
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
        format!("{} of {}", grouped(self.wins_in_one_missed), grouped(self.wins_in_one))
    }

    /// At most `count` of its mistakes: the worst moves, with a missed win last if it has one.
    pub fn mistakes(&self, count: usize) -> impl Iterator<Item = &Mistake> {
        let missed = self.missed_wins.first();
        let worst_count = if missed.is_some() { count - 1 } else { count };
        self.worst_moves.iter().take(worst_count).chain(missed)
    }
}

impl Mistake {
    /// Where the move was played, and what was wrong with it.
    pub fn describe(&self) -> String {
        let Self { game, ply, played, better, .. } = self;
        let fault = match self.loss {
            Some(loss) => format!("loses {}; {better} is better", grouped(loss.into())),
            None => format!("misses the win by {better}"),
        };
        format!("Game {game}, ply {ply}: {played} {fault}")
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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
        writeln!(f, "Review of {}, seed {}\n", counted(self.games, "game"), self.seed)?;
        write!(f, "{}\n\n", Table::new(&header, self.players.iter().map(row)))?;
        f.write_str(&wrap(&self.legend()))?;

        let unscored: u64 = self.players.iter().map(|player| player.moves_unscored).sum();
        if unscored > 0 {
            write!(f, "\nThe judge gave no score for {}.", counted(unscored, "sampled move"))?;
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
        Ok(())
    }
}
