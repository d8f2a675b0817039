//! Reads the `info` lines of one search, as fastchess reads them.

use crate::game_api::Score;
use crate::protocol::InfoLine;
use crate::text::span_of;

/// An `info` line that has a score. A number that the line lacks is 0.
#[derive(Clone, Copy, Default)]
pub struct Info<'a> {
    pub line: &'a str,
    /// `None` if the score is malformed.
    pub score: Option<Score>,
    /// Whether the score is a `lowerbound` or an `upperbound`.
    pub is_bound: bool,
    /// Whether the line is about a `multipv` variation other than the best.
    pub is_secondary: bool,
    pub depth: u64,
    pub seldepth: u64,
    pub nodes: u64,
    pub nps: u64,
    pub hashfull: u64,
    pub tbhits: u64,
    pub time_ms: u64,
    /// All that follows the word `pv`.
    after_pv: &'a str,
}

impl<'a> Info<'a> {
    /// `None` unless `line` is an `info` line with a score.
    fn parse(line: &'a str) -> Option<Self> {
        let fields = InfoLine::parse(line.strip_prefix("info")?.split_ascii_whitespace());
        if !fields.mentions_score {
            return None;
        }
        Some(Self {
            line,
            score: fields.score.filter(|_| !fields.score_lacks_unit),
            is_bound: fields.is_bound,
            is_secondary: !fields.is_about_best_variation(),
            depth: fields.depth.unwrap_or(0),
            seldepth: fields.seldepth.unwrap_or(0),
            nodes: fields.nodes.unwrap_or(0),
            nps: fields.nps.unwrap_or(0),
            hashfull: fields.hashfull.unwrap_or(0),
            tbhits: fields.tbhits.unwrap_or(0),
            time_ms: fields.time_ms.unwrap_or(0),
            after_pv: fields.first_move.map_or("", |mv| &line[span_of(mv, line).start..]),
        })
    }

    /// The moves after `pv`, up to the first word that does not look like one.
    pub fn pv(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.after_pv.split_ascii_whitespace().take_while(|word| is_uci_move(word))
    }

    /// Each line of a search's `output` that has a score.
    pub fn all(output: &'a str) -> impl DoubleEndedIterator<Item = Self> {
        output.lines().filter_map(Self::parse)
    }

    /// The line that sums up a search: the best variation's last exact score, or else its last bound.
    pub fn summary(output: &'a str) -> Option<Self> {
        let latest_first = || Self::all(output).rev().filter(|info| !info.is_secondary);
        latest_first().find(|info| !info.is_bound).or_else(|| latest_first().next())
    }
}

/// Whether `word` has the form of a UCI move, such as `e2e4` or `a7a8q`.
pub fn is_uci_move(word: &str) -> bool {
    let [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', promotion @ ..] = word.as_bytes()
    else {
        return false;
    };
    matches!(promotion, [] | [b'n' | b'b' | b'r' | b'q'])
}

/// The move of the `bestmove` line that ends a search's `output`, if there is one.
pub fn best_move(output: &str) -> Option<&str> {
    let mut words = output.lines().next_back()?.split_ascii_whitespace();
    if words.next()? == "bestmove" { words.next() } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    const OUTPUT: &str = "info string score cp 1\n\
                          info depth 3 score mate -2 nodes 40 pv e2e4 e7e5 x\n\
                          info depth 4 multipv 2 score cp 5 pv a2a3\n\
                          info depth 4 score cp 9 lowerbound\n\
                          bestmove e2e4\n";

    #[test]
    fn the_last_exact_score_of_the_best_variation_sums_up_a_search() {
        let info = Info::summary(OUTPUT).unwrap();
        assert_eq!(info.score, Some(Score::Mate(-2)));
        assert_eq!(info.depth, 3);
        assert_eq!(info.nodes, 40);
        assert_eq!(info.pv().collect::<Vec<_>>(), ["e2e4", "e7e5"]);
        assert_eq!(best_move(OUTPUT), Some("e2e4"));
    }

    #[test]
    fn a_bound_sums_up_a_search_that_has_no_exact_score() {
        let info = Info::summary("info score cp 9 upperbound\n").unwrap();
        assert_eq!(info.score, Some(Score::Points(9)));
    }

    #[test]
    fn damaged_output_gives_only_moves_that_it_has() {
        for text in mutants(&[OUTPUT], 3000) {
            for mv in Info::all(&text).flat_map(|info| info.pv()) {
                assert!(is_uci_move(mv) && text.contains(mv), "{text}");
            }
        }
    }
}
