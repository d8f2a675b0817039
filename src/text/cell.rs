//! Text in a CSV cell, where a spreadsheet would run some of it as a formula.

use std::borrow::Cow;

/// Whether the text starts as a formula does, and so needs a leading apostrophe. A text that has
/// apostrophes before such a start gets one more, so that [`unguarded`] always gives it back.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Text for a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula. Control
/// characters other than white space are replaced, since a NUL makes readers refuse the file.
pub fn cell(text: &str) -> Cow<'_, str> {
    // Without an early exit, this loop is vectorised.
    let mut has_unprintable = false;
    for byte in text.bytes() {
        has_unprintable |= is_unprintable(byte);
    }
    let printable: Cow<str> = if has_unprintable {
        text.replace(|c| u8::try_from(c).is_ok_and(is_unprintable), "\u{fffd}").into()
    } else {
        text.into()
    };
    if needs_guard(&printable) { format!("'{printable}").into() } else { printable }
}

fn is_unprintable(byte: u8) -> bool {
    (byte < b' ') & !matches!(byte, b'\t' | b'\n' | b'\r')
}

/// The text that [`cell`] was given.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

/// What a CSV file of these players starts with. Without a byte order mark, Excel garbles all that
/// is not ASCII; where all is, the mark would only trouble scripts.
pub fn file_start<'a>(mut names: impl Iterator<Item = &'a str>) -> &'static [u8] {
    if names.all(str::is_ascii) { b"" } else { "\u{feff}".as_bytes() }
}
