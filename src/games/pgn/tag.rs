//! One tag, such as `[Event "Final"]`.

/// For each byte: whether it ends a tag's name, and whether it is special inside a value. One
/// look-up is faster than the comparisons.
const BYTE_CLASSES: [[bool; 2]; 256] = {
    let (mut classes, mut at) = ([[false; 2]; 256], 0);
    while at < 128 {
        let byte = at as u8;
        classes[at] =
            [!byte.is_ascii_alphanumeric() && byte != b'_', matches!(byte, b'"' | b'\\' | b'\n')];
        at += 1;
    }
    classes
};

/// Splits what follows a `[` into the tag's name, its value and the text after its `]`. Some
/// programs leave quotes in a value unescaped, so the value ends only at a quote that is followed
/// by `]`.
#[inline(always)] // A fifth of the time of rating a large file is spent here.
pub fn split_tag(text: &str) -> Option<(&str, &str, &str)> {
    fn trim_spaces(text: &str) -> &str {
        &text[text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
    }
    let text = trim_spaces(text);
    let (name, rest) =
        text.split_at(text.bytes().position(|byte| BYTE_CLASSES[usize::from(byte)][0])?);
    let rest = trim_spaces(rest).strip_prefix('"').filter(|_| !name.is_empty())?;
    let (bytes, mut at) = (rest.as_bytes(), 0);
    loop {
        at += bytes[at..].iter().position(|&byte| BYTE_CLASSES[usize::from(byte)][1])?;
        match bytes[at] {
            b'\n' => return None,
            b'\\' => at += usize::from(matches!(bytes.get(at + 1), Some(b'"' | b'\\'))),
            _ => {
                let after = trim_spaces(&rest[at + 1..]);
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
