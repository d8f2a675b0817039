//! KataGo's analysis of a position, from which a review's judge takes its score.

use crate::game_api::Score;

/// Plays a move as `genmove` does. The response has a line of analysis, and then `play MOVE`.
pub const COMMAND: &str = "kata-genmove_analyze";

/// A score is in hundredths of a point, as one of chess is in hundredths of a pawn.
const UNITS_PER_POINT: f64 = 100.0;

/// No lead on the largest board, with the largest komi, is more than this.
const MAX_POINTS: f64 = 1000.0;

/// The mover's lead after the best move of a line such as `info move D4 visits 9 utility ...`.
pub fn read_score(line: &str) -> Option<Score> {
    let words = line.strip_prefix("info ")?.split_whitespace();
    let of_best_move: Vec<&str> = words.take_while(|&word| word != "pv").collect();
    let field = |name: &str| -> Option<f64> {
        let place = of_best_move.iter().position(|&word| word == name)?;
        of_best_move.get(place + 1)?.parse().ok().filter(|value: &f64| value.is_finite())
    };

    // KataGo's config file may have it report every figure for one colour, and no command says so.
    // The lower confidence bound is always the mover's, so it is then above the utility on the other
    // colour's turns.
    let is_for_opponent = field("utilityLcb")? > field("utility")?;
    let lead = field("scoreLead")?.clamp(-MAX_POINTS, MAX_POINTS);
    let movers_lead = if is_for_opponent { -lead } else { lead };
    Some(Score::Points((UNITS_PER_POINT * movers_lead).round() as i32))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    /// KataGo 1.16.4 on White's turn after Black's A1, with `reportAnalysisWinratesAs = BLACK`.
    const FOR_BLACK: &str = "info move D4 visits 4 edgeVisits 4 utility -1.08119 winrate 0.00304551 \
        scoreMean -17.0277 scoreStdev 11.7604 scoreLead -17.0277 scoreSelfplay -35.0785 prior \
        0.935355 lcb 0.162648 utilityLcb -0.634298 weight 4 order 0 pv D4 C4";
    const FOR_MOVER: &str = "info move D4 visits 4 utility 1.08119 scoreLead 17.0277 utilityLcb \
        0.634298 order 0 pv D4 C4 info move C4 visits 1 utility 0.1 scoreLead 2 utilityLcb 0 pv C4";

    #[test]
    fn the_score_is_the_movers_whichever_side_the_figures_are_for() {
        for line in [FOR_BLACK, FOR_MOVER] {
            assert_eq!(read_score(line), Some(Score::Points(1703)));
        }
        assert_eq!(read_score("info move D4 visits 4"), None);
    }

    #[test]
    fn fuzzed_lines_give_a_score_in_range_or_none() {
        for line in mutants(&[FOR_BLACK, FOR_MOVER], 2000) {
            assert!(read_score(&line).is_none_or(|score| score.points().abs() <= 100_000));
        }
    }
}
