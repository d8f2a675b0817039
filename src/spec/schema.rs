//! A JSON Schema of ladder files, for editors. It is made from the table of keys, and from the keys
//! that each game and bot reads. The readers check more than a schema can.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::key::{Key, Kind, Literal};
use super::keys;
use crate::catalog::{Catalog, DRIVER, REFEREE};
use crate::game_api::{Protocol, Settings};

/// The keys of every kind of player together.
const PLAYER_KEYS: &[&[Key]] =
    &[keys::PLAYER, keys::RUNG, keys::SOFTMAX, keys::PROGRAM, keys::ENGINE];

/// The schema, with the rules and the bots of each game of `catalog`.
pub fn schema(catalog: &Catalog) -> Value {
    let vocabulary = Vocabulary::of(catalog);

    let mut player = vocabulary.table_schema(PLAYER_KEYS);
    player["description"] = json!("A player");
    for (name, setting) in &vocabulary.bot_settings {
        player["properties"][name] = setting.clone();
    }

    let mut schema = vocabulary.table_schema(&[keys::TOP, keys::LADDER]);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("A ladder file of rungs");
    schema["description"] =
        json!("Difficulty levels, and the bar that each must clear against the one below");
    schema["definitions"] = json!({ "player": player });
    schema["allOf"] = vocabulary.rules_by_game.into();

    // These two requirements are not those of a row: a referee needs no `cmd` if it has a `variant`,
    // and a bar needs either of two keys.
    let tables = &mut schema["properties"];
    tables["driver"]["required"] = json!(["cmd"]);
    tables["bar"]["anyOf"] = json!([{ "required": ["score"] }, { "required": ["margin"] }]);
    schema
}

/// The names and keys that depend on the games of a catalog.
#[derive(Default)]
struct Vocabulary {
    games: Vec<String>,
    bots: BTreeSet<&'static str>,
    protocols: BTreeSet<&'static str>,
    /// The schema of each key that some bot reads.
    bot_settings: Map<String, Value>,
    /// For each game, the schema that `[rules]` has if `game` names that game.
    rules_by_game: Vec<Value>,
}

impl Vocabulary {
    fn of(catalog: &Catalog) -> Self {
        let mut vocabulary = Self {
            games: catalog.names().chain([DRIVER, REFEREE]).map(String::from).collect(),
            protocols: BTreeSet::from(Protocol::NAMES),
            ..Self::default()
        };
        for game in catalog.names() {
            vocabulary.add_game(catalog, game);
        }
        vocabulary
    }

    /// Sets up `game` and each of its bots with empty [`Settings`], which record the keys that are
    /// read.
    fn add_game(&mut self, catalog: &Catalog, game: &str) {
        let mut rules = Settings::default();
        let Ok(mut referee) = catalog.referee(game, &mut rules) else { return };
        let rules = json!({
            "properties": schemas_of_read_keys(&rules, &format!("A rule of {game}")),
            "additionalProperties": false,
        });
        self.rules_by_game.push(json!({
            "if": { "properties": { "game": { "const": game } } },
            "then": { "properties": { "rules": rules } },
        }));
        self.protocols.extend(referee.protocols().iter().map(Protocol::name));

        let description = format!("A setting of the {game} bots");
        for bot in referee.bots() {
            let mut settings = Settings::default();
            // An error, such as a missing key, does not matter: the key has still been recorded.
            let _ = referee.add_bot(bot.name, &mut settings);
            self.bot_settings.extend(schemas_of_read_keys(&settings, &description));
            self.bots.insert(bot.name);
        }
    }

    /// The schema of a table that has the keys of `lists` and no others.
    fn table_schema(&self, lists: &[&[Key]]) -> Value {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for key in lists.concat() {
            properties.insert(key.name.to_owned(), self.key_schema(key));
            if key.is_required {
                required.push(key.name);
            }
        }
        let mut table =
            json!({ "type": "object", "properties": properties, "additionalProperties": false });
        if !required.is_empty() {
            table["required"] = required.into();
        }
        table
    }

    fn key_schema(&self, key: Key) -> Value {
        let mut schema = self.value_schema(key.kind);
        schema["description"] = key.description.into();
        if let Some(default) = key.default {
            schema["default"] = match default {
                Literal::Count(count) => count.into(),
                Literal::Number(number) => number.into(),
                Literal::Flag(flag) => flag.into(),
                Literal::Word(word) => word.into(),
            };
        }
        schema
    }

    fn value_schema(&self, kind: Kind) -> Value {
        let list_item = json!({ "type": ["string", "number"] });
        let player = json!({ "$ref": "#/definitions/player" });
        match kind {
            Kind::Text => json!({ "type": "string" }),
            Kind::Texts => json!({ "type": "array", "items": list_item }),
            Kind::TextOrTexts => json!({ "type": ["string", "array"], "items": list_item }),
            Kind::Word(words) => json!({ "enum": words }),
            Kind::Flag => json!({ "type": ["boolean", "string"] }),
            Kind::FlagOrWord(words) => {
                json!({ "anyOf": [{ "enum": words }, { "type": "boolean" }] })
            }
            Kind::Count => json!({
                "type": ["number", "string"],
                "minimum": 0,
                "pattern": "^ *[0-9][0-9_.,eE+]* *[kKmM]? *$",
            }),
            Kind::FlagOrCount => {
                json!({ "anyOf": [self.value_schema(Kind::Count), self.value_schema(Kind::Flag)] })
            }
            Kind::CountOrUnlimited => {
                json!({ "anyOf": [self.value_schema(Kind::Count), { "const": -1 }] })
            }
            Kind::Share => json!({
                "type": ["number", "string"],
                "minimum": 0,
                "maximum": 1,
                "pattern": "^ *[0-9.,eE-]+ *%? *$",
            }),
            Kind::Integer => json!({ "type": ["integer", "string"] }),
            Kind::IntegerWithin { least, most } => {
                json!({ "type": ["integer", "string"], "minimum": least, "maximum": most })
            }
            Kind::ZeroOrOne => json!({ "enum": [0, 1] }),
            Kind::Number | Kind::Time => json!({ "type": ["number", "string"] }),
            Kind::NumberWithin { least, most } => {
                json!({ "type": ["number", "string"], "minimum": least, "maximum": most })
            }
            Kind::TwoNumbers => json!({
                "type": "array",
                "items": { "type": "number" },
                "minItems": 2,
                "maxItems": 2,
            }),
            Kind::Teams => json!({
                "type": ["array", "string"],
                "items": { "type": "array", "items": { "type": "integer" } },
            }),
            Kind::Game => json!({ "enum": self.games }),
            Kind::Bot => json!({ "type": "string", "enum": self.bots }),
            Kind::Protocol => json!({ "enum": self.protocols }),
            Kind::Table(lists) => self.table_schema(lists),
            Kind::OpenTable => json!({ "type": "object" }),
            // A `$ref` hides any keyword beside it, such as the description.
            Kind::Player => json!({ "allOf": [player] }),
            Kind::Players { least, most } => {
                json!({ "type": "array", "minItems": least, "maxItems": most, "items": player })
            }
        }
    }
}

/// A schema for each key that a game or a bot has read from `settings`, with its default.
fn schemas_of_read_keys(settings: &Settings, description: &str) -> Map<String, Value> {
    let mut schemas = Map::new();
    for key in &settings.asked {
        let mut schema = json!({ "description": description });
        if let Some(default) = settings.resolved.get(key) {
            schema["default"] = default.clone();
        }
        schemas.insert(key.clone(), schema);
    }
    schemas
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::sprt::{Model, Sprt};

    #[test]
    fn the_schema_has_the_defaults_and_the_models_of_the_sprt() {
        let schema = schema(&Catalog::default());
        let keys = &schema["properties"]["sprt"]["properties"];
        let sprt = Sprt::default();
        assert_eq!(keys["elo0"]["default"], sprt.elo0);
        assert_eq!(keys["elo1"]["default"], sprt.elo1);
        assert_eq!(keys["alpha"]["default"], sprt.alpha);
        assert_eq!(keys["beta"]["default"], sprt.beta);
        for model in Model::ALL {
            assert!(keys["model"]["enum"].as_array().unwrap().contains(&json!(model.name())));
        }
    }
}
