//! The parameters that a user asks to tune: a file in OpenBench's form, or flags.

use std::ops::Range;
use std::path::Path;

use super::method::Domain;
use crate::error::{Error, Result};
use crate::text::number::parse_decimal;
use crate::text::title::MAX_TITLES;
use crate::text::{file, notice, span_of};

/// The most parameters of one tuning.
const MAX_PARAMETERS: usize = 500;

/// No number may be further from 0, so that every whole one is exact.
const MAX_MAGNITUDE: f64 = 1e15;

/// The smallest `c_end`, and the narrowest range.
const MIN_STEP: f64 = 1e-12;

/// Without `c_end`, a range has this many steps.
const STEPS_IN_RANGE: f64 = 20.0;

/// The `r_end` of a line that has none.
pub const USUAL_R_END: f64 = 0.002;

const FORM: &str = "write name, int or float, value, min, max, and optionally c_end and r_end, as \
                    in `Margin, int, 100, 0, 300`";

pub struct ParameterList {
    pub entries: Vec<Entry>,
    /// The name of the file. It is empty for flags.
    source: String,
    text: String,
}

/// One parameter as it was written. Each span is a byte range in the list's text.
pub struct Entry {
    pub name: String,
    pub span: Range<usize>,
    /// `None` if only the name was given.
    pub numbers: Option<Numbers>,
}

pub struct Numbers {
    pub domain: Domain,
    pub r_end: f64,
    pub type_span: Range<usize>,
    /// Where the value, the minimum and the maximum are.
    pub spans: [Range<usize>; 3],
}

impl ParameterList {
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(path.display().to_string(), file::read(path, file::SETTINGS_MIB)?)
    }

    fn parse(source: String, text: String) -> Result<Self> {
        let entries = read_file(&source, &text).map_err(|error| error.within(&source, &text))?;
        Self { entries, source, text }.checked()
    }

    /// Reads the `words` of a `flag`. Each is a line of a file, or names with commas between them.
    pub fn from_words(flag: &str, words: &[String]) -> Result<Self> {
        let mut text = String::new();
        for word in words {
            text += &format!("{flag} {}\n", word.replace(['\n', '\r'], " "));
        }
        let entries = read_words(flag, &text).map_err(|error| error.within("", &text))?;
        Self { entries, source: String::new(), text }.checked()
    }

    /// Points `error` at a `span` of the list.
    pub fn error_at(&self, span: &Range<usize>, error: Error) -> Error {
        error.at(span.clone()).within(&self.source, &self.text)
    }

    fn checked(self) -> Result<Self> {
        if self.entries.is_empty() {
            let error = Error::input(format!("{} names no parameter", self.source).trim());
            return Err(error.help(FORM));
        }
        if let Some(extra) = self.entries.get(MAX_PARAMETERS) {
            let error = Error::input(format!("a tuning has at most {MAX_PARAMETERS} parameters"));
            return Err(self.error_at(&extra.span, error.help("tune them in groups")));
        }
        Ok(self)
    }
}

fn read_file(source: &str, text: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut titles = 0;
    for line in text.split(['\n', '\r']).map(str::trim) {
        let fields = fields(line);
        let is_blank_or_rule = fields.is_empty() || !line.contains(char::is_alphanumeric);
        if is_blank_or_rule || line.starts_with('#') || line.starts_with("//") {
            continue;
        }
        if entries.is_empty() && titles < MAX_TITLES && is_heading(&fields) {
            titles += 1;
            if !fields[0].eq_ignore_ascii_case("name") {
                notice::skipped_title(source, line);
            }
            continue;
        }
        entries.push(read_line(&fields, text)?);
    }
    Ok(entries)
}

fn read_words(flag: &str, text: &str) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for line in text.lines() {
        let fields = fields(&line[flag.len()..]);
        if has_figures(&fields) {
            entries.push(read_line(&fields, text)?);
        } else {
            for name in fields {
                entries.push(read_name(name, text)?);
            }
        }
    }
    Ok(entries)
}

/// The fields of a line, without their spaces and quotes, and without empty ones at its end. A
/// spreadsheet may have put semicolons or tabs between them.
fn fields(line: &str) -> Vec<&str> {
    let separator = [',', '\t', ';'].into_iter().max_by_key(|&mark| {
        // A line has no more decimal commas than separators, nor does a tab that pads count.
        line.split(mark).filter(|field| !field.trim().is_empty() && !is_padded(field, mark)).count()
    });
    let mut is_quoted = false;
    let is_separator = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && Some(c) == separator
    };
    let mut fields: Vec<&str> =
        line.split(is_separator).map(|field| field.trim().trim_matches('"').trim()).collect();
    while fields.last().is_some_and(|field| field.is_empty()) {
        fields.pop();
    }
    fields
}

/// Whether a `field` between tabs has a comma at an end, so that the tabs only align it.
fn is_padded(field: &str, mark: char) -> bool {
    let field = field.trim();
    mark == '\t' && (field.starts_with(',') || field.ends_with(','))
}

/// Whether a type or a number follows the first field.
fn has_figures(fields: &[&str]) -> bool {
    let is_figure = |field: &&str| is_integer_type(field).is_some() || number_in(field).is_some();
    fields.iter().skip(1).any(is_figure)
}

/// Whether a line is a title or the names of the columns, and not a parameter that is miswritten.
fn is_heading(fields: &[&str]) -> bool {
    let mut words = fields.iter().flat_map(|field| field.split_whitespace());
    let has_type = words.any(|word| matches!(word, "int" | "float"));
    !has_type && !has_figures(fields)
}

/// `None` if `word` is no type.
fn is_integer_type(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "int" | "integer" => Some(true),
        "float" | "double" => Some(false),
        _ => None,
    }
}

fn number_in(field: &str) -> Option<f64> {
    // Adding zero turns -0 into 0, so that the two give one hash.
    parse_decimal(&field.replace('−', "-")).map(|number| number + 0.0)
}

fn read_name(field: &str, text: &str) -> Result<Entry> {
    let span = span_of(field, text);
    let name = field.strip_prefix("option.").unwrap_or(field);
    if name.is_empty() || name.chars().count() > 200 || name.contains(char::is_control) {
        let error = Error::input("this is not the name of an option");
        return Err(error.help("give up to 200 printable characters").at(span));
    }
    Ok(Entry { name: name.to_owned(), span, numbers: None })
}

fn read_line(fields: &[&str], text: &str) -> Result<Entry> {
    let refuse = |index: usize, message: String, help: &str| {
        Error::input(message).help(help).at(span_of(fields[index], text))
    };
    if !(5..=7).contains(&fields.len()) {
        let message = format!("a parameter has 5 to 7 fields, and this has {}", fields.len());
        return Err(refuse(fields.len().min(8) - 1, message, FORM));
    }
    let entry = read_name(fields[0], text)?;
    let Some(is_integer) = is_integer_type(fields[1]) else {
        return Err(refuse(1, format!("`{}` is not a type", fields[1]), "use int or float"));
    };

    let number = |index: usize| match number_in(fields[index]) {
        Some(number) if number.abs() > MAX_MAGNITUDE => {
            Err(refuse(index, "this number is too large".into(), "stay within 1e15 of 0"))
        }
        Some(number) if is_integer && index < 5 && number.fract() != 0.0 => {
            Err(refuse(index, format!("an int cannot be {number}"), "round it, or use float"))
        }
        Some(number) if index >= 5 && number < MIN_STEP => {
            Err(refuse(index, "c_end and r_end must be above 0".into(), "raise it, or remove it"))
        }
        Some(number) => Ok(number),
        None => {
            let help = "write it as in 1500 or 0.25, with no mark for thousands";
            Err(refuse(index, format!("`{}` is not a number", fields[index]), help))
        }
    };
    let optional = |index: usize| match fields.get(index) {
        Some(field) if !field.is_empty() => number(index).map(Some),
        _ => Ok(None),
    };

    let start = number(2)?;
    let min = number(3)?;
    let max = number(4)?;
    let domain = new_domain(start, min, max, optional(5)?, is_integer)
        .map_err(|error| error.at(span_of(fields[if min < max { 2 } else { 4 }], text)))?;
    let numbers = Numbers {
        domain,
        r_end: optional(6)?.unwrap_or(USUAL_R_END),
        type_span: span_of(fields[1], text),
        spans: [2, 3, 4].map(|index| span_of(fields[index], text)),
    };
    Ok(Entry { numbers: Some(numbers), ..entry })
}

/// Checks a parameter's numbers, and gives it its step.
pub fn new_domain(
    start: f64,
    min: f64,
    max: f64,
    c_end: Option<f64>,
    is_integer: bool,
) -> Result<Domain> {
    if min.abs().max(max.abs()) > MAX_MAGNITUDE {
        return Err(Error::input("the option has no range to tune in").help(FORM));
    }
    if max - min < MIN_STEP {
        return Err(Error::input(format!("the maximum, {max}, is not above the minimum, {min}"))
            .help("give it a range to tune in, or leave it out"));
    }
    if !(min..=max).contains(&start) {
        return Err(Error::input(format!(
            "the value {start} is outside its range, {min} to {max}"
        ))
        .help("change the value, or widen the range"));
    }
    let step = c_end.unwrap_or((max - min) / STEPS_IN_RANGE).min(max - min);
    let step = if is_integer { step.max(0.5) } else { step };
    Ok(Domain { start, min, max, step, is_integer })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;
    use crate::text::mutate::mutants;
    use crate::tune::method::Tuner;

    const FORMS: [&str; 7] = [
        "King Safety, int, 100.0, 0.0, 400.0, 20.0, 0.002\nCpuct, float, 1.5, -0.5, 4.5, 0.25, 0.002",
        "# Mine\r\n\r\nKing Safety,INT,100,0,400\r\n-----\r\nCpuct,float,1.5,-0.5,4.5,,\r\n",
        "name,type,value,min,max\n\"King Safety\",int,100,0,400\nCpuct,float,\"1,5\",-.5,45e-1\n,,,,",
        "My options\nKing Safety;int;100;0;400\nCpuct;float;1,5;-0,5;4,5;0,25;0,002",
        "King Safety\tint\t100\t0\t400\rCpuct\tfloat\t1,5\t−0,5\t4,5",
        "King Safety,\tint,\t100,\t0,\t400\nCpuct,\t\tfloat,\t1.5,\t-0.5,\t4.5",
        "option.King Safety, int, 100, 0, 400, , 0.01\nCpuct, double, 1.5, -0.5, 4.5",
    ];

    fn domains(list: &ParameterList) -> Vec<Domain> {
        list.entries.iter().map(|entry| entry.numbers.as_ref().unwrap().domain).collect()
    }

    #[test]
    fn every_usual_form_gives_the_same_parameters() {
        let expected = [
            Domain { start: 100.0, min: 0.0, max: 400.0, step: 20.0, is_integer: true },
            Domain { start: 1.5, min: -0.5, max: 4.5, step: 0.25, is_integer: false },
        ];
        for text in FORMS {
            let list = ParameterList::parse("p".into(), text.into()).unwrap();
            assert_eq!(domains(&list), expected, "{text}");
            assert_eq!(list.entries[0].name, "King Safety");
        }
    }

    #[test]
    fn a_damaged_file_is_refused_or_gives_values_within_their_ranges() {
        let mut accepted = 0;
        for (round, text) in mutants(&FORMS, 3000).enumerate() {
            let _ = ParameterList::from_words("--param", std::slice::from_ref(&text));
            let list = match ParameterList::parse("p".into(), text.clone()) {
                Ok(list) => list,
                Err(error) => {
                    assert!(error.advice().is_some(), "{text}");
                    assert!(error.place().is_some() || error.message().contains("no parameter"));
                    continue;
                }
            };
            accepted += 1;
            if round % 10 != 0 {
                continue;
            }
            let domains = domains(&list);
            let sides = Tuner::new(domains.clone()).sides(0, &mut Rng::new(1)).unwrap();
            for (value, domain) in sides.iter().flat_map(|side| side.iter().zip(&domains)) {
                assert!((domain.min..=domain.max).contains(value), "{text}");
                assert!(!domain.is_integer || value.fract() == 0.0, "{text}");
            }
        }
        assert!(accepted > 300, "{accepted}");
    }
}
