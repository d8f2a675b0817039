//! The JSON of a driver's requests and replies.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::arena::record::{Scores, SeatTimes};
use crate::arena::{GameRecord, Winner};
use crate::game_api::Strength;
use crate::text::reply::read_unusual_reply;

/// No seat's points are further from 0. Their sums then stay finite.
const MAX_POINTS: f64 = 1e15;

/// The fields of every reply, those for two seats, and those for a driver with `seats`.
const FIELDS: [&[&str]; 3] = [
    &["id", "plies", "moves", "termination", "time_per_move_ms"],
    &["winner", "first_nodes_used", "second_nodes_used"],
    &["scores", "nodes_used"],
];

/// With two seats it has `first` and `second`. With `seats` in the ladder file, it has `seats`.
#[derive(Serialize)]
pub struct Request<'a> {
    pub id: u64,
    pub opening_seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<&'a Side<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<&'a Side<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seats: Option<&'a [Side<'a>]>,
}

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
    seed: u64,
    options: &'a Value,
}

impl<'a> Side<'a> {
    pub fn new(name: &'a str, strength: Strength, seed: u64, options: &'a Value) -> Self {
        let Strength { limits, temperature, max_loss, random_moves } = strength;
        let random_moves = Some(random_moves).filter(|&share| share > 0.0);
        Self {
            name,
            nodes: limits.nodes,
            depth: limits.depth,
            random_moves,
            temperature,
            max_loss,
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
    let has_lists = |it: &Reply| it.scores.is_some() || it.nodes_used.is_some();
    let usual = serde_json::from_str(json).ok().filter(|it| seats.is_some() || !has_lists(it));
    let reply =
        usual.filter(|_| json.starts_with('{')).map_or_else(|| read_unusual(json, seats), Ok);
    reply
        .and_then(|reply| Ok((reply.id, reply.into_record(seats)?)))
        .map_err(|why| format!("{why:.200}"))
}

fn read_unusual(json: &str, seats: Option<usize>) -> Result<Reply, String> {
    let kinds = [true, seats.is_none_or(|seats| seats == 2), seats.is_some()];
    let known = FIELDS.into_iter().zip(kinds).filter(|it| it.1).flat_map(|it| it.0);
    // A driver of format 1 may use this name for something else.
    let lenient = seats.is_none().then_some("time_per_move_ms");
    read_unusual_reply(json, &Vec::from_iter(known.copied()), lenient)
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
        let for_two = || {
            [self.first_nodes_used, self.second_nodes_used]
                .into_iter()
                .chain(std::iter::repeat(None))
        };
        let nodes_used = self.nodes_used.unwrap_or_else(|| for_two().take(count).collect());
        let times = self.time_per_move_ms.unwrap_or_default();
        let lengths = [
            ("scores", scores.0.len()),
            ("nodes_used", nodes_used.len()),
            ("time_per_move_ms", times.len()),
        ];
        if let Some((key, length)) =
            lengths.into_iter().take(2 + usize::from(!times.is_empty())).find(|it| it.1 != count)
        {
            return Err(format!(
                "`{key}` needs a number for each of {count} seats, and has {length}"
            ));
        } else if scores.0.iter().any(|points| points.abs() > MAX_POINTS) {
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
            read_reply(&format!(r#"{{"id":1,{fields}}}"#), seats).map(|it| it.1.scores.0)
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
    fn fuzz_replies() {
        let good = [
            r#"{"id":3,"scores":[1,2.5,-3],"nodes_used":[1,null,3],"time_per_move_ms":[0.5,1,2],"x":{}}"#,
        ];
        for reply in crate::text::mutate::mutants(&good, 2000) {
            assert!(
                read_reply(&reply, Some(3)).ok().is_none_or(|(_, game)| game.scores.0.len() == 3)
            );
        }
    }
}
