//! Writes a finished game as PGN, with fastchess's tags and comments.

use chrono::Local;

use super::game::{EngineSearch, FinishedGame};
use super::settings::{CommentField, Notation, PgnFormat};
use crate::arena::pgn::{
    Movetext, in_comment, push_number, push_score, push_seconds, termination_tag,
    time_control_tags, write_tag,
};
use crate::error::Result;
use crate::game_api::Game;
use crate::games::chess::{Chess, Move};

pub const LINE_WIDTH: usize = 80;

/// The form of the tags `GameStartTime` and `GameEndTime`.
const TIME_FORMAT: &str = "%Y-%m-%dT%H:%M:%S %z";

/// Writes one game, a move at a time.
pub struct PgnWriter<'a> {
    game: &'a FinishedGame<'a>,
    movetext: Movetext<'a>,
    /// The moves that are still to be written.
    plies_left: u32,
}

impl<'a> PgnWriter<'a> {
    /// Appends the game's tags to `out`, where its moves will follow.
    pub fn start(game: &'a FinishedGame<'a>, out: &'a mut String) -> Self {
        write_tags(game, out);
        let movetext = Movetext::new(&game.opening, LINE_WIDTH, out);
        Self { game, movetext, plies_left: game.plies() }
    }

    /// Adds the move `mv`, which is made in `position`. A move without a search came from a book.
    pub fn add_move(
        &mut self,
        position: &Chess,
        mv: Move,
        search: Option<&EngineSearch>,
    ) -> Result<()> {
        let game = self.game;
        let format = &game.settings.pgn_format;
        let text = write_move(format.notation, position, mv)?;
        let is_last = self.plies_left == 1;
        self.plies_left = self.plies_left.saturating_sub(1);

        self.movetext.add_move(position.turn(), &text, |comment| {
            if format.is_minimal {
                return;
            }
            let Some(search) = search else {
                comment.push_str("book");
                return;
            };
            write_comment(format, search, comment);
            if is_last {
                comment.push_str(", ");
                comment.push_str(&in_comment(&game.reason_for_pgn()));
            }
        });
        Ok(())
    }

    /// Adds the result.
    pub fn finish(mut self) {
        // The reason goes in the comment of the last move that an engine made. If there was none,
        // fastchess gives the reason only for an illegal move.
        let has_engine_move = self.game.plies() > self.game.opening.plies();
        if !has_engine_move && self.game.ended_by_illegal_move() {
            self.movetext.add_comment(&self.game.reason_for_pgn());
        }
        self.movetext.end(self.game.record.winner().as_pgn());
    }
}

fn write_move(notation: Notation, position: &Chess, mv: Move) -> Result<String> {
    match notation {
        Notation::San => position.write_san(mv),
        Notation::Lan => Ok(long_algebraic(&position.write_san(mv)?, &mv.to_string())),
        Notation::Uci => Ok(mv.to_string()),
    }
}

/// A move in long algebraic notation, from its two other forms: `Nxf3+` and `g1f3` give `Ng1xf3+`.
fn long_algebraic(san: &str, uci: &str) -> String {
    let is_castling = san.starts_with('O');
    if is_castling {
        return san.to_owned();
    }
    let piece = if san.starts_with(char::is_uppercase) { &san[..1] } else { "" };
    let origin = &uci[..2];
    let capture = if san.contains('x') { "x" } else { "" };
    // The target square, with any promotion and any sign of check after it.
    let target_onwards = &san[san.rfind(&uci[2..4]).unwrap_or(0)..];
    [piece, origin, capture, target_onwards].concat()
}

/// Appends a comment such as `+0.31/12 0.045s, n=5120, sd=14`.
fn write_comment(format: &PgnFormat, search: &EngineSearch, out: &mut String) {
    let info = search.summary.unwrap_or_default();
    if let Some(score) = info.score {
        push_score(out, score);
    }
    out.push('/');
    push_number(out, info.depth);
    out.push(' ');
    push_seconds(out, search.elapsed_ms as i64);

    for field in &format.comment_fields {
        match field {
            CommentField::TimeLeft => push_time_field(out, "tl", search.left_ms.unwrap_or(0)),
            CommentField::Latency => push_time_field(out, "latency", search.latency_ms()),
            CommentField::Nodes => push_number_field(out, "n", info.nodes),
            CommentField::Seldepth => push_number_field(out, "sd", info.seldepth),
            CommentField::Nps => push_number_field(out, "nps", info.nps),
            CommentField::Hashfull => push_number_field(out, "hashfull", info.hashfull),
            CommentField::Tbhits => push_number_field(out, "tbhits", info.tbhits),
            CommentField::Pv => {
                let moves: Vec<&str> = info.pv().collect();
                push_text_field(out, "pv", &moves.join(" "));
            }
        }
    }

    for pattern in &format.line_patterns {
        if let Some(line) = search.output.lines().rfind(|line| pattern.is_match(line)) {
            push_text_field(out, "line", &in_comment(line));
        }
    }
}

fn push_time_field(out: &mut String, name: &str, milliseconds: i64) {
    out.extend([", ", name, "="]);
    push_seconds(out, milliseconds);
}

fn push_number_field(out: &mut String, name: &str, number: u64) {
    out.extend([", ", name, "="]);
    push_number(out, number);
}

fn push_text_field(out: &mut String, name: &str, text: &str) {
    out.extend([", ", name, "=\"", text, "\""]);
}

/// Appends the seven tags that every game has.
pub fn write_roster(game: &FinishedGame, out: &mut String) {
    let settings = game.settings;
    let format = &settings.pgn_format;
    let [white, black] = game.names();

    push_tag(out, "Event", &format.event);
    push_tag(out, "Site", &format.site);
    push_tag(out, "Date", &game.began.format("%Y.%m.%d").to_string());
    push_tag(out, "Round", &settings.order.round_tag(game.number).to_string());
    push_tag(out, "White", white);
    push_tag(out, "Black", black);
    push_tag(out, "Result", game.record.winner().as_pgn());
}

/// Appends the tags, and the blank line that ends them.
fn write_tags(game: &FinishedGame, out: &mut String) {
    let format = &game.settings.pgn_format;
    write_roster(game, out);

    if !format.is_minimal {
        for (colour, player) in Chess::SEAT_NAMES.into_iter().zip(game.scheduled.players) {
            push_tag(out, &format!("Engine{colour}Name"), &game.engines[player].name);
            push_tag(out, &format!("Engine{colour}Author"), &game.engines[player].author);
        }
    }
    if !game.opening.is_usual_start || game.is_960() {
        push_tag(out, "SetUp", "1");
        push_tag(out, "FEN", &game.opening.start);
    }
    if game.is_960() {
        push_tag(out, "Variant", "Chess960");
    }
    if !format.is_minimal {
        write_time_and_ending_tags(game, out);
    }
    out.push('\n');
}

fn write_time_and_ending_tags(game: &FinishedGame, out: &mut String) {
    let ended = Local::now();
    let seconds = (ended - game.began).num_seconds().max(0) as u64;
    push_tag(out, "GameDuration", &hours_minutes_seconds(seconds));
    push_tag(out, "GameStartTime", &game.began.format(TIME_FORMAT).to_string());
    push_tag(out, "GameEndTime", &ended.format(TIME_FORMAT).to_string());
    push_tag(out, "PlyCount", &game.plies().to_string());

    let termination = if game.ended_by_illegal_move() {
        "illegal move"
    } else {
        termination_tag(&game.record.termination)
    };
    push_tag(out, "Termination", termination);

    let players = &game.settings.spec.players;
    let timings = game.scheduled.players.map(|player| players[player].engine()?.timing);
    for (name, value) in time_control_tags(timings) {
        push_tag(out, name, &value);
    }
}

/// Appends a tag, unless its value is empty.
fn push_tag(out: &mut String, name: &str, value: &str) {
    if !value.is_empty() {
        write_tag(out, name, value);
    }
}

/// A duration as fastchess writes it: `HH:MM:SS`.
pub fn hours_minutes_seconds(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_algebraic_notation_has_the_origin_and_all_the_marks_of_san() {
        assert_eq!(long_algebraic("e4", "e2e4"), "e2e4");
        assert_eq!(long_algebraic("Ngxf3+", "g1f3"), "Ng1xf3+");
        assert_eq!(long_algebraic("bxa8=Q#", "b7a8q"), "b7xa8=Q#");
        assert_eq!(long_algebraic("O-O", "e1g1"), "O-O");
    }
}
