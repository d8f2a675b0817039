//! What the players report of each move, and how the journal stores it.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::game_api::Score;

/// What a player reported of the search behind one move. What it did not report is `None`.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[non_exhaustive]
pub struct MoveData {
    /// From the side of the player that moved.
    pub score: Option<Score>,
    /// The deepest search that it finished, in plies.
    pub depth: Option<u32>,
    /// The positions that it visited.
    pub nodes: Option<u64>,
    /// The deepest ply that any line reached.
    pub seldepth: Option<u32>,
    /// How long an engine on a clock took. It varies by itself, so `==` ignores it.
    pub time_ms: Option<u64>,
}

impl PartialEq for MoveData {
    fn eq(&self, other: &Self) -> bool {
        self.score == other.score
            && self.depth == other.depth
            && self.nodes == other.nodes
            && self.seldepth == other.seldepth
    }
}

/// The [`MoveData`] of a game's moves, with a word for each: `SCORE/DEPTH/NODES/SELDEPTH/TIME`. A mate
/// is `#3`, a field that was not reported is empty, and empty fields after the nodes are left off.
///
/// The log stays text in memory, because most readers of a journal never look at it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MoveLog(String);

impl MoveLog {
    /// Whether the log has no move: a driver reports none, and format 1 stored none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, data: &MoveData) {
        let text = &mut self.0;
        if !text.is_empty() {
            text.push(' ');
        }
        let _ = match data.score {
            Some(Score::Points(points)) => write!(text, "{points}"),
            Some(Score::Mate(moves)) => write!(text, "#{moves}"),
            None => Ok(()),
        };
        let mut push_field = |field: Option<u64>| {
            text.push('/');
            if let Some(number) = field {
                let _ = write!(text, "{number}");
            }
        };
        push_field(data.depth.map(u64::from));
        push_field(data.nodes);
        if data.seldepth.is_some() || data.time_ms.is_some() {
            push_field(data.seldepth.map(u64::from));
        }
        if data.time_ms.is_some() {
            push_field(data.time_ms);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = MoveData> {
        self.0.split_ascii_whitespace().map(read_word)
    }
}

/// Reads one move's word of a [`MoveLog`]. A field that cannot be read counts as not reported.
fn read_word(word: &str) -> MoveData {
    let mut fields = word.split('/');
    let score = fields.next().and_then(|score| match score.strip_prefix('#') {
        Some(moves) => moves.parse().ok().map(Score::Mate),
        None => score.parse().ok().map(Score::Points),
    });
    let depth = fields.next().and_then(|field| field.parse().ok());
    let nodes = fields.next().and_then(|field| field.parse().ok());
    let seldepth = fields.next().and_then(|field| field.parse().ok());
    let time_ms = fields.next().and_then(|field| field.parse().ok());
    MoveData { score, depth, nodes, seldepth, time_ms }
}

/// A game that was stored without its moves' data is the same game as a replay that has it.
impl PartialEq for MoveLog {
    fn eq(&self, other: &Self) -> bool {
        self.is_empty() || other.is_empty() || self.0 == other.0 || self.iter().eq(other.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;
    use crate::text::mutate::mutants;

    /// Data in which each field is missing, or is a number of any size.
    fn random_data(rng: &mut Rng) -> MoveData {
        let mut field = || rng.chance(0.6).then(|| rng.below(u64::MAX) >> rng.below(64));
        let score = field().map(|number| number as i32);
        let depth = field().map(|number| number as u32);
        let nodes = field();
        let seldepth = field().map(|number| number as u32);
        let time_ms = field();
        let score =
            if rng.below(2) == 0 { score.map(Score::Points) } else { score.map(Score::Mate) };
        MoveData { score, depth, nodes, seldepth, time_ms }
    }

    #[test]
    fn any_data_is_read_back_as_it_was_written() {
        let mut rng = Rng::new(1);
        let written: Vec<MoveData> = (0..2000).map(|_| random_data(&mut rng)).collect();
        let mut log = MoveLog::default();
        for data in &written {
            log.push(data);
        }
        assert!(log.iter().eq(written.iter().copied()));
        assert!(log.iter().map(|data| data.time_ms).eq(written.iter().map(|data| data.time_ms)));
    }

    #[test]
    fn damaged_text_still_gives_an_entry_for_each_word() {
        for text in mutants(&["35/4/1200 #-2/9/88/12/104 //0 //"], 2000) {
            assert_eq!(MoveLog(text.clone()).iter().count(), text.split_ascii_whitespace().count());
        }
    }

    #[test]
    fn logs_differ_by_their_searches_and_not_by_their_times() {
        let log = |text: &str| MoveLog(text.to_owned());
        assert_eq!(log("1/2/3//40"), log("1/2/3//41"));
        assert_ne!(log("1/2/3//40"), log("1/2/4//40"));
    }
}
