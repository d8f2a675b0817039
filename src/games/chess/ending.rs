//! The endings that the material alone shows to be won, for `finish`.

use cozy_chess::{Board, Color, Piece};

use super::{Chess, bots};
use crate::game_api::{Choice, Limits, Request};

/// The value of each of [`Piece::ALL`], in pawns.
const VALUES: [u32; Piece::NUM] = [1, 3, 3, 5, 9, 0];

/// A side with no more than this, in pawns, has nothing left to fight with.
const HELPLESS_MATERIAL: u32 = 3;

/// The lead over a helpless side that wins, in pawns: a rook.
const WINNING_LEAD: u32 = 5;

/// More nodes than this make an elementary mate no shorter.
const MAX_MATING_NODES: u64 = 100_000;

fn material(board: &Board, side: Color) -> u32 {
    let value = |piece: Piece| VALUES[piece as usize] * board.colored_pieces(side, piece).len();
    Piece::ALL.into_iter().map(value).sum()
}

/// Whether the side to move faces a bare king, or leads by a rook against a few pawns or a piece.
pub fn is_won(board: &Board) -> bool {
    let side = board.side_to_move();
    let own = material(board, side);
    match material(board, !side) {
        0 => own > 0,
        theirs => theirs <= HELPLESS_MATERIAL && own >= theirs + WINNING_LEAD,
    }
}

/// The built-in bot's move, if the side to move has a queen or a rook against a bare king.
///
/// The bot's evaluation drives the king into a corner, so it mates on a thousand nodes. Stockfish's
/// network does not, and often fails to mate with a rook on ten times as many.
pub fn elementary_mate(game: &Chess, request: &Request) -> Option<Choice<String>> {
    let board = &game.board;
    let side = board.side_to_move();
    let heavy_pieces = board.pieces(Piece::Queen) | board.pieces(Piece::Rook);
    if material(board, !side) > 0 || heavy_pieces.is_empty() {
        return None;
    }
    let limits = Limits::nodes(request.limits.nodes?.min(MAX_MATING_NODES));
    let mut bot = bots::all().first()?.player().ok()?;
    Some(bot.choose(game, &Request { limits, ..*request }).map(|mv| mv.to_string()))
}
