//! A driver: the user's own program, which plays a whole game for each line of JSON that it is sent.

mod protocol;

use std::sync::Arc;

use serde_json::{Value, json};

use self::protocol::{DriverRequest, Side, read_reply};
use super::game_spec::GameSpec;
use super::processes::Processes;
use super::record::GameRecord;
use super::service::Service;
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{OPTIONS, Strength, seat_seed};
use crate::spec::{PlayerSpec, ProgramSpec, RunSpec, Seating};

pub struct Driver {
    service: Service,
    /// In the order of the spec's players.
    players: Vec<DriverPlayer>,
    /// `None` if the ladder file does not give `seats`.
    seating: Option<Seating>,
    /// The fewest and the most points that a seat can get, if a bar in points declares them.
    points: Option<[f64; 2]>,
}

/// What a driver is told of one player.
struct DriverPlayer {
    strength: Strength,
    /// The player's table of options.
    options: Value,
}

impl DriverPlayer {
    fn new(player: &PlayerSpec) -> Self {
        let options = player.settings().get(OPTIONS).cloned().unwrap_or(json!({}));
        Self { strength: player.strength, options }
    }
}

impl Driver {
    pub fn new(driver: &ProgramSpec, spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let players = spec.players.iter().map(DriverPlayer::new).collect();
        let seating = spec.declared_seating();
        let points = spec.bar().and_then(|bar| Some(bar.points?.points));
        let reply_help = if seating.is_some() {
            "write only replies to stdout, such as {\"id\":0,\"scores\":[3,0,1,1]}, and logs to \
             stderr. `scores` has a number for each seat, and `moves` is one string"
        } else {
            "write only replies to stdout, such as {\"id\":0,\"winner\":\"draw\"}, and logs to \
             stderr. `winner` is \"first\", \"second\" or \"draw\", and `moves` is one string"
        };
        let service = Service {
            program: spec.locate(driver)?.into(),
            role: "driver",
            reply_help,
            processes: Arc::clone(processes),
        };
        Ok(Self { service, players, seating, points })
    }

    /// Plays a game to its end, or returns as interrupted once `cancel` says so.
    pub fn play(&self, game_spec: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let request = self.request(game_spec);
        let read = |line: &str| read_reply(line, self.seating.map(Seating::seats));
        let mut restarts = Vec::new();
        let mut game = self.service.request(game_spec.id, &request, cancel, &mut restarts, read)?;
        game.add_restarts(restarts);
        self.check_points(&game)?;
        Ok(game)
    }

    /// Refuses points outside the declared range. The test of a margin holds only within that range,
    /// and clamping points to it would bias them.
    fn check_points(&self, game: &GameRecord) -> Result<()> {
        let Some([least, most]) = self.points else { return Ok(()) };
        match game.scores.0.iter().find(|points| !(least..=most).contains(points)) {
            Some(points) => Err(Error::broken(format!(
                "a seat got {points} points, outside the declared range of {least} to {most}"
            ))
            .help("under [bar], set `points` to the fewest and the most that a seat can get")),
            None => Ok(()),
        }
    }

    /// The line of JSON that asks for a game.
    fn request(&self, game_spec: &GameSpec) -> String {
        let &GameSpec { id, game, seed, .. } = game_spec;
        let seating = self.seating.unwrap_or(Seating::TWO);
        let mut seats = Vec::with_capacity(seating.seats());
        for seat in 0..seating.seats() {
            // With two seats, the spec's players are in the order of their seats already.
            let side = if seating.seats() == 2 { seat } else { seating.side(game, seat) };
            let DriverPlayer { strength, options } = &self.players[game_spec.players[side]];
            seats.push(Side::new(game_spec.names[side], *strength, seat_seed(seed, seat), options));
        }

        let (first, second) = match &seats[..] {
            [first, second] => (Some(first), Some(second)),
            _ => (None, None),
        };
        let request = DriverRequest {
            id,
            opening_seed: seed,
            first,
            second,
            seats: self.seating.is_some().then_some(&seats[..]),
        };
        let mut line = Vec::with_capacity(512);
        let _ = serde_json::to_writer(&mut line, &request);
        line.push(b'\n');
        String::from_utf8(line).unwrap_or_default()
    }
}

/// Whether a driver that has kept us waiting answers quickly once its stdin is closed. If so, its
/// replies sit in a buffer until it exits.
pub fn holds_back_replies(spec: &RunSpec, cancel: &Cancellation) -> bool {
    let Some(program) = spec.driver() else { return false };
    let Ok(driver) = Driver::new(program, spec, &Arc::default()) else { return false };
    let Ok(process) = driver.service.start() else { return false };
    let game = GameSpec {
        id: 0,
        game: 0,
        opening: "",
        players: spec.players_in(0, 0),
        names: spec.names(0),
        seed: 0,
        adjudication: &spec.adjudication,
        retry_after_failure: false,
    };
    process.answers_last_request(&driver.request(&game), cancel.slow_answer() / 3, cancel)
}
