//! Which encoding a file is in.

use encoding_rs::{DecoderResult, Encoding, GBK, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub(super) fn name(encoding: &'static Encoding) -> &'static str {
    if encoding == WINDOWS_1252 { "Latin-1" } else { encoding.name() }
}

/// UTF-16 that lacks its byte order mark shows in the zeros of the ASCII that our formats need.
pub(super) fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let units = start.chunks_exact(2).take(64);
    let mostly = |high: usize| {
        let ascii = units.clone().filter(|unit| unit[high] == 0 && unit[1 - high] >= b'\t');
        2 * ascii.count() > units.len()
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(high, _)| mostly(high)).map(|found| found.1)
}

/// UTF-8, GBK or Latin-1, for bytes that are not all ASCII. Unless they are `last`, they may end
/// within a character. What is mostly UTF-8, or no text at all, is taken for UTF-8, so that its
/// faults are shown.
pub(super) fn guess(bytes: &[u8], last: bool) -> &'static Encoding {
    let (mut characters, mut faults) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        characters += chunk.valid().bytes().filter(|&byte| byte >= 0xc0).count();
        faults += chunk.invalid().len();
    }
    if characters > faults || bytes.contains(&0) || decodes(UTF_8, bytes, last) {
        UTF_8
    } else if !has_lone_accents(bytes) && decodes(GBK, bytes, last) {
        GBK
    } else {
        WINDOWS_1252
    }
}

fn decodes(encoding: &'static Encoding, bytes: &[u8], last: bool) -> bool {
    let mut text = String::with_capacity(3 * bytes.len() + 4);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    decoder.decode_to_string_without_replacement(bytes, &mut text, last).0
        == DecoderResult::InputEmpty
}

/// `Müller` in Latin-1 is valid GBK too. But accents stand alone or inside words, where Chinese
/// comes in runs of two bytes a character.
fn has_lone_accents(bytes: &[u8]) -> bool {
    let (mut lone, mut in_runs, mut at) = (0, 0, 0);
    let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphabetic);
    for run in bytes.split(u8::is_ascii) {
        match run.len() {
            1 => lone += 1,
            2 if is_letter(at.max(1) - 1) && is_letter(at + 2) => lone += 2,
            length => in_runs += length,
        }
        at += run.len() + 1;
    }
    lone > in_runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_are_told_apart() {
        let chinese = ["初级", "一级", "易", "level 二", "車馬炮", "象棋大師", "Elo三千"];
        let western = ["Müller", "débutant", "Conceição", "Größe", "½-½", "é", "it’s", "Ångström"];
        for (encoding, names) in [(GBK, &chinese[..]), (WINDOWS_1252, &western)] {
            for line in names.iter().map(|name| format!("name = \"{name}\"\n")) {
                assert_eq!(guess(&encoding.encode(&line).0, true), encoding, "{line}");
                assert_eq!(guess(line.as_bytes(), true), UTF_8, "{line}");
            }
        }
    }
}
