//! Reads people's games: PGN, the `games.csv` of `rungs play`, or any other form of opening book.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::arena::Winner;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{Referee, START, split_moves, with_moves};
use crate::games::pgn;
use crate::review::position::Position;
use crate::seed::{Purpose, SEED_MASK, derive};
use crate::text::cell::unguarded;
use crate::text::{file, span_of};

pub struct PeopleFile {
    pub path: PathBuf,
    text: String,
}

/// A game whose moves are legal, and are as the game writes them.
pub struct PersonsGame {
    pub start: Position,
    pub moves: Vec<String>,
    /// The indices of the `moves` that a person chose.
    pub persons_plies: Vec<usize>,
}

/// A game as the file has it.
struct WrittenGame {
    start: String,
    /// The seed that the game was played with, if the file says.
    seed: Option<u64>,
    moves: Vec<WrittenMove>,
    /// For each seat, whether a person played it.
    is_person: [bool; 2],
    /// Where the game is in the file.
    span: Range<usize>,
}

struct WrittenMove {
    word: String,
    /// Where the move is in the file, or else where its game is.
    span: Range<usize>,
}

/// The columns that are read of the `games.csv` of `rungs play`.
#[derive(Deserialize)]
struct PlayedRow {
    helped: bool,
    /// The person's seat.
    seat: Winner,
    seed: u64,
    opening: String,
    moves: String,
}

/// A uniform sample of a file's games, which is drawn as they are read.
struct Reservoir {
    size: usize,
    seed: u64,
    games_read: u64,
    /// Each game with its random key. Those with the lowest keys are kept.
    kept: Vec<(u64, WrittenGame)>,
}

impl Reservoir {
    fn add(&mut self, game: WrittenGame) {
        self.kept.push((derive(self.seed, Purpose::Book, self.games_read), game));
        self.games_read += 1;
        if self.kept.len() >= 2 * self.size {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.kept.sort_by_key(|(key, _)| *key);
        self.kept.truncate(self.size);
    }
}

impl PeopleFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: file::read(path, file::BOOK_MIB)? })
    }

    /// The file's name, without its folder.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// At most `most` of the games, drawn by `seed`. Only these are checked against the rules.
    pub(super) fn games(
        &self,
        referee: &dyn Referee,
        most: usize,
        seed: u64,
        cancel: &Cancellation,
    ) -> Result<Vec<PersonsGame>> {
        let in_file = |error: Error| error.within(self.path.display(), &self.text);
        let mut sample = Reservoir { size: most, seed, games_read: 0, kept: Vec::new() };
        read_games(&self.text, referee, &mut |game| sample.add(game)).map_err(in_file)?;
        sample.trim();
        sample.kept.sort_by_key(|(_, game)| game.span.start);

        let mut games = Vec::new();
        for (key, game) in sample.kept {
            if cancel.is_cancelled() {
                return Err(Error::interrupted());
            }
            games.push(game.play_through(key & SEED_MASK, referee, cancel).map_err(in_file)?);
        }
        Ok(games)
    }
}

impl WrittenGame {
    /// The game `POSITION moves MOVE...` between two people, which is at `span` of the file.
    fn of_line(line: &str, span: Range<usize>) -> Self {
        let (start, moves) = split_moves(line);
        let written = |word: &str| WrittenMove { word: word.to_owned(), span: span.clone() };
        let moves = moves.split_whitespace().map(written).collect();
        Self { start: start.to_owned(), seed: None, moves, is_person: [true; 2], span }
    }

    /// Checks the moves, up to where our rules end the game. People play on after a repetition that
    /// neither claims, so any later moves are no fault.
    fn play_through(
        self,
        default_seed: u64,
        referee: &dyn Referee,
        cancel: &Cancellation,
    ) -> Result<PersonsGame> {
        let start = Position::new(&self.start, self.seed.unwrap_or(default_seed));
        let mut state = start.set_up(referee, cancel).map_err(|error| placed(error, self.span))?;
        let mut game = PersonsGame { start, moves: Vec::new(), persons_plies: Vec::new() };
        for WrittenMove { word, span } in self.moves {
            if state.outcome().is_some() {
                break;
            }
            if self.is_person[state.turn().index()] {
                game.persons_plies.push(game.moves.len());
            }
            game.moves.push(state.play(&word).map_err(|error| placed(error, span))?);
        }
        Ok(game)
    }
}

/// Points `error` at `span` of the file, in place of any place in a text of our own making.
fn placed(error: Error, span: Range<usize>) -> Error {
    let help = error.advice().unwrap_or("correct the game, or remove it");
    Error::input(error.message()).with_kind(error.kind()).help(help).at(span)
}

fn read_games(text: &str, referee: &dyn Referee, add: &mut dyn FnMut(WrittenGame)) -> Result<()> {
    if is_csv_of_play(text) {
        return read_played(text, add);
    }
    // SGF starts with a parenthesis, and its properties may look like the tags of PGN.
    if !text.trim_start().starts_with('(') && pgn::is_pgn(text) {
        return read_pgn(text, referee, add);
    }
    referee.read_book(text, u32::MAX, &mut |line| {
        let is_in_text = text.as_bytes().as_ptr_range().contains(&line.as_ptr());
        let span = if is_in_text { span_of(line, text) } else { 0..0 };
        add(WrittenGame::of_line(line, span));
        Ok(())
    })
}

fn is_csv_of_play(text: &str) -> bool {
    let header = text.lines().next().unwrap_or_default();
    let has_column = |name: &str| header.split(',').any(|cell| cell.trim_matches('"') == name);
    has_column("opening") && has_column("moves")
}

/// Reads the games in which the person had no help. The other seat was a level's.
fn read_played(text: &str, add: &mut dyn FnMut(WrittenGame)) -> Result<()> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let refuse = |cause: csv::Error, start: usize| {
        Error::input(format!("this is no row of the games that `rungs play` writes: {cause}"))
            .help("give that games.csv as it was written, or people's games as PGN")
            .at(line_at(text, start))
    };
    let header = reader.headers().map_err(|cause| refuse(cause, 0))?.clone();

    let mut record = csv::StringRecord::new();
    loop {
        let start = reader.position().byte() as usize;
        if !reader.read_record(&mut record).map_err(|cause| refuse(cause, start))? {
            return Ok(());
        }
        let row: PlayedRow =
            record.deserialize(Some(&header)).map_err(|cause| refuse(cause, start))?;
        if row.helped {
            continue;
        }
        let line = with_moves(unguarded(&row.opening), unguarded(&row.moves));
        add(WrittenGame {
            seed: Some(row.seed),
            is_person: [row.seat == Winner::First, row.seat == Winner::Second],
            ..WrittenGame::of_line(&line, line_at(text, start))
        });
    }
}

/// The span of the first line with any text, from the byte `start` on.
fn line_at(text: &str, start: usize) -> Range<usize> {
    let rest = text.get(start..).unwrap_or(text).trim_start();
    span_of(rest.lines().next().unwrap_or(rest), text)
}

fn read_pgn(text: &str, referee: &dyn Referee, add: &mut dyn FnMut(WrittenGame)) -> Result<()> {
    for record in pgn::games(text) {
        let record = record?;
        if record.is_stray_text() {
            continue;
        }
        let span = record.span();
        if record.tag("Variant")?.is_some() && !referee.is_outside() {
            // The reader of books knows which variants these rules can play.
            let checked = referee.read_book(&text[span.clone()], 0, &mut |_| Ok(()));
            checked.map_err(|error| error.inside(span.clone()))?;
        }

        let mut moves = Vec::new();
        // Some programs write `e.p.` as a word of its own after an en passant capture.
        for mv in record.moves.iter().filter(|mv| mv.word != "e.p.") {
            moves.push(WrittenMove { word: mv.word.to_owned(), span: span_of(mv.word, text) });
        }
        add(WrittenGame {
            start: record.tag("FEN")?.unwrap_or(START).trim_end_matches([';', ' ']).to_owned(),
            seed: None,
            moves,
            is_person: [is_person(&record, "White")?, is_person(&record, "Black")?],
            span,
        });
    }
    Ok(())
}

/// Whether no tag marks the player of `side` as a program, in lichess's way or in the standard's.
fn is_person(record: &pgn::Record, side: &str) -> Result<bool> {
    let has_tag = |name: &str, value: &str| -> Result<bool> {
        let found = record.tag(&format!("{side}{name}"))?;
        Ok(found.is_some_and(|found| found.eq_ignore_ascii_case(value)))
    };
    Ok(!has_tag("Title", "BOT")? && !has_tag("Type", "program")?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;
    use crate::game_api::Settings;
    use crate::text::mutate::mutants;

    const PGN: &str =
        "[WhiteTitle \"BOT\"]\n[Variant \"Standard\"]\n\n1. e4 e5 2. Nf3 {é} Nc6 1-0\n";
    const CSV: &str = "player,opponent,result,helped,blind,seat,termination,date,seed,opening,moves\n\
                       a,b,win,false,false,first,x,d,7,startpos,e2e4 e7e5 g1f3\n\
                       a,b,win,true,false,first,x,d,8,startpos,d2d4\n";
    const LINES: &str = "# a comment\nstartpos moves e2e4 e7e5\n";

    fn chess_games(text: &str) -> Result<Vec<PersonsGame>> {
        let mut rules = Settings::written(Default::default(), Path::new(""));
        let referee = Catalog::default().referee("chess", &mut rules)?;
        let file = PeopleFile { path: "people".into(), text: text.to_owned() };
        file.games(&*referee, 10, 1, &Cancellation::default())
    }

    #[test]
    fn only_the_moves_that_a_person_chose_unaided_count() {
        for (text, plies) in [(PGN, [1, 3]), (CSV, [0, 2]), (LINES, [0, 1])] {
            let games = chess_games(text).unwrap();
            assert_eq!(games.len(), 1);
            assert_eq!(games[0].moves[..2], ["e2e4", "e7e5"]);
            assert_eq!(games[0].persons_plies, plies);
        }
    }

    #[test]
    fn a_game_ends_at_a_repetition_that_nobody_claimed() {
        let games = chess_games("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 e5 *").unwrap();
        assert_eq!(games[0].moves.len(), 8);
    }

    #[test]
    fn a_large_file_is_sampled_from_end_to_end() {
        let text = "1. e4 *\n".repeat(100) + &"1. d4 *\n".repeat(100);
        let games = chess_games(&text).unwrap();
        let with_e4 = games.iter().filter(|game| game.moves[0] == "e2e4").count();
        assert!(games.len() == 10 && (1..10).contains(&with_e4), "{with_e4}");
    }

    #[test]
    fn fuzzed_files_are_refused_by_name_or_consistent() {
        for text in mutants(&[PGN, CSV, LINES], 1500) {
            match chess_games(&text) {
                Err(error) => assert!(error.to_string().contains("people"), "{text}"),
                Ok(games) => {
                    for game in games {
                        assert!(game.persons_plies.iter().all(|&ply| ply < game.moves.len()));
                    }
                }
            }
        }
    }
}
