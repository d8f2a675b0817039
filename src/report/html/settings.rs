//! The run's spec, and the commands that reproduce the run.

use askama::Template;
use serde_json::{Value, json};

use super::common::truncated;
use super::run::Run;
use crate::spec::RunSpec;
use crate::text::number::grouped;

/// How much of one player's or one key's settings is shown.
const MAX_CHARS: usize = 600;

/// How much of a file's digest is shown.
const DIGEST_CHARS: usize = 12;

#[derive(Template)]
#[template(path = "settings.html")]
pub struct RunSettings<'a> {
    id: &'a str,
    terms: Vec<Entry>,
    players: Vec<Entry>,
    /// Whether at least one game should come out the same when it is played again.
    some_replay: bool,
    /// Whether every game should come out the same.
    all_replay: bool,
    has_program: bool,
}

/// A key of the spec or a player, with its settings.
struct Entry {
    name: String,
    words: String,
}

impl Entry {
    fn new(name: &str, value: &Value) -> Self {
        Self { name: name.to_owned(), words: words(value) }
    }
}

impl<'a> RunSettings<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let spec = &run.manifest.spec;
        let mut declaration = spec.declaration();
        let mut players = Vec::new();
        for (index, player) in spec.players.iter().enumerate() {
            let settings = &mut declaration["players"][index];
            // The name heads the entry, so it is not repeated among the settings.
            settings["name"] = Value::Null;
            players.push(Entry::new(&player.name, settings));
        }

        let mut some_replay = false;
        let mut all_replay = true;
        let mut has_program = false;
        for (pairing, tally) in run.tallies.iter().enumerate() {
            let is_replayable = spec.is_replayable(pairing);
            some_replay |= is_replayable
                && !run.manifest.doubts.program_varies()
                && tally.played > tally.forfeits();
            all_replay &= is_replayable && tally.forfeits() == 0;
            has_program |= spec.has_program(pairing);
        }

        let terms = terms(spec, &declaration);
        Self { id: &run.manifest.id, terms, players, some_replay, all_replay, has_program }
    }
}

/// The keys of the spec other than its players and pairings, with the game and the seed first.
fn terms(spec: &RunSpec, declaration: &Value) -> Vec<Entry> {
    let mut terms = Vec::new();
    for (key, value) in declaration.as_object().into_iter().flatten() {
        if key != "players" && key != "pairings" {
            terms.push(Entry::new(key, value));
        }
    }
    terms.push(Entry::new("anchors", &json!(spec.anchors)));
    terms.push(Entry { name: "max_games".to_owned(), words: grouped(spec.max_games) });

    terms.retain(|term| !term.words.is_empty());
    terms.sort_by_key(|term| term.name != "game" && term.name != "seed");
    terms
}

/// A value as `key=value` words, so that a new field of the spec is shown automatically.
fn words(value: &Value) -> String {
    let mut words = Vec::new();
    add_words("", value, &mut words);
    truncated(&words.join("  "), MAX_CHARS)
}

fn add_words(key: &str, value: &Value, words: &mut Vec<String>) {
    let text = match value {
        Value::Null => return,
        Value::Array(items) if items.is_empty() => return,
        Value::Object(table) => {
            // These tables only group their keys.
            let is_plain = ["", "engine", "program", "manner", "settings"].contains(&key);
            for (name, value) in table {
                let path = if is_plain { name.clone() } else { format!("{key}.{name}") };
                add_words(&path, value, words);
            }
            return;
        }
        Value::String(digest) if key.starts_with("digest") => truncated(digest, DIGEST_CHARS),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    words.push(if key.is_empty() { text } else { format!("{key}={text}") });
}
