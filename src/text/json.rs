//! JSON as people edit it.

use super::span_of;
use super::title::MAX_TITLES;

/// The text of an object in lower case, with spaces in place of comments, trailing commas and the
/// titles above it, and those titles. Every byte keeps its place, so an error in the result points
/// into the original too. It is for files whose only strings are plain keys.
pub fn tidy(text: &str) -> (String, Vec<&str>) {
    let mut tidy = without_comments(text).to_ascii_lowercase();
    let lines = || tidy.lines().map(str::trim).filter(|line| !line.is_empty());
    // A line with a quote or a brace may be a part of the object that has strayed.
    let count = lines().take(MAX_TITLES).take_while(|line| !line.contains(['"', '{'])).count();
    let object = lines().nth(count).filter(|line| line.starts_with('{'));
    let above = object.map_or(0, |line| span_of(line, &tidy).start);
    let titles = lines().map(|line| span_of(line, &tidy)).take_while(|span| span.start < above);
    let titles = titles.map(|span| &text[span]).collect();
    let blank: String = tidy[..above].bytes().map(blanked).collect();
    tidy.replace_range(..above, &blank);
    (tidy, titles)
}

fn blanked(byte: u8) -> char {
    if byte == b'\n' { '\n' } else { ' ' }
}

/// Also without trailing commas.
fn without_comments(text: &str) -> String {
    let (mut tidy, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['#', '/', ']', '}']) {
        tidy.push_str(&rest[..at]);
        rest = &rest[at..];
        let comment = if rest.starts_with('#') || rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(inside) = rest.strip_prefix("/*") {
            let Some(end) = inside.find("*/") else { break };
            end + 4
        } else {
            0
        };
        tidy.extend(rest[..comment].bytes().map(blanked));
        if comment == 0 {
            if let Some(comma) = tidy.trim_end().strip_suffix(',').map(str::len) {
                tidy.replace_range(comma..=comma, " ");
            }
            tidy.push_str(&rest[..1]);
        }
        rest = &rest[comment.max(1)..];
    }
    tidy + rest
}
