//! The tables of a run with `seats`.

use super::table::{Table, or_blank};
use crate::analysis::{PairingSummary, SeatSummary, Summary, TableFigures};
use crate::spec::Seating;
use crate::stats::points::signed;
use crate::text::number::{grouped, percent};

/// The bounds on the true margin, if there are any.
pub fn margin_range(figures: &TableFigures) -> Option<String> {
    Some(format!("{} to {}", signed(figures.margin_lower?), signed(figures.margin_upper?)))
}

/// The table of pairings. `who` heads its first column, and `elo` fills its Elo column.
pub fn steps(
    summary: &Summary,
    who: &str,
    elo: impl Fn(&PairingSummary) -> Option<String>,
) -> Table {
    let has_majority_games = summary.seating.is_some_and(Seating::has_majority_games);
    let header = [
        who,
        "Games",
        if has_majority_games { "Wins alone" } else { "Wins" },
        "In majority",
        "Score",
        "True score",
        "Margin",
        "True margin",
        "Elo",
        "LLR",
        "Verdict",
    ];
    Table::new(&header, summary.pairings.iter().map(|step| step_row(step, elo(step))))
}

fn step_row(step: &PairingSummary, elo: Option<String>) -> [String; 11] {
    let table = step.table.filter(|_| step.figures.games > 0);
    let true_margin = table.as_ref().and_then(margin_range);
    // A row has one measure of the evidence: the LLR, the range of the margin or that of the score.
    let shows_true_score = table.is_some() && step.llr.is_none() && true_margin.is_none();
    let cells = [
        Some(format!("{} vs {}", step.a, step.b)),
        Some(grouped(step.figures.games)),
        table.map(|table| percent(table.win_share)),
        table.and_then(|table| table.win_share_in_majority).map(percent),
        table.is_some().then(|| percent(step.figures.score)),
        shows_true_score.then(|| step.figures.range()),
        table.map(|table| signed(table.margin)),
        true_margin,
        elo,
        step.llr.map(|llr| format!("{llr:.2}")),
        step.verdict.map(|verdict| verdict.to_string()),
    ];
    cells.map(or_blank)
}

/// What the figures of a pairing mean.
pub fn legend(seating: Seating) -> String {
    if seating.seats() == 1 {
        return "Both players play each deal, and the one with more points wins it. The margin is the \
                first one's lead in points."
            .to_owned();
    }
    let teams = seating.teams();
    let place = if teams == seating.seats() { "seat" } else { "team's seats" };
    let even = percent(1.0 / teams as f64);
    let rotation = format!(
        "On each deal, the first player takes each {place} in turn, and the second fills the others."
    );
    if seating.has_majority_games() {
        format!(
            "{rotation} Then they change roles. An equal player wins {even} of its games alone, and \
             {} in the majority. The score is how often one of its seats finishes above one of the \
             other's, where the game ranks them, and the margin is its mean lead in points.",
            percent(1.0 - 1.0 / teams as f64),
        )
    } else {
        format!(
            "{rotation} An equal player wins {even} of the games. The score is the share of its \
             opponents that it finishes above, and the margin is its lead in points over their mean."
        )
    }
}

/// How each seat did, whoever sat in it.
pub fn worth(summary: &Summary) -> Option<Table> {
    if summary.seats.is_empty() {
        return None;
    }
    let has_teams = summary.seating.is_some_and(|seating| seating.teams() < seating.seats());
    let total_points: f64 = summary.seats.iter().map(|seat| seat.points).sum();
    let mean = total_points / summary.seats.len() as f64;
    let row = |seat: &SeatSummary| {
        let team = or_blank(has_teams.then(|| seat.team.to_string()));
        [
            seat.seat.to_string(),
            team,
            percent(seat.win_share),
            percent(seat.score),
            signed(seat.points - mean),
        ]
    };
    let header = ["Seat", "Team", "Wins", "Score", "Points over the mean"];
    Some(Table::new(&header, summary.seats.iter().map(row)))
}
