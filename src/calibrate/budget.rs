//! Limits the games and the nodes that a search may spend.

use super::outcome::Cost;
use super::search::{OVERHEAD, Observations, RoundPlan, planned_games};
use crate::error::{Error, Result};
use crate::option::{MAX_GAMES, MAX_NODES};
use crate::text::number::counted;

/// The most that all rounds together may cost. `None` sets no limit.
#[derive(Clone, Copy)]
pub struct SearchBudget {
    pub games: Option<u64>,
    pub nodes: Option<u64>,
    pub games_per_pair: u64,
}

/// A round that fits in the search budget.
pub struct BudgetedRound {
    pub plan: RoundPlan,
    /// Whether the round has fewer games than the search asked for, which makes it the last.
    pub is_truncated: bool,
}

impl SearchBudget {
    /// Shrinks the first round to fit the limit on games. The limit on nodes cannot be applied yet,
    /// because the cost of a game is still unknown.
    pub(super) fn first_round(self, mut plan: RoundPlan) -> Result<BudgetedRound> {
        let wanted = planned_games(&plan, self.games_per_pair);
        let Some(allowed) = self.games.filter(|&allowed| allowed < wanted) else {
            return Ok(BudgetedRound { plan, is_truncated: false });
        };

        // Every matchup keeps one pair, and the other pairs shrink in proportion.
        let least = self.games_per_pair * plan.len() as u64;
        if allowed < least {
            let games = counted(allowed, "game");
            let message = format!("a search budget of {games} is too small for a first round");
            let help = format!("allow at least {least}; most searches take a few thousand");
            return Err(Error::input(message).help(help));
        }
        for pairs in plan.values_mut() {
            *pairs = 1 + (*pairs - 1) * (allowed - least) / (wanted - least);
        }
        Ok(BudgetedRound { plan, is_truncated: true })
    }

    /// Shrinks a later round to fit what remains of the budget after the rounds that `spent` some.
    pub(super) fn later_round(
        self,
        mut plan: RoundPlan,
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

        let wanted_games = planned_games(&plan, self.games_per_pair) as f64;
        let share_of_games = affordable_share(self.games, spent.games, wanted_games);
        let wanted_nodes = forecast_nodes(&plan, observations);
        let share_of_nodes = affordable_share(self.nodes, spent.nodes, wanted_nodes);
        let share = share_of_games.min(share_of_nodes);

        let is_truncated = share < 1.0;
        if is_truncated {
            for pairs in plan.values_mut() {
                *pairs = (*pairs as f64 * share) as u64;
            }
            plan.retain(|_, pairs| *pairs > 0);
        }
        Ok(BudgetedRound { plan, is_truncated })
    }
}

/// What remains of a `limit`, as a share of the amount that is `wanted`.
fn affordable_share(limit: Option<u64>, spent: u64, wanted: f64) -> f64 {
    match limit {
        Some(limit) => limit.saturating_sub(spent) as f64 / wanted.max(1.0),
        None => 1.0,
    }
}

/// The nodes that the games of a `plan` should take.
fn forecast_nodes(plan: &RoundPlan, observations: &Observations) -> f64 {
    let costs = observations.costs();
    let mut nodes = 0.0;
    for (matchup, &pairs) in plan {
        let nodes_per_game = costs[matchup.upper] + costs[matchup.lower] - OVERHEAD;
        nodes += 2.0 * pairs as f64 * nodes_per_game;
    }
    nodes
}
