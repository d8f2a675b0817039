//! Sample games. A script steps through those that have pictures; the others are listed as moves.

use std::collections::BTreeSet;

use askama::Template;
use serde::Serialize;

use super::Run;
use super::common::truncated;
use super::excerpts::{Sample, SampleKind};
use crate::arena::{Frames, GameRecord, Winner, pgn};

/// The bytes that the samples may take together.
const MAX_SAMPLE_BYTES: usize = 300_000;

/// The most characters that are listed of the moves of a game without pictures.
const MAX_LISTED_CHARS: usize = 2000;

#[derive(Template)]
#[template(path = "viewer.html")]
pub struct Viewer {
    /// The games that have pictures, in order. The text of each is JSON for the script.
    drawn: Vec<ShownGame>,
    /// The other games, in order. The text of each is its moves.
    listed: Vec<ShownGame>,
}

struct ShownGame {
    number: u64,
    title: String,
    text: String,
}

/// A game as the script reads it: the type `Game` of `viewer.js`.
#[derive(Serialize)]
struct ScriptGame<'a> {
    number: u64,
    names: &'a [&'a str],
    result: &'a str,
    /// The score that the mover reported of each move, in hundredths, and as PGN has it.
    scores: Vec<Option<(i32, String)>>,
    #[serde(flatten)]
    frames: Frames,
}

/// The `scores` of a [`ScriptGame`]. Empty if no move has a score.
fn scores(game: &GameRecord) -> Vec<Option<(i32, String)>> {
    if game.move_data.iter().all(|data| data.score.is_none()) {
        return Vec::new();
    }
    let scores = game.move_data.iter().map(|data| {
        let score = data.score?;
        let mut text = String::new();
        pgn::push_score(&mut text, score);
        Some((score.points(), text))
    });
    scores.collect()
}

/// Each sample once, in the order in which they get room on the page. The games of the review's
/// worst moves come first. Every pairing then gets one kind of sample before any gets the next.
fn samples_by_priority<'a>(run: &'a Run) -> Vec<&'a Sample> {
    let mut samples: Vec<&Sample> = Vec::new();
    if run.excerpts.review().is_some() {
        samples.extend(run.excerpts.mistake_games.values().flatten());
    }
    for kind in SampleKind::ALL {
        let pairings = run.excerpts.pairings.values();
        samples.extend(pairings.filter_map(|pairing| pairing.samples.get(&kind)));
    }
    let mut seen = BTreeSet::new();
    samples.retain(|sample| seen.insert(sample.number));
    samples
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
    match game.termination.as_str() {
        "" => result,
        termination => format!("{result} by {}", truncated(termination, 60)),
    }
}

/// The JSON from which the script draws a sample, or `None` if its positions are not known.
fn script_json(run: &Run, sample: &Sample, names: &[&str], result: &str) -> Option<String> {
    let frames = Frames::new(run.referee?, &sample.opening, &sample.game.moves).ok()?;
    let scores = scores(&sample.game);
    let game = ScriptGame { number: sample.number, names, result, scores, frames };
    let json = serde_json::to_string(&game).ok()?;
    // Escape `<` so that no text can close the `<script>` element.
    Some(json.replace('<', "\\u003c"))
}

impl Viewer {
    pub fn new(run: &Run) -> Self {
        let mut drawn = Vec::new();
        let mut listed = Vec::new();
        let mut bytes_left = MAX_SAMPLE_BYTES;
        for sample in samples_by_priority(run) {
            let number = sample.number;
            let names = run.manifest.spec.seated_names(sample.pairing, sample.index_in_pair);
            let result = describe_result(run, &sample.game, &names);
            let title = format!("Game {number}: {}, {result}", names.join(" vs "));

            if let Some(json) = script_json(run, sample, &names, &result)
                && json.len() <= bytes_left
            {
                bytes_left -= json.len();
                drawn.push(ShownGame { number, title, text: json });
            } else if !sample.game.moves.is_empty() {
                let moves = truncated(&sample.game.moves, MAX_LISTED_CHARS);
                bytes_left = bytes_left.saturating_sub(moves.len());
                listed.push(ShownGame { number, title, text: moves });
            }
        }
        drawn.sort_by_key(|game| game.number);
        listed.sort_by_key(|game| game.number);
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
