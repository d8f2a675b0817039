//! The options that an engine declares. Engines silently ignore a wrong name or value, so we check
//! both before sending them.

use super::fault::Fault;
use crate::error::Error;
use crate::spec::EngineOptions;
use crate::text::unknown;

/// More options than any real engine has. This bounds memory if an engine declares them endlessly.
const MAX_OPTIONS: usize = 2000;

/// The most words that are read of one declaration.
const MAX_WORDS: usize = 2000;

/// The longest default value that is kept, in bytes.
const MAX_DEFAULT_BYTES: usize = 200;

/// The type of an option, under its name in UCI.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// On or off.
    Check,
    /// A whole number.
    Spin {
        min: i64,
        max: i64,
    },
    /// A `spin` that is declared with a fraction, as the parameters of a tuner are.
    FractionalSpin {
        min: f64,
        max: f64,
    },
    /// One of these choices.
    Combo(Vec<String>),
    /// An action, which has no value.
    Button,
    Text,
}

/// How a protocol writes the value of a [`Kind::Check`].
#[derive(Clone, Copy)]
pub struct BooleanWords {
    on: &'static str,
    off: &'static str,
}

pub const TRUE_FALSE: BooleanWords = BooleanWords { on: "true", off: "false" };
pub const ONE_ZERO: BooleanWords = BooleanWords { on: "1", off: "0" };

impl BooleanWords {
    pub fn spell(self, is_on: bool) -> &'static str {
        if is_on { self.on } else { self.off }
    }
}

#[derive(Clone)]
struct DeclaredOption {
    name: String,
    kind: Kind,
    /// The first word of the option's default value, if the engine gave one.
    default: Option<String>,
}

#[derive(Clone, Default)]
pub struct DeclaredOptions(Vec<DeclaredOption>);

/// An option to set, as the engine spells it.
#[derive(Debug, PartialEq)]
pub struct Setting {
    pub name: String,
    /// `None` for a button.
    pub value: Option<String>,
}

impl DeclaredOptions {
    pub fn add(&mut self, name: &str, kind: Kind) {
        self.add_with_default(name, kind, None);
    }

    pub fn add_with_default(&mut self, name: &str, kind: Kind, default: Option<&str>) {
        if self.0.len() < MAX_OPTIONS {
            let name = format!("{:.200}", name.trim());
            self.0.push(DeclaredOption { name, kind, default: default.map(String::from) });
        }
    }

    /// Adds `NAME type KIND ...`, as UCI and UCCI write it.
    pub fn add_uci(&mut self, text: &str) {
        let Some((name, rest)) = text.split_once(" type ") else { return };
        let words: Vec<&str> = rest.split_whitespace().take(MAX_WORDS).collect();
        let word_after = |key| words.iter().copied().skip_while(|word| *word != key).nth(1);
        let kind = match words.first().copied() {
            Some("check") => Kind::Check,
            Some("spin") => spin_kind(word_after("default"), word_after("min"), word_after("max")),
            Some("combo") => Kind::Combo(combo_choices(&words)),
            Some("button") => Kind::Button,
            _ => Kind::Text,
        };
        let default = word_after("default").filter(|word| word.len() <= MAX_DEFAULT_BYTES);
        self.add_with_default(name, kind, default);
    }

    /// Lets each option that is declared with whole numbers take a fraction too.
    pub fn allow_fractions(&mut self) {
        for option in &mut self.0 {
            if let Kind::Spin { min, max } = option.kind {
                option.kind = Kind::FractionalSpin { min: min as f64, max: max as f64 };
            }
        }
    }

    /// Whether the option was declared with another default than `value`.
    pub fn default_differs(&self, name: &str, value: &str) -> bool {
        self.default_of(name).is_some_and(|default| default != value)
    }

    /// The first word of the option's default.
    pub fn default_of(&self, name: &str) -> Option<&str> {
        self.find(name)?.default.as_deref()
    }

    /// The highest value of an option, if it is a number.
    pub fn maximum(&self, name: &str) -> Option<i64> {
        match self.find(name)?.kind {
            Kind::Spin { max, .. } => Some(max),
            _ => None,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The type of the option that is spelled exactly `name`.
    pub fn kind_of_exactly(&self, name: &str) -> Option<&Kind> {
        self.0.iter().find(|declared| declared.name == name).map(|declared| &declared.kind)
    }

    /// The engine's own spelling of `name`, and the option's type.
    pub fn look_up(&self, name: &str) -> Result<(&str, &Kind), Error> {
        let Some(option) = self.find(name) else {
            let names: Vec<&str> = self.0.iter().map(|option| option.name.as_str()).collect();
            return Err(unknown("option", name, &names));
        };
        Ok((&option.name, &option.kind))
    }

    /// The option called `name`, whatever the case of its letters and the spaces between its words.
    fn find(&self, name: &str) -> Option<&DeclaredOption> {
        let words = |name: &str| name.split_whitespace().map(str::to_ascii_lowercase).collect();
        let wanted: Vec<String> = words(name);
        self.0.iter().find(|declared| words(&declared.name) == wanted)
    }

    /// The options to send: first each of our `defaults` that the engine has and the user has not
    /// set, by a key or in `initstr`, and then the user's options.
    pub fn settings(
        &self,
        defaults: &[(&str, &str)],
        user_options: &EngineOptions,
        booleans: BooleanWords,
    ) -> Result<Vec<Setting>, Fault> {
        let mut wanted = Vec::new();
        for &(name, value) in defaults {
            if self.has(name) && user_options.value(name).is_none() {
                wanted.push((name, value));
            }
        }
        for (name, value) in &user_options.values {
            wanted.push((name, value));
        }

        let mut settings = Vec::new();
        for (name, value) in wanted {
            if let Some(setting) = self.check(name, value, booleans)? {
                settings.push(setting);
            }
        }
        Ok(settings)
    }

    /// Checks a name and a value against the declarations, and returns them as the engine spells them.
    /// `None` for a button that is set to false, and so is not pressed.
    pub fn check(
        &self,
        name: &str,
        value: &str,
        booleans: BooleanWords,
    ) -> Result<Option<Setting>, Fault> {
        let (name, kind) = self.look_up(name).map_err(Fault::Unsupported)?;
        let refuse = |help: String| {
            Err(Fault::unsupported(format!("the option `{name}` cannot be `{value}`"), help))
        };
        let value = match kind {
            Kind::Button if read_check(value) == Some(false) => return Ok(None),
            Kind::Button => None,
            Kind::Check => match read_check(value) {
                Some(is_on) => Some(booleans.spell(is_on).to_owned()),
                None => return refuse("use true or false".to_owned()),
            },
            Kind::Combo(choices) => {
                match choices.iter().find(|choice| choice.eq_ignore_ascii_case(value)) {
                    Some(choice) => Some(choice.clone()),
                    None => return refuse(format!("use one of {}", choices.join(", "))),
                }
            }
            &Kind::Spin { min, max } => match read_whole_number(value) {
                Some(number) if (min..=max).contains(&number) => Some(number.to_string()),
                _ => return refuse(format!("give a whole number from {min} to {max}")),
            },
            &Kind::FractionalSpin { min, max } => match read_number(value) {
                Some(number) if (min..=max).contains(&number) => Some(value.to_owned()),
                _ => return refuse(format!("give a number from {min} to {max}")),
            },
            Kind::Text => Some(value.to_owned()),
        };
        Ok(Some(Setting { name: name.to_owned(), value }))
    }
}

/// The type of a `spin` that is declared with these words for its default and its bounds.
fn spin_kind(default: Option<&str>, min: Option<&str>, max: Option<&str>) -> Kind {
    let is_fraction = |word: &str| word.parse::<i128>().is_err() && read_number(word).is_some();
    if [default, min, max].into_iter().flatten().any(is_fraction) {
        return Kind::FractionalSpin {
            min: min.and_then(read_number).unwrap_or(f64::NEG_INFINITY),
            max: max.and_then(read_number).unwrap_or(f64::INFINITY),
        };
    }
    Kind::Spin {
        min: min.and_then(read_whole_number).unwrap_or(i64::MIN),
        max: max.and_then(read_whole_number).unwrap_or(i64::MAX),
    }
}

/// A finite number.
fn read_number(word: &str) -> Option<f64> {
    word.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A whole number, which may be written with a fraction of zero, such as `5.0`.
fn read_whole_number(word: &str) -> Option<i64> {
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    if fraction.bytes().all(|digit| digit == b'0') { whole.parse().ok() } else { None }
}

/// The choices among the `words` of a combo's declaration. Each runs from a `var` to the next `var`
/// or `default`.
fn combo_choices(words: &[&str]) -> Vec<String> {
    let mut choices = Vec::new();
    for after_var in words.split(|word| *word == "var").skip(1) {
        let end = after_var.iter().position(|word| *word == "default").unwrap_or(after_var.len());
        choices.push(after_var[..end].join(" "));
    }
    choices
}

/// The value of a check, as any of the protocols writes it.
pub fn read_check(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_values_are_checked_against_the_declared_options() {
        let mut declared = DeclaredOptions::default();
        declared.add_uci("Skill Level type spin default 20 min -20 max 20");
        declared.add_uci("Style type combo default Very Bold var Very Bold var Calm");
        declared.add_uci("pruning type combo var none var large default large");
        declared.add_uci("Cpuct type spin default 0.75 min 0.1 max 2");
        declared.add_uci("Clear Hash type button");
        declared.add_uci("Book type check default true");
        assert!(declared.default_differs("Book", "false"));
        assert!(!declared.default_differs("Book", "true"));

        let check = |name, value| declared.check(name, value, ONE_ZERO);
        assert_eq!(check("Clear Hash", "false").unwrap(), None);
        for (name, value, sent_name, sent_value) in [
            ("book", "False", "Book", Some("0")),
            ("skill level", "-3", "Skill Level", Some("-3")),
            ("Skill Level", "5.0", "Skill Level", Some("5")),
            ("Cpuct", "1.25", "Cpuct", Some("1.25")),
            ("style", "very bold", "Style", Some("Very Bold")),
            ("pruning", "large", "pruning", Some("large")),
            ("Clear Hash", "true", "Clear Hash", None),
        ] {
            let expected = Setting { name: sent_name.into(), value: sent_value.map(String::from) };
            assert_eq!(check(name, value).unwrap(), Some(expected));
        }
        for (name, value) in [
            ("Skill Level", "21"),
            ("Skill Level", "1.5"),
            ("Style", "Bold"),
            ("Skill", "1"),
            ("Cpuct", "2.01"),
            ("Cpuct", "nan"),
        ] {
            assert!(check(name, value).is_err(), "{name} {value}");
        }
    }
}
