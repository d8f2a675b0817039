//! JSON that was edited by hand, and may have comments, trailing commas and title lines.

use super::span_of;
use super::title::MAX_TITLES;

/// Returns `text` as strict JSON in lower case, and the title lines found above its object.
///
/// Comments, trailing commas and titles become spaces. Every byte keeps its offset, so the position
/// of an error in the result is also its position in `text`. Strings are put in lower case too, so
/// this suits only files whose strings are all keys.
pub fn tidy(text: &str) -> (String, Vec<&str>) {
    let mut tidy = without_comments(text).to_ascii_lowercase();
    let Some(start) = object_start(&tidy) else {
        return (tidy, Vec::new());
    };
    let titles = filled_lines(&tidy[..start]).map(|line| &text[span_of(line, &tidy)]).collect();
    let blank: String = tidy[..start].bytes().map(to_blank).collect();
    tidy.replace_range(..start, &blank);
    (tidy, titles)
}

/// The offset of the object's opening brace, if every line above it can be a title.
fn object_start(text: &str) -> Option<usize> {
    // A line with a quote or a brace may be a misplaced part of the object, so it is never a title.
    let line = filled_lines(text).take(MAX_TITLES + 1).find(|line| line.contains(['"', '{']))?;
    line.starts_with('{').then(|| span_of(line, text).start)
}

/// The lines that are not blank, without the spaces around them.
fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

fn to_blank(byte: u8) -> char {
    if byte == b'\n' { '\n' } else { ' ' }
}

/// Replaces comments and trailing commas with spaces. Line ends stay, so line numbers do too.
fn without_comments(text: &str) -> String {
    // The stripper stops at a slash that opens no comment, as in a title with a date, so such
    // slashes are hidden from it. No UTF-8 text has this byte.
    const HIDDEN: u8 = 0xff;
    let mut bytes = text.as_bytes().to_vec();
    for (at, _) in text.match_indices('/') {
        if !text[..at].ends_with(['/', '*']) && !text[at + 1..].starts_with(['/', '*']) {
            bytes[at] = HIDDEN;
        }
    }
    // If the stripper stops all the same, the rest is left as it is for the JSON parser to judge.
    let _ = json_strip_comments::strip_slice(&mut bytes);
    for (byte, original) in bytes.iter_mut().zip(text.bytes()) {
        if *byte == HIDDEN || original == b'\n' {
            *byte = original;
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_commas_and_titles_become_spaces_in_place() {
        let text = "Tuned 12/05/ # \"a\"\n/* {象\n*/ {\"A\": [1, // b/c\n2,], /* c */ } # d";
        let (tidy, titles) = tidy(text);
        assert_eq!(titles, ["Tuned 12/05/"]);
        assert_eq!(tidy.split_whitespace().collect::<String>(), r#"{"a":[1,2]}"#);
        assert_eq!(tidy.find('['), text.find('['));
        assert!(tidy.match_indices('\n').eq(text.match_indices('\n')));
    }

    #[test]
    fn a_stray_slash_is_left_for_the_parser_to_refuse() {
        assert_eq!(tidy("{\"a\": /2} # b").0, "{\"a\": /2}    ");
    }
}
