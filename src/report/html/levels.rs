//! What a level designer reads first: the table of levels, and what a review found in their moves.

use askama::Template;

use super::common::{HtmlTable, Prose, truncated};
use super::excerpts::MISTAKES_SHOWN;
use super::run::Run;
use super::viewer::Viewer;
use crate::report::levels;
use crate::report::prose::Names;
use crate::report::review::PlayerReview;
use crate::report::standings;
use crate::report::wording::WHAT_ELO_IS;

const MAX_SHARED_OPTIONS_CHARS: usize = 600;
const MAX_MISTAKE_CHARS: usize = 200;

#[derive(Template)]
#[template(path = "levels.html")]
pub struct Levels<'a> {
    title: &'static str,
    table: HtmlTable,
    notes: Vec<Prose>,
    /// The review's other tables.
    topics: Vec<TopicSection>,
    /// An entry for each player that made a mistake.
    mistakes: Vec<WorstMoves<'a>>,
}

struct TopicSection {
    title: &'static str,
    table: HtmlTable,
    legend: Prose,
}

struct WorstMoves<'a> {
    player: &'a str,
    links: Vec<MistakeLink>,
}

struct MistakeLink {
    text: String,
    game: u64,
    ply: usize,
    /// Only a game that the viewer has can be linked to.
    is_in_viewer: bool,
}

impl<'a> Levels<'a> {
    /// `None` for a match or a check that has never been reviewed.
    pub fn new(run: &Run<'a>, viewer: &Viewer) -> Option<Self> {
        let summary = run.summary;
        let review = run.excerpts.review();
        let was_reviewed = review.is_some() || run.excerpts.review_note().is_some();
        if run.games() == 0 || (!summary.is_ladder() && !was_reviewed) {
            return None;
        }
        let title = if summary.is_ladder() { "Levels" } else { "Players" };
        let noun = if summary.is_ladder() { "Level" } else { "Player" };

        let table = levels::table(summary, noun, review);
        let mut topics = Vec::new();
        let mut mistakes = Vec::new();
        if let Some(review) = review {
            let names = Names::of(summary);
            for topic in review.topics(noun) {
                let legend = Prose::new(&names, &topic.legend);
                topics.push(TopicSection {
                    title: topic.title,
                    table: HtmlTable(topic.table),
                    legend,
                });
            }
            for player in &review.players {
                let links = mistake_links(player, viewer);
                if !links.is_empty() {
                    mistakes.push(WorstMoves { player: &player.name, links });
                }
            }
        }
        Some(Self { title, table: HtmlTable(table), notes: notes(run), topics, mistakes })
    }
}

fn mistake_links(player: &PlayerReview, viewer: &Viewer) -> Vec<MistakeLink> {
    let mut links = Vec::new();
    for mistake in player.mistakes(MISTAKES_SHOWN) {
        links.push(MistakeLink {
            text: truncated(&mistake.describe(), MAX_MISTAKE_CHARS),
            game: mistake.game,
            ply: mistake.ply,
            is_in_viewer: viewer.has_game(mistake.game),
        });
    }
    links
}

/// The paragraphs under the table.
fn notes(run: &Run) -> Vec<Prose> {
    let mut notes = Vec::new();
    notes.push(format!("{WHAT_ELO_IS} {}", standings::notes(run.summary, None)));
    if let Some(review) = run.excerpts.review() {
        notes.push(review.legend());
        notes.extend(review.unavailable_note());
    }
    if let Some(note) = run.excerpts.review_note() {
        notes.push(note);
    }
    let shared = levels::shared_options(&run.summary.players);
    if !shared.is_empty() {
        let options = truncated(&shared.join(", "), MAX_SHARED_OPTIONS_CHARS);
        notes.push(format!("All have {options}."));
    }

    let names = Names::of(run.summary);
    notes.iter().map(|note| Prose::new(&names, note)).collect()
}
