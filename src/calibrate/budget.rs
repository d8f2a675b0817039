//! Limits the games and the nodes that a search may spend.

use super::search::{OVERHEAD, Observations, Schedule, games};
use crate::calibrate::outcome::Cost;
use crate::error::{Error, Result};
use crate::option::{MAX_GAMES, MAX_NODES};
use crate::text::number::counted;

#[derive(Clone, Copy)]
pub struct SearchBudget {
    pub games: Option<u64>,
    pub nodes: Option<u64>,
    pub games_per_pair: u64,
}

/// A round that fits in the search budget.
pub struct BudgetedRound {
    pub schedule: Schedule,
    /// Whether the round has fewer games than the search asked for, which makes it the last.
    pub is_truncated: bool,
}

impl SearchBudget {
    /// Shrinks the first round to fit the limit on games. The limit on nodes cannot be applied yet,
    /// because the cost of a game is still unknown.
    pub(super) fn first(self, mut schedule: Schedule) -> Result<BudgetedRound> {
        let (least, wanted) =
            (self.games_per_pair * schedule.len() as u64, games(&schedule, self.games_per_pair));
        let Some(allowed) = self.games.filter(|&allowed| allowed < wanted) else {
            return Ok(BudgetedRound { schedule, is_truncated: false });
        };
        if allowed < least {
            return Err(Error::input(format!(
                "a search budget of {} is too small for a first round",
                counted(allowed, "game")
            ))
            .help(format!("allow at least {least}; most searches take a few thousand")));
        }
        schedule
            .values_mut()
            .for_each(|pairs| *pairs = 1 + (*pairs - 1) * (allowed - least) / (wanted - least));
        Ok(BudgetedRound { schedule, is_truncated: true })
    }

    /// Shrinks a later round to fit what remains of the budget.
    pub(super) fn next(
        self,
        mut schedule: Schedule,
        spent: Cost,
        observations: &Observations,
    ) -> Result<BudgetedRound> {
        if self.nodes.is_some() && spent.nodes == 0 {
            return Err(Error::input(format!(
                "{MAX_NODES} cannot be enforced, because the players have no node limit and report \
                 no node counts"
            ))
            .help(format!("use {MAX_GAMES} instead; the games so far are kept")));
        }
        let costs = observations.costs();
        let nodes: f64 = schedule
            .iter()
            .map(|(&[a, b], &pairs)| 2.0 * pairs as f64 * (costs[a] + costs[b] - OVERHEAD))
            .sum();
        let share = |allowed: Option<u64>, spent, wanted: f64| {
            allowed.map_or(1.0, |allowed| allowed.saturating_sub(spent) as f64 / wanted.max(1.0))
        };
        let share = share(self.games, spent.games, games(&schedule, self.games_per_pair) as f64)
            .min(share(self.nodes, spent.nodes, nodes));
        if share < 1.0 {
            schedule.values_mut().for_each(|pairs| *pairs = (*pairs as f64 * share) as u64);
            schedule.retain(|_, pairs| *pairs > 0);
        }
        Ok(BudgetedRound { schedule, is_truncated: share < 1.0 })
    }
}
