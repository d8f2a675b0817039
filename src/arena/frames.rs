//! A game as pictures of its positions, so that the report's viewer needs none of its rules.

use serde::{Serialize, Serializer};

use crate::error::Result;
use crate::game_api::{BoardKind, Picture, Referee, with_moves};

/// One move, and how it changes the picture.
struct Frame {
    /// The move as people write it.
    mv: String,
    seat: usize,
    /// The length of the picture after the move, in characters.
    length: usize,
    changes: Vec<Change>,
}

/// A run of characters of a picture that a move has changed.
struct Change {
    offset: usize,
    cells: String,
}

/// A report has thousands of frames, so each is written as an array, without its fields' names.
impl Serialize for Frame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.mv, self.seat, self.length, &self.changes).serialize(serializer)
    }
}

/// Written as an array, as a [`Frame`] is.
impl Serialize for Change {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.offset, &self.cells).serialize(serializer)
    }
}

#[derive(Serialize)]
pub struct Frames {
    board: BoardKind,
    seats: [&'static str; 2],
    /// The picture of the opening.
    start: String,
    frames: Vec<Frame>,
}

impl Frames {
    pub fn new(referee: &dyn Referee, opening: &str, moves: &str) -> Result<Self> {
        let mut frames = Vec::new();
        referee.moves_for_people(&with_moves(opening, moves), &mut |seat, mv| {
            let mv = mv.to_owned();
            frames.push(Frame { mv, seat: seat.index(), length: 0, changes: Vec::new() });
        })?;
        // The opening may have moves of its own, which get no frames.
        let opening_plies = frames.len() - moves.split_whitespace().count();
        frames.drain(..opening_plies);

        let mut state = referee.set_up(opening)?;
        let Picture { board, cells: start } = state.picture();
        let mut before: Vec<char> = start.chars().collect();
        for (mv, frame) in moves.split_whitespace().zip(&mut frames) {
            state.play(mv)?;
            let after: Vec<char> = state.picture().cells.chars().collect();
            frame.length = after.len();
            frame.changes = changes(&before, &after);
            before = after;
        }
        Ok(Self { board, seats: referee.seat_names(), start, frames })
    }
}

/// The runs of characters in which the picture `after` differs from `before`.
fn changes(before: &[char], after: &[char]) -> Vec<Change> {
    let mut changes: Vec<Change> = Vec::new();
    let mut end_of_last_run = 0;
    for (offset, &cell) in after.iter().enumerate() {
        if before.get(offset) == Some(&cell) {
            continue;
        }
        match changes.last_mut() {
            Some(run) if offset == end_of_last_run => run.cells.push(cell),
            _ => changes.push(Change { offset, cells: cell.into() }),
        }
        end_of_last_run = offset + 1;
    }
    changes
}
