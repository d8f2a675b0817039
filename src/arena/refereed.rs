//! The games of a run that this process plays move by move: its referee, with its bots and engines.

use std::sync::Arc;

use super::engine_player::EnginePlayer;
use super::player::{Backend, Forfeit, GamePlayer, MoveError, PlayedMove, Turn};
use super::record::Transcript;
use super::service::Service;
use super::syzygy::Syzygy;
use super::{GameRecord, GameSpec, Processes, game_loop};
use crate::cancel::Cancellation;
use crate::clock::Timing;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::outside::Restart;
use crate::game_api::{BotId, GameState, History, Limits, Polyglot, Referee, Strength};
use crate::protocol::{EngineInfo, EngineSetup, GameLimits};
use crate::spec::{EngineSpec, PlayerKind, PlayerSpec, RunSpec};

pub struct RefereedGames {
    referee: Box<dyn Referee>,
    /// In the order of the spec's players.
    players: Vec<(Strength, PlayerConfig)>,
    names: Vec<String>,
    tables: Option<Syzygy>,
    processes: Arc<Processes>,
}

/// What it takes to make a player for a game.
enum PlayerConfig {
    Bot(BotId),
    Engine(Arc<EngineSetup>, Option<Polyglot>, Option<Timing>),
}

/// One move to ask a player for, as the first of a new game.
pub struct MoveRequest<'a> {
    pub player: usize,
    pub position: &'a str,
    /// The seed of the game.
    pub seed: u64,
    /// Limits to use in place of the player's own and its clock.
    pub limits: Option<Limits>,
}

/// The restarts that a game has needed so far.
#[derive(Default)]
struct Restarts {
    /// By seat.
    counts: [u32; 2],
    transcript: Transcript,
    of_referee: Vec<Restart>,
}

impl RefereedGames {
    /// Refused if the rules or the bots are not the versions that `spec` names.
    pub fn new(spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let mut referee = match &spec.outside_referee {
            Some(program) => {
                let mut referee = spec.unconnected_referee()?;
                referee.connection =
                    Some(Box::new(Service::referee(spec.locate(program)?, processes)));
                Box::new(referee)
            }
            None => spec.referee()?,
        };
        spec.check_versions(&*referee)?;
        let configure = |player: &PlayerSpec| {
            let config = match &player.kind {
                PlayerKind::Engine(engine) => {
                    let setup = engine_setup(engine, player.strength, spec, &*referee)?;
                    let book = engine.options.book.as_ref().map(|it| spec.sources.folder.join(it));
                    let book = book.map(|path| Polyglot::read(&path, &*referee)).transpose()?;
                    PlayerConfig::Engine(setup, book, engine.timing)
                }
                _ => PlayerConfig::Bot(spec.add_bot(player, &mut *referee)?),
            };
            Ok((player.strength, config))
        };
        let players = spec.players.iter().map(configure).collect::<Result<_>>()?;
        let names = spec.players.iter().map(|player| player.name.clone()).collect();
        let tables = spec.adjudication.tb.as_ref().map(|it| Syzygy::open(it, &spec.sources.folder));
        Ok(Self {
            referee,
            players,
            names,
            tables: tables.transpose()?,
            processes: Arc::clone(processes),
        })
    }

    pub fn referee(&self) -> &dyn Referee {
        &*self.referee
    }

    /// Starts a player's engine, and checks its options and limits. Returns what it says of itself.
    pub fn handshake(&self, player: usize, cancel: &Cancellation) -> Result<EngineInfo> {
        let start = &self.referee.start_for_people(0);
        let history =
            self.history(&[player], start, &*self.referee.set_up_game(start, 0, cancel)?)?;
        let mut player = self.new_player(player, None, &history, cancel)?;
        Ok(player.engine().map(|engine| engine.lease.info()).unwrap_or_default())
    }

    /// A legal move, or `None` if the game is over or the player ends it. A forfeit is an error.
    pub fn ask(&self, request: &MoveRequest, cancel: &Cancellation) -> Result<Option<PlayedMove>> {
        let mut state = self.referee.set_up_game(request.position, request.seed, cancel)?;
        if state.outcome().is_some() {
            return Ok(None);
        }
        let history = &self.history(&[request.player], request.position, &*state)?;
        let mut player = self.new_player(request.player, request.limits, history, cancel)?;
        let turn =
            Turn { history, game_seed: request.seed, opponent_clock: None, cancel, control: None };
        match player.play(&mut *state, &turn) {
            Ok(played) => Ok(Some(played)),
            Err(MoveError::GameOver(..)) => Ok(None),
            Err(MoveError::Forfeit(forfeit)) => Err(Error::broken(forfeit.reason)),
            Err(MoveError::Aborted(error)) => Err(error),
        }
    }

    /// Plays a game to its end, or returns as interrupted once `cancel` says so.
    pub fn play(&self, game: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let play = |restarts: &mut Restarts| {
            self.play_once(game, restarts, cancel).map_err(|error| match error.kind() {
                ErrorKind::Input => error.with_kind(ErrorKind::Broken),
                _ => error,
            })
        };
        let at_fault = |record: &GameRecord| usize::from(record.is_forfeited_by(1));
        let may_retry =
            |it: &mut Forfeit| game.retry_after_failure && it.termination.may_be_transient();
        let mut restarts = Restarts::default();
        let (mut record, mut forfeit) = play(&mut restarts)?;
        if let Some(Forfeit { reason, transcript, .. }) = forfeit.take_if(may_retry) {
            let seat = at_fault(&record);
            let name = game.names[seat];
            let heading = format!("`{name}` failed, so the game was played again: {reason}.");
            restarts.transcript.add(&heading, &transcript);
            (record, forfeit) = play(&mut restarts)?;
            // A fault that recurs is one forfeit, and not a restart as well.
            restarts.counts[seat] += u32::from(!record.is_forfeited_by(seat));
        }
        let Restarts { counts, mut transcript, of_referee } = restarts;
        if let Some(Forfeit { termination, reason, transcript: traffic }) = forfeit {
            let name = game.names[at_fault(&record)];
            transcript.add(&format!("`{name}` forfeits ({termination}): {reason}."), &traffic);
        }
        let mut record = GameRecord { restarts: counts, transcript, ..record };
        record.add_restarts(of_referee);
        Ok(record)
    }

    fn play_once(
        &self,
        game: &GameSpec,
        restarts: &mut Restarts,
        cancel: &Cancellation,
    ) -> Result<(GameRecord, Option<Forfeit>)> {
        let mut state = self.referee.set_up_game(game.opening, game.seed, cancel)?;
        let history = self.history(&game.players, game.opening, &*state)?;
        let mut take_seat = |seat: usize| -> Result<GamePlayer> {
            let name = game.names[seat];
            let player = self.new_player(game.players[seat], None, &history, cancel);
            let mut player = player.map_err(|error| error.about(name))?;
            if let Some((fault, traffic)) = player.engine().and_then(|it| it.lease.replaced.take())
            {
                restarts.counts[seat] += 1;
                let heading =
                    format!("`{name}` failed before the game, and was restarted: {fault}.");
                restarts.transcript.add(&heading, &traffic);
            }
            Ok(player)
        };
        let players = [take_seat(0)?, take_seat(1)?];
        let played =
            game_loop::play(&mut *state, history, players, game, self.tables.as_ref(), cancel);
        restarts.of_referee.extend(state.take_restarts());
        played
    }

    /// Only engines read the history, so a game of bots starts with an empty one.
    fn history(&self, players: &[usize], position: &str, state: &dyn GameState) -> Result<History> {
        let is_engine = |&at: &usize| matches!(self.players[at].1, PlayerConfig::Engine(..));
        match players.iter().any(is_engine) {
            true => state.history().map_or_else(|| self.referee.history(position), Ok),
            false => Ok(History::default()),
        }
    }

    /// A player for a game that starts from `history`. Any `limits` replace its own and its clock.
    pub fn new_player(
        &self,
        player: usize,
        limits: Option<Limits>,
        history: &History,
        cancel: &Cancellation,
    ) -> Result<GamePlayer<'_>> {
        let (usual, config) = &self.players[player];
        let strength = Strength { limits: limits.unwrap_or(usual.limits), ..*usual };
        let backend = match config {
            PlayerConfig::Bot(bot) => Backend::Bot(*bot),
            PlayerConfig::Engine(setup, book, timing) => {
                let timing = timing.filter(|_| limits.is_none());
                let limits = GameLimits { search: strength.limits, timing };
                let (name, Processes { engines, keeps_searches, .. }) =
                    (&self.names[player], &*self.processes);
                let lease = engines.lease(name, setup, history, limits, cancel)?;
                let mut engine = EnginePlayer::new(lease, setup, book.as_ref(), timing, history);
                engine.searches = keeps_searches.then(Default::default);
                Backend::Engine(Box::new(engine))
            }
        };
        Ok(GamePlayer { strength, backend })
    }
}

fn engine_setup(
    engine: &EngineSpec,
    strength: Strength,
    spec: &RunSpec,
    referee: &dyn Referee,
) -> Result<Arc<EngineSetup>> {
    let (options, mut protocols) =
        (engine.options.clone(), referee.player_protocols()?.into_iter());
    let protocol = protocols.find(|it| it.name == options.protocol).ok_or_else(|| {
        Error::input(format!("{} cannot be played over `{}`", spec.game, options.protocol))
    })?;
    let (program, rulings) = (spec.locate(&engine.program)?, spec.rulings());
    let stderr = options.stderr.as_ref().map(|file| spec.sources.folder.join(file));
    let (uses_multipv, conventions) = (strength.has_softmax(), spec.adjudication.conventions);
    Ok(Arc::new(EngineSetup {
        program,
        options,
        protocol,
        stderr,
        rulings,
        conventions,
        uses_multipv,
    }))
}
