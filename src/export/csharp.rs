//! The C# runtime, with a ladder's levels compiled in. Unity and Godot have no JSON reader in common.

use std::fmt::Write;

use serde_json::Value;

use super::levels_file::{ExportedLevel, LevelsFile};

pub fn source(file: &LevelsFile) -> String {
    let runtime = include_str!("runtimes/RungsLevels.cs");
    let levels: String = file.levels.iter().map(level).collect();
    let ratings: Vec<String> = file.adaptive.ratings().iter().copied().map(double).collect();
    let ratings = ratings.join(", ");
    let win_chance = double(file.adaptive.wanted_chance());
    format!(
        "{runtime}
namespace Rungs
{{
    /// <summary>The contents of levels.json.</summary>
    public static class Ladder
    {{
        /// <summary>Weakest first.</summary>
        public static IReadOnlyList<Level> Levels {{ get; }} = new Level[]
        {{
{levels}        }};

        public static Adaptive Adaptive {{ get; }} = new()
        {{
            Ratings = new[] {{ {ratings} }},
            WinChance = {win_chance},
        }};
    }}
}}
"
    )
}

/// The initialiser of one level, which leaves out the keys that it does not set.
fn level(level: &ExportedLevel) -> String {
    let entry =
        |(name, value): (&String, &Value)| format!("[{}] = {}", string(name), option(value));
    let options: Vec<String> = level.options.iter().map(entry).collect();
    let finish = level.finish.map(|finish| {
        format!(
            "new() {{ Nodes = {}, Lead = {}, After = {} }}",
            finish.nodes, finish.lead, finish.after
        )
    });
    let properties = [
        ("Name", Some(string(level.name))),
        ("Weight", Some(level.weight.to_string())),
        ("Nodes", level.nodes.map(|nodes| nodes.to_string())),
        ("Depth", level.depth.map(|depth| depth.to_string())),
        ("Options", (!options.is_empty()).then(|| format!("{{ {} }}", options.join(", ")))),
        ("MoveScores", Some(level.move_scores.to_string())),
        ("MovePriors", Some(level.move_priors.to_string())),
        ("RandomMoves", Some(double(level.random_moves))),
        ("Temperature", level.temperature.map(double)),
        ("MaxLoss", level.max_loss.map(double)),
        ("PriorWeight", level.prior_weight.map(double)),
        ("OpeningTemperature", level.opening_temperature.map(double)),
        ("Finish", finish),
    ];

    let mut text = "            new()\n            {\n".to_owned();
    for (name, value) in properties {
        if let Some(value) = value {
            let _ = writeln!(text, "                {name} = {value},");
        }
    }
    text + "            },\n"
}

/// The literal of an option's value. A driver's list or table is given as its JSON.
fn option(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) if number.is_i64() => format!("{number}L"),
        Value::Number(number) => format!("{number}d"),
        Value::String(text) => string(text),
        other => string(&other.to_string()),
    }
}

fn double(number: f64) -> String {
    format!("{number:?}")
}

/// A string literal in plain ASCII, which means the same whatever encoding a compiler assumes.
fn string(text: &str) -> String {
    let mut literal = String::from('"');
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => literal.push(byte.into()),
            _ => {
                let _ = write!(literal, "\\u{unit:04X}");
            }
        }
    }
    literal + "\""
}
