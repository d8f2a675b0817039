//! The options that an engine declares. Engines silently ignore a wrong name or value, so we check
//! both before sending them.

use super::Fault;
use super::protocol::unsupported;
use crate::text::unknown;

/// More than any real engine has. This bounds memory if an engine declares options endlessly.
const MAX_OPTIONS: usize = 2000;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Check,
    Spin(i64, i64),
    Combo(Vec<String>),
    Button,
    Text,
}

/// How a protocol writes a check that is on, and one that is off.
pub type Booleans = [&'static str; 2];

pub const TRUE_FALSE: Booleans = ["true", "false"];
pub const ONE_ZERO: Booleans = ["1", "0"];

#[derive(Clone)]
struct Declared {
    name: String,
    kind: Kind,
    /// The first word of its default value, if the engine gave one.
    default: Option<String>,
}

#[derive(Clone, Default)]
pub struct DeclaredOptions(Vec<Declared>);

/// An option to set, as the engine spells it. A button has no value.
pub type Setting = (String, Option<String>);

impl DeclaredOptions {
    pub fn add(&mut self, name: &str, kind: Kind) {
        self.add_with_default(name, kind, None);
    }

    fn add_with_default(&mut self, name: &str, kind: Kind, default: Option<&str>) {
        if self.0.len() < MAX_OPTIONS {
            let (name, default) = (format!("{:.200}", name.trim()), default.map(String::from));
            self.0.push(Declared { name, kind, default });
        }
    }

    /// Adds `NAME type KIND ...`, as UCI and UCCI write it.
    pub fn add_uci(&mut self, text: &str) {
        let Some((name, rest)) = text.split_once(" type ") else { return };
        let words: Vec<&str> = rest.split_whitespace().take(2000).collect();
        let after = |key| words.windows(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
        let bound = |key| after(key)?.parse().ok();
        let kind = match words.first().copied() {
            Some("check") => Kind::Check,
            Some("spin") => {
                Kind::Spin(bound("min").unwrap_or(i64::MIN), bound("max").unwrap_or(i64::MAX))
            }
            Some("combo") => {
                let choices = words.split(|word| *word == "var").skip(1);
                let before_default =
                    |words: &[&str]| words.split(|w| *w == "default").next().map(|w| w.join(" "));
                Kind::Combo(choices.filter_map(before_default).collect())
            }
            Some("button") => Kind::Button,
            _ => Kind::Text,
        };
        self.add_with_default(name, kind, after("default").filter(|word| word.len() <= 200));
    }

    /// Whether the option was declared with another default than `value`.
    pub fn default_differs(&self, name: &str, value: &str) -> bool {
        self.default_of(name).is_some_and(|it| it != value)
    }

    /// The first word of the option's default.
    pub fn default_of(&self, name: &str) -> Option<&str> {
        self.find(name)?.default.as_deref()
    }

    /// The highest value of a number.
    pub fn maximum(&self, name: &str) -> Option<i64> {
        if let Kind::Spin(_, high) = self.find(name)?.kind { Some(high) } else { None }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn find(&self, name: &str) -> Option<&Declared> {
        let words = |name: &str| name.split_whitespace().map(str::to_ascii_lowercase).collect();
        let wanted: Vec<String> = words(name);
        self.0.iter().find(|declared| words(&declared.name) == wanted)
    }

    /// The options to send: first each of our `defaults` that the engine has and the user has not
    /// set, and then the user's options.
    pub fn settings(
        &self,
        defaults: &[(&str, &str)],
        user_options: &[(String, String)],
        booleans: Booleans,
    ) -> Result<Vec<Setting>, Fault> {
        let is_unset =
            |name: &str| !user_options.iter().any(|(set, _)| set.eq_ignore_ascii_case(name));
        let defaults =
            defaults.iter().copied().filter(|(name, _)| self.has(name) && is_unset(name));
        let user_options = user_options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let checked = defaults.chain(user_options).map(|(name, it)| self.check(name, it, booleans));
        checked.filter_map(Result::transpose).collect()
    }

    /// `None` for a button that is set to false, and so is not pressed.
    pub fn check(
        &self,
        name: &str,
        value: &str,
        booleans: Booleans,
    ) -> Result<Option<Setting>, Fault> {
        let Some(Declared { name, kind, .. }) = self.find(name) else {
            let names: Vec<&str> = self.0.iter().map(|it| it.name.as_str()).collect();
            return Err(Fault::Unsupported(unknown("option", name, &names)));
        };
        let is_on = read_check(value);
        let among = |choices: &[String]| {
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
            choice.cloned().ok_or_else(|| format!("use one of {}", choices.join(", ")))
        };
        let checked = match kind {
            Kind::Button => return Ok((is_on != Some(false)).then(|| (name.clone(), None))),
            Kind::Check => (is_on.map(|is_on| booleans[usize::from(!is_on)].to_owned()))
                .ok_or_else(|| "use true or false".to_owned()),
            Kind::Combo(choices) => among(choices),
            Kind::Spin(low, high) => {
                (value.parse::<i64>().ok().filter(|n| (low..=high).contains(&n)))
                    .map(|number| number.to_string())
                    .ok_or_else(|| format!("give a whole number from {low} to {high}"))
            }
            Kind::Text => Ok(value.to_owned()),
        };
        let refuse = |help| unsupported(format!("the option `{name}` cannot be `{value}`"), help);
        Ok(Some((name.clone(), Some(checked.map_err(refuse)?))))
    }
}

/// The value of a check, as any of the protocols writes it.
pub fn read_check(value: &str) -> Option<bool> {
    let is = |at: usize| [TRUE_FALSE, ONE_ZERO].iter().any(|it| it[at].eq_ignore_ascii_case(value));
    (is(0) || is(1)).then(|| is(0))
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
        declared.add_uci("Clear Hash type button");
        declared.add_uci("Book type check default true");
        let setting =
            |name, value| declared.check(name, value, ONE_ZERO).map_err(|it| it.to_string());
        let check = |name, value| setting(name, value).map(Option::unwrap);
        assert_eq!(setting("Clear Hash", "false"), Ok(None));
        assert_eq!(check("book", "False"), Ok(("Book".into(), Some("0".into()))));
        assert!(
            declared.default_differs("Book", "false") && !declared.default_differs("Book", "true")
        );
        assert_eq!(check("skill level", "-3"), Ok(("Skill Level".into(), Some("-3".into()))));
        assert_eq!(check("style", "very bold"), Ok(("Style".into(), Some("Very Bold".into()))));
        assert_eq!(check("pruning", "large"), Ok(("pruning".into(), Some("large".into()))));
        assert_eq!(check("Clear Hash", "true"), Ok(("Clear Hash".into(), None)));
        for (name, value) in
            [("Skill Level", "21"), ("Skill Level", "1.5"), ("Style", "Bold"), ("Skill", "1")]
        {
            assert!(check(name, value).is_err(), "{name} {value}");
        }
    }
}
