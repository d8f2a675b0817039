//! A driver: the user's own program, which plays a whole game for each line of JSON that it is sent.

mod protocol;

use std::sync::Arc;

use serde_json::{Value, json};

use self::protocol::{Request, Side, read_reply};
use super::service::Service;
use super::{GameRecord, GameSpec, Processes};
use crate::cancel::Cancellation;
use crate::error::{Error, Result};
use crate::game_api::{OPTIONS, Strength, seat_seed};
use crate::spec::{PlayerSpec, ProgramSpec, RunSpec, Seating};

pub struct Driver {
    service: Service,
    /// Each player's strength and its table of options.
    players: Vec<(Strength, Value)>,
    seating: Option<Seating>,
    /// The range that a bar in points has declared.
    points: Option<[f64; 2]>,
}

impl Driver {
    pub fn new(driver: &ProgramSpec, spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let options = |it: &PlayerSpec| it.settings().get(OPTIONS).cloned().unwrap_or(json!({}));
        let players = spec.players.iter().map(|it| (it.strength, options(it))).collect();
        let (seating, points) = (spec.seating, spec.bar().and_then(|bar| Some(bar.points?.points)));
        let reply_help = if seating.is_some() {
            "write only replies to stdout, such as {\"id\":0,\"scores\":[3,0,1,1]}, and logs to \
             stderr. `scores` has a number for each seat, and `moves` is one string"
        } else {
            "write only replies to stdout, such as {\"id\":0,\"winner\":\"draw\"}, and logs to \
             stderr. `winner` is \"first\", \"second\" or \"draw\", and `moves` is one string"
        };
        let (program, processes) = (spec.locate(driver)?.into(), Arc::clone(processes));
        let service = Service { program, role: "driver", reply_help, processes };
        Ok(Self { service, players, seating, points })
    }

    fn request(&self, game_spec: &GameSpec) -> String {
        let (seating, &GameSpec { id, game, seed, .. }) =
            (self.seating.unwrap_or(Seating::TWO), game_spec);
        let seats = Vec::from_iter((0..seating.seats()).map(|seat| {
            let at = if seating.seats() == 2 { seat } else { seating.side(game, seat) };
            let (strength, options) = &self.players[game_spec.players[at]];
            Side::new(game_spec.names[at], *strength, seat_seed(seed, seat), options)
        }));
        let [first, second] = [0, 1].map(|seat| seats.get(seat).filter(|_| seats.len() == 2));
        let request = Request {
            id,
            opening_seed: seed,
            first,
            second,
            seats: self.seating.map(|_| &seats[..]),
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
    let probe = || {
        let driver = Driver::new(spec.driver.as_ref()?, spec, &Arc::default()).ok()?;
        let (players, names) = (spec.players_in(0, 0), spec.names(0));
        let adjudication = &spec.adjudication;
        let game = GameSpec {
            id: 0,
            game: 0,
            opening: "",
            players,
            names,
            seed: 0,
            adjudication,
            retry_after_failure: false,
        };
        let process = driver.service.start().ok()?.process;
        Some(process.answers_last_request(&driver.request(&game), cancel.slow_answer() / 3, cancel))
    };
    probe().unwrap_or(false)
}

impl Driver {
    /// Plays a game to its end. Returns an interruption error if it is cancelled.
    pub fn play(&self, game_spec: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let (request, mut restarts) = (self.request(game_spec), Vec::new());
        let read = |line: &str| read_reply(line, self.seating.map(Seating::seats));
        let mut game =
            self.service.request((game_spec.id, &request), cancel, &mut restarts, read)?;
        game.add_restarts(restarts);
        self.check_points(&game).map(|()| game)
    }

    /// The test of a margin holds only within the declared range, and cutting points to it would bias them.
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
}
