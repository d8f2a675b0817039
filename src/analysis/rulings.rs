//! Warnings about games that adjudication or an engine's own rules ended.

use super::tally::Tally;
use super::warning::Warning;
use crate::arena::Termination;
use crate::spec::RunSpec;
use crate::text::number::counted;

/// In up to one game in this many, two sound players may both think that they are lost.
const BOTH_LOST_BY_CHANCE: u64 = 20;

pub fn warnings(spec: &RunSpec, tallies: &[Tally]) -> Vec<Warning> {
    let mut found = Vec::new();
    for player in 0..spec.players.len() {
        found.push(no_scores(spec, tallies, player));
    }
    for (pairing, tally) in tallies.iter().enumerate() {
        found.push(both_lost(spec.names(pairing), tally));
    }
    found.push(engine_draws(spec, tallies));
    found.push(disputed_scores(tallies));
    found.into_iter().flatten().collect()
}

/// Warns if an engine counted the final score of a game differently from the referee.
fn disputed_scores(tallies: &[Tally]) -> Option<Warning> {
    let games: u64 = tallies.iter().map(|tally| tally.score_doubts.disputed_scores).sum();
    let winners: u64 = tallies.iter().map(|tally| tally.score_doubts.disputed_winners).sum();
    let message = format!(
        "In {}, an engine's `final_score` differs from ours, and in {winners} of them it names another \
         winner. Ours counts: it is the area, without the stones that both sides take for dead. Have \
         engines score by area, as GNU Go does with `--chinese-rules`. A pass among `random_moves` can \
         end a game before its borders are closed.",
        counted(games, "game"),
    );
    (games > 0).then_some(Warning { code: "score-disputed", message })
}

/// Warns if a player gave adjudication no score in most of its games.
fn no_scores(spec: &RunSpec, tallies: &[Tally], player: usize) -> Option<Warning> {
    let mut unscored = 0;
    let mut games = 0;
    for (pairing, tally) in spec.pairings.iter().zip(tallies) {
        if let Some(side) = pairing.seated(0).iter().position(|&seated| seated == player) {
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

/// Warns if both sides thought themselves lost more often than chance explains.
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

/// Warns if an engine stopped playing because its own rules had drawn the game.
fn engine_draws(spec: &RunSpec, tallies: &[Tally]) -> Option<Warning> {
    let ending = Termination::EngineDraw;
    let games: u64 = tallies.iter().filter_map(|tally| tally.endings.get(ending.as_str())).sum();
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
