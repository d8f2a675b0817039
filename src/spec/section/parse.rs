//! Parses TOML into sections. Keys are lowercased, except for those under `options`.

use std::ops::Range;

use serde_json::{Number, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, Section};
use crate::error::{Error, Result};
use crate::game_api::OPTIONS;
use crate::text::number::{grouped, has_thousands_mark};

/// The most keys of a table or items of a list. This bounds memory, because every player gets a
/// copy of the defaults.
const MAX_ENTRIES: usize = 1000;

/// The nesting of brackets on one line past which a syntax error is blamed on the nesting.
const SUSPICIOUS_NESTING: usize = 40;

/// The characters that word processors and Asian keyboards put in place of TOML's own.
const LOOKALIKES: &str = "“”‘’„＝，：＃［］\u{a0}\u{3000}\u{200b}\u{feff}";

const WINDOWS_PATH_FIX: &str = r"put a Windows path in single quotes, as in 'C:\engines\one.exe'";

/// What becomes of the letter case of a table's keys.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Case {
    Fold,
    Keep,
}

impl Section {
    /// Parses the whole text of a file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let table = DeTable::parse(text).map_err(|cause| {
            let span = cause.span().unwrap_or_default();
            let line = line_at(text, span.start).trim_ascii();
            let error = Error::input(format!("this is not valid TOML: {}", cause.message()));
            error.help(likely_fix(line)).at(span)
        })?;
        read_table(table.get_ref(), 0..0, Case::Fold)
    }
}

/// The line of `text` that holds the byte at `offset`.
fn line_at(text: &str, offset: usize) -> &str {
    let before = text.get(..offset).unwrap_or_default();
    let start = before.rfind('\n').map_or(0, |at| at + 1);
    text[start..].lines().next().unwrap_or_default()
}

/// Advice on how to fix a `line` that is not valid TOML.
fn likely_fix(line: &str) -> String {
    if let Some(sign) = line.chars().find(|&c| LOOKALIKES.contains(c)) {
        return format!("retype the `{sign}` (U+{:04X}) as its ASCII form", u32::from(sign));
    }
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let uncommented = value.split(['#', ';']).next().unwrap_or_default().trim();

    let has_foreign_comment =
        line.starts_with([';', '/']) || value.contains(" //") || value.contains(" ;");
    let has_terminator =
        line.ends_with([';', ',']) && !value.is_empty() && !value.starts_with(['[', '{']);
    let is_number_with_comma =
        uncommented.contains(',') && uncommented.chars().all(|c| c.is_ascii_digit() || c == ',');
    let is_capitalised_boolean = ["true", "false"]
        .into_iter()
        .any(|word| uncommented != word && uncommented.eq_ignore_ascii_case(word));

    let fix = if has_foreign_comment {
        "a comment starts with `#`"
    } else if has_terminator {
        "remove the `;` or `,` at the end of the line"
    } else if value.contains('\\') {
        WINDOWS_PATH_FIX
    } else if is_number_with_comma {
        "write a fraction with a point, as in 0.6, and thousands with no mark, as in 6000"
    } else if is_capitalised_boolean {
        "write true or false in lower case"
    } else if line.matches(['[', '{']).count() > SUSPICIOUS_NESTING {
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
    for (written_key, value) in table {
        let key_span = written_key.span();
        let key = match case {
            Case::Fold => written_key.get_ref().to_ascii_lowercase(),
            Case::Keep => written_key.get_ref().to_string(),
        };
        if section.has(&key) {
            return Err(Error::input(format!("`{key}` is here twice, in different letter case"))
                .help("spell it the same way everywhere, and set it once")
                .at(key_span));
        }

        let inner_case = if key == OPTIONS { Case::Keep } else { case };
        let mut sections = Vec::new();
        let json = read_value(value, inner_case, &mut sections)?;
        let float_text = value.get_ref().as_float().map(|float| float.as_str());
        let dotted = float_text.filter(|text| has_thousands_mark(text, '.')).map(String::from);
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
        DeValue::String(text) if is_mangled_path(text) => {
            let error =
                Error::input("a backslash in this path was read as an escape, such as `\\n`");
            return Err(error.help(WINDOWS_PATH_FIX).at(value.span()));
        }
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(digits) => {
            let integer = i128::from_str_radix(digits.as_str(), digits.radix()).ok();
            number_or_text(integer.and_then(Number::from_i128), digits)
        }
        DeValue::Float(digits) => {
            let float = digits.as_str().parse().ok();
            number_or_text(float.and_then(Number::from_f64), digits)
        }
        DeValue::Datetime(date) => date.to_string().into(),
        DeValue::Array(items) => {
            check_length(items.len(), value.span())?;
            let mut list = Vec::new();
            for item in items {
                let json = match item.get_ref() {
                    DeValue::Table(_) => read_value(item, case, sections)?,
                    // The tables of a list within this list are not its own.
                    _ => read_value(item, case, &mut Vec::new())?,
                };
                list.push(json);
            }
            Value::Array(list)
        }
        DeValue::Table(table) => {
            let section = read_table(table, value.span(), case)?;
            let json = section.to_json();
            sections.push(section);
            json
        }
    })
}

/// Whether `text` is what TOML makes of a Windows path in double quotes, such as `"nets\new.bin"`. It
/// has a control character, and a drive letter or, if it is one word, an extension.
fn is_mangled_path(text: &str) -> bool {
    let starts_with_drive = matches!(text.as_bytes(), [letter, b':', next, ..] if letter.is_ascii_alphabetic() && (next.is_ascii_control() || *next == b'\\'));
    let has_extension = text.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    text.contains(|c: char| c.is_ascii_control())
        && (starts_with_drive || (has_extension && !text.contains(' ')))
}

fn number_or_text(number: Option<Number>, written: &impl ToString) -> Value {
    match number {
        Some(number) => Value::Number(number),
        None => Value::String(written.to_string()),
    }
}
