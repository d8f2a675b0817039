//! The statistics of cutechess-cli, and numbers written as it writes them.

use std::f64::consts::{PI, SQRT_2};
use std::ops::Add;

use libm::{erf, log, log10, pow};

use crate::stats::sprt::Sprt;

/// Some games, from one side.
#[derive(Clone, Copy, Default)]
pub struct Results {
    pub wins: u64,
    pub losses: u64,
    pub draws: u64,
}

impl Add for Results {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            losses: self.losses + other.losses,
            draws: self.draws + other.draws,
        }
    }
}

impl Results {
    pub fn for_opponent(self) -> Self {
        Self { wins: self.losses, losses: self.wins, draws: self.draws }
    }

    pub fn games(self) -> u64 {
        self.wins + self.losses + self.draws
    }

    pub fn points(self) -> f64 {
        self.wins as f64 + self.draws as f64 / 2.0
    }

    /// The share of the points. Like the other figures, it is NaN before the first game.
    pub fn score(self) -> f64 {
        self.points() / self.games() as f64
    }

    pub fn draw_ratio(self) -> f64 {
        self.draws as f64 / self.games() as f64
    }

    pub fn elo(self) -> f64 {
        elo_of(self.score())
    }

    /// Half the width of the 95% interval of the Elo.
    pub fn elo_error(self) -> f64 {
        let games = self.games() as f64;
        let score = self.score();
        let mut squares = 0.0;
        for (count, points) in [(self.wins, 1.0), (self.losses, 0.0), (self.draws, 0.5)] {
            squares += count as f64 * (points - score) * (points - score);
        }
        let margin = normal_quantile_975() * squares.sqrt() / games;
        (elo_of(score + margin) - elo_of(score - margin)) / 2.0
    }

    /// The likelihood of superiority, from the games that were not drawn.
    pub fn los(self) -> f64 {
        let lead = self.wins as f64 - self.losses as f64;
        let decisive = (self.wins + self.losses) as f64;
        (1.0 + erf(lead / (2.0 * decisive).sqrt())) / 2.0
    }

    /// The log-likelihood ratio under the BayesElo model, whose draw Elo is estimated from the games.
    /// Half a game is added to each of the three counts.
    pub fn llr(self, sprt: &Sprt) -> f64 {
        let counts = [self.wins, self.losses, self.draws].map(|count| count as f64 + 0.5);
        let total: f64 = counts.iter().sum();
        let odds_against = |count: f64| total / count - 1.0;
        let draw_elo = 200.0 * log10(odds_against(counts[0]) * odds_against(counts[1]));

        // Between equal players, one Elo of BayesElo is worth this much logistic Elo.
        let chance_to_win = score_of(-draw_elo);
        let scale = 4.0 * chance_to_win * (1.0 - chance_to_win);
        let chances = |elo: f64| {
            let win = score_of(elo / scale - draw_elo);
            let loss = score_of(-elo / scale - draw_elo);
            [win, loss, 1.0 - win - loss]
        };

        let under_h0 = chances(sprt.elo0);
        let under_h1 = chances(sprt.elo1);
        (0..3).map(|result| counts[result] * log(under_h1[result] / under_h0[result])).sum()
    }

    /// The counts as the score lines have them: `3 - 1 - 2  [0.667] 6`.
    pub fn to_line(self) -> String {
        let Self { wins, losses, draws } = self;
        format!("{wins} - {losses} - {draws}  [{}] {}", fixed(self.score(), 3), self.games())
    }
}

fn elo_of(score: f64) -> f64 {
    -400.0 * log10(1.0 / score - 1.0)
}

fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + pow(10.0, -elo / 400.0))
}

/// The 97.5% quantile of the normal distribution by Winitzki's approximation of the inverse error
/// function. It is 1.957, where the true value is 1.960.
fn normal_quantile_975() -> f64 {
    let shape = 8.0 * (PI - 3.0) / (3.0 * PI * (4.0 - PI));
    let tail = log(1.0 - 0.95 * 0.95);
    let middle = 2.0 / (PI * shape) + tail / 2.0;
    SQRT_2 * ((middle * middle - tail / shape).sqrt() - middle).sqrt()
}

/// `number` with this many decimals, as Qt writes it: a tie is rounded away from zero, and an exact
/// zero has no sign.
pub fn fixed(number: f64, decimals: usize) -> String {
    if number.is_nan() {
        return "nan".to_owned();
    }
    let size = number.abs();
    // A binary fraction is halfway between two decimals only if this multiple of it is odd.
    let is_tie = (size * f64::from(2 << decimals)) % 2.0 == 1.0;
    let size = if is_tie { size.next_up() } else { size };
    let sign = if number < 0.0 { "-" } else { "" };
    format!("{sign}{size:.decimals$}")
}

/// `number` with three significant digits, as C's `%.3g` writes it.
pub fn three_digits(number: f64) -> String {
    let scientific = format!("{number:.2e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return fixed(number, 0);
    };
    let without_zeros = |text: &str| text.trim_end_matches('0').trim_end_matches('.').to_owned();
    match exponent.parse::<i32>().unwrap_or(0) {
        2 => fixed(number, 0),
        exponent @ -4..2 => without_zeros(&fixed(number, (2 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", without_zeros(digits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_qt_writes_them() {
        assert_eq!(fixed(0.5625, 3), "0.563");
        assert_eq!(fixed(-0.0, 1), "0.0");
        assert_eq!(fixed(f64::NEG_INFINITY, 1), "-inf");
        let written = [0.0, -2.944, 0.01204, 100.4, 1234.0, 0.00002].map(three_digits);
        assert_eq!(written, ["0", "-2.94", "0.012", "100", "1.23e+03", "2e-05"]);
    }
}
