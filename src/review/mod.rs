//! `rungs review`: a judge goes over a sample of each player's moves.
//!
//! One pass over the journal finds the missed wins in one and draws the sample. The judge then
//! scores the sampled moves, and each player's losses become its estimates.

mod estimates;
mod judge;
mod scan;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use self::judge::{Judge, Judgement};
use self::scan::{PlayerMoves, StoredMove};
use crate::analysis::{Tally, Warning};
use crate::cancel::lock;
use crate::catalog::Catalog;
use crate::error::{Error, Result};
use crate::game_api::Referee;
use crate::report::html::PageWriter;
use crate::report::{self, entries};
use crate::run::{self, Workers};
use crate::spec::{PlayerSpec, RunSpec};
use crate::store::{FORMAT, Folder, Manifest, PlayerReview, REVIEW_JSON, Review};

/// How many of a player's worst moves are kept, and how many of its missed wins.
const MISTAKES_KEPT: usize = 5;

/// For each move that is wanted, the most that are tried. Many are in decided positions.
const TRIES_PER_MOVE: usize = 10;

/// What a user asks of a review.
pub struct ReviewRequest {
    /// A spec whose only player is the judge.
    pub judge: RunSpec,
    /// How many of each player's moves to judge.
    pub moves: usize,
    pub seed: u64,
    /// As in [`Review`].
    pub blunder: u32,
    pub cap: u32,
}

/// A run that can be reviewed. Its folder is locked, so it gains no games meanwhile.
pub struct ReviewedRun {
    folder: Folder,
    pub manifest: Manifest,
    tallies: Vec<Tally>,
}

/// A player's sample, as far as it has been judged.
#[derive(Default)]
struct Sample<'a> {
    /// Each move with its loss and the judge's own move.
    judged: Vec<(&'a StoredMove, u32, String)>,
    decided: usize,
    unscored: usize,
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

    /// The result depends on the games and the request, and not on the number of threads.
    /// `on_judged` is called for each move that counts towards `request.moves`.
    pub fn review(
        &self,
        request: &ReviewRequest,
        workers: &Workers,
        on_judged: &(dyn Fn() + Sync),
    ) -> Result<Review> {
        let (spec, &ReviewRequest { moves, seed, blunder, cap, .. }) =
            (&self.manifest.spec, request);
        let judge = Judge::start(spec, request, workers.cancellation())?;
        let pairs = entries::read(self.folder.path(), &self.manifest, &self.tallies)?;
        let scan = scan::scan(spec, judge.referee(), pairs, seed, TRIES_PER_MOVE * moves, workers)?;
        judge.check_gives_scores(scan.players.iter().flat_map(|player| &player.sample))?;

        let mut players = Vec::new();
        for (player, played) in spec.players.iter().zip(&scan.players) {
            let sample = Sample::judge(&played.sample, moves, &judge, workers, on_judged)?;
            players.push(sample.summarize(player, played, blunder, judge.referee())?);
        }
        Ok(Review {
            format: FORMAT,
            run_id: self.manifest.id.clone(),
            games_digest: scan.digest.to_hex(),
            games: self.tallies.iter().map(Tally::games).sum(),
            judge: request.judge.players[0].name.clone(),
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
        let judge = &request.judge.players[0];
        let budget = judge.strength.limits.nodes?;
        let program = |it: &PlayerSpec| it.engine().map(|engine| engine.program.cmd.clone());
        let rival = self.manifest.spec.players.iter().find(|player| {
            (player.bot(), program(player)) == (judge.bot(), program(judge))
                && player.strength.limits.nodes >= Some(budget)
        })?;
        let message = format!(
            "The judge searches no more nodes than `{}`, so it cannot see most of that player's \
             mistakes. Give the judge more `nodes`.",
            rival.name
        );
        Some(Warning { code: "weak-judge", message })
    }
}

impl<'a> Sample<'a> {
    /// Goes through `moves` in order, until `wanted` of them have a loss or none is left.
    fn judge(
        mut moves: &'a [StoredMove],
        wanted: usize,
        judge: &Judge,
        workers: &Workers,
        on_judged: &(dyn Fn() + Sync),
    ) -> Result<Self> {
        let sample = Mutex::new(Self::default());
        loop {
            let missing = wanted - lock(&sample).judged.len();
            let batch;
            (batch, moves) = moves.split_at(missing.min(moves.len()));
            if batch.is_empty() {
                return Ok(std::mem::take(&mut lock(&sample)));
            }
            let add = |mv: &'a StoredMove| {
                match judge.judge(mv)? {
                    Judgement::Decided => lock(&sample).decided += 1,
                    Judgement::Unscored => lock(&sample).unscored += 1,
                    Judgement::Loss(loss, better) => {
                        lock(&sample).judged.push((mv, loss, better));
                        on_judged();
                    }
                }
                Ok(())
            };
            workers
                .find_first(batch.iter(), |mv| add(mv).err())?
                .map_or(Ok(()), Err::<(), Error>)?;
        }
    }

    fn summarize(
        mut self,
        player: &PlayerSpec,
        played: &PlayerMoves,
        blunder: u32,
        referee: &dyn Referee,
    ) -> Result<PlayerReview> {
        self.judged.sort_by_key(|&(mv, loss, _)| (std::cmp::Reverse(loss), mv.place()));
        let losses = || self.judged.iter().map(|&(mv, loss, _)| (mv.game.pair, loss));
        let mean = estimates::mean(losses().map(|(pair, loss)| (pair, loss.into())));
        let rate = estimates::rate(losses().map(|(pair, loss)| (pair, loss >= blunder)));
        // One game's mistakes are often the same one, repeated while the opponent overlooks it.
        let mut games = BTreeSet::new();
        let worst =
            self.judged.iter().filter(|(mv, loss, _)| *loss > 0 && games.insert(mv.game.number));
        let worst = worst.map(|(mv, loss, better)| mv.mistake(referee, better, Some(*loss)));
        let missed = played.missed_wins.values().map(|(mv, win)| mv.mistake(referee, win, None));
        Ok(PlayerReview {
            name: player.name.clone(),
            moves_played: played.moves,
            moves_judged: self.judged.len() as u64,
            moves_decided: self.decided as u64,
            moves_unscored: self.unscored as u64,
            mean_loss: mean.map(|(mean, _)| mean),
            mean_loss_error: mean.map(|(_, error)| error),
            blunders: losses().filter(|&(_, loss)| loss >= blunder).count() as u64,
            blunder_rate: rate.map(|[_, rate, _]| rate),
            blunder_rate_lower: rate.map(|[lower, ..]| lower),
            blunder_rate_upper: rate.map(|[.., upper]| upper),
            wins_in_one: played.wins_in_one,
            wins_in_one_missed: played.wins_in_one_missed,
            worst_moves: worst.take(MISTAKES_KEPT).collect::<Result<_>>()?,
            missed_wins: missed.collect::<Result<_>>()?,
        })
    }
}
