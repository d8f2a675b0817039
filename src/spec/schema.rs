//! A JSON Schema of ladder files, for editors. The readers check more than it can.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::game_api::{Protocol, Settings};

/// The part of the schema that does not depend on the game.
const COMMON: &str = include_str!("schema.json");

/// The schema, with the rules and the bots of each game of `catalog`.
pub fn schema(catalog: &Catalog) -> Value {
    let mut schema: Value = serde_json::from_str(COMMON).unwrap_or_default();
    let (mut bots, mut protocols, mut cases) =
        (Vec::new(), BTreeSet::from(Protocol::NAMES), Vec::new());
    for game in catalog.names() {
        // `Settings` records each key that a game or a bot reads, which is how we list them.
        let mut rules = Settings::default();
        let Ok(mut referee) = catalog.referee(game, &mut rules) else { continue };
        let keys: Value = described(&rules, &format!("A rule of {game}")).collect();
        cases.push(json!({
            "if": { "properties": { "game": { "const": game } } },
            "then": { "properties": { "rules": { "properties": keys, "additionalProperties": false } } },
        }));
        protocols.extend(referee.protocols().iter().map(Protocol::name));
        for bot in referee.bots() {
            let mut settings = Settings::default();
            // An error, such as a missing key, does not matter: the key has still been recorded.
            let _ = referee.add_bot(bot.name, &mut settings);
            for (key, about) in described(&settings, &format!("A setting of the {game} bots")) {
                schema["definitions"]["player"]["properties"][key] = about;
            }
            bots.push(bot.name);
        }
    }
    bots.sort_unstable();
    bots.dedup();
    schema["definitions"]["player"]["properties"]["bot"]["enum"] = json!(bots);
    schema["definitions"]["player"]["properties"]["protocol"]["enum"] = json!(protocols);
    schema["properties"]["game"]["enum"] = catalog.names().chain([DRIVER, REFEREE]).collect();
    schema["allOf"] = cases.into();
    schema
}

fn described(settings: &Settings, description: &str) -> impl Iterator<Item = (String, Value)> {
    settings.asked.iter().map(move |key| {
        let mut about = json!({ "description": description });
        if let Some(default) = settings.resolved.get(key) {
            about["default"] = default.clone();
        }
        (key.clone(), about)
    })
}
