//! Reads the depth, score and nodes in a `MESSAGE`. The protocol has no form for them, so these are
//! Rapfi's two: `Depth 6-9 | Eval -25 | Node 900K` and `depth 6-9 ev -25 n 900K`.

use crate::game_api::Score;
use crate::protocol::Answer;

pub fn read(line: &str, answer: &mut Answer) {
    if line.contains("[Pondering]") {
        return;
    }
    let (mut depths, mut score, mut is_best_line) = (None, None, true);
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
        (answer.depth, answer.seldepth) =
            depths.map_or((answer.depth, None), |(depth, seldepth)| (Some(depth), seldepth));
    }
}

/// Reads `DEPTH` or `DEPTH-SELDEPTH`.
fn read_depths(word: &str) -> Option<(u32, Option<u32>)> {
    let mut numbers = word.split('-').map(|number| number.parse::<u8>().ok().map(u32::from));
    Some((numbers.next()??, numbers.next().flatten()))
}

/// Reads points, or a mate in so many plies, such as `+M5`. `-M*` is a mate of unknown length.
fn read_score(word: &str) -> Option<Score> {
    let Some((sign, plies)) = word.split_once('M') else {
        return word.parse().ok().map(Score::Points);
    };
    let moves = i32::from(plies.parse::<u8>().unwrap_or(u8::MAX).div_ceil(2)).max(1);
    Some(Score::Mate(if sign == "-" { -moves } else { moves }))
}

fn read_nodes(word: &str) -> Option<u64> {
    let digits = word.trim_end_matches(['K', 'M', 'G', 'T']);
    let power = ["", "K", "M", "G", "T"].iter().position(|unit| *unit == &word[digits.len()..])?;
    digits.parse::<u64>().ok()?.checked_mul(1000u64.pow(power as u32))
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
