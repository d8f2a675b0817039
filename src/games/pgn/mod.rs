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
use self::tag::{Tag, split_tag, starts_with_tag};
use self::token::{RESULTS, Scanner, Token};
use crate::error::Result;

/// No real game has this many tags. The limit keeps the linear search for a tag cheap.
const MAX_TAGS: usize = 256;

/// Whether any of the first 1,000 lines starts with a tag.
pub fn has_tags(text: &str) -> bool {
    text.lines().take(1000).any(starts_with_tag)
}

/// Whether a text has tags, or starts as PGN does: with a tag, a comment or a move number.
pub fn is_pgn(text: &str) -> bool {
    let mut scanner = Scanner::new(text);
    scanner.skip_blanks();
    let start = scanner.rest;
    let after_digits = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let starts_with_move_number =
        after_digits.len() < start.len() && after_digits.starts_with(['.', '．', '、']);
    has_tags(text) || start.starts_with(['[', '{']) || starts_with_move_number
}

/// Iterates over the games in `text`, and stops after the first error.
pub fn games(text: &str) -> Games<'_> {
    Games { scanner: Scanner::new(text), blank_line_finder: None }
}

/// The reader that [`games`] returns.
pub struct Games<'a> {
    scanner: Scanner<'a>,
    /// Set only by [`Games::skipping_moves`].
    blank_line_finder: Option<Finder<'static>>,
}

impl<'a> Iterator for Games<'a> {
    type Item = Result<Record<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        let game = self.read_game();
        if game.is_err() {
            self.scanner.rest = "";
        }
        game.transpose()
    }
}

/// A token, with what is needed to tell whether it starts another game.
struct TokenInPlace<'a> {
    token: Token<'a>,
    /// The token's own text.
    source: &'a str,
    /// The newlines between the previous token and this one.
    line_ends: usize,
    follows_comment: bool,
}

impl TokenInPlace<'_> {
    /// Whether the token clearly belongs to the game after `game`, which then has no result.
    fn starts_game_after(&self, game: &Record) -> bool {
        let has_moves = !game.moves.is_empty();
        match self.token {
            Token::Tag(tag) => {
                let follows_blank_line = self.line_ends > 1;
                has_moves || (follows_blank_line && game.values(tag.name).next().is_some())
            }
            Token::Number { number: 1, has_ellipsis: false } => {
                // After a comment, XQWizard repeats the number and leaves the first column blank.
                let repeats_number =
                    self.follows_comment && game.moves.len() == 1 && self.source.ends_with("    ");
                self.line_ends > 0 && has_moves && !repeats_number
            }
            _ => false,
        }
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
        self.scanner.text.len() - self.scanner.rest.len()
    }

    /// Whether the whole text has been read.
    pub fn is_at_end(&self) -> bool {
        self.scanner.rest.is_empty()
    }

    /// Reads one game. It ends at its result or, if it has none, where the next game clearly
    /// starts.
    fn read_game(&mut self) -> Result<Option<Record<'a>>> {
        let mut game = Record::new(self.scanner.text);
        let mut move_number = None;
        let mut has_tried_to_skip = false;
        let mut follows_comment = false;

        while game.termination.is_none() {
            let before_token = self.scanner.rest;
            let line_ends = self.scanner.skip_blanks();

            let is_after_tags = !game.tags.is_empty() && !self.scanner.rest.starts_with('[');
            if is_after_tags && !has_tried_to_skip {
                has_tried_to_skip = true;
                if let Some(result) = self.skip_moves() {
                    game.termination = Some(result);
                    break;
                }
            }

            let Some((token, source)) = self.scanner.token()? else {
                break;
            };
            let placed = TokenInPlace { token, source, line_ends, follows_comment };
            if placed.starts_game_after(&game) {
                self.scanner.rest = before_token;
                break;
            }
            follows_comment = source.starts_with('{');

            match token {
                Token::Tag(tag) => self.add_tags(&mut game, tag, source)?,
                Token::Number { number, .. } => move_number = Some(number),
                Token::Word(word) => {
                    game.moves.push(Move { number: move_number.take(), word });
                    game.extend_span(source);
                }
                Token::Result if game.span.is_none() => {
                    let message = "this result has no game before it";
                    return Err(self.scanner.error_at(source, message, "remove it"));
                }
                Token::Result => game.termination = Some(source),
                Token::OpenVariation => self.scanner.skip_variation(source)?,
                Token::CloseVariation => {
                    let message = "this `)` has no matching `(`";
                    return Err(self.scanner.error_at(source, message, "remove it"));
                }
                Token::Annotation => {}
            }
        }
        Ok(game.span.is_some().then_some(game))
    }

    /// Adds the tag `first`, whose text is `source`, and each tag that starts the very next line.
    /// Tags are most of the tokens in a large file, and this is a fast path for them.
    fn add_tags(&mut self, game: &mut Record<'a>, first: Tag<'a>, source: &str) -> Result<()> {
        if game.tags.len() == MAX_TAGS {
            let message = format!("this game has over {MAX_TAGS} tags");
            return Err(self.scanner.error_at(source, &message, "end each game with its result"));
        }
        game.tags.push(first);
        game.extend_span(source);

        while let [b'\n', b'[', ..] = self.scanner.rest.as_bytes()
            && let Some((tag, rest)) = split_tag(&self.scanner.rest[2..])
            && game.tags.len() < MAX_TAGS
        {
            game.tags.push(tag);
            self.scanner.rest = rest;
        }
        let end_of_last_tag = &self.scanner.rest[..0];
        game.extend_span(end_of_last_tag);
        Ok(())
    }

    /// Under [`Games::skipping_moves`], skips the moves and returns the result, if the text before
    /// the next tag is one paragraph that ends in a result.
    fn skip_moves(&mut self) -> Option<&'a str> {
        let blank_line_finder = self.blank_line_finder.as_ref()?;
        let rest = self.scanner.rest;
        let mut brackets = memchr_iter(b'[', rest.as_bytes());
        let next_tag = brackets.find(|&at| split_tag(&rest[at + 1..]).is_some())?;
        let moves = rest[..next_tag].trim_ascii_end();

        let result = final_result(moves)?;
        if blank_line_finder.find(moves.as_bytes()).is_some() {
            return None;
        }
        self.scanner.rest = &rest[moves.len()..];
        Some(result)
    }
}

/// The last word of `moves`, if it is a result and cannot be part of a comment on its line.
fn final_result(moves: &str) -> Option<&str> {
    let last_line = match memrchr(b'\n', moves.as_bytes()) {
        Some(newline) => &moves[newline + 1..],
        None => moves,
    };
    let last_word = match last_line.bytes().rposition(|byte| matches!(byte, b' ' | b'}')) {
        Some(separator) => &last_line[separator + 1..],
        None => last_line,
    };
    let may_be_comment =
        last_line.starts_with(['#', '%']) || memchr(b';', last_line.as_bytes()).is_some();
    (RESULTS.contains(&last_word) && !may_be_comment).then_some(last_word)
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
