//! Reads one `info` line of a UCI, UCCI or USI engine.

use crate::game_api::Score;

/// The fields of an `info` line, up to its `pv` or its free text. A number that cannot be read counts
/// as missing.
#[derive(Default)]
pub struct InfoLine<'a> {
    pub nodes: Option<u64>,
    pub depth: Option<u64>,
    pub seldepth: Option<u64>,
    pub nps: Option<u64>,
    pub hashfull: Option<u64>,
    pub tbhits: Option<u64>,
    pub time_ms: Option<u64>,
    /// Whether the line has the word `score`, even if no score can be read after it.
    pub mentions_score: bool,
    pub score: Option<Score>,
    /// Whether the score has no `cp` or `mate` before it, as in UCCI.
    pub score_lacks_unit: bool,
    /// Whether the score is a lower or an upper bound.
    pub is_bound: bool,
    /// The word after `multipv`. A line without one is about the best variation.
    pub multipv: Option<&'a str>,
    /// The first move of the `pv`.
    pub first_move: Option<&'a str>,
}

impl<'a> InfoLine<'a> {
    /// Reads the `words` that follow `info`.
    pub fn parse(mut words: impl Iterator<Item = &'a str>) -> Self {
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
                "nps" => info.nps = number(words.next()),
                "hashfull" => info.hashfull = number(words.next()),
                "tbhits" => info.tbhits = number(words.next()),
                "time" => info.time_ms = number(words.next()),
                "lowerbound" | "upperbound" => info.is_bound = true,
                "multipv" => info.multipv = Some(words.next().unwrap_or_default()),
                "score" => info.read_score(&mut words),
                _ => {}
            }
        }
        info
    }

    pub fn is_about_best_variation(&self) -> bool {
        self.multipv.is_none_or(|rank| rank == "1")
    }

    fn read_score(&mut self, words: &mut impl Iterator<Item = &'a str>) {
        let unit = words.next();
        self.mentions_score = true;
        self.score_lacks_unit = !matches!(unit, Some("cp" | "mate"));
        self.score = match unit {
            Some("cp") => number(words.next()).map(Score::Points),
            Some("mate") => number(words.next()).map(Score::Mate),
            points => number(points).map(Score::Points),
        };
    }
}

fn number<T: std::str::FromStr>(word: Option<&str>) -> Option<T> {
    word?.parse().ok()
}
