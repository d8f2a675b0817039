//! Limits in time. All times are milliseconds.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::text::number::parse_decimal;

/// A clock's setting: `base` for every `moves` moves, or for the game, plus `increment` a move.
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

/// An engine's limit in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Timing {
    Movetime { time: u64, margin: u64 },
    Clock { control: TimeControl, margin: u64 },
}

/// One side's time in one game.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub timing: Timing,
    left: Duration,
    moves_made: u32,
}

impl Clock {
    pub fn new(timing: Timing) -> Self {
        let (Timing::Movetime { time, .. }
        | Timing::Clock { control: TimeControl { base: time, .. }, .. }) = timing;
        Self { timing, left: Duration::from_millis(time), moves_made: 0 }
    }

    /// The time that is left. It is never 0, which some engines take for no limit.
    pub fn left(&self) -> u64 {
        (self.left.as_millis() as u64).max(1)
    }

    /// The setting, unless the limit is a time a move.
    pub fn control(&self) -> Option<TimeControl> {
        match self.timing {
            Timing::Clock { control, .. } => Some(control),
            Timing::Movetime { .. } => None,
        }
    }

    /// How many moves must be made before the clock is filled again, if it ever is.
    pub fn moves_to_go(&self) -> Option<u32> {
        self.control()?.moves.map(|moves| moves - self.moves_made % moves)
    }

    /// The longest that the next move may take.
    pub fn allowance(&self) -> Duration {
        let (Timing::Movetime { margin, .. } | Timing::Clock { margin, .. }) = self.timing;
        self.left + Duration::from_millis(margin)
    }

    /// Charges one move, and tells whether it was in time.
    pub fn charge(&mut self, spent: Duration) -> bool {
        let in_time = spent <= self.allowance();
        if let Some(control) = self.control() {
            let refill = if self.moves_to_go() == Some(1) { control.base } else { 0 };
            self.left =
                self.left.saturating_sub(spent) + Duration::from_millis(control.increment + refill);
            self.moves_made += 1;
        }
        in_time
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
    fn a_clock_gains_its_increment_and_its_refill_and_forgives_the_margin() {
        let control = TimeControl::parse("2/1+0.1").unwrap();
        let mut clock = Clock::new(Timing::Clock { control, margin: 50 });
        assert!(clock.charge(Duration::from_millis(400)));
        assert_eq!((clock.left(), clock.moves_to_go()), (700, Some(1)));
        assert!(!{ clock }.charge(Duration::from_millis(751)));
        assert!(clock.charge(Duration::from_millis(750)));
        assert_eq!((clock.left(), clock.moves_to_go()), (1100, Some(2)));
    }
}
