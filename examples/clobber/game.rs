//! Clobber, on a board of five files and six ranks that starts full.
//!
//! A stone moves onto an enemy stone next to it in its rank or file, and captures it. Whoever cannot
//! move loses. Positions and moves are written as Fairy-Stockfish reads them.

use rungs::{Bot, Error, Game, Outcome, Protocol, RecordFormat, Result, Rng, Seat, Settings};

const FILES: usize = 5;
const RANKS: usize = 6;

#[derive(Clone)]
pub struct Clobber {
    /// From a1 along each rank.
    stones: [Option<Seat>; FILES * RANKS],
    turn: Seat,
    plies: u32,
}

impl Game for Clobber {
    const NAME: &'static str = "clobber";
    const SEAT_NAMES: [&'static str; 2] = ["White", "Black"];

    type Rules = ();
    type Move = [usize; 2];
    type View = Self;

    /// This is all that it takes for `cmd = "fairy-stockfish"` to work.
    fn protocols((): &()) -> Vec<Protocol> {
        vec![Protocol::new("uci").with_variant("clobber")]
    }

    fn record_format((): &()) -> Option<RecordFormat> {
        Some(RecordFormat::PgnVariant("clobber"))
    }

    /// A FEN, with `P` for White's stones and `p` for Black's.
    fn write_position(&self) -> String {
        let rank = |stones: &[Option<Seat>]| {
            let letter = |stone: &Option<Seat>| stone.map_or('1', |seat| ['P', 'p'][seat.index()]);
            let text = String::from_iter(stones.iter().map(letter));
            (2..=FILES)
                .rev()
                .fold(text, |text, gap| text.replace(&"1".repeat(gap), &gap.to_string()))
        };
        let ranks = Vec::from_iter(self.stones.chunks(FILES).rev().map(rank));
        format!("{} {} - - 0 1", ranks.join("/"), ["w", "b"][self.turn.index()])
    }

    fn read_position((): &(), fen: &str) -> Result<Self> {
        let read = || {
            let (board, rest) = fen.split_once(' ')?;
            let mut stones = Vec::new();
            for letter in board.rsplit('/').flat_map(str::chars) {
                match letter {
                    'P' => stones.push(Some(Seat::First)),
                    'p' => stones.push(Some(Seat::Second)),
                    gap => stones.extend((0..gap.to_digit(10)?).map(|_| None)),
                }
            }
            let turn = [Seat::First, Seat::Second]["wb".find(rest.chars().next()?)?];
            Some(Self { stones: stones.try_into().ok()?, turn, plies: 0 })
        };
        read().ok_or_else(|| Error::input("this is not a FEN of clobber"))
    }

    /// The two squares, as in `a2a3`.
    fn write_move(&self, mv: [usize; 2]) -> String {
        let name =
            |at: usize| format!("{}{}", char::from(b'a' + (at % FILES) as u8), at / FILES + 1);
        name(mv[0]) + &name(mv[1])
    }

    fn rules(_: &mut Settings) -> Result<()> {
        Ok(())
    }

    /// It has only `random`, which every game has.
    fn bots() -> Vec<Bot<Self>> {
        Vec::new()
    }

    fn new((): &()) -> Self {
        let stones = std::array::from_fn(|at| Some([Seat::Second, Seat::First][at % 2]));
        Self { stones, turn: Seat::First, plies: 0 }
    }

    /// Four random moves.
    fn opening((): &(), seed: u64) -> Self {
        let (mut game, mut rng) = (Self::new(&()), Rng::new(seed));
        while game.plies < 4 {
            let mv = *rng.pick(&game.legal_moves()).expect("the board is almost full");
            game.play(mv).expect("the move is legal");
        }
        game
    }

    fn legal_moves(&self) -> Vec<[usize; 2]> {
        let held_by = |seat| (0..FILES * RANKS).filter(move |&at| self.stones[at] == Some(seat));
        let are_adjacent = |&[a, b]: &[usize; 2]| {
            (a % FILES).abs_diff(b % FILES) + (a / FILES).abs_diff(b / FILES) == 1
        };
        let captures = |from| held_by(self.turn.other()).map(move |to| [from, to]);
        held_by(self.turn).flat_map(captures).filter(are_adjacent).collect()
    }

    fn play(&mut self, mv @ [from, to]: [usize; 2]) -> Result<()> {
        if !self.legal_moves().contains(&mv) {
            return Err(Error::input(format!("{} captures nothing", self.write_move(mv))));
        }
        self.stones[to] = self.stones[from].take();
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
