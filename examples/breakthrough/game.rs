//! Breakthrough on six by six, and a bot that plays random games to their end.
//!
//! A pawn steps one rank forward, straight or diagonally, and captures only diagonally. Reaching
//! the far rank wins, and so does leaving the opponent without a pawn.

use rungs::{Bot, Choice, Error, Game, Outcome, Player, Request, Result, Rng, Seat, Settings};

const SIZE: usize = 6;

/// A game in progress. The first seat's pawns are written `x`, and the second's `o`.
#[derive(Clone)]
pub struct Breakthrough {
    /// The owner of the pawn on each cell, rank by rank from the first seat's side.
    cells: [Option<Seat>; SIZE * SIZE],
    turn: Seat,
    plies: u32,
}

/// A pawn's step, between two indices of the cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    from: usize,
    to: usize,
}

impl Breakthrough {
    /// Plays a move that is known to be legal.
    fn step(&mut self, mv: Move) {
        self.cells[mv.to] = self.cells[mv.from].take();
        self.turn = self.turn.other();
        self.plies += 1;
    }

    /// Plays a random move in a game that is not over.
    fn step_at_random(&mut self, rng: &mut Rng) {
        let mv = *rng.pick(&self.legal_moves()).expect("an unfinished game has a move");
        self.step(mv);
    }

    /// The cells of the rank that `seat` wins by reaching.
    fn far_rank(&self, seat: Seat) -> &[Option<Seat>] {
        match seat {
            Seat::First => &self.cells[SIZE * (SIZE - 1)..],
            Seat::Second => &self.cells[..SIZE],
        }
    }
}

fn letter(cell: Option<Seat>) -> char {
    match cell {
        Some(Seat::First) => 'x',
        Some(Seat::Second) => 'o',
        None => '.',
    }
}

/// A cell's name, such as `a1`.
fn cell_name(cell: usize) -> String {
    let file = char::from(b'a' + (cell % SIZE) as u8);
    let rank = cell / SIZE + 1;
    format!("{file}{rank}")
}

impl Game for Breakthrough {
    const NAME: &'static str = "breakthrough";

    type Rules = ();
    type Move = Move;
    type View = Self;

    fn rules(_: &mut Settings) -> Result<()> {
        Ok(())
    }

    fn bots() -> Vec<Bot<Self>> {
        vec![Bot::new("playouts", 1, |_| Ok(Playouts))]
    }

    fn new((): &()) -> Self {
        let owner = |cell: usize| match cell / SIZE {
            0 | 1 => Some(Seat::First),
            4 | 5 => Some(Seat::Second),
            _ => None,
        };
        Self { cells: std::array::from_fn(owner), turn: Seat::First, plies: 0 }
    }

    /// Three random moves each, which is too few for anyone to have won.
    fn opening((): &(), seed: u64) -> Self {
        let mut game = Self::new(&());
        let mut rng = Rng::new(seed);
        for _ in 0..6 {
            game.step_at_random(&mut rng);
        }
        game
    }

    fn read_position((): &(), text: &str) -> Result<Self> {
        let refusal = || {
            Error::input("this is not a position")
                .help("write 36 of x, o and ., then whose turn it is")
        };

        let mut cells = Vec::new();
        for letter in text.chars() {
            match letter {
                'x' => cells.push(Some(Seat::First)),
                'o' => cells.push(Some(Seat::Second)),
                '.' => cells.push(None),
                ' ' => {}
                _ => return Err(refusal()),
            }
        }

        // The last letter is not a cell, but the side to move.
        let turn = cells.pop().flatten().ok_or_else(refusal)?;
        let cells = cells.try_into().map_err(|_| refusal())?;
        Ok(Self { cells, turn, plies: 0 })
    }

    fn write_position(&self) -> String {
        let cells: String = self.cells.into_iter().map(letter).collect();
        let turn = letter(Some(self.turn));
        format!("{cells} {turn}")
    }

    fn turn(&self) -> Seat {
        self.turn
    }

    fn plies(&self) -> u32 {
        self.plies
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        if self.outcome().is_some() {
            return moves;
        }
        let is_own = |cell: usize| self.cells[cell] == Some(self.turn);
        for from in (0..SIZE * SIZE).filter(|&cell| is_own(cell)) {
            let ahead = if self.turn == Seat::First { from + SIZE } else { from - SIZE };
            let file = from % SIZE;
            if file > 0 && !is_own(ahead - 1) {
                moves.push(Move { from, to: ahead - 1 });
            }
            if file < SIZE - 1 && !is_own(ahead + 1) {
                moves.push(Move { from, to: ahead + 1 });
            }
            if self.cells[ahead].is_none() {
                moves.push(Move { from, to: ahead });
            }
        }
        moves
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        if !self.legal_moves().contains(&mv) {
            return Err(Error::input(format!("{} is illegal", self.write_move(mv))));
        }
        self.step(mv);
        Ok(())
    }

    /// A side's foremost pawn can always step diagonally, so there is no stalemate.
    fn outcome(&self) -> Option<Outcome> {
        for seat in [Seat::First, Seat::Second] {
            if self.far_rank(seat).contains(&Some(seat)) {
                return Some(Outcome::win(seat, "breakthrough"));
            }
            if !self.cells.contains(&Some(seat.other())) {
                return Some(Outcome::win(seat, "no-pawns"));
            }
        }
        None
    }

    fn write_move(&self, mv: Move) -> String {
        cell_name(mv.from) + &cell_name(mv.to)
    }
}

/// Tries each move in turn, plays on at random, and picks the move that won most often. Each move
/// that the bot plays out counts as a node.
#[derive(Clone)]
struct Playouts;

impl Player<Breakthrough> for Playouts {
    fn choose(&mut self, game: &Breakthrough, request: &Request) -> Choice<Move> {
        let budget = request.limits.nodes.unwrap_or(1000);
        let mut rng = Rng::new(request.seed);
        let mut moves = game.legal_moves();
        rng.shuffle(&mut moves);

        // For each move, the playouts won less those lost.
        let mut leads = vec![0; moves.len()];
        let mut on_trial = 0;
        let mut playout = game.clone();
        for _ in 0..budget {
            if playout.plies == game.plies {
                playout.step(moves[on_trial]);
            } else {
                playout.step_at_random(&mut rng);
            }
            if let Some(outcome) = playout.outcome() {
                leads[on_trial] += if outcome.winner == Some(game.turn) { 1 } else { -1 };
                on_trial = (on_trial + 1) % moves.len();
                playout = game.clone();
            }
        }

        let best = (0..moves.len()).max_by_key(|&index| leads[index]);
        Choice::new(moves[best.expect("an unfinished game has a move")], budget)
    }
}
