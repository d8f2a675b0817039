//! What a level designer reads first: the table of levels, and what a review found in their moves.

use askama::Template;

use super::Run;
use super::common::{HtmlTable, Prose, truncated};
use super::excerpts::MISTAKES_SHOWN;
use super::viewer::Viewer;
use crate::report::levels;
use crate::report::prose::Names;
use crate::report::standings;
use crate::report::table::or_blank;
use crate::store::{Mistake, PlayerReview};

#[derive(Template)]
#[template(path = "levels.html")]
pub struct Levels<'a> {
    title: &'static str,
    table: HtmlTable,
    notes: Vec<Prose>,
    /// Each player that made a mistake, with its worst ones.
    mistakes: Vec<(&'a str, Vec<Link>)>,
}

struct Link {
    text: String,
    /// The game and the ply, if the viewer has that game.
    place: Option<(u64, usize)>,
}

impl<'a> Levels<'a> {
    /// `None` for a match or a check that has no review.
    pub fn new(run: &Run<'a>, viewer: &Viewer) -> Option<Self> {
        let (summary, review) = (run.summary, run.excerpts.review());
        if run.games() == 0 || !summary.is_ladder() && review.is_none() {
            return None;
        }
        let (title, noun) =
            if summary.is_ladder() { ("Levels", "Level") } else { ("Players", "Player") };
        let mut table = levels::table(summary, noun);
        let reviews = review.map_or(&[][..], |review| &review.players);
        for (row, player) in table.rows.iter_mut().zip(reviews) {
            let loss = player.loss().map(|(mean, error)| format!("{mean} {error}"));
            let blunders = player.blunder_share().map(|(rate, _)| rate);
            row.extend([or_blank(loss), or_blank(blunders), player.missed()]);
        }
        let columns = ["Mean loss", "Blunders", "Wins in one missed"].map(String::from);
        table.header.extend(review.into_iter().flat_map(|_| columns.clone()));

        let shared = levels::shared_options(&summary.players);
        let notes = [
            (!shared.is_empty())
                .then(|| format!("All have {}.", truncated(&shared.join(", "), 600))),
            Some(standings::notes(summary, false)),
            review.map(|review| review.legend()),
            run.excerpts.review_note(),
        ];
        let link = |mistake: &Mistake| Link {
            text: truncated(&mistake.describe(), 200),
            place: viewer.has_game(mistake.game).then_some((mistake.game, mistake.ply)),
        };
        let worst = |player: &'a PlayerReview| {
            (&*player.name, Vec::from_iter(player.mistakes(MISTAKES_SHOWN).map(link)))
        };
        let names = Names::of(summary);
        Some(Self {
            title,
            table: HtmlTable(table),
            notes: notes.iter().flatten().map(|note| Prose::new(&names, note)).collect(),
            mistakes: reviews.iter().map(worst).filter(|(_, links)| !links.is_empty()).collect(),
        })
    }
}
