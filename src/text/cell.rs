//! Text in a CSV cell, where a spreadsheet would run some of it as a formula.

use std::borrow::Cow;

/// Whether the text needs a leading apostrophe. One that has apostrophes before such a sign gets
/// another, so that [`unguarded`] always gives back what was written.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// Text for a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula. Control
/// characters other than white space are replaced, since a NUL makes readers refuse the file.
pub fn cell(text: &str) -> Cow<'_, str> {
    let is_unprintable = |byte: u8| (byte < b' ') & !matches!(byte, b'\t' | b'\n' | b'\r');
    // Without an early exit, this loop is vectorised.
    if text.bytes().fold(false, |found, byte| found | is_unprintable(byte)) {
        let printable = text.replace(|c| u8::try_from(c).is_ok_and(is_unprintable), "\u{fffd}");
        return cell(&printable).into_owned().into();
    }
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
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
