//! The names of a ladder's rungs, as the values of an option.

use crate::error::Result;
use crate::text::{composed, unknown};

/// The words that would end a value in the declaration of a UCI or UCCI option.
const KEYWORDS: [&str; 8] = ["option", "name", "type", "default", "min", "max", "var", "value"];

pub struct LevelNames {
    names: Vec<String>,
    labels: Vec<String>,
}

impl LevelNames {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names = Vec::from_iter(names.map(str::to_owned));
        let mut labels: Vec<String> = Vec::new();
        for (name, number) in names.iter().zip(1..) {
            let mut label = label(name);
            while label.is_empty() || labels.iter().any(|it| it.eq_ignore_ascii_case(&label)) {
                label += &format!("_{number}");
            }
            labels.push(label);
        }
        Self { names, labels }
    }

    /// Distinct texts that every protocol can declare, weakest first.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// The index of the level with this label or name, or else with this number, counted from 1.
    pub fn find(&self, text: &str) -> Result<usize> {
        let text = &*composed(text.trim());
        let by_label = self.labels.iter().position(|it| it == text);
        let by_name = || self.names.iter().position(|it| it == text);
        let in_any_case = || self.labels.iter().position(|it| it.eq_ignore_ascii_case(text));
        let by_number =
            || text.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < self.names.len());
        (by_label.or_else(by_name).or_else(in_any_case).or_else(by_number))
            .ok_or_else(|| unknown("level", text, &self.names))
    }
}

/// XBoard ends a declaration at a quote, separates values with `///`, and marks the default with a
/// star.
fn label(name: &str) -> String {
    let name = name.replace("///", "/").replace('"', "'").replace(char::is_control, " ");
    let words = name.trim_start_matches(['*', ' ']).split_whitespace();
    let is_keyword = |word: &str| KEYWORDS.contains(&word);
    let words = words.map(|it| if is_keyword(it) { it.to_uppercase() } else { it.to_owned() });
    Vec::from_iter(words).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gets_a_label_of_its_own_that_finds_it() {
        let given = ["400 nodes", "max  var", "MAX VAR", "*a /// \"b\"\nquit", "1", "*", "入门"];
        let names = LevelNames::new(given.into_iter());
        let labels = ["400 nodes", "MAX VAR", "MAX VAR_3", "a / 'b' quit", "1", "_6", "入门"];
        assert_eq!(names.labels(), labels);
        for (at, label) in labels.iter().enumerate() {
            assert_eq!(names.find(label).ok(), Some(at));
        }
        let found = ["max  var", "400 NODES", "7", "8", "0"].map(|it| names.find(it).ok());
        assert_eq!(found, [Some(1), Some(0), Some(6), None, None]);
    }
}
