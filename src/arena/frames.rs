//! A game as pictures of its positions, so that the report's viewer needs none of its rules.

use serde::Serialize;

use crate::error::Result;
use crate::game_api::{BoardKind, Picture, Referee, with_moves};

/// A move, the seat that made it, the length of the picture after it, and each run of characters
/// that it changed, with the run's offset.
#[derive(Serialize)]
struct Frame(String, usize, usize, Vec<(usize, String)>);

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
        let mut printed = Vec::new();
        referee.moves_for_people(&with_moves(opening, moves), &mut |seat, mv| {
            printed.push((mv.to_owned(), seat.index()));
        })?;
        // The opening may have moves of its own.
        let printed = printed.split_off(printed.len() - moves.split_whitespace().count());
        let mut state = referee.set_up(opening)?;
        let Picture { board, cells: start } = state.picture();
        let (mut before, mut frames) = (Vec::from_iter(start.chars()), Vec::new());
        for (mv, (name, seat)) in moves.split_whitespace().zip(printed) {
            state.play(mv)?;
            let after = Vec::from_iter(state.picture().cells.chars());
            frames.push(Frame(name, seat, after.len(), changes(&before, &after)));
            before = after;
        }
        Ok(Self { board, seats: referee.seat_names(), start, frames })
    }
}

fn changes(before: &[char], after: &[char]) -> Vec<(usize, String)> {
    let (mut runs, mut end) = (Vec::<(usize, String)>::new(), 0);
    for (at, &cell) in after.iter().enumerate().filter(|&(at, cell)| before.get(at) != Some(cell)) {
        match runs.last_mut().filter(|_| at == end) {
            Some((_, run)) => run.push(cell),
            None => runs.push((at, cell.into())),
        }
        end = at + 1;
    }
    runs
}
