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
        let reported = |it: &Self| (it.score, it.depth, it.nodes, it.seldepth);
        reported(self) == reported(other)
    }
}

/// The [`MoveData`] of a game's moves, with a word for each: `SCORE/DEPTH/NODES/SELDEPTH/TIME`. A mate
/// is `#3`, a field that was not reported is empty, and empty fields after the nodes are left off.
///
/// It stays text because a journal is read far more often than this part of it is wanted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MoveLog(String);

impl MoveLog {
    /// Whether it has no move: a driver reports none, and format 1 stored none.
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
        let [depth, seldepth] = [data.depth, data.seldepth].map(|depth| depth.map(u64::from));
        let fields = [depth, data.nodes, seldepth, data.time_ms];
        let count = fields.iter().rposition(Option::is_some).map_or(0, |last| last + 1).max(2);
        for field in &fields[..count] {
            text.push('/');
            let _ = field.map(|number| write!(text, "{number}"));
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = MoveData> {
        self.0.split_ascii_whitespace().map(|word| {
            let mut fields = word.split('/');
            let score = fields.next().and_then(|score| match score.strip_prefix('#') {
                Some(moves) => moves.parse().ok().map(Score::Mate),
                None => score.parse().ok().map(Score::Points),
            });
            let [depth, nodes, seldepth, time_ms] =
                [(); 4].map(|()| fields.next()?.parse::<u64>().ok());
            let [depth, seldepth] = [depth, seldepth].map(|depth| depth?.try_into().ok());
            MoveData { score, depth, nodes, seldepth, time_ms }
        })
    }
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

    #[test]
    fn any_data_is_read_back_as_it_was_written() {
        let (mut rng, mut log, mut all) = (Rng::new(1), MoveLog::default(), Vec::new());
        for _ in 0..2000 {
            let [score, depth, nodes, seldepth, time_ms] =
                [(); 5].map(|()| rng.chance(0.6).then(|| rng.below(u64::MAX) >> rng.below(64)));
            let kind = [Score::Points, Score::Mate][rng.below(2) as usize];
            let [depth, seldepth] = [depth, seldepth].map(|it| it.map(|it| it as u32));
            let score = score.map(|it| kind(it as i32));
            all.push(MoveData { score, depth, nodes, seldepth, time_ms });
            log.push(&all[all.len() - 1]);
        }
        assert!(log.iter().eq(all.iter().copied()));
        assert!(log.iter().map(|it| it.time_ms).eq(all.iter().map(|it| it.time_ms)));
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
