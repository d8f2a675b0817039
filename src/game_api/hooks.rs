//! What the harness knows of a built-in game beyond [`Game`]: details that matter to engines,
//! adjudication, opening books and the report's boards.

use super::notation::{AddOpening, cut};
use super::{Choice, Count, Game, Opinion, Picture, Request, Seat, Settlement};
use crate::error::Result;

/// The extra knowledge of a built-in game. Moves are text, as [`Game::write_move`] writes them.
///
/// Each default is the answer for a game from outside the crate, which cannot implement this trait.
pub trait Hooks {
    /// The plies since the last move that restarts the count towards a draw, such as a capture.
    fn halfmove_clock(&self) -> Option<u32> {
        None
    }

    /// The plies since the usual start, if the position tells them, as a FEN's move number does.
    fn plies_since_start(&self) -> Option<u32> {
        None
    }

    /// Whether the material alone shows that the side to move is winning, against an opponent with
    /// nothing left to fight with.
    fn is_won_ending(&self) -> bool {
        false
    }

    /// The move that a person would play in place of `mv`, if a search cannot tell the two apart: a
    /// promotion to a queen for one to a rook or a bishop.
    fn more_natural(&self, _mv: &str) -> Option<String> {
        None
    }

    /// Whether `mv` draws at once by stalemate.
    fn stalemates(&self, _mv: &str) -> bool {
        false
    }

    /// The built-in bot's move in an elementary mate, which it plays better than engines do on a
    /// small budget. `None` in any other position.
    fn elementary_mate(&self, _request: &Request) -> Option<Choice<String>> {
        None
    }

    /// False if no sequence of legal moves could win for `seat`. Its opponent then cannot lose on
    /// time.
    fn can_win(&self, _seat: Seat) -> bool {
        true
    }

    /// The moves that an engine would think legal, and that the choices under `[rules]` forbid.
    fn banned_moves(&self) -> Vec<String> {
        Vec::new()
    }

    /// Whether the rules make the illegal move `mv` a plain loss, and no fault of the program.
    fn is_foul(&self, mv: &str) -> bool {
        self.banned_moves().iter().any(|banned| banned == mv)
    }

    /// Whether rules that engines commonly follow have drawn this game, which goes on under ours.
    fn is_drawn_for_some_engines(&self) -> bool {
        false
    }

    /// In a game that has ended by counting points, what comes of the two seats' `opinions` on the
    /// dead stones. The game's own outcome takes every stone for alive.
    fn settle(&self, _opinions: &[Opinion; 2]) -> Option<Settlement> {
        None
    }

    /// In a game that has ended by counting points, the count without these `dead_stones`.
    fn count(&self, _dead_stones: &[String]) -> Option<Count> {
        None
    }

    /// Whether the rules themselves let the game go on from its ending, by [`Hooks::play_on`].
    fn may_resume(&self) -> bool {
        false
    }

    /// The position's key in a Polyglot book, if the game has such books.
    fn polyglot_key(&self) -> Option<u64> {
        None
    }

    /// The move that a Polyglot book stores as `bits`, unless it is illegal or repeats a position.
    fn polyglot_move(&self, _bits: u16) -> Option<String> {
        None
    }

    /// The logarithm of the prior of each of `moves`, give or take a constant, if the game has a
    /// prior. An illegal move has a prior of 0.
    fn log_priors(&self, _moves: &[&str]) -> Option<Vec<f64>> {
        None
    }

    /// The board for the HTML report to draw. Without one, the report shows [`Game::diagram`].
    fn picture(&self) -> Option<Picture> {
        None
    }

    /// Whether the side to move is in check. The [`Hooks::picture`] must then be of a FEN.
    fn is_in_check(&self) -> bool {
        false
    }

    /// A line to show under the board, with what the picture leaves out, such as the komi.
    fn caption(&self) -> String {
        String::new()
    }

    /// Lets a game go on after an ending that a GUI need not enforce, such as a repetition.
    fn play_on(&mut self) {}

    /// As [`Game::read_book`], with each opening cut to `plies` moves after its position.
    fn read_book_to(rules: &Self::Rules, text: &str, plies: u32, add: AddOpening) -> Result<()>
    where
        Self: Game,
    {
        read_book_and_cut::<Self>(rules, text, plies, add)
    }
}

/// The hooks of a game that has none of its own.
pub struct NoHooks;

impl Hooks for NoHooks {}

/// The way to the [`Hooks`] of `G` for generic code, which knows only that `G` is a [`Game`].
#[derive(Clone)]
pub struct HookTable<G: Game> {
    /// Gives all the hooks that only read a position.
    pub queries: fn(&G) -> &dyn Hooks,
    pub play_on: fn(&mut G),
    pub read_book_to: fn(&G::Rules, &str, u32, AddOpening) -> Result<()>,
}

impl<G: Game + Hooks> HookTable<G> {
    /// The hooks that `G` implements.
    pub fn built_in() -> Self {
        Self { queries: |game| game, play_on: G::play_on, read_book_to: G::read_book_to }
    }
}

impl<G: Game> Default for HookTable<G> {
    /// The defaults of [`Hooks`].
    fn default() -> Self {
        Self { queries: |_| &NoHooks, play_on: |_| {}, read_book_to: read_book_and_cut::<G> }
    }
}

/// Reads each opening in full, and then cuts it to `plies` moves.
fn read_book_and_cut<G: Game>(
    rules: &G::Rules,
    text: &str,
    plies: u32,
    add: AddOpening,
) -> Result<()> {
    G::read_book(rules, text, &mut |opening| add(cut(opening, plies)))
}
