//! Time controls and clocks. Times are in milliseconds.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::number::parse_decimal;

/// A time control: `base` for every `moves` moves, or for the whole game, plus `increment` per
/// move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeControl {
    pub moves: Option<u32>,
    pub base: u64,
    pub increment: u64,
    /// Whether the time that the opponent uses is added.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub hourglass: bool,
    /// The time for each move once the rest has run out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub byoyomi: u64,
}

fn is_zero(time: &u64) -> bool {
    *time == 0
}

/// Reads seconds, which may end in `s`, as milliseconds.
pub fn parse_seconds(text: &str) -> Option<u64> {
    let text = text.trim();
    let seconds = parse_decimal(text.strip_suffix('s').unwrap_or(text))?;
    (0.0..=1e7).contains(&seconds).then(|| (seconds * 1e3).round() as u64)
}

impl TimeControl {
    /// Whether `text` says that there is no clock.
    pub fn is_infinite(text: &str) -> bool {
        is_inf(text) || Self::parse_fields(text).is_some_and(|control| !control.has_time())
    }

    /// Reads `[MOVES/][hg][MINUTES:]SECONDS[+SECONDS]`. `MOVES` may be 0 or `inf`, for all of them.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_fields(text).filter(Self::has_time)
    }

    fn has_time(&self) -> bool {
        self.base + self.increment > 0
    }

    fn parse_fields(text: &str) -> Option<Self> {
        let (moves, times) = text.split_once('/').unwrap_or(("0", text));
        let moves = if is_inf(moves) { 0 } else { moves.trim().parse().ok()? };
        let hourglass = times.starts_with("hg");
        let times = times.strip_prefix("hg").unwrap_or(times);
        let (base, increment) = times.split_once('+').unwrap_or((times, "0"));
        let (minutes, seconds) = base.split_once(':').unwrap_or(("0", base));
        Some(Self {
            moves: (moves > 0).then_some(moves),
            base: 60 * parse_seconds(minutes)? + parse_seconds(seconds)?,
            increment: parse_seconds(increment)?,
            hourglass,
            byoyomi: 0,
        })
    }
}

fn is_inf(word: &str) -> bool {
    let word = word.trim();
    word.eq_ignore_ascii_case("inf") || word.eq_ignore_ascii_case("infinite")
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(moves) = self.moves {
            write!(f, "{moves}/")?;
        }
        if self.hourglass {
            f.write_str("hg")?;
        }
        let seconds = |ms: u64| ms as f64 / 1e3;
        if self.byoyomi == 0 {
            write!(f, "{}+{}", seconds(self.base), seconds(self.increment))
        } else {
            write!(f, "{} byoyomi {}", seconds(self.base), seconds(self.byoyomi))
        }
    }
}

/// An engine's time limit. The engine may exceed it by `margin` on each move, or, if
/// `margin_per_game` is set, by `margin` in total over a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Timing {
    Movetime {
        time: u64,
        margin: u64,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        margin_per_game: bool,
    },
    Clock {
        control: TimeControl,
        margin: u64,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        margin_per_game: bool,
    },
}

/// The moves on which one side exceeded its time in one game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Overruns {
    pub moves: u32,
    /// The total excess of those moves.
    pub ms: u64,
}

/// The searches that an engine made on a clock, and their total time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeUsed {
    pub moves: u64,
    pub ms: u64,
}

impl TimeUsed {
    pub fn add(&mut self, other: Self) {
        self.moves = self.moves.saturating_add(other.moves);
        self.ms = self.ms.saturating_add(other.ms);
    }
}

/// One side's time in one game.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub timing: Timing,
    left: Duration,
    moves_made: u32,
    late_moves: u32,
    late_by: Duration,
}

impl Clock {
    pub fn new(timing: Timing) -> Self {
        let left = Duration::from_millis(match timing {
            Timing::Movetime { time, .. } => time,
            // With no base time, the first move gets one increment.
            Timing::Clock { control, .. } if control.base == 0 => control.increment,
            Timing::Clock { control, .. } => control.base,
        });
        Self { timing, left, moves_made: 0, late_moves: 0, late_by: Duration::ZERO }
    }

    /// The time that is left. It is never 0, which some engines take for no limit.
    pub fn left(&self) -> u64 {
        self.left_or_zero().max(1)
    }

    /// The time that is left, which is 0 in byoyomi.
    pub fn left_or_zero(&self) -> u64 {
        self.left.as_millis() as u64
    }

    /// The time control, or `None` if the limit is a fixed time per move.
    pub fn control(&self) -> Option<TimeControl> {
        match self.timing {
            Timing::Clock { control, .. } => Some(control),
            Timing::Movetime { .. } => None,
        }
    }

    /// The number of moves until the next time control, if the time control repeats.
    pub fn moves_to_go(&self) -> Option<u32> {
        self.control()?.moves.map(|moves| moves - self.moves_made % moves)
    }

    /// The longest that the next move may take without being an overrun.
    ///
    /// An engine with a fixed time per move, or in byoyomi, searches for all of that time, so every
    /// reply arrives slightly late. It is therefore allowed an extra 10%, up to 100 ms. For times
    /// under 100 ms, the extra is half the time, kept between 2 and 10 ms.
    fn overrun_threshold(&self) -> Duration {
        let with_grace = |time: u64| {
            let least_grace = (time / 2).clamp(2, 10);
            let grace = (time / 10).clamp(least_grace, 100);
            Duration::from_millis(time + grace)
        };
        match self.timing {
            Timing::Movetime { time, .. } => with_grace(time),
            Timing::Clock { control, .. } if control.byoyomi > 0 => {
                self.left + with_grace(control.byoyomi)
            }
            Timing::Clock { .. } => self.left,
        }
    }

    /// The longest that the next move may take without losing the game.
    pub fn allowance(&self) -> Duration {
        let (Timing::Movetime { margin, margin_per_game, .. }
        | Timing::Clock { margin, margin_per_game, .. }) = self.timing;
        let margin = Duration::from_millis(margin);
        if margin_per_game {
            self.overrun_threshold() + margin.saturating_sub(self.late_by)
        } else {
            let byoyomi = self.control().map_or(0, |control| control.byoyomi);
            self.left + Duration::from_millis(byoyomi) + margin
        }
    }

    /// Deducts the time of one move, and returns whether the move was in time.
    pub fn charge(&mut self, spent: Duration) -> bool {
        let in_time = spent <= self.allowance();
        // A margin that the user gave may be smaller than the usual grace.
        let threshold = self.overrun_threshold().min(self.allowance());
        if spent > threshold {
            self.late_moves += 1;
            self.late_by += spent - threshold;
        }
        if let Some(control) = self.control() {
            let refill = if self.moves_to_go() == Some(1) { control.base } else { 0 };
            self.left =
                self.left.saturating_sub(spent) + Duration::from_millis(control.increment + refill);
            self.moves_made += 1;
        }
        in_time
    }

    /// Gives the first move an increment on top of the base time, as fastchess and USI do.
    pub fn add_first_increment(&mut self) {
        if let Some(control) = self.control() {
            self.left = Duration::from_millis(control.base + control.increment);
        }
    }

    /// Counts moves that were made before the clock was started.
    pub fn count_book_moves(&mut self, moves: u32) {
        self.moves_made += moves;
    }

    /// Adds the time of the opponent's move, if this is an hourglass.
    pub fn opponent_spent(&mut self, ms: u64) {
        if self.control().is_some_and(|control| control.hourglass) {
            self.left += Duration::from_millis(ms);
        }
    }

    pub fn overruns(&self) -> Overruns {
        Overruns { moves: self.late_moves, ms: self.late_by.as_micros().div_ceil(1000) as u64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_are_read_as_other_match_runners_write_them() {
        let read = |text| TimeControl::parse(text).map(|control| control.to_string());
        assert_eq!(read("10+0.1").as_deref(), Some("10+0.1"));
        assert_eq!(read("40/1:30").as_deref(), Some("40/90+0"));
        for (text, written) in [
            ("inf/1+0.01", "1+0.01"),
            ("0/10", "10+0"),
            ("0+0.05", "0+0.05"),
            ("40/8s+0.08s", "40/8+0.08"),
            ("hg0:30", "hg30+0"),
        ] {
            assert_eq!(read(text).as_deref(), Some(written));
            assert_eq!(read(written).as_deref(), Some(written));
        }
        assert!(["inf", "Infinite", "0", "0+0"].into_iter().all(TimeControl::is_infinite));
        assert!(!TimeControl::is_infinite("inf/1"));
        for bad in ["", "0", "x/10", "hg", "10+", "-1", "inf", "1+2+3", "fast"] {
            assert_eq!(read(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_clock_adds_increments_and_new_periods_and_allows_the_margin() {
        let control = TimeControl::parse("2/1+0.1").unwrap();
        let mut clock = Clock::new(Timing::Clock { control, margin: 50, margin_per_game: false });
        assert!(clock.charge(Duration::from_millis(400)));
        assert_eq!((clock.left(), clock.moves_to_go()), (700, Some(1)));
        let mut copy = clock;
        assert!(!copy.charge(Duration::from_millis(751)));
        assert!(clock.charge(Duration::from_millis(750)));
        assert_eq!((clock.left(), clock.moves_to_go()), (1100, Some(2)));
        assert_eq!(clock.overruns(), Overruns { moves: 1, ms: 50 });
    }

    #[test]
    fn book_moves_count_towards_a_period_and_an_hourglass_gains_the_opponents_time() {
        let clock = |text| {
            let control = TimeControl::parse(text).unwrap();
            let mut clock =
                Clock::new(Timing::Clock { control, margin: 0, margin_per_game: false });
            clock.count_book_moves(11);
            clock.opponent_spent(300);
            (clock.left(), clock.moves_to_go())
        };
        assert_eq!(
            ["8/2", "hg2", "0+0.05"].map(clock),
            [(2000, Some(5)), (2300, None), (50, None)]
        );
    }

    #[test]
    fn byoyomi_follows_the_main_time_and_is_not_saved_up() {
        let control = TimeControl { byoyomi: 200, ..TimeControl::parse("1").unwrap() };
        let timing = Timing::Clock { control, margin: 0, margin_per_game: false };
        assert_eq!(
            [200, 201, 500, 1200, 1201].map(|spent| moves_in_time(timing, spent)),
            [500, 5, 2, 1, 0]
        );
    }

    /// How many of 500 moves, each taking `spent` milliseconds, are made before a loss on time.
    fn moves_in_time(timing: Timing, spent: u64) -> usize {
        let mut clock = Clock::new(timing);
        (0..500).take_while(|_| clock.charge(Duration::from_millis(spent))).count()
    }

    #[test]
    fn a_margin_for_the_game_is_used_up_and_one_for_each_move_is_not() {
        let control = TimeControl::parse("0.3+0.003").unwrap();
        let clock = |margin_per_game| Timing::Clock { control, margin: 100, margin_per_game };
        assert_eq!(moves_in_time(clock(true), 60), 6);
        assert_eq!(moves_in_time(clock(false), 60), 500);
        let movetime =
            |margin_per_game| Timing::Movetime { time: 20, margin: 100, margin_per_game };
        assert_eq!(moves_in_time(movetime(true), 60), 3);
        assert_eq!(moves_in_time(movetime(false), 120), 500);
        assert_eq!(moves_in_time(movetime(false), 121), 0);
        // A well-behaved engine replies just after its time is up.
        assert_eq!(moves_in_time(movetime(true), 23), 500);
    }
}
