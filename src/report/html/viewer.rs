//! Sample games. A script steps through those that have pictures; the others are listed as moves,
//! with the reason.

use std::collections::BTreeMap;
use std::path::Path;

use askama::Template;
use serde::Serialize;

use super::Run;
use super::common::truncated;
use super::excerpts::Sample;
use crate::arena::{Frames, GameRecord, Winner};
use crate::cancel::Cancellation;
use crate::error::Result;
use crate::game_api::Score;
use crate::report::KeptBoards;
use crate::report::review::Mistake;
use crate::text::number::grouped;

/// The bytes that the positions of the samples may take together.
pub const MAX_SAMPLE_BYTES: usize = 300_000;

/// The most characters that are listed of the moves of a game without pictures.
const MAX_LISTED_CHARS: usize = 2000;

/// The most characters that are listed of such a game's opening.
const MAX_OPENING_CHARS: usize = 500;

#[derive(Template)]
#[template(path = "viewer.html")]
pub struct Viewer {
    /// The games that have pictures, in order. The text of each is JSON for the script.
    drawn: Vec<ShownGame>,
    /// The other games, in order. The text of each is its opening and its moves.
    listed: BTreeMap<NoBoard, Vec<ShownGame>>,
}

struct ShownGame {
    number: u64,
    title: String,
    text: String,
}

/// Why a game is not shown on a board.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NoBoard {
    NoRoom,
    TooLong,
    NotKept,
    FileDamaged,
    Driver,
    UnknownRules,
}

impl NoBoard {
    fn explanation(&self) -> &'static str {
        match self {
            Self::NoRoom => {
                "These games have no board, since the page has room for 300 kB of positions. \
                 `rungs replay . --game N` shows how one ended."
            }
            Self::TooLong => {
                "These games have no board, since the moves of each take over 20 kB. \
                 `rungs replay . --game N` shows one in full."
            }
            Self::NotKept => {
                "These games have no board, since the run's folder has not kept their positions. \
                 `rungs replay . --game N` asks the referee how one ended."
            }
            Self::FileDamaged => {
                "These games have no board, since boards.json is damaged. \
                 `rungs replay . --game N` asks the referee how one ended."
            }
            Self::Driver => "These games have no board, since only the driver knows the rules.",
            Self::UnknownRules => {
                "These games have no board, since the program that wrote this page lacks their rules."
            }
        }
    }

    /// The pieces of the explanation, each with whether it is a command.
    fn pieces(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.explanation().split('`').zip([false, true].into_iter().cycle())
    }
}

/// A game as the script reads it: the type `Game` of `viewer.js`.
#[derive(Serialize)]
struct ScriptGame<'a> {
    number: u64,
    names: &'a [&'a str],
    result: &'a str,
    /// The score that the mover reported of each move, from its own side.
    scores: Vec<Option<ScriptScore>>,
    /// What was wrong with each move that the review lists, by its ply.
    faults: BTreeMap<usize, String>,
    #[serde(flatten)]
    frames: &'a Frames,
}

/// A [`Score`], as a bare number unless it is a mate.
#[derive(Serialize)]
#[serde(untagged)]
enum ScriptScore {
    Points(i32),
    Mate { mate: i32 },
}

/// The `scores` of a [`ScriptGame`]. Empty if no move has a score.
fn scores(game: &GameRecord) -> Vec<Option<ScriptScore>> {
    if game.move_data.iter().all(|data| data.score.is_none()) {
        return Vec::new();
    }
    let scores = game.move_data.iter().map(|data| match data.score? {
        Score::Points(points) => Some(ScriptScore::Points(points)),
        Score::Mate(mate) => Some(ScriptScore::Mate { mate }),
    });
    scores.collect()
}

/// What was wrong with a move, in a sentence that follows the move.
fn describe_fault(mistake: &Mistake, frames: &Frames) -> String {
    let comparison = frames.comparisons.iter().find(|comparison| comparison.ply == mistake.ply);
    let better = comparison.map_or(&mistake.better, |comparison| &comparison.better.text);
    match (mistake.loss, &mistake.ending) {
        (Some(loss), _) => format!("It loses {}; {better} is better.", grouped(loss.into())),
        (None, Some(ending)) => {
            format!("It is the last move in a won position; the game is {ending}.")
        }
        (None, None) => format!("It misses the win by {better}."),
    }
}

/// How a game ended, such as `hard wins by checkmate`. `names` are those of its seats' players.
fn describe_result(run: &Run, game: &GameRecord, names: &[&str]) -> String {
    let result = match game.winner() {
        _ if run.manifest.spec.declared_seating().is_some() => {
            format!("points {:?}", game.scores.0)
        }
        Winner::First => format!("{} wins", names[0]),
        Winner::Second => format!("{} wins", names[1]),
        Winner::Draw => "drawn".to_owned(),
    };
    if let Some(forfeit) = game.forfeit_in_words(names) {
        return format!("{result}: {forfeit}");
    }
    match game.termination.as_str() {
        "" => result,
        termination => format!("{result} by {}", truncated(termination, 60)),
    }
}

/// The pictures of a sample, in at most `max_bytes`. Under an outside referee they are those that
/// the run has `kept`.
fn frames_of(
    run: &Run,
    sample: &Sample,
    kept: &Result<KeptBoards>,
    max_bytes: usize,
) -> Result<Frames, NoBoard> {
    let spec = &run.manifest.spec;
    if spec.driver().is_some() {
        return Err(NoBoard::Driver);
    }
    if sample.is_too_long() {
        return Err(NoBoard::TooLong);
    }

    let game = sample.stored();
    let frames = if spec.outside_referee().is_some() {
        let kept = kept.as_ref().map_err(|_| NoBoard::FileDamaged)?;
        let kept_game = kept.games.get(&game.key(&run.manifest.id)).ok_or(NoBoard::NotKept)?;
        kept_game.frames.clone().filter(|frames| frames.bytes() <= max_bytes)
    } else {
        let referee = run.referee.ok_or(NoBoard::UnknownRules)?;
        Frames::new(referee, &game, &sample.better_moves(), max_bytes, &Cancellation::default())
            .map_err(|_| NoBoard::UnknownRules)?
    };
    frames.ok_or(NoBoard::NoRoom)
}

/// The JSON from which the script draws a sample.
fn script_json(sample: &Sample, frames: &Frames, names: &[&str], result: &str) -> String {
    let fault = |mistake: &Mistake| (mistake.ply, describe_fault(mistake, frames));
    let faults = sample.mistakes.iter().map(fault).collect();
    let scores = scores(&sample.game);
    let game = ScriptGame { number: sample.number, names, result, scores, faults, frames };
    // Escape `<` so that no text can close the `<script>` element.
    serde_json::to_string(&game).unwrap_or_default().replace('<', "\\u003c")
}

/// The opening and the moves of a game that has no pictures.
fn listed_text(sample: &Sample) -> String {
    let moves = truncated(&sample.game.moves, MAX_LISTED_CHARS);
    if sample.opening.is_empty() {
        return moves;
    }
    format!("Opening: {}\n{moves}", truncated(&sample.opening, MAX_OPENING_CHARS))
}

impl Viewer {
    /// The samples of the run in `folder`.
    pub fn new(run: &Run, folder: &Path) -> Self {
        let kept = KeptBoards::read(folder);
        let mut drawn = Vec::new();
        let mut listed: BTreeMap<NoBoard, Vec<ShownGame>> = BTreeMap::new();
        let mut bytes_left = MAX_SAMPLE_BYTES;
        for sample in &run.excerpts.samples() {
            let number = sample.number;
            let names = run.manifest.spec.seated_names(sample.pairing, sample.index_in_pair);
            let result = describe_result(run, &sample.game, &names);
            let title = format!("Game {number}: {}, {result}", names.join(" vs "));

            match frames_of(run, sample, &kept, bytes_left) {
                Ok(frames) => {
                    bytes_left -= frames.bytes();
                    let text = script_json(sample, &frames, &names, &result);
                    drawn.push(ShownGame { number, title, text });
                }
                Err(_) if sample.game.moves.is_empty() => {}
                Err(why) => {
                    let text = listed_text(sample);
                    listed.entry(why).or_default().push(ShownGame { number, title, text });
                }
            }
        }
        for games in listed.values_mut().chain([&mut drawn]) {
            games.sort_by_key(|game| game.number);
        }
        Self { drawn, listed }
    }

    /// Whether the game of this number can be stepped through.
    pub fn has_game(&self, number: u64) -> bool {
        self.drawn.iter().any(|game| game.number == number)
    }

    pub fn needs_script(&self) -> bool {
        !self.drawn.is_empty()
    }
}
