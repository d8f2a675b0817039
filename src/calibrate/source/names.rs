//! What the rungs of a calibrated ladder inherit from the old ones, and what they are called.

use super::dial::Dial;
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

/// A name that ends in a number, such as "Tier 2".
#[derive(Clone, Copy, PartialEq)]
struct NumberedName<'a> {
    prefix: &'a str,
    number: usize,
}

impl OldRung {
    /// Records how a rung was named. `index` is the rung's place in the old ladder, and `name` the
    /// one that the user gave it.
    pub fn new(rung: &PlayerSpec, name: Option<&str>, index: usize, dials: &[Dial]) -> Self {
        let name_has_value = dials.iter().any(|dial| name_has_value(rung, index, dial));
        Self { name: name.map(String::from), name_has_value }
    }

    fn numbered_name(&self) -> Option<NumberedName<'_>> {
        let name = self.name.as_deref()?;
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse().ok()?;
        Some(NumberedName { prefix, number })
    }

    /// Whether the name is the one that a calibration would give to a rung at this `index`.
    fn has_generated_name(&self, index: usize) -> bool {
        self.numbered_name()
            .is_some_and(|name| PREFIXES.contains(&name.prefix) && name.number == index + 1)
    }

    /// Whether the user gave the rung a name that says something other than its setting.
    fn has_own_name(&self) -> bool {
        self.name.is_some() && !self.name_has_value
    }
}

/// The index of the old rung that the new `rung` inherits from, in ladders of `new_count` and
/// `old_count` rungs. The mapping keeps their order, and maps the lowest and the highest to themselves.
pub fn source_index(rung: usize, new_count: usize, old_count: usize) -> Option<usize> {
    if new_count <= old_count {
        Some(rescale(rung, new_count, old_count))
    } else {
        (0..old_count).find(|&old| rescale(old, old_count, new_count) == rung)
    }
}

/// Maps an `index` among `from` places to the nearest among `to` places:
/// `index * (to - 1) / (from - 1)`, with a half rounded up.
fn rescale(index: usize, from: usize, to: usize) -> usize {
    (2 * index * (to - 1) + from - 1) / (2 * (from - 1))
}

/// The name of each new rung, given what each inherits from. `None` leaves a rung to be named after
/// its setting.
pub fn choose(old: &[OldRung], source_rungs: &[Option<SourceRung>]) -> Vec<Option<String>> {
    if let Some(NumberedName { prefix, number: first }) = start_of_series(old) {
        let numbers = first..first + source_rungs.len();
        return numbers.map(|number| Some(format!("{prefix}{number}"))).collect();
    }

    let mut names: Vec<Option<String>> =
        source_rungs.iter().map(|&source_rung| inherited_name(old, source_rung?)).collect();

    // If the old rungs went by words, the new ones that inherit no name are numbered.
    let uses_words = old
        .iter()
        .enumerate()
        .any(|(index, rung)| rung.has_generated_name(index) || rung.has_own_name());
    let is_taken =
        |prefix: &str| names.iter().flatten().any(|name| name.to_lowercase().starts_with(prefix));
    let free_prefix = PREFIXES.into_iter().find(|prefix| !is_taken(prefix));
    if uses_words && let Some(prefix) = free_prefix {
        for (index, name) in names.iter_mut().enumerate() {
            if name.is_none() {
                *name = Some(format!("{prefix}{}", index + 1));
            }
        }
    }
    names
}

/// The old rung's name, unless it states a place or a value that may no longer hold.
fn inherited_name(old: &[OldRung], SourceRung { index, has_moved }: SourceRung) -> Option<String> {
    let rung = &old[index];
    let is_stale = rung.has_generated_name(index) || (has_moved && rung.name_has_value);
    if is_stale { None } else { rung.name.clone() }
}

/// The first name, if the names form a series such as "Tier 1", "Tier 2" that starts at 0 or 1, and
/// the numbers are not just the dial's values.
fn start_of_series(old: &[OldRung]) -> Option<NumberedName<'_>> {
    let first = old.first()?.numbered_name().filter(|name| name.number <= 1)?;
    let counts_up = old.iter().enumerate().all(|(index, rung)| {
        rung.numbered_name() == Some(NumberedName { number: first.number + index, ..first })
    });
    let are_values = old.iter().all(|rung| rung.name_has_value);
    (counts_up && !are_values).then_some(first)
}

/// Whether a rung's name includes a dial's value, as "5k" and "d3" do, and so would be wrong for
/// another value. "Level 3" on the third rung is read as a position, even if the value is 3 too.
fn name_has_value(rung: &PlayerSpec, index: usize, dial: &Dial) -> bool {
    let Some(value) = dial.get(rung).and_then(|value| value.as_f64()) else { return false };
    // A rung without random moves has no share to state, so the 0 of "level 0" is a position.
    if *dial == Dial::RandomMoves && value <= 0.0 {
        return false;
    }

    let name = rung.name.to_lowercase().replace([',', '_'], "");
    let key = dial.key().to_lowercase();
    let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let mentions_dial = name.contains(&key) || words.any(|word| key.starts_with(word));
    if value == (index + 1) as f64 && !mentions_dial {
        return false;
    }

    let is_value = |text: &str| {
        let number = text.parse().ok().or_else(|| parse_count(text).map(|count| count as f64));
        number == Some(value)
    };
    let parts = name.split([' ', '-', '=']);
    let runs_of_digits = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    parts.chain(runs_of_digits).any(is_value)
}
