//! Reads chess and xiangqi opening books in EPD or PGN. Each opening becomes `POSITION` or
//! `POSITION moves MOVE...`.

use std::ops::Range;

use super::{epd, pgn};
use crate::error::{Error, Result};
use crate::game_api::{AddOpening, Game, START, Seat, play_word};
use crate::text::span_of;
use crate::text::title::is_title;

/// Hands each opening to `add`, cut to `plies` moves. The moves after those are not read. Errors
/// point into `text`.
///
/// `check_variant` gets the value of a game's `Variant` tag, in lower case and without spaces or
/// punctuation. It returns an error if the rules cannot play that variant.
pub fn read<G: Game>(
    rules: &G::Rules,
    text: &str,
    plies: u32,
    check_variant: impl Fn(&str) -> Result<()>,
    add: AddOpening,
) -> Result<()> {
    let reader = BookReader { rules, text, plies: plies as usize, start: G::new(rules) };
    if pgn::is_pgn(text) { reader.read_pgn(check_variant, add) } else { reader.read_epd(add) }
}

/// A `FEN` tag without the `;` that it keeps if it was copied from a line of EPD.
fn without_semicolon(fen: &str) -> &str {
    fen.trim_end_matches(|c: char| c == ';' || c.is_whitespace())
}

/// A book being read. Every word that its methods take is a slice of `text`.
struct BookReader<'a, G: Game> {
    rules: &'a G::Rules,
    text: &'a str,
    /// The most moves that are read of each opening.
    plies: usize,
    /// The game at its usual start.
    start: G,
}

/// The part of an opening read so far: the game after its moves, and its text.
struct Opening<G> {
    game: G,
    text: String,
}

impl<G: Game> BookReader<'_, G> {
    /// Reads a book that has one opening a line.
    fn read_epd(&self, add: AddOpening) -> Result<()> {
        for line in self.text.lines() {
            let record = epd::read(line).map_err(|error| error.inside(span_of(line, self.text)))?;
            let Some(record) = record else {
                continue;
            };
            let place = span_of(record.opening, self.text);
            if record.is_bare_position() {
                // Most lines are a bare position. `add` checks it, so it need not be read here too.
                add(record.position).map_err(|error| error.inside(place))?;
            } else {
                let opening = self.read_line(&record)?;
                add(&opening.text).map_err(|error| error.at(place))?;
            }
        }
        Ok(())
    }

    /// Reads a book in which each game is an opening.
    fn read_pgn(&self, check_variant: impl Fn(&str) -> Result<()>, add: AddOpening) -> Result<()> {
        for (index, record) in pgn::games(self.text).enumerate() {
            let mut record = record?;
            if index > 0 && self.is_prose(&record) {
                continue;
            }
            if let Some(name) = record.tag("Variant")? {
                let plain_name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
                check_variant(&plain_name).map_err(|error| error.at(span_of(name, self.text)))?;
            }

            // Some programs write `e.p.` as a word of its own after an en passant capture.
            record.moves.retain(|mv| mv.word != "e.p.");
            record.moves.truncate(self.plies);
            let opening = self.read_game(&record)?;
            add(&opening.text).map_err(|error| error.at(self.error_span(&record)))?;
        }
        Ok(())
    }

    /// The opening of one line of EPD.
    fn read_line(&self, record: &epd::Record) -> Result<Opening<G>> {
        let mut opening = self.set_up(record.position)?;
        if record.has_counters() {
            opening.text = record.replace_counters(&opening.game.write_position());
        }
        for word in record.moves.iter().take(self.plies) {
            self.play(&mut opening, word)?;
        }
        Ok(opening)
    }

    /// Whether `record` is text after a game, such as the address that XQWizard adds to each file.
    fn is_prose(&self, record: &pgn::Record) -> bool {
        record.is_stray_text()
            && self.text[record.span()].lines().next().is_some_and(is_title)
            && record.moves.iter().all(|mv| self.start.read_move(mv.word).is_err())
    }

    /// The opening of one game of PGN.
    fn read_game(&self, record: &pgn::Record) -> Result<Opening<G>> {
        let mut opening = self.set_up(self.start_of(record)?)?;

        // The first move number may be anything, as after a FEN, but the later ones must follow
        // from it.
        let mut expected_number: Option<u64> = None;
        for mv in &record.moves {
            if let Some(number) = mv.number.map(u64::from) {
                let expected = *expected_number.get_or_insert(number);
                if number != expected {
                    let word = mv.word;
                    let message =
                        format!("`{word}` is numbered {number}, but move {expected} was expected");
                    let help = "look for a missing move, or end the previous game with `*`";
                    return Err(self.error_at(word, &message, help));
                }
            }

            self.play(&mut opening, mv.word)?;
            if let Some(expected) = &mut expected_number
                && opening.game.turn() == Seat::First
            {
                *expected += 1;
            }
        }
        Ok(opening)
    }

    /// The position that a game of PGN starts from: that of its `FEN` tag, or else the usual one.
    fn start_of<'r>(&self, record: &pgn::Record<'r>) -> Result<&'r str> {
        let set_up = record.tag("SetUp")?;
        if let Some(fen) = record.tag("FEN")? {
            return Ok(without_semicolon(fen));
        }
        if let Some(flag @ "1") = set_up {
            let message = "the game has a `SetUp` tag of 1, but has no `FEN` tag";
            return Err(self.error_at(flag, message, "add the FEN, or remove `SetUp`"));
        }
        Ok(START)
    }

    /// Where an error points if the whole game is refused as an opening: at its last move, or else
    /// at its FEN.
    fn error_span(&self, record: &pgn::Record) -> Range<usize> {
        if let Some(last) = record.moves.last() {
            span_of(last.word, self.text)
        } else if let Ok(Some(fen)) = record.tag("FEN") {
            span_of(fen, self.text)
        } else {
            record.span()
        }
    }

    /// The opening at `position`, with no moves yet.
    fn set_up(&self, position: &str) -> Result<Opening<G>> {
        let game = if position.eq_ignore_ascii_case(START) {
            self.start.clone()
        } else {
            G::read_position(self.rules, position)
                .map_err(|error| error.inside(span_of(position, self.text)))?
        };
        Ok(Opening { game, text: position.trim().to_owned() })
    }

    /// Plays the move `word`, and appends it to the opening's text as the game writes it.
    fn play(&self, opening: &mut Opening<G>, word: &str) -> Result<()> {
        let Opening { game, text } = opening;
        text.push_str(if game.plies() == 0 { " moves " } else { " " });

        let was_over = game.outcome().is_some();
        let Err(mut error) = play_word(game, word, |game, mv| text.push_str(&game.write_move(mv)))
        else {
            return Ok(());
        };
        if was_over {
            error = error
                .help("remove the moves from here on, or cut every opening short with `plies`");
        }
        Err(error.at(span_of(word, self.text)))
    }

    fn error_at(&self, word: &str, message: &str, help: &str) -> Error {
        Error::input(message).help(help).at(span_of(word, self.text))
    }
}
