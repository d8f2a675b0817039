//! JSON lines, for bots that speak no other protocol: a request for each move, and one reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::pipes::Pipes;
use super::protocol::{Client, Connected, Next, unsupported};
use super::{Answer, EngineInfo, EngineSetup, Fault, GameLimits, Go};
use crate::game_api::{History, Score};
use crate::text::reply::{read_reply, typed};

const FIELDS: [&str; 7] = ["id", "move", "nodes", "depth", "score", "move_scores", "resign"];

#[derive(Serialize)]
struct Request<'a> {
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
    #[serde(flatten)]
    times: BTreeMap<&'static str, u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    id: u64,
    #[serde(rename = "move")]
    mv: Option<String>,
    nodes: Option<u64>,
    depth: Option<u8>,
    score: Option<f64>,
    move_scores: Option<BTreeMap<String, f64>>,
    resign: Option<bool>,
}

struct JsonClient {
    options: Map<String, Value>,
    needs_move_scores: bool,
    /// That of the latest request.
    id: u64,
    is_new_game: bool,
}

/// There is no handshake: a bot writes nothing until it is asked for a move.
pub fn handshake(_: &mut Pipes, setup: &EngineSetup) -> Connected {
    let options = setup.options.values.iter().map(|(name, it)| (name.clone(), typed(it))).collect();
    Ok(Box::new(JsonClient {
        options,
        needs_move_scores: setup.uses_multipv,
        id: 0,
        is_new_game: true,
    }))
}

fn times(go: &Go) -> BTreeMap<&'static str, u64> {
    let Some(own) = go.clock else { return BTreeMap::new() };
    let Some(control) = own.control() else { return [("movetime_ms", own.left())].into() };
    let mut times = BTreeMap::from([
        ("time_left_ms", own.left()),
        ("opponent_time_left_ms", go.opponent_or(own).left()),
        ("increment_ms", control.increment),
        ("byoyomi_ms", control.byoyomi),
    ]);
    times.extend(own.moves_to_go().map(|moves| ("moves_to_go", moves.into())));
    times
}

impl Client for JsonClient {
    fn info(&self) -> EngineInfo {
        EngineInfo::default()
    }

    /// It exits when its stdin is closed.
    fn quit_command(&self) -> &'static str {
        ""
    }

    fn answers_once(&self) -> bool {
        true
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
        let request = Request {
            id: self.id,
            seat: go.seat.index(),
            position: go.view.map_or(&Value::Null, |it| &it.position),
            legal_moves: go.view.map_or(&[], |it| &it.legal_moves),
            nodes: go.limits.nodes,
            depth: go.limits.depth,
            // Many libraries take no larger seed.
            seed: go.seed % (1 << 31),
            options: &self.options,
            new_game: std::mem::take(&mut self.is_new_game),
            move_scores: self.needs_move_scores,
            times: times(go),
        };
        pipes.send(&(serde_json::to_string(&request).unwrap_or_default() + "\n"));
    }

    fn parse_line(&mut self, line: &str, answer: &mut Answer) -> Result<Next, Fault> {
        let reply: Reply = read_reply(line, &FIELDS).map_err(|cause| {
            Fault::Refused(format!(
                "its answer is not a reply such as {{\"id\":1,\"move\":\"a1\"}}: {cause}"
            ))
        })?;
        let (points, resigns) =
            (|it: f64| Score::Points(it.round() as i32), reply.resign == Some(true));
        if reply.id != self.id {
            return Err(Fault::Refused(format!(
                "it answered with id {} to id {}",
                reply.id, self.id
            )));
        } else if self.needs_move_scores && reply.move_scores.is_none() && !resigns {
            let message = "it gives no `move_scores`, which `temperature` and `max_loss` need";
            return Err(unsupported(
                message,
                "reply with a score for each move, or use `random_moves`",
            ));
        }
        let (mv, mut lines) =
            (reply.mv.unwrap_or_default(), Vec::from_iter(reply.move_scores.unwrap_or_default()));
        lines.sort_by(|one, two| two.1.total_cmp(&one.1));
        let of_move = lines.iter().find(|line| line.0 == mv).or(lines.first()).map(|line| line.1);
        *answer = Answer {
            score: of_move.or(reply.score).map(points),
            lines: lines.into_iter().map(|(mv, score)| Some((mv, points(score)))).collect(),
            mv,
            resigns,
            nodes: reply.nodes,
            depth: reply.depth.map(u32::from),
            ..Answer::default()
        };
        Ok(Next::Done)
    }
}
