//! Reads chess and xiangqi opening books in EPD or PGN. Each opening becomes `POSITION` or
//! `POSITION moves MOVE...`.

use std::ops::Range;

use super::{epd, pgn};
use crate::error::{Error, Result};
use crate::game_api::{Game, START, Seat, play_word};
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
    add: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    let book = Book { rules, text, plies: plies as usize, start: G::new(rules) };
    if !pgn::is_pgn(text) {
        return epd::for_each_record(text, |record| {
            let place = span_of(record.opening, text);
            // Most lines are a bare position, which need not be read twice.
            if record.moves.is_empty() && record.counters == [None; 2] {
                return add(record.position).map_err(|error| error.inside(place));
            }
            add(&book.read_line(record)?.text).map_err(|error| error.at(place))
        });
    }
    pgn::games(text).enumerate().try_for_each(|(index, record)| {
        let mut record = record?;
        if index > 0 && book.is_prose(&record) {
            return Ok(());
        }
        record.moves.retain(|mv| mv.word != "e.p.");
        record.moves.truncate(book.plies);
        if let Some(name) = record.tag("Variant")? {
            let plain = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            check_variant(&plain).map_err(|error| error.at(span_of(name, text)))?;
        }
        add(&book.read_game(&record)?.text).map_err(|error| error.at(book.error_span(&record)))
    })
}

/// A `FEN` tag without the `;` that it keeps if it was copied from a line of EPD.
fn without_semicolon(fen: &str) -> &str {
    fen.trim_end_matches(|c: char| c == ';' || c.is_whitespace())
}

/// A book being read. Every word that its methods take is a slice of `text`.
struct Book<'a, G: Game> {
    rules: &'a G::Rules,
    text: &'a str,
    plies: usize,
    start: G,
}

/// The part of an opening read so far: the game after its moves, and its text.
struct Opening<G> {
    game: G,
    text: String,
}

impl<G: Game> Book<'_, G> {
    fn read_line(&self, record: &epd::Record) -> Result<Opening<G>> {
        let mut opening = self.set_up(record.position)?;
        opening.text = record.with_counters(&opening.game).unwrap_or(opening.text);
        record.moves.iter().take(self.plies).try_for_each(|word| self.play(&mut opening, word))?;
        Ok(opening)
    }

    /// Whether this is text after a game, such as the address that XQWizard adds to each file.
    fn is_prose(&self, record: &pgn::Record) -> bool {
        record.is_stray_text()
            && self.text[record.span()].lines().next().is_some_and(is_title)
            && record.moves.iter().all(|mv| self.start.read_move(mv.word).is_err())
    }

    fn read_game(&self, record: &pgn::Record) -> Result<Opening<G>> {
        let mut opening = match (record.tag("SetUp")?, record.tag("FEN")?) {
            (Some(flag @ "1"), None) => {
                let message = "the game has a `SetUp` tag of 1, but has no `FEN` tag";
                return Err(self.error_at(flag, message.into(), "add the FEN, or remove `SetUp`"));
            }
            (_, fen) => self.set_up(fen.map_or(START, without_semicolon))?,
        };
        // The first move number may be anything, as after a FEN, but the later ones must follow
        // from it.
        let mut expected: Option<u64> = None;
        for mv in &record.moves {
            if let Some(number) = mv.number.map(u64::from)
                && let expected = *expected.get_or_insert(number)
                && number != expected
            {
                let message =
                    format!("`{}` is numbered {number}, but move {expected} was expected", mv.word);
                let help = "look for a missing move, or end the previous game with `*`";
                return Err(self.error_at(mv.word, message, help));
            }
            self.play(&mut opening, mv.word)?;
            expected =
                expected.map(|expected| expected + u64::from(opening.game.turn() == Seat::First));
        }
        Ok(opening)
    }

    /// Where an error points if the whole game is refused as an opening: at its last move, or else
    /// at its FEN.
    fn error_span(&self, record: &pgn::Record) -> Range<usize> {
        let last = record.moves.last().map(|mv| mv.word).or(record.tag("FEN").ok().flatten());
        last.map_or(record.span(), |word| span_of(word, self.text))
    }

    fn set_up(&self, position: &str) -> Result<Opening<G>> {
        let game = if position.eq_ignore_ascii_case(START) {
            self.start.clone()
        } else {
            G::read_position(self.rules, position)
                .map_err(|error| error.inside(span_of(position, self.text)))?
        };
        Ok(Opening { game, text: position.trim().to_owned() })
    }

    fn play(&self, Opening { game, text }: &mut Opening<G>, word: &str) -> Result<()> {
        text.push_str(if game.plies() == 0 { " moves " } else { " " });
        let is_over = game.outcome().is_some();
        play_word(game, word, |game, mv| text.push_str(&game.write_move(mv))).map_err(|error| {
            let help = "remove the moves from here on, or cut every opening short with `plies`";
            (if is_over { error.help(help) } else { error }).at(span_of(word, self.text))
        })
    }

    fn error_at(&self, word: &str, message: String, help: &str) -> Error {
        Error::input(message).help(help).at(span_of(word, self.text))
    }
}
