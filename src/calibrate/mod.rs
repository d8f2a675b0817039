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

use std::path::{Path, PathBuf};

pub(crate) use allowance::Allowance;
pub(crate) use search::{Goal, TOLERANCE};

use self::games::Games;
use self::search::{Search, Standing, Steps};
use self::site::Site;
use crate::analysis::calibration::{Calibration, Ending};
use crate::arena::Catalog;
use crate::commands::{Event, Run, RunOptions};
use crate::error::{Error, Result};
use crate::plan::calibration::{Draft, Source};
use crate::stats::elo::to_score;
use crate::text::number::{chosen_percent, percent};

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

        let mut contest = None;
        if !calibration.outcome.is_unmet() {
            let remark = explain::remark(&calibration);
            let anchor = self.source.anchor.as_ref().map(|_| calibration.rungs[0].elo);
            let draft = Draft { rungs: &standing.placement.rungs, anchor, remark: &remark };
            let (text, new) = self.source.rewrite(&draft, &self.write, catalog)?;
            site.write_ladder(self, &text)?;
            contest = (calibration.outcome == Ending::Placed).then_some(new);
        }
        calibration.confirmation_id = contest.as_ref().map(|contest| contest.plan.declaration.id());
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
            if let Some(step) = targets
                .windows(2)
                .find(|step| !(steps.least..steps.most).contains(&(step[1] - step[0])))
            {
                let (low, high) = (step[0], step[1]);
                let (limit, advice) = match bar.max_score.filter(|_| high - low >= steps.most) {
                    Some(max) => (
                        format!("ceiling of {}", chosen_percent(max)),
                        format!("at most {:.0}", steps.most.floor()),
                    ),
                    None => (
                        format!("bar of {}", chosen_percent(bar.score)),
                        format!("about {:.0} or more", steps.safe),
                    ),
                };
                let score = percent(to_score(high - low));
                return Err(Error::input(format!(
                    "a rung at {high} Elo would score {score} against one at {low}, which cannot \
                     be shown to clear the {limit}"
                ))
                .help(format!(
                    "list the targets from the lowest up, {advice} apart, or change the bar"
                )));
            }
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
        let (mut rounds, mut schedule) = (Vec::new(), search.first_round());
        let mut is_last = self.allowance.trim_first(&mut schedule)?;
        loop {
            let is_stale = games.play(rounds.len() + 1, &schedule, &mut search.record)?;
            let standing = search.assess();
            rounds.push(findings::round(&self.source, &standing, games.cost));
            schedule = standing.next.clone();
            let was_last = is_last;
            // Games that a tighter tolerance has played cost nothing more.
            let may_stop =
                standing.ending.filter(|_| is_stale || !games.has(rounds.len() + 1, &schedule));
            let ending = if is_stale && !search.record.is_all_one_player() {
                Some(Ending::OpeningsSpent)
            } else if may_stop.is_some() {
                may_stop
            } else {
                is_last = self.allowance.trim(&mut schedule, games.cost, &search.record)?;
                let is_spent =
                    was_last || schedule.is_empty() || is_last && standing.ending.is_some();
                is_spent.then_some(standing.ending.unwrap_or(Ending::AllowanceSpent))
            };
            let calibration = findings::gather(self, search, &standing, ending, &rounds);
            observe(Stage::Assessed(&calibration));
            if ending.is_some() {
                return Ok((standing, calibration));
            }
        }
    }
}
