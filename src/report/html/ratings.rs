//! The ratings: against the budget, as a list, and as a cross table.

use askama::Template;

use super::Run;
use super::axis::Axis;
use super::chart::{Chart, Estimate, Interval, Legend, Symbol};
use super::common::{Prose, left_out};
use crate::analysis::PlayerSummary;
use crate::report::prose::Names;
use crate::report::standings::{RatingList, ladder_notes};
use crate::report::terminal::signed;
use crate::spec::PlayerSpec;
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
    crossed: usize,
    left_out: String,
}

struct Row<'a> {
    player: &'a PlayerSummary,
    elo: String,
    interval: Interval,
    /// Its row of the cross table, which is empty if the table omits this player.
    cells: Vec<Option<Cell>>,
}

#[derive(Clone)]
struct Cell {
    score: f64,
    tooltip: String,
}

impl Cell {
    /// How strongly it is tinted, in hundredths.
    fn tint(&self) -> f64 {
        ((self.score - 0.5).abs() * 70.0).round()
    }
}

impl<'a> Ratings<'a> {
    /// `None` for a check, which measures each Elo difference separately, if there are no games, or if a
    /// calibration has a curve of its own.
    pub fn new(run: &Run<'a>) -> Option<Self> {
        if matches!(run.summary.stopping_rule, Some(StoppingRule::Sprt(_)))
            || run.games() == 0
            || run.summary.is_self_play()
            || run.summary.is_rated_by_search
        {
            return None;
        }
        let (players, spec) = (&run.summary.players, &run.manifest.spec);
        let mut has_played = vec![false; players.len()];
        let played = || {
            spec.pairings
                .iter()
                .zip(&run.summary.pairings)
                .filter(|(_, step)| step.figures.games > 0)
        };
        played().flat_map(|(pairing, _)| pairing.seated(0)).for_each(|at| has_played[at] = true);
        let mut order = Vec::from_iter((0..players.len()).filter(|&at| has_played[at]));
        order.sort_by(|&one, &other| players[other].elo.total_cmp(&players[one].elo));
        order.sort_by_key(|&at| players[at].group);
        let rated: Vec<_> =
            order.iter().map(|&at| (&*players[at].name, players[at].rating())).collect();
        let list = RatingList(&rated);

        let crossed = if order.len() > 2 { order.len().min(MAX_CROSS_TABLE_PLAYERS) } else { 0 };
        let mut cells = vec![vec![None; crossed]; crossed];
        for (pairing, step) in played() {
            let rank = |player| order[..crossed].iter().position(|&at| at == player);
            let Some((a, b)) = rank(pairing.a).zip(rank(pairing.b)) else { continue };
            let cell = |score, wins, losses| {
                let [wins, draws, losses] = [wins, step.draws, losses].map(grouped);
                Some(Cell { score, tooltip: format!("{wins} won, {draws} drawn, {losses} lost") })
            };
            cells[a][b] = cell(step.figures.score, step.wins, step.losses);
            cells[b][a] = cell(1.0 - step.figures.score, step.losses, step.wins);
        }

        let ends = |player: &PlayerSummary| {
            [-1.0, 0.0, 1.0].map(|side| player.elo + side * player.elo_error)
        };
        let axis = Axis::padded("", order.iter().flat_map(|&at| ends(&players[at])), 1.0, signed);
        let mut cells = cells.into_iter();
        let row = |&at: &usize| Row {
            player: &players[at],
            elo: list.elo(&players[at].rating()),
            interval: Interval::new(&axis, ends(&players[at]), &[]),
            cells: cells.next().unwrap_or_default(),
        };
        let curve = curve(order.iter().map(|&at| (&spec.players[at], &players[at])), &list);
        let mut legend = vec![(Symbol::Dot, "Rating, with its 95% interval")];
        if curve.as_ref().is_some_and(Chart::has_lines) {
            legend.push((Symbol::Line, "Joins players that differ only in nodes"));
            legend.push((Symbol::Band, "95% interval"));
        }
        Some(Self {
            legend: Legend::new(legend),
            caption: Prose::new(
                &Names::of(run.summary),
                &format!("{} {}", list.notes(None, None), ladder_notes(run.summary)),
            ),
            is_split: list.is_split(),
            curve,
            rows: order.iter().map(row).collect(),
            left_out: left_out(MAX_CROSS_TABLE_PLAYERS, order.len(), "player", "pairings.csv"),
            crossed,
        })
    }
}

/// Elo against the budget. A line joins only players that differ in nothing else.
fn curve<'a>(
    players: impl Iterator<Item = (&'a PlayerSpec, &'a PlayerSummary)>,
    list: &RatingList,
) -> Option<Chart> {
    let measured = |(spec, player): (&'a PlayerSpec, &'a PlayerSummary)| {
        let x = player.nodes?.max(1) as f64;
        Some((spec, player, Estimate { x, y: player.elo, error: player.elo_error }))
    };
    let mut points: Vec<_> = players.filter_map(measured).collect();
    points.sort_by(|one, other| one.2.x.total_cmp(&other.2.x));
    if list.is_split() || points.first()?.2.x == points.last()?.2.x {
        return None;
    }
    let mut chart = Chart::new(
        "Elo against the budget in nodes. The list that follows has the figures.".to_owned(),
        Axis::logarithmic("Nodes per move (log scale)", points.iter().map(|point| point.2.x)),
        Axis::padded("Elo", points.iter().flat_map(|point| point.2.ends()), 1.0, signed),
    );
    let mut lines = Vec::<(PlayerSpec, Vec<Estimate>)>::new();
    for &(spec, player, point) in &points {
        let mut without_budget = PlayerSpec { name: String::new(), ..spec.clone() };
        without_budget.strength.limits.nodes = None;
        match lines.iter_mut().find(|(known, _)| *known == without_budget) {
            Some((_, line)) => line.push(point),
            None => lines.push((without_budget, vec![point])),
        }
        let mut budget = counted(player.nodes.unwrap_or_default(), "node");
        budget
            .extend(player.random_moves.map(|share| format!(", {} random", chosen_percent(share))));
        chart.dot(
            point,
            &player.name,
            format!("{}: {budget}, {} Elo", player.name, list.elo(&player.rating())),
        );
    }
    lines.iter().filter(|(_, line)| line.len() > 1).for_each(|(_, line)| chart.curve(line));
    Some(chart)
}
