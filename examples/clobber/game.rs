//! Clobber, on a board of five files and six ranks that starts full.
//!
//! A stone moves onto an enemy stone next to it in its rank or file, and captures it. Whoever cannot
//! move loses. Positions and moves are written as Fairy-Stockfish reads them.

use rungs::{Bot, Error, Game, Outcome, Protocol, RecordFormat, Result, Rng, Seat, Settings};

const FILES: usize = 5;
const RANKS: usize = 6;

/// A game in progress.
#[derive(Clone)]
pub struct Clobber {
    /// The owner of the stone on each square, from a1 along each rank.
    stones: [Option<Seat>; FILES * RANKS],
    turn: Seat,
    plies: u32,
}

/// A capture, between two indices of the squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    from: usize,
    to: usize,
}

impl Clobber {
    /// The squares that hold a stone of `seat`.
    fn squares_of(&self, seat: Seat) -> impl Iterator<Item = usize> {
        (0..FILES * RANKS).filter(move |&square| self.stones[square] == Some(seat))
    }
}

fn are_adjacent(one: usize, other: usize) -> bool {
    let files_apart = (one % FILES).abs_diff(other % FILES);
    let ranks_apart = (one / FILES).abs_diff(other / FILES);
    files_apart + ranks_apart == 1
}

/// A square's name, such as `a1`.
fn square_name(square: usize) -> String {
    let file = char::from(b'a' + (square % FILES) as u8);
    let rank = square / FILES + 1;
    format!("{file}{rank}")
}

/// One rank of a FEN: a letter for each stone, and a digit for each run of empty squares.
fn write_rank(stones: &[Option<Seat>]) -> String {
    let mut text = String::new();
    for run in stones.chunk_by(|left, right| left == right) {
        match run[0] {
            Some(Seat::First) => text.push_str(&"P".repeat(run.len())),
            Some(Seat::Second) => text.push_str(&"p".repeat(run.len())),
            None => text.push_str(&run.len().to_string()),
        }
    }
    text
}

fn parse_fen(fen: &str) -> Option<Clobber> {
    let (board, rest) = fen.split_once(' ')?;
    let mut stones = Vec::new();
    for letter in board.rsplit('/').flat_map(str::chars) {
        match letter {
            'P' => stones.push(Some(Seat::First)),
            'p' => stones.push(Some(Seat::Second)),
            digit => {
                let gap = digit.to_digit(10)? as usize;
                stones.resize(stones.len() + gap, None);
            }
        }
    }
    let turn = match rest.chars().next()? {
        'w' => Seat::First,
        'b' => Seat::Second,
        _ => return None,
    };
    Some(Clobber { stones: stones.try_into().ok()?, turn, plies: 0 })
}

impl Game for Clobber {
    const NAME: &'static str = "clobber";
    const SEAT_NAMES: [&'static str; 2] = ["White", "Black"];

    type Rules = ();
    type Move = Move;
    type View = Self;

    /// Naming the protocol is all that it takes for `cmd = "fairy-stockfish"` to work.
    fn protocols((): &()) -> Vec<Protocol> {
        vec![Protocol::new("uci").with_variant("clobber")]
    }

    fn record_format((): &()) -> Option<RecordFormat> {
        Some(RecordFormat::PgnVariant("clobber"))
    }

    /// A FEN, with `P` for White's stones and `p` for Black's.
    fn write_position(&self) -> String {
        let ranks: Vec<String> = self.stones.chunks(FILES).rev().map(write_rank).collect();
        let turn = if self.turn == Seat::First { 'w' } else { 'b' };
        format!("{} {turn} - - 0 1", ranks.join("/"))
    }

    fn read_position((): &(), fen: &str) -> Result<Self> {
        parse_fen(fen).ok_or_else(|| Error::input("this is not a FEN of clobber"))
    }

    /// The two squares, as in `a2a3`.
    fn write_move(&self, mv: Move) -> String {
        square_name(mv.from) + &square_name(mv.to)
    }

    fn rules(_: &mut Settings) -> Result<()> {
        Ok(())
    }

    /// Clobber's only bot is `random`, which every game has.
    fn bots() -> Vec<Bot<Self>> {
        Vec::new()
    }

    fn new((): &()) -> Self {
        // A rank has an odd number of squares, so alternating along the ranks gives a chequerboard.
        let owner =
            |square: usize| if square.is_multiple_of(2) { Seat::Second } else { Seat::First };
        let stones = std::array::from_fn(|square| Some(owner(square)));
        Self { stones, turn: Seat::First, plies: 0 }
    }

    /// Four random moves.
    fn opening((): &(), seed: u64) -> Self {
        let mut game = Self::new(&());
        let mut rng = Rng::new(seed);
        while game.plies < 4 {
            let mv = *rng.pick(&game.legal_moves()).expect("the board is almost full");
            game.play(mv).expect("the move is legal");
        }
        game
    }

    fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for from in self.squares_of(self.turn) {
            for to in self.squares_of(self.turn.other()) {
                if are_adjacent(from, to) {
                    moves.push(Move { from, to });
                }
            }
        }
        moves
    }

    fn play(&mut self, mv: Move) -> Result<()> {
        if !self.legal_moves().contains(&mv) {
            return Err(Error::input(format!("{} captures nothing", self.write_move(mv))));
        }
        self.stones[mv.to] = self.stones[mv.from].take();
        self.turn = self.turn.other();
        self.plies += 1;
        Ok(())
    }

    fn outcome(&self) -> Option<Outcome> {
        self.legal_moves().is_empty().then(|| Outcome::win(self.turn.other(), "no-moves"))
    }

    fn view(&self, _: Seat) -> &Self {
        self
    }

    fn plies(&self) -> u32 {
        self.plies
    }

    fn turn(&self) -> Seat {
        self.turn
    }
}
