//! Edits a TOML table whose keys may be in any letter case.

use serde_json::Number;
use toml_edit::{Item, Table, TableLike, Value};

use crate::text::number::grouped;

/// How the user spelt `key`, if it is there.
pub fn spelling(table: &dyn TableLike, key: &str) -> Option<String> {
    let spellings = table.iter().map(|(own, _)| own).filter(|own| own.eq_ignore_ascii_case(key));
    spellings.min_by_key(|own| *own != key).map(String::from)
}

pub fn get<'a>(table: &'a dyn TableLike, key: &str) -> Option<&'a Item> {
    table.get(&spelling(table, key)?)
}

pub fn get_mut<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut Item> {
    table.get_mut(&spelling(table, key)?)
}

pub fn remove(table: &mut Table, key: &str) {
    spelling(table, key).and_then(|key| table.remove(&key));
}

/// Sets a key, and keeps any comment beside it.
pub fn put(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match get_mut(table, key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, value.into())),
    }
}

/// Converts a number to TOML, with underscores as thousands separators in an integer.
pub fn readable(number: &Number) -> Value {
    let text = number
        .as_u64()
        .map_or_else(|| number.to_string(), |count| grouped(count).replace(',', "_"));
    text.parse().unwrap_or_else(|_| text.into())
}
