//! What the rungs of a calibrated ladder inherit from the old ones, and what they are called.

use super::Dial;
use crate::plan::PlayerSpec;
use crate::text::number::parse_count;

/// What a new rung is called, with its number, in a ladder that has names.
const LEVEL: &str = "level ";

/// The old rung that a new one takes after.
pub struct Forebear<'a> {
    pub player: &'a PlayerSpec,
    /// Its place in the old ladder, from 0.
    pub place: usize,
    /// Whether the user named it.
    pub is_named: bool,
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
pub fn choose(forebears: &[Option<Forebear>], dial: &Dial) -> Vec<Option<String>> {
    let named = || forebears.iter().flatten().filter(|old| old.is_named);
    let is_by_value = |old: &Forebear| states_value(old.player, old.place, dial);
    let inherit = |(place, old): (usize, &Option<Forebear>)| {
        let old = old.as_ref().filter(|old| old.is_named)?;
        if is_by_value(old) {
            return (!old.has_moved).then(|| old.player.name.clone());
        }
        Some(old.stem().map_or(old.player.name.clone(), |stem| format!("{stem}{}", place + 1)))
    };
    let mut names: Vec<Option<String>> = forebears.iter().enumerate().map(inherit).collect();
    let mut by_word = named().filter(|old| !is_by_value(old)).peekable();
    let has_words = by_word.peek().is_some();
    let stem = by_word.find_map(Forebear::stem).unwrap_or(LEVEL);
    for (name, number) in names.iter_mut().zip(1..).filter(|_| has_words) {
        name.get_or_insert_with(|| format!("{stem}{number}"));
    }
    // A name that we made gives way to one of the user's.
    for (place, old) in forebears.iter().enumerate() {
        let is_own = old.as_ref().map(|old| &old.player.name) == names[place].as_ref();
        if !is_own && names.iter().filter(|name| **name == names[place]).count() > 1 {
            names[place] = None;
        }
    }
    names
}

impl Forebear<'_> {
    /// What stands before the number, in a name that counts the rungs, as "Level 2" does.
    fn stem(&self) -> Option<&str> {
        let name = &self.player.name;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (name[stem.len()..] == (self.place + 1).to_string()).then_some(stem)
    }
}

/// Whether the name of the rung at `place` has the value of its dial in it, as "5k" or "depth 3"
/// has, and so would be false of any other. "Level 3" only counts, if that is its place.
fn states_value(rung: &PlayerSpec, place: usize, dial: &Dial) -> bool {
    let Some(value) = dial.get(rung).and_then(|value| value.as_f64()) else { return false };
    let name = rung.name.to_lowercase().replace([',', '_'], "");
    let is_value = |word: &str| {
        word.parse().ok().or(parse_count(word).map(|count| count as f64)) == Some(value)
    };
    let numbers = name.split(|c: char| !c.is_ascii_digit() && c != '.');
    let only_counts = value == (place + 1) as f64 && !name.contains(&dial.key().to_lowercase());
    !only_counts && name.split([' ', '-', '=']).chain(numbers).any(is_value)
}
