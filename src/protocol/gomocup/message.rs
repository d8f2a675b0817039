//! Reads the depth, score and nodes in a `MESSAGE`. The protocol has no form for them, so these are
//! Rapfi's two: `Depth 6-9 | Eval -25 | Node 900K` and `depth 6-9 ev -25 n 900K`.

use crate::game_api::Score;
use crate::protocol::search::Answer;

/// How deep a search went, in plies.
struct Depths {
    depth: u32,
    seldepth: Option<u32>,
}

/// Adds the nodes of a `MESSAGE` to `answer`, and its score and depth if it is about the best line.
pub fn read(line: &str, answer: &mut Answer) {
    if line.contains("[Pondering]") {
        return;
    }
    let mut depths = None;
    let mut score = None;
    let mut is_best_line = true;
    let mut words = line.split_ascii_whitespace();
    while let Some(word) = words.next() {
        match word {
            "Depth" | "depth" => depths = words.next().and_then(read_depths),
            "Eval" | "ev" => score = words.next().and_then(read_score),
            "Node" | "n" => answer.nodes = words.next().and_then(read_nodes).or(answer.nodes),
            "multipv" => is_best_line = words.next() == Some("1"),
            "pv" => break,
            _ => {}
        }
    }
    if is_best_line && score.is_some() {
        answer.score = score;
        answer.seldepth = None;
        if let Some(Depths { depth, seldepth }) = depths {
            answer.depth = Some(depth);
            answer.seldepth = seldepth;
        }
    }
}

/// Reads `DEPTH` or `DEPTH-SELDEPTH`.
fn read_depths(word: &str) -> Option<Depths> {
    let plies = |text: &str| text.parse::<u8>().ok().map(u32::from);
    let mut parts = word.split('-');
    let depth = parts.next().and_then(plies)?;
    let seldepth = parts.next().and_then(plies);
    Some(Depths { depth, seldepth })
}

/// Reads points, or a mate in so many plies, such as `+M5`. `-M*` is a mate of unknown length.
fn read_score(word: &str) -> Option<Score> {
    let Some((sign, plies)) = word.split_once('M') else {
        return word.parse().ok().map(Score::Points);
    };
    let plies = plies.parse::<u8>().unwrap_or(u8::MAX);
    let moves = i32::from(plies.div_ceil(2)).max(1);
    Some(Score::Mate(if sign == "-" { -moves } else { moves }))
}

/// Reads a count such as `12` or `900K`.
fn read_nodes(word: &str) -> Option<u64> {
    let digits = word.trim_end_matches(['K', 'M', 'G', 'T']);
    let factor = match &word[digits.len()..] {
        "" => 1,
        "K" => 1_000,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        "T" => 1_000_000_000_000,
        _ => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(factor)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_give_the_depth_the_score_and_the_nodes() {
        let parsed = |line| {
            let mut answer = Answer::default();
            read(line, &mut answer);
            (answer.depth, answer.seldepth, answer.score, answer.nodes)
        };
        let expected = (Some(6), Some(9), Some(Score::Points(-25)), Some(900_000));
        assert_eq!(
            parsed("MESSAGE Speed 5K | Depth 6-9 | Eval -25 | Node 900K | Time 1ms"),
            expected
        );
        assert_eq!(parsed("MESSAGE depth 6-9 ev -25 n 900K n/ms 900 tm 1000 pv A1 n 3"), expected);
        assert_eq!(parsed("MESSAGE Depth 2-5 | Eval +M5").2, Some(Score::Mate(3)));
        assert_eq!(parsed("MESSAGE Depth 2-5 | Eval -M4").2, Some(Score::Mate(-2)));
        assert_eq!(parsed("MESSAGE depth 6-9 multipv 2 ev 7 n 12"), (None, None, None, Some(12)));
        assert_eq!(parsed("MESSAGE [Pondering] Depth 6-9 | Eval 1"), (None, None, None, None));
    }
}
