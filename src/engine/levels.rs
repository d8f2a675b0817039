//! The names of a ladder's rungs, as the values of the option `Level`.

use crate::error::Result;
use crate::text::{composed, unknown};

/// The words that would end a value in the declaration of a UCI or UCCI option.
const KEYWORDS: [&str; 8] = ["option", "name", "type", "default", "min", "max", "var", "value"];

/// The rungs' names, weakest first, each with the label that a GUI is shown.
pub struct LevelNames {
    names: Vec<String>,
    labels: Vec<String>,
}

impl LevelNames {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names: Vec<String> = names.map(str::to_owned).collect();

        let mut labels: Vec<String> = Vec::new();
        for (name, number) in names.iter().zip(1..) {
            let mut label = declarable(name);
            while label.is_empty() || labels.iter().any(|taken| taken.eq_ignore_ascii_case(&label))
            {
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
        let by_label = self.labels.iter().position(|label| label == text);
        by_label
            .or_else(|| self.names.iter().position(|name| name == text))
            .or_else(|| self.labels.iter().position(|label| label.eq_ignore_ascii_case(text)))
            .or_else(|| self.find_by_number(text))
            .ok_or_else(|| unknown("level", text, &self.names))
    }

    fn find_by_number(&self, text: &str) -> Option<usize> {
        let number: usize = text.parse().ok()?;
        number.checked_sub(1).filter(|&index| index < self.names.len())
    }
}

/// `name`, changed so that it cannot break the declaration of an option.
///
/// XBoard ends a declaration at a quote, separates values with `///`, and marks the default with a
/// star. UCI's keywords are harmless in capitals.
fn declarable(name: &str) -> String {
    let name = name.replace("///", "/").replace('"', "'").replace(char::is_control, " ");
    let words: Vec<String> = name
        .trim_start_matches(['*', ' '])
        .split_whitespace()
        .map(|word| if KEYWORDS.contains(&word) { word.to_uppercase() } else { word.to_owned() })
        .collect();
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn awkward_names() -> LevelNames {
        let names = ["400 nodes", "max  var", "MAX VAR", "*a /// \"b\"\nquit", "1", "*", "入门"];
        LevelNames::new(names.into_iter())
    }

    #[test]
    fn any_name_gets_a_label_of_its_own_that_finds_it() {
        let names = awkward_names();
        let labels = ["400 nodes", "MAX VAR", "MAX VAR_3", "a / 'b' quit", "1", "_6", "入门"];
        assert_eq!(names.labels(), labels);
        for (index, label) in labels.iter().enumerate() {
            assert_eq!(names.find(label).ok(), Some(index));
        }
    }

    #[test]
    fn a_level_is_also_found_by_name_in_any_case_or_by_number() {
        let names = awkward_names();
        assert_eq!(names.find("max  var").ok(), Some(1));
        assert_eq!(names.find("400 NODES").ok(), Some(0));
        assert_eq!(names.find("7").ok(), Some(6));
        assert_eq!(names.find("8").ok(), None);
        assert_eq!(names.find("0").ok(), None);
    }
}
