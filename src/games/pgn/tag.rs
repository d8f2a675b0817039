//! One tag, such as `[Event "Final"]`.

/// Splits what follows a `[` into the tag's name, its value and the text after its `]`. Programs
/// leave quotes in a value unescaped, so only one that `]` follows ends it.
#[inline(always)] // A fifth of the time of rating a large file is spent here.
pub fn split_tag(text: &str) -> Option<(&str, &str, &str)> {
    fn unspaced(text: &str) -> &str {
        &text[text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
    }
    let text = unspaced(text);
    let in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii();
    let (name, rest) = text.split_at(text.bytes().position(|byte| !in_name(byte))?);
    let rest = unspaced(rest).strip_prefix('"').filter(|_| !name.is_empty())?;
    let (bytes, mut at) = (rest.as_bytes(), 0);
    loop {
        at += bytes[at..].iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n'))?;
        match bytes[at] {
            b'\n' => return None,
            b'\\' => at += usize::from(matches!(bytes.get(at + 1), Some(b'"' | b'\\'))),
            _ => {
                let after = unspaced(&rest[at + 1..]);
                match after.as_bytes().first() {
                    Some(b']') => return Some((name, &rest[..at], &after[1..])),
                    Some(b'[') => return None,
                    _ => {}
                }
            }
        }
        at += 1;
    }
}

pub fn starts_with_tag(line: &str) -> bool {
    line.trim_start().strip_prefix('[').and_then(split_tag).is_some()
}
