//! People's names and words, as the page accepts them.

use super::store::sample_games;
use crate::error::{Error, Result};
use crate::rate;
use crate::text::composed;

/// The most characters of a person's name.
const MAX_NAME_LENGTH: usize = 60;

/// `typed` as one line in Unicode's form NFC, with single spaces and nothing that cannot be seen.
pub fn tidied(typed: &str) -> String {
    let visible = typed.replace(|letter: char| is_invisible(letter) && !letter.is_whitespace(), "");
    composed(&visible.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// Whether a character is a control, has no width, or changes the direction of the text around it.
/// The two joiners are let through, since Persian and emoji need them.
fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(
            letter,
            '\u{ad}'
                | '\u{61c}'
                | '\u{115f}'..='\u{1160}'
                | '\u{200b}'
                | '\u{200e}'..='\u{200f}'
                | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}'
                | '\u{3164}'
                | '\u{feff}'
                | '\u{ffa0}'
        )
}

/// Whether people would take two names for the same.
pub fn is_same_name(one: &str, other: &str) -> bool {
    tidied(one).to_lowercase() == tidied(other).to_lowercase()
}

/// The name as it is stored. Refused unless `rungs rate` would read it as one person's.
pub fn checked_name(typed: &str, levels: &[String]) -> Result<String> {
    let name = tidied(typed);
    if !name.contains(char::is_alphanumeric) || name.chars().count() > MAX_NAME_LENGTH {
        return Err(Error::input(format!(
            "give a name of up to {MAX_NAME_LENGTH} characters, with a letter or a digit in it"
        )));
    }
    // Such a row would begin as a comment, a tag of PGN or a game of SGF does.
    if name.starts_with(['?', '#', '[', '(']) {
        return Err(Error::input("a name cannot start with ?, #, [ or ("));
    }
    if levels.iter().any(|level| is_same_name(level, &name)) {
        return Err(Error::input("that is a level's name, so choose another"));
    }
    if !is_rated(&name) {
        return Err(Error::input(
            "the ratings would take that for a guest or for no name, so choose another",
        ));
    }
    Ok(name)
}

/// Whether the reader of `rungs rate` finds a loss, a draw and a win under this very name.
fn is_rated(name: &str) -> bool {
    let level = "the level";
    let log = rate::read_text(sample_games(name, level), &[level.to_owned()]);
    log.is_ok_and(|log| {
        let person = log.players.find(name);
        let own_games = log.games().filter(|game| Some(game.players[0]) == person);
        own_games.map(|game| game.half_points).eq([0, 1, 2].map(Some))
    })
}
