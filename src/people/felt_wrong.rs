//! The moves that people marked as "felt wrong" in `rungs play`, as the reports of `rate` list them.

use std::fmt;
use std::path::{Path, PathBuf};

use askama::Template;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::analysis::Warning;
use crate::option::JSON;
use crate::play::felt_wrong::{self, FeltWrong};
use crate::report::html::common::truncated;
use crate::store::GAMES_CSV;
use crate::text::number::{counted, grouped};
use crate::text::{composed, wrap};

/// The most moves that the terminal lists, and that the page draws.
const MAX_LISTED: usize = 20;
const MAX_DRAWN: usize = 200;

/// The most characters that are shown of a name, a move or a person's words.
const MAX_CHARS: usize = 200;

/// The marked moves of each level. In JSON they are one list, without their boards.
#[derive(Default)]
pub struct MarkedMoves {
    levels: Vec<LevelMarks>,
}

struct LevelMarks {
    name: String,
    /// The oldest first.
    moves: Vec<FeltWrong>,
}

/// What a report has room for of one level's marked moves.
struct Selection<'a> {
    level: String,
    /// How many of its moves were marked, as in `3 moves`.
    count: String,
    moves: Vec<ShownMove<'a>>,
}

/// A marked move, whose texts have no control characters.
struct ShownMove<'a> {
    mark: &'a FeltWrong,
    /// Such as `Black plays Qh4, ply 4`.
    heading: String,
    words: String,
    /// Who marked it, and when.
    source: String,
}

#[derive(Template)]
#[template(path = "felt_wrong.html")]
struct Section<'a> {
    levels: Vec<Selection<'a>>,
    left_out: Option<String>,
}

impl MarkedMoves {
    /// The marks in those of the `files` that are folders of `rungs play`, or their `games.csv`. The
    /// levels in `order` come first. A damaged file of marks is only one of the `warnings`, since the
    /// ratings do not depend on it.
    pub fn read(files: &[PathBuf], order: &[String], warnings: &mut Vec<Warning>) -> Self {
        let mut all = Self::default();
        for folder in files.iter().filter_map(|file| folder_of(file)) {
            match felt_wrong::read(folder) {
                Ok(marks) => all.add(marks),
                Err(error) => {
                    let message = format!(
                        "The moves that felt wrong in {} are not listed: {}.",
                        folder.display(),
                        truncated(error.message(), MAX_CHARS),
                    );
                    warnings.push(Warning { code: "felt-wrong-damaged", message });
                }
            }
        }

        let place = |level: &LevelMarks| {
            let place = order.iter().position(|name| composed(name) == composed(&level.name));
            place.unwrap_or(order.len())
        };
        all.levels.sort_by_key(place);
        all
    }

    fn add(&mut self, marks: Vec<FeltWrong>) {
        for mark in marks {
            match self.levels.iter_mut().find(|level| level.name == mark.level) {
                Some(level) => level.moves.push(mark),
                None => {
                    self.levels.push(LevelMarks { name: mark.level.clone(), moves: vec![mark] });
                }
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.levels.is_empty()
    }

    /// The section of the page, with each move on its board.
    pub(super) fn to_html(&self) -> String {
        let levels = self.select(MAX_DRAWN);
        Section { left_out: self.left_out(&levels), levels }.to_string()
    }

    /// At most `most` moves. The levels share that room evenly, and each shows its latest.
    fn select(&self, most: usize) -> Vec<Selection<'_>> {
        let total = |each: usize| -> usize {
            self.levels.iter().map(|level| level.moves.len().min(each)).sum()
        };
        let each = (1..=most).rfind(|&each| total(each) <= most).unwrap_or(1);

        let mut selections = Vec::new();
        for LevelMarks { name, moves } in self.levels.iter().take(most) {
            let latest = &moves[moves.len().saturating_sub(each)..];
            selections.push(Selection {
                level: truncated(name, MAX_CHARS),
                count: counted(moves.len() as u64, "move"),
                moves: latest.iter().map(ShownMove::new).collect(),
            });
        }
        selections
    }

    /// Says how many moves are not among those `shown`, if any.
    fn left_out(&self, shown: &[Selection]) -> Option<String> {
        let shown: usize = shown.iter().map(|level| level.moves.len()).sum();
        let all: usize = self.levels.iter().map(|level| level.moves.len()).sum();
        (shown < all).then(|| {
            format!("These are the latest {shown} of {}. {JSON} has all.", grouped(all as u64))
        })
    }
}

/// The folder whose games are in `file`, if it is one or holds its games in that file.
fn folder_of(file: &Path) -> Option<&Path> {
    if file.is_dir() { Some(file) } else { file.parent().filter(|_| file.ends_with(GAMES_CSV)) }
}

impl<'a> ShownMove<'a> {
    fn new(mark: &'a FeltWrong) -> Self {
        let seat = mark.seat_names.get(mark.seat).map_or("It", String::as_str);
        Self {
            mark,
            heading: truncated(&format!("{seat} plays {}, ply {}", mark.mv, mark.ply), MAX_CHARS),
            words: truncated(&mark.words, MAX_CHARS),
            source: truncated(&format!("{}, {}", mark.person, mark.date), MAX_CHARS),
        }
    }

    /// What `stills.js` draws, as JSON.
    fn still(&self) -> String {
        let FeltWrong { board, picture, level, person, seat, .. } = self.mark;
        let names = if *seat == 0 { [level, person] } else { [person, level] };
        let seat_of_person = usize::from(*seat == 0);
        json!({ "board": board, "picture": picture, "names": names, "seat": seat_of_person })
            .to_string()
    }
}

impl Serialize for MarkedMoves {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let marks = self.levels.iter().flat_map(|level| &level.moves);
        serializer.collect_seq(marks.map(|mark| {
            json!({
                "level": mark.level,
                "person": mark.person,
                "game_id": mark.game,
                "ply": mark.ply,
                "move": mark.mv,
                "words": mark.words,
                "date": mark.date,
            })
        }))
    }
}

/// A paragraph for each level, each followed by an empty line.
impl fmt::Display for MarkedMoves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = self.select(MAX_LISTED);
        for Selection { level, count, moves } in &levels {
            writeln!(f, "{count} of `{level}` felt wrong:")?;
            for ShownMove { heading, words, source, .. } in moves {
                let quote = if words.is_empty() { String::new() } else { format!(": \"{words}\"") };
                writeln!(f, "  {heading} ({source}){quote}")?;
            }
            writeln!(f)?;
        }
        match self.left_out(&levels) {
            Some(left_out) => writeln!(f, "{}\n", wrap(&left_out)),
            None => Ok(()),
        }
    }
}
