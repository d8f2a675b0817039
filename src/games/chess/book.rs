//! Opening books in EPD or PGN, turned into positions with moves in UCI form.

use std::fmt::Write;

use super::{Chess, Rules, Variant};
use crate::error::{Error, Result};
use crate::game::{Game, START};
use crate::games::{epd, pgn};
use crate::text::span_of;

/// Hands each opening to `add`. Errors point into `text`.
pub fn read(rules: &Rules, text: &str, add: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let start = Chess::new(rules);
    let book = Book { rules, text, start };
    if pgn::is_pgn(text) {
        pgn::games(text).enumerate().try_for_each(|(at, record)| {
            let record = record?;
            if at == 0 && record.is_prose() && book.start.read_move(record.moves[0].word).is_err() {
                return Ok(());
            }
            add(&book.read_game(&record)?.text).map_err(|error| error.at(book.last_word(&record)))
        })
    } else {
        epd::each(text, |record| {
            add(&book.read_line(record)?.text)
                .map_err(|error| error.at(span_of(record.opening, text)))
        })
    }
}

/// A book being read. Every word that its methods take is a slice of `text`.
struct Book<'a> {
    rules: &'a Rules,
    text: &'a str,
    start: Chess,
}

/// An opening so far, as a game and in words.
struct Opening {
    game: Chess,
    text: String,
}

impl Book<'_> {
    fn read_line(&self, record: &epd::Record) -> Result<Opening> {
        let mut opening = self.set_up(record.position)?;
        opening.text = record.with_counters(&opening.game).unwrap_or(opening.text);
        record.moves.iter().try_for_each(|word| self.play(&mut opening, word))?;
        Ok(opening)
    }

    fn read_game(&self, record: &pgn::Record) -> Result<Opening> {
        if let Some(name) = record.tag("Variant")? {
            self.check_variant(name).map_err(|error| error.at(span_of(name, self.text)))?;
        }
        let mut opening = match (record.tag("SetUp")?, record.tag("FEN")?) {
            (Some(flag @ "1"), None) => {
                let message = "`SetUp` promises a position, but the game has no `FEN` tag";
                return Err(self.refuse(flag, message.into(), "add the FEN, or remove `SetUp`"));
            }
            (_, Some(fen)) => self.set_up(fen)?,
            (_, None) => Opening { game: self.start.clone(), text: START.into() },
        };
        // A game from a FEN may count from the FEN's move number or from 1, but must keep count.
        let mut offset = None;
        for mv in record.moves.iter().filter(|mv| mv.word != "e.p.") {
            if let Some(number) = mv.number {
                let (number, ours) = (i64::from(number), i64::from(opening.game.move_number));
                let due = ours + *offset.get_or_insert(number - ours);
                if number != due {
                    let message =
                        format!("`{}` is numbered {number}, but move {due} is due", mv.word);
                    let help = "look for a missing move, or end the game before it with `*`";
                    return Err(self.refuse(mv.word, message, help));
                }
            }
            self.play(&mut opening, mv.word)?;
        }
        Ok(opening)
    }

    /// Where to point when a whole game is no opening.
    fn last_word(&self, record: &pgn::Record) -> std::ops::Range<usize> {
        let last = record.moves.last().map(|mv| mv.word).or(record.tag("FEN").ok().flatten());
        last.map_or(record.span(), |word| span_of(word, self.text))
    }

    fn check_variant(&self, name: &str) -> Result<()> {
        let letters = name.chars().filter(|c| c.is_alphanumeric());
        match &*letters.collect::<String>().to_lowercase() {
            "" | "standard" | "normal" | "chess" | "fromposition" => Ok(()),
            "960" | "chess960" | "fischerandom" | "fischerrandom" | "frc" => {
                if self.rules.variant == Variant::Chess960 {
                    return Ok(());
                }
                Err(Error::input("this game is chess 960, but the rules are standard")
                    .help("set `variant = \"960\"` in the rules, or remove the game"))
            }
            _ => Err(Error::input(format!("the variant `{name}` is not standard chess or 960"))
                .help("remove the game")),
        }
    }

    fn set_up(&self, position: &str) -> Result<Opening> {
        let game = if position.eq_ignore_ascii_case(START) {
            self.start.clone()
        } else {
            Chess::read_position(self.rules, position)
                .map_err(|error| error.inside(span_of(position, self.text)))?
        };
        Ok(Opening { game, text: position.trim().to_owned() })
    }

    fn play(&self, Opening { game, text }: &mut Opening, word: &str) -> Result<()> {
        if let Some(outcome) = game.outcome() {
            let message = format!("`{word}` comes after the game ended by {}", outcome.termination);
            return Err(self.refuse(word, message, "an opening must leave moves to play"));
        }
        let keyword = if game.plies() == 0 { " moves" } else { "" };
        let played = game.read_move(word).and_then(|mv| game.play(mv).map(|()| mv));
        let mv = played.map_err(|error| error.at(span_of(word, self.text)))?;
        let _ = write!(text, "{keyword} {mv}");
        Ok(())
    }

    fn refuse(&self, word: &str, message: String, help: &str) -> Error {
        Error::input(message).help(help).at(span_of(word, self.text))
    }
}
