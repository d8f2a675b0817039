//! The ratings: against the budget, as a list, and as a cross table.

use askama::Template;

use super::axis::Axis;
use super::chart::{Bounds, Chart, Estimate, Interval, Legend, Symbol};
use super::common::{Prose, left_out};
use super::run::Run;
use crate::analysis::{PairingSummary, PlayerSummary};
use crate::report::prose::Names;
use crate::report::rating_range::{RatingRange, rating_ranges};
use crate::report::standings::{RatingList, ladder_notes};
use crate::report::wording::signed;
use crate::spec::{Pairing, PlayerSpec};
use crate::stats::stopping_rule::StoppingRule;
use crate::text::number::{chosen_percent, counted, grouped};

/// The most players that a cross table shows.
const MAX_CROSS_TABLE_PLAYERS: usize = 24;

#[derive(Template)]
#[template(path = "ratings.html")]
pub struct Ratings<'a> {
    caption: Prose,
    legend: Legend,
    is_split: bool,
    curve: Option<Chart>,
    /// By group, the strongest first.
    rows: Vec<Row<'a>>,
    /// How many of the first rows are in the cross table.
    crossed: usize,
    left_out: String,
}

struct Row<'a> {
    player: &'a PlayerSummary,
    elo: String,
    /// `None` if the games set no limit on either side.
    interval: Option<Interval>,
    /// The player's row of the cross table. Empty if the table omits this player.
    cells: Vec<Option<Cell>>,
}

#[derive(Clone)]
struct Cell {
    score: f64,
    tooltip: String,
}

impl Cell {
    fn new(score: f64, wins: u64, draws: u64, losses: u64) -> Self {
        let tooltip =
            format!("{} won, {} drawn, {} lost", grouped(wins), grouped(draws), grouped(losses));
        Self { score, tooltip }
    }

    /// How strongly it is tinted, in hundredths.
    fn tint(&self) -> f64 {
        ((self.score - 0.5).abs() * 70.0).round()
    }
}

/// A player that has played, with what is shown of its rating.
struct Rated<'a> {
    spec: &'a PlayerSpec,
    player: &'a PlayerSummary,
    /// The rating in words.
    elo: String,
    bounds: Option<Bounds>,
}

impl<'a> Ratings<'a> {
    /// `None` for a check, which measures each Elo difference separately, if there are no games, or if a
    /// calibration has a curve of its own.
    pub fn new(run: &Run<'a>) -> Option<Self> {
        if run.summary.stopping_rule.is_some_and(StoppingRule::is_check)
            || run.games() == 0
            || run.summary.is_self_play()
            || run.summary.is_rated_by_search
        {
            return None;
        }
        let players = &run.summary.players;
        let ranking = ranking(run);
        let ratings: Vec<_> =
            ranking.iter().map(|&index| (&*players[index].name, players[index].rating())).collect();
        let list = RatingList(&ratings);

        let ranges = rating_ranges(run.summary);
        let mut ranked = Vec::new();
        for &index in &ranking {
            let player = &players[index];
            ranked.push(Rated {
                spec: &run.manifest.spec.players[index],
                player,
                elo: list.elo(&player.rating(), ranges[index]),
                bounds: bounds(player, ranges[index]),
            });
        }
        let curve = if list.is_split() { None } else { curve(&ranked) };
        let legend = legend(&ranked, curve.as_ref());

        let crossed =
            if ranking.len() > 2 { ranking.len().min(MAX_CROSS_TABLE_PLAYERS) } else { 0 };
        let notes = format!("{} {}", list.notes(None, None), ladder_notes(run.summary));
        Some(Self {
            caption: Prose::new(&Names::of(run.summary), &notes),
            legend,
            is_split: list.is_split(),
            curve,
            rows: rows(ranked, cross_table(run, &ranking[..crossed])),
            crossed,
            left_out: left_out(MAX_CROSS_TABLE_PLAYERS, ranking.len(), "player", "pairings.csv"),
        })
    }
}

/// The pairings that have games, each with its results.
fn played<'a>(run: &Run<'a>) -> impl Iterator<Item = (&'a Pairing, &'a PairingSummary)> {
    let pairings = run.manifest.spec.pairings.iter().zip(&run.summary.pairings);
    pairings.filter(|(_, step)| step.figures.games > 0)
}

/// The indices of the players that have played: by group, and within each the strongest first.
fn ranking(run: &Run) -> Vec<usize> {
    let players = &run.summary.players;
    let mut has_played = vec![false; players.len()];
    for (pairing, _) in played(run) {
        has_played[pairing.a] = true;
        has_played[pairing.b] = true;
    }
    let mut ranking: Vec<usize> = (0..players.len()).filter(|&index| has_played[index]).collect();
    ranking.sort_by(|&one, &other| players[other].elo.total_cmp(&players[one].elo));
    ranking.sort_by_key(|&index| players[index].group);
    ranking
}

/// How a rating is drawn. After a clean sweep the dot is at the bound, and the other end is open.
fn bounds(player: &PlayerSummary, range: RatingRange) -> Option<Bounds> {
    Some(match range {
        RatingRange::Closed => Bounds {
            lower: player.elo - player.elo_error,
            value: player.elo,
            upper: player.elo + player.elo_error,
        },
        RatingRange::Above(floor) => Bounds { lower: floor, value: floor, upper: f64::INFINITY },
        RatingRange::Below(ceiling) => {
            Bounds { lower: f64::NEG_INFINITY, value: ceiling, upper: ceiling }
        }
        RatingRange::Unknown => return None,
    })
}

/// What each of `players` scored against each other. A cell is `None` if the two have not met.
fn cross_table(run: &Run, players: &[usize]) -> Vec<Vec<Option<Cell>>> {
    let rank = |player: usize| players.iter().position(|&index| index == player);
    let mut cells = vec![vec![None; players.len()]; players.len()];
    for (pairing, step) in played(run) {
        if let (Some(a), Some(b)) = (rank(pairing.a), rank(pairing.b)) {
            let score = step.figures.score;
            cells[a][b] = Some(Cell::new(score, step.wins, step.draws, step.losses));
            cells[b][a] = Some(Cell::new(1.0 - score, step.losses, step.draws, step.wins));
        }
    }
    cells
}

fn rows(ranked: Vec<Rated<'_>>, cross_table: Vec<Vec<Option<Cell>>>) -> Vec<Row<'_>> {
    let drawn = ranked.iter().filter_map(|rated| rated.bounds);
    let axis = Axis::padded("", drawn.flat_map(Bounds::finite_values), 1.0, signed);

    let mut cross_rows = cross_table.into_iter();
    let mut rows = Vec::new();
    for Rated { player, elo, bounds, .. } in ranked {
        let interval = bounds.map(|bounds| Interval::new(&axis, bounds, &[]));
        rows.push(Row { player, elo, interval, cells: cross_rows.next().unwrap_or_default() });
    }
    rows
}

fn legend(ranked: &[Rated], curve: Option<&Chart>) -> Legend {
    let dot = if ranked.iter().any(|rated| rated.player.elo_is_bound) {
        "Rating, with its 95% interval; or a bound, with a bar to the edge"
    } else {
        "Rating, with its 95% interval"
    };
    let mut entries = vec![(Symbol::Dot, dot)];
    if curve.is_some_and(Chart::has_lines) {
        entries.push((Symbol::Line, "Joins players that differ only in nodes"));
        entries.push((Symbol::Band, "95% interval"));
    }
    Legend::new(entries)
}

/// A player on the chart of Elo against the budget.
struct Point<'a> {
    rated: &'a Rated<'a>,
    nodes: f64,
    bounds: Bounds,
}

impl Point<'_> {
    fn tooltip(&self) -> String {
        let Rated { player, elo, .. } = self.rated;
        let mut budget = counted(player.nodes.unwrap_or_default(), "node");
        if let Some(share) = player.random_moves {
            budget += &format!(", {} random", chosen_percent(share));
        }
        format!("{}: {budget}, {elo} Elo", player.name)
    }
}

/// The chart of Elo against the budget, if there are at least two budgets.
fn curve(ranked: &[Rated]) -> Option<Chart> {
    let mut points = Vec::new();
    for rated in ranked {
        if let (Some(nodes), Some(bounds)) = (rated.player.nodes, rated.bounds) {
            points.push(Point { rated, nodes: nodes.max(1) as f64, bounds });
        }
    }
    points.sort_by(|one, other| one.nodes.total_cmp(&other.nodes));
    if points.first()?.nodes == points.last()?.nodes {
        return None;
    }

    let heights = points.iter().flat_map(|point| point.bounds.finite_values());
    let mut chart = Chart::new(
        "Elo against the budget in nodes. The list that follows has the figures.".to_owned(),
        Axis::logarithmic("Nodes per move (log scale)", points.iter().map(|point| point.nodes)),
        Axis::padded("Elo", heights, 1.0, signed),
    );
    for point in &points {
        chart.dot_with_bounds(point.nodes, point.bounds, &point.rated.player.name, point.tooltip());
    }
    for family in families(&points) {
        if family.estimates.len() > 1 {
            chart.curve(&family.estimates);
        }
    }
    Some(chart)
}

/// Players that differ only in nodes, which a line joins.
struct Family {
    /// What they share: a player without its name and its budget.
    spec: PlayerSpec,
    estimates: Vec<Estimate>,
}

/// A rating that is only a bound is in no family, since a band would give it a second end.
fn families(points: &[Point]) -> Vec<Family> {
    let mut families = Vec::<Family>::new();
    for point in points.iter().filter(|point| !point.rated.player.elo_is_bound) {
        let player = point.rated.player;
        let estimate = Estimate { x: point.nodes, y: player.elo, error: player.elo_error };
        let mut spec = PlayerSpec { name: String::new(), ..point.rated.spec.clone() };
        spec.strength.limits.nodes = None;
        match families.iter_mut().find(|family| family.spec == spec) {
            Some(family) => family.estimates.push(estimate),
            None => families.push(Family { spec, estimates: vec![estimate] }),
        }
    }
    families
}
