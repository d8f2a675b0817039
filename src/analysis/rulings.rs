//! Warnings about games that adjudication or an engine's own rules ended.

use super::Warning;
use super::tally::Tally;
use crate::arena::{GameRecord, Termination};
use crate::spec::RunSpec;
use crate::text::number::counted;

/// In up to one game in this many, two sound players may both think that they are lost.
const BOTH_LOST_BY_CHANCE: u64 = 20;

/// Counts the games of a pairing in which adjudication had doubtful scores or none, or the final score was disputed.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScoreDoubts {
    /// The games in which `a`, and `b`, reported no score.
    unscored: [u64; 2],
    both_lost: u64,
    /// The games whose final score an engine counted differently, and those where it named another winner.
    disputed: [u64; 2],
}

impl ScoreDoubts {
    pub fn add(&mut self, game: &GameRecord, seat_of_a: usize) {
        for (count, seat) in self.unscored.iter_mut().zip([seat_of_a, 1 - seat_of_a]) {
            *count += u64::from(game.unscored[seat]);
        }
        self.both_lost += u64::from(game.both_lost);
        let mut theirs = game.disputed_margins.iter().flatten();
        let ours = game.scores.0[0].partial_cmp(&game.scores.0[1]);
        self.disputed[0] += u64::from(theirs.clone().next().is_some());
        self.disputed[1] += u64::from(theirs.any(|margin| margin.partial_cmp(&0.0) != ours));
    }
}

pub fn warnings(spec: &RunSpec, tallies: &[Tally]) -> impl Iterator<Item = Warning> {
    let no_scores = (0..spec.players.len()).filter_map(|player| no_scores(spec, tallies, player));
    let both_lost = tallies.iter().enumerate().filter_map(|(at, it)| both_lost(spec.names(at), it));
    no_scores.chain(both_lost).chain(engine_draws(spec, tallies)).chain(disputed_scores(tallies))
}

fn disputed_scores(tallies: &[Tally]) -> Option<Warning> {
    let [games, winners] =
        [0, 1].map(|at| tallies.iter().map(|it| it.score_doubts.disputed[at]).sum());
    let message = format!(
        "In {}, an engine's `final_score` differs from ours, and in {winners} of them it names another \
         winner. Ours counts: it is the area, with every stone on the board alive. Have engines score \
         by area, and capture dead stones before they pass, as GNU Go does with `--chinese-rules \
         --capture-all-dead`. A pass among `random_moves` can leave dead stones too.",
        counted(games, "game"),
    );
    (games > 0).then_some(Warning { code: "score-disputed", message })
}

fn no_scores(spec: &RunSpec, tallies: &[Tally], player: usize) -> Option<Warning> {
    let (mut unscored, mut games) = (0, 0);
    for (pairing, tally) in spec.pairings.iter().zip(tallies) {
        if let Some(side) = pairing.seated(0).iter().position(|&at| at == player) {
            unscored += tally.score_doubts.unscored[side];
            games += tally.games();
        }
    }
    let message = format!(
        "`{}` reported no score in {unscored} of its {}, so adjudication could not end those games \
         as its losses or as draws. Have it report scores, or remove `resign` and `draw`.",
        spec.players[player].name,
        counted(games, "game"),
    );
    (2 * unscored > games).then_some(Warning { code: "no-scores", message })
}

fn both_lost([a, b]: [&str; 2], tally: &Tally) -> Option<Warning> {
    let games = tally.score_doubts.both_lost;
    let message = format!(
        "In {} of `{a}` against `{b}`, both sides reported that they were lost, so the wrong side \
         may have been made to resign. If an engine gives its scores from the first seat's side, \
         such as White's, set its `whitepov`. Otherwise raise the `score` of `resign`.",
        counted(games, "game"),
    );
    (games * BOTH_LOST_BY_CHANCE > tally.games()).then_some(Warning { code: "both-lost", message })
}

fn engine_draws(spec: &RunSpec, tallies: &[Tally]) -> Option<Warning> {
    let games =
        tallies.iter().filter_map(|it| it.endings.get(Termination::EngineDraw.as_str())).sum();
    let advice = if spec.rules.contains_key("no_capture_plies") {
        " Some engines draw after 100 plies without a capture: to play by that rule, set the rules' \
         `no_capture_plies` to 100."
    } else {
        ""
    };
    let message = format!(
        "In {}, an engine gave no move because its own rules had drawn the game. That counts as a \
         draw.{advice}",
        counted(games, "game"),
    );
    (games > 0).then_some(Warning { code: "engine-draws", message })
}
