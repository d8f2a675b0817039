//! Reads what a UCI or UCCI engine prints during a search.

use crate::game_api::Score;
use crate::protocol::Answer;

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

/// Adds the line of an `info` that has `multipv` or stands for the first, if its score is exact.
pub fn read_multipv(line: &str, answer: &mut Answer) -> Option<()> {
    let words = line.strip_prefix("info")?.split_ascii_whitespace();
    let (mut head, mut tail) = (words.clone().take_while(|word| *word != "pv"), words);
    let mut alone = Answer::default();
    read_info(head.clone().filter(|word| *word != "multipv"), &mut alone);
    let number = head.find(|word| *word == "multipv").and(head.next()).unwrap_or("1");
    let at = number.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < MAX_LINES)?;
    let line = (format!("{:.20}", tail.find(|word| *word == "pv").and(tail.next())?), alone.score?);
    answer.lines.resize(answer.lines.len().max(at + 1), None);
    answer.lines[at] = Some(line);
    Some(())
}

pub fn read_info<'a>(mut words: impl Iterator<Item = &'a str>, answer: &mut Answer) {
    let (mut depth, mut seldepth, mut score) = (None, None, None);
    let (mut is_exact, mut is_best_line) = (true, true);
    let number = |word: Option<&str>| word?.parse().ok();
    while let Some(word) = words.next() {
        match word {
            "pv" | "string" | "message" => break,
            "nodes" => answer.nodes = words.next().and_then(|n| n.parse().ok()).or(answer.nodes),
            "depth" => depth = words.next().and_then(|depth| depth.parse::<u8>().ok()),
            "seldepth" => seldepth = words.next().and_then(|depth| depth.parse::<u8>().ok()),
            "lowerbound" | "upperbound" => is_exact = false,
            "multipv" => is_best_line = words.next() == Some("1"),
            "score" => {
                score = match words.next() {
                    Some("cp") => number(words.next()).map(Score::Points),
                    Some("mate") => number(words.next()).map(Score::Mate),
                    points => number(points).map(Score::Points),
                };
            }
            _ => {}
        }
    }
    if is_best_line && !is_exact {
        answer.bound = score.or(answer.bound);
    } else if is_best_line && score.is_some() {
        (answer.score, answer.depth) = (score, depth.map(u32::from).or(answer.depth));
        answer.seldepth = seldepth.map(u32::from);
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
