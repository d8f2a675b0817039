//! What the rungs of a calibrated ladder inherit from the old ones, and what they are called.

use super::Dial;
use crate::spec::PlayerSpec;
use crate::text::number::parse_count;

/// What an added rung is called, with its number: the first of these that no old name gets in the
/// way of.
const STEMS: [&str; 2] = ["level ", "rung "];

/// A rung of the old ladder.
pub struct Old {
    /// `None` if the user gave it none.
    name: Option<String>,
    states_value: bool,
}

/// The old rung that a new one takes after.
#[derive(Clone, Copy)]
pub struct Forebear {
    pub place: usize,
    /// Whether the new rung has another setting.
    pub has_moved: bool,
}

/// Which of the `old` rungs gives its name, weight and comments to one of the `new`. They keep
/// their order, and the ends stay the ends.
pub fn heir(rung: usize, new: usize, old: usize) -> Option<usize> {
    let scale =
        |at: usize, from: usize, to: usize| (2 * at * (to - 1) + from - 1) / (2 * (from - 1));
    if new <= old {
        Some(scale(rung, new, old))
    } else {
        (0..old).find(|&at| scale(at, old, new) == rung)
    }
}

/// The name of each new rung. One that has none is called by its setting.
pub fn choose(old: &[Old], forebears: &[Option<Forebear>]) -> Vec<Option<String>> {
    if let Some((stem, first)) = series(old) {
        return (first..).take(forebears.len()).map(|at| Some(format!("{stem}{at}"))).collect();
    }
    let is_made = |place: usize| {
        old[place].numbered().is_some_and(|(stem, at)| STEMS.contains(&stem) && at == place + 1)
    };
    let inherit = |forebear: &Option<Forebear>| {
        let Forebear { place, has_moved } = (*forebear)?;
        let is_stale = is_made(place) || (has_moved && old[place].states_value);
        old[place].name.clone().filter(|_| !is_stale)
    };
    let kept: Vec<Option<String>> = forebears.iter().map(inherit).collect();
    let has_words =
        (0..old.len()).any(|at| is_made(at) || (old[at].name.is_some() && !old[at].states_value));
    let is_free =
        |stem: &&str| kept.iter().flatten().all(|it| !it.to_lowercase().starts_with(stem));
    let stem = STEMS.into_iter().find(is_free).filter(|_| has_words);
    let fill = |(name, at): (&Option<String>, usize)| {
        name.clone().or_else(|| Some(format!("{}{at}", stem?)))
    };
    kept.iter().zip(1..).map(fill).collect()
}

/// The stem and the first number, if the names all count the rungs, and are not their settings.
fn series(old: &[Old]) -> Option<(&str, usize)> {
    let (stem, first) = old.first()?.numbered().filter(|(_, first)| *first <= 1)?;
    let counts = old.iter().zip(first..).all(|(rung, at)| rung.numbered() == Some((stem, at)));
    (counts && !old.iter().all(|rung| rung.states_value)).then_some((stem, first))
}

impl Old {
    pub fn new(rung: &PlayerSpec, name: Option<&str>, place: usize, dial: &Dial) -> Self {
        Self { name: name.map(String::from), states_value: states_value(rung, place, dial) }
    }

    /// What stands before the number that ends its name, and that number.
    fn numbered(&self) -> Option<(&str, usize)> {
        let name = self.name.as_deref()?;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((stem, name[stem.len()..].parse().ok()?))
    }
}

/// Whether the name of the rung at `place` has the value of its dial in it, as "5k" or "d3" has, and
/// so would be false of any other. "Level 3" only counts, if that is its place.
fn states_value(rung: &PlayerSpec, place: usize, dial: &Dial) -> bool {
    let Some(value) = dial.get(rung).and_then(|value| value.as_f64()) else { return false };
    let (name, key) = (rung.name.to_lowercase().replace([',', '_'], ""), dial.key().to_lowercase());
    let is_value = |word: &str| {
        word.parse().ok().or(parse_count(word).map(|count| count as f64)) == Some(value)
    };
    let numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    let mut words = name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let names_dial = name.contains(&key) || words.any(|word| key.starts_with(word));
    let only_counts = value == (place + 1) as f64 && !names_dial;
    !only_counts && name.split([' ', '-', '=']).chain(numbers).any(is_value)
}
