//! The XBoard handshake, in which an engine declares its features and its options.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use super::commands::variant_line;
use super::output::move_in;
use crate::game_api::Protocol;
use crate::protocol::fault::Fault;
use crate::protocol::options::{DeclaredOptions, Kind};
use crate::protocol::pipes::Pipes;

/// How long an engine has to declare its features, unless it asks for more with `done=0`.
const FEATURE_WAIT: Duration = Duration::from_secs(2);

/// The most features that are read from one line.
const MAX_FEATURES_IN_LINE: usize = 100;

/// The features that we support, or that need no action from us. Any other is rejected.
const ACCEPTED: [&str; 16] = [
    "done", "myname", "variants", "usermove", "setboard", "ping", "reuse", "nps", "time", "option",
    "memory", "smp", "sigint", "sigterm", "colors", "debug",
];

/// What an engine has declared with `feature`.
#[derive(Default)]
pub struct Features {
    values: BTreeMap<String, String>,
    pub options: DeclaredOptions,
}

/// The state of the test search that is requested from an engine that declares no features.
#[derive(PartialEq)]
enum Probe {
    Unsent,
    Awaited,
    Answered,
}

impl Features {
    /// Reads an engine's features, and accepts or rejects each.
    pub fn negotiate(pipes: &mut Pipes, protocol: Protocol) -> Result<Self, Fault> {
        let mut features = Self::default();
        let mut probe = Probe::Unsent;
        pipes.send("xboard\nprotover 2\n");
        let deadline = Instant::now() + FEATURE_WAIT;
        loop {
            let done = features.value("done");
            let wants_more_time = done.is_some_and(|done| done != "1");
            let line = if probe == Probe::Awaited || wants_more_time {
                pipes.line()?
            } else if done.is_some() || probe == Probe::Answered {
                return Ok(features);
            } else if let Some(line) = pipes.line_before(deadline)?
                && Instant::now() < deadline
            {
                line
            } else if features.values.is_empty() {
                // The program may be an old engine, a slow starter, or not an engine. Ask for a move
                // to find out. `sd` would make that quicker, but it could outlive `new`.
                pipes.send(&format!("new\n{}st 1\ngo\n", variant_line(protocol)));
                probe = Probe::Awaited;
                continue;
            } else {
                return Ok(features);
            };

            if probe == Probe::Awaited && move_in(&line).is_some() {
                probe = Probe::Answered;
            }
            let replies = features.add_line(&line);
            if !replies.is_empty() {
                pipes.send(&replies);
            }
        }
    }

    pub fn value(&self, feature: &str) -> Option<&str> {
        self.values.get(feature).map(String::as_str)
    }

    /// Whether the engine has switched `feature` on.
    pub fn is_on(&self, feature: &str) -> bool {
        self.value(feature) == Some("1")
    }

    /// Whether the engine has switched `feature` off. A feature that it left out is neither on nor off.
    pub fn is_off(&self, feature: &str) -> bool {
        self.value(feature) == Some("0")
    }

    /// Whether the engine may play `variant`. An engine that lists no variants is given a try.
    pub fn allow_variant(&self, variant: &str) -> bool {
        let Some(list) = self.value("variants") else { return true };
        list.split(',').any(|listed| listed.trim() == variant)
    }

    /// Records any features that `line` declares, and returns our replies to them.
    fn add_line(&mut self, line: &str) -> String {
        let mut replies = String::new();
        let Some(text) = line.strip_prefix("feature ") else { return replies };
        for (key, value) in split_features(text) {
            if !ACCEPTED.contains(&key) {
                let _ = writeln!(replies, "rejected {key:.40}");
                continue;
            }
            let _ = writeln!(replies, "accepted {key}");
            match (key, value) {
                ("option", _) => self.add_option(value),
                ("memory", "1") => self.options.add("memory", Kind::Spin { min: 1, max: 1 << 20 }),
                ("smp", "1") => self.options.add("cores", Kind::Spin { min: 1, max: 1024 }),
                _ => {
                    self.values.insert(key.to_owned(), value.to_owned());
                }
            }
        }
        replies
    }

    /// Adds an option that is declared as `NAME -KIND ...`.
    fn add_option(&mut self, text: &str) {
        let Some((name, rest)) = text.split_once(" -") else { return };
        let (kind, details) = rest.split_once(' ').unwrap_or((rest, ""));
        let numbers: Vec<i64> =
            details.split_whitespace().map_while(|word| word.parse().ok()).collect();
        let kind = match (kind, &numbers[..]) {
            ("check", _) => Kind::Check,
            ("spin" | "slider", &[_default, min, max]) => Kind::Spin { min, max },
            ("combo", _) => {
                // A star marks the default choice.
                let choices = details.split("///").map(|text| text.trim().trim_start_matches('*'));
                Kind::Combo(choices.map(String::from).collect())
            }
            ("button" | "save" | "reset", _) => Kind::Button,
            _ => Kind::Text,
        };
        let default = numbers.first().map(i64::to_string);
        self.options.add_with_default(name, kind, default.as_deref());
    }
}

/// Splits `KEY=VALUE KEY="SOME VALUE" ...` into keys and values.
fn split_features(mut text: &str) -> Vec<(&str, &str)> {
    let mut features = Vec::new();
    while features.len() < MAX_FEATURES_IN_LINE
        && let Some((key, after_key)) = text.split_once('=')
    {
        let (value, after_value) = match after_key.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => after_key.split_once(' ').unwrap_or((after_key, "")),
        };
        features.push((key.trim(), value));
        text = after_value;
    }
    features
}
