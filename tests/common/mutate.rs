//! Seeded mutations of valid texts, for fuzzing every parser. The unit tests use it too.

use std::ops::Range;

use super::Rng;

/// Tokens that often expose bugs in parsers.
#[rustfmt::skip]
const TOKENS: [&str; 48] = [
    "", " ", "\n", "\n\n", "\r", "\t", "\"", "'", "\\", ",", ";", ":", ".", "-", "+", "=", "#", "%",
    "*", "/", "[", "]", "{", "}", "(", ")", "$", "0", "1", "9", "-1", "255", "256", "65536",
    "2147483647", "-2147483648", "4294967295", "18446744073709551615", "1e308", "nan", "null",
    "true", "象", "é", "½", "\u{feff}", "\u{a0}", "\u{1b}",
];

/// `rounds` damaged copies of the `texts`, or `RUNGS_FUZZ` times as many.
pub fn mutants<T: AsRef<str>>(texts: &[T], rounds: usize) -> impl Iterator<Item = String> {
    let factor = std::env::var("RUNGS_FUZZ").map_or(1, |factor| factor.parse().unwrap());
    let mut rng = Rng::new(1);
    (0..rounds * factor).map(move |round| {
        let mut text = texts[round % texts.len()].as_ref().to_owned();
        let edits = *rng.pick(&[1, 1, 1, 2, 2, 5]).unwrap();
        for _ in 0..edits {
            let donor = rng.pick(texts).unwrap().as_ref();
            let piece = random_piece(donor, &mut rng);
            text.replace_range(random_range(&text, &mut rng), &piece);
        }
        text
    })
}

/// One of the tokens or, one time in three, a part of `donor` that may be doubled.
fn random_piece(donor: &str, rng: &mut Rng) -> String {
    if rng.below(3) == 0 {
        let part = &donor[random_range(donor, rng)];
        part.repeat(1 + rng.below(2) as usize)
    } else {
        (*rng.pick(&TOKENS).unwrap()).to_owned()
    }
}

/// A random range of `text`: an empty one, a few characters, a word, a number or the rest of a
/// line.
fn random_range(text: &str, rng: &mut Rng) -> Range<usize> {
    let mut at = rng.below(text.len() as u64 + 1) as usize;
    while !text.is_char_boundary(at) {
        at -= 1;
    }
    match rng.below(6) {
        0 => at..at,
        1 => characters_from(text, at, 1),
        2 => characters_from(text, at, rng.below(8) as usize),
        3 => run_around(text, at, char::is_alphanumeric),
        4 => {
            let next_digit = at + text[at..].find(|c: char| c.is_ascii_digit()).unwrap_or(0);
            run_around(text, next_digit, char::is_numeric)
        }
        _ => at..run_around(text, at, |c| c != '\n').end,
    }
}

/// The range of up to `count` characters that starts at the offset `at`.
fn characters_from(text: &str, at: usize, count: usize) -> Range<usize> {
    let bytes: usize = text[at..].chars().take(count).map(char::len_utf8).sum();
    at..at + bytes
}

/// The longest range around the offset `at` whose characters all pass `is_part`.
fn run_around(text: &str, at: usize, is_part: fn(char) -> bool) -> Range<usize> {
    let before = text[..at].trim_end_matches(is_part);
    let after = text[at..].trim_start_matches(is_part);
    before.len()..text.len() - after.len()
}
