//! A review in words and figures, and its report for the terminal.

use std::fmt;

use super::table::{Table, or_blank};
use crate::store::{Mistake, PlayerReview, Review};
use crate::text::number::{counted, grouped, percent};
use crate::text::wrap;

impl Review {
    /// How to read the figures.
    pub(super) fn legend(&self) -> String {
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
    /// Such as `2.5%`, and `1.1% to 5.7%`.
    pub(super) fn blunder_share(&self) -> Option<(String, String)> {
        let [lower, upper] = [self.blunder_rate_lower?, self.blunder_rate_upper?].map(percent);
        Some((percent(self.blunder_rate?), format!("{lower} to {upper}")))
    }

    /// Such as `41`, and `± 9`.
    pub(super) fn loss(&self) -> Option<(String, String)> {
        Some((format!("{:.0}", self.mean_loss?), format!("± {:.0}", self.mean_loss_error?)))
    }

    /// Such as `5 of 14`.
    pub(super) fn missed(&self) -> String {
        format!("{} of {}", grouped(self.wins_in_one_missed), grouped(self.wins_in_one))
    }

    /// At most `count` of its mistakes: the worst moves, with a missed win last if it has one.
    pub(super) fn mistakes(&self, count: usize) -> impl Iterator<Item = &Mistake> {
        let missed = self.missed_wins.first();
        self.worst_moves.iter().take(count - usize::from(missed.is_some())).chain(missed)
    }
}

impl Mistake {
    /// Where the move was played, and what was wrong with it.
    pub(super) fn describe(&self) -> String {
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
            let (rate, interval) = player.blunder_share().unzip();
            [
                player.name.clone(),
                grouped(player.moves_judged),
                or_blank(player.loss().map(|(mean, error)| format!("{mean} {error}"))),
                or_blank(rate),
                or_blank(interval),
                player.missed(),
            ]
        };
        let header =
            ["Player", "Judged", "Mean loss", "Blunders", "Interval", "Wins in one missed"];
        writeln!(f, "Review of {}, seed {}\n", counted(self.games, "game"), self.seed)?;
        write!(f, "{}\n\n", Table::new(&header, self.players.iter().map(row)))?;
        f.write_str(&wrap(&self.legend()))?;
        let unscored = self.players.iter().fold(0, |sum, player| sum + player.moves_unscored);
        if unscored > 0 {
            write!(f, "\nThe judge gave no score for {}.", counted(unscored, "sampled move"))?;
        }
        for player in self.players.iter().filter(|player| player.mistakes(1).next().is_some()) {
            write!(f, "\n\nWorst moves of `{}`:", player.name)?;
            for mistake in player.mistakes(3) {
                write!(f, "\n  {}", mistake.describe())?;
            }
        }
        Ok(())
    }
}
