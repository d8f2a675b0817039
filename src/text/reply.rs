//! The JSON that users' programs read and write.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::notice;

/// A number or a truth value where `text` is plainly one, as in a file. Otherwise the text.
pub fn typed(text: &str) -> Value {
    let value = serde_json::from_str::<Value>(text).ok();
    let is_plain =
        |value: &Value| (value.is_number() || value.is_boolean()) && *value.to_string() == *text;
    value.filter(is_plain).unwrap_or_else(|| text.into())
}

/// Reads a reply with the `known` fields. `T` denies unknown fields, and requires only `id`.
pub fn read_reply<T: DeserializeOwned>(line: &str, known: &[&str]) -> Result<T, String> {
    let usual = serde_json::from_str(line).ok().filter(|_| line.starts_with('{'));
    usual.map_or_else(|| read_unusual_reply(line, known, None), Ok)
}

/// Warns of unknown fields, or names the one that is wrong, which the parser's own message does not.
/// The field `lenient` counts as unknown if it is wrong.
pub fn read_unusual_reply<T: DeserializeOwned>(
    line: &str,
    known: &[&str],
    lenient: Option<&str>,
) -> Result<T, String> {
    if !line.starts_with('{') {
        return Err("it is not a JSON object".to_owned());
    }
    let mut fields: Map<String, Value> = serde_json::from_str(line).map_err(|cause| {
        let hint = if line.contains('\'') { "; JSON needs double quotes" } else { "" };
        format!("it is not valid JSON ({cause}){hint}")
    })?;
    let is_wrong =
        |key: &str, value: &Value| T::deserialize(json!({ "id": 0, key: value })).is_err();
    let mut unknown = Vec::new();
    fields.retain(|key, value| {
        let is_known = known.contains(&&**key) && !(lenient == Some(key) && is_wrong(key, value));
        unknown.extend((!is_known).then(|| key.clone()));
        is_known
    });
    notice::unknown_fields(&unknown, known);
    match fields.iter().find(|(key, value)| is_wrong(key, value)) {
        Some((key, value)) => Err(format!("`{key}` cannot be {:.150}", value.to_string())),
        None => T::deserialize(Value::Object(fields)).map_err(|cause| cause.to_string()),
    }
}
