//! A run's results, which serialize as `summary.json`, and how they are made from its tallies.

use std::collections::BTreeMap;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::advice;
use super::doubts::Doubts;
use super::faults::FaultTotals;
use super::forfeits::Forfeits;
use super::gates::Gates;
use super::judge::Decision;
use super::lock::LevelChange;
use super::pairing_summary::PairingSummary;
use super::seats::{SeatSummary, TableFigures, seats};
use super::standings::{PlayerSummary, first_seat_score, players};
use super::tally::Tally;
use super::warning::Warning;
use super::warnings;
use crate::spec::{Commits, Openings, RunSpec, Seating};
use crate::stats::bar;
use crate::stats::early_stopping::ScoreEstimate;
use crate::stats::stopping_rule::StoppingRule;
use crate::stats::{Figures, Pentanomial, Verdict};

/// The format of `summary.json`.
const FORMAT: u64 = 1;

/// The results of a run. It serializes as `summary.json`, and displays as the terminal's report.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    format: u64,
    pub(crate) name: String,
    pub(crate) game: String,
    pub(crate) seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) book: Option<BookSummary>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commits: Option<Commits>,
    /// Whether every game began at the usual starting position.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) from_start: bool,
    /// `None` for a match, which has no verdict.
    #[serde(flatten, serialize_with = "serialize_stopping_rule")]
    pub(crate) stopping_rule: Option<StoppingRule>,
    /// The names of the seats, such as White and Black. `None` if the game's rules are unavailable,
    /// or give no names.
    #[serde(skip)]
    pub(crate) seat_names: Option<[&'static str; 2]>,
    /// Whether the players' ratings are those of the calibration that this run confirms.
    #[serde(skip)]
    pub(crate) is_rated_by_search: bool,
    /// Whether the Elo of some step differs from that of its score, since the step stopped early.
    #[serde(skip)]
    pub(crate) is_corrected_for_stopping: bool,
    #[serde(skip)]
    pub(crate) seating: Option<Seating>,
    /// Whether every pairing has been played to its end.
    pub finished: bool,
    /// The verdict of the whole run, or `None` if a step has none. It covers every gate that the
    /// command asked for, such as that on speed.
    pub verdict: Option<Verdict>,
    /// The verdict of the pairings alone.
    #[serde(skip)]
    pub(crate) games_verdict: Option<Verdict>,
    /// The rungs, weakest first.
    pub players: Vec<PlayerSummary>,
    /// The share of the points that went to the seat that moves first, or `None` if no game counts.
    pub first_seat_score: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) seats: Vec<SeatSummary>,
    /// The steps, weakest first. With `opponents = "all"`, the rungs that are two apart follow
    /// them, then those that are three apart, and so on.
    pub pairings: Vec<PairingSummary>,
    /// Reasons to doubt the results.
    pub warnings: Vec<Warning>,
    #[serde(flatten, serialize_with = "serialize_gates")]
    pub(crate) gates: Gates,
}

/// Writes each gate's figures in a field of its own.
fn serialize_gates<S: Serializer>(gates: &Gates, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(gates.results.iter().map(|gate| (&gate.name, &gate.figures)))
}

/// The book that the openings came from.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct BookSummary {
    /// The file's name, which format 1 did not store.
    pub file: Option<String>,
    pub openings: u64,
}

/// Writes the field `bar`, which is null unless the run is a ladder, and for a check also `sprt` or
/// `lock`.
fn serialize_stopping_rule<S: Serializer>(
    stopping_rule: &Option<StoppingRule>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut fields = serializer.serialize_map(None)?;
    fields.serialize_entry("bar", &stopping_rule.and_then(StoppingRule::bar))?;
    match stopping_rule {
        Some(StoppingRule::Sprt(sprt)) => fields.serialize_entry("sprt", sprt)?,
        Some(StoppingRule::Lock(lock)) => fields.serialize_entry("lock", lock)?,
        Some(StoppingRule::Bar(_)) | None => {}
    }
    fields.end()
}

impl Summary {
    pub(crate) fn new(spec: &RunSpec, doubts: &Doubts, tallies: &[Tally]) -> Self {
        let estimates: Vec<_> = tallies.iter().map(Tally::unbiased_score).collect();
        let pairings = pairings(spec, doubts, tallies, &estimates);
        let verdict = games_verdict(&pairings);
        Self {
            format: FORMAT,
            name: spec.name.clone(),
            game: spec.game.clone(),
            seed: spec.seed,
            book: book(spec),
            commits: spec.commits.clone(),
            from_start: spec.openings == Openings::Start,
            stopping_rule: spec.stopping_rule,
            seat_names: seat_names(spec),
            is_rated_by_search: false,
            is_corrected_for_stopping: estimates.iter().any(Option::is_some),
            seating: spec.declared_seating(),
            seats: seats(spec, tallies),
            finished: tallies.iter().all(|tally| tally.end.is_some()),
            verdict,
            games_verdict: verdict,
            gates: Gates::default(),
            players: players(spec, tallies, &estimates),
            first_seat_score: first_seat_score(tallies),
            warnings: warnings::all(spec, doubts, tallies, &pairings),
            pairings,
        }
    }

    /// This summary of the games, with the `gates` taken into its verdict.
    pub(crate) fn with_gates(mut self, gates: Gates) -> Self {
        self.verdict = gates.verdict(self.games_verdict);
        for gate in &gates.results {
            self.warnings.extend(gate.warnings.iter().cloned());
        }
        if gates.awaited && self.finished && self.verdict != self.games_verdict {
            self.finished = false;
            self.warnings.push(warnings::unfinished());
        }
        self.gates = gates;
        self
    }

    pub(crate) fn is_ladder(&self) -> bool {
        matches!(self.stopping_rule, Some(StoppingRule::Bar(_)))
    }

    pub(crate) fn is_self_play(&self) -> bool {
        self.pairings.first().is_some_and(|pairing| pairing.a == pairing.b)
    }

    /// Drops the warning that says how to resume, for a run that is still playing or has just said so.
    pub(crate) fn forget_resume_advice(&mut self) {
        self.warnings.retain(|warning| warning.code != warnings::UNFINISHED);
    }

    /// Whether a ladder also has pairings of rungs that are not neighbours.
    pub(crate) fn has_distant_pairings(&self) -> bool {
        self.is_ladder() && self.pairings.len() >= self.players.len()
    }

    /// Each player's faults, over all of its pairings.
    pub(crate) fn faults(&self) -> FaultTotals {
        self.pairings.iter().flat_map(|step| step.faults.by_party([&step.a, &step.b])).collect()
    }

    /// Each kind of forfeit in each pairing, with a sentence on who did what.
    pub(crate) fn forfeits(&self) -> Vec<(&Forfeits, String)> {
        let mut all = Vec::new();
        for step in &self.pairings {
            for forfeits in &step.forfeits_by_kind {
                all.push((forfeits, forfeits.describe([&step.a, &step.b])));
            }
        }
        all
    }

    /// Whether the ratings of a ladder rest on its steps alone, although it has several.
    pub(crate) fn is_chain(&self) -> bool {
        self.is_ladder() && self.players.len() > 2 && !self.has_distant_pairings()
    }

    /// Whether some step has no verdict because of too many forfeits.
    pub(crate) fn is_broken(&self) -> bool {
        self.warnings.iter().any(|warning| warning.code == warnings::TOO_MANY_FORFEITS)
    }
}

fn book(spec: &RunSpec) -> Option<BookSummary> {
    let Openings::Book { count, .. } = spec.openings else { return None };
    Some(BookSummary { file: spec.book_name.clone(), openings: count })
}

/// The game's own names for its seats, if its rules are available and have any but the default.
fn seat_names(spec: &RunSpec) -> Option<[&'static str; 2]> {
    let names = spec.referee().ok()?.seat_names();
    (names != ["First", "Second"]).then_some(names)
}

/// The verdict of all the pairings. A recurring fault fails a check whatever its other pairings did.
fn games_verdict(pairings: &[PairingSummary]) -> Option<Verdict> {
    if pairings.iter().any(|step| step.recurring_fault.is_some()) {
        return Some(Verdict::Fail);
    }
    let verdicts: Option<Vec<Verdict>> = pairings.iter().map(|step| step.verdict).collect();
    verdicts.map(Verdict::worst)
}

/// Summarises each pairing. `estimates` has the unbiased score of each pairing whose observed score
/// is biased.
fn pairings(
    spec: &RunSpec,
    doubts: &Doubts,
    tallies: &[Tally],
    estimates: &[Option<ScoreEstimate>],
) -> Vec<PairingSummary> {
    let alpha = spec.stopping_rule.map_or(bar::DEFAULT_RISK, StoppingRule::alpha);
    // The bounds are slow to compute, and the short pairings of a large tournament have few
    // distinct pentanomials.
    let mut cache = BTreeMap::<Pentanomial, Figures>::new();
    let mut pairings = Vec::new();
    let mut earlier_games = 0;
    for (index, (tally, estimate)) in tallies.iter().zip(estimates).enumerate() {
        let compute = || Figures::new(&tally.scores, alpha);
        let mut figures = match tally.scores.pentanomial() {
            Some(pairs) => cache.entry(pairs).or_insert_with(compute).clone(),
            None => compute(),
        };
        if let Some(estimate) = *estimate {
            figures.set_estimate(estimate);
        }

        let mut summary = pairing(spec, doubts, index, tally, figures);
        if tally.decision() == Some(Decision::RecurringFault)
            && let Some(mut fault) = tally.recurring_fault.clone()
        {
            fault.game += earlier_games;
            summary.advice = Some(fault.advice(&summary.a));
            summary.recurring_fault = Some(fault);
        }
        for forfeits in &mut summary.forfeits_by_kind {
            forfeits.first_game += earlier_games;
        }
        earlier_games += tally.games_played();
        pairings.push(summary);
    }
    pairings
}

fn pairing(
    spec: &RunSpec,
    doubts: &Doubts,
    index: usize,
    tally: &Tally,
    figures: Figures,
) -> PairingSummary {
    let [a, b] = spec.names(index).map(String::from);
    let [losses, draws, wins] = tally.results;
    let (llr, llr_bounds) = tally.llr().unzip();
    PairingSummary {
        a,
        b,
        wins,
        losses,
        draws,
        forfeits: tally.forfeits(),
        faults: tally.faults,
        forfeits_by_kind: tally.forfeits_by_kind.clone(),
        recurring_fault: None,
        repeated_games: tally.repeated_games(),
        llr,
        llr_bounds,
        lock: spec.lock().map(|_| LevelChange::new(tally, &figures)),
        identical: spec.is_check().then(|| tally.is_mirrored()),
        verdict: tally.verdict(),
        advice: advice::for_step(spec, doubts, index, tally, &figures),
        figures,
        table: TableFigures::new(spec, tally),
        endings: tally.endings.clone(),
    }
}
