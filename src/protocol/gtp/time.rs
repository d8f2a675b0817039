//! Tells a GTP engine of its clock.
//!
//! Plain GTP has a main time and then an overtime, in which each period is for a number of stones.
//! Every time control is put in those terms, except that KataGo takes an increment as it is.

use super::abilities::Abilities;
use crate::clock::{Clock, Timing};
use crate::protocol::fault::Fault;
use crate::text::notice;

/// GTP's unit of time, in milliseconds. KataGo also takes fractions of it.
const SECOND: u64 = 1000;

/// The commands that set a clock. An engine is sent the first that it has.
const COMMANDS: [&str; 3] = ["kata-time_settings", "kgs-time_settings", "time_settings"];

/// A time control as an engine is told of it. Times are in milliseconds.
#[derive(Clone, Copy)]
enum System {
    /// Only a main time.
    Absolute,
    Fischer {
        increment: u64,
    },
    /// The main time, and then a `period` for each move.
    Byoyomi {
        period: u64,
    },
    /// An increment, for an engine that knows none. It is told of a byoyomi of that `period`, and of
    /// a main time that is less by as much. It may then use what our clock allows, and no more.
    IncrementAsByoyomi {
        period: u64,
    },
    /// No main time, and a `period` for each so many `stones`.
    Canadian {
        period: u64,
        stones: u32,
    },
}

/// How one engine is told of one time control.
pub struct TimeCommands {
    command: &'static str,
    system: System,
    /// The clock before the first move.
    start: Clock,
}

impl TimeCommands {
    /// Refuses a `timing` that the engine cannot be told of.
    pub fn new(timing: Timing, abilities: &Abilities) -> Result<Self, Fault> {
        let unsupported = || {
            let message =
                "over GTP, a clock needs whole seconds, and an engine with `time_settings`";
            Fault::unsupported(message, "give it a second or more, or no clock")
        };
        let known = COMMANDS.into_iter().find(|command| abilities.has(command));
        let command = known.ok_or_else(unsupported)?;
        let is_katago = command == "kata-time_settings";
        let shortest = if is_katago { 1 } else { SECOND };

        let start = Clock::new(timing);
        let system = match start.control() {
            None => System::Canadian { period: start.left(), stones: 1 },
            Some(control) => match control.moves {
                _ if control.byoyomi >= shortest => System::Byoyomi { period: control.byoyomi },
                Some(stones) => System::Canadian { period: start.left(), stones },
                None if control.increment < shortest => System::Absolute,
                None if is_katago => System::Fischer { increment: control.increment },
                None => System::IncrementAsByoyomi { period: control.increment },
            },
        };
        if start.left() < shortest && !matches!(system, System::Byoyomi { .. }) {
            return Err(unsupported());
        }

        let has_increment = start.control().is_some_and(|control| control.increment > 0);
        let carries_increment =
            matches!(system, System::Fischer { .. } | System::IncrementAsByoyomi { .. });
        if has_increment && !carries_increment {
            notice::increment_not_sent();
        }
        Ok(Self { command, system, start })
    }

    /// The command that sets the time control.
    pub fn settings(&self) -> String {
        let command = self.command;
        let main = self.seconds(self.main_time(self.start));
        let (kind, main, period, count) = match self.system {
            System::Absolute if command == "time_settings" => ("", main, 0, 0),
            System::Absolute => return format!("{command} absolute {main}"),
            System::Fischer { increment } => {
                return format!("{command} fischer {main} {}", self.seconds(increment));
            }
            System::Byoyomi { period } | System::IncrementAsByoyomi { period } => {
                ("byoyomi", main, period, 1)
            }
            System::Canadian { period, stones } => ("canadian", main, period, stones),
        };
        let times = format!("{main} {} {count}", self.seconds(period));
        match command {
            "time_settings" => format!("{command} {times}"),
            _ => format!("{command} {kind} {times}"),
        }
    }

    /// The command that tells `colour` what is left on its `clock`.
    pub fn time_left(&self, colour: &str, clock: Clock) -> String {
        let main_time = self.main_time(clock);
        let is_in_overtime = self.seconds(main_time) == 0.0 || clock.left() == 1;
        // The last number is the stones to play in that time, or 0 in the main time.
        let (time, stones) = match self.system {
            System::Canadian { .. } => (clock.left(), clock.moves_to_go().unwrap_or(1)),
            System::Byoyomi { period } if is_in_overtime => (period, 1),
            System::IncrementAsByoyomi { .. } if is_in_overtime => (clock.left(), 1),
            _ => (main_time, 0),
        };
        format!("time_left {colour} {} {stones}", self.seconds(time))
    }

    /// The part of what is left on `clock` that the engine is to take for its main time.
    fn main_time(&self, clock: Clock) -> u64 {
        match self.system {
            System::Canadian { .. } => 0,
            System::IncrementAsByoyomi { period } => clock.left().saturating_sub(period),
            _ => clock.left(),
        }
    }

    /// `milliseconds` in seconds, rounded down unless the engine takes fractions.
    fn seconds(&self, milliseconds: u64) -> f64 {
        let seconds = milliseconds as f64 / SECOND as f64;
        if self.command == "kata-time_settings" { seconds } else { seconds.floor() }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::clock::TimeControl;

    fn timing(text: &str, byoyomi: u64) -> Timing {
        let control = TimeControl { byoyomi, ..TimeControl::parse(text).unwrap() };
        Timing::Clock { control, margin: 0, margin_per_game: false }
    }

    fn movetime(time: u64) -> Timing {
        Timing::Movetime { time, margin: 0, margin_per_game: false }
    }

    /// The settings, and the time left after a first move of 9 seconds, without the commands' names.
    fn told(command: &'static str, timing: Timing) -> Option<String> {
        let commands = TimeCommands::new(timing, &Abilities([command].into())).ok()?;
        let mut clock = Clock::new(timing);
        clock.charge(Duration::from_secs(9));
        let told = format!("{}; {}", commands.settings(), commands.time_left("black", clock));
        Some(told.strip_prefix(command).unwrap().trim().replace("time_left black ", ""))
    }

    #[test]
    fn each_time_control_is_told_in_the_terms_that_the_engine_has() {
        let cases = [
            (timing("10+5", 0), ["fischer 10 5; 6 0", "byoyomi 5 5 1; 1 0", "5 5 1; 1 0"]),
            (timing("0+2", 0), ["fischer 2 2; 2 0", "byoyomi 0 2 1; 2 1", "0 2 1; 2 1"]),
            (timing("10+0.5", 0), ["fischer 10 0.5; 1.5 0", "absolute 10; 1 0", "10 0 0; 1 0"]),
            (timing("60", 0), ["absolute 60; 51 0", "absolute 60; 51 0", "60 0 0; 51 0"]),
            (timing("8", 3000), ["byoyomi 8 3 1; 3 1", "byoyomi 8 3 1; 3 1", "8 3 1; 3 1"]),
            (timing("8", 500), ["byoyomi 8 0.5 1; 0.5 1", "absolute 8; 0 0", "8 0 0; 0 0"]),
            (timing("5/60", 0), ["canadian 0 60 5; 51 4", "canadian 0 60 5; 51 4", "0 60 5; 51 4"]),
            (movetime(2500), ["canadian 0 2.5 1; 2.5 1", "canadian 0 2 1; 2 1", "0 2 1; 2 1"]),
        ];
        for (timing, expected) in cases {
            assert_eq!(COMMANDS.map(|command| told(command, timing).unwrap()), expected);
        }
    }

    #[test]
    fn a_clock_that_cannot_be_told_is_refused() {
        assert!(told("kata-time_settings", movetime(200)).is_some());
        assert_eq!(told("time_settings", movetime(200)), None);
        assert_eq!(told("time_left", movetime(2000)), None);
    }
}
