//! Distinguishes a title above a book from a mistyped opening.

/// The most lines above a file's content that are taken for titles.
pub const MAX_TITLES: usize = 10;

/// Whether a line is prose, or an underline such as `=====`, and has nothing that looks like a
/// position or a move of any game. An ambiguous line is not a title.
pub fn is_title(line: &str) -> bool {
    let is_underline = line.len() >= 3 && line.chars().all(|c| "=-*~_".contains(c));
    let is_pgn = line.starts_with(['[', '%']) || line.contains(['{', '}']);
    let has_word = line.split(|c: char| !c.is_alphabetic()).any(is_word);
    let has_notation = line.split_whitespace().any(is_notation);
    is_underline || (has_word && !is_pgn && !has_notation)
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
    let is_start = chars.len() < 12 && strsim::damerau_levenshtein(&lower, "startpos") <= 2;
    is_start
        || has_square(&lower)
        || has_chinese_move(&chars)
        || has_gomoku_offset(&chars)
        || has_board_rows(&chars)
}

/// Whether up to four letters come before a digit, as in `nbxd7`. `chess960` has too many, and `v2`
/// is a version.
fn has_square(word: &str) -> bool {
    word.split_inclusive(|c: char| !c.is_ascii_alphabetic()).any(|part| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        let ends_in_digit = letters.len() < part.len();
        ends_in_digit && (1..=4).contains(&letters.len()) && letters != "v"
    })
}

/// Whether a direction (advance, retreat or traverse) comes before a numeral, as in `炮二平五`.
fn has_chinese_move(word: &[char]) -> bool {
    let is_numeral = |c: char| c.is_numeric() || "一二三四五六七八九".contains(c);
    word.windows(2).any(|pair| "进進退平".contains(pair[0]) && is_numeral(pair[1]))
}

/// Whether a comma joins two numbers, as in `1,-1`.
fn has_gomoku_offset(word: &[char]) -> bool {
    word.windows(3).any(|three| matches!(three, ['0'..='9', ',', '0'..='9' | '-']))
}

/// Whether the word has three slashes, as a FEN does, or one letter four times in a row.
fn has_board_rows(word: &[char]) -> bool {
    let slashes = word.iter().filter(|&&c| c == '/').count();
    slashes > 2 || word.windows(4).any(|four| four[0].is_alphabetic() && four == [four[0]; 4])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_may_be_an_opening_is_no_title() {
        let titles = [
            "My openings",
            "fen",
            "Chess960 book v2 (12/05/2024)",
            "Top 100, 8 moves deep",
            "开局库",
            "中炮对屏风马",
            "Müller's",
            "=====",
            "Start positions",
            "UHO_4060_v2.epd",
        ];
        for line in titles {
            assert!(is_title(line), "{line}");
        }
        let others = [
            "startpo",
            "Strat pos e4",
            "stratpos moves",
            "Sicilian: e4 c5",
            "Nbxd7",
            "O-O",
            "H2-E2 central",
            "炮二平五",
            "马８进７",
            "offset 0,0, 1,-1",
            "4453",
            "xoxxo",
            "hh",
            "bbww/bwbw/wb../...b first",
            "rnbqkbnr pppppppp",
            "[Event \"Open\"",
            "{ A comment",
            "1. ...",
        ];
        for line in others {
            assert!(!is_title(line), "{line}");
        }
    }
}
