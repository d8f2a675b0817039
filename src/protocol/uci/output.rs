//! Reads what a UCI, UCCI or USI engine prints during a search.

use super::info::InfoLine;
use crate::protocol::search::{Answer, ScoredMove};

/// The most `multipv` lines. No position has more legal moves.
pub const MAX_LINES: usize = 256;

/// Reads `info` and `bestmove`, in UCI's form or in UCCI's. Returns whether the search has ended.
pub fn parse_line(line: &str, answer: &mut Answer) -> bool {
    let mut words = line.split_ascii_whitespace();
    match words.next() {
        Some("bestmove") => {
            let mv = words.next().filter(|mv| !matches!(*mv, "(none)" | "0000"));
            answer.mv = mv.unwrap_or_default().to_owned();
            answer.resigns = words.any(|word| word == "resign");
            true
        }
        Some("nobestmove") => true,
        Some("info") => {
            read_info(words, answer);
            false
        }
        _ => false,
    }
}

/// The word of `line` that follows the word `key`.
pub fn word_after<'a>(key: &str, line: &'a str) -> Option<&'a str> {
    line.split_ascii_whitespace().skip_while(|word| *word != key).nth(1)
}

/// Stores the move and the score of an `info` line under its `multipv` number, if the score is exact.
pub fn read_multipv(line: &str, answer: &mut Answer) {
    let Some(fields) = line.strip_prefix("info") else { return };
    let info = InfoLine::parse(fields.split_ascii_whitespace());
    let Ok(rank @ 1..=MAX_LINES) = info.multipv.unwrap_or("1").parse() else { return };
    if let Some(mv) = info.first_move
        && let Some(score) = info.score
        && !info.is_bound
    {
        if answer.lines.len() < rank {
            answer.lines.resize(rank, None);
        }
        answer.lines[rank - 1] = Some(ScoredMove { mv: format!("{mv:.20}"), score });
    }
}

/// Adds the nodes of an `info` line to `answer`, and its score and depth if it is about the best line.
pub fn read_info<'a>(words: impl Iterator<Item = &'a str>, answer: &mut Answer) {
    let info = InfoLine::parse(words);
    answer.nodes = info.nodes.or(answer.nodes);

    if !info.is_about_best_variation() || info.score.is_none() {
        return;
    }
    if info.is_bound {
        answer.bound = info.score;
    } else {
        answer.score = info.score;
        answer.bound = None;
        answer.depth = plausible(info.depth).or(answer.depth);
        answer.seldepth = plausible(info.seldepth);
    }
}

/// A depth, unless it is over 255 plies, which no search reaches.
fn plausible(depth: Option<u64>) -> Option<u32> {
    u8::try_from(depth?).ok().map(u32::from)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game_api::Score;

    #[test]
    fn only_exact_scores_of_the_first_line_count() {
        let mut answer = Answer::default();
        let lines = [
            "info depth 4 seldepth 6 multipv 1 score cp -31 nodes 90 pv e2e4 nodes 7",
            "info depth 4 multipv 2 score cp -80 nodes 95",
            "info depth 5 score cp 200 lowerbound nodes 120",
            "info string nodes 1 score cp 1 bestmove a1a1",
            "info depth 9 currmove e2e4",
        ];
        assert!(!lines.iter().any(|line| parse_line(line, &mut answer)));
        assert!(parse_line("bestmove  e2e4 ponder e7e5", &mut answer));
        assert_eq!(
            answer,
            Answer {
                mv: "e2e4".to_owned(),
                bound: Some(Score::Points(200)),
                nodes: Some(120),
                depth: Some(4),
                seldepth: Some(6),
                score: Some(Score::Points(-31)),
                ..Answer::default()
            }
        );
        parse_line("info depth 6 score mate -2", &mut answer);
        assert_eq!(answer.score, Some(Score::Mate(-2)));
    }
}
