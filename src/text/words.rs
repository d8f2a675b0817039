//! Several words in one text, quoted as the user's shell would quote them.
//!
//! On Unix those are the rules of `sh`. On Windows a backslash is part of a path, and escapes nothing.

/// The words of `text`. `None` if a quote is not closed.
pub fn split(text: &str) -> Option<Vec<String>> {
    if cfg!(windows) { split_keeping_backslashes(text) } else { shlex::split(text) }
}

/// `word` as one word of a command that the user is told to type.
pub fn quote(word: &str) -> String {
    if !cfg!(windows) {
        return shlex::try_quote(word).unwrap_or_default().into_owned();
    }
    let is_plain = |c: char| c.is_alphanumeric() || r"\/:._-=+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    // A last backslash is doubled, or it would escape the quote.
    let last_backslashes = &word[word.trim_end_matches('\\').len()..];
    format!("\"{}{last_backslashes}\"", word.replace('"', "\\\""))
}

/// Splits at spaces outside quotes. A single quote opens only at the start of a word or after `=`,
/// since elsewhere it is an apostrophe, as in `C:\Users\O'Neill`.
fn split_keeping_backslashes(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    for c in text.chars() {
        let starts_value = word.as_ref().is_none_or(|word| word.ends_with('='));
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if c.is_ascii_whitespace() => words.extend(word.take()),
            None if c == '"' || (c == '\'' && starts_value) => {
                open_quote = Some(c);
                word.get_or_insert_default();
            }
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    open_quote.is_none().then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    #[test]
    fn on_windows_backslashes_and_apostrophes_stay() {
        let cases: [(&str, &[&str]); 6] = [
            (r"engine  ladders\a.toml", &["engine", r"ladders\a.toml"]),
            (
                r#""C:\Program Files\" \\host\share\ x"#,
                &[r"C:\Program Files\", r"\\host\share\", "x"],
            ),
            (r"C:\Users\O'Neill\a.nnue #1", &[r"C:\Users\O'Neill\a.nnue", "#1"]),
            (r#"--net='a\b c' --book="d e" 'f "g"'"#, &[r"--net=a\b c", "--book=d e", r#"f "g""#]),
            (r#"a "" b"#, &["a", "", "b"]),
            (" ", &[]),
        ];
        for (text, words) in cases {
            assert_eq!(split_keeping_backslashes(text).unwrap(), words);
        }
        assert_eq!(split_keeping_backslashes(r#"a "b c"#), None);
    }

    #[test]
    fn splitting_for_windows_loses_only_spaces_and_quotes() {
        let is_kept = |c: &char| !c.is_ascii_whitespace() && !"\"'".contains(*c);
        for text in mutants(&[r#"a\b "c d\" --e='f g' O'N 象"#], 2000) {
            let Some(words) = split_keeping_backslashes(&text) else { continue };
            assert!(words.concat().chars().filter(is_kept).eq(text.chars().filter(is_kept)));
        }
    }

    #[test]
    fn a_quoted_word_splits_into_itself() {
        for word in ["plain", "two words", r"C:\a b\c.toml", "O'Neill", ""] {
            assert_eq!(split(&quote(word)).unwrap(), [word]);
        }
    }
}
