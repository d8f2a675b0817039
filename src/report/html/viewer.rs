//! Sample games. A script steps through those that have pictures; the others are listed as moves.

use std::collections::BTreeSet;

use askama::Template;
use serde::Serialize;

use super::Run;
use super::common::truncated;
use super::excerpts::Sample;
use crate::arena::{Frames, GameRecord, Winner, pgn};

/// The bytes that the samples may take together.
const MAX_SAMPLE_BYTES: usize = 300_000;

#[derive(Template)]
#[template(path = "viewer.html")]
pub struct Viewer {
    /// The title and the JSON of each game that has pictures.
    drawn: Vec<(String, String)>,
    /// The title and the moves of each remaining game.
    listed: Vec<(String, String)>,
    /// The numbers of the games that have pictures.
    numbers: BTreeSet<u64>,
}

/// The script's `Game`.
#[derive(Serialize)]
struct Game<'a> {
    number: u64,
    names: &'a [&'a str],
    result: &'a str,
    /// The score that the mover reported of each move, in hundredths, and as PGN has it.
    scores: Vec<Option<(i32, String)>>,
    #[serde(flatten)]
    frames: Frames,
}

fn scores(game: &GameRecord) -> Vec<Option<(i32, String)>> {
    let scores = game.move_data.iter().map(|data| {
        let mut text = String::new();
        pgn::push_score(&mut text, data.score?);
        Some((data.score?.points(), text))
    });
    Some(Vec::from_iter(scores)).filter(|all| all.iter().any(Option::is_some)).unwrap_or_default()
}

impl Viewer {
    pub fn new(run: &Run) -> Self {
        let spec = &run.manifest.spec;
        // The games of the worst moves come first. Every pairing then gets its first sample before
        // any gets a second.
        let reviewed =
            run.excerpts.review().into_iter().flat_map(|_| run.excerpts.mistake_games.values());
        let of_kind = |kind: usize| run.excerpts.pairings.values().map(move |it| &it.samples[kind]);
        let samples = reviewed.chain([3, 0, 1, 2].into_iter().flat_map(of_kind)).flatten();
        let (mut bytes_left, mut drawn, mut listed) = (MAX_SAMPLE_BYTES, Vec::new(), Vec::new());
        let mut seen = BTreeSet::new();
        for Sample { number, pairing, seating, opening, game } in
            samples.filter(|it| seen.insert(it.number))
        {
            let names = spec.seated_names(*pairing, *seating);
            let mut result = match game.winner() {
                _ if spec.seating.is_some() => format!("points {:?}", game.scores.0),
                Winner::First => format!("{} wins", names[0]),
                Winner::Second => format!("{} wins", names[1]),
                Winner::Draw => "drawn".to_owned(),
            };
            if !game.termination.as_str().is_empty() {
                result += &format!(" by {}", truncated(game.termination.as_str(), 60));
            }
            let frames = run.referee.and_then(|it| Frames::new(it, opening, &game.moves).ok());
            let json = frames.and_then(|frames| {
                serde_json::to_string(&Game {
                    number: *number,
                    names: &names,
                    result: &result,
                    scores: scores(game),
                    frames,
                })
                .ok()
            });
            // Escape `<` so that no text can close the `<script>` element.
            let (list, text) = match json.map(|json| json.replace('<', "\\u003c")) {
                Some(json) if json.len() <= bytes_left => (&mut drawn, json),
                _ => (&mut listed, truncated(&game.moves, 2000)),
            };
            if !text.is_empty() {
                bytes_left = bytes_left.saturating_sub(text.len());
                let title = format!("Game {number}: {}, {result}", names.join(" vs "));
                list.push((*number, (title, text)));
            }
        }
        let numbers = drawn.iter().map(|(number, _)| *number).collect();
        let [drawn, listed] = [drawn, listed].map(|mut games| {
            games.sort();
            games.into_iter().map(|(_, game)| game).collect()
        });
        Self { drawn, listed, numbers }
    }

    /// Whether the game of this number can be stepped through.
    pub fn has_game(&self, number: u64) -> bool {
        self.numbers.contains(&number)
    }

    pub fn needs_script(&self) -> bool {
        !self.drawn.is_empty()
    }
}
