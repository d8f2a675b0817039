//! The JSON of a driver's requests and replies.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arena::record::{Scores, SeatTimes};
use crate::arena::{GameRecord, Winner};
use crate::game_api::Strength;
use crate::text::reply::read_unusual_reply;

/// The furthest from 0 that a seat's points may be, so that their sums stay finite.
const MAX_POINTS: f64 = 1e15;

/// The fields that any reply may have.
const COMMON_FIELDS: [&str; 5] = ["id", "plies", "moves", "termination", "time_per_move_ms"];

/// The further fields of a reply about a game with two seats.
const FIELDS_FOR_TWO: [&str; 3] = ["winner", "first_nodes_used", "second_nodes_used"];

/// The further fields of a reply from a driver that has `seats` in the ladder file.
const FIELDS_BY_SEAT: [&str; 2] = ["scores", "nodes_used"];

/// Asks a driver for one game. It has `seats` if the ladder file has that key, and otherwise `first`
/// and `second`.
#[derive(Serialize)]
pub struct DriverRequest<'a> {
    pub id: u64,
    pub opening_seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<&'a Side<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<&'a Side<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seats: Option<&'a [Side<'a>]>,
}

/// The player in one seat.
#[derive(Serialize)]
pub struct Side<'a> {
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
    #[serde(skip_serializing_if = "Option::is_none")]
    prior_weight: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opening_temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finish: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finish_lead: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finish_after: Option<u32>,
    seed: u64,
    options: &'a Value,
}

impl<'a> Side<'a> {
    pub fn new(name: &'a str, strength: Strength, seed: u64, options: &'a Value) -> Self {
        let Strength {
            limits,
            temperature,
            max_loss,
            prior_weight,
            random_moves,
            opening_temperature,
            finish,
        } = strength;
        let random_moves = Some(random_moves).filter(|&share| share > 0.0);
        Self {
            name,
            nodes: limits.nodes,
            depth: limits.depth,
            random_moves,
            temperature,
            max_loss,
            prior_weight,
            opening_temperature,
            finish: finish.map(|finish| finish.nodes),
            finish_lead: finish.map(|finish| finish.lead),
            finish_after: finish.map(|finish| finish.after),
            seed,
            options,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    id: u64,
    winner: Option<Winner>,
    scores: Option<Vec<f64>>,
    plies: Option<u32>,
    moves: Option<String>,
    termination: Option<String>,
    first_nodes_used: Option<u64>,
    second_nodes_used: Option<u64>,
    nodes_used: Option<Vec<Option<u64>>>,
    time_per_move_ms: Option<Vec<Option<f64>>>,
}

/// The `id` and the game of a reply. `seats` is the number in the ladder file, if it has one.
pub fn read_reply(json: &str, seats: Option<usize>) -> Result<(u64, GameRecord), String> {
    let shorten = |problem: String| format!("{problem:.200}");
    let reply = match read_usual(json, seats) {
        Some(reply) => reply,
        None => read_unusual(json, seats).map_err(shorten)?,
    };
    let id = reply.id;
    let record = reply.into_record(seats).map_err(shorten)?;
    Ok((id, record))
}

/// The quick way to read a reply, if it is an object with only the fields that this driver may send.
fn read_usual(json: &str, seats: Option<usize>) -> Option<Reply> {
    // Serde would also read a struct from a list.
    if !json.starts_with('{') {
        return None;
    }
    let reply: Reply = serde_json::from_str(json).ok()?;
    let has_fields_by_seat = reply.scores.is_some() || reply.nodes_used.is_some();
    if has_fields_by_seat && seats.is_none() {
        return None;
    }
    Some(reply)
}

/// Reads a reply without the fields that do not apply to this driver, or says what is wrong with it.
fn read_unusual(json: &str, seats: Option<usize>) -> Result<Reply, String> {
    let mut known = COMMON_FIELDS.to_vec();
    if seats.is_none_or(|seats| seats == 2) {
        known.extend(FIELDS_FOR_TWO);
    }
    if seats.is_some() {
        known.extend(FIELDS_BY_SEAT);
    }
    // A driver that was written for format 1 may use this name for something else.
    let lenient = seats.is_none().then_some("time_per_move_ms");
    read_unusual_reply(json, &known, lenient)
}

/// Refuses the list in the field `key` unless its `length` is the number of `seats`.
fn check_length(key: &str, length: usize, seats: usize) -> Result<(), String> {
    if length != seats {
        return Err(format!("`{key}` needs a number for each of {seats} seats, and has {length}"));
    }
    Ok(())
}

impl Reply {
    fn into_record(self, seats: Option<usize>) -> Result<GameRecord, String> {
        let count = seats.unwrap_or(2);
        let scores = match (self.scores, self.winner.filter(|_| count == 2)) {
            (Some(scores), _) => Scores(scores),
            (None, Some(winner)) => winner.into(),
            (None, None) if seats.is_some() => return Err("missing field `scores`".to_owned()),
            (None, None) => {
                return Err(
                    "missing field `winner`; `scores` needs `seats` under [driver]".to_owned()
                );
            }
        };
        let nodes_used = self.nodes_used.unwrap_or_else(|| {
            let mut nodes_used = vec![self.first_nodes_used, self.second_nodes_used];
            nodes_used.resize(count, None);
            nodes_used
        });
        let times = self.time_per_move_ms.unwrap_or_default();

        check_length("scores", scores.0.len(), count)?;
        check_length("nodes_used", nodes_used.len(), count)?;
        if !times.is_empty() {
            check_length("time_per_move_ms", times.len(), count)?;
        }
        if scores.0.iter().any(|points| points.abs() > MAX_POINTS) {
            return Err(format!("`scores` must be within {MAX_POINTS:e} of 0"));
        }
        Ok(GameRecord {
            termination: self.termination.unwrap_or_default().into(),
            plies: self.plies,
            nodes_used,
            time_per_move_ms: SeatTimes(times),
            moves: self.moves.unwrap_or_default(),
            ..GameRecord::with_scores(scores)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::Rng;

    #[test]
    fn only_a_whole_reply_is_read() {
        let good = r#"{"id":3,"winner":"draw","plies":null,"moves":"a b","later":[1]}"#;
        assert_eq!(read_reply(good, None).unwrap().1.winner(), Winner::Draw);
        let mut rng = Rng::new(1);
        for _ in 0..200 {
            let cut = rng.below(good.len() as u64) as usize;
            assert!(read_reply(&good[..cut], None).is_err());
        }
    }

    #[test]
    fn the_error_for_a_bad_reply_says_what_is_wrong() {
        let cases = [
            (r#"[3,"draw",1,"","",1,1]"#, "not a JSON object"),
            (r#"{"id":3}"#, "missing field `winner`"),
            (r#"{"id":3,"winner":null}"#, "missing field `winner`"),
            (r#"{"id":"3","winner":"draw"}"#, r#"`id` cannot be "3""#),
            (r#"{"id":3,"winner":"draw","moves":[1,2]}"#, "`moves` cannot be [1,2]"),
            ("{'id': 3, 'winner': 'draw'}", "JSON needs double quotes"),
        ];
        for (bad, fault) in cases {
            let message = read_reply(bad, None).err().unwrap_or_default();
            assert!(message.contains(fault), "{bad}: {message}");
        }
    }

    #[test]
    fn scores_need_seats_and_a_number_for_each() {
        let read = |fields: &str, seats| {
            read_reply(&format!(r#"{{"id":1,{fields}}}"#), seats).map(|(_, game)| game.scores.0)
        };
        assert_eq!(read(r#""scores":[3,-1.5,0],"winner":2"#, Some(3)), Ok(vec![3.0, -1.5, 0.0]));
        assert_eq!(read(r#""scores":[3,9],"winner":"first""#, None), Ok(vec![1.0, 0.0]));
        assert_eq!(
            read(r#""scores":"3-9","time_per_move_ms":5,"winner":"first""#, None),
            Ok(vec![1.0, 0.0])
        );
        for (fields, fault) in [
            (r#""scores":[1,2]"#, "each of 3 seats, and has 2"),
            (r#""scores":[1,2,null]"#, "`scores` cannot be"),
            (r#""scores":[1,2,1e300]"#, "must be within"),
            (r#""scores":[1,2,3],"nodes_used":[]"#, "`nodes_used` needs"),
            (r#""winner":"first""#, "missing field `scores`"),
        ] {
            assert!(read(fields, Some(3)).unwrap_err().contains(fault), "{fields}");
        }
    }

    #[test]
    fn a_mutated_reply_is_refused_or_has_a_score_for_each_seat() {
        let good = [
            r#"{"id":3,"scores":[1,2.5,-3],"nodes_used":[1,null,3],"time_per_move_ms":[0.5,1,2],"x":{}}"#,
        ];
        for reply in crate::text::mutate::mutants(&good, 2000) {
            if let Ok((_, game)) = read_reply(&reply, Some(3)) {
                assert_eq!(game.scores.0.len(), 3);
            }
        }
    }
}
