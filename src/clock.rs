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
}

impl TimeControl {
    /// Reads `[MOVES/][MINUTES:]SECONDS[+SECONDS]`.
    pub fn parse(text: &str) -> Option<Self> {
        let seconds = |text: &str| {
            let seconds = parse_decimal(text).filter(|s| (0.0..=1e7).contains(s))?;
            Some((seconds * 1e3).round() as u64)
        };
        let (moves, text) = match text.split_once('/') {
            Some((moves, rest)) => (Some(moves.trim().parse().ok().filter(|&n| n > 0)?), rest),
            None => (None, text),
        };
        let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
        let (minutes, base) = base.split_once(':').unwrap_or(("0", base));
        let base = 60 * seconds(minutes)? + seconds(base)?;
        (base > 0).then_some(Self { moves, base, increment: seconds(increment)? })
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.moves.map_or(Ok(()), |moves| write!(f, "{moves}/"))?;
        write!(f, "{}+{}", self.base as f64 / 1e3, self.increment as f64 / 1e3)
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
    /// The total time by which they exceeded it.
    pub ms: u64,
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
        let (Timing::Movetime { time, .. }
        | Timing::Clock { control: TimeControl { base: time, .. }, .. }) = timing;
        let left = Duration::from_millis(time);
        Self { timing, left, moves_made: 0, late_moves: 0, late_by: Duration::ZERO }
    }

    /// The time that is left. It is never 0, which some engines take for no limit.
    pub fn left(&self) -> u64 {
        (self.left.as_millis() as u64).max(1)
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
    /// An engine with a fixed time per move searches for all of it, so every reply arrives slightly
    /// late. It is therefore allowed an extra 10%, up to 100 ms. For times under 100 ms, the extra
    /// is half the time, kept between 2 and 10 ms.
    fn overrun_threshold(&self) -> Duration {
        match self.timing {
            Timing::Movetime { time, .. } => {
                Duration::from_millis(time + (time / 10).max((time / 2).clamp(2, 10)).min(100))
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
            self.left + margin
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
        for bad in ["", "0", "0/10", "10+", "-1", "inf", "1+2+3", "fast"] {
            assert_eq!(read(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_clock_adds_increments_and_new_periods_and_allows_the_margin() {
        let control = TimeControl::parse("2/1+0.1").unwrap();
        let mut clock = Clock::new(Timing::Clock { control, margin: 50, margin_per_game: false });
        assert!(clock.charge(Duration::from_millis(400)));
        assert_eq!((clock.left(), clock.moves_to_go()), (700, Some(1)));
        assert!(!{ clock }.charge(Duration::from_millis(751)));
        assert!(clock.charge(Duration::from_millis(750)));
        assert_eq!((clock.left(), clock.moves_to_go()), (1100, Some(2)));
        assert_eq!(clock.overruns(), Overruns { moves: 1, ms: 50 });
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
        assert_eq!((moves_in_time(clock(true), 60), moves_in_time(clock(false), 60)), (6, 500));
        let movetime =
            |margin_per_game| Timing::Movetime { time: 20, margin: 100, margin_per_game };
        assert_eq!(moves_in_time(movetime(true), 60), 3);
        assert_eq!(moves_in_time(movetime(false), 120), 500);
        assert_eq!(moves_in_time(movetime(false), 121), 0);
        // A well-behaved engine replies just after its time is up.
        assert_eq!(moves_in_time(movetime(true), 23), 500);
    }
}
