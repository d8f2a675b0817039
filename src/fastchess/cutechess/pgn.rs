//! Writes a finished game as PGN, with cutechess-cli's tags and comments.

use std::collections::BTreeMap;

use chrono::{DateTime, Local};

use super::ending;
use crate::arena::pgn::{Movetext, in_comment, push_score, time_control, write_tag};
use crate::arena::{MoveData, Termination};
use crate::clock::Timing;
use crate::error::Result;
use crate::fastchess::description::Description;
use crate::fastchess::game::{EngineSearch, FinishedGame};
use crate::fastchess::pgn::{LINE_WIDTH, hours_minutes_seconds, write_roster};
use crate::game_api::{Game, History};
use crate::protocol::InfoLine;

/// A search that reported nothing has no comment, unless it took this many milliseconds.
const SHORTEST_SILENT_SEARCH: u64 = 500;

/// The game as PGN, and its last position as a FEN.
pub fn describe(game: &FinishedGame) -> Result<Description> {
    let is_minimal = game.settings.pgn_format.is_minimal;
    let reason = in_comment(&ending::reason(game));
    let mut pgn = String::new();
    write_tags(game, &mut pgn);

    // The moves are numbered from 1, whatever the FEN says.
    let mut movetext = Movetext::new(&History::default(), LINE_WIDTH, &mut pgn);
    let mut position = game.start_position()?;
    let mut move_data = game.record.move_data.iter();
    let book_plies = game.opening.plies();
    for (text, ply) in game.moves().zip(0..) {
        let mv = text.parse()?;
        let seat = position.turn();
        let data = if ply < book_plies { None } else { move_data.next() };
        let mut comment = match game.search(seat, ply) {
            Some(search) => search_comment(&search, data.unwrap_or_default()),
            None => "book".to_owned(),
        };
        if ply + 1 == game.plies() {
            let separator = if comment.is_empty() { "" } else { ", " };
            comment.extend([separator, &reason]);
        }
        if is_minimal {
            comment.clear();
        }
        movetext.add_move(seat, &position.write_san(mv)?, |out| out.push_str(&comment));
        position.play(mv)?;
    }
    if game.plies() == 0 {
        movetext.add_comment(&reason);
    }
    movetext.end(game.record.winner().as_pgn());

    Ok(Description { pgn, epd: position.write_position() + "\n", ..Description::default() })
}

/// A comment such as `+0.31/12 0.045s`.
fn search_comment(search: &EngineSearch, data: MoveData) -> String {
    let mut comment = String::new();
    if let Some(depth) = last_depth(search.output).or(data.depth.map(u64::from)) {
        if let Some(score) = data.score {
            push_score(&mut comment, score);
        }
        comment += &format!("/{depth} ");
    }

    let has_reported = !comment.is_empty() || data.score.is_some() || data.nodes.is_some();
    let decimals = match search.elapsed_ms {
        ..SHORTEST_SILENT_SEARCH if !has_reported => return comment,
        1..100 => 3,
        100..1000 => 2,
        1000..10_000 => 1,
        _ => 0,
    };
    comment + &format!("{:.decimals$}s", search.elapsed_ms as f64 / 1e3)
}

/// The last depth that a UCI engine gave for its best variation, with a score or without.
fn last_depth(output: &str) -> Option<u64> {
    let fields = output.lines().rev().filter_map(|line| line.strip_prefix("info"));
    let lines = fields.map(|fields| InfoLine::parse(fields.split_ascii_whitespace()));
    lines
        .filter(InfoLine::is_about_best_variation)
        .find_map(|line| line.depth.filter(|&depth| depth > 0))
}

/// Appends the seven required tags, the others in the order of their names, and a blank line.
fn write_tags(game: &FinishedGame, out: &mut String) {
    write_roster(game, out);

    let mut tags = BTreeMap::new();
    if !game.opening.is_usual_start || game.is_960() {
        tags.insert("FEN", game.opening.start.clone());
        tags.insert("SetUp", "1".to_owned());
    }
    if game.is_960() {
        tags.insert("Variant", "fischerandom".to_owned());
    }
    if !game.settings.pgn_format.is_minimal {
        add_time_and_ending_tags(game, &mut tags);
    }
    for (name, value) in tags {
        write_tag(out, name, &value);
    }
    out.push('\n');
}

fn add_time_and_ending_tags(game: &FinishedGame, tags: &mut BTreeMap<&str, String>) {
    let ended = Local::now();
    let seconds = (ended - game.began).num_seconds().max(0) as u64;
    tags.insert("GameDuration", hours_minutes_seconds(seconds));
    tags.insert("GameStartTime", time_stamp(game.began));
    tags.insert("GameEndTime", time_stamp(ended));
    tags.insert("PlyCount", game.plies().to_string());
    if let Some(termination) = termination_tag(&game.record.termination) {
        tags.insert("Termination", termination.to_owned());
    }

    // The limits of nodes and depth count as parts of a time control, though no tag shows them.
    let [white, black] = game.scheduled.players.map(|player| {
        let player = &game.settings.spec.players[player];
        let timing = player.engine().and_then(|engine| engine.timing);
        (time_control_text(timing), player.strength.limits)
    });
    if white == black {
        tags.insert("TimeControl", white.0);
    } else {
        tags.insert("WhiteTimeControl", white.0);
        tags.insert("BlackTimeControl", black.0);
    }
}

/// A time control as the word `tc=` has it, or a fixed time such as `0.1/move`.
pub fn time_control_text(timing: Option<Timing>) -> String {
    match timing {
        Some(_) => time_control(timing).replace('*', "hg"),
        None => "inf".to_owned(),
    }
}

/// A time such as `2026-01-31T12:00:00.000 UTC`. Another zone is given by its offset from UTC.
fn time_stamp(time: DateTime<Local>) -> String {
    time.format("%Y-%m-%dT%H:%M:%S%.3f UTC%:z").to_string().replace("+00:00", "")
}

/// The value of the tag `Termination`, which a game that ends normally does not have.
fn termination_tag(termination: &Termination) -> Option<&'static str> {
    use Termination::*;

    match termination {
        AdjudicatedResign | AdjudicatedDraw | Tablebase | MoveCap | Refusal => Some("adjudication"),
        TimeForfeit => Some("time forfeit"),
        Crash => Some("abandoned"),
        Hang | EndlessOutput => Some("stalled connection"),
        IllegalMove | NullMove => Some("illegal move"),
        _ => None,
    }
}

/// Holds back the PGN of games that end before an earlier one, since the file has them by number.
#[derive(Default)]
pub struct PgnQueue {
    next_number: u64,
    waiting: BTreeMap<u64, String>,
}

impl PgnQueue {
    /// Takes the PGN of a game, and returns that of all the games whose turn has come.
    pub fn pass(&mut self, number: u64, pgn: String) -> String {
        self.waiting.insert(number, pgn);
        let mut due = String::new();
        while let Some(pgn) = self.waiting.remove(&self.next_number) {
            due += &pgn;
            self.next_number += 1;
        }
        due
    }

    /// The PGN of the games that wait for one that will never end.
    pub fn take_rest(&mut self) -> String {
        std::mem::take(&mut self.waiting).into_values().collect()
    }
}
