//! How a run's games are played: who knows the rules, and who asks the players for their moves.

use super::RunSpec;
use super::program::ProgramSpec;
use super::seating::Seating;

#[derive(Clone, Debug, PartialEq)]
pub enum PlayedBy {
    /// This process knows the rules, and asks each player for its moves.
    OwnRules,
    /// This process asks each player for its moves, and the user's program knows the rules. The
    /// referee's other keys are in the spec's `rules`.
    OutsideReferee(ProgramSpec),
    /// The user's program plays whole games, with its own rules and bots.
    Driver {
        program: ProgramSpec,
        /// Without `seats`, the driver is sent `first` and `second`, and names a winner.
        seating: Option<Seating>,
    },
}

impl PlayedBy {
    /// The driver or the outside referee.
    pub fn program(&self) -> Option<&ProgramSpec> {
        match self {
            Self::OwnRules => None,
            Self::OutsideReferee(program) | Self::Driver { program, .. } => Some(program),
        }
    }

    pub fn program_mut(&mut self) -> Option<&mut ProgramSpec> {
        match self {
            Self::OwnRules => None,
            Self::OutsideReferee(program) | Self::Driver { program, .. } => Some(program),
        }
    }
}

impl RunSpec {
    pub(crate) fn driver(&self) -> Option<&ProgramSpec> {
        match &self.played_by {
            PlayedBy::Driver { program, .. } => Some(program),
            _ => None,
        }
    }

    pub(crate) fn outside_referee(&self) -> Option<&ProgramSpec> {
        match &self.played_by {
            PlayedBy::OutsideReferee(program) => Some(program),
            _ => None,
        }
    }

    /// A driver's `seats` and `teams`, if the file gives them.
    pub(crate) fn declared_seating(&self) -> Option<Seating> {
        match self.played_by {
            PlayedBy::Driver { seating, .. } => seating,
            _ => None,
        }
    }
}
