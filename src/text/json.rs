//! JSON as people edit it.

/// The text in lower case, with spaces in place of comments and trailing commas. Every byte keeps
/// its place, so an error in the result points into the original too. It is for files whose only
/// strings are plain keys.
pub fn tidy(text: &str) -> String {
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
        tidy.extend(rest[..comment].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        if comment == 0 {
            if let Some(comma) = tidy.trim_end().strip_suffix(',').map(str::len) {
                tidy.replace_range(comma..=comma, " ");
            }
            tidy.push_str(&rest[..1]);
        }
        rest = &rest[comment.max(1)..];
    }
    (tidy + rest).to_ascii_lowercase()
}
