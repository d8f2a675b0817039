//! Finds the settings that make the ladder asked for, writes it, and confirms it on fresh seeds.
//!
//! Each round of the search is an ordinary match in a folder of its own, and follows from the games
//! before it alone. So a search resumes, and gives the same bytes, as any run does.

mod allowance;
mod explain;
mod findings;
mod games;
mod search;
mod site;
mod turning_point;

use std::path::{Path, PathBuf};

pub(crate) use allowance::Allowance;
pub(crate) use search::{Goal, TOLERANCE};

use self::allowance::Allotted;
use self::games::{Games, Novelty};
use self::search::{Search, Standing, Steps};
use self::site::Site;
use crate::analysis::calibration::{Calibration, Ending};
use crate::commands::{Event, Run, RunOptions};
use crate::error::{Error, Result};
use crate::play::Catalog;
use crate::spec::calibration::{Draft, Source};
use crate::stats::bar::Bar;
use crate::stats::elo::to_score;
use crate::text::number::{chosen_percent, percent};
use crate::text::{digest, file};

/// What a user asks of a calibration.
pub(crate) struct Order {
    pub source: Source,
    /// Its targets are ratings, on the anchor's scale if there is one.
    pub goal: Goal,
    pub tolerance: f64,
    pub allowance: Allowance,
    /// Where the new ladder file goes.
    pub write: PathBuf,
    /// Whether it may replace a file of the user's.
    pub force: bool,
}

/// What happens along the way, for whoever shows progress.
pub(crate) enum Stage<'a> {
    /// The search is about to begin, or to resume, in this folder.
    Searching(&'a Path),
    /// A round of this many games is next.
    Round {
        number: usize,
        games: u64,
    },
    InRound(Event<'a>),
    /// Where the search stands after it.
    Assessed(&'a Calibration),
    /// The new ladder file has taken the place of another.
    Replaced(&'a Path),
    Confirming,
    InRun(Event<'a>),
}

type Observer<'a> = &'a (dyn Fn(Stage) + Sync);

/// A calibration that has come to its end.
pub(crate) struct Calibrated {
    pub calibration: Calibration,
    pub confirmation: Option<Run>,
    pub folder: PathBuf,
}

enum Next {
    Play(Allotted),
    End(Ending),
}

impl Order {
    pub fn carry_out(
        &self,
        options: &RunOptions,
        catalog: &Catalog,
        observe: Observer,
    ) -> Result<Calibrated> {
        let mut search = self.search()?;
        let mut site = Site::open(self, options, catalog, observe)?;
        let folder = site.path().to_owned();
        observe(Stage::Searching(&folder));
        let mut games = Games::new(&self.source, catalog, options, site.search_path(), observe);
        let (standing, mut calibration) = self.play_rounds(&mut search, &mut games, observe)?;

        calibration.notes.extend(explain::doubts(games.faults(), games.has_unchecked_games));

        let mut contest = None;
        if !calibration.outcome.is_unmet() {
            let remark = explain::remark(&calibration);
            let anchor = self.source.anchor.as_ref().map(|_| calibration.rungs[0].elo);
            let draft = Draft { rungs: &standing.placement.rungs, anchor, remark: &remark };
            let (text, new) = self.source.rewrite(&draft, &self.write, catalog)?;
            let replaces = file::digest(&self.write).is_ok_and(|old| old != digest(&text));
            site.write_ladder(self, &text)?;
            if replaces {
                observe(Stage::Replaced(&self.write));
            }
            contest = (calibration.outcome == Ending::Placed).then_some(new);
        }
        calibration.confirmation_id = contest.as_ref().map(|contest| contest.spec.id());
        site.close(&calibration, observe)?;
        let Some(contest) = contest else {
            return Ok(Calibrated { calibration, confirmation: None, folder });
        };

        observe(Stage::Confirming);
        let options = RunOptions { out: Some(folder.clone()), fresh: false, ..options.clone() };
        let run = contest.run(&options, &|event| observe(Stage::InRun(event)))?;
        let (cost, repeats) = games.audit(&folder, &standing.placement.rungs)?;
        calibration.confirmation = Some(cost);
        calibration.notes.extend(explain::shared_games(repeats));
        site::update(&folder, &calibration)?;
        Ok(Calibrated { calibration, confirmation: Some(run), folder })
    }

    /// A search with no games yet. Targets that the bar rules out are refused.
    fn search(&self) -> Result<Search> {
        let Source { bar, settings, anchor, .. } = &self.source;
        let (steps, mut goal) = (Steps::new(bar.score, bar.max_score), self.goal.clone());
        if let Goal::Targets(targets) = &mut goal {
            check_targets(targets, bar, steps)?;
            targets
                .iter_mut()
                .for_each(|target| *target -= anchor.as_ref().map_or(0.0, |anchor| anchor.elo));
        }
        let x = settings.iter().map(|setting| setting.x).collect();
        Ok(Search::new(
            x,
            self.source.origin,
            goal,
            steps,
            self.tolerance,
            games::empty_record(&self.source),
        ))
    }

    fn play_rounds(
        &self,
        search: &mut Search,
        games: &mut Games,
        observe: Observer,
    ) -> Result<(Standing, Calibration)> {
        let (mut rounds, mut round) = (Vec::new(), self.allowance.first(search.first_round())?);
        loop {
            let novelty = games.play(rounds.len() + 1, &round.schedule, &mut search.record)?;
            let standing = search.assess();
            rounds.push(findings::round(&self.source, &standing, games.cost));
            let next = match novelty {
                Novelty::Stale if search.record.is_all_one_player() => Next::End(Ending::Flat),
                Novelty::Stale => Next::End(Ending::OpeningsSpent),
                Novelty::Fresh => self.next(&round, &standing, rounds.len() + 1, search, games)?,
            };
            let ending = if let Next::End(ending) = next { Some(ending) } else { None };
            let calibration = findings::gather(self, search, &standing, ending, &rounds);
            observe(Stage::Assessed(&calibration));
            match next {
                Next::Play(following) => round = following,
                Next::End(_) => return Ok((standing, calibration)),
            }
        }
    }

    /// Whether the round of this `number` is to follow the `last`.
    fn next(
        &self,
        last: &Allotted,
        standing: &Standing,
        number: usize,
        search: &Search,
        games: &Games,
    ) -> Result<Next> {
        // A search that may stop goes on through the rounds that a tighter tolerance has played.
        if let Some(ending) = standing.ending.filter(|_| !games.has(number, &standing.next)) {
            return Ok(Next::End(ending));
        }
        let round = self.allowance.next(standing.next.clone(), games.cost, &search.record)?;
        let is_spent = last.is_cut || round.schedule.is_empty();
        Ok(match standing.ending {
            Some(ending) if is_spent || round.is_cut => Next::End(ending),
            None if is_spent => Next::End(Ending::AllowanceSpent),
            _ => Next::Play(round),
        })
    }
}

fn check_targets(targets: &[f64], bar: &Bar, steps: Steps) -> Result<()> {
    let is_ruled_out = |step: &&[f64]| !(steps.least..steps.most).contains(&(step[1] - step[0]));
    let Some(&[low, high]) = targets.windows(2).find(is_ruled_out) else { return Ok(()) };
    let (limit, share, apart) = match bar.max_score.filter(|_| high - low >= steps.most) {
        Some(max) => ("ceiling", max, format!("at most {:.0}", steps.most.floor())),
        None => ("bar", bar.score, format!("about {:.0} or more", steps.safe)),
    };
    Err(Error::input(format!(
        "a rung at {high} Elo would score {} against one at {low}, which cannot be shown to clear \
         the {limit} of {}",
        percent(to_score(high - low)),
        chosen_percent(share),
    ))
    .help(format!("list the targets from the lowest up, {apart} apart, or change the bar")))
}
