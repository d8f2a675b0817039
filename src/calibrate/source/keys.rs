//! Edits a TOML table whose keys may be in any letter case.

use serde_json::Number;
use toml_edit::{Item, Table, TableLike, Value};

use crate::text::number::grouped;

/// How the user spelt `key`, if it is there. An exact match is preferred.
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

/// The table or inline table under `key`.
pub fn table_mut<'a>(table: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    get_mut(table, key)?.as_table_like_mut()
}

pub fn remove(table: &mut Table, key: &str) {
    if let Some(key) = spelling(table, key) {
        table.remove(&key);
    }
}

/// Sets a key, and keeps any comment beside it.
pub fn put(table: &mut dyn TableLike, key: &str, value: Value) {
    if let Some(old) = get_mut(table, key).and_then(Item::as_value_mut) {
        replace(old, value);
    } else {
        table.insert(key, value.into());
    }
}

/// Replaces a value, and keeps the spaces and any comment around it.
pub fn replace(old: &mut Value, mut new: Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

/// Converts a number to TOML, with underscores as thousands separators in an integer.
pub fn readable(number: &Number) -> Value {
    let text = match number.as_u64() {
        Some(count) => grouped(count).replace(',', "_"),
        None => number.to_string(),
    };
    text.parse().unwrap_or_else(|_| text.into())
}
