//! Distinguishes a title above a book from a mistyped opening.

/// The most lines above a file's content that are taken for titles.
pub const MAX_TITLES: usize = 10;

/// Whether a line is prose, or an underline such as `=====`, and has nothing that looks like a
/// position or a move of any game. An ambiguous line is not a title.
pub fn is_title(line: &str) -> bool {
    let is_underline = line.len() >= 3 && line.chars().all(|c| "=-*~_".contains(c));
    let is_pgn = line.starts_with(['[', '%']) || line.contains(['{', '}']);
    let mut words = line.split(|c: char| !c.is_alphabetic());
    is_underline || (!is_pgn && words.any(is_word) && !line.split_whitespace().any(is_notation))
}

/// Whether a run of letters is a word: it has three different letters, or one that is not ASCII.
/// Fewer could be a move, or a row of stones such as `xoxxo`.
fn is_word(letters: &str) -> bool {
    let distinct: std::collections::BTreeSet<u8> = letters.to_ascii_lowercase().bytes().collect();
    !letters.is_ascii() || distinct.len() >= 3
}

/// Whether a word looks like part of a move or of a position, in any game.
fn is_notation(word: &str) -> bool {
    let lower = word.to_lowercase();
    let chars: Vec<char> = lower.chars().collect();
    let is_numeral = |c: char| c.is_numeric() || "一二三四五六七八九".contains(c);
    // A square has a few letters before its digit, as in Nbxd7. `Chess960` and `v2` have none.
    let has_square = lower.split_inclusive(|c: char| !c.is_ascii_alphabetic()).any(|part| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        letters.len() < part.len() && (1..=4).contains(&letters.len()) && letters != "v"
    });
    let has_chinese_move =
        chars.windows(2).any(|pair| "进進退平".contains(pair[0]) && is_numeral(pair[1]));
    let has_offset = chars.windows(3).any(|three| {
        three[0].is_ascii_digit() && three[1] == ',' && matches!(three[2], '0'..='9' | '-')
    });
    let has_rows = lower.matches('/').count() > 2
        || chars.windows(4).any(|four| four[0].is_alphabetic() && four == [four[0]; 4]);
    let is_start = chars.len() < 12 && strsim::damerau_levenshtein(&lower, "startpos") <= 2;
    has_square || has_chinese_move || has_offset || has_rows || is_start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_may_be_an_opening_is_no_title() {
        let titles = "My openings|fen|Chess960 book v2 (12/05/2024)|Top 100, 8 moves deep|开局库\
                      |中炮对屏风马|Müller's|=====|Start positions|UHO_4060_v2.epd";
        for line in titles.split('|') {
            assert!(is_title(line), "{line}");
        }
        let others = "startpo|Strat pos e4|stratpos moves|Sicilian: e4 c5|Nbxd7|O-O|H2-E2 central\
                      |炮二平五|马８进７|offset 0,0, 1,-1|4453|xoxxo|hh|bbww/bwbw/wb../...b first\
                      |rnbqkbnr pppppppp|[Event \"Open\"|{ A comment|1. ...";
        for line in others.split('|') {
            assert!(!is_title(line), "{line}");
        }
    }
}
