//! A PGN reader that knows no game's rules. It reads the tags, and the main line's moves as text.
//!
//! The reader makes one pass. Everything that it returns is a slice of the text, so `span_of` gives
//! its location. Errors point into the text.

mod record;
mod tag;
mod token;

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use self::record::Move;
pub use self::record::Record;
use self::tag::{split_tag, starts_with_tag};
use self::token::{RESULTS, Token};
use crate::error::Result;

/// No real game has this many tags. The limit keeps the linear search for a tag cheap.
const MAX_TAGS: usize = 256;

/// Whether any of the first 1,000 lines starts with a tag.
pub fn has_tags(text: &str) -> bool {
    text.lines().take(1000).any(starts_with_tag)
}

/// Whether a text has tags, or starts as PGN does: with a tag, a comment or a move number.
pub fn is_pgn(text: &str) -> bool {
    let mut reader = games(text);
    reader.skip_blanks();
    let after_digits = reader.rest.trim_start_matches(|c: char| c.is_ascii_digit());
    has_tags(text)
        || reader.rest.starts_with(['[', '{'])
        || (after_digits.len() < reader.rest.len() && after_digits.starts_with(['.', '．', '、']))
}

/// Iterates over the games in `text`, and stops after the first error.
pub fn games(text: &str) -> Games<'_> {
    Games { text, rest: text, blank_line_finder: None }
}

/// The reader that [`games`] returns.
pub struct Games<'a> {
    text: &'a str,
    rest: &'a str,
    /// Set only by [`Games::skipping_moves`].
    blank_line_finder: Option<Finder<'static>>,
}

impl<'a> Iterator for Games<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_game().inspect_err(|_| self.rest = "").transpose()
    }
}

impl<'a> Games<'a> {
    /// Makes the reader skip a game's moves wherever it safely can, which is many times faster.
    /// Most records then have tags and a result, but no moves.
    pub fn skipping_moves(self) -> Self {
        Self { blank_line_finder: Some(Finder::new("\n\n")), ..self }
    }

    /// How many bytes of the text have been read.
    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Skips the moves and returns the result, if the text before the next tag is one paragraph
    /// that ends in a result.
    fn skip_moves(&mut self) -> Option<&'a str> {
        let empty_line = self.blank_line_finder.as_ref()?;
        let mut brackets = memchr_iter(b'[', self.rest.as_bytes());
        let next_tag = brackets.find(|&at| split_tag(&self.rest[at + 1..]).is_some())?;
        let moves = self.rest[..next_tag].trim_ascii_end();
        let last_line = &moves[memrchr(b'\n', moves.as_bytes()).map_or(0, |at| at + 1)..];
        let word = last_line.bytes().rposition(|byte| matches!(byte, b' ' | b'}'));
        let termination =
            Some(&last_line[word.map_or(0, |at| at + 1)..]).filter(|w| RESULTS.contains(w))?;
        let may_be_comment =
            last_line.starts_with(['#', '%']) || memchr(b';', last_line.as_bytes()).is_some();
        if may_be_comment || empty_line.find(moves.as_bytes()).is_some() {
            return None;
        }
        self.rest = &self.rest[moves.len()..];
        Some(termination)
    }

    /// Reads one game. It ends at its result or, if it has none, where the next game clearly
    /// starts.
    fn read_game(&mut self) -> Result<Option<Record<'a>>> {
        let mut game = Record {
            text: self.text,
            span: None,
            tags: Vec::with_capacity(16),
            moves: Vec::new(),
            termination: None,
        };
        let (mut number, mut may_skip_moves, mut follows_comment) = (None, true, false);
        loop {
            let before = self.rest;
            let line_ends = self.skip_blanks();
            if may_skip_moves && !game.tags.is_empty() && !self.rest.starts_with('[') {
                (game.termination, may_skip_moves) = (self.skip_moves(), false);
                if game.termination.is_some() {
                    break;
                }
            }
            let Some((token, source)) = self.token()? else { break };
            let starts_another = match token {
                Token::Tag { name, .. } => {
                    !game.moves.is_empty() || (line_ends > 1 && game.values(name).next().is_some())
                }
                Token::Number { number: 1, has_ellipsis: false } => {
                    // After a comment, XQWizard repeats the number and leaves the first column
                    // blank.
                    let goes_on =
                        follows_comment && game.moves.len() == 1 && source.ends_with("    ");
                    line_ends > 0 && !game.moves.is_empty() && !goes_on
                }
                _ => false,
            };
            if starts_another {
                self.rest = before;
                break;
            }
            follows_comment = source.starts_with('{');
            match token {
                Token::Tag { .. } if game.tags.len() == MAX_TAGS => {
                    let message = format!("this game has over {MAX_TAGS} tags");
                    return Err(self.error_at(source, &message, "end each game with its result"));
                }
                Token::Tag { name, value } => {
                    game.extend_span(source);
                    game.tags.push((name, value));
                    self.read_following_tags(&mut game);
                }
                Token::Number { number: given, .. } => number = Some(given),
                Token::Word(word) => {
                    game.moves.push(Move { number: number.take(), word });
                    game.extend_span(source);
                }
                Token::Result if game.span.is_none() => {
                    return Err(self.error_at(
                        source,
                        "this result has no game before it",
                        "remove it",
                    ));
                }
                Token::Result => {
                    game.termination = Some(source);
                    break;
                }
                Token::OpenVariation => self.skip_variation(source)?,
                Token::CloseVariation => {
                    return Err(self.error_at(source, "this `)` has no matching `(`", "remove it"));
                }
                Token::Annotation => {}
            }
        }
        Ok(game.span.is_some().then_some(game))
    }

    /// A fast path for the following tags, if each starts a line. Tags are most of the tokens in a
    /// large file.
    fn read_following_tags(&mut self, game: &mut Record<'a>) {
        while let [b'\n', b'[', ..] = self.rest.as_bytes()
            && let Some((name, value, rest)) = split_tag(&self.rest[2..])
            && game.tags.len() < MAX_TAGS
        {
            game.tags.push((name, value));
            self.rest = rest;
        }
        game.extend_span(&self.rest[..0]);
    }

    fn skip_variation(&mut self, open_paren: &str) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            self.skip_blanks();
            match self.token()? {
                Some((Token::OpenVariation, _)) => depth += 1,
                Some((Token::CloseVariation, _)) => depth -= 1,
                Some((Token::Tag { .. }, _)) | None => {
                    let help = "close it with `)`";
                    return Err(self.error_at(open_paren, "this variation never ends", help));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn main_lines(text: &str) -> Vec<String> {
        let words =
            |game: Record| game.moves.iter().map(|mv| mv.word).collect::<Vec<_>>().join(" ");
        games(text).map(|game| words(game.unwrap())).collect()
    }

    #[test]
    fn the_words_of_any_game_are_read() {
        let text = "[Game \"Chinese Chess\"]\n1. H2-E2 {炮} H9-G7!? (1... 马８进７) 2.炮五进四 0-1";
        assert_eq!(main_lines(text), ["H2-E2 H9-G7 炮五进四"]);
    }

    #[test]
    fn a_game_without_a_result_ends_where_another_starts() {
        assert_eq!(main_lines("1. a b\n1. c\n1. ... d\n[A \"\"] e"), ["a b", "c d", "e"]);
        assert_eq!(main_lines("[A \"1\"]\n\n[B \"1\"]\n\n[A \"2\"]\n1. a"), ["", "a"]);
    }

    #[test]
    fn a_tag_may_hold_quotes_and_brackets() {
        let game = games(r#"[A "x \"] y"] [b "the "big" one"]"#).next().unwrap().unwrap();
        assert_eq!(game.tag("A").unwrap(), Some(r#"x \"] y"#));
        assert_eq!(game.tag("B").unwrap(), Some(r#"the "big" one"#));
    }
}
