//! A driver: the user's own program, which plays a whole game for each line of JSON that it is sent.

mod protocol;

use std::sync::Arc;

use serde_json::{Value, json};

use self::protocol::{Request, Side, read_reply};
use super::record::Transcript;
use super::{GameRecord, GameSpec, Processes};
use crate::cancel::{Cancellation, lock};
use crate::engine::{Fault, Process, ProcessLog};
use crate::error::{Error, Result};
use crate::game::{OPTIONS, Strength, seat_seed};
use crate::option::MOVE_TIMEOUT;
use crate::program::Program;
use crate::spec::{PlayerSpec, ProgramSpec, RunSpec, Seating};

/// How many times a game is requested before the run stops with an error.
const ATTEMPTS: u32 = 3;

pub struct Driver {
    program: Arc<Program>,
    /// Each player's strength and its table of options.
    players: Vec<(Strength, Value)>,
    seating: Option<Seating>,
    /// The range that a bar in points has declared.
    points: Option<[f64; 2]>,
    processes: Arc<Processes>,
}

/// A failed attempt at a game, with advice for the user.
struct Failure {
    problem: String,
    last_output: String,
    traffic: String,
    help: String,
}

impl Driver {
    pub fn new(driver: &ProgramSpec, spec: &RunSpec, processes: &Arc<Processes>) -> Result<Self> {
        let options = |it: &PlayerSpec| it.settings().get(OPTIONS).cloned().unwrap_or(json!({}));
        let players = spec.players.iter().map(|it| (it.strength, options(it))).collect();
        let (seating, points) = (spec.seating, spec.bar().and_then(|bar| Some(bar.points?.points)));
        Ok(Self {
            program: spec.locate(driver)?.into(),
            players,
            seating,
            points,
            processes: Arc::clone(processes),
        })
    }

    fn take_idle(&self) -> Option<Process> {
        let mut idle = lock(&self.processes.idle_drivers);
        let at = idle.iter().rposition(|(program, process)| {
            *program == self.program && process.suits_this_thread()
        })?;
        Some(idle.remove(at).1)
    }

    fn put_back(&self, process: Process) {
        lock(&self.processes.idle_drivers).push((Arc::clone(&self.program), process));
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

    fn start(&self) -> std::io::Result<Process> {
        let log = self.processes.engines.log.as_ref().map(|log| ProcessLog::new(log, "driver"));
        Process::start(&self.program, None, log)
    }

    /// Sends the request to `process`, or to a new process if none is given. `Ok(None)` means that
    /// the game was cancelled.
    fn attempt(
        &self,
        process: Option<Process>,
        game_spec: &GameSpec,
        request: &str,
        cancel: &Cancellation,
    ) -> Result<Option<GameRecord>, Failure> {
        let started = process.map_or_else(|| self.start(), Ok);
        let mut process = started.map_err(|cause| Failure {
            problem: format!("it could not be started: {cause}"),
            last_output: String::new(),
            traffic: String::new(),
            help: "check that `cmd` runs by hand; a script needs a #! line".to_owned(),
        })?;
        let if_silent;
        let (problem, help) = match process
            .ask(request, cancel, |line| read_reply(line, self.seating.map(Seating::seats)))
        {
            Ok(Ok((id, game))) if id == game_spec.id => {
                self.put_back(process);
                return Ok(Some(game));
            }
            Ok(Ok((id, _))) => (
                format!("it answered with id {id} to id {}", game_spec.id),
                "answer each request once, with the request's `id`",
            ),
            Ok(Err(cause)) if self.seating.is_some() => (
                format!("its answer is not a reply: {cause}"),
                "write only replies to stdout, such as {\"id\":0,\"scores\":[3,0,1,1]}, and logs to \
                 stderr. `scores` has a number for each seat, and `moves` is one string",
            ),
            Ok(Err(cause)) => (
                format!("its answer is not a reply: {cause}"),
                "write only replies to stdout, such as {\"id\":0,\"winner\":\"draw\"}, and logs to \
                 stderr. `winner` is \"first\", \"second\" or \"draw\", and `moves` is one string",
            ),
            Err(Fault::Cancelled) => return Ok(None),
            Err(fault @ (Fault::Silent(_) | Fault::Endless(_))) => (fault.to_string(), {
                if_silent = format!(
                    "if a game takes this long, raise {MOVE_TIMEOUT}; if not, flush stdout after \
                     each reply"
                );
                &*if_silent
            }),
            Err(fault) => {
                (fault.to_string(), "send it that request by hand to see what goes wrong")
            }
        };
        let (last_output, traffic) = (process.last_output(), process.transcript());
        Err(Failure { problem, last_output, traffic, help: help.to_owned() })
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
        let process = driver.start().ok()?;
        Some(process.answers_last_request(&driver.request(&game), cancel.slow_answer() / 3, cancel))
    };
    probe().unwrap_or(false)
}

impl Driver {
    /// Plays a game to its end. Returns an interruption error if it is cancelled.
    pub fn play(&self, game_spec: &GameSpec, cancel: &Cancellation) -> Result<GameRecord> {
        let (request, mut process) = (self.request(game_spec), self.take_idle());
        let mut transcript = Transcript::default();
        for attempt in 1.. {
            if cancel.is_cancelled() {
                process.into_iter().for_each(|process| self.put_back(process));
                break;
            }
            match self.attempt(process.take(), game_spec, &request, cancel) {
                Ok(None) => break,
                Ok(Some(game)) => {
                    self.check_points(&game)?;
                    let driver_restarts = attempt - 1;
                    return Ok(GameRecord { driver_restarts, transcript, ..game });
                }
                Err(Failure { problem, last_output, help, .. }) if attempt == ATTEMPTS => {
                    return Err(Error::broken(format!(
                        "the driver {} failed {ATTEMPTS} times: {problem}. {last_output}\n\
                         The request: {}",
                        self.program.path.display(),
                        request.trim_end(),
                    ))
                    .help(help));
                }
                Err(Failure { problem, traffic, .. }) => transcript
                    .add(&format!("The driver failed, and was restarted: {problem}."), &traffic),
            }
        }
        Err(Error::interrupted())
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
