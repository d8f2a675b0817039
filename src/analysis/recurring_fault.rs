//! A crash, a hang or an illegal move of a check's candidate that came again when the game was
//! replayed. One is enough to fail the check.

use serde::Serialize;

use crate::arena::{PairRecord, Termination};

/// The field `recurring_fault` of a pairing in `summary.json`.
#[derive(Clone, Debug, Serialize)]
pub struct RecurringFault {
    pub termination: Termination,
    /// The game's row in `games.csv`. A tally counts it from the start of its own pairing.
    pub game: u64,
    /// The path of the game's transcript within the run folder.
    pub transcript: String,
    /// Whether the game's record has `fault_recurred`, which stops the pairing at once. A stored run
    /// without that field played on after the fault, and its later games must be kept.
    #[serde(skip)]
    pub stops_pairing: bool,
}

impl RecurringFault {
    /// The first such fault of player `a` in a pair. If the pairing `retries` a game after a crash or
    /// a hang, a forfeit by one of those has recurred by definition.
    pub fn find(record: &PairRecord, retries: bool) -> Option<Self> {
        for (seat_of_a, game) in record.games.iter().enumerate() {
            let failed_twice =
                retries && game.has_fault_of(seat_of_a % 2) && game.termination.may_be_transient();
            if game.fault_recurred || failed_twice {
                let name = PairRecord::transcript_name(record.key(), seat_of_a);
                return Some(Self {
                    termination: game.termination.clone(),
                    game: record.pair * record.games.len() as u64 + seat_of_a as u64 + 1,
                    transcript: format!("forfeits/{name}"),
                    stops_pairing: game.fault_recurred,
                });
            }
        }
        None
    }

    /// What the candidate did, as in `crashed in game 7`.
    pub fn in_words(&self) -> String {
        format!("{} in game {}", self.termination.misdeed(), self.game)
    }

    pub fn advice(&self, candidate: &str) -> String {
        format!(
            "`{candidate}` {}, and forfeited again when that game was replayed. Its `{}` is in \
             `{}`, in the run's folder, with all that it was sent and printed. `rungs debug \
             FOLDER --game {game} --gdb` repeats the fault under gdb, and `rungs replay FOLDER \
             --game {game}` shows the game.",
            self.in_words(),
            self.termination,
            self.transcript,
            game = self.game,
        )
    }
}
