//! Text as people write and read it: files, numbers and misspelt words.

#[cfg(all(windows, feature = "harness"))]
mod alias;
pub mod cell;
mod decoder;
pub mod file;
pub mod json;
#[cfg(test)]
#[path = "../../tests/common/mutate.rs"]
pub mod mutate;
pub mod notice;
pub mod number;
pub mod reply;
pub mod stream;
pub mod title;
#[cfg(feature = "harness")]
pub mod words;

use std::borrow::Cow;
use std::ops::Range;

use sha2::{Digest, Sha256};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::Error;
#[cfg(test)]
use crate::seed::Rng;

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    halves.map(|half| char::from(DIGITS[usize::from(half)])).collect()
}

/// The byte range of `part` within `whole`, of which it must be a subslice.
pub fn span_of(part: &str, whole: &str) -> Range<usize> {
    let start = (part.as_ptr() as usize).saturating_sub(whole.as_ptr() as usize);
    start..start + part.len()
}

/// Breaks prose into lines that fit a terminal, at spaces only, so that a flag can be copied whole.
#[cfg(feature = "harness")]
pub fn wrap(prose: &str) -> String {
    let options = textwrap::Options::new(80).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(prose, options.break_words(false))
}

/// Joins items as a sentence does: `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match &items[..] {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}

/// A name in Unicode's form NFC. The two ways to store `é` look the same, so they are one name.
#[inline]
pub fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) { name.into() } else { name.nfc().collect() }
}

/// The error for a word that is none of `known`. It suggests the nearest, or lists them all.
pub fn unknown(what: &str, word: &str, known: &[impl AsRef<str>]) -> Error {
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    // The word is cut because the distance takes quadratic time. A name is near enough if at most a
    // third of its letters, rounded up, have to change.
    let lower = format!("{word:.300}").to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::damerau_levenshtein(&lower, &name.to_lowercase()), name))
        .filter(|(distance, name)| *distance <= name.len().div_ceil(3))
        .min();
    let help = match nearest {
        Some((_, name)) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none to choose from, so remove it".into(),
        None if known.len() > 40 => format!("use one such as `{}`", known[..10].join("`, `")),
        None => format!("use one of `{}`", known.join("`, `")),
    };
    Error::input(format!("unknown {what} `{word}`")).help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_suggested_and_a_far_one_gets_the_list() {
        let help = |word| unknown("key", word, &["nodes", "name"]).advice().unwrap().to_owned();
        assert_eq!(help("ndoes"), "did you mean `nodes`?");
        assert_eq!(help("NAME"), "did you mean `name`?");
        assert_eq!(help("colour"), "use one of `nodes`, `name`");
    }
}
