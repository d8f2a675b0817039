//! The run's spec, and the commands that reproduce the run.

use askama::Template;
use serde_json::{Value, json};

use super::Run;
use super::common::truncated;
use crate::text::number::grouped;

/// How much of one player's or one key's settings is shown.
const MAX_CHARS: usize = 600;

#[derive(Template)]
#[template(path = "settings.html")]
pub struct RunSettings<'a> {
    id: &'a str,
    terms: Vec<(String, String)>,
    players: Vec<(&'a str, String)>,
    /// Whether some games should come out the same again, and whether all should.
    some_replay: bool,
    all_replay: bool,
    has_program: bool,
}

impl<'a> RunSettings<'a> {
    pub fn new(run: &Run<'a>) -> Self {
        let spec = &run.manifest.spec;
        let mut json = spec.declaration();
        let players = spec.players.iter().enumerate().map(|(at, player)| {
            json["players"][at]["name"].take();
            (player.name.as_str(), words(&json["players"][at]))
        });
        let players = players.collect();
        let terms = json.as_object().into_iter().flatten();
        let terms = terms.filter(|(key, _)| !["players", "pairings"].contains(&key.as_str()));
        let mut terms: Vec<_> = terms.map(|(key, value)| (key.clone(), words(value))).collect();
        terms.push(("anchors".to_owned(), words(&json!(spec.anchors))));
        terms.push(("max_games".to_owned(), grouped(spec.max_games)));
        terms.retain(|(_, words)| !words.is_empty());
        terms.sort_by_key(|(key, _)| !["game", "seed"].contains(&key.as_str()));

        let tallies = || run.tallies.iter().enumerate();
        Self {
            id: &run.manifest.id,
            terms,
            players,
            some_replay: !spec.driver_varies
                && tallies()
                    .any(|(at, tally)| spec.is_replayable(at) && tally.played > tally.forfeits()),
            all_replay: tallies()
                .all(|(at, tally)| spec.is_replayable(at) && tally.forfeits() == 0),
            has_program: tallies().any(|(at, _)| spec.has_program(at)),
        }
    }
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
                add_words(
                    &if is_plain { name.clone() } else { format!("{key}.{name}") },
                    value,
                    words,
                );
            }
            return;
        }
        Value::String(digest) if key.starts_with("digest") => truncated(digest, 12),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    words.push(if key.is_empty() { text } else { format!("{key}={text}") });
}
