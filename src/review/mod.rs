//! `rungs review`: a judge goes over a sample of each player's moves.
//!
//! One pass over the journal finds the missed wins in one and draws the sample. The judge then
//! scores the sampled moves, and each player's losses become its estimates.

mod estimates;
mod judge;
mod request;
mod sample;
mod scan;

use std::path::Path;

use self::judge::MoveJudge;
pub use self::request::ReviewRequest;
use self::sample::{JudgedSample, map_in_parallel};
use crate::analysis::{Tally, Warning};
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::report::html::PageWriter;
use crate::report::review::Review;
use crate::report::{self, entries};
use crate::run::{self, Workers};
use crate::spec::PlayerSpec;
use crate::store::{FORMAT, Folder, Manifest, REVIEW_JSON};

/// For each move that is wanted, the most that are tried. Many are in decided positions.
const TRIES_PER_MOVE: usize = 10;

/// A run that can be reviewed. Its folder is locked, so it gains no games meanwhile.
pub struct ReviewedRun {
    folder: Folder,
    pub manifest: Manifest,
    tallies: Vec<Tally>,
}

impl ReviewedRun {
    pub fn open(path: &Path) -> Result<Self> {
        Manifest::require(path)?;
        let folder = Folder::lock(path)?;
        folder.check_journal_exists()?;
        let manifest = Manifest::read(path)?;
        if !manifest.spec.has_own_rules() {
            return Err(Error::input(format!(
                "{} cannot be reviewed: only its driver or its referee knows the rules",
                path.display()
            ))
            .help("review a run of a game that rungs referees"));
        }
        let tallies = run::fold(path, &manifest)?;
        if tallies.iter().all(|tally| tally.played == 0) {
            return Err(Error::input(format!("{} holds no games", path.display()))
                .help("run its ladder first"));
        }
        Ok(Self { folder, manifest, tallies })
    }

    /// Judges a sample of each player's moves.
    ///
    /// The result depends on the games and the request, and not on the number of threads.
    /// `on_judged` is called for each move that counts towards `request.moves`.
    pub fn review(
        &self,
        request: &ReviewRequest,
        workers: &Workers,
        on_judged: &(dyn Fn() + Sync),
    ) -> Result<Review> {
        let &ReviewRequest { moves, seed, blunder, cap, .. } = request;
        let spec = &self.manifest.spec;
        let judge = MoveJudge::start(spec, request, workers.cancellation())?;
        let pairs = entries::read(self.folder.path(), &self.manifest, &self.tallies)?;
        let scan = scan::scan(spec, judge.referee(), pairs, seed, TRIES_PER_MOVE * moves, workers)?;
        judge.check_gives_scores(scan.players.iter().flat_map(|player| &player.sample))?;

        // The players are judged side by side, so no worker waits for the end of another's batch.
        let samples = workers.install(|| {
            map_in_parallel(&scan.players, |played| {
                JudgedSample::new(&played.sample, moves, &judge, on_judged)
            })
        })?;

        let mut players = Vec::new();
        for (index, sample) in samples.iter().enumerate() {
            let name = &spec.players[index].name;
            players.push(sample.summarize(name, &scan.players[index], blunder, judge.referee())?);
        }
        Ok(Review {
            format: FORMAT,
            run_id: self.manifest.id.clone(),
            games_digest: scan.digest.to_hex(),
            games: self.tallies.iter().map(Tally::games).sum(),
            judge: request.judge_player().name.clone(),
            seed,
            blunder,
            cap,
            players,
        })
    }

    /// Writes `review.json`, and the page that shows it. The run's other files stay as they are.
    pub fn store(&self, review: &Review, catalog: &Catalog, write_page: PageWriter) -> Result<()> {
        self.folder.write_json(REVIEW_JSON, review)?;
        report::write_page_only(&self.folder, &self.manifest, &self.tallies, catalog, write_page)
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

/// Whether two players are the same built-in bot, or the same engine.
fn is_same_program(one: &PlayerSpec, other: &PlayerSpec) -> bool {
    let command = |player: &PlayerSpec| player.engine().map(|engine| engine.program.cmd.clone());
    one.bot() == other.bot() && command(one) == command(other)
}
