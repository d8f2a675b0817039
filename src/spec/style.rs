//! Whether players differ in more than numbers.
//!
//! More nodes or a lower temperature make the same player stronger, so such rungs form one order of
//! strength. Another bot, program or network has a style of its own, and may beat the rung below it
//! while it loses to one further down.

use serde_json::{Value, json};

use super::{PlayerKind, PlayerSpec};

pub fn differ_in_style(players: &[PlayerSpec]) -> bool {
    let styles: Vec<Value> = players.iter().map(style).collect();
    styles.iter().any(|style| *style != styles[0])
}

/// All that describes a player and is not a number.
fn style(player: &PlayerSpec) -> Value {
    let described = match &player.kind {
        PlayerKind::Bot { name, settings, .. } => json!([name, settings]),
        PlayerKind::Driver { settings } => json!(settings),
        PlayerKind::Engine(engine) => {
            let program = &engine.program;
            let args: Vec<&str> = program.args.iter().map(|arg| without_value(arg)).collect();
            let options: serde_json::Map<String, Value> = player.options().into_iter().collect();
            json!([program.cmd, program.digests, engine.options.protocol, args, options])
        }
    };
    without_numbers(described).unwrap_or_default()
}

/// The name in an argument such as `maxVisits=50`. Any other argument is returned whole.
fn without_value(arg: &str) -> &str {
    match arg.rsplit_once('=') {
        Some((name, value)) if is_number(value) => name,
        _ => arg,
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// `None` if nothing but numbers is in `value`.
fn without_numbers(value: Value) -> Option<Value> {
    match value {
        Value::Null | Value::Number(_) => None,
        Value::String(text) if is_number(&text) => None,
        Value::Array(items) => {
            let kept: Vec<Value> = items.into_iter().filter_map(without_numbers).collect();
            if kept.is_empty() { None } else { Some(kept.into()) }
        }
        Value::Object(fields) => {
            let keep = |(key, value)| Some((key, without_numbers(value)?));
            let kept: serde_json::Map<String, Value> =
                fields.into_iter().filter_map(keep).collect();
            if kept.is_empty() { None } else { Some(kept.into()) }
        }
        other => Some(other),
    }
}
