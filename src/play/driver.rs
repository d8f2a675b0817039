//! A driver: the user's own program, which plays a whole game for each line of JSON that it is sent.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::record::Transcript;
use super::{GameRecord, GameSpec, Processes, Winner};
use crate::cancel::{Cancellation, lock};
use crate::engine::{Fault, Process, ProcessLog};
use crate::error::{Error, Result};
use crate::game::{OPTIONS, Seat, Strength, tiebreak_seed};
use crate::option::MOVE_TIMEOUT;
use crate::program::Program;
use crate::spec::{PlayerSpec, ProgramSpec, RunSpec};

/// How many times a game is requested before the run stops with an error.
const ATTEMPTS: u32 = 3;

pub struct Driver {
    program: Arc<Program>,
    /// Each player's strength and its table of options.
    players: Vec<(Strength, Value)>,
    processes: Arc<Processes>,
}

#[derive(Serialize)]
struct Request<'a> {
    id: u64,
    opening_seed: u64,
    first: Side<'a>,
    second: Side<'a>,
}

#[derive(Serialize)]
struct Side<'a> {
    name: &'a str,
    nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    random_moves: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_loss: Option<f64>,
    seed: u64,
    options: &'a Value,
}

#[derive(Deserialize)]
struct Reply {
    id: u64,
    winner: Winner,
    plies: Option<u32>,
    moves: Option<String>,
    termination: Option<String>,
    first_nodes_used: Option<u64>,
    second_nodes_used: Option<u64>,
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
        Ok(Self { program: spec.locate(driver)?.into(), players, processes: Arc::clone(processes) })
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
        let [first, second] = [Seat::First, Seat::Second].map(|seat| {
            let (strength, options) = &self.players[game_spec.players[seat.index()]];
            Side {
                name: game_spec.names[seat.index()],
                nodes: strength.limits.nodes,
                depth: strength.limits.depth,
                random_moves: Some(strength.random_moves).filter(|&share| share > 0.0),
                temperature: strength.temperature,
                max_loss: strength.max_loss,
                seed: tiebreak_seed(game_spec.seed, seat),
                options,
            }
        });
        let request = Request { id: game_spec.id, opening_seed: game_spec.seed, first, second };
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
    ) -> Result<Option<Reply>, Failure> {
        let started = process.map_or_else(|| self.start(), Ok);
        let mut process = started.map_err(|cause| Failure {
            problem: format!("it could not be started: {cause}"),
            last_output: String::new(),
            traffic: String::new(),
            help: "check that `cmd` runs by hand; a script needs a #! line".to_owned(),
        })?;
        let if_silent;
        let (problem, help) = match process.ask(request, cancel, read_reply) {
            Ok(Ok(reply)) if reply.id == game_spec.id => {
                self.put_back(process);
                return Ok(Some(reply));
            }
            Ok(Ok(Reply { id, .. })) => (
                format!("it answered with id {id} to id {}", game_spec.id),
                "answer each request once, with the request's `id`",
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
        let (players, names) = (spec.pairings[0].seated(0), spec.names(0));
        let adjudication = &spec.adjudication;
        let game = GameSpec {
            id: 0,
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

fn read_reply(json: &str) -> Result<Reply, String> {
    if !json.starts_with('{') {
        return Err("it is not a JSON object".to_owned());
    }
    serde_json::from_str(json).map_err(|cause| format!("{:.200}", describe_error(json, &cause)))
}

/// Names the field that is wrong, which the parser's own message does not.
fn describe_error(json: &str, cause: &serde_json::Error) -> String {
    let Ok(fields) = serde_json::from_str::<Map<String, Value>>(json) else {
        let hint = if json.contains('\'') { "; JSON needs double quotes" } else { "" };
        return format!("it is not valid JSON ({cause}){hint}");
    };
    let is_wrong = |(key, value): &(&String, &Value)| {
        let mut minimal = json!({ "id": 0, "winner": "draw" });
        minimal[key.as_str()] = (*value).clone();
        Reply::deserialize(minimal).is_err()
    };
    match fields.iter().find(is_wrong) {
        Some((key, value)) => format!("`{key}` cannot be {value}"),
        None => cause.to_string(),
    }
}

impl From<Reply> for GameRecord {
    fn from(reply: Reply) -> Self {
        Self {
            termination: reply.termination.unwrap_or_default().into(),
            plies: reply.plies,
            nodes_used: [reply.first_nodes_used, reply.second_nodes_used],
            moves: reply.moves.unwrap_or_default(),
            ..Self::new(reply.winner)
        }
    }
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
                Ok(Some(reply)) => {
                    let driver_restarts = attempt - 1;
                    return Ok(GameRecord { driver_restarts, transcript, ..reply.into() });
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn only_a_whole_reply_is_read() {
        let good = r#"{"id":3,"winner":"draw","plies":null,"moves":"a b","later":[1]}"#;
        assert_eq!(read_reply(good).unwrap().winner, Winner::Draw);
        let mut rng = Rng::new(1);
        for _ in 0..200 {
            let cut = rng.below(good.len() as u64) as usize;
            assert!(read_reply(&good[..cut]).is_err());
        }
    }

    #[test]
    fn the_error_for_a_bad_reply_says_what_is_wrong() {
        let cases = [
            (r#"[3,"draw",1,"","",1,1]"#, "not a JSON object"),
            (r#"{"id":3}"#, "missing field `winner`"),
            (r#"{"id":3,"winner":null}"#, "`winner` cannot be null"),
            (r#"{"id":"3","winner":"draw"}"#, r#"`id` cannot be "3""#),
            (r#"{"id":3,"winner":"draw","moves":[1,2]}"#, "`moves` cannot be [1,2]"),
            ("{'id': 3, 'winner': 'draw'}", "JSON needs double quotes"),
        ];
        for (bad, fault) in cases {
            let message = read_reply(bad).err().unwrap_or_default();
            assert!(message.contains(fault), "{bad}: {message}");
        }
    }
}
