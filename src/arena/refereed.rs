//! The games of a run that this process plays move by move: its referee, with its bots and engines.

use std::sync::Arc;

use super::engine_player::EnginePlayer;
use super::game_loop::{self, PlayedOut};
use super::game_spec::GameSpec;
use super::player::{Backend, GamePlayer};
use super::processes::Processes;
use super::record::{GameRecord, Transcript, Winner};
use super::searches::SearchLog;
use super::service::Service;
use super::settling;
use super::syzygy::Syzygy;
use super::termination::Termination;
use super::turn::{Forfeit, MoveError, PlayedMove, Turn};
use crate::cancel::Cancellation;
use crate::clock::Timing;
use crate::error::{Error, ErrorKind, Result};
use crate::game_api::outside::Restart;
use crate::game_api::{
    BotId, GameState, History, Limits, Opinion, OwnBook, Protocol, Referee, Seat, Strength,
};
use crate::protocol::{EngineInfo, EngineSetup, Fault, GameLimits, Lease};
use crate::spec::{EngineSpec, PlayerKind, PlayerSpec, RunSpec};

pub struct RefereedGames {
    referee: Box<dyn Referee>,
    /// In the order of the spec's players.
    players: Vec<PlayerConfig>,
    tables: Option<Syzygy>,
    processes: Arc<Processes>,
}

/// What it takes to make a player for a game.
struct PlayerConfig {
    name: String,
    strength: Strength,
    unseeded_opening_temperature: Option<f64>,
    backend: BackendConfig,
}

enum BackendConfig {
    Bot(BotId),
    Engine(EngineConfig),
}

struct EngineConfig {
    setup: Arc<EngineSetup>,
    /// The engine's own opening book.
    book: Option<OwnBook>,
    timing: Option<Timing>,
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
    /// The restarts of each seat's engine.
    counts: [u32; 2],
    /// What led to those restarts.
    transcript: Transcript,
    of_referee: Vec<Restart>,
}

impl RefereedGames {
    /// Fails if the rules or the bots are not the versions that `spec` names.
    pub fn new(spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let mut referee = connected_referee(spec, processes)?;
        spec.check_versions(&*referee)?;
        let mut players = Vec::new();
        for player in &spec.players {
            players.push(PlayerConfig::new(player, spec, &mut *referee)?);
        }
        let tables = match &spec.adjudication.tb {
            Some(rule) => Some(Syzygy::open(rule, &spec.sources.folder)?),
            None => None,
        };
        Ok(Self { referee, players, tables, processes: Arc::clone(processes) })
    }

    /// The games of a ladder that people play. As [`RefereedGames::new`], but each rung is ready to
    /// vary its opening, even if the file gives it no `opening_temperature`.
    pub fn for_people(spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let mut games = Self::new(&spec.with_varied_openings(), processes)?;
        for (config, rung) in games.players.iter_mut().zip(&spec.players) {
            config.unseeded_opening_temperature = config.strength.opening_temperature;
            config.strength = rung.strength;
        }
        Ok(games)
    }

    /// The `opening_temperature` of a player in a person's game that need not replay.
    pub fn unseeded_opening_temperature(&self, player: usize) -> Option<f64> {
        self.players[player].unseeded_opening_temperature
    }

    pub fn referee(&self) -> &dyn Referee {
        &*self.referee
    }

    /// Starts a player's engine, and checks its options and limits. Returns what it says of itself.
    pub fn handshake(&self, player: usize, cancel: &Cancellation) -> Result<EngineInfo> {
        let start = &self.referee.start_for_people(0);
        let state = self.referee.set_up_game(start, 0, cancel)?;
        let history = self.history(&[player], start, &*state)?;
        let mut player = self.new_player(player, None, &history, cancel)?;
        Ok(player.engine().map(|engine| engine.lease.info()).unwrap_or_default())
    }

    /// Asks a player for one move. `None` if the game is over or the player ends it. A forfeit is an
    /// error.
    pub fn ask(&self, request: &MoveRequest, cancel: &Cancellation) -> Result<Option<PlayedMove>> {
        let state = self.referee.set_up_game(request.position, request.seed, cancel)?;
        self.ask_in(state, request, cancel)
    }

    /// As [`Self::ask`], for a position that [`Self::referee`] has set up already as `state`.
    pub fn ask_in(
        &self,
        mut state: Box<dyn GameState + '_>,
        request: &MoveRequest,
        cancel: &Cancellation,
    ) -> Result<Option<PlayedMove>> {
        if state.hooks().may_resume() {
            state.play_on();
        }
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

    /// What a player, seated anew, says of the dead stones in a `position` of Go.
    pub fn dead_stones(
        &self,
        player: usize,
        position: &str,
        cancel: &Cancellation,
    ) -> Result<Opinion> {
        let history = self.referee.history(position)?;
        let mut player = self.new_player(player, None, &history, cancel)?;
        settling::opinion(&mut player, &history, cancel)
    }

    /// Plays a game to its end, or returns as interrupted once `cancel` says so.
    pub fn play(&self, game: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let mut restarts = Restarts::default();
        let mut played = self.play_once(game, &mut restarts, cancel).map_err(as_breakage)?;

        if let Some(Forfeit { termination, reason, transcript }) = &played.forfeit
            && game.retry_after_failure
            && termination.may_be_transient()
        {
            let seat = forfeiting_seat(&played.record);
            let name = game.names[seat];
            let heading = format!("`{name}` failed, so the game was played again: {reason}.");
            restarts.transcript.add(&heading, transcript);
            played = self.play_once(game, &mut restarts, cancel).map_err(as_breakage)?;
            // A fault that recurs is one forfeit, and not a restart as well.
            if !played.record.is_forfeited_by(seat) {
                restarts.counts[seat] += 1;
            }
        }

        let PlayedOut { mut record, forfeit } = played;
        record.restarts = restarts.counts;
        record.transcript = restarts.transcript;
        if let Some(Forfeit { termination, reason, transcript }) = forfeit {
            let name = game.names[forfeiting_seat(&record)];
            let heading = format!("`{name}` forfeits ({termination}): {reason}.");
            record.transcript.add(&heading, &transcript);
        }
        record.add_restarts(restarts.of_referee);
        Ok(record)
    }

    fn play_once(
        &self,
        game: &GameSpec,
        restarts: &mut Restarts,
        cancel: &Cancellation,
    ) -> Result<PlayedOut> {
        let mut state = self.referee.set_up_game(game.opening, game.seed, cancel)?;
        let history = self.history(&game.players, game.opening, &*state)?;
        let mut players = [
            self.seat_player(game, 0, &history, restarts, cancel)?,
            self.seat_player(game, 1, &history, restarts, cancel)?,
        ];
        if let Some(played) = forfeit_of_unready(&mut players) {
            return Ok(played);
        }
        let played =
            game_loop::play(&mut *state, history, players, game, self.tables.as_ref(), cancel);
        restarts.of_referee.extend(state.take_restarts());

        let mut played = played?;
        for (total, in_game) in restarts.counts.iter_mut().zip(played.record.restarts) {
            *total += in_game;
        }
        restarts.transcript.append(std::mem::take(&mut played.record.transcript));
        Ok(played)
    }

    /// The player for `seat`. If its engine had failed since its last game, that counts as a restart.
    fn seat_player(
        &self,
        game: &GameSpec,
        seat: usize,
        history: &History,
        restarts: &mut Restarts,
        cancel: &Cancellation,
    ) -> Result<GamePlayer<'_>> {
        let name = game.names[seat];
        let player = self.new_player(game.players[seat], None, history, cancel);
        let mut player = player.map_err(|error| error.about(name))?;
        if let Some(engine) = player.engine()
            && let Some(replaced) = engine.lease.replaced.take()
        {
            restarts.counts[seat] += 1;
            let fault = replaced.fault;
            let heading = format!("`{name}` failed before the game, and was restarted: {fault}.");
            restarts.transcript.add(&heading, &replaced.transcript);
        }
        Ok(player)
    }

    /// The history that leads to `position`, which is set up in `state`. Only engines read a history,
    /// so it is left empty if all of `players` are bots.
    fn history(&self, players: &[usize], position: &str, state: &dyn GameState) -> Result<History> {
        let is_bot =
            |&player: &usize| matches!(self.players[player].backend, BackendConfig::Bot(_));
        if players.iter().all(is_bot) {
            return Ok(History::default());
        }
        match state.history() {
            Some(from_outside_referee) => Ok(from_outside_referee),
            None => self.referee.history(position),
        }
    }

    /// A player for a game that starts from `history`. Any `limits` replace the player's own limits
    /// and its clock.
    pub fn new_player(
        &self,
        player: usize,
        limits: Option<Limits>,
        history: &History,
        cancel: &Cancellation,
    ) -> Result<GamePlayer<'_>> {
        let config = &self.players[player];
        let mut strength = config.strength;
        if let Some(limits) = limits {
            strength.limits = limits;
        }
        let EngineConfig { setup, book, timing } = match &config.backend {
            BackendConfig::Bot(bot) => {
                return Ok(GamePlayer { strength, backend: Backend::Bot(*bot) });
            }
            BackendConfig::Engine(engine) => engine,
        };

        let timing = if limits.is_some() { None } else { *timing };
        let game_limits = GameLimits { search: strength.limits, timing };
        let log = self.processes.log_for(&config.name);
        let lease = Lease::new(&self.processes.engines, setup, log, history, game_limits, cancel)?;
        let mut engine = EnginePlayer::new(lease, setup, book.as_ref(), timing, history);
        if self.processes.keeps_searches {
            engine.searches = Some(SearchLog::default());
        }
        Ok(GamePlayer { strength, backend: Backend::Engine(Box::new(engine)) })
    }
}

impl PlayerConfig {
    /// Prepares a player of `spec`. A bot is added to `referee`, which runs it.
    fn new(player: &PlayerSpec, spec: &RunSpec, referee: &mut dyn Referee) -> Result<Self> {
        let strength = player.strength;
        let backend = match &player.kind {
            PlayerKind::Engine(engine) => {
                BackendConfig::Engine(EngineConfig::new(engine, strength, spec, referee)?)
            }
            _ => BackendConfig::Bot(spec.add_bot(player, referee)?),
        };
        Ok(Self {
            name: player.name.clone(),
            strength,
            unseeded_opening_temperature: strength.opening_temperature,
            backend,
        })
    }
}

impl EngineConfig {
    fn new(
        engine: &EngineSpec,
        strength: Strength,
        spec: &RunSpec,
        referee: &dyn Referee,
    ) -> Result<Self> {
        let options = &engine.options;
        let folder = &spec.sources.folder;
        let mut protocols = referee.player_protocols()?.into_iter();
        let Some(protocol) = protocols.find(|protocol| protocol.name == options.protocol) else {
            let message = format!("{} cannot be played over `{}`", spec.game, options.protocol);
            return Err(Error::input(message));
        };
        let setup = EngineSetup {
            program: spec.locate(&engine.program)?,
            options: options.clone(),
            protocol,
            stderr: options.stderr.as_ref().map(|file| folder.join(file)),
            variants_file: spec.variants_file(),
            conventions: spec.adjudication.conventions,
            uses_multipv: strength.has_softmax(),
            asks_for_scores: strength.varies_opening()
                || (protocol.name == Protocol::JSON.name && strength.asks_bot_for_scores()),
            asks_for_priors: protocol.name == Protocol::JSON.name
                && strength.prior_weight.is_some(),
        };
        let book = match &options.book {
            Some(file) => Some(OwnBook::of_engine(&folder.join(file), options.bookdepth, referee)?),
            None => None,
        };
        Ok(Self { setup: Arc::new(setup), book, timing: engine.timing })
    }
}

/// The referee of `spec`. An outside referee is connected to its program.
pub fn connected_referee(spec: &RunSpec, processes: &Arc<Processes>) -> Result<Box<dyn Referee>> {
    let Some(program) = spec.outside_referee() else { return spec.referee() };
    let mut referee = spec.unconnected_referee()?;
    let mut program = spec.locate(program)?;
    program.args.extend(spec.variants_file().map(|path| path.to_string_lossy().into_owned()));
    referee.connection = Some(Box::new(Service::referee(program, processes)));
    Ok(Box::new(referee))
}

/// The game without moves that an engine loses by failing to get ready, if one has. If both have, the
/// second seat loses.
fn forfeit_of_unready(players: &mut [GamePlayer; 2]) -> Option<PlayedOut> {
    let (seat, unready) = [Seat::Second, Seat::First].into_iter().find_map(|seat| {
        let unready = players[seat.index()].engine()?.lease.unready.take()?;
        Some((seat, unready))
    })?;
    let termination = match unready.fault {
        Fault::Silent(_) => Termination::Hang,
        Fault::Endless(_) => Termination::EndlessOutput,
        _ => Termination::Crash,
    };

    let mut record = GameRecord::new(Winner::from(Some(seat.other())));
    record.termination = termination.clone();
    record.forfeit = true;
    record.plies = Some(0);
    let reason = format!("before the game, {}", unready.fault);
    let forfeit = Forfeit { termination, reason, transcript: unready.transcript };
    Some(PlayedOut { record, forfeit: Some(forfeit) })
}

/// The seat that lost a forfeited game.
fn forfeiting_seat(record: &GameRecord) -> usize {
    if record.is_forfeited_by(1) { 1 } else { 0 }
}

/// Turns an input error into the error of a broken program. The user's input was checked before the
/// first game, so it is not to blame in mid-game.
fn as_breakage(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Input => error.with_kind(ErrorKind::Broken),
        _ => error,
    }
}
