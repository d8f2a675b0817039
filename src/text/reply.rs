//! The JSON that users' programs read and write.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::notice;

/// A number or a boolean, if `text` is exactly how JSON writes one. Otherwise the text as a string.
pub fn typed(text: &str) -> Value {
    let Ok(value @ (Value::Number(_) | Value::Bool(_))) = serde_json::from_str(text) else {
        return text.into();
    };
    let written = value.to_string();
    if written == text { value } else { text.into() }
}

/// Reads a reply with the `known` fields. `T` denies unknown fields, and requires only `id`.
pub fn read_reply<T: DeserializeOwned>(line: &str, known: &[&str]) -> Result<T, String> {
    // Serde would also read a struct from an array.
    if line.starts_with('{')
        && let Ok(reply) = serde_json::from_str(line)
    {
        return Ok(reply);
    }
    read_unusual_reply(line, known, None)
}

/// Reads a reply that `T` has refused, one field at a time. Unknown fields are dropped with a
/// warning. The error names a field whose value is wrong, which the parser's own message does not.
/// The field `lenient` counts as unknown if its value is wrong.
pub fn read_unusual_reply<T: DeserializeOwned>(
    line: &str,
    known: &[&str],
    lenient: Option<&str>,
) -> Result<T, String> {
    if !line.starts_with('{') {
        return Err("it is not a JSON object".to_owned());
    }
    let fields: Map<String, Value> = serde_json::from_str(line).map_err(|cause| {
        let hint = if line.contains('\'') { "; JSON needs double quotes" } else { "" };
        format!("it is not valid JSON ({cause}){hint}")
    })?;
    let is_wrong =
        |key: &str, value: &Value| T::deserialize(json!({ "id": 0, key: value })).is_err();

    let mut kept = Map::new();
    let mut unknown = Vec::new();
    for (key, value) in fields {
        let is_excused = lenient == Some(&key) && is_wrong(&key, &value);
        if known.contains(&key.as_str()) && !is_excused {
            kept.insert(key, value);
        } else {
            unknown.push(key);
        }
    }
    notice::unknown_fields(&unknown, known);

    if let Some((key, value)) = kept.iter().find(|(key, value)| is_wrong(key, value)) {
        return Err(format!("`{key}` cannot be {:.150}", value.to_string()));
    }
    T::deserialize(Value::Object(kept)).map_err(|cause| cause.to_string())
}
