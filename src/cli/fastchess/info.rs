//! Reads the `info` lines of one search, as fastchess reads them.

use crate::game_api::Score;

/// An `info` line that has a score. A number that it lacks is 0.
#[derive(Clone, Copy, Default)]
pub struct Info<'a> {
    pub line: &'a str,
    /// `None` if it is malformed.
    pub score: Option<Score>,
    pub is_bound: bool,
    /// Whether it is of a `multipv` line other than the first.
    pub is_secondary: bool,
    pub depth: u64,
    pub seldepth: u64,
    pub nodes: u64,
    pub nps: u64,
    pub hashfull: u64,
    pub tbhits: u64,
    pub time: u64,
    /// All that follows `pv`.
    after_pv: &'a str,
}

impl<'a> Info<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut words = line.strip_prefix("info")?.split_ascii_whitespace();
        let (mut info, mut has_score) = (Self { line, ..Self::default() }, false);
        while let Some(word) = words.next() {
            let number = match word {
                "depth" => &mut info.depth,
                "seldepth" => &mut info.seldepth,
                "nodes" => &mut info.nodes,
                "nps" => &mut info.nps,
                "hashfull" => &mut info.hashfull,
                "tbhits" => &mut info.tbhits,
                "time" => &mut info.time,
                "string" => break,
                "pv" => {
                    info.after_pv = &line[crate::text::span_of(word, line).end..];
                    break;
                }
                _ => {
                    has_score |= word == "score";
                    info.read_other(word, &mut words);
                    continue;
                }
            };
            *number = words.next().and_then(|it| it.parse().ok()).unwrap_or(0);
        }
        has_score.then_some(info)
    }

    fn read_other(&mut self, word: &str, words: &mut impl Iterator<Item = &'a str>) {
        match word {
            "lowerbound" | "upperbound" => self.is_bound = true,
            "multipv" => self.is_secondary = words.next() != Some("1"),
            "score" => {
                self.score = match (words.next(), words.next().and_then(|it| it.parse().ok())) {
                    (Some("cp"), Some(points)) => Some(Score::Points(points)),
                    (Some("mate"), Some(moves)) => Some(Score::Mate(moves)),
                    _ => None,
                };
            }
            _ => {}
        }
    }

    /// The moves after `pv`, up to the first word that does not look like one.
    pub fn pv(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.after_pv.split_ascii_whitespace().take_while(|word| is_uci_move(word))
    }

    pub fn all(output: &'a str) -> impl DoubleEndedIterator<Item = Self> {
        output.lines().filter_map(Self::parse)
    }

    /// The line that stands for the search: the last of the best line that is exact, or else a bound.
    pub fn last(output: &'a str) -> Option<Self> {
        let best_line = || Self::all(output).rev().filter(|info| !info.is_secondary);
        best_line().find(|info| !info.is_bound).or_else(|| best_line().next())
    }
}

pub fn is_uci_move(word: &str) -> bool {
    let [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', promotion @ ..] = word.as_bytes()
    else {
        return false;
    };
    matches!(promotion, [] | [b'n' | b'b' | b'r' | b'q'])
}

/// The move of the search's `bestmove`, if it gave one.
pub fn best_move(output: &str) -> Option<&str> {
    let mut words = output.lines().next_back()?.split_ascii_whitespace();
    words.next().filter(|word| *word == "bestmove").and(words.next())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::mutate::mutants;

    const OUTPUT: &str = "info string score cp 1\ninfo depth 3 score mate -2 nodes 40 pv e2e4 e7e5 x\n\
        info depth 4 multipv 2 score cp 5 pv a2a3\ninfo depth 4 score cp 9 lowerbound\nbestmove e2e4\n";

    #[test]
    fn the_last_exact_score_of_the_best_line_stands_for_a_search() {
        let info = Info::last(OUTPUT).unwrap();
        assert_eq!((info.score, info.depth, info.nodes), (Some(Score::Mate(-2)), 3, 40));
        assert_eq!(
            (Vec::from_iter(info.pv()), best_move(OUTPUT)),
            (vec!["e2e4", "e7e5"], Some("e2e4"))
        );
        assert_eq!(
            Info::last("info score cp 9 upperbound\n").unwrap().score,
            Some(Score::Points(9))
        );
    }

    #[test]
    fn damaged_output_gives_only_moves_that_it_has() {
        for text in mutants(&[OUTPUT], 3000) {
            assert!(
                Info::all(&text)
                    .flat_map(|info| info.pv())
                    .all(|mv| is_uci_move(mv) && text.contains(mv))
            );
        }
    }
}
