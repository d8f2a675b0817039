//! `rungs review`: how each player of a run plays, beyond how strongly.
//!
//! One pass over the journal counts what needs no judge, and draws the samples. The judge then
//! scores the sampled moves, and looks for won positions in the sampled games. Last, the players
//! themselves are asked for their first moves, and for their moves in the positions of people.

mod choice_of_judge;
mod estimates;
mod judge;
mod levels;
mod limits;
mod parallel;
mod people;
mod position;
mod request;
mod sample;
mod scan;
mod stored;
mod wins_in_one;
mod won;

use std::path::Path;

pub use self::choice_of_judge::choose_judge;
use self::judge::MoveJudge;
use self::levels::Levels;
use self::parallel::map_in_parallel;
pub use self::people::PeopleFile;
use self::people::PeoplesMoves;
pub use self::request::ReviewRequest;
use self::sample::JudgedSample;
use self::scan::PlayerGames;
use self::wins_in_one::WinsInOne;
use crate::analysis::{Tally, Warning};
use crate::arena::Processes;
use crate::cancel::Cancellation;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::report::html::PageWriter;
use crate::report::review::{GATE_NAME, PlayerReview, Review};
use crate::report::{self, entries};
use crate::run::{self, BoardSources, Workers};
use crate::spec::{Ladder, PlayerSpec, RunSpec};
use crate::stats::Verdict;
use crate::store::{FORMAT, Folder, Manifest, REVIEW_JSON, read_gates};

/// A run that can be reviewed. Its folder is locked, so it gains no games meanwhile.
pub struct ReviewedRun {
    folder: Folder,
    manifest: Manifest,
    /// The spec of the manifest, with its game and its programs within reach.
    pub spec: RunSpec,
    tallies: Vec<Tally>,
}

impl ReviewedRun {
    pub fn open(path: &Path, catalog: &Catalog) -> Result<Self> {
        Manifest::require(path)?;
        let folder = Folder::lock(path)?;
        folder.check_journal_exists()?;
        let manifest = Manifest::read(path)?;
        if manifest.spec.driver().is_some() {
            return Err(Error::input(format!(
                "{} cannot be reviewed: only its driver knows the rules",
                path.display()
            ))
            .help("give the game a [referee], and make its bot a player"));
        }
        let tallies = run::fold(path, &manifest)?;
        if tallies.iter().all(|tally| tally.played == 0) {
            return Err(Error::input(format!("{} holds no games", path.display()))
                .help("run its ladder first"));
        }
        let ladder_folder = path.join(manifest.ladder_folder.as_deref().unwrap_or_default());
        let spec = manifest.spec.with_sources(catalog, &ladder_folder);
        Ok(Self { folder, manifest, spec, tallies })
    }

    /// Takes the limits and the settings from the ladder file at `path` as it is now, in place of
    /// those that were stored with the run. Its paths are then relative to that file.
    pub fn follow_ladder(&mut self, path: &Path) -> Result<()> {
        let ladder = Ladder::load_with(path, &self.spec.sources.catalog)?.spec;
        let has_same_rungs = ladder.comparable().players == self.spec.comparable().players;
        if !has_same_rungs || ladder.game != self.spec.game || ladder.rules != self.spec.rules {
            let folder = self.folder.path().display();
            let message =
                format!("{} has other rungs or rules than the run in {folder}", path.display());
            return Err(Error::input(message).help("run the ladder, and review that run"));
        }
        self.spec.review = ladder.review;
        self.spec.sources.folder = ladder.sources.folder;
        Ok(())
    }

    /// Measures every player, and holds it to its limits.
    ///
    /// The result depends on the games and the request, and not on the number of threads. `on_step`
    /// is called at most [`ReviewRequest::steps`] times.
    pub fn review(
        &self,
        request: &ReviewRequest,
        workers: &Workers,
        on_step: &(dyn Fn() + Sync),
    ) -> Result<Review> {
        let spec = &self.spec;
        let cancel = workers.cancellation();
        let judge = MoveJudge::start(request, cancel.clone())?;
        // A stored run's games can still be judged when its players are gone.
        let levels = match Levels::start(spec, cancel.clone()) {
            Err(error) if request.people.is_some() => return Err(error),
            started => started,
        };
        let pairs = entries::read(self.folder.path(), &self.manifest, &self.tallies)?;
        let scan = scan::scan(spec, judge.referee(), pairs, request, workers)?;
        judge.check_gives_scores(scan.players.iter().flat_map(|player| &player.sampled_moves))?;

        let draw =
            |file| workers.install(|| PeoplesMoves::draw(file, request, &judge, &cancel, on_step));
        let people = request.people.as_ref().map(draw).transpose()?;
        let reviewer = Reviewer {
            spec,
            request,
            judge: &judge,
            levels: levels.as_ref().ok(),
            people: people.as_ref(),
            cancel: &cancel,
            on_step,
        };
        // The players are judged side by side, so no worker waits for the end of another's batch.
        let played: Vec<(usize, &PlayerGames)> = scan.players.iter().enumerate().collect();
        let reviewed = workers.install(|| {
            map_in_parallel(&played, |&(player, games)| reviewer.review(player, games))
        })?;

        let failure = reviewed.iter().find_map(|player| player.openings_failure.clone());
        let players: Vec<PlayerReview> = reviewed.into_iter().map(|player| player.review).collect();

        let limits = limits::judge(&spec.review, &players);
        let verdict = Verdict::worst(limits.iter().map(|result| result.verdict));
        Ok(Review {
            format: FORMAT,
            run_id: self.manifest.id.clone(),
            games_digest: scan.digest.to_hex(),
            games: self.tallies.iter().map(Tally::games).sum(),
            judge: request.judge_player().name.clone(),
            seed: request.seed,
            blunder: request.blunder,
            cap: request.cap,
            people: people.map(|people| people.sample),
            openings_failure: levels.err().map(|error| error.message().to_owned()).or(failure),
            players,
            verdict: (!limits.is_empty()).then_some(verdict),
            limits,
        })
    }

    /// Writes `review.json`, and the page that shows it. The result of any limits becomes a gate of
    /// the run, in place of an earlier review's, and the run's other outputs then show it too.
    ///
    /// Returns a warning if an outside referee could not draw the worst moves.
    pub fn store(
        &self,
        review: &Review,
        write_page: PageWriter,
        cancel: &Cancellation,
    ) -> Result<Option<Warning>> {
        let Self { folder, manifest, tallies, .. } = self;
        let catalog = &self.spec.sources.catalog;
        let stored_gates = read_gates(folder.path())?;
        let mut gates = stored_gates.clone();
        gates.results.retain(|gate| gate.name != GATE_NAME);
        if !review.limits.is_empty() {
            gates.results.push(review.gate());
        }

        let has_new_gates = gates != stored_gates;
        if has_new_gates {
            folder.write_gates(&gates)?;
        }
        folder.write_json(REVIEW_JSON, review)?;

        let processes = Some(&Processes::new(None, false).obeying(cancel));
        let sources = BoardSources { spec: &self.spec, processes, folders: &[], cancel };
        let warning = sources.keep(folder, manifest, tallies);
        if has_new_gates {
            report::write_all(folder, manifest, tallies, catalog, write_page)?;
        } else {
            report::write_page_only(folder, manifest, tallies, catalog, write_page)?;
        }
        Ok(warning)
    }

    /// Warns of players that are the judge's own bot or engine, with as large a budget.
    pub fn weak_judge(&self, request: &ReviewRequest) -> Option<Warning> {
        let judge = request.judge_player();
        let budget = judge.strength.limits.nodes?;
        let rival = self.manifest.spec.players.iter().find(|player| {
            is_same_program(player, judge) && player.strength.limits.nodes >= Some(budget)
        })?;
        let message = format!(
            "The judge searches no more nodes than `{}`, so it cannot see most of that player's \
             mistakes. Give the judge more `nodes`.",
            rival.name
        );
        Some(Warning { code: "weak-judge", message })
    }
}

/// What it takes to review one player.
struct Reviewer<'a> {
    spec: &'a RunSpec,
    request: &'a ReviewRequest,
    judge: &'a MoveJudge<'a>,
    /// `None` if the players cannot be started as they were.
    levels: Option<&'a Levels<'a>>,
    people: Option<&'a PeoplesMoves>,
    cancel: &'a Cancellation,
    on_step: &'a (dyn Fn() + Sync),
}

struct ReviewedPlayer {
    review: PlayerReview,
    /// How the player failed, if it did, when it was asked to open a game.
    openings_failure: Option<String>,
}

impl Reviewer<'_> {
    fn review(&self, player: usize, games: &PlayerGames) -> Result<ReviewedPlayer> {
        let &Self { request, judge, on_step, .. } = self;
        let referee = judge.referee();
        let wins_in_one = if referee.is_outside() {
            &WinsInOne::under_outside_referee(&games.sampled_games, referee, self.cancel)?
        } else {
            &games.wins_in_one
        };

        let name = &self.spec.players[player].name;
        let sample = JudgedSample::new(&games.sampled_moves, request.moves, judge, on_step)?;
        let mut review = sample.summarize(name, games, wins_in_one, request.blunder, referee)?;
        review.won_positions = Some(won::measure(&games.sampled_games, judge, on_step)?);

        let mut openings_failure = None;
        if let Some(levels) = self.levels {
            // A player that forfeits in its openings still has all its other figures.
            match levels.openings(player, request.games, request.seed, on_step) {
                Ok(openings) => review.openings = Some(openings),
                Err(error) if self.cancel.is_cancelled() => return Err(error),
                Err(error) => openings_failure = Some(error.message().to_owned()),
            }
            if let Some(people) = self.people {
                review.people = Some(people.agreement(levels, player, on_step)?);
            }
        }
        Ok(ReviewedPlayer { review, openings_failure })
    }
}

/// Whether two players are the same built-in bot, or the same engine.
fn is_same_program(one: &PlayerSpec, other: &PlayerSpec) -> bool {
    let command = |player: &PlayerSpec| player.engine().map(|engine| engine.program.cmd.clone());
    one.bot() == other.bot() && command(one) == command(other)
}
