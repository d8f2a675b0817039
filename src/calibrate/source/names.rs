//! What the rungs of a calibrated ladder inherit from the old ones, and what they are called.

use super::Dial;
use crate::spec::PlayerSpec;
use crate::text::number::parse_count;

/// Prefixes for the numbered names of added rungs. The first that no inherited name starts with is
/// used.
const PREFIXES: [&str; 2] = ["level ", "rung "];

/// A rung of the old ladder.
pub struct OldRung {
    /// `None` if the user gave it none.
    name: Option<String>,
    /// Whether the name includes the value of a dial.
    name_has_value: bool,
}

/// The old rung that a new one inherits its name, weight and comments from.
#[derive(Clone, Copy)]
pub struct SourceRung {
    pub index: usize,
    /// Whether the new rung's setting differs from the old one's.
    pub has_moved: bool,
}

/// The index of the old rung that the new `rung` inherits from, given the numbers of `new` and
/// `old` rungs. The mapping keeps their order, and maps the lowest and the highest to themselves.
pub fn source_index(rung: usize, new: usize, old: usize) -> Option<usize> {
    let scale =
        |at: usize, from: usize, to: usize| (2 * at * (to - 1) + from - 1) / (2 * (from - 1));
    if new <= old {
        Some(scale(rung, new, old))
    } else {
        (0..old).find(|&at| scale(at, old, new) == rung)
    }
}

/// The name of each new rung. `None` leaves a rung to be named after its setting.
pub fn choose(old: &[OldRung], source_rungs: &[Option<SourceRung>]) -> Vec<Option<String>> {
    if let Some((prefix, first)) = series(old) {
        return (first..)
            .take(source_rungs.len())
            .map(|at| Some(format!("{prefix}{at}")))
            .collect();
    }
    let is_generated = |index: usize| {
        old[index]
            .numbered()
            .is_some_and(|(prefix, at)| PREFIXES.contains(&prefix) && at == index + 1)
    };
    let inherit = |source_rung: &Option<SourceRung>| {
        let SourceRung { index, has_moved } = (*source_rung)?;
        let is_stale = is_generated(index) || (has_moved && old[index].name_has_value);
        old[index].name.clone().filter(|_| !is_stale)
    };
    let kept: Vec<Option<String>> = source_rungs.iter().map(inherit).collect();
    let has_words = (0..old.len())
        .any(|at| is_generated(at) || (old[at].name.is_some() && !old[at].name_has_value));
    let is_free =
        |prefix: &&str| kept.iter().flatten().all(|it| !it.to_lowercase().starts_with(prefix));
    let prefix = PREFIXES.into_iter().find(is_free).filter(|_| has_words);
    let fill = |(name, at): (&Option<String>, usize)| {
        name.clone().or_else(|| Some(format!("{}{at}", prefix?)))
    };
    kept.iter().zip(1..).map(fill).collect()
}

/// The prefix and the first number, if the names form a series such as "Tier 1", "Tier 2", and the
/// numbers are not just the dial's values.
fn series(old: &[OldRung]) -> Option<(&str, usize)> {
    let (prefix, first) = old.first()?.numbered().filter(|(_, first)| *first <= 1)?;
    let counts = old.iter().zip(first..).all(|(rung, at)| rung.numbered() == Some((prefix, at)));
    (counts && !old.iter().all(|rung| rung.name_has_value)).then_some((prefix, first))
}

impl OldRung {
    pub fn new(rung: &PlayerSpec, name: Option<&str>, index: usize, dials: &[Dial]) -> Self {
        let name_has_value = dials.iter().any(|dial| name_has_value(rung, index, dial));
        Self { name: name.map(String::from), name_has_value }
    }

    /// Splits a name that ends in a number into its prefix and that number.
    fn numbered(&self) -> Option<(&str, usize)> {
        let name = self.name.as_deref()?;
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((prefix, name[prefix.len()..].parse().ok()?))
    }
}

/// Whether a rung's name includes a dial's value, as "5k" and "d3" do, and so would be wrong for
/// another value. "Level 3" on the third rung is read as a position, even if the value is 3 too.
fn name_has_value(rung: &PlayerSpec, index: usize, dial: &Dial) -> bool {
    let value = dial.get(rung).and_then(|value| value.as_f64());
    // No random moves is no value to state: the 0 of "level 0" is a position.
    let is_stated = |value: &f64| *dial != Dial::RandomMoves || *value > 0.0;
    let Some(value) = value.filter(is_stated) else { return false };
    let (name, key) = (rung.name.to_lowercase().replace([',', '_'], ""), dial.key().to_lowercase());
    let is_value = |word: &str| {
        word.parse().ok().or(parse_count(word).map(|count| count as f64)) == Some(value)
    };
    let numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let names_dial = name.contains(&key) || words.any(|word| key.starts_with(word));
    let only_counts = value == (index + 1) as f64 && !names_dial;
    !only_counts && name.split([' ', '-', '=']).chain(numbers).any(is_value)
}
