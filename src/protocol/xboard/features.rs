//! The handshake, in which an engine declares its features and its options.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use super::output::move_in;
use super::variant_command;
use crate::game_api::Protocol;
use crate::protocol::Fault;
use crate::protocol::options::{DeclaredOptions, Kind};
use crate::protocol::pipes::Pipes;

/// How long an engine has to declare its features, unless it asks for more with `done=0`.
const FEATURE_WAIT: Duration = Duration::from_secs(2);

/// The features that we support, or that need no action from us. Any other is rejected.
const ACCEPTED: [&str; 16] = [
    "done", "myname", "variants", "usermove", "setboard", "ping", "reuse", "nps", "time", "option",
    "memory", "smp", "sigint", "sigterm", "colors", "debug",
];

/// The state of the test search that is requested from an engine that declares no features.
#[derive(PartialEq)]
enum Probe {
    Unsent,
    Awaited,
    Answered,
}

pub fn negotiate(
    pipes: &mut Pipes,
    protocol: Protocol,
) -> Result<(BTreeMap<String, String>, DeclaredOptions), Fault> {
    let (mut features, mut declared) =
        (BTreeMap::<String, String>::new(), DeclaredOptions::default());
    pipes.send("xboard\nprotover 2\n");
    let deadline = Instant::now() + FEATURE_WAIT;
    let mut probe = Probe::Unsent;
    loop {
        let done = features.get("done").map(String::as_str);
        let line = if probe == Probe::Awaited || done.is_some_and(|done| done != "1") {
            pipes.line()?
        } else if done.is_some() || probe == Probe::Answered {
            break;
        } else if let Some(line) =
            pipes.line_before(deadline)?.filter(|_| Instant::now() < deadline)
        {
            line
        } else if features.is_empty() {
            // It may be an old engine, a slow starter, or not an engine. Ask for a move to find
            // out. `sd` would make that quicker, but it could outlive `new`.
            pipes.send(&format!("new\n{}st 1\ngo\n", variant_command(protocol)));
            probe = Probe::Awaited;
            continue;
        } else {
            break;
        };
        if probe == Probe::Awaited && move_in(&line).is_some() {
            probe = Probe::Answered;
        }
        let mut replies = String::new();
        for (key, value) in line.strip_prefix("feature ").map(read_features).unwrap_or_default() {
            let accepted = ACCEPTED.contains(&key);
            let _ =
                writeln!(replies, "{} {key:.40}", if accepted { "accepted" } else { "rejected" });
            match (key, value) {
                ("option", _) => declare(&mut declared, value),
                ("memory", "1") => declared.add("memory", Kind::Spin(1, 1 << 20)),
                ("smp", "1") => declared.add("cores", Kind::Spin(1, 1024)),
                _ if accepted => drop(features.insert(key.to_owned(), value.to_owned())),
                _ => {}
            }
        }
        if !replies.is_empty() {
            pipes.send(&replies);
        }
    }
    Ok((features, declared))
}

/// Reads `KEY=VALUE KEY="SOME VALUE" ...`.
fn read_features(mut text: &str) -> Vec<(&str, &str)> {
    let mut features = Vec::new();
    while let Some((key, rest)) = text.split_once('=').filter(|_| features.len() < 100) {
        let (value, rest) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
            None => rest.split_once(' ').unwrap_or((rest, "")),
        };
        features.push((key.trim(), value));
        text = rest;
    }
    features
}

/// Adds `NAME -KIND ...`.
fn declare(declared: &mut DeclaredOptions, text: &str) {
    let Some((name, rest)) = text.split_once(" -") else { return };
    let (kind, rest) = rest.split_once(' ').unwrap_or((rest, ""));
    let numbers: Vec<i64> = rest.split_whitespace().map_while(|word| word.parse().ok()).collect();
    let kind = match (kind, &numbers[..]) {
        ("check", _) => Kind::Check,
        ("spin" | "slider", &[_, low, high]) => Kind::Spin(low, high),
        ("combo", _) => Kind::Combo(
            rest.split("///").map(|c| c.trim().trim_start_matches('*').to_owned()).collect(),
        ),
        ("button" | "save" | "reset", _) => Kind::Button,
        _ => Kind::Text,
    };
    declared.add(name, kind);
}
