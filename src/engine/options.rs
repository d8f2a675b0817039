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

#[derive(Default)]
pub struct DeclaredOptions(Vec<(String, Kind)>);

/// An option to set, as the engine spells it. A button has no value.
pub type Setting = (String, Option<String>);

impl DeclaredOptions {
    pub fn add(&mut self, name: &str, kind: Kind) {
        if self.0.len() < MAX_OPTIONS {
            self.0.push((format!("{:.200}", name.trim()), kind));
        }
    }

    /// Adds `NAME type KIND ...`, as UCI and UCCI write it.
    pub fn add_uci(&mut self, text: &str) {
        let Some((name, rest)) = text.split_once(" type ") else { return };
        let words: Vec<&str> = rest.split_whitespace().take(2000).collect();
        let bound = |key| {
            words.windows(2).find(|pair| pair[0] == key).and_then(|pair| pair[1].parse().ok())
        };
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
        self.add(name, kind);
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn find(&self, name: &str) -> Option<&(String, Kind)> {
        self.0.iter().find(|(declared, _)| declared.eq_ignore_ascii_case(name))
    }

    /// The options to send: first each of our `defaults` that the engine has and the user has not
    /// set, and then the user's options.
    pub fn settings(
        &self,
        defaults: &[(&str, &str)],
        user_options: &[(String, String)],
    ) -> Result<Vec<Setting>, Fault> {
        let is_unset =
            |name: &str| !user_options.iter().any(|(set, _)| set.eq_ignore_ascii_case(name));
        let defaults =
            defaults.iter().copied().filter(|(name, _)| self.has(name) && is_unset(name));
        let user_options = user_options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        defaults.chain(user_options).map(|(name, value)| self.check(name, value)).collect()
    }

    fn check(&self, name: &str, value: &str) -> Result<Setting, Fault> {
        let Some((name, kind)) = self.find(name) else {
            let names: Vec<&str> = self.0.iter().map(|(name, _)| name.as_str()).collect();
            return Err(Fault::Unsupported(unknown("option", name, &names)));
        };
        let among = |choices: &[String]| {
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
            choice.cloned().ok_or_else(|| format!("use one of {}", choices.join(", ")))
        };
        let checked = match kind {
            Kind::Button => return Ok((name.clone(), None)),
            Kind::Check => among(&["true".into(), "false".into()]),
            Kind::Combo(choices) => among(choices),
            Kind::Spin(low, high) => {
                (value.parse::<i64>().ok().filter(|n| (low..=high).contains(&n)))
                    .map(|number| number.to_string())
                    .ok_or_else(|| format!("give a whole number from {low} to {high}"))
            }
            Kind::Text => Ok(value.to_owned()),
        };
        let refuse = |help| unsupported(format!("the option `{name}` cannot be `{value}`"), help);
        Ok((name.clone(), Some(checked.map_err(refuse)?)))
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
        declared.add_uci("Clear Hash type button");
        let check = |name, value| declared.check(name, value).map_err(|fault| fault.to_string());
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
