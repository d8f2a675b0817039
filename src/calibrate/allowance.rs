//! Keeps a search within what it may spend.

use super::search::{OVERHEAD, Record, Schedule, games};
use crate::analysis::calibration::Cost;
use crate::error::{Error, Result};
use crate::text::number::counted;

#[derive(Clone, Copy)]
pub struct Allowance {
    pub games: Option<u64>,
    pub nodes: Option<u64>,
}

/// A round that the allowance has room for.
pub struct Allotted {
    pub schedule: Schedule,
    /// Whether it has fewer games than the search wanted, and so is the last.
    pub is_cut: bool,
}

impl Allowance {
    /// As [`Allowance::next`], before any game has shown what one costs.
    pub(super) fn first(self, mut schedule: Schedule) -> Result<Allotted> {
        let (least, wanted) = (2 * schedule.len() as u64, games(&schedule));
        let Some(allowed) = self.games.filter(|&allowed| allowed < wanted) else {
            return Ok(Allotted { schedule, is_cut: false });
        };
        if allowed < least {
            return Err(Error::input(format!(
                "an allowance of {} is too small for a first round",
                counted(allowed, "game")
            ))
            .help(format!("allow at least {least}; most searches take a few thousand")));
        }
        schedule
            .values_mut()
            .for_each(|pairs| *pairs = 1 + (*pairs - 1) * (allowed - least) / (wanted - least));
        Ok(Allotted { schedule, is_cut: true })
    }

    /// Cuts a round down to what is left.
    pub(super) fn next(
        self,
        mut schedule: Schedule,
        spent: Cost,
        record: &Record,
    ) -> Result<Allotted> {
        if self.nodes.is_some() && spent.nodes == 0 {
            return Err(Error::input(
                "the players have no budget in nodes and report none, so --max-nodes cannot be \
                 kept to",
            )
            .help("use --max-games instead; the games so far are kept"));
        }
        let costs = record.costs();
        let nodes: f64 = schedule
            .iter()
            .map(|(&[a, b], &pairs)| 2.0 * pairs as f64 * (costs[a] + costs[b] - OVERHEAD))
            .sum();
        let share = |allowed: Option<u64>, spent, wanted: f64| {
            allowed.map_or(1.0, |allowed| allowed.saturating_sub(spent) as f64 / wanted.max(1.0))
        };
        let share = share(self.games, spent.games, games(&schedule) as f64).min(share(
            self.nodes,
            spent.nodes,
            nodes,
        ));
        if share < 1.0 {
            schedule.values_mut().for_each(|pairs| *pairs = (*pairs as f64 * share) as u64);
            schedule.retain(|_, pairs| *pairs > 0);
        }
        Ok(Allotted { schedule, is_cut: share < 1.0 })
    }
}
