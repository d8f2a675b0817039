//! The notation that all games share: `POSITION moves MOVE...`, and books of such lines.

use super::{Game, Outcome};
use crate::error::{Error, Result};
use crate::text::span_of;

/// The lines of a book, without comments or blanks.
pub fn book_lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    lines.filter(|line| !line.is_empty())
}

/// The word for a game's usual start, wherever a position is read.
pub const START: &str = "startpos";

/// Sets up `POSITION` or `POSITION moves MOVE...`, where the position may be [`START`].
pub fn set_up<G: Game>(rules: &G::Rules, text: &str) -> Result<G> {
    walk(rules, text, |_, _| {})
}

/// As [`set_up`], but also calls `visit` with each move and the position before it.
pub fn walk<G: Game>(rules: &G::Rules, text: &str, visit: impl FnMut(&G, G::Move)) -> Result<G> {
    let (position, moves) = split_moves(text);
    let mut game = if position.eq_ignore_ascii_case(START) {
        G::new(rules)
    } else {
        G::read_position(rules, position).map_err(|e| e.inside(span_of(position, text)))?
    };
    play_line(&mut game, moves, visit).map_err(|error| error.inside(span_of(moves, text)))?;
    Ok(game)
}

/// The position and the moves of `POSITION moves MOVE...`.
pub fn split_moves(text: &str) -> (&str, &str) {
    let keyword = moves_keyword(text).map_or(text.len()..text.len(), |word| span_of(word, text));
    (text[..keyword.start].trim(), &text[keyword.end..])
}

/// The text that [`set_up`] reads as `position` followed by `moves`.
pub fn with_moves(position: &str, moves: &str) -> String {
    match (moves.trim(), moves_keyword(position)) {
        ("", _) => position.to_owned(),
        (moves, Some(_)) => format!("{position} {moves}"),
        (moves, None) => format!("{position} moves {moves}"),
    }
}

/// The start of `opening`, up to `plies` of its moves.
pub fn cut(opening: &str, plies: u32) -> &str {
    let Some(keyword) = moves_keyword(opening).map(|word| span_of(word, opening)) else {
        return opening;
    };
    let end = match opening[keyword.end..].split_whitespace().nth(plies as usize) {
        None => return opening,
        Some(_) if plies == 0 => keyword.start,
        Some(first_left_out) => span_of(first_left_out, opening).start,
    };
    opening[..end].trim_end()
}

fn moves_keyword(text: &str) -> Option<&str> {
    text.split_whitespace().find(|word| word.eq_ignore_ascii_case("moves"))
}

/// Plays the space-separated moves of `line`.
pub fn play_line<G: Game>(
    game: &mut G,
    line: &str,
    mut visit: impl FnMut(&G, G::Move),
) -> Result<()> {
    line.split_whitespace().try_for_each(|word| {
        play_word(game, word, &mut visit).map_err(|error| error.at(span_of(word, line)))
    })
}

/// Parses the move `word`, calls `visit` with it, and plays it.
pub fn play_word<G: Game>(game: &mut G, word: &str, visit: impl FnOnce(&G, G::Move)) -> Result<()> {
    if let Some(Outcome { termination, .. }) = game.outcome() {
        return Err(Error::input(format!("`{word}` comes after the game ended by {termination}"))
            .help("remove the moves from here on"));
    }
    let mv = game.read_move(word)?;
    visit(game, mv);
    game.play(mv)
}
