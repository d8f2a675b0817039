//! A game as the pictures of its positions, so that a viewer needs none of its rules.

use std::any::Any;

use serde::Serialize;

use crate::error::Result;
use crate::game::{Family, Game, Seat, gomoku_points, play_line, set_up};
use crate::games;
use crate::games::battleship::{Answer, Battleship, Cell};

const SEATS: [Seat; 2] = [Seat::First, Seat::Second];

/// What a picture shows. Most have a character a cell, by rows from the top, with `.` for none.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Board {
    /// The letters of a FEN.
    Chess,
    Xiangqi,
    /// `b` and `w`.
    Gomoku {
        size: usize,
    },
    /// The first seat's sea and then the second's: `o` a miss, `x` a hit and `#` sunk. A ship is
    /// the indices of its cells.
    Battleship {
        width: usize,
        height: usize,
        ships: Vec<Vec<usize>>,
    },
    /// The game's own diagram.
    Text,
}

/// A move, the seat that made it, the length of the picture after it, and each run of characters
/// that it changed, with the run's place.
#[derive(Serialize)]
struct Frame(String, usize, usize, Vec<(usize, String)>);

#[derive(Serialize)]
pub struct Frames {
    board: Board,
    seats: [&'static str; 2],
    /// The picture of the opening.
    start: String,
    frames: Vec<Frame>,
}

impl Frames {
    pub fn new<G: Game>(rules: &G::Rules, opening: &str, moves: &str) -> Result<Self> {
        let mut game = set_up::<G>(rules, opening)?;
        let board = Board::of(rules, &game);
        let (mut pictures, mut made) = (Vec::new(), Vec::new());
        play_line(&mut game, moves, |game, mv| {
            pictures.push(board.picture(game));
            made.push((game.write_move_for_people(mv), game.turn().index()));
        })?;
        pictures.push(board.picture(&game));
        let frames = made
            .into_iter()
            .zip(pictures.windows(2))
            .map(|((mv, seat), pair)| Frame(mv, seat, pair[1].len(), changes(&pair[0], &pair[1])));
        let (start, frames) = (pictures[0].iter().collect(), frames.collect());
        Ok(Self { board, seats: G::SEAT_NAMES, start, frames })
    }
}

impl Board {
    fn of<G: Game>(rules: &G::Rules, game: &G) -> Self {
        if let Some(game) = (game as &dyn Any).downcast_ref::<Battleship>() {
            let rules = game.view(Seat::First).rules();
            let (width, height) = (rules.width(), rules.height());
            let fleet = |seat: Seat| {
                let index =
                    move |cell: Cell| (seat.index() * height + cell.row()) * width + cell.column();
                game.fleet(seat).iter().map(move |ship| ship.cells().map(index).collect())
            };
            return Self::Battleship {
                width,
                height,
                ships: SEATS.into_iter().flat_map(fleet).collect(),
            };
        }
        match games::family::<G>(rules) {
            Some(Family::Chess | Family::Chess960) => Self::Chess,
            Some(Family::Xiangqi) => Self::Xiangqi,
            Some(Family::Gomoku { size, .. }) => Self::Gomoku { size: size.into() },
            None => Self::Text,
        }
    }

    fn picture<G: Game>(&self, game: &G) -> Vec<char> {
        match (self, (game as &dyn Any).downcast_ref()) {
            (&Self::Battleship { width, height, .. }, Some(game)) => seas(game, width, height),
            (Self::Chess | Self::Xiangqi, _) => pieces(&game.write_position()),
            (&Self::Gomoku { size }, _) => stones(&game.write_position(), size),
            _ => game.diagram().chars().collect(),
        }
    }
}

fn pieces(fen: &str) -> Vec<char> {
    let letters = fen.chars().take_while(|&c| c != ' ').filter(|&c| c != '/');
    let cells = |c: char| c.to_digit(10).map_or((c, 1), |gap| ('.', gap as usize));
    letters.map(cells).flat_map(|(cell, times)| std::iter::repeat_n(cell, times)).collect()
}

fn stones(position: &str, size: usize) -> Vec<char> {
    let mut cells = vec!['.'; size * size];
    for ((x, y), stone) in gomoku_points(position).zip(['b', 'w'].into_iter().cycle()) {
        cells[(size - 1 - usize::from(y)) * size + usize::from(x)] = stone;
    }
    cells
}

fn seas(game: &Battleship, width: usize, height: usize) -> Vec<char> {
    let sign = |owner: Seat, at: usize| {
        let cell = Cell::new(at % width, at / width);
        match cell.and_then(|cell| game.view(owner.other()).answer(cell)) {
            Some(Answer::Miss) => 'o',
            Some(Answer::Hit) => 'x',
            Some(Answer::Sunk(_)) => '#',
            None => '.',
        }
    };
    SEATS.iter().flat_map(|&owner| (0..width * height).map(move |at| sign(owner, at))).collect()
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
