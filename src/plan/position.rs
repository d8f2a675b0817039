//! A question about one position, from flags.

use std::path::Path;

use super::players::Field;
use super::section::Section;
use crate::arena::{Catalog, Query, Snapshot};
use crate::error::Result;
use crate::game::with_moves;

pub struct Question<'a> {
    pub game: &'a str,
    /// `KEY=VALUE` words.
    pub rules: &'a [String],
    pub start: &'a str,
    pub moves: &'a str,
    pub perft: Option<u32>,
    /// `KEY=VALUE` words that describe a player to ask for its move, if there are any.
    pub player: &'a [String],
    pub seed: u64,
}

pub fn inspect(catalog: &Catalog, question: &Question) -> Result<Snapshot> {
    let game = catalog.name_of(question.game)?;
    let mut field = read_words("--rules", question.rules, |rules| {
        Field::refereed(catalog, game, rules, Path::new(""))
    })?;
    let asks_player = !question.player.is_empty();
    if asks_player {
        read_words("the bot's flags", question.player, |player| {
            field.enter(player, &Section::default(), &[])
        })?;
    }
    let query =
        Query { perft: question.perft, move_with_seed: asks_player.then_some(question.seed) };
    let position = with_moves(question.start, question.moves);
    field.arena.inspect(&position, &query).map_err(|error| error.within("the position", &position))
}

fn read_words<T>(
    flag: &str,
    words: &[String],
    read: impl FnOnce(&Section) -> Result<T>,
) -> Result<T> {
    let text = words.join("\n");
    Section::from_words(&text).and_then(|section| read(&section)).map_err(|e| e.within(flag, &text))
}
