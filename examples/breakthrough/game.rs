//! Breakthrough on six by six, and a bot that plays random games to their end.
//!
//! A pawn steps one rank forward, straight or diagonally, and captures only diagonally. Reaching
//! the far rank wins, and so does leaving the opponent without a pawn.

use rungs::{Bot, Choice, Error, Game, Outcome, Player, Request, Result, Rng, Seat, Settings};

const SIZE: usize = 6;

#[derive(Clone)]
pub struct Breakthrough {
    /// Rank by rank, from the first seat's side.
    cells: [Option<Seat>; SIZE * SIZE],
    turn: Seat,
    plies: u32,
}

impl Breakthrough {
    fn step(&mut self, (from, to): (usize, usize)) {
        self.cells[to] = self.cells[from].take();
        (self.turn, self.plies) = (self.turn.other(), self.plies + 1);
    }
}

impl Game for Breakthrough {
    const NAME: &'static str = "breakthrough";

    type Rules = ();
    type Move = (usize, usize);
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
        let (mut game, mut rng) = (Self::new(&()), Rng::new(seed));
        for _ in 0..6 {
            game.step(*rng.pick(&game.legal_moves()).expect("the game has just begun"));
        }
        game
    }

    fn read_position((): &(), text: &str) -> Result<Self> {
        let owner = |letter| match letter {
            'x' => Some(Some(Seat::First)),
            'o' => Some(Some(Seat::Second)),
            '.' => Some(None),
            _ => None,
        };
        let read = || {
            let mut cells: Vec<_> =
                text.chars().filter(|&c| c != ' ').map(owner).collect::<Option<_>>()?;
            let turn = cells.pop()??;
            Some(Self { cells: cells.try_into().ok()?, turn, plies: 0 })
        };
        read().ok_or_else(|| {
            Error::input("this is not a position")
                .help("write 36 of x, o and ., then whose turn it is")
        })
    }

    fn write_position(&self) -> String {
        let letter = |cell: &Option<Seat>| cell.map_or('.', |seat| ['x', 'o'][seat.index()]);
        format!(
            "{} {}",
            self.cells.iter().map(letter).collect::<String>(),
            letter(&Some(self.turn))
        )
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

    fn legal_moves(&self) -> Vec<Self::Move> {
        let mut moves = Vec::new();
        if self.outcome().is_some() {
            return moves;
        }
        for from in (0..SIZE * SIZE).filter(|&cell| self.cells[cell] == Some(self.turn)) {
            let ahead = if self.turn == Seat::First { from + SIZE } else { from - SIZE };
            let left = (ahead % SIZE > 0).then(|| ahead - 1);
            let right = (ahead % SIZE < SIZE - 1).then(|| ahead + 1);
            let diagonals =
                left.into_iter().chain(right).filter(|&to| self.cells[to] != Some(self.turn));
            let straight = self.cells[ahead].is_none().then_some(ahead);
            moves.extend(diagonals.chain(straight).map(|to| (from, to)));
        }
        moves
    }

    fn play(&mut self, mv: Self::Move) -> Result<()> {
        if !self.legal_moves().contains(&mv) {
            return Err(Error::input(format!("{} is illegal", self.write_move(mv))));
        }
        self.step(mv);
        Ok(())
    }

    /// A side's foremost pawn can always step diagonally, so there is no stalemate.
    fn outcome(&self) -> Option<Outcome> {
        let goals =
            [(Seat::First, &self.cells[SIZE * (SIZE - 1)..]), (Seat::Second, &self.cells[..SIZE])];
        goals.into_iter().find_map(|(seat, goal)| {
            let through = goal.contains(&Some(seat)).then_some("breakthrough");
            let alone = (!self.cells.contains(&Some(seat.other()))).then_some("no-pawns");
            through.or(alone).map(|how| Outcome::win(seat, how))
        })
    }

    fn write_move(&self, (from, to): Self::Move) -> String {
        [from, to]
            .map(|cell| format!("{}{}", char::from(b'a' + (cell % SIZE) as u8), cell / SIZE + 1))
            .concat()
    }
}

/// Tries each move in turn, plays on at random, and picks the move that won most often.
#[derive(Clone)]
struct Playouts;

impl Player<Breakthrough> for Playouts {
    fn choose(&mut self, game: &Breakthrough, request: &Request) -> Choice<(usize, usize)> {
        let (budget, mut rng) = (request.limits.nodes.unwrap_or(1000), Rng::new(request.seed));
        let mut moves = game.legal_moves();
        rng.shuffle(&mut moves);
        let mut leads = vec![0; moves.len()];
        let (mut line, mut tried) = (game.clone(), 0);
        for _ in 0..budget {
            let next = if line.plies == game.plies {
                Some(moves[tried])
            } else {
                rng.pick(&line.legal_moves()).copied()
            };
            line.step(next.expect("an unfinished game has a move"));
            if let Some(outcome) = line.outcome() {
                leads[tried] += if outcome.winner == Some(game.turn) { 1 } else { -1 };
                (line, tried) = (game.clone(), (tried + 1) % moves.len());
            }
        }
        let best = leads.iter().zip(moves).max_by_key(|(lead, _)| **lead);
        Choice::new(best.expect("an unfinished game has a move").1, budget)
    }
}
