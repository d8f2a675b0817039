//! The results so far, and the lines that report them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::arena::pgn::time_control;
use crate::protocol::EngineInfo;
use crate::spec::PlayerSpec;
use crate::stats::Verdict;
use crate::stats::elo::{Estimate, unregularized_estimate};

const RULE: &str = "--------------------------------------------------";

/// One side's results, under the names that fastchess's `config.json` has.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    wins: u32,
    losses: u32,
    draws: u32,
    #[serde(rename = "penta_WW")]
    ww: u32,
    #[serde(rename = "penta_WD")]
    wd: u32,
    #[serde(rename = "penta_WL")]
    wl: u32,
    #[serde(rename = "penta_DD")]
    dd: u32,
    #[serde(rename = "penta_LD")]
    ld: u32,
    #[serde(rename = "penta_LL")]
    ll: u32,
}

impl Counts {
    /// Adds a game or a pair, by the half points of each game.
    fn add(&mut self, games: &[usize]) {
        let bump = |count: &mut u32| *count = count.saturating_add(1);
        games
            .iter()
            .for_each(|&earned| bump([&mut self.losses, &mut self.draws, &mut self.wins][earned]));
        if let &[one, two] = games {
            let even = if one == two { &mut self.dd } else { &mut self.wl };
            bump([&mut self.ll, &mut self.ld, even, &mut self.wd, &mut self.ww][one + two]);
        }
    }

    /// Losses, draws and wins.
    fn results(&self) -> [u64; 3] {
        [self.losses, self.draws, self.wins].map(u64::from)
    }

    fn pentanomial(&self) -> [u64; 5] {
        [self.ll, self.ld, self.wl.saturating_add(self.dd), self.wd, self.ww].map(u64::from)
    }
}

/// What is reported of one side's results.
struct Figures {
    results: [u64; 3],
    pentanomial: [u64; 5],
    games: u64,
    /// The share of the points.
    score: f64,
    /// The share of the even pairs, or else of the drawn games.
    draw_ratio: f64,
    estimate: Estimate,
}

impl Figures {
    fn new(results: [u64; 3], pentanomial: [u64; 5], has_pairs: bool) -> Self {
        let (games, counts): (u64, &[u64]) =
            (results.iter().sum(), if has_pairs { &pentanomial } else { &results });
        let score = (results[2] as f64 + results[1] as f64 / 2.0) / games as f64;
        let draw_ratio = counts[counts.len() / 2] as f64 / counts.iter().sum::<u64>() as f64;
        Self {
            results,
            pentanomial,
            games,
            score,
            draw_ratio,
            estimate: unregularized_estimate(counts),
        }
    }
}

/// `number` with so many decimals, as C prints it.
fn fixed(number: f64, decimals: usize) -> String {
    match (number.is_nan(), number.is_sign_negative()) {
        (true, true) => "-nan".to_owned(),
        (true, false) => "nan".to_owned(),
        _ => format!("{number:.decimals$}"),
    }
}

fn with_error(number: f64, error: f64) -> String {
    format!("{} +/- {}", fixed(number, 2), fixed(error, 2))
}

#[derive(Clone, Default)]
pub struct Scoreboard {
    /// By pairing, from the side of its first engine.
    pub counts: Vec<Counts>,
    /// By encounter, the half points of a game whose pair is not complete.
    pub half_pairs: BTreeMap<u64, usize>,
}

impl Scoreboard {
    /// Adds the half points of a pairing's first engine in a game. Returns whether the counts changed.
    pub fn add(&mut self, settings: &Settings, game: u64, earned: usize) -> bool {
        let (counts, encounter) =
            (&mut self.counts[settings.order.pairing(game)], settings.order.encounter(game));
        match self.half_pairs.remove(&encounter) {
            Some(other) => counts.add(&[other.min(2), earned]),
            None if settings.report.has_pairs => {
                return self.half_pairs.insert(encounter, earned).is_some();
            }
            None => counts.add(&[earned]),
        }
        true
    }

    pub fn has_results(&self, pairing: usize) -> bool {
        self.counts[pairing].results() != [0; 3]
    }

    fn figures(&self, settings: &Settings, pairing: usize) -> Figures {
        let counts = &self.counts[pairing];
        Figures::new(counts.results(), counts.pentanomial(), settings.report.has_pairs)
    }

    fn llr(&self, settings: &Settings, pairing: usize) -> Option<f64> {
        let (report, counts) = (&settings.report, &self.counts[pairing]);
        report.sprt.map(|sprt| match (report.has_pairs, report.is_bayes_elo) {
            (true, _) => sprt.llr(&counts.pentanomial()),
            (_, true) => sprt.bayes_elo_llr(counts.results()),
            _ => sprt.llr(&counts.results()),
        })
    }

    /// The hypothesis that the SPRT has accepted.
    pub fn accepted(&self, settings: &Settings, pairing: usize) -> Option<&'static str> {
        match settings.report.sprt?.verdict(self.llr(settings, pairing)?) {
            Verdict::Pass => Some("H1"),
            Verdict::Fail => Some("H0"),
            Verdict::Inconclusive => None,
        }
    }

    /// The line `Score of`, which only cutechess's format has.
    pub fn score_line(&self, settings: &Settings, pairing: usize) -> Option<String> {
        settings.report.is_cutechess_format.then(|| {
            let Figures { results: [losses, draws, wins], score, games, .. } =
                self.figures(settings, pairing);
            let [a, b] = settings.spec.names(pairing);
            format!("Score of {a} vs {b}: {wins} - {losses} - {draws}  [{score:.3}] {games}")
        })
    }

    /// The ratings, and where any SPRT stands.
    pub fn block(&self, settings: &Settings, engines: &[EngineInfo], pairing: usize) -> String {
        let ratings = match (settings.spec.players.len(), settings.report.is_cutechess_format) {
            (2, false) => self.head_to_head(settings, engines),
            (2, true) => {
                let Figures { estimate: Estimate { elo, error, los, .. }, draw_ratio, .. } =
                    self.figures(settings, 0);
                let [los, draw_ratio] = [los, draw_ratio].map(|share| fixed(100.0 * share, 2));
                format!(
                    "Elo difference: {}, LOS: {los} %, DrawRatio: {draw_ratio} %",
                    with_error(elo, error)
                )
            }
            _ => self.ranking(settings),
        };
        let sprt =
            self.sprt_line(settings, pairing).map(|line| format!("\n{line}")).unwrap_or_default();
        if settings.report.is_cutechess_format {
            ratings + &sprt
        } else {
            format!("{RULE}\n{ratings}{sprt}\n{RULE}")
        }
    }

    fn sprt_line(&self, settings: &Settings, pairing: usize) -> Option<String> {
        let (sprt, llr) = (settings.report.sprt?, self.llr(settings, pairing)?);
        let (lower, upper) = sprt.bounds();
        let percent = 100.0 * llr / if llr < 0.0 { -lower } else { upper };
        Some(if settings.report.is_cutechess_format {
            let result = self.accepted(settings, pairing).map(|it| format!(" - {it} was accepted"));
            format!(
                "SPRT: llr {llr:.2} ({:.1}%), lbound {lower:.2}, ubound {upper:.2}{}",
                percent.abs(),
                result.unwrap_or_default()
            )
        } else {
            format!(
                "LLR: {llr:.2} ({percent:.1}%) ({lower:.2}, {upper:.2}) [{:.2}, {:.2}]",
                sprt.elo0, sprt.elo1
            )
        })
    }

    fn head_to_head(&self, settings: &Settings, engines: &[EngineInfo]) -> String {
        let (spec, Counts { wl, dd, .. }) = (&settings.spec, self.counts[0]);
        let Figures {
            results: [losses, draws, wins],
            pentanomial,
            games,
            score,
            draw_ratio,
            estimate,
        } = self.figures(settings, 0);
        let both = |describe: &dyn Fn(usize) -> String| match [0, 1].map(describe) {
            [a, b] if a == b => a,
            [a, b] => format!("{a} - {b}"),
        };
        let option = |name: &str, unit: &str| {
            both(&|at| {
                let set = spec.players[at].engine().and_then(|engine| engine.options.value(name));
                let value = set.or(engines[at].options.as_ref().and_then(|it| it.default_of(name)));
                value.map_or("NULL".to_owned(), |value| format!("{value}{unit}"))
            })
        };
        let conditions =
            [both(&|at| limit(&spec.players[at])), option("Threads", "t"), option("Hash", "MB")];
        let conditions =
            Vec::from_iter(conditions.into_iter().chain(spec.book_name.clone())).join(", ");
        let (mut pairs_ratio, mut pairs) = Default::default();
        if settings.report.has_pairs {
            let ([ll, ld, _, wd, ww], ratio) =
                (pentanomial, |a: u64, b: u64| fixed(a as f64 / b as f64, 2));
            pairs_ratio = format!(", PairsRatio: {}", ratio(ww + wd, ld + ll));
            pairs = format!(
                "\nPtnml(0-2): {pentanomial:?}, WL/DD Ratio: {}",
                ratio(wl.into(), dd.into())
            );
        }
        let ([a, b], points) = (spec.names(0), wins as f64 + draws as f64 / 2.0);
        let [los, draw_ratio, score] =
            [estimate.los, draw_ratio, score].map(|share| fixed(100.0 * share, 2));
        format!(
            "Results of {a} vs {b} ({conditions}):\nElo: {}, nElo: {}\n\
             LOS: {los} %, DrawRatio: {draw_ratio} %{pairs_ratio}\n\
             Games: {games}, Wins: {wins}, Losses: {losses}, Draws: {draws}, Points: {points:.1} ({score} %){pairs}",
            with_error(estimate.elo, estimate.error),
            with_error(estimate.normalized, estimate.normalized_error),
        )
    }

    /// Each engine's results against all the others, the best first.
    fn ranking(&self, settings: &Settings) -> String {
        let (spec, report) = (&settings.spec, &settings.report);
        let mut totals = vec![([0; 3], [0; 5]); spec.players.len()];
        for (pairing, counts) in spec.pairings.iter().zip(&self.counts) {
            let (mut results, mut pentanomial) = (counts.results(), counts.pentanomial());
            for player in pairing.seated(0) {
                let (all_results, all_pairs) = &mut totals[player];
                let sums = all_results
                    .iter_mut()
                    .zip(results)
                    .chain(all_pairs.iter_mut().zip(pentanomial));
                sums.for_each(|(total, count)| *total += count);
                results.reverse();
                pentanomial.reverse();
            }
        }
        let figures = totals
            .into_iter()
            .map(|(results, pairs)| Figures::new(results, pairs, report.has_pairs));
        let mut rows = Vec::from_iter(spec.players.iter().zip(figures));
        let key = |figures: &Figures| if figures.games == 0 { -1.0 } else { figures.score };
        rows.sort_by(|(_, a), (_, b)| key(b).total_cmp(&key(a)));
        let width = spec.players.iter().map(|player| player.name.len()).fold(25, usize::max);
        let line = |rank: &str, name: &str, cells: [String; 7], pairs: String| {
            let cells = String::from_iter(cells.map(|cell| format!(" {cell:>10}")));
            let pairs =
                if report.is_cutechess_format { String::new() } else { format!(" {pairs:>20}") };
            format!("{rank:>4} {name:width$}{cells}{pairs}")
        };
        let header = ["Elo", "+/-", "nElo", "+/-", "Games", "Score", "Draw"].map(String::from);
        let mut lines = vec![line("Rank", "Name", header, "Ptnml(0-2)".to_owned())];
        for ((player, it), rank) in rows.iter().zip(1..) {
            let Estimate { elo, error, normalized, normalized_error, .. } = it.estimate;
            let [a, b, c, d] =
                [elo, error, normalized, normalized_error].map(|number| fixed(number, 2));
            let [score, draws] =
                [it.score, it.draw_ratio].map(|share| fixed(100.0 * share, 1) + "%");
            let pairs =
                if report.has_pairs { format!("{:?}", it.pentanomial) } else { String::new() };
            lines.push(line(
                &format!("{rank}"),
                &player.name,
                [a, b, c, d, it.games.to_string(), score, draws],
                pairs,
            ));
        }
        lines.join("\n")
    }
}

/// The one limit that a report names.
fn limit(player: &PlayerSpec) -> String {
    let limits = player.strength.limits;
    match (player.engine().and_then(|engine| engine.timing), limits.depth) {
        (Some(timing), _) => time_control(Some(timing)),
        (None, Some(depth)) => format!("{depth} plies"),
        (None, None) => format!("{} nodes", limits.nodes.unwrap_or(0)),
    }
}
