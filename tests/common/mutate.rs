//! Seeded mutations of valid texts, for fuzzing every parser. The unit tests use it too.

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
        for _ in 0..*rng.pick(&[1, 1, 1, 2, 2, 5]).unwrap() {
            let donor = rng.pick(texts).unwrap().as_ref();
            let piece = match rng.below(3) {
                0 => donor[random_range(donor, &mut rng)].repeat(1 + rng.below(2) as usize),
                _ => (*rng.pick(&TOKENS).unwrap()).to_owned(),
            };
            text.replace_range(random_range(&text, &mut rng), &piece);
        }
        text
    })
}

/// A random range of `text`: an empty one, a few characters, a word, a number or the rest of a
/// line.
fn random_range(text: &str, rng: &mut Rng) -> std::ops::Range<usize> {
    let at = rng.below(text.len() as u64 + 1) as usize;
    let at = (0..=at).rfind(|&at| text.is_char_boundary(at)).unwrap();
    let around = |at: usize, is_part: fn(char) -> bool| {
        let after = text[at..].trim_start_matches(is_part);
        text[..at].trim_end_matches(is_part).len()..text.len() - after.len()
    };
    let chars = |count| at..at + text[at..].chars().take(count).map(char::len_utf8).sum::<usize>();
    match rng.below(6) {
        0 => at..at,
        1 => chars(1),
        2 => chars(rng.below(8) as usize),
        3 => around(at, char::is_alphanumeric),
        4 => around(
            at + text[at..].find(|c: char| c.is_ascii_digit()).unwrap_or(0),
            char::is_numeric,
        ),
        _ => at..around(at, |c| c != '\n').end,
    }
}
