//! JSON lines, for bots that speak no other protocol: a request for each move, and one reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::client::{Client, Connected, EngineInfo, Next};
use super::fault::Fault;
use super::pipes::Pipes;
use super::reply::Reply;
use super::search::{Answer, GameLimits, Go, ScoredMove};
use super::setup::EngineSetup;
use crate::game_api::{History, Score};
use crate::text::reply::{read_reply, typed};

/// The fields of a [`BotReply`], for the message about a misspelt one.
const FIELDS: [&str; 8] =
    ["id", "move", "nodes", "depth", "score", "move_scores", "move_priors", "resign"];

/// A request's seed is below this, because many libraries take no larger seed.
const SEED_LIMIT: u64 = 1 << 31;

#[derive(Serialize)]
struct BotRequest<'a> {
    id: u64,
    seat: usize,
    position: &'a Value,
    legal_moves: &'a [String],
    nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<u32>,
    seed: u64,
    options: &'a Map<String, Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    new_game: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    move_scores: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    move_priors: bool,
    #[serde(flatten)]
    times: BTreeMap<&'static str, u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BotReply {
    id: u64,
    #[serde(rename = "move")]
    mv: Option<String>,
    nodes: Option<u64>,
    depth: Option<u8>,
    score: Option<f64>,
    move_scores: Option<BTreeMap<String, f64>>,
    move_priors: Option<BTreeMap<String, f64>>,
    resign: Option<bool>,
}

impl BotReply {
    fn into_answer(self) -> Answer {
        let mv = self.mv.unwrap_or_default();
        let mut move_scores: Vec<_> = self.move_scores.unwrap_or_default().into_iter().collect();
        move_scores.sort_by(|(_, one), (_, other)| other.total_cmp(one));

        // The score is that of the bot's move among its `move_scores`, or else the best of those, or
        // else its `score`.
        let own_entry =
            move_scores.iter().find(|(scored, _)| *scored == mv).or(move_scores.first());
        let score = own_entry.map(|(_, points)| *points).or(self.score);

        let rounded = |points: f64| Score::Points(points.round() as i32);
        let lines = move_scores
            .into_iter()
            .map(|(mv, points)| Some(ScoredMove { mv, score: rounded(points) }));
        Answer {
            mv,
            score: score.map(rounded),
            lines: lines.collect(),
            priors: self.move_priors,
            resigns: self.resign == Some(true),
            nodes: self.nodes,
            depth: self.depth.map(u32::from),
            ..Answer::default()
        }
    }
}

struct JsonClient {
    options: Map<String, Value>,
    needs_move_scores: bool,
    needs_a_score: bool,
    asks_for_priors: bool,
    /// The id of the latest request.
    id: u64,
    /// Whether the next request is the first of a game.
    is_new_game: bool,
}

/// Makes the client. Nothing is sent, because a bot writes nothing until it is asked for a move.
pub fn handshake(_: &mut Pipes, setup: &EngineSetup) -> Connected {
    Ok(Box::new(JsonClient {
        options: options(setup),
        needs_move_scores: setup.uses_multipv,
        needs_a_score: setup.asks_for_scores,
        asks_for_priors: setup.asks_for_priors,
        id: 0,
        is_new_game: true,
    }))
}

/// The `options` of a request.
fn options(setup: &EngineSetup) -> Map<String, Value> {
    setup.options.values.iter().map(|(name, text)| (name.clone(), typed(text))).collect()
}

/// Any JSON object is a reply to a request for a move.
pub fn reply_in(line: &str) -> Option<Reply> {
    #[derive(Deserialize)]
    struct OnlyMove {
        #[serde(rename = "move", default)]
        mv: String,
    }
    let reply: OnlyMove = serde_json::from_str(line).ok()?;
    Some(Reply::Move(reply.mv))
}

/// The fields of a request that tell of the clocks.
fn times(go: &Go) -> BTreeMap<&'static str, u64> {
    let Some(own) = go.clock else { return BTreeMap::new() };
    let Some(control) = own.control() else { return BTreeMap::from([("movetime_ms", own.left())]) };
    let mut times = BTreeMap::from([
        ("time_left_ms", own.left()),
        ("opponent_time_left_ms", go.opponent_clock_or(own).left()),
        ("increment_ms", control.increment),
        ("byoyomi_ms", control.byoyomi),
    ]);
    if let Some(moves) = own.moves_to_go() {
        times.insert("moves_to_go", moves.into());
    }
    times
}

impl Client for JsonClient {
    fn info(&self) -> EngineInfo {
        EngineInfo::default()
    }

    fn answers_once(&self) -> bool {
        true
    }

    fn set_tuned_options(&mut self, _: &mut Pipes, setup: &EngineSetup) -> Result<(), Fault> {
        self.options = options(setup);
        Ok(())
    }

    fn new_game(&mut self, _: &mut Pipes, _: &History, _: GameLimits) -> Result<(), Fault> {
        self.is_new_game = true;
        Ok(())
    }

    fn prepare(&mut self, _: &mut Pipes, _: &History, _: &Go) -> Result<Answer, Fault> {
        Ok(Answer::default())
    }

    fn go(&mut self, pipes: &mut Pipes, _: &History, go: &Go) {
        self.id += 1;
        let request = BotRequest {
            id: self.id,
            seat: go.seat.index(),
            position: go.view.map_or(&Value::Null, |view| &view.position),
            legal_moves: go.view.map_or(&[], |view| &view.legal_moves),
            nodes: go.limits.nodes,
            depth: go.limits.depth,
            seed: go.seed % SEED_LIMIT,
            options: &self.options,
            new_game: std::mem::take(&mut self.is_new_game),
            move_scores: self.needs_move_scores || self.needs_a_score,
            move_priors: self.asks_for_priors,
            times: times(go),
        };
        pipes.send(&(serde_json::to_string(&request).unwrap_or_default() + "\n"));
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        let reply: BotReply = read_reply(line, &FIELDS).map_err(|cause| {
            Fault::Refused(format!(
                "its answer is not a reply such as {{\"id\":1,\"move\":\"a1\"}}: {cause}"
            ))
        })?;
        if reply.id != self.id {
            let message = format!("it answered with id {} to id {}", reply.id, self.id);
            return Err(Fault::Refused(message));
        }
        if self.needs_move_scores && reply.move_scores.is_none() && reply.resign != Some(true) {
            let message = "it gives no `move_scores`, which `temperature` and `max_loss` need";
            let help = "reply with a score for each move, or use `random_moves`";
            return Err(Fault::unsupported(message, help));
        }
        let has_a_score = reply.move_scores.is_some() || reply.score.is_some();
        if self.needs_a_score && !has_a_score && reply.resign != Some(true) {
            let message = "it gives no scores, which `finish` and `opening_temperature` need";
            let help = "reply with `move_scores`; for `finish`, a `score` is enough";
            return Err(Fault::unsupported(message, help));
        }
        if let Some((mv, prior)) =
            reply.move_priors.iter().flatten().find(|(_, prior)| **prior < 0.0)
        {
            let message = format!("its `move_priors` gives `{mv:.20}` a prior of {prior}");
            let help =
                "give probabilities or counts, which are 0 or more, and not their logarithms";
            return Err(Fault::unsupported(message, help));
        }
        *answer = reply.into_answer();
        Ok(Next::Done)
    }
}
