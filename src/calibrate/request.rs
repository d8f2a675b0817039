//! What a user asks of a calibration, checked before any game is played.

use std::path::{Path, PathBuf};

use super::budget::SearchBudget;
use super::options::{CalibrateOptions, MAX_RUNGS, TOLERANCES};
use super::people;
use super::proof::{MARGINS, TOLERANCE_SHARE};
use super::search::{Goal, RetuningGoal, StepLimits};
use super::source::SourceLadder;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::option::{ELO, LIKE, PEOPLE, PROVE_EVEN, RANDOM_MOVES, RUNGS, WRITE};
use crate::spec::Baselines;
use crate::stats::bar::Bar;
use crate::stats::elo::{RATINGS, to_score};
use crate::stats::lock;
use crate::text::digest;
use crate::text::number::{chosen_percent, percent};

/// What a user asks of a calibration.
pub(crate) struct CalibrationRequest {
    pub source: SourceLadder,
    /// Any targets in the goal are ratings, on the anchor's scale if there is one.
    pub goal: Goal,
    pub tolerance: f64,
    /// The margin within which the steps are to be proved even.
    pub prove_even: Option<f64>,
    pub budget: SearchBudget,
    /// Where the new ladder file goes.
    pub write: PathBuf,
    /// Whether to overwrite a file at `write` that the user wrote or edited.
    pub force: bool,
    /// Whether the rungs are named by their targets.
    pub names_by_elo: bool,
}

impl CalibrationRequest {
    /// `baselines` has the changes that a retuning makes to the old rungs.
    pub fn new(
        ladder: &Path,
        write: &Path,
        options: &CalibrateOptions,
        baselines: &Baselines,
        catalog: &Catalog,
    ) -> Result<Self> {
        check_ranges(options)?;
        check_retuning(options, write)?;
        let source = SourceLadder::load(ladder, options, baselines, catalog)?;
        check_bar_in_points(&source, options)?;
        let goal = choose_goal(&source, options)?;

        let mut tolerance = options.tolerance;
        if let Some(margin) = options.prove_even {
            check_provable(margin, &goal, &source.bar)?;
            tolerance = tolerance.min(margin * TOLERANCE_SHARE);
        }
        let budget = SearchBudget {
            games: options.max_games,
            nodes: options.max_nodes,
            games_per_pair: source.spec.games_per_pair(),
        };
        let names_by_elo =
            !options.elo.is_empty() && (options.name_by_elo || source.is_named_by_ratings());
        Ok(Self {
            names_by_elo,
            source,
            goal,
            tolerance,
            prove_even: options.prove_even,
            budget,
            write: write.to_owned(),
            force: options.force,
        })
    }

    /// The ratings that the rungs are to have. Empty unless the user gave some.
    pub fn targets(&self) -> &[f64] {
        match &self.goal {
            Goal::Targets(targets) => targets,
            _ => &[],
        }
    }

    /// Whether the confirmation's ratings are held against the targets. With several anchors they
    /// cannot be, since games among the rungs say nothing of the anchors' scale.
    pub fn checks_targets(&self) -> bool {
        !self.targets().is_empty() && self.source.anchors.is_empty()
    }

    /// Whether the goal and the bar allow a proof that the steps are even.
    pub fn could_prove_even(&self) -> bool {
        let has_suitable_bar =
            self.source.spec.bar().is_some_and(|bar| bar.points.is_none() && !bar.is_observed());
        has_suitable_bar && matches!(self.goal, Goal::Even(_) | Goal::Most)
    }

    /// Describes the goal. This text is hashed into the search's id, so it must not change.
    pub fn goal_in_full(&self) -> String {
        match &self.goal {
            Goal::Even(rungs) => format!("{rungs} evenly spaced rungs"),
            Goal::Most => "as many rungs as clear the bar".to_owned(),
            Goal::ForPeople(places) => {
                let lines: Vec<String> = places
                    .iter()
                    .map(|place| format!("{} {} {}\n", place.low, place.high, place.share))
                    .collect();
                let ratings = digest(lines.concat());
                let rungs = places.len();
                format!("{rungs} rungs evenly spaced for people, by the ratings {ratings:.8}")
            }
            Goal::Targets(targets) => {
                let targets: Vec<String> = targets.iter().map(f64::to_string).collect();
                let mut text = format!("rungs at {} Elo", targets.join(", "));
                if let Some(anchor) = &self.source.anchor {
                    text += &format!(", with the anchor at {}", anchor.elo);
                }
                if !self.source.anchors.is_empty() {
                    let ratings = self.source.anchors.iter().map(|anchor| anchor.elo.to_string());
                    text += &format!(", with anchors at {}", crate::text::listed(ratings));
                }
                text
            }
            Goal::Like(goal) => format!("{} rungs like the old levels", goal.guesses.len()),
        }
    }

    /// Describes the goal for a report, which must not present it as a finding.
    pub fn aim(&self) -> String {
        match &self.goal {
            Goal::Even(rungs) => format!("{rungs} rungs, aiming at even steps"),
            Goal::ForPeople(places) => {
                format!("{} rungs, aiming at even steps for people", places.len())
            }
            Goal::Targets(_) => self.goal_in_full().replacen("rungs at", "rungs aiming at", 1),
            Goal::Like(goal) => format!("{} rungs, aiming at the old levels", goal.guesses.len()),
            Goal::Most => self.goal_in_full(),
        }
    }
}

fn check_ranges(options: &CalibrateOptions) -> Result<()> {
    let has_valid_count = matches!(
        (options.rungs, options.elo.len()),
        (None | Some(2..=MAX_RUNGS), 0) | (None, 2..=MAX_RUNGS)
    );
    let mut shares = options.random_moves.iter().chain(&options.max_forfeits);
    let mut ratings = options.elo.iter().chain(options.people.iter().map(|(_, elo)| elo));
    if has_valid_count
        && TOLERANCES.contains(&options.tolerance)
        && shares.all(|share| (0.0..=1.0).contains(share))
        && ratings.all(|elo| RATINGS.contains(elo))
    {
        return Ok(());
    }
    Err(Error::input("an option of the calibration is out of range").help(format!(
        "ask for 2 to {MAX_RUNGS} rungs, by `rungs` or by `elo` but not both, with a `tolerance` \
         from 1 to 1000 and shares from 0 to 1"
    )))
}

/// Refuses a retuning that has another goal too, or would `write` over its old ladder.
fn check_retuning(options: &CalibrateOptions, write: &Path) -> Result<()> {
    let Some(old) = &options.like else { return Ok(()) };
    let has_other_goal = options.rungs.is_some()
        || !options.elo.is_empty()
        || !options.people.is_empty()
        || options.prove_even.is_some();
    if has_other_goal {
        let message = format!("{LIKE} does not go with {RUNGS}, {ELO}, {PEOPLE} or {PROVE_EVEN}");
        return Err(Error::input(message).help("the old levels are the goal: leave the other out"));
    }
    if !lock::MARGINS.contains(&options.within) {
        return Err(Error::input("`within` is out of range").help("give from 10 to 400 Elo"));
    }
    if write.canonicalize().is_ok_and(|write| old.canonicalize().is_ok_and(|old| old == write)) {
        let message = format!("{} is the old ladder, which the lock still needs", old.display());
        return Err(Error::input(message).help(format!("give {WRITE} another name")));
    }
    Ok(())
}

/// Refuses the options that need to know how many Elo the bar is, if the bar is in points.
fn check_bar_in_points(source: &SourceLadder, options: &CalibrateOptions) -> Result<()> {
    let is_in_points = source.spec.bar().is_some_and(|bar| bar.points.is_some());
    let has_count = options.rungs.is_some()
        || !options.elo.is_empty()
        || !options.people.is_empty()
        || options.like.is_some();
    if is_in_points && (!has_count || options.prove_even.is_some()) {
        let message = "rungs are spaced by Elo, which a bar in points says nothing about";
        let help = format!(
            "say how many with {RUNGS}, and leave out {PROVE_EVEN}; or make the bar a `score`"
        );
        return Err(Error::input(message).help(help));
    }
    Ok(())
}

fn choose_goal(source: &SourceLadder, options: &CalibrateOptions) -> Result<Goal> {
    if options.like.is_some() {
        let guesses = source.guesses();
        return Ok(Goal::Like(RetuningGoal { guesses, within: options.within }));
    }
    let has_targets = !options.elo.is_empty();
    if !options.people.is_empty() {
        if has_targets || options.random_moves.is_some() || options.prove_even.is_some() {
            let message =
                format!("{PEOPLE} does not go with {ELO}, {RANDOM_MOVES} or {PROVE_EVEN}");
            return Err(Error::input(message).help("leave out one of the two"));
        }
        return Ok(Goal::ForPeople(people::places(source, &options.people, options.rungs)?));
    }
    if has_targets {
        if source.anchors.is_empty() {
            check_targets(&options.elo, &source.bar)?;
        } else if !options.elo.is_sorted_by(|lower, upper| lower < upper) {
            // Only the games can tell what a step on the anchors' scale will score.
            return Err(Error::input(format!("the ratings of {ELO} do not rise"))
                .help("list the targets from the lowest up"));
        }
        return Ok(Goal::Targets(options.elo.clone()));
    }
    Ok(options.rungs.map_or(Goal::Most, Goal::Even))
}

/// Refuses `targets` with a step that could not be confirmed against the `bar`.
fn check_targets(targets: &[f64], bar: &Bar) -> Result<()> {
    let limits = StepLimits::new(bar.score, bar.max_score);
    for pair in targets.windows(2) {
        let step = pair[1] - pair[0];
        if limits.allows(step, 0.0) {
            continue;
        }
        let limit;
        let distance;
        if let Some(ceiling) = bar.max_score
            && step >= limits.max
        {
            limit = format!("ceiling of {}", chosen_percent(ceiling));
            distance = format!("at most {:.0}", limits.max.floor());
        } else {
            limit = format!("bar of {}", chosen_percent(bar.score));
            distance = format!("about {:.0} or more", limits.safe);
        }
        let message = format!(
            "a rung at {} Elo would score {} against one at {}, which cannot be shown to clear the \
             {limit}",
            pair[1],
            percent(to_score(step)),
            pair[0],
        );
        let help =
            format!("list the targets from the lowest up, {distance} apart, or change the bar");
        return Err(Error::input(message).help(help));
    }
    Ok(())
}

/// Refuses a `margin` of evenness that no confirmation could prove.
fn check_provable(margin: f64, goal: &Goal, bar: &Bar) -> Result<()> {
    let refuse = |why: &str, help| Err(Error::input(format!("{PROVE_EVEN} {why}")).help(help));
    if !MARGINS.contains(&margin) {
        return refuse("takes from 10 to 400 Elo", "60 is a usual margin");
    }
    if matches!(goal, Goal::Targets(_)) {
        return refuse("is for even steps, and not for given ratings", "leave out one of the two");
    }
    if bar.is_observed() {
        return refuse("needs the sequential rule", "remove `rule` and `games` from [bar]");
    }
    Ok(())
}
