//! What to do about a step that did not pass.

use super::check;
use super::doubts::Doubts;
use super::draws;
use super::judge::Decision;
use super::repeats::MIN_DISTINCT_GAMES;
use super::tally::Tally;
use crate::spec::{Openings, PlayerSpec, RunSpec};
use crate::stats::bar::{Bar, Finding, Rule};
use crate::stats::{self, Figures, Verdict};
use crate::text::number::{counted, grouped, percent, round_up};

/// If a budget is this many times another and barely beats it, more nodes may no longer help.
const WIDE_RATIO: u64 = 8;

/// What to do next about the pairing at `index`. `None` if it passed or has no verdict.
pub fn for_step(
    spec: &RunSpec,
    doubts: &Doubts,
    index: usize,
    tally: &Tally,
    figures: &Figures,
) -> Option<String> {
    if tally.verdict()? == Verdict::Inconclusive
        && let Some(reason) = why_more_games_would_not_help(spec, index, tally)
    {
        let [a, b] = spec.names(index);
        let score = percent(figures.score);
        let draws = draws::aside(tally);
        return Some(format!("`{a}` scored {score} against `{b}`{draws}, but {reason}"));
    }
    let what_is_kept = check::what_is_kept(doubts.can_verify(spec, index));
    match tally.decision()? {
        Decision::Bar(finding) => {
            LadderStep::new(spec, index, tally)?.advice(finding, figures, &what_is_kept)
        }
        Decision::Lock(_) => super::lock::advice(spec, index, tally, figures, &what_is_kept),
        Decision::Sprt(verdict) => {
            check::advice(spec, index, verdict, tally, figures, &what_is_kept)
        }
        // The advice on a fault names a game by its number in the whole run, so the summary adds it.
        Decision::RecurringFault => None,
    }
}

/// A pairing of a ladder, with all that the advice about it draws on.
struct LadderStep<'a> {
    spec: &'a RunSpec,
    index: usize,
    tally: &'a Tally,
    bar: Bar,
    upper: &'a PlayerSpec,
    lower: &'a PlayerSpec,
}

impl<'a> LadderStep<'a> {
    fn new(spec: &'a RunSpec, index: usize, tally: &'a Tally) -> Option<Self> {
        let [upper, lower] = spec.pairings[index].seated(0).map(|player| &spec.players[player]);
        Some(Self { spec, index, tally, bar: spec.bar_of(index)?, upper, lower })
    }

    /// The figure that the bar judges: the score, or the margin on the scale of a score.
    fn judged_score(&self) -> f64 {
        stats::score(self.tally.judged())
    }

    /// States the score, and goes on with what the `finding` means and what to do about it.
    fn advice(&self, finding: Finding, figures: &Figures, what_is_kept: &str) -> Option<String> {
        let rest = match finding {
            Finding::Clears => return None,
            Finding::TooFlat => self.too_flat(figures),
            Finding::TooSteep => self.too_steep()?,
            Finding::Undecided => self.undecided(what_is_kept),
        };
        let score = self.bar.describe(self.judged_score());
        let draws = draws::aside(self.tally);
        let [a, b] = self.spec.names(self.index);
        Some(format!("`{a}` scored {score} against `{b}`{draws}, {rest}"))
    }

    fn too_flat(&self, figures: &Figures) -> String {
        let bar = self.bar.describe_limit(self.bar.score);
        let apart = self.spec.steps_apart(self.index);
        if apart > 1 && !draws::are_most_games(self.tally) {
            return format!(
                "which is {apart} rungs below it: under the {bar} bar. If the steps between them \
                 pass, these rungs do not form one order of strength. That happens when they differ \
                 in style, so make them differ in fewer settings."
            );
        }
        if figures.upper < 0.5 {
            let other_cause = if self.spec.declared_seating().is_some() {
                ", or check that more is better in the driver's `scores`"
            } else if self.spec.driver().is_some() {
                ", or check the driver's `winner`"
            } else {
                ""
            };
            return format!(
                "so it is the weaker of the two. List the rungs weakest first{other_cause}."
            );
        }
        format!("under the {bar} bar. {}", self.how_to_widen())
    }

    fn too_steep(&self) -> Option<String> {
        let ceiling = self.bar.describe_limit(self.bar.max_score?);
        let suggestion = match halfway(self.upper, self.lower) {
            Some(budget) => format!(" (try {})", counted(budget, "node")),
            None => String::new(),
        };
        Some(format!(
            "over the {ceiling} ceiling. Add a rung between them{suggestion}, or move them closer."
        ))
    }

    fn undecided(&self, what_is_kept: &str) -> String {
        if self.bar.is_too_narrow() {
            return "but the bar and the ceiling are too close together for any run to show that a \
                    score is between them. Move them further apart."
                .to_owned();
        }
        if let Some(more_games) = self.tally.games_to_come() {
            return self.needs_more_games(more_games, what_is_kept);
        }
        let ceiling = self.bar.max_score.unwrap_or(f64::MAX);
        if self.judged_score() > self.bar.score.midpoint(ceiling) {
            return "too close to the ceiling for any number of games to decide. Move the two rungs \
                    closer together."
                .to_owned();
        }
        format!("too close to the bar for any number of games to decide. {}", self.how_to_widen())
    }

    fn needs_more_games(&self, more_games: u64, what_is_kept: &str) -> String {
        let why = match self.bar.rule {
            Rule::Sequential { min_games, .. } if self.tally.games() < min_games => {
                format!("but no step is judged before {}", counted(min_games, "game"))
            }
            _ => "but that is not enough evidence yet".to_owned(),
        };
        format!(
            "{why}. About {} more games should decide: set `max_games = {}` under [bar] and run \
             again. {}",
            grouped(round_up(more_games)),
            check::raised_cap(self.tally, more_games),
            what_is_kept,
        )
    }

    /// Advice for two rungs that are too close in strength.
    fn how_to_widen(&self) -> String {
        let Self { spec, tally, upper, lower, .. } = *self;
        let a = &upper.name;
        let b = &lower.name;
        if spec.driver().is_some() && tally.is_mirrored() && upper.strength != lower.strength {
            return "They made the very same moves, so check that the driver applies each seat's \
                    `nodes`, `depth` and `random_moves`."
                .to_owned();
        }
        // A bar in points judges the margin, which a drawn game has too.
        if draws::are_most_games(tally) && self.bar.points.is_none() {
            return draws::advice(spec, tally, lower);
        }
        if lower.strength.has_softmax() {
            return format!(
                "Widen the gap: give `{b}` a higher `temperature` and `max_loss`, or `{a}` lower \
                 ones or a larger budget. They are in score units, where a chess pawn is 100."
            );
        }

        let more = if lower.strength.random_moves > 0.0 { "more" } else { "some" };
        let budgets = upper.strength.limits.nodes.zip(lower.strength.limits.nodes);
        let is_wide = budgets.is_some_and(|(high, low)| high / WIDE_RATIO >= low);
        if is_wide && upper.bot() == lower.bot() && upper.settings() == lower.settings() {
            return format!(
                "Their budgets are far apart already, so more nodes may not make this player \
                 stronger. `rungs calibrate` shows the range in which they do. Or give `{b}` {more} \
                 `random_moves`."
            );
        }
        format!(
            "Widen the gap: give `{a}` a larger budget, or give `{b}` a smaller one or {more} \
             `random_moves`."
        )
    }
}

/// If more games would only repeat earlier ones, says why, as a clause to follow "but".
fn why_more_games_would_not_help(spec: &RunSpec, index: usize, tally: &Tally) -> Option<String> {
    let more_openings = more_openings(spec);
    if tally.variety.is_insufficient()
        && let Some(distinct) = tally.variety.distinct_if_few()
    {
        return Some(format!(
            "there were only {}, and a verdict needs {MIN_DISTINCT_GAMES}. {more_openings}",
            counted(distinct, "distinct game"),
        ));
    }

    let Openings::Book { count, .. } = spec.openings else { return None };
    let unplayed = count.saturating_sub(tally.played);
    let is_short = unplayed == 0
        || tally.is_out_of_openings()
        || tally.games_to_come().is_some_and(|games| games > 2 * unplayed);
    if !is_short || !spec.opening_is_only_input(index) {
        return None;
    }
    Some(format!(
        "the book has too few openings to decide. Both players are deterministic, so each opening \
         counts only once. {more_openings}"
    ))
}

/// What to do about pairs that repeat.
pub fn more_openings(spec: &RunSpec) -> &'static str {
    match (spec.driver(), &spec.openings) {
        (Some(_), _) => "Have the driver generate more varied openings from `opening_seed`.",
        (None, Openings::Book { .. }) => "Use a book with more openings, or no book.",
        (None, Openings::Start) => {
            "Raise `opening_temperature`, give the players a `book`, or remove `from` under \
             [openings]."
        }
        (None, Openings::Seed) => "Use an opening book to get more varied games.",
    }
}

/// The geometric mean of the two rungs' node budgets, if they use the same bot.
fn halfway(upper: &PlayerSpec, lower: &PlayerSpec) -> Option<u64> {
    let high = upper.strength.limits.nodes?;
    let low = lower.strength.limits.nodes?;
    let geometric_mean = (u128::from(high) * u128::from(low)).isqrt() as u64;
    let middle = round_up(geometric_mean);
    (upper.bot() == lower.bot() && low < middle && middle < high).then_some(middle)
}
