//! Judges one player's sample of moves, and turns the losses into that player's figures.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::estimates::{self, Observation};
use super::judge::{Judgement, MoveJudge};
use super::parallel::map_until;
use super::scan::PlayerGames;
use super::stored::{MISTAKES_KEPT, StoredMove};
use super::wins_in_one::WinsInOne;
use crate::error::Result;
use crate::game_api::Referee;
use crate::report::review::{GameLength, Mistake, PlayerReview};

struct JudgedMove<'a> {
    mv: &'a StoredMove,
    loss: u32,
    /// The judge's own move.
    better: String,
}

/// What the judge made of a player's sample.
#[derive(Default)]
pub struct JudgedSample<'a> {
    /// The moves that have a loss, the greatest first.
    judged: Vec<JudgedMove<'a>>,
    /// How many moves were played in decided positions.
    decided: u64,
    /// How many moves the judge had no score for.
    unscored: u64,
}

impl<'a> JudgedSample<'a> {
    /// Goes through `moves` in order, until `wanted` of them have a loss or none is left.
    pub fn new(
        moves: &'a [StoredMove],
        wanted: usize,
        judge: &MoveJudge,
        on_judged: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let has_loss = |judgement: &Judgement| matches!(judgement, Judgement::Loss { .. });
        let judge_move = |mv: &StoredMove| {
            let judgement = judge.judge(mv)?;
            if has_loss(&judgement) {
                on_judged();
            }
            Ok(judgement)
        };

        let mut sample = Self::default();
        for (mv, judgement) in moves.iter().zip(map_until(moves, wanted, judge_move, has_loss)?) {
            match judgement {
                Judgement::Decided => sample.decided += 1,
                Judgement::Unscored => sample.unscored += 1,
                Judgement::Loss { loss, better } => {
                    sample.judged.push(JudgedMove { mv, loss, better });
                }
            }
        }
        sample.judged.sort_by_key(|judged| (Reverse(judged.loss), judged.mv.place()));
        Ok(sample)
    }

    /// The review of the player `name`, from its `played` games alone. A loss of `blunder` is a
    /// blunder.
    pub fn summarize(
        &self,
        name: &str,
        played: &PlayerGames,
        wins_in_one: &WinsInOne,
        blunder: u32,
        referee: &dyn Referee,
    ) -> Result<PlayerReview> {
        let is_blunder = |loss: u32| loss >= blunder;
        let mean_loss = estimates::mean(&self.observations(f64::from), blunder.into());
        let blunder_rate = estimates::rate(&self.observations(|loss| is_blunder(loss).into()));
        let blunders = self.judged.iter().filter(|judged| is_blunder(judged.loss)).count();

        Ok(PlayerReview {
            name: name.to_owned(),
            moves_played: played.moves,
            moves_judged: self.judged.len() as u64,
            moves_decided: self.decided,
            moves_unscored: self.unscored,
            mean_loss: mean_loss.map(|mean| mean.value),
            mean_loss_error: mean_loss.map(|mean| mean.error),
            blunders: blunders as u64,
            blunder_rate: blunder_rate.map(|rate| rate.value),
            blunder_rate_lower: blunder_rate.map(|rate| rate.lower),
            blunder_rate_upper: blunder_rate.map(|rate| rate.upper),
            wins_in_one: wins_in_one.offered,
            wins_in_one_missed: wins_in_one.missed,
            wins_in_one_turns: Some(wins_in_one.turns_checked),
            worst_moves: self.worst_moves(referee)?,
            missed_wins: wins_in_one.mistakes(referee)?,
            length: game_length(played),
            won_positions: None,
            openings: None,
            people: None,
        })
    }

    /// For each judged move, the `value` of its loss.
    fn observations(&self, value: impl Fn(u32) -> f64) -> Vec<Observation> {
        let observe = |judged: &JudgedMove| Observation {
            cluster: judged.mv.game.pair,
            value: value(judged.loss),
        };
        self.judged.iter().map(observe).collect()
    }

    /// The moves that lost most, each from another game. One game's mistakes are often the same one,
    /// repeated while the opponent overlooks it.
    fn worst_moves(&self, referee: &dyn Referee) -> Result<Vec<Mistake>> {
        let mut games = BTreeSet::new();
        let mut worst = Vec::new();
        for JudgedMove { mv, loss, better } in &self.judged {
            if *loss == 0 || worst.len() == MISTAKES_KEPT {
                break;
            }
            if games.insert(mv.game.number) {
                worst.push(Mistake { loss: Some(*loss), ..mv.mistake(referee, better)? });
            }
        }
        Ok(worst)
    }
}

/// The length of the `played` games, unless all were forfeited.
fn game_length(played: &PlayerGames) -> Option<GameLength> {
    let lengths = &played.lengths;
    Some(GameLength {
        games: lengths.len() as u64,
        median_plies: estimates::median(lengths),
        longest_plies: lengths.iter().map(|length| length.value as u64).max()?,
        shortest_adjudicated_plies: played.shortest_adjudicated_plies,
    })
}
