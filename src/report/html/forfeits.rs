//! Who forfeited games and why, with the end of each transcript.

use std::path::Path;

use askama::Template;

use super::common::Prose;
use super::viewer::Viewer;
use crate::analysis::{Forfeits, Summary};
use crate::report::prose::Names;
use crate::report::terminal::{MAX_FORFEIT_KINDS, forfeits_left_out};
use crate::store::TranscriptEnd;

#[derive(Template)]
#[template(path = "forfeits.html")]
pub struct ForfeitSection<'a> {
    entries: Vec<Entry<'a>>,
    left_out: Option<String>,
}

struct Entry<'a> {
    forfeits: &'a Forfeits,
    sentence: Prose,
    /// `None` if the folder no longer has the transcript.
    end: Option<TranscriptEnd>,
    /// Only a game that the viewer has can be linked to.
    is_in_viewer: bool,
}

impl<'a> ForfeitSection<'a> {
    /// `None` if no game was forfeited. The transcripts are in the run's `folder`.
    pub fn new(summary: &'a Summary, folder: &Path, viewer: &Viewer) -> Option<Self> {
        let names = Names::of(summary);
        let mut entries = Vec::new();
        for (forfeits, sentence) in summary.forfeits().into_iter().take(MAX_FORFEIT_KINDS) {
            entries.push(Entry {
                forfeits,
                sentence: Prose::new(&names, &sentence),
                end: TranscriptEnd::read(&folder.join(&forfeits.transcript)),
                is_in_viewer: viewer.has_game(forfeits.first_game),
            });
        }
        (!entries.is_empty()).then(|| Self { entries, left_out: forfeits_left_out(summary) })
    }
}
