//! Plays one pair between any two sets of values, in engines that stay alive.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::method::Sides;
use super::subject::Subject;
use crate::arena::PairRecord;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::run::{Observer, PairRunner, Runner};
use crate::spec::{Openings, PlayerSpec, RunSpec};
use crate::stats::sprt::Sprt;
use crate::stats::stopping_rule::StoppingRule;

/// The names of the sides. Seeds derive from names, so the confirmation has other seeds.
const NAMES: [&str; 2] = ["plus", "minus"];

/// How many openings of a book are kept for the confirmation: the first half, in the shuffled order.
pub fn confirmation_openings(count: u64) -> u64 {
    count.div_ceil(2)
}

/// The spec of the tuning's games, with both sides at the starting values. It is the same whatever
/// the confirmation's SPRT is.
pub fn tuning_spec(subject: &Subject, pairs: u64) -> Result<RunSpec> {
    let start = subject.start_values();
    let mut spec = subject.spec.clone();
    spec.players = subject.players(NAMES, [&start, &start])?;
    spec.max_games = pairs * spec.games_per_pair();
    // This rule judges nothing. Under it, a game with a crash or a hang gets a second try.
    let sprt = Sprt { max_forfeits: Some(1.0), ..Sprt::default() };
    spec.stopping_rule = Some(StoppingRule::Sprt(sprt));
    if let Openings::Book { count, offset, .. } = &mut spec.openings {
        *offset = confirmation_openings(*count);
    }
    Ok(spec)
}

pub struct Games<'a> {
    pub subject: &'a Subject,
    pub runner: &'a Runner,
    /// Whether each game has new engines, since live ones would play differently.
    pub restarts: bool,
    /// Whether a live engine is given other values. If not, each set of values gets a new engine.
    pub sets_live_engines: bool,
    /// It plays nothing, but holds the shuffled book and keeps any tablebases open.
    base: PairRunner<'a>,
}

impl<'a> Games<'a> {
    /// `spec` is the [`tuning_spec`].
    pub fn new(subject: &'a Subject, spec: &'a RunSpec, runner: &'a Runner) -> Result<Self> {
        runner.workers.make_room_for(spec)?;
        let base = PairRunner::new(spec, &runner.processes)?;
        Ok(Self { subject, runner, restarts: false, sets_live_engines: true, base })
    }

    pub fn spec(&self) -> &RunSpec {
        self.base.spec
    }

    /// Whether engines play, and stay alive from game to game.
    pub fn has_live_engines(&self) -> bool {
        let engine = self.spec().players[0].engine();
        !self.restarts && engine.is_some_and(|engine| !engine.options.restart)
    }

    /// Plays the opening and the seed of the pair with this index.
    pub fn play(
        &self,
        pair: u64,
        values: [&[f64]; 2],
        cancel: &Cancellation,
        observe: Observer,
    ) -> Result<PairRecord> {
        // A panic in a user's own bot must not leave the other workers waiting for this pair.
        let players = catch_unwind(AssertUnwindSafe(|| self.subject.players(NAMES, values)));
        let players = players.map_err(|panic| Error::panicked(&*panic))??;
        let mut spec = RunSpec { players, ..self.spec().clone() };
        for engine in spec.players.iter_mut().filter_map(PlayerSpec::engine_mut) {
            engine.options.restart |= self.restarts;
            if self.sets_live_engines && !engine.options.restart {
                engine.options.tuned = self.subject.parameters.len();
            }
        }

        // Without the book, the pair's runner need not shuffle and check it again.
        spec.sources.book = None;
        let mut runner = PairRunner::new(&spec, &self.runner.processes)?;
        if let Some((number, opening)) = spec.opening_number(0, pair).zip(self.book_opening(pair)) {
            runner.openings.insert(number, opening.to_owned());
        }
        Ok(runner.play_rest((0, pair), None, cancel, observe)?)
    }

    /// As [`Self::play`], for a pair that is no part of the tuning's results.
    pub fn play_aside(&self, pair: u64, [first, second]: &Sides) -> Result<PairRecord> {
        self.play(pair, [first, second], &self.runner.workers.cancellation(), &|_| {})
    }

    /// A pair's opening, from the part of the book that is not kept for the confirmation. A book of
    /// one opening has no such part.
    fn book_opening(&self, pair: u64) -> Option<&str> {
        let Openings::Book { count, offset, .. } = self.spec().openings else { return None };
        let number = pair.checked_rem(count - offset).map_or(0, |rest| offset + rest);
        self.base.opening(number)
    }
}
