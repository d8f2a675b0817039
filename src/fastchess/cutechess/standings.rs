//! What cutechess-cli counts for each player.

use std::collections::BTreeMap;

use super::ending::winning_seat;
use super::figures::Results;
use crate::arena::Termination;
use crate::fastchess::game::FinishedGame;
use crate::game_api::Seat;

/// A kind of ending, from one player's side, that the ranking may have a column for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    RegularWin,
    /// A win by the opponent's fault.
    OtherWin,
    RegularLoss,
    Timeout,
    IllegalMove,
    Disconnection,
    Stall,
    WrongClaim,
    Stalemate,
    InsufficientMaterial,
    Repetition,
    FiftyMoves,
    AdjudicatedDraw,
    OtherDraw,
}

#[derive(Clone, Default)]
pub struct Standing {
    pub as_white: Results,
    pub as_black: Results,
    pub outcomes: BTreeMap<Outcome, u64>,
    /// The games by the words for their ending, such as `Win: White mates`.
    pub endings: BTreeMap<String, u64>,
}

impl Standing {
    pub fn total(&self) -> Results {
        self.as_white + self.as_black
    }

    /// Adds a game that the player had in `seat`, and that ended for this `reason`.
    pub fn add(&mut self, game: &FinishedGame, seat: Seat, reason: &str) {
        let results = if seat == Seat::First { &mut self.as_white } else { &mut self.as_black };
        let termination = &game.record.termination;
        let (outcome, ending) = match winning_seat(game.record) {
            None => {
                results.draws += 1;
                (fault(termination).unwrap_or_else(|| draw(termination)), reason.to_owned())
            }
            Some(winner) if winner == seat => {
                results.wins += 1;
                let is_by_fault = fault(termination).is_some();
                let outcome = if is_by_fault { Outcome::OtherWin } else { Outcome::RegularWin };
                (outcome, format!("Win: {reason}"))
            }
            Some(_) => {
                results.losses += 1;
                (fault(termination).unwrap_or(Outcome::RegularLoss), format!("Loss: {reason}"))
            }
        };
        *self.outcomes.entry(outcome).or_default() += 1;
        *self.endings.entry(ending).or_default() += 1;
    }
}

/// The kind of fault that ended a game, if one did.
fn fault(termination: &Termination) -> Option<Outcome> {
    match termination {
        Termination::TimeForfeit => Some(Outcome::Timeout),
        Termination::IllegalMove | Termination::NullMove => Some(Outcome::IllegalMove),
        Termination::Crash => Some(Outcome::Disconnection),
        Termination::Hang | Termination::EndlessOutput => Some(Outcome::Stall),
        Termination::Refusal => Some(Outcome::WrongClaim),
        _ => None,
    }
}

/// The kind of a draw that no fault caused.
fn draw(termination: &Termination) -> Outcome {
    match termination {
        Termination::AdjudicatedDraw | Termination::Tablebase | Termination::MoveCap => {
            Outcome::AdjudicatedDraw
        }
        _ => match termination.as_str() {
            "stalemate" => Outcome::Stalemate,
            "insufficient-material" => Outcome::InsufficientMaterial,
            "repetition" => Outcome::Repetition,
            "fifty-moves" => Outcome::FiftyMoves,
            _ => Outcome::OtherDraw,
        },
    }
}
