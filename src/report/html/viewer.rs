//! Sample games. A script steps through those that have pictures; the others are listed as moves.

use askama::Template;
use serde::Serialize;

use super::Run;
use super::common::truncated;
use super::excerpts::Sample;
use crate::play::{Frames, Winner};

/// The bytes that the samples may take together.
const MAX_SAMPLE_BYTES: usize = 300_000;

#[derive(Template)]
#[template(path = "viewer.html")]
pub struct Viewer {
    /// The title and the JSON of each game that has pictures.
    drawn: Vec<(String, String)>,
    /// The title and the moves of each remaining game.
    listed: Vec<(String, String)>,
}

/// The script's `Game`.
#[derive(Serialize)]
struct Game<'a> {
    names: [&'a str; 2],
    result: &'a str,
    #[serde(flatten)]
    frames: Frames,
}

impl Viewer {
    pub fn new(run: &Run) -> Self {
        let spec = &run.manifest.spec;
        // Every pairing gets its first sample before any gets a second.
        let of_kind = |kind: usize| {
            run.excerpts
                .0
                .iter()
                .filter_map(move |(&at, excerpt)| Some((at, excerpt.samples[kind].as_ref()?)))
        };
        let (mut bytes_left, mut drawn, mut listed) = (MAX_SAMPLE_BYTES, Vec::new(), Vec::new());
        for (pairing, Sample { number, seating, opening, game }) in
            [3, 0, 1, 2].into_iter().flat_map(of_kind)
        {
            let names = spec.pairings[pairing].seated(*seating).map(|at| &*spec.players[at].name);
            let mut result = match game.winner() {
                Winner::First => format!("{} wins", names[0]),
                Winner::Second => format!("{} wins", names[1]),
                Winner::Draw => "drawn".to_owned(),
            };
            if !game.termination.as_str().is_empty() {
                result += &format!(" by {}", truncated(game.termination.as_str(), 60));
            }
            let frames = run.referee.and_then(|it| Frames::new(it, opening, &game.moves).ok());
            let json = frames.and_then(|frames| {
                serde_json::to_string(&Game { names, result: &result, frames }).ok()
            });
            // Escape `<` so that no text can close the `<script>` element.
            let (list, text) = match json.map(|json| json.replace('<', "\\u003c")) {
                Some(json) if json.len() <= bytes_left => (&mut drawn, json),
                _ => (&mut listed, truncated(&game.moves, 2000)),
            };
            if !text.is_empty() {
                bytes_left = bytes_left.saturating_sub(text.len());
                let title = format!("Game {number}: {} vs {}, {result}", names[0], names[1]);
                list.push((*number, (title, text)));
            }
        }
        let [drawn, listed] = [drawn, listed].map(|mut games| {
            games.sort();
            games.into_iter().map(|(_, game)| game).collect()
        });
        Self { drawn, listed }
    }

    pub fn needs_script(&self) -> bool {
        !self.drawn.is_empty()
    }
}
