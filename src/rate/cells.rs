//! Truth values, missing values, ratings and times, as spreadsheets and databases write them.

use std::num::NonZeroU64;

use crate::error::{Error, Result};
use crate::stats::elo::RATINGS;

/// The words for true, in the languages of spreadsheets and the spellings of databases.
const TRUE_WORDS: &str = "true t yes y on x ✓ ✔ 1 1.0 1,0 -1 wahr ja j vrai oui verdadero sí si sì \
    vero verdadeiro sim waar sant sann sand tosi kyllä prawda tak pravda ano igaz igen doğru evet \
    истина да так 是 真 はい 예 참";
const FALSE_WORDS: &str = "false f no n off 0 0.0 0,0 falsch nein faux non falso não nao onwaar nee \
    falskt usann falsk nej nei epätosi ei fałsz nie nepravda ne hamis nem yanlış hayır ложь нет ні \
    否 假 いいえ 아니오 거짓";

/// The marks for a missing value, with those for #N/A in the languages of spreadsheets.
const MISSING_MARKS: &str = "? - -- – — . na n/a n.a. <na> nan nat null (null) <null> \\n nil none \
    undefined #n/a #nv #n/d #n/b #n/v #i/t #saknas! #puuttuu! #н/д #null! #yok";

/// The marks that databases write for a missing name. Words such as `Nan` may be real names.
const MISSING_NAMES: [&str; 9] = ["NULL", "null", "\\N", "NA", "N/A", "#N/A", "NaN", "nan", "None"];

/// The names that sites and apps give to everyone who has not signed in.
const GUEST_NAMES: [&str; 20] = [
    "anonymous",
    "anon",
    "anon.",
    "guest",
    "(anonymous)",
    "(guest)",
    "unknown",
    "anonym",
    "gast",
    "anonyme",
    "invité",
    "anónimo",
    "anônimo",
    "invitado",
    "ospite",
    "游客",
    "匿名",
    "ゲスト",
    "Гость",
    "Аноним",
];

/// Whether `text` is one of `words`, whatever the case of its ASCII letters.
pub fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_listed(text: &str, list: &str) -> bool {
    // The Turkish capital I has no dot in lower case.
    let lower = text.to_lowercase().replace("yanliş", "yanlış").replace("hayir", "hayır");
    list.split(' ').any(|word| word == lower)
}

pub fn is_guest(name: &str) -> bool {
    is_one_of(name, &GUEST_NAMES)
}

pub fn is_missing(text: &str) -> bool {
    text.is_empty() || is_listed(text, MISSING_MARKS)
}

pub fn is_missing_name(name: &str) -> bool {
    name.is_empty() || MISSING_NAMES.contains(&name)
}

/// Reads a truth value.
pub fn truth(text: &str) -> Option<bool> {
    match text {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ if is_listed(text, TRUE_WORDS) => Some(true),
        _ if is_listed(text, FALSE_WORDS) => Some(false),
        _ => None,
    }
}

/// Reads a player's own rating, which is 0 if they have none.
pub fn rating(text: &str) -> Result<f32> {
    // A question mark after a rating says that it is provisional.
    let number = rating_number(text.trim_end_matches('?')).filter(|elo| RATINGS.contains(elo));
    match number {
        Some(elo) => Ok(elo as f32),
        None if is_missing(text) || is_one_of(text, &["unrated", "unr", "unr."]) => Ok(0.0),
        None => Err(Error::input(format!("`{text:.40}` is not a rating"))
            .help("write a number such as 1250, or nothing")),
    }
}

/// Reads a number with any locale's marks. No Elo rating is 1.25, so `1.250` and `1,250` are 1250.
fn rating_number(text: &str) -> Option<f64> {
    let mut digits = text.replace([' ', '\u{a0}', '\u{202f}', '\'', '’'], "").replace(',', ".");
    let groups: Vec<&str> = digits.split('.').collect();
    if let [thousands, rest, ..] = groups[..]
        && matches!(thousands.as_bytes(), [b'1'..=b'9'])
        && rest.len() == 3
    {
        digits = digits.replacen('.', "", 1);
    }
    digits.parse().ok()
}

/// When a game was played.
pub struct Time {
    /// A number that is larger for later times, among times that are written alike.
    pub order: NonZeroU64,
    pub has_time_of_day: bool,
}

/// Reads a Unix time, or a date with the year first and perhaps a time of day. In other dates the
/// day cannot be told from the month.
pub fn time(text: &str) -> Option<Time> {
    let numbers = text.split(|letter: char| !letter.is_ascii_digit());
    let mut numbers = numbers.filter(|digits| !digits.is_empty());
    let first = numbers.next()?;
    if first.len() >= 8 {
        return Some(Time { order: first.parse().ok()?, has_time_of_day: first.len() > 8 });
    }
    if first.len() != 4 || numbers.clone().count() < 2 || text.ends_with(['M', 'm']) {
        return None;
    }
    // Two digits each for the month, the day, the hour, the minute and the second.
    let mut order: u64 = first.parse().ok()?;
    for _ in 0..5 {
        let part: u8 = numbers.next().unwrap_or("0").parse().ok()?;
        order = 100 * order + u64::from(part);
    }
    Some(Time { order: NonZeroU64::new(order)?, has_time_of_day: !order.is_multiple_of(1_000_000) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratings_are_read_with_the_marks_of_any_locale() {
        for text in ["1250", "1,250", "1.250", "1 250", "1'250", "1250,0", "1.250,00", "1250?"] {
            assert_eq!(rating(text).unwrap(), 1250.0, "{text}");
        }
        assert_eq!(rating("850.125").unwrap(), 850.125);
        for text in ["", "0", "?", "N/A", "n/a", "#N/A", "#NV", "nan", "\\N", "NULL", "unrated"] {
            assert_eq!(rating(text).unwrap(), 0.0, "{text}");
        }
        assert!(rating("strong").is_err() && rating("inf").is_err());
    }

    #[test]
    fn truth_is_read_in_the_languages_of_spreadsheets() {
        for (yes, no) in [("WAHR", "FALSCH"), ("t", "f"), ("ИСТИНА", "ЛОЖЬ"), ("DOĞRU", "YANLIŞ")]
        {
            assert_eq!((truth(yes), truth(no)), (Some(true), Some(false)), "{yes}");
        }
        assert_eq!(truth("maybe"), None);
    }

    #[test]
    fn times_sort_in_their_order() {
        let texts = ["2024-01-31", "2024.02.01 9:05", "2024-02-01T10:00:00Z", "2024/10/1"];
        assert!(texts.map(|text| time(text).unwrap().order).is_sorted());
        assert!(time("01/02/2024").is_none() && time("????.??.??").is_none());
        assert!(time("2500").is_none());
    }
}
