//! Reads what a UCI, UCCI or USI engine prints during a search.

use crate::game_api::Score;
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

/// The fields of one `info` line, up to its `pv` or its free text.
#[derive(Default)]
struct Info<'a> {
    nodes: Option<u64>,
    depth: Option<u8>,
    seldepth: Option<u8>,
    score: Option<Score>,
    /// Whether the score is a lower or an upper bound.
    is_bound: bool,
    /// The word after `multipv`. An `info` without one is about the best line.
    multipv: Option<&'a str>,
    /// The first move of the `pv`.
    first_move: Option<&'a str>,
}

impl<'a> Info<'a> {
    /// Reads the `words` that follow `info`. A number that cannot be read counts as missing.
    fn parse(mut words: impl Iterator<Item = &'a str>) -> Self {
        let mut info = Self::default();
        while let Some(word) = words.next() {
            match word {
                "string" | "message" => break,
                "pv" => {
                    info.first_move = words.next();
                    break;
                }
                "nodes" => info.nodes = number(words.next()).or(info.nodes),
                "depth" => info.depth = number(words.next()),
                "seldepth" => info.seldepth = number(words.next()),
                "lowerbound" | "upperbound" => info.is_bound = true,
                "multipv" => info.multipv = Some(words.next().unwrap_or_default()),
                "score" => {
                    info.score = match words.next() {
                        Some("cp") => number(words.next()).map(Score::Points),
                        Some("mate") => number(words.next()).map(Score::Mate),
                        // UCCI gives the points without a unit.
                        points => number(points).map(Score::Points),
                    };
                }
                _ => {}
            }
        }
        info
    }
}

fn number<T: std::str::FromStr>(word: Option<&str>) -> Option<T> {
    word?.parse().ok()
}

/// Stores the move and the score of an `info` line under its `multipv` number, if the score is exact.
pub fn read_multipv(line: &str, answer: &mut Answer) {
    let Some(fields) = line.strip_prefix("info") else { return };
    let info = Info::parse(fields.split_ascii_whitespace());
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
    let info = Info::parse(words);
    answer.nodes = info.nodes.or(answer.nodes);

    let is_best_line = info.multipv.is_none_or(|rank| rank == "1");
    if !is_best_line || info.score.is_none() {
        return;
    }
    if info.is_bound {
        answer.bound = info.score;
    } else {
        answer.score = info.score;
        answer.depth = info.depth.map(u32::from).or(answer.depth);
        answer.seldepth = info.seldepth.map(u32::from);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
