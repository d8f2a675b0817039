//! Judges one player's sample of moves, and turns the losses into that player's figures.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::estimates::{self, Observation};
use super::judge::{Judgement, MoveJudge};
use super::scan::{MISTAKES_KEPT, PlayerMoves, StoredMove};
use crate::error::Result;
use crate::game_api::Referee;
use crate::report::review::{Mistake, PlayerReview};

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
    ///
    /// Each batch has only as many moves as are still wanted. So the same moves are judged as if they
    /// were taken one by one, on any number of threads.
    pub fn new(
        mut moves: &'a [StoredMove],
        wanted: usize,
        judge: &MoveJudge,
        on_judged: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let judge_move = |mv: &StoredMove| {
            let judgement = judge.judge(mv)?;
            if matches!(judgement, Judgement::Loss { .. }) {
                on_judged();
            }
            Ok(judgement)
        };

        let mut sample = Self::default();
        while sample.judged.len() < wanted && !moves.is_empty() {
            let missing = wanted - sample.judged.len();
            let (batch, rest) = moves.split_at(missing.min(moves.len()));
            moves = rest;
            for (mv, judgement) in batch.iter().zip(map_in_parallel(batch, judge_move)?) {
                match judgement {
                    Judgement::Decided => sample.decided += 1,
                    Judgement::Unscored => sample.unscored += 1,
                    Judgement::Loss { loss, better } => {
                        sample.judged.push(JudgedMove { mv, loss, better });
                    }
                }
            }
        }
        sample.judged.sort_by_key(|judged| (Reverse(judged.loss), judged.mv.place()));
        Ok(sample)
    }

    /// The review of the player `name`, whose moves are `played`. A loss of `blunder` is a blunder.
    pub fn summarize(
        &self,
        name: &str,
        played: &PlayerMoves,
        blunder: u32,
        referee: &dyn Referee,
    ) -> Result<PlayerReview> {
        let is_blunder = |loss: u32| loss >= blunder;
        let mean_loss = estimates::mean(&self.observations(f64::from));
        let blunder_rate = estimates::rate(&self.observations(|loss| is_blunder(loss).into()));
        let blunders = self.judged.iter().filter(|judged| is_blunder(judged.loss)).count();

        let mut missed_wins = Vec::new();
        for missed in played.missed_wins.values() {
            missed_wins.push(missed.played.mistake(referee, &missed.winning_move, None)?);
        }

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
            wins_in_one: played.wins_in_one,
            wins_in_one_missed: played.wins_in_one_missed,
            worst_moves: self.worst_moves(referee)?,
            missed_wins,
        })
    }

    /// For each judged move, the `value` of its loss.
    fn observations(&self, value: impl Fn(u32) -> f64) -> Vec<Observation> {
        let observe = |judged: &JudgedMove| Observation {
            pair: judged.mv.game.pair,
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
                worst.push(mv.mistake(referee, better, Some(*loss))?);
            }
        }
        Ok(worst)
    }
}

/// The result of `work` for each of `items`, in their order. If any fails, the error is that of the
/// earliest, and later items are no longer started.
pub fn map_in_parallel<'a, I: Sync, T: Send>(
    items: &'a [I],
    work: impl Fn(&'a I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
    // Items differ much in cost, so each is a job of its own.
    let jobs = items.par_iter().zip(&mut results).with_max_len(1);
    let first_error = jobs.find_map_first(|(item, result)| match work(item) {
        Ok(value) => {
            *result = Some(value);
            None
        }
        Err(error) => Some(error),
    });
    match first_error {
        Some(error) => Err(error),
        None => Ok(results.into_iter().flatten().collect()),
    }
}
