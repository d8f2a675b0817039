//! Parses TOML into sections. Keys are lowercased, except for those under `options`.

use std::ops::Range;

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, Section};
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::text::number::{grouped, has_thousands_mark};

/// The most keys of a table or items of a list. This bounds memory, because every player gets a
/// copy of the defaults.
const MAX_ENTRIES: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Fold,
    Keep,
}

impl Section {
    pub fn from_toml(text: &str) -> Result<Self> {
        let table = DeTable::parse(text).map_err(|cause| {
            let span = cause.span().unwrap_or_default();
            let start = text.get(..span.start).and_then(|before| before.rfind('\n'));
            let line = text[start.map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
            let error = Error::input(format!("this is not valid TOML: {}", cause.message()));
            error.help(likely_fix(line.trim_ascii())).at(span)
        })?;
        read_table(table.get_ref(), 0..0, Case::Fold)
    }
}

/// Advice on how to fix a `line` that is not valid TOML.
fn likely_fix(line: &str) -> String {
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let bare = value.split(['#', ';']).next().unwrap_or_default().trim();
    let foreign =
        line.chars().find(|&c| "“”‘’„＝，：＃［］\u{a0}\u{3000}\u{200b}\u{feff}".contains(c));
    let fix = if let Some(sign) = foreign {
        return format!("retype the `{sign}` (U+{:04X}) as its ASCII form", u32::from(sign));
    } else if line.starts_with([';', '/']) || value.contains(" //") || value.contains(" ;") {
        "a comment starts with `#`"
    } else if line.ends_with([';', ',']) && !value.starts_with(['[', '{']) && !value.is_empty() {
        "remove the `;` or `,` at the end of the line"
    } else if value.contains('\\') {
        "put a Windows path in single quotes, as in 'C:\\engines\\one.exe'"
    } else if bare.contains(',') && bare.chars().all(|c| c.is_ascii_digit() || c == ',') {
        "write a fraction with a point, as in 0.6, and thousands with no mark, as in 6000"
    } else if ["true", "false"].iter().any(|word| bare != *word && bare.eq_ignore_ascii_case(word))
    {
        "write true or false in lower case"
    } else if line.matches(['[', '{']).count() > 40 {
        "nest tables and lists less deeply"
    } else if !line.contains(['=', '[', ']', ':', '"']) {
        "write one `key = value` a line, and put `#` before a title or a note"
    } else {
        "write one `key = value` a line; text and percentages go in quotes"
    };
    fix.to_owned()
}

fn check_length(length: usize, span: Range<usize>) -> Result<()> {
    if length <= MAX_ENTRIES {
        return Ok(());
    }
    let limit = grouped(MAX_ENTRIES as u64);
    Err(Error::input(format!("this table or list is over the limit of {limit} entries"))
        .help("check that this is the right file")
        .at(span))
}

fn read_table(table: &DeTable, span: Range<usize>, case: Case) -> Result<Section> {
    check_length(table.len(), span.clone())?;
    let mut section = Section::at(span);
    for (written, value) in table {
        let (key, key_span) = (written.get_ref(), written.span());
        let key = if case == Case::Fold { key.to_ascii_lowercase() } else { key.to_string() };
        if section.entries.iter().any(|entry| entry.key == key) {
            return Err(Error::input(format!("`{key}` is here twice, in different letter case"))
                .help("spell it the same way everywhere, and set it once")
                .at(key_span));
        }
        let mut sections = Vec::new();
        let json =
            read_value(value, if key == OPTIONS { Case::Keep } else { case }, &mut sections)?;
        let dotted = value.get_ref().as_float().map(|digits| digits.as_str().to_owned());
        let dotted = dotted.filter(|digits| has_thousands_mark(digits, '.'));
        section.entries.push(Entry {
            key,
            key_span,
            value: json,
            span: value.span(),
            sections,
            dotted,
        });
    }
    Ok(section)
}

/// Converts a value to JSON. A table, or each table of a list, is also added to `sections`. Dates,
/// and numbers that JSON cannot hold, become strings, so that the error comes later and names the
/// key.
fn read_value(value: &Spanned<DeValue>, case: Case, sections: &mut Vec<Section>) -> Result<Value> {
    Ok(match value.get_ref() {
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(digits) => i128::from_str_radix(digits.as_str(), digits.radix())
            .ok()
            .and_then(serde_json::Number::from_i128)
            .map_or_else(|| digits.to_string().into(), Value::Number),
        DeValue::Float(digits) => (digits.as_str().parse().ok())
            .and_then(serde_json::Number::from_f64)
            .map_or_else(|| digits.to_string().into(), Value::Number),
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Array(items) => {
            check_length(items.len(), value.span())?;
            let item = |item: &Spanned<DeValue>| match item.get_ref() {
                DeValue::Table(_) => read_value(item, case, sections),
                _ => read_value(item, case, &mut Vec::new()),
            };
            items.iter().map(item).collect::<Result<_>>()?
        }
        DeValue::Table(table) => {
            let section = read_table(table, value.span(), case)?;
            let json = section.to_json();
            sections.push(section);
            json
        }
    })
}
