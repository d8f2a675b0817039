//! Sets up a game from the text `POSITION moves MOVE...`.

use super::notation::{START, split_moves};
use super::{Game, HookTable, Outcome};
use crate::error::{Error, Result};
use crate::text::span_of;

/// Sets up `POSITION` or `POSITION moves MOVE...`, where the position may be [`START`].
pub fn set_up<G: Game>(rules: &G::Rules, text: &str) -> Result<G> {
    walk(rules, &HookTable::default(), text, |_, _| {})
}

/// As [`set_up`], but also calls `visit` with each move and the position before it. The moves may
/// go on past an ending that `hooks` can resume from.
pub fn walk<G: Game>(
    rules: &G::Rules,
    hooks: &HookTable<G>,
    text: &str,
    mut visit: impl FnMut(&G, G::Move),
) -> Result<G> {
    let (position, moves) = split_moves(text);
    let mut game = if position.eq_ignore_ascii_case(START) {
        G::new(rules)
    } else {
        G::read_position(rules, position).map_err(|error| error.inside(span_of(position, text)))?
    };

    for word in moves.split_whitespace() {
        if (hooks.queries)(&game).may_resume() {
            (hooks.play_on)(&mut game);
        }
        play_word(&mut game, word, &mut visit).map_err(|error| error.at(span_of(word, text)))?;
    }
    Ok(game)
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
