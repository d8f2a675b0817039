//! Each player's faults: forfeits, restarts and overruns of its time.

use serde::Serialize;

use crate::arena::{GameRecord, PairRecord};
use crate::option::{FRESH, RETRY_FORFEITS};
use crate::text::listed;
use crate::text::number::{counted, grouped};

/// The advice to print after forfeits or restarts. A fixed program counts as a different player, so
/// its games cannot be added to those of the broken one.
pub fn advice_after_failures() -> String {
    format!(
        "If the machine was the cause, {RETRY_FORFEITS} plays those games again. If a program was, \
         fix it and run with {FRESH}."
    )
}

/// What went wrong for one player, or for a driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Faults {
    /// The games that the player lost by a fault.
    pub forfeits: u64,
    /// The crashes and hangs that did not recur after a restart. They count towards `max_forfeits`
    /// too.
    pub restarts: u64,
    /// The moves on which the player took more time than it had.
    pub overruns: u64,
    /// The total time by which those moves were late, in milliseconds.
    pub overrun_ms: u64,
}

/// The faults of the players of a pairing, and of its driver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PairingFaults {
    /// The faults of player `a`.
    pub a: Faults,
    /// The faults of player `b`.
    pub b: Faults,
    /// The faults of a driver, which plays both sides, or of an outside referee. Either can only
    /// have restarts.
    pub driver: Faults,
    /// Whether the faults in `driver` are an outside referee's.
    #[serde(skip)]
    is_referee: bool,
}

impl Faults {
    /// The faults of the player in one `seat` of a game.
    fn in_game(game: &GameRecord, seat: usize) -> Self {
        Self {
            forfeits: u64::from(game.is_forfeited_by(seat)),
            restarts: game.restarts[seat].into(),
            overruns: game.overruns[seat].moves.into(),
            overrun_ms: game.overruns[seat].ms,
        }
    }

    /// The faults that count towards `max_forfeits`.
    pub(crate) fn failures(self) -> u64 {
        self.forfeits + self.restarts
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            forfeits: self.forfeits + other.forfeits,
            restarts: self.restarts + other.restarts,
            overruns: self.overruns + other.overruns,
            overrun_ms: self.overrun_ms.saturating_add(other.overrun_ms),
        }
    }

    /// The faults as a phrase, such as `2 forfeits and 1 restart`. Empty if there are none.
    pub(crate) fn in_words(self) -> String {
        let mut kinds = Vec::new();
        if self.forfeits > 0 {
            kinds.push(counted(self.forfeits, "forfeit"));
        }
        if self.restarts > 0 {
            kinds.push(counted(self.restarts, "restart"));
        }
        if self.overruns > 0 {
            let overruns = counted(self.overruns, "time overrun");
            kinds.push(format!("{overruns} ({} ms in all)", grouped(self.overrun_ms)));
        }
        listed(kinds)
    }
}

impl PairingFaults {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn add(&mut self, record: &PairRecord) {
        for (index, game) in record.games.iter().enumerate() {
            // Only a refereed game has players' faults, and it has two seats.
            let seat_of_a = index % 2;
            self.a = self.a.plus(Faults::in_game(game, seat_of_a));
            self.b = self.b.plus(Faults::in_game(game, 1 - seat_of_a));
            self.driver.restarts += u64::from(game.driver_restarts);
            // Only a refereed game has an opening, so these restarts are then a referee's.
            self.is_referee |= game.driver_restarts > 0 && !record.opening.is_empty();
        }
    }

    /// The word for the program whose faults the `driver` field counts: `referee` or `driver`.
    pub(crate) fn third_party(&self) -> &'static str {
        if self.is_referee { "referee" } else { "driver" }
    }

    /// The faults of `a`, of `b` and of the driver.
    pub(crate) fn each(&self) -> [Faults; 3] {
        [self.a, self.b, self.driver]
    }

    pub(crate) fn total(&self) -> Faults {
        self.a.plus(self.b).plus(self.driver)
    }

    /// The highest count of forfeits plus restarts among `a`, `b` and the driver.
    pub(crate) fn most_failures(&self) -> u64 {
        self.a.failures().max(self.b.failures()).max(self.driver.failures())
    }

    /// The faults of `a`, `b` and the driver, each with its name for messages. Those with no faults
    /// are omitted.
    pub(crate) fn by_party(&self, [a, b]: [&str; 2]) -> impl Iterator<Item = (String, Faults)> {
        let names = [format!("`{a}`"), format!("`{b}`"), format!("the {}", self.third_party())];
        let parties = names.into_iter().zip(self.each());
        parties.filter(|(_, faults)| *faults != Faults::default())
    }
}

/// Total faults for each player or driver, in order of first appearance.
#[derive(Clone, Debug, Default)]
pub struct FaultTotals(pub Vec<(String, Faults)>);

impl Extend<(String, Faults)> for FaultTotals {
    fn extend<I: IntoIterator<Item = (String, Faults)>>(&mut self, parties: I) {
        for (party, faults) in parties {
            match self.0.iter_mut().find(|(known, _)| *known == party) {
                Some((_, total)) => *total = total.plus(faults),
                None => self.0.push((party, faults)),
            }
        }
    }
}

impl FromIterator<(String, Faults)> for FaultTotals {
    fn from_iter<I: IntoIterator<Item = (String, Faults)>>(parties: I) -> Self {
        let mut totals = Self::default();
        totals.extend(parties);
        totals
    }
}

impl FaultTotals {
    /// The totals as clauses, such as `` `new` had 2 forfeits; `old` had 1 restart ``.
    pub fn in_words(&self) -> String {
        let describe =
            |(party, faults): &(String, Faults)| format!("{party} had {}", faults.in_words());
        let clauses: Vec<String> = self.0.iter().map(describe).collect();
        clauses.join("; ")
    }
}
