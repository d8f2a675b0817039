//! One tag, such as `[Event "Final"]`.

/// A tag's name and its value, which is not unescaped.
#[derive(Clone, Copy)]
pub struct Tag<'a> {
    pub name: &'a str,
    pub value: &'a str,
}

/// What a byte means inside a tag.
#[derive(Clone, Copy)]
struct ByteClass {
    ends_name: bool,
    /// True of a quote, a backslash and a newline.
    is_special_in_value: bool,
}

/// The class of each byte. One look-up is faster than the comparisons.
const BYTE_CLASSES: [ByteClass; 256] = {
    let mut classes = [ByteClass { ends_name: false, is_special_in_value: false }; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        classes[byte as usize] = ByteClass {
            ends_name: !byte.is_ascii_alphanumeric() && byte != b'_',
            is_special_in_value: matches!(byte, b'"' | b'\\' | b'\n'),
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
fn class_of(byte: u8) -> ByteClass {
    BYTE_CLASSES[usize::from(byte)]
}

/// Splits what follows a `[` into the tag and the text after its `]`. Some programs leave quotes in
/// a value unescaped, so the value ends only at a quote that is followed by `]`.
#[inline(always)] // A fifth of the time of rating a large file is spent here.
pub fn split_tag(text: &str) -> Option<(Tag<'_>, &str)> {
    let text = skip_spaces(text);
    let name_length = text.bytes().position(|byte| class_of(byte).ends_name)?;
    if name_length == 0 {
        return None;
    }
    let (name, after_name) = text.split_at(name_length);

    let from_value = skip_spaces(after_name).strip_prefix('"')?;
    let bytes = from_value.as_bytes();
    let mut at = 0;
    loop {
        at += bytes[at..].iter().position(|&byte| class_of(byte).is_special_in_value)?;
        match bytes[at] {
            b'"' => {
                let after_quote = skip_spaces(&from_value[at + 1..]);
                match after_quote.as_bytes().first() {
                    Some(b']') => {
                        let tag = Tag { name, value: &from_value[..at] };
                        return Some((tag, &after_quote[1..]));
                    }
                    Some(b'[') => return None,
                    _ => at += 1,
                }
            }
            b'\\' => {
                let is_escape = matches!(bytes.get(at + 1), Some(b'"' | b'\\'));
                at += if is_escape { 2 } else { 1 };
            }
            // The line has ended before the tag.
            _ => return None,
        }
    }
}

/// `text` without its leading spaces and tabs.
#[inline(always)]
fn skip_spaces(text: &str) -> &str {
    let spaces = text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    &text[spaces..]
}

/// Whether the first thing on `line` is a whole tag.
pub fn starts_with_tag(line: &str) -> bool {
    line.trim_start().strip_prefix('[').and_then(split_tag).is_some()
}
